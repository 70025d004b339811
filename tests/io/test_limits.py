"""The limits of docs/limits.md, each under a cap on memory and on processor time."""

import gzip
import json
import multiprocessing
import sys
from pathlib import Path

import psutil
import pytest
from test_annotate import annotate, quick_loading, read_csv, rows  # noqa: F401

from spacy_adacomp.cli.app import main
from spacy_adacomp.io.files import open_text

# ruff: noqa: F811

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and RLIMIT_DATA")


def run_capped(*arguments, seconds=20, megabytes=600):
    """The command's exit status. The caps are on top of what this process has loaded."""

    def run():
        import resource

        memory = psutil.Process().memory_info().data + megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        main(arguments)

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    process.join()
    return process.exitcode


@linux_only
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("in.txt.gz", "Good\n", "\nBad\n"),
        ("in.csv.gz", 'id,text\n1,Good\n2,"', '"\n3,Bad\n'),
        ("in.jsonl.gz", '{"text": "Good"}\n{"text": "', '"}\n{"text": "Bad"}\n'),
    ],
    ids=["txt", "csv", "jsonl"],
)
def test_a_huge_line_is_a_quick_bad_row(annotate, name, before, after):
    middle = gzip.compress(b"word " * 200_000) * 300
    Path(name).write_bytes(gzip.compress(before.encode()) + middle + gzip.compress(after.encode()))
    assert run_capped("annotate", name, "-o", "out.jsonl", megabytes=280) == 1
    first, bad, last = rows(Path("out.jsonl").read_text())
    assert (first["text"], last["text"]) == ("Good", "Bad")
    assert "limit of 50,000,000 characters" in bad["error"]


@linux_only
def test_runs_of_punctuation_and_emoji(annotate):
    texts = ["!" * 12_000, "😀😡" * 6_000]
    Path("in.txt").write_text("\n".join(texts), "utf-8")
    assert run_capped("annotate", "in.txt", "-o", "out.jsonl") == 0
    assert [row["text"] for row in rows(Path("out.jsonl").read_text("utf-8"))] == texts


@linux_only
def test_a_very_wide_table(annotate):
    Path("in").mkdir()
    header = ",".join(f"q{number}" for number in range(50_000))
    Path("in/0.csv").write_text(f"text,{header}\n" + f"Fine{',1' * 50_000}\n" * 3)
    assert run_capped("annotate", "in", "-o", "out.csv") == 0
    assert [row["q49999"] for row in read_csv("out.csv")] == ["1"] * 3


def test_too_many_cells_are_a_bad_row(annotate):
    _, bad = rows(annotate("in.csv", f"id,text\n1,Good\n2{',' * 1_000_000}\n")[1])
    assert "limit of 1,000,000 cells" in bad["error"]


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.spacy"])
def test_deep_json_is_a_bad_row(annotate, output):
    lines = [f'{{"text": "Fine", "x": {"[" * n}{"]" * n}}}' for n in (100, 101, 700, 100_000)]
    status, _, err = annotate("in.jsonl", "\n".join(lines), "-o", output)
    assert status == 1 and err.count("nested past the limit of 100") == 3 and "Wrote 4" in err


def test_a_json_array_may_be_longer_than_a_line(annotate, monkeypatch):
    monkeypatch.setattr("spacy_adacomp.io.files.LONGEST_LINE", 20)
    assert len(rows(annotate("in.json", json.dumps([{"text": "Fine"}] * 5))[1])) == 5
    with open_text("in.json") as file, pytest.raises(ValueError, match="limit of 50 characters"):
        file.read(50)
