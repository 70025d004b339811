"""Aspects and target scores in what the commands write and show."""

import csv
import json
from pathlib import Path

import pytest
from markup import Page
from research import command  # noqa: F401
from toy_targets import TEXT, trained

from spacy_adacomp import render, to_dict

# ruff: noqa: F811


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained().to_disk("toy")
    Path("in.csv").write_text(f"text,aspects\n{TEXT},mine\n")
    Path("terms.txt").write_text("salad\n")

    def run(*args):
        status, output, errors = command(*args)
        assert status == 0, errors
        return output

    return run


def read_row(path):
    if path.suffix == ".parquet":
        return pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()[0]
    if path.suffix == ".jsonl":
        return json.loads(path.read_text())
    (row,) = csv.DictReader(path.read_text().splitlines())
    return row | {key: json.loads(row[key]) for key in ("aspects", "opinions")}


def test_to_dict():
    doc = trained()(TEXT)
    first, _ = to_dict(doc)["aspects"]
    assert first.pop("opinion").items() >= {"text": "very good", "start": 11, "end": 20}.items()
    score = doc[1]._.target_sentiment
    assert first == {"text": "tea", "start": 4, "end": 7, "sentiment": score, "label": "positive"}


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_annotate_writes_aspects_and_scores_terms(run, name):
    run("annotate", "in.csv", "-o", name, "--model", "toy", "--terms", "terms.txt")
    row = read_row(Path(name))
    assert row["input_aspects"] == "mine"
    assert [(a["text"], a["label"], a["opinion"]["text"]) for a in row["aspects"]] == [
        ("tea", "positive", "very good"),
        ("side salad", "negative", "poor"),
    ]
    ((term, label, score),) = ((m["term"], m["label"], m["sentiment"]) for m in row["opinions"])
    assert (term, label) == ("salad", "negative")
    assert score == pytest.approx(trained()(TEXT)[8]._.target_sentiment, abs=1e-4)


def test_the_report_counts_a_term_by_its_target_label(run):
    run("annotate", "in.csv", "-o", "out.jsonl", "--model", "toy", "--terms", "terms.txt")
    row = read_row(Path("out.jsonl"))
    row["opinions"][0] |= {"sentiment": -0.7, "opinion": None}
    Path("out.jsonl").write_text(json.dumps(row))
    page = Page(run("report", "out.jsonl", "-o", "-"))
    assert page.rows("ada-terms", 0)[1].startswith("salad|1|−0.70|100%")


def test_explain_lists_the_aspects(run):
    printed = run("explain", TEXT, "--model", "toy")
    lines = [line for line in printed.splitlines() if line.startswith("Aspect")]
    assert [(line.split(" (")[0], line.split(": ")[-1]) for line in lines] == [
        ("Aspect: tea, positive", '"very good"'),
        ("Aspect: side salad, negative", '"poor"'),
    ]


@pytest.mark.parametrize("style", ["tree", "text"])
def test_render_lists_the_aspects_of_what_it_is_given(style):
    doc = trained()(TEXT)
    _, *rows = Page(render(doc, style, jupyter=False)).rows("ada-aspects", 0)
    assert [row.split("|")[::2] for row in rows] == [["tea", "very good"], ["side salad", "poor"]]
    assert len(Page(render(doc[:5], style, jupyter=False)).rows("ada-aspects", 0)) == 2
