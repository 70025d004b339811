import io

import pytest
from conftest import ROOT, make_nlp
from rich.console import Console
from scored import GIVEN, plain_nlp, scored

from spacy_adacomp import render
from spacy_adacomp.cli.app import main
from spacy_adacomp.display.nodes import read_passage
from spacy_adacomp.display.terminal import print_trees

TEXT = "A wonderful cast. The plot is awful."


@pytest.fixture
def explain(capsys, monkeypatch):
    for name in "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE":
        monkeypatch.delenv(name, raising=False)

    def explain(*args, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["explain", *map(str, args)])
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return err if status else out

    return explain


def test_the_lines_of_a_tree():
    nlp = make_nlp(parser=GIVEN)
    nlp.get_pipe("adacomp").add_idioms([{"idiom": "so bad", "id": "grim", "always": True}])
    doc = scored(nlp, "(3 (1 (1 not) (2 so)) (0 bad))")
    for encoding, guides in ("utf-8", "├│└"), ("ascii", "+|`"):
        file = io.TextIOWrapper(io.BytesIO(), encoding)
        print_trees(read_passage(doc, ""), Console(file=file, force_terminal=False, width=20))
        header, *lines, idiom, _, note, _ = file.buffer.getvalue().decode().splitlines()
        assert header == "score  label          literal  phrase"
        assert [
            line[:22] + line[31:].translate(str.maketrans(guides, "├│└")) for line in lines
        ] == [
            "+0.50  positive       not so bad",
            "-0.50  negative       ├ not so",
            "-0.50  negative       │ ├ not",
            " 0.00  neutral        │ └ so",
            "-1.00  very negative  └ bad",
        ]
        assert idiom.endswith("  so bad  [idiom: grim]") and note.startswith("Idiom: so bad")


def test_colour_only_on_a_terminal_without_no_color(explain, monkeypatch, nlp):
    piped, doc = explain(TEXT), nlp(TEXT)
    assert "\x1b" not in piped and all(f"{p.text}\n" in piped for p in doc._.phrase_nodes)
    assert piped.splitlines()[-1].startswith(f"Overall: {doc._.sentiment_label} (")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    assert "48;" in explain(TEXT)  # a background colour
    monkeypatch.setenv("NO_COLOR", "1")
    assert "48;" not in explain(TEXT)


def test_text_cannot_style_or_steer_the_terminal(explain):
    out = explain("[bold]fine[/bold] :smile: \x1b[2J and a\nfilm")
    assert "[bold]fine[/bold] :smile: \ufffd[2J and a film" in out and "\x1b" not in out


def test_standard_input_and_pages(explain, monkeypatch, nlp, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert explain("-", "--html", tmp_path / "new" / "page.html") == explain(TEXT)
    assert (tmp_path / "new" / "page.html").read_text("utf-8") == render(nlp(TEXT), page=True)
    page = explain(TEXT, "--html", "-", "--style", "text")
    assert page.strip() == render(nlp(TEXT), "text", page=True)


def test_another_model_with_a_prefix_and_no_values(explain, tmp_path):
    nlp = plain_nlp(["calm", "angry"], prefix="mood_")
    nlp.to_disk(tmp_path)
    lines = explain("We came.", "--model", tmp_path).splitlines()
    assert lines[0].split() == ["label", "prob", "phrase"]
    assert lines[-1] == f"Overall: {nlp('We came.')._.mood_sentiment_label}"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([" "], "no words"),
        (["caf\udce9"], "broken character"),
        (["a " * 500_001], "over 1,000,000"),
        ([TEXT, "--style", "text"], "--html"),
        ([TEXT, "--model", "nowhere"], "nowhere"),
        ([TEXT, "--html", ROOT / "docs"], "not an ordinary file"),
    ],
)
def test_a_mistake_gets_one_line(explain, args, cause):
    (line,) = explain(*args, status=1).splitlines()
    assert cause in line
