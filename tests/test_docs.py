"""The manual's samples run, its commands and configs are real, and its links resolve."""

import csv
import re
import shlex
import sys
import types
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from urllib.parse import unquote

import catalogue
import pytest
import simulated_gpu
import spacy
import srsly
import typer
from conftest import ROOT, make_nlp
from manual import OTHER_PAGES, PAGES, anchors, blocks, commands, inline_code, links, name_of
from research import command  # noqa: F401
from spacy.tokens import Doc
from spacy.tokens.underscore import Underscore
from spacy.vocab import Vocab
from test_ray import address  # noqa: F401
from thinc.api import Config, fix_random_seed

from spacy_adacomp.cli.app import app
from spacy_adacomp.pipeline import settings, state

# ruff: noqa: F811

#: Every other Python block is run. A block is named by its page and by some of its text.
NOT_RUN = {
    ("docs/finetuning.md", 'spacy.load("en_reviews")'): "test_finetune.py builds it and runs this",
    ("docs/finetuning.md", "nlp.resume_training()"): "test_finetune.py runs it",
    ("docs/architecture.md", "class UrgencyHead"): "a test of its own runs it, below",
    ("docs/parts.md", "all-MiniLM-L6-v2"): "test_encoders.py runs it, and trains the result",
}
#: Commands that are run. The others train, and are only parsed.
CHEAP = {"explain", "annotate", "report", "convert", "evaluate", "similar", "mine", "idioms"}
#: A cheap command is only parsed, too, if it has one of these words or a path in one.
NOT_CHEAP = {
    "--ray": "test_ray.py runs the command on a cluster",
    "--device": "it needs a GPU",
    "--gpu-id": "it needs a GPU",
    "work": "it needs the workflow's results",
    "assets": "it needs the downloaded data",
}
VERDICTS = {1: "is really awful.", 3: "came in a box.", 5: "is not bad at all."}
THINGS = "screen", "battery", "kettle", "lamp", "toaster", "blender", "radio", "heater"
REVIEWS = [(f"The {thing} {words}", n) for thing, (n, words) in product(THINGS, VERDICTS.items())]

ALL_PAGES = PAGES + OTHER_PAGES
PRESENT = [page for page in ALL_PAGES if page.exists()]
PROJECT = srsly.read_yaml(ROOT / "project.yml")


def each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=name_of)


def samples(page):
    left_out = [text for name, text in NOT_RUN if name == name_of(page)]
    return [b for b in blocks(page, "python") if not any(text in b.text for text in left_out)]


def calls(page, *start):
    """The arguments of the page's commands that begin with these words."""
    return [words[len(start) :] for words in commands(page) if tuple(words[: len(start)]) == start]


