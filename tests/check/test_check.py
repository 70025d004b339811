"""`adacomp check`, and `annotate` on the same files."""

import csv
import json
import os
import re
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import ROOT

from spacy_adacomp.cli.app import main

CAKE = "The exam was a piece of cake."
BEANS = "Nobody spilled the beans about the merger."
CUE = "1\n00:00:01,000 --> 00:00:02,500\nThe exam was a piece\nof cake.\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Writes some files, runs a command there, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(files, *args, command="check"):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8", newline="")
        with pytest.raises(SystemExit) as stop:
            main([command, *args])
        return stop.value.code, *capsys.readouterr()

    return run


def places(output):
    return [line.split(": ")[0] for line in output.splitlines()]


def test_finds_and_their_status(run):
    text = (
        "# Start\r\n\r\n> Thé exam was *a piece\r\n> of* [cake](x.md).\r\n\r\n`a piece of cake`\r\n"
    )
    status, output, _ = run({"docs/start.md": text}, "docs")
    assert status == 1
    assert re.fullmatch(r'docs/start.md:3:17: idiom "a piece of cake" means ".*easy.*"\n', output)
    assert run({"a.md": "He threw the ball up in the air and caught it."}, "a.md")[:2] == (0, "")


def test_a_find_beside_a_typeset_dash_has_only_its_words(run):
    output = run({"a.txt": "He did it\u2060\u2014spilled the beans, I mean."}, "a.txt")[1]
    assert output.startswith('a.txt:1:12: idiom "spilled the beans"')


def test_a_damaged_file_is_named_and_the_others_are_checked(run):
    files = {"a.json": '{\n"a": "b"\n"c"}', "b.srt": CUE, "c.py": CAKE}
    status, output, errors = run(files, "a.json", "missing.md", "b.srt", "c.py")
    assert (status, places(output)) == (2, ["b.srt:3:14"])
    assert all(part in errors for part in ("a.json, line 3", "missing.md", "--syntax"))
    assert places(run({}, "c.py", "--syntax", "txt")[1]) == ["c.py:1:14"]


def test_a_terminal_gets_the_lines_underlined_and_no_escape_sequence(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    output = run({"a.txt": "日本 \x1b[2J. The exam was a piece\n  of cake."}, "a.txt")[1]
    assert output.splitlines()[1:] == [
        r"     1 | 日本 \x1b[2J. The exam was a piece",
        "       | " + " " * 27 + "^" * 7,
        "     2 |   of cake.",
        "       |   ^^^^^^^",
    ]


def test_json_lines_and_github(run):
    files = {"a,b.json": json.dumps({"quiz": {"done": CAKE}})}
    row = json.loads(run(files, ".", "--format", "jsonl")[1])
    assert (row["key"], row["kind"], row["column"], row["end_column"]) == (
        "quiz.done",
        "IDIOM",
        33,
        48,
    )
    line = run({}, ".", "--format", "github")[1]
    assert line.startswith("::warning file=a%2Cb.json,line=1,endLine=1,col=33,endColumn=47,title=")


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="needs SARIF_SCHEMA, as in .ci/run")
def test_sarif_fits_its_schema(run):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    output = run({"my cues.srt": CUE, "bad.yml": "a: 'b"}, ".", "--format", "sarif")[1]
    jsonschema.validate(json.loads(output), schema)


def test_sarif_has_finds_and_errors(run):
    status, output, _ = run({"my cues.srt": CUE, "bad.yml": "a: 'b"}, ".", "--format", "sarif")
    log = json.loads(output)
    (result,) = log["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20cues.srt"},
        "region": {"startLine": 3, "startColumn": 14, "endLine": 4, "endColumn": 8},
    }
    assert status == 2 and not log["runs"][0]["invocations"][0]["executionSuccessful"]


def test_options(run):
    files = {"a.txt": f"{CAKE}\n\n{BEANS}\n\nThey called the meeting off.\n\nWe leverage it."}
    files["house.csv"] = "idiom,meaning\nleverage,use\n"

    def lines(*args):
        return [place.split(":")[1] for place in places(run(files, "a.txt", *args)[1])]

    assert lines() == ["1", "3"]
    assert lines("--kind", "phrasal-verb") == ["5"]
    assert lines("--allow", "spills the beans", "--idioms", "house.csv") == ["1", "7"]
    assert lines("--threshold", "1") == lines("--exclude", "*.txt") == []


