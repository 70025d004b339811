"""project.yml, as weasel reads it. Nothing is downloaded."""

import re
import shlex

import pytest
import srsly
import typer
from conftest import ROOT
from spacy.util import load_config
from weasel.cli.assets import convert_asset_url
from weasel.util import load_project_config

from scripts import __main__ as steps
from scripts.finetuning_corpus import prepare
from spacy_adacomp.cli.configs import parse_overrides


@pytest.fixture(scope="module")
def project():
    return load_project_config(ROOT, overrides={"vars.gpu": 7})


def lines_of(project):
    return [line for command in project["commands"] for line in command["script"]]


def test_variables_keep_the_script_lines_apart(project):
    assert len(lines_of(project)) == len(lines_of(srsly.read_yaml(ROOT / "project.yml")))


def test_windows_splits_each_line_as_other_systems_do(project):
    for line in lines_of(project):
        assert shlex.split(line, posix=False) == shlex.split(line)


def test_weasel_rewrites_no_url(project):
    urls = [asset["url"] for asset in project["assets"]]
    assert [url for url in urls if convert_asset_url(url) != url] == []
    assert all(re.fullmatch(r"https://\S+/[0-9a-f]{40}(/\S+)?", url) for url in urls)


def test_the_assets_are_the_files_that_verify_checks(project):
    lines = (ROOT / "corpus" / "checksums.txt").read_text(encoding="utf-8").splitlines()
    checked = {re.sub(r"^(masc|vader)/.*", r"\1.tar.gz", line.split()[1]) for line in lines}
    assert {asset["dest"].removeprefix("assets/") for asset in project["assets"]} == checked


def test_each_step_takes_the_arguments_that_it_is_given(project):
    commands = typer.main.get_command(steps.app).commands
    calls = [
        line.split()[3:] for line in lines_of(project) if line.startswith("python -m scripts ")
    ]
    for name, *arguments in calls:
        assert commands[name].make_context(name, arguments).args == []
    assert {"convert", "teach", "evaluate-real"} <= {name for name, *_ in calls}


def test_each_config_has_the_settings_that_are_overridden(project):
    calls = [re.search(r"(configs/\S+) (.*)", line) for line in lines_of(project)]
    assert any(calls)
    for path, options in (call.groups() for call in calls if call):
        config = load_config(ROOT / path)
        overrides = re.findall(r"--\w+\.\S+ \S+", options)
        for name in parse_overrides(" ".join(overrides).split()):
            section = config
            for key in name.split("."):
                assert key in section, f"{path} has no {name}"
                section = section[key]


def test_one_variable_puts_all_training_and_labelling_on_the_gpu(project):
    heavy = re.compile(r"adacomp train|spacy train|scripts teach|papers run")
    lines = list(filter(heavy.search, lines_of(project)))
    assert lines and [line for line in lines if "--gpu-id 7" not in line] == []


@pytest.mark.parametrize("workflow", ["distill", "all", "accurate", "unseen-idioms"])
def test_a_workflow_makes_all_that_it_needs(project, workflow):
    commands = {command["name"]: command for command in project["commands"]}
    made = set()
    for name in project["workflows"][workflow]:
        for path in commands[name]["deps"]:
            assert path in made if path.startswith("work/") else (ROOT / path).exists(), path
        if name.startswith("teach"):
            assert project["vars"]["teacher"] in made
        made |= set(commands[name]["outputs"])


def test_a_file_and_columns_with_spaces_reach_convert_whole():
    names = {"file": "my reviews.csv", "text_column": "Review Text", "label_column": "Star Rating"}
    project = load_project_config(ROOT, overrides={f"vars.{k}": v for k, v in names.items()})
    (line,) = (line for line in lines_of(project) if "finetuning_corpus" in line)
    assert prepare(shlex.split(line)[3:]) == [
        *("my reviews.csv", "work/finetune/corpus", "--seed", "0"),
        *("--text-column", "Review Text", "--label-column", "Star Rating"),
    ]
