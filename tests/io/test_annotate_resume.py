"""Runs that are killed, or that fail, and the runs after them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from spacy.tokens import DocBin
from test_annotate import annotate, quick_loading, rows  # noqa: F401

from spacy_adacomp.io import job, sources

# ruff: noqa: F811

LINES = "".join(json.dumps({"text": f"Great, number {i}."}) + "\n" for i in range(9))
CONTENT = LINES.replace('"text"', '"other"', 1)  # the first row is bad


@pytest.fixture
def scored(monkeypatch):
    """The numbers of the tasks that are done. The one in `fail_at` is interrupted."""

    class Numbers(list):
        fail_at = None

    def do(worker, task, do=job.Worker.__call__):
        if task.number == numbers.fail_at:
            numbers.fail_at = None
            numbers.clear()
            raise KeyboardInterrupt
        numbers.append(task.number)
        return do(worker, task)

    numbers = Numbers()
    monkeypatch.setattr(job.Worker, "__call__", do)
    return numbers


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_run_resumes(annotate, monkeypatch):
    """The input is a pipe that stays open, so the run cannot end before it is killed."""
    monkeypatch.setattr(sources, "CHUNK_ROWS", 512)
    lines = (f"{i:0600},{'Good' if i % 2 else 'Bad'} {i}\n" for i in range(4000))
    content = "id,text\n" + "".join(lines)  # longer than the sample for the encoding
    command = [sys.executable, "-m", "spacy_adacomp", "annotate", "-", "-o", "out.csv"]
    journal = Path("out.csv.unfinished/journal")
    with subprocess.Popen([*command, "--n-process", "2"], stdin=subprocess.PIPE) as process:
        try:
            process.stdin.write(content.encode())
            process.stdin.flush()
            wait_for(lambda: journal.exists() and journal.read_bytes().count(b"\n") >= 2)
            workers = psutil.Process(process.pid).children()
            assert "Another run is writing" in annotate("-", content, "-o", "out.csv")[2]
        finally:
            process.kill()
    assert len(workers) >= 2
    wait_for(lambda: all(map(is_gone, workers)))
    assert os.listdir() == ["out.csv.unfinished"]

    status, _, err = annotate("-", content, "-o", "out.csv")
    assert status == 0 and "resuming after" in err and "Wrote 4000 rows" in err
    annotate("-", content, "-o", "whole.csv")
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert sorted(os.listdir()) == ["out.csv", "whole.csv"]


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv.gz", "out.spacy"])
def test_only_the_rest_is_scored_after_a_torn_write(annotate, scored, output):
    annotate("in.jsonl", CONTENT, "-o", output)
    whole, scored.fail_at = Path(output).read_bytes(), 3
    assert annotate("in.jsonl", None, "-o", output)[0] != 0
    assert Path(output).read_bytes() == whole  # the earlier result is still there
    Path(output).unlink()
    for name in "chunks", "journal":
        with open(f"{output}.unfinished/{name}", "ab") as file:
            file.write(b'{"half of a')

    status, _, err = annotate("in.jsonl", None, "-o", output)
    assert scored == [3, 4] and Path(output).read_bytes() == whole
    assert status == 1 and "line 1: it has no text" in err and "Bad rows: 1 of 9" in err
    if output == "out.spacy":
        assert len(DocBin().from_disk(output)) == 9


@pytest.mark.parametrize(
    ("content", "options", "redone"),
    [
        (LINES.replace("number 3", "numero 3"), [], [1, 2, 3, 4]),
        (LINES, ["--phrases"], [0, 1, 2, 3, 4]),
        ("".join(LINES.splitlines(True)[:4]), [], []),
    ],
    ids=["edited", "option", "shortened"],
)
def test_work_that_no_longer_fits_is_dropped(annotate, scored, content, options, redone):
    scored.fail_at = 3
    annotate("in.jsonl", LINES, "-o", "out.jsonl")
    _, _, err = annotate("in.jsonl", content, "-o", "out.jsonl", *options)
    assert scored == redone and ("has changed" in err) == bool(redone)
    assert Path("out.jsonl").read_text() == annotate("in.jsonl", None, *options)[1]


def test_other_weights_start_afresh(annotate, scored, nlp, monkeypatch):
    scored.fail_at = 3
    annotate("in.jsonl", LINES, "-o", "out.jsonl")
    monkeypatch.setattr(nlp.get_pipe("adacomp").state.shim, "_fingerprint", "retrained")
    annotate("in.jsonl", None, "-o", "out.jsonl")
    assert scored == [0, 1, 2, 3, 4]


def test_chunks_that_did_not_reach_the_disk_are_done_again(annotate, scored):
    scored.fail_at = 3
    annotate("in.jsonl", LINES, "-o", "out.jsonl")
    chunks = Path("out.jsonl.unfinished/chunks")
    chunks.write_bytes(chunks.read_bytes()[:-1])
    annotate("in.jsonl", None, "-o", "out.jsonl")
    assert scored == [2, 3, 4] and len(rows(Path("out.jsonl").read_text())) == 9
