import copy
import csv
import datetime
import errno
import gzip
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from conftest import ROOT, make_nlp
from hypothesis import given
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_adacomp import to_dict
from spacy_adacomp.cli.app import main
from spacy_adacomp.io import annotator, sources
from spacy_adacomp.io.annotations import kept_names, read_annotation, to_cell
from spacy_adacomp.io.annotator import Annotator
from spacy_adacomp.io.files import open_text
from spacy_adacomp.io.lists import read_idioms, read_terms
from spacy_adacomp.io.rows import Row
from spacy_adacomp.io.table import Table
from spacy_adacomp.io.terms import TermFinder

TEXTS = [
    "The screen is gorgeous, but the battery is terrible.",
    "A café, at last. We love it!",
    "They don’t care; it was the last straw.",
]
CSV = "id,Review\n" + "".join(f'{i},"{text}"\n' for i, text in enumerate(TEXTS))
JSONL = "".join(json.dumps({"id": str(i), "text": text}) + "\n" for i, text in enumerate(TEXTS))
LINES = "\n".join(TEXTS) + "\n"
CLASHING = ["input_" * n + name for n in range(3) for name in ("text", "label", "Label")]


@pytest.fixture(autouse=True)
def quick_loading(nlp, monkeypatch):
    """The bundled pipeline is loaded once, and its idioms are put back."""
    pipe, load = nlp.get_pipe("adacomp"), annotator.load_pipeline
    pipe.state.idioms, idioms = copy.deepcopy(pipe.state.idioms), pipe.state.idioms
    monkeypatch.setattr(annotator, "load_pipeline", lambda n: load(n) if n else (nlp, pipe))
    monkeypatch.setattr(pipe, "add_idioms", lambda e, add=pipe.add_idioms: e and add(e))
    yield
    pipe.state.idioms = idioms