def cheap_calls(page):
    return [
        arguments
        for arguments in calls(page, "adacomp")
        if arguments[0] in CHEAP and not any(a.split("/")[0] in NOT_CHEAP for a in arguments)
    ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the files that the manual takes for granted."""
    monkeypatch.chdir(tmp_path)
    with open("reviews.csv", "w", newline="") as file:
        csv.writer(file).writerows([("review", "stars"), *REVIEWS])
    Path("terms.txt").write_text("screen\nbattery life\n")


@pytest.fixture
def scope(monkeypatch):
    """The namespace of a script. Extensions and registered names last as long as it does."""
    tables = [catalogue.REGISTRY, *Underscore.get_state()]
    before = [dict(table) for table in tables]
    monkeypatch.setitem(sys.modules, "__main__", script := types.ModuleType("__main__"))
    yield vars(script)
    # What libraries registered on import must stay, since they are not imported again.
    for key in catalogue.REGISTRY.keys() - before[0].keys():
        if getattr(catalogue.REGISTRY[key], "__module__", None) == "__main__":
            del catalogue.REGISTRY[key]
    for table, old in zip(tables[1:], before[1:], strict=True):
        for name in table.keys() - old.keys():
            if not name.startswith("_") and _is_the_samples(table[name]):
                del table[name]
        table.update(old)


def _is_the_samples(extension):
    """One of ours under a prefix, or one that the sample set; not one of benepar's."""
    _, method, getter, _ = extension
    module = getattr(getattr(getter, "func", getter or method), "__module__", "__main__")
    if module == "spacy_adacomp.parsers.benepar_model":  # it replaces benepar's Token getters
        return False
    return module.split(".")[0] in {"__main__", "spacy_adacomp", "builtins"}


def english(request, stack):
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("needs en_core_web_sm")


def trained_pipeline(request, stack):
    Path("model").mkdir(exist_ok=True)
    request.getfixturevalue("nlp").to_disk("model/model-best")


def benepar_model(request, stack):
    import small_benepar

    small_benepar.build(Path("nltk_data/models/benepar_en3").absolute())
    patch = stack.enter_context(pytest.MonkeyPatch.context())
    patch.setattr("nltk.data.path", [str(Path("nltk_data").absolute())])


def gpu(request, stack):
    stack.enter_context(simulated_gpu.simulate())
    patch = stack.enter_context(pytest.MonkeyPatch.context())
    for module in settings, state:
        patch.setattr(module, "find_device", lambda name: simulated_gpu.DEVICE)


def cluster(request, stack):
    """Connected beforehand, since Ray would otherwise start a cluster with its own defaults."""
    if not spacy.util.is_package("ray"):
        pytest.skip("needs the extra `ray`")
    address = request.getfixturevalue("address")
    import pyarrow as pa
    import ray
    from pyarrow import parquet

    Path("reviews").mkdir()
    parquet.write_table(pa.table({"review": [text for text, _ in REVIEWS]}), "reviews/0.parquet")
    ray.init(address)
    stack.callback(ray.shutdown)


#: What a block or a command gets, if its text matches.
STAND_INS = {
    r"en_core_web_sm": english,
    r"model/model-best": trained_pipeline,
    r"BeneparParser": benepar_model,
    r"[\"']cuda": gpu,
    r"(import|from) ray\b": cluster,
}


def standing_in(text, request):
    with ExitStack() as stack:
        for pattern, provide in STAND_INS.items():
            if re.search(pattern, text):
                provide(request, stack)
        return stack.pop_all()


@pytest.mark.parametrize(("name", "text"), list(NOT_RUN))
def test_each_exception_names_one_block(name, text):
    assert sum(text in block.text for block in blocks(ROOT / name, "python")) == 1


@each(PRESENT)
def test_no_block_escapes_by_its_language(page):
    known = {"python", "sh", "bash", "ini", "cfg", "csv", "json", "toml", "yaml", "text", ""}
    assert {block.language for block in blocks(page)} <= known
    assert not [b.text for b in blocks(page, "", "text") if re.search(r"^import ", b.text, re.M)]


@each(ALL_PAGES)
def test_links_resolve(page):
    def resolves(link):
        path, _, anchor = unquote(link).partition("#")
        target = (page.parent / path).resolve() if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    broken = [link for link in links(page) if not resolves(link)]
    assert not broken, " ".join(broken)


@each(page for page in PRESENT if blocks(page, "ini", "cfg"))
def test_configs_name_registered_functions(page):
    def check(section):
        for key, value in section.items():
            if isinstance(value, dict):
                check(value)
            elif key.startswith("@"):
                spacy.registry.get(key[1:], value)
            elif key == "factory":
                assert spacy.blank("en").has_factory(value)

    for block in blocks(page, "ini", "cfg"):
        # A fragment leaves out its parent sections, which the parser asks for.
        names = re.findall(r"^\[(.+)\]$", block.text, re.M)
        parents = {name[: dot.start()] for name in names for dot in re.finditer(r"\.", name)}
        heads = "".join(f"[{name}]\n" for name in sorted(parents - set(names)))
        check(Config().from_str(heads + block.text, interpolate=False))


@each(PRESENT)
def test_project_commands_exist(page):
    names = {*PROJECT["workflows"], *(entry["name"] for entry in PROJECT["commands"])}
    text = page.read_text(encoding="utf-8")
    assert set(re.findall(r"spacy\s+project\s+run\s+([a-z][\w-]*)", text)) <= names
    # spaCy ignores a misspelt variable, and takes the first for the folder if there is no dot.
    for line in re.findall(r"spacy project run [^`\n]*--vars\.[^`\n]*", text):
        assert set(re.findall(r"--vars\.(\w+)", line)) <= set(PROJECT["vars"]), line
        assert line.split()[4] == ".", line


def parse(arguments):
    """Raises what the command would say to a wrong command line, and runs nothing."""
    name, *rest = arguments
    if "--help" in arguments:
        return
    context = typer.main.get_command(app).commands[name].make_context(name, list(rest))
    # `train` and `compare` let through any option, but only to override a config.
    for word in rest:
        if word.startswith("--") and not re.match(r"--(\w+\.\w|$)", word):
            assert any(word.split("=")[0] in p.opts for p in context.command.params), word


@each(page for page in PRESENT if calls(page, "adacomp"))
def test_command_lines_parse(page):
    for arguments in calls(page, "adacomp"):
        parse(arguments)


@pytest.mark.parametrize(
    "line", ["annotated in.csv", "annotate", "mine in.csv --tpo 3", "train a b --pakage c"]
)
def test_a_wrong_command_line_is_noticed(line):
    with pytest.raises(Exception, match=r"annotated|Missing|tpo|pakage"):
        parse(line.split())


def test_every_option_is_documented():
    spans = [span for page in PAGES for span in inline_code(page)]
    mentioned = {word for span in spans for word in span.split()}
    for name, subcommand in typer.main.get_command(app).commands.items():
        options = {o for p in subcommand.params for o in p.opts if o.startswith("-")}
        assert not options - mentioned - {"-h"}, name


@each(page for page in PAGES if cheap_calls(page))
def test_cheap_commands_run(page, folder, command, request):
    for arguments in cheap_calls(page):
        with standing_in(line := shlex.join(arguments), request):
            status, _, errors = command(*arguments)
        assert status == 0, f"adacomp {line}\n{errors}"


def test_the_sample_files_convert(folder, command):
    files = blocks(ROOT / "docs/finetuning.md", "csv", "json")
    assert files
    for block in files:
        Path("sample").write_text(block.text, encoding="utf-8")
        status, _, errors = command("convert", "sample", "corpus", "--dev", 0, "--test", 0)
        assert status == 0, errors


def test_the_new_head_learns_and_is_saved_and_read_back(folder, scope):
    page = ROOT / "docs/architecture.md"
    (block,) = (block for block in blocks(page, "python") if "class UrgencyHead" in block.text)
    fix_random_seed(0)
    block.run(scope)
    trained, loaded = scope["nlp"], spacy.load("urgency")
    text = scope["doc"].text
    stored = Doc(Vocab()).from_bytes(loaded(text).to_bytes())
    found = [[doc[:4]._.urgency, doc[5:]._.urgency] for doc in (trained(text), stored)]
    assert found[0] == found[1] == pytest.approx([1, 0], abs=0.1)


# The page that needs a cluster comes last, because the cluster lasts until the module ends.
@pytest.mark.filterwarnings("ignore:.*arg_constraints")
@each(sorted(filter(samples, PAGES), key=lambda p: any("ray." in b.text for b in samples(p))))
def test_python_samples_run(page, folder, scope, request):
    if not re.search(r"^nlp = ", samples(page)[0].text, re.M):
        scope["nlp"] = make_nlp()
    for block in samples(page):
        with standing_in(block.text, request):
            block.run(scope)
