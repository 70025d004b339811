"""Excel in and out, and the tidy tables."""

import csv
import datetime as dt
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas
import pytest
from markup import Page

from spacy_adacomp import Annotator, tidy_table
from spacy_adacomp.cli.app import main
from spacy_adacomp.io import workbook_output
from spacy_adacomp.io.columns import TEXT
from spacy_adacomp.io.workbooks import open_sheet

MIXED = "The screen is superb, but the battery is awful."
IDIOM = "The exam was a piece of cake."
ROWS = [
    ["Date", "Review", "Stars", "Code", "Kind"],
    [dt.datetime(2024, 3, 1), MIXED, 3, "007", True],
    [dt.datetime(2024, 3, 2, 9, 30), IDIOM, 4.5, "=1+1", None],
    [None, 10, 5, "#N/A", None],
]


def save(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.rows for cell in row if isinstance(cell.value, str)):
            cell.data_type = "s"
    book.save(name)


def load(name, title):
    header, *rows = openpyxl.load_workbook(name)[title].values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*args, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(args))
        output, errors = capsys.readouterr()
        assert stop.value.code == status, errors
        return errors if status else output

    return run


def test_a_workbook_keeps_its_types_and_gains_two_sheets(run):
    under_a_title = [["Our reviews"], [], *([None, *row] for row in ROWS)]
    save("in.xlsx", Notes=[["Made in March"]], Data=under_a_title)
    run("annotate", "in.xlsx", "-o", "out.xlsx")
    texts = load("out.xlsx", "Texts")
    kept = [[row[key] for key in ("Date", "text", "Stars", "Code", "Kind")] for row in texts]
    assert kept == [ROWS[1], ROWS[2], [None, "10", 5, "#N/A", None]]
    assert isinstance(texts[0]["sentiment"], float)
    aspects = [row for row in load("out.xlsx", "Aspects") if row["row"] == 1]
    assert [(row["topic"], row["label"], row["Stars"]) for row in aspects] == [
        ("screen", "positive", 3),
        ("battery", "negative", 3),
    ]
    (idiom,) = load("out.xlsx", "Expressions")
    assert (idiom["row"], idiom["kind"], idiom["context"]) == (2, "IDIOM", IDIOM)
    assert "easy" in idiom["meaning"] and idiom["input_Kind"] is None
    run("report", "out.xlsx", "-o", "report.html")
    assert "battery" in Page(Path("report.html").read_text("utf-8"))["ada-fix"][0]


def test_no_text_becomes_a_formula_and_none_is_cut(run):
    texts = ['=HYPERLINK("x")', "+1 \x1b[0m", "😀 word " * 6000]
    with open("in.csv", "w", encoding="utf-8", newline="") as file:
        rows = [[text, cell] for text, cell in zip(texts, ["12", "007", "2024-02-29"], strict=True)]
        csv.writer(file).writerows([["text", "=n"], *rows])
    run("annotate", "in.csv", "-o", "out.xlsx")
    with zipfile.ZipFile("out.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    cells = [cell for row in load("out.xlsx", "Texts") for cell in row.values()]
    assert max(len(str(cell).encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    with open_sheet(Path("out.xlsx"), [TEXT], None) as sheet:
        read = [(row.cells["text"], row.cells["=n"]) for row in sheet]
    assert read == list(zip(texts, [12, "007", dt.date(2024, 2, 29)], strict=True))


def test_a_full_tidy_sheet_goes_on_in_another(run, monkeypatch):
    monkeypatch.setattr(workbook_output, "MOST_ROWS", 3)
    save("in.xlsx", Data=[["text"], [MIXED], [MIXED]])
    run("annotate", "in.xlsx", "-o", "out.xlsx")
    assert [len(load("out.xlsx", title)) for title in ("Aspects", "Aspects 2")] == [3, 1]


def test_choosing_a_sheet_and_mistakes(run):
    save("in.xlsx", North=[["text"], ["One."]], South=[["text"], ["Two."]])
    assert "--sheet" in run("annotate", "in.xlsx", status=1)
    for name in "south", "2":
        assert json.loads(run("annotate", "in.xlsx", "--sheet", name))["text"] == "Two."
    assert "'North', 'South'" in run("annotate", "in.xlsx", "--sheet", "West", status=1)
    Path("cut.xlsx").write_bytes(Path("in.xlsx").read_bytes()[:900])
    assert "damaged" in run("annotate", "cut.xlsx", status=1)
    save("empty.xlsx", Data=[])
    assert "empty" in run("annotate", "empty.xlsx", status=1)


def test_convert_reads_a_workbook(run):
    rows = [["Review", "Stars"], *([f"Text {n}.", 1 + n % 5] for n in range(10)), ["Last.", None]]
    save("in.xlsx", Data=rows)
    assert "sheet 'Data', row 12: the label is empty" in run("convert", "in.xlsx", "c", status=1)
    assert "Wrote 10 texts" in run("convert", "in.xlsx", "c", "--skip-bad-rows")


@pytest.mark.parametrize(
    ("kind", "read"),
    [
        ("csv", pandas.read_csv),
        ("parquet", pandas.read_parquet),
        ("xlsx", pandas.read_excel),
        ("jsonl", lambda name: pandas.read_json(name, lines=True)),
    ],
)
def test_every_format_holds_a_tidy_table(run, kind, read):
    Path("in.csv").write_text("text,topic\n" + "Hm.,a\n" * 600 + f'"{MIXED}",b\n')
    run("annotate", "in.csv", "--table", "aspects", "-o", f"out.{kind}")
    rows = read(f"out.{kind}")[["row", "aspect", "label", "input_topic"]].values.tolist()
    assert rows == [[601, "screen", "positive", "b"], [601, "battery", "negative", "b"]]


def test_the_tidy_table_of_a_dataframe():
    frame = pandas.DataFrame({"text": [None, MIXED], "stars": [1, 3]}, index=["a", "b"])
    scored = Annotator(terms={"screen": "Hardware"})(frame)
    table = tidy_table(scored)
    assert table[["row", "topic", "stars"]].values.tolist() == [
        ["b", "Hardware", 3],
        ["b", "battery", 3],
    ]
    assert table["stars"].dtype == frame["stars"].dtype
    assert tidy_table(scored, "expressions").empty
    with pytest.raises(ValueError, match="from `Annotator`"):
        tidy_table(frame)
