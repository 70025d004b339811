"""Files that could be read in more than one way, and CSV on its way to and from a spreadsheet."""

import csv
from pathlib import Path

import pytest
from test_annotate import annotate, close, quick_loading, read_back, read_csv, rows  # noqa: F401

# ruff: noqa: F811


def texts(out):
    return [row["text"] for row in rows(out)]


@pytest.mark.parametrize(
    "header", ["id,kind,post", ",kind,post", "id,kind,2024", "Our forum,,\nid,kind,post"]
)
@pytest.mark.parametrize("cell", ["review", "text"])
def test_a_row_is_not_taken_for_the_header(annotate, header, cell):
    content = f"{header}\n7,photo,Lovely light.\nx,{cell},Too dark.\n9,{cell},Sharp.\n"
    status, out, err = annotate("in.csv", content)
    assert (status, out) == (1, "") and "'kind'" in err and "--text-column" in err
    out = annotate("in.csv", None, "--text-column", header.rpartition(",")[2])[1]
    assert texts(out) == ["Lovely light.", "Too dark.", "Sharp."]


@pytest.mark.parametrize(
    "title", ["Reviews", "Reviews,", "Exported,2024-01-31", "# Ours, for May", "From, to, by, on"]
)
def test_a_title_is_still_passed_over(annotate, title):
    assert texts(annotate("in.csv", f"{title}\nid,comment\n1,Good\n2,Bad\n")[1]) == ["Good", "Bad"]


def test_one_column_has_a_title_only_above_a_gap(annotate):
    assert texts(annotate("in.csv", "Our reviews\n\nreview\nGood\n")[1]) == ["Good"]
    assert "no column 'text' among 'post'" in annotate("in.csv", "post\nGood\nreview\nBad\n")[2]


@pytest.mark.parametrize(
    "content",
    [
        "n,Content,What they said\n1,,Too loud\n2,,Neat\n",
        "n,Comment,Review Body\n1,ok,Far too loud at night\n2,,Neat and small\n",
        '{"comment": null, "review_body": "Too loud"}',
        "text,full_text\n,Too loud\n",
    ],
)
def test_a_text_column_without_the_words_is_not_guessed(annotate, content):
    status, out, err = annotate("in.csv", content)
    assert (status, out) == (1, "") and "may be the text. Choose with --text-column" in err


def test_a_text_column_that_is_named_or_plain_is_taken(annotate):
    content = "Comment,Review Body,reviewer_name\n,Loud,A B C D E F\n"
    assert texts(annotate("in.csv", content, "--text-column", "comment")[1]) == [""]
    assert texts(annotate("in.csv", "review,reviewer_name\n👍,Mary Ann de la Cruz\n")[1]) == ["👍"]


def test_a_row_with_any_content_keeps_its_place(annotate):
    out = annotate("in.csv", 'comment\n===\n""\nFine\n```\ncomment\n\n_\t_\n')[1]
    assert texts(out) == ["===", "", "Fine", "```", "comment", "_\t_"]
    out = annotate("in.csv", "mark,comment\n1,Fine\n,+++\n---,---\n,\n")[1]
    assert texts(out) == ["Fine", "+++", "---"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["README.md", "LICENSE.txt", "1.csv", "2.csv"], ["A row."] * 2),
        (["a.txt", "b.txt", "facts.csv"], ["A file."] * 2),
        (["notes.txt", "1.csv"], None),
        (["notes.txt", "facts.csv"], None),
        (["a.txt", "b.txt", "1.csv"], None),
    ],
)
def test_a_folder_of_texts_and_tables(annotate, files, expected):
    Path("in").mkdir()
    for name in files:
        table = "file,year\na.txt,1990\n" if name == "facts.csv" else "text\nA row.\n"
        Path("in", name).write_text(table if name.endswith(".csv") else "A file.")
    status, out, err = annotate("in")
    assert texts(out) == (expected or [])
    assert expected or (status == 1 and "both text files" in err and "--text-column" in err)


def test_a_european_spreadsheet_gets_its_own_kind_of_csv(annotate):
    content = 'nr;comment;prix\r\n1;Crème is awful;4,20\r\n2;"a;=A1;";7\r\n'
    annotate("in.csv", content.encode("cp1252"), "-o", "out.csv")
    written = Path("out.csv").read_text("utf-8")
    assert written.startswith("\ufeffnr;text;prix;sentiment;")
    assert "\n1;Crème is awful;4,20;-0," in written and '\n2;"a;=A1;";7;' in written
    annotate("in.csv", None, "-o", "out.jsonl")
    assert [row["sentiment"] for row in read_back("out.csv")] == close(
        [row["sentiment"] for row in read_back("out.jsonl")]
    )


@pytest.mark.parametrize(
    ("name", "content", "start"),
    [
        ("in.csv", "a|text\n1|Fine\n", "a|text|sentiment|"),
        ("in.tsv", "a\ttext\n1\tFine\n", "a,text,sentiment,"),
        ("in.csv", "text\nFine\n", "text,sentiment,"),
        (
            "in.csv",
            "text,a\nok;=A1,b\n",
            'text,a,sentiment,label,idioms,expressions,aspects,key_phrases,error\n"ok;=A1"',
        ),
    ],
)
def test_the_outputs_delimiter(annotate, name, content, start):
    annotate(name, content, "-o", "out.csv")
    assert Path("out.csv").read_text("utf-8").startswith(start)


def test_our_own_output_can_be_annotated_again(annotate):
    annotate("in.csv", "text,=n\n+1 love it,@me\n'- meh,-3\n  Fine,x\n", "-o", "once.csv")
    annotate("once.csv", None, "-o", "twice.csv")
    for once, twice in zip(read_csv("once.csv"), read_csv("twice.csv"), strict=True):
        assert {key: twice[key] for key in once} == once
        assert twice["input_sentiment"] == once["sentiment"]


def test_a_long_texts_phrases_fit_excels_cells(annotate):
    text = "The lid is loose, but the handle feels good 👍 and it pours well. " * 40
    for name in "out.csv", "out.jsonl":
        annotate("in.txt", text, "--phrases", "-o", name)
    with open("out.csv", newline="", encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert row["phrases_2"] and all(len(c.encode("utf-16-le")) <= 2 * 32_767 for c in row.values())
    assert read_back("out.csv")[0]["phrases"] == close(read_back("out.jsonl")[0]["phrases"])