@pytest.mark.parametrize(
    ("name", "heading"), [("pyproject.toml", "[tool.adacomp]"), ("adacomp.toml", "")]
)
def test_settings_are_found_above_the_paths(run, name, heading):
    settings = (
        'allow = ["piece of cake"]\nexclude = ["/docs/old"]\nidioms = {"circle back" = "return"}'
    )
    files = {f"p/{name}": f"{heading}\n{settings}", "p/docs/old/a.md": BEANS}
    files["p/docs/a.md"] = f"{CAKE} We circled back."
    assert run(files, "p/docs")[1] == 'p/docs/a.md:1:34: idiom "circled back" means "return"\n'
    assert run({}, "p/docs/old/a.md")[:2] == (0, "")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("treshold = 1", "unknown setting 'treshold'"),
        ("threshold = 2", "from 0 to 1"),
        ("kinds = ['verb']", "kind must be"),
        ("allow = 3", "list of strings"),
        ("idioms = 'gone.txt'", "gone.txt"),
        ("a = = 1", "line 1"),
    ],
)
def test_bad_settings_are_an_error(run, settings, cause):
    status, _, errors = run({"my.toml": settings, "a.md": CAKE}, "a.md", "--config", "my.toml")
    assert status == 2 and cause in errors


def test_comments_turn_it_off(run):
    markdown = [
        *("<!-- adacomp-disable -->", CAKE, "<!-- adacomp-enable -->"),
        f"{CAKE} <!-- adacomp-disable-line -->",
        *("<!-- adacomp-disable-next-line -->", CAKE, "`<!-- adacomp-disable -->`", CAKE),
    ]
    entry = f'msgid ""\n"{CAKE}"\nmsgstr ""\n\n'
    files = {
        "a.md": "\n\n".join(markdown),
        "b.po": f"#. adacomp-disable-next-line\n#: x.py:1\n{entry}{entry.replace(CAKE, BEANS)}",
        "c.yaml": f"a: {CAKE} # adacomp-disable-line\nb: {CAKE}\n",
    }
    assert places(run(files, ".")[1]) == ["a.md:15:14", "b.po:8:9", "c.yaml:2:17"]


def test_ignored_and_hidden_files_are_skipped(run):
    names = "a.md b.txt keep.txt out/a.md sub/b.md sub/c.md .hidden/a.md node_modules/a.md a.py"
    files = {f"docs/{name}": CAKE for name in names.split()}
    files |= {".git/info/exclude": "c.md", ".gitignore": "*.txt\nout/\n"}
    files |= {"docs/.gitignore": "!keep.txt\n/sub/b.md", "docs/package.json": f'["{CAKE}"]'}
    assert places(run(files, "docs", "docs/a.md")[1]) == ["docs/a.md:1:14", "docs/keep.txt:1:14"]
    assert len(places(run({}, "docs/b.txt", "docs/out")[1])) == 2


def test_the_hook_passes_only_files_that_can_be_read():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    names = [
        "README.md",
        "a.POT",
        "locales/en.json",
        "ci.yml",
        "a.py",
        "package.json",
        "requirements-dev.txt",
    ]
    chosen = [n for n in names if re.search(hook["files"], n) and not re.search(hook["exclude"], n)]
    assert chosen == names[:3] and hook["entry"] == "adacomp check"


@pytest.mark.parametrize(
    ("name", "text", "cells"),
    [
        ("a.srt", CUE, {"line": 3, "start_time": "00:00:01.000", "end_time": "00:00:02.500"}),
        ("a.po", f'msgctxt "quiz"\nmsgid "{CAKE}"\nmsgstr "Non."\n', {"key": f"quiz|{CAKE}"}),
        ("a.json", json.dumps({"quiz": {"done": CAKE}}, indent=1), {"line": 3, "key": "quiz.done"}),
        ("a.md", "```\ncode\n```\nThe exam was a *piece*\nof cake.\n", {"line": 4}),
        ("a.json", json.dumps({"review": CAKE, "shop": "north"}), {"shop": "north"}),
    ],
)
def test_annotate_gives_a_row_for_each_passage(run, name, text, cells):
    row = json.loads(run({name: text}, name, command="annotate")[1])
    assert row.items() >= (cells | {"text": CAKE}).items() and row["idioms"]


def test_annotate_on_a_folder_and_with_lines(run):
    files = {"in/a.md": "# One\n\nTwo `x`.", "in/b.srt": CUE, "in/c.yml": "a: 'b"}
    assert run(files, "in", "-o", "out.csv", command="annotate")[0] == 1
    with open("out.csv", encoding="utf-8", newline="") as file:
        page, cue, damaged = csv.DictReader(file)
    assert (page["text"], cue["start_time"]) == ("One\n\nTwo {code}.", "00:00:01.000")
    assert "line 1" in damaged["error"]
    assert len(run({}, "in/b.srt", "--lines", command="annotate")[1].splitlines()) == 4