@pytest.fixture
def annotate(tmp_path, capsys, monkeypatch):
    """Runs the command in chunks of two rows, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sources, "CHUNK_ROWS", 2)

    def annotate(name, content=None, *options):
        data = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        elif data is not None:
            Path(name).write_bytes(data)
        with pytest.raises(SystemExit) as stop:
            main(["annotate", name, *options])
        return stop.value.code, *capsys.readouterr()

    return annotate


def rows(jsonl):
    return [json.loads(line) for line in jsonl.split("\n") if line]


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_back(path):
    with open_text(path) as file:
        return [read_annotation(row) for row in Table(file)]


def close(value):
    """Scores differ in their last digits from one batch to another."""
    if isinstance(value, dict):
        return {key: close(item) for key, item in value.items()}
    if isinstance(value, list):
        return [close(item) for item in value]
    return pytest.approx(value, abs=2e-4) if isinstance(value, float) else value


def test_a_row_is_to_dict_with_key_phrases_and_the_other_columns(annotate, nlp):
    status, out, err = annotate("in.csv", CSV)
    assert (status, err) == (0, "")
    found = rows(out)
    assert any(row["key_phrases"] for row in found)
    for number, (row, text) in enumerate(zip(found, TEXTS, strict=True)):
        doc = nlp(text)
        assert [p["text"] for p in row.pop("key_phrases")] == [p.text for p in doc._.key_phrases]
        assert row == close({"id": str(number)} | to_dict(doc))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("in.txt", LINES, []),
        ("in.txt", LINES.replace("\n", "\r\n").encode("utf-16"), []),
        ("in.txt.gz", gzip.compress(LINES.encode(), mtime=0), []),
        ("in.csv", LINES, ["--lines"]),
        ("in.jsonl", JSONL, []),
        ("in.jsonl", JSONL.replace('"text"', '"Text"', 1), []),
        ("in.csv.gz", gzip.compress(CSV.encode(), mtime=0), []),
        ("in.csv", ("Export\n\n" + CSV).encode("cp1252"), []),
        ("in.tsv", "".join(f"x\t{text}\n" for text in ["text", *TEXTS]), []),
        ("in.txt", "".join(f"x\t{text}\n" for text in ["text", *TEXTS]), []),
        ("in.csv", CSV.replace("Review", "said"), ["--text-column", "said"]),
        ("in.csv", CSV.partition("\n")[2], ["--no-header", "--text-column", "2"]),
        ("in.csv", LINES, ["--no-header", "--delimiter", "tab"]),
        ("-", LINES, []),
        ("-", CSV, []),
        ("-", gzip.compress(JSONL.encode(), mtime=0), []),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_kinds_of_input(annotate, name, content, options):
    status, out, _ = annotate(name, content, *options)
    assert (status, [row["text"] for row in rows(out)]) == (0, TEXTS)


def test_every_line_of_text_has_its_row(annotate):
    lines = ["Good, fine", "", "Read my, review", "text", '"Quoted', "---", "a\u2028b"]
    status, out, _ = annotate("in.txt", "\n".join(lines))
    assert (status, [row["text"] for row in rows(out)]) == (0, lines)
    assert annotate("empty.txt", "") == (0, "", "")


def test_a_folder_of_texts(annotate):
    files = {
        "b.txt": b"One.\r\n\r\nTwo.\r\n",
        "a.txt": b"PK\x03\x04\x14\0\6\0\x9d",
        "sub/c.md": b"Three.",
    }
    for name, data in (files | {"logo.png": b"", ".hidden.txt": b"No."}).items():
        Path("in", name).parent.mkdir(exist_ok=True)
        Path("in", name).write_bytes(data)
    status, out, err = annotate("in")
    assert [(row["file"], row["text"]) for row in rows(out)] == [
        ("a.txt", None),
        ("b.txt", "One.\n\nTwo."),
        ("sub/c.md", "Three."),
    ]
    assert status == 1 and "a.txt: is not text" in err and "other kinds: 1" in err
    assert "part of the input" in annotate("in", None, "-o", "in/new.txt")[2]


def test_a_folder_of_shards(annotate):
    Path("in").mkdir()
    Path("in/0.jsonl").write_text("")
    Path("in/1.jsonl").write_text(JSONL)
    Path("in/2.csv").write_text("text,shop\nFine.,north\n")
    assert annotate("in", None, "-o", "out.csv")[0] == 0
    found = read_back("out.csv")
    assert [row["text"] for row in found] == [*TEXTS, "Fine."]
    assert (found[2]["id"], found[3]["shop"]) == ("2", "north")
    assert "part of the input" in annotate("in", None, "-o", "in/out.csv")[2]


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_no_column_is_lost_to_a_clash(annotate, output):
    content = "body,text,label,input_label,Sentiment,error,x,x\nFine.,a,b,c,d,e,f,g\n"
    assert annotate("in.csv", content, "--text-column", "body", "-o", output)[0] == 0
    (row,) = read_back(output)
    kept = ["input_text", "input_input_label", "input_label", "input_Sentiment", "input_error"]
    assert [row[name] for name in [*kept, "x", "x 8"]] == list("abcdefg")
    assert (row["text"], row["error"]) == ("Fine.", None)


@given(st.lists(st.sampled_from(CLASHING), unique=True))
def test_kept_names_are_distinct(columns):
    names = kept_names(["body", *columns], "body")
    assert len({*names.values(), "label", "Label"}) == len(columns) + 3


def test_json_values_and_late_keys_reach_a_csv(annotate):
    early = '{"text": "", "tags": ["a"], "n": -3, "x": NaN}\n' * 100
    assert annotate("in.jsonl", early + '{"text": "", "late": 1}', "-o", "out.csv")[0] == 0
    first, *_, last = read_csv("out.csv")
    assert (first["tags"], first["n"], first["x"], first["more_columns"]) == ('["a"]', "-3", "", "")
    assert last["more_columns"] == '{"late": 1}'


@pytest.mark.parametrize(
    "output", ["out.csv", "out.tsv", "out.csv.gz", "out.jsonl.bz2", "out.csv.xz"]
)
def test_each_format_reads_back_as_the_jsonl(annotate, output):
    Path("terms.txt").write_text("screen\ncafé\n")
    options = "--terms", "terms.txt", "--phrases"
    content = CSV + '=3,"-1, ""really""\nbad"\n1,2,3\n'
    for name in "out.jsonl", output:
        assert annotate("in.csv", content, *options, "-o", name)[0] == 1
    expected, found = ([r | {"sentences": []} for r in read_back(n)] for n in ("out.jsonl", output))
    assert len(found) == 5 and found == close(expected)
    assert sorted(os.listdir()) == sorted(["in.csv", "terms.txt", "out.jsonl", output])


def test_formulas_stay_text(annotate):
    texts = ["=1+1", "+1 from me", "-5", "@shop thanks", "\t=A1", "'=quoted", "a=b"]
    content = "".join(json.dumps({"text": t, "=n": "-5", "c": "-5+A1"}) + "\n" for t in texts)
    annotate("in.jsonl", content, "-o", "out.csv")
    found = read_csv("out.csv")
    assert [row["text"] for row in found] == [f"'{text}" for text in texts[:-1]] + ["a=b"]
    assert (found[0]["'=n"], found[0]["c"]) == ("-5", "'-5+A1")
    assert [row["text"] for row in read_back("out.csv")] == texts
    assert to_cell("sentiment", -0.5) == "-0.5"


def test_a_spreadsheets_byte_order_mark_is_kept(annotate):
    annotate("in.csv", CSV.encode("utf-8-sig"), "-o", "out.csv")
    assert Path("out.csv").read_text("utf-8").rindex("\ufeff") == 0


@pytest.mark.parametrize(
    "cells",
    [
        {"text": "a"},
        {"text": "a", "sentiment": "high", "label": "x", "idioms": ""},
        {"text": "a", "sentiment": "NaN", "label": "x", "idioms": ""},
        {"text": "a", "sentiment": "0", "label": "", "idioms": ""},
        {"text": "a", "sentiment": "0", "label": "x", "idioms": "{}"},
        {"text": "a", "sentiment": "0", "label": "x", "idioms": '[{"text": "a", "label": "x"}]'},
        {"text": "a", "sentiment": "0", "label": "x", "idioms": "", "opinions": "[1]"},
    ],
)
def test_a_malformed_annotation_is_refused(cells):
    with pytest.raises(ValueError):
        read_annotation(Row(2, cells))


def test_docbin(annotate, nlp):
    Path("terms.txt").write_text("screen")
    content = JSONL + '{"text": 5}\n{"text": "", "big": 123456789012345678901234567890}\n'
    assert annotate("in.jsonl", content, "-o", "out.spacy", "--terms", "terms.txt")[0] == 1
    *docs, bad, empty = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert [to_dict(doc) for doc in docs] == close([to_dict(nlp(text)) for text in TEXTS])
    assert [doc.user_data["columns"] for doc in docs] == [{"id": i} for i in "012"]
    assert [(span.text, span.label_) for span in docs[0].spans["terms"]] == [("screen", "screen")]
    assert "line 4" in bad.user_data["error"] and bad._.sentiment is None
    assert empty.user_data["columns"] == {"big": "123456789012345678901234567890"}
    assert annotate("in.txt", "", "-o", "none.spacy")[0] == 0
    assert len(DocBin().from_disk("none.spacy")) == 0


def test_parquet_keeps_the_columns_types(annotate):
    pa, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    day = datetime.date(2020, 1, 31)
    columns = {"label": pa.array([1, None, 3, 4], pa.int8()), "day": [day] * 4}
    source = pa.table({"review": [None, *TEXTS], **columns})
    parquet.write_table(source, "in.parquet")
    status, out, err = annotate("in.parquet")
    assert status == 1 and "in.parquet, row 1: it has no text" in err
    annotate("in.parquet", None, "-o", "out.parquet")
    table = parquet.read_table("out.parquet")
    assert table["input_label"] == source["label"] and table["day"] == source["day"]
    expected = [{"error": None} | row | {"day": day} for row in rows(out)]
    assert table.to_pylist() == expected and rows(out)[0]["day"] == "2020-01-31"
    assert annotate("in.csv", CSV, "-o", "out.parquet")[0] == 0
    assert parquet.read_table("out.parquet")["id"].to_pylist() == list("012")
    assert "bad.parquet" in annotate("bad.parquet", "text\nFine.")[2]


def test_bad_rows_keep_their_place(annotate, nlp, monkeypatch):
    monkeypatch.setattr(nlp, "max_length", 20)
    lines = ['{"text": "Good."}', "{oops", '{"id": 3}', '{"text": ["a"]}', '{"text": "\\ud83d"}']
    lines += [json.dumps({"text": "long " * 5}), '{"text": "Bad."}']
    status, out, err = annotate("in.jsonl", "\n".join(lines))
    first, *bad, last = rows(out)
    assert (status, first["text"], last["text"], bad[1]["id"]) == (1, "Good.", "Bad.", 3)
    assert "error" not in first and "error" not in last
    causes = ["not JSON", "no text", "must be a string", "broken character", "limit is 20"]
    for number, (row, cause) in enumerate(zip(bad, causes, strict=True), 2):
        assert row["error"].startswith(f"in.jsonl, line {number}: ") and cause in row["error"]
        assert row["sentiment"] is None and row["error"] in err
    assert err.splitlines()[-1].startswith("Error: Bad rows: 5 of 7.")


@Language.component("fussy_about_text")
def fussy(doc):
    print("chatter")
    if doc.text == "boom":
        raise KeyError("boom")
    return doc


def test_another_pipeline_with_a_prefix_and_a_failing_component(annotate):
    other = make_nlp(prefix="other_")
    other.add_pipe("fussy_about_text", first=True)
    other.to_disk("model")
    status, out, _ = annotate("in.txt", "boom\nGreat.\n", "--model", "model", "--phrases")
    bad, good = rows(out)
    assert status == 1 and "line 1: the pipeline failed: KeyError" in bad["error"]
    assert good["sentiment"] == close(other("Great.")._.other_sentiment)
    assert "overwrite" in annotate("in.txt", None, "--model", "model", "-o", "model/meta.json")[2]


def test_a_failure_in_batches_alone_is_reported(annotate, nlp, monkeypatch):
    def pipe(docs, batch_size, pipe=nlp.pipe):
        if batch_size > 1:
            raise IndexError("off by one")
        return pipe(docs)

    monkeypatch.setattr(nlp, "pipe", pipe)
    with pytest.raises(RuntimeError, match=r"batch of 3 texts.*off by one"):
        Annotator()({"text": TEXTS})
    status, out, err = annotate("in.txt", LINES)
    assert (status, out, err.count("\n")) == (1, "", 1) and "off by one" in err


@pytest.mark.parametrize("content", ['{"lang": "e', "[]"])
def test_a_corrupt_meta_file_is_named(annotate, content):
    shutil.copytree(ROOT / "tests/fixtures/format-1/pipeline", "model")
    Path("model/meta.json").write_text(content)
    status, _, err = annotate("in.txt", LINES, "--model", "model")
    assert status == 1 and f"{Path('model/meta.json')} is truncated or corrupt" in err


@pytest.mark.parametrize("output", ["out.jsonl", "out.spacy"])
def test_a_full_disk_is_named(annotate, monkeypatch, output):
    def fill(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill)
    assert f"{output}: No space left" in annotate("in.txt", LINES, "-o", output)[2]


@pytest.mark.skipif(sys.platform == "win32", reason="its file names hold no control characters")
def test_control_characters_reach_the_terminal_as_text(annotate, monkeypatch):
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True, raising=False)
    content = "text,\x1b[2J\nGood \x1b]0;title\x07 \x9b,1\nBad\n"
    _, out, err = annotate("\x1b[31m\n.csv", content, "--format", "csv")
    assert "Bad row: \\x1b[31m\\n.csv, line 3" in err and "\\x1b]0;title\\x07 \\x9b" in out
    assert (out + err).replace("\n", "").isprintable()
    assert "Error: \\x1b[31m: No such file" in annotate("\x1b[31m")[2]


def test_phrases_terms_and_idioms(annotate, nlp):
    Path("terms.txt").write_text("Screen\nbattery\nkeyboard\n")
    Path("idioms.csv").write_text("Idiom,ID,Always\nwe love it,motto,TRUE\n")
    options = "--phrases", "--terms", "terms.txt", "--idioms", "idioms.csv"
    first, second, _ = rows(annotate("in.txt", LINES, *options)[1])
    doc = nlp(TEXTS[0])
    assert [(p["text"], p["sentiment"], p["compositionality"]) for p in first["phrases"]] == [
        (p.text, close(p._.sentiment), close(p._.compositionality)) for p in doc._.phrase_nodes
    ]
    assert [(m["term"], m["start"], m["opinion"]["text"]) for m in first["opinions"]] == [
        ("Screen", 4, doc[1:2]._.opinion.text),
        ("battery", 32, doc[7:8]._.opinion.text),
    ]
    assert second["opinions"] == [] and "motto" in [idiom["id"] for idiom in second["idioms"]]


def test_mentions(nlp):
    find = TermFinder(["battery", "battery life", "Wi-Fi", "kid's menu", "C++"])
    text = "BATTERIES, batteryless, battery\nlife, wi fi, kid’s menus, C, c++ <b>battery</b>"
    assert [span.label_ for span in find(nlp.make_doc(text))] == [
        *("battery", "battery life", "Wi-Fi", "kid's menu", "C++", "battery"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "\ufeff# Parts\r\n\r\n- feature \r\n2. battery  life"),
        ("t.txt", 'feature, "battery life",'),
        ("t.csv", "term\nfeature\nbattery life\n"),
        ("t.csv", "Our list\ngroup;Term\na;feature\nb;battery life\n"),
        ("t.jsonl", '{"term": "feature"}\n{"Term": "battery life"}'),
        ("t.json", '[\n"feature",\n"battery life"\n]'),
    ],
)
def test_files_of_terms(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert list(read_terms(tmp_path / name)[0]) == ["feature", "battery life"]


def test_a_group_of_terms_that_a_spreadsheet_has_quoted(tmp_path):
    (tmp_path / "t.txt").write_text('"Parts: tank","grinder"\n')
    assert read_terms(tmp_path / "t.txt")[0] == {"tank": "Parts", "grinder": "Parts"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("i.txt", "# Ours\nno pain, no gain\n"),
        ("i.csv", '"no pain, no gain"\n'),
        ("i.csv", 'idiom,sentiment\n"no pain, no gain",\n'),
        ("i.jsonl", '{"idiom": "no pain,\\u00a0no gain"}'),
    ],
)
def test_files_of_idioms(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [entry["idiom"] for entry in read_idioms(tmp_path / name)[0]] == ["no pain, no gain"]


def test_a_header_without_the_idiom_column_is_no_idiom(tmp_path):
    (tmp_path / "i.csv").write_text("saying,sentiment\nboil the ocean,-0.5\n")
    with pytest.raises(ValueError, match="line 1: the header has no column 'idiom'"):
        read_idioms(tmp_path / "i.csv")


def test_idioms_from_a_spreadsheet(tmp_path):
    (tmp_path / "i.csv").write_text("Idiom;Sentiment;Who\nboil\xa0the ocean;−0,5;Sales\n", "utf-8")
    (entry,), (note,) = read_idioms(tmp_path / "i.csv")
    assert (entry["idiom"], entry["sentiment"]) == ("boil the ocean", -0.5)
    assert "ignored the column 'Who'" in note


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv", "missing.csv: No such file"),
        ("empty", "has no files"),
        ("in.csv --text-column body", "no column 'body' among 'id', 'Review'"),
        ("in.csv --lines --text-column id", "--lines"),
        ("in.csv -o in.csv", "would overwrite the input"),
        ("in.csv -o link.csv", "would overwrite the input"),
        ("in.csv -o blank.txt --terms blank.txt", "would overwrite the input"),
        ("in.csv -o empty", "is a folder"),
        ("in.csv -o out.xls", "Cannot write .xls"),
        ("in.csv --format spacy", "needs --output FILE"),
        ("in.csv -o out.csv --model nowhere", "not an installed pipeline"),
        ("in.csv --n-process 0", "--n-process must be"),
        ("in.csv --device gpu", "A device must be"),
        ("in.csv --terms blank.txt", "has no terms"),
        ("in.csv --idioms bad.jsonl", "bad.jsonl, line 2: Bad idiom entry"),
        ("in.csv --code missing.py", "missing.py"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(annotate, arguments, message):
    Path("in.csv").write_text(CSV, "utf-8")
    Path("link.csv").symlink_to("in.csv")
    Path("blank.txt").write_text("\n")
    Path("bad.jsonl").write_text('{"idiom": "a b"}\n{"idiom": "a c", "sentiment": 5}')
    Path("empty").mkdir()
    before = sorted(os.listdir())
    name, *options = arguments.split()
    status, out, err = annotate(name, None, *options)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert sorted(os.listdir()) == before and Path("in.csv").read_text("utf-8") == CSV


@pytest.mark.parametrize(
    ("stream", "mode", "arguments"),
    [("stdin", "r", ["-", "-o", "in.txt"]), ("stdout", "a", ["in.txt"])],
)
def test_a_redirected_input_is_not_overwritten(annotate, monkeypatch, stream, mode, arguments):
    Path("in.txt").write_text("Fine.\n")
    with open("in.txt", mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        with pytest.raises(SystemExit, match="1"):
            main(["annotate", *arguments])
    assert Path("in.txt").read_text() == "Fine.\n"


def test_a_missing_extra_is_named(annotate, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray.data", None)
    assert 'pip install "spacy_adacomp[ray]"' in annotate("in.txt", "", "--ray", "127.0.0.1:1")[2]


def test_importing_does_not_import_ray():
    code = "import sys, spacy_adacomp.cli.app; print({'ray', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_terminal_gets_a_progress_bar(annotate, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, out, err = annotate("in.txt", LINES)
    assert len(rows(out)) == 3 and "100%" in err and "3 rows" in err


def test_new_words_are_not_kept(annotate, nlp):
    annotate("in.txt", LINES)
    before = len([*nlp.vocab]), len(nlp.vocab.strings)
    annotate("in.txt", "".join(f"A fine zorble{i}.\n" for i in range(10)), "-o", "out.spacy")
    Annotator()({"text": [f"A fine quarble{i}." for i in range(10)]})
    assert (len([*nlp.vocab]), len(nlp.vocab.strings)) == before


def test_annotator_on_a_dict(nlp):
    batch = {"body": np.array([*TEXTS, None]), "label": np.arange(4)}
    before = copy.copy(batch)
    result = Annotator(text_column="body", terms=["screen"])(batch)
    assert batch == before and result["input_label"] is batch["label"]
    for index, text in enumerate(TEXTS):
        expected = to_dict(nlp(text))
        assert {key: result[key][index] for key in expected} == close(expected)
    assert [len(mentions) for mentions in result["opinions"]] == [1, 0, 0, 0]
    assert list(result["error"]) == [None] * 3 + ["it has no text"]
    assert np.isnan(result["sentiment"][3])
    with pytest.raises(ValueError, match="no column 'text'"):
        Annotator()(batch)


def test_annotator_on_arrow_and_pandas():
    pa, pandas = pytest.importorskip("pyarrow"), pytest.importorskip("pandas")
    annotate = Annotator(phrases=True, terms=["screen"])
    batch = {"text": [*TEXTS, None]}
    table, expected = annotate(pa.table(batch)), annotate(batch)
    frame = annotate(pandas.DataFrame(batch, index=[7, 5, 3, 1]))
    for key in "sentences", "idioms", "key_phrases", "phrases", "opinions":
        assert table[key].to_pylist() == list(frame[key]) == list(expected[key])
    assert annotate(pa.table(batch).slice(0, 0)).schema == table.schema
