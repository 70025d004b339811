import bz2
import csv
import gzip
import io
import json
import lzma
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_adacomp.io.columns import TEXT, Column
from spacy_adacomp.io.files import TextFile, open_text
from spacy_adacomp.io.idiom_entries import read_idiom_entries
from spacy_adacomp.io.table import Table

LABEL = Column("--label-column", ("label", "stars"))
CLEAN = 'text,label\n"A café, at last",good\nIt’s cold,bad\n'
JSONL = '{"text": "A café, at last", "label": "good"}\n{"text": "It’s cold", "label": "bad"}\n'
PAIRS = [("A café, at last", "good"), ("It’s cold", "bad")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", encoding=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_text(path, encoding) as file:
            table = Table(file, [TEXT, LABEL], **options)
            names = table.columns if "header" in options else map(table.find, [TEXT, LABEL])
            names = list(names)
            rows = [(row.line, row.problem or tuple(map(row.get, names))) for row in table]
        read.notes = file.notes
        return rows

    return read


SAVED = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "cp1252", "utf-16", "utf-32")},
    **{name: CLEAN.encode(name) for name in ("utf-16-le", "utf-16-be")},
    "gzip": gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    "bz2": bz2.compress(CLEAN.encode("cp1252")),
    "xz": lzma.compress(JSONL.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "semicolons": "sep=;\ntext;label\nA café, at last;good\nIt’s cold;bad\n",
    "tabs": "text\tlabel\nA café, at last\tgood\nIt’s cold\tbad\n",
    "title": 'Reviews, "spring\nText\n,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,\n  \n"),
    "rule under the header": CLEAN.replace("\n", "\n---,---\n", 1),
    "spaces after commas": 'text, label\n"A café, at last", good\nIt’s cold, bad\n',
    "header spelling": CLEAN.replace("text,label", " Review_Text , Stars (1-5)"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in rows": CLEAN.replace("d\n", "d,\n"),
    "spaces around quotes": CLEAN.replace('"A', ' "A').replace('",', '" ,'),
    "fence": f"```csv\n{CLEAN}```\n",
    "joined files": CLEAN.replace("It’s", "\ufefftext,label\nIt’s"),
    "jsonl": JSONL,
    "jsonl keys": JSONL.replace('"text"', '"Text "', 1),
    "jsonl comments and commas": "// mine\n" + JSONL.replace("}", ",},"),
    "json array": json.dumps([json.loads(line) for line in JSONL.splitlines()]),
    "json spread out": "\n".join(json.dumps(json.loads(x), indent=2) for x in JSONL.splitlines()),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(read, form):
    name = f"in.csv.{form}" if form in ("bz2", "xz") else "in.csv"
    assert [cells for _, cells in read(SAVED[form], name)] == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text", ["café", "It’s", "£5", "€€€ ½ ™©®", "Größe Übel ÄÖÜß", "a\x1b[31mred\x07,b", "ab"]
)
def test_a_short_file_is_not_misjudged(tmp_path, text, encoding):
    (tmp_path / "in").write_text(text, encoding)
    with open_text(tmp_path / "in") as file:
        assert file.read() == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_the_sample_may_end_inside_a_character(tmp_path, encoding):
    for shift in range(4):
        text = "!" * shift + "ok 😀😀\n" * 100_000
        (tmp_path / "in").write_text(text, encoding)
        with open_text(tmp_path / "in") as file:
            assert file.read() == text


def test_a_stray_byte_garbles_no_other_row(read):
    first, (line, problem) = read(CLEAN.encode().replace("’".encode(), b"\x92"))
    assert first == (2, PAIRS[0]) and line == 3 and "--encoding" in problem


def test_a_url_is_not_fetched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with pytest.raises(OSError), open_text(Path("in.csv.gz").absolute().as_uri()):
        pass


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("cp1252", "line 2: not UTF-8, so read as Windows-1252, as in 'café,'"),
        ("title", "line 1: skipped all that is above the header on line 4"),
        ("joined files", "line 3: skipped a repeat of the header"),
    ],
)
def test_guesses_are_noted(read, form, note):
    read(SAVED[form])
    assert [text.split(", ", 1)[1] for text in read.notes] == [note]


@given(
    st.lists(st.text('ab"\n\t,; é', max_size=8).map("{}x".format), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(texts, delimiter):
    # Such a cell can also be two rows of unquoted TSV.
    assume(delimiter != "\t" or not any("\t" in text and "\n" in text for text in texts))
    rows = [["id", "text", "label"], *(["1", text, "good"] for text in texts)]
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
    stream.seek(0)
    table = Table(TextFile("in", stream), [TEXT, LABEL])
    assert [(list(row.cells.values()), row.problem) for row in table] == [
        (row, None) for row in rows[1:]
    ]


def test_leading_spaces_stay_whether_or_not_the_row_has_a_quote(read):
    rows = read('text,label\n  One,good\n  Two,"bad"\n "A, b",  good\n')
    assert [cells for _, cells in rows] == [("  One", "good"), ("  Two", "bad"), ("A, b", "  good")]


def test_a_row_has_the_line_where_it_starts(read):
    rows = read('id\ttext\tlabel\n\n1\t"One.\r\nTwo."\tgood\n2\tThree.\tbad\n')
    assert rows == [(3, ("One.\nTwo.", "good")), (5, ("Three.", "bad"))]


def test_quotes_in_unquoted_tsv_join_no_rows(read):
    rows = read('label\ttext\ngood\t"Wow\n\nbad\tOnly 5"\nbad\t"Fine" it is not\n')
    assert [cells[0] for _, cells in rows] == ['"Wow', 'Only 5"', '"Fine" it is not']
    assert len(read.notes) == 1 and "line 2: took the quotes here and on line 4" in read.notes[0]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (b'"Never closed,bad', "not closed"),
        pytest.param(b'"%b,",bad' % (b"a" * 1_000_001), "limit of 1,000,000", id="long"),
        (b"Slow, and cold,bad", "expected 2 cells, but got 3. Put quotes"),
        (b"Slow, and cold,", "expected 2 cells, but got 3"),
        (b"Slow", "expected 2 cells, but got 1"),
        (b"caf\xc3\xa9 \xe2\x80,bad", "broken character"),
        (b"\x81,bad", "broken character"),
    ],
)
def test_a_bad_row_keeps_its_place_and_takes_no_other(read, row, problem):
    first, bad, *rest = read(b"text,label\nOne,good\n" + row + b'\nTwo,good\n"Three",bad\n')
    assert bad[0] == 3 and problem in bad[1]
    assert [first, *rest] == [(2, ("One", "good")), (4, ("Two", "good")), (5, ("Three", "bad"))]


def test_bad_json_rows_keep_their_places(read):
    rows = read('{"text": "cut\n[1]\n{"text": "\\ud83d"}\n{"text": "a,]", "label": 1}', "in.jsonl")
    assert [line for line, _ in rows] == [1, 2, 3, 4]
    assert "not JSON" in rows[0][1] and "JSON object" in rows[1][1] and "broken" in rows[2][1]
    assert rows[3][1] == ("a,]", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n\n", "in.csv is empty"),
        (
            b"PK\x03\x04\x14\0\6\0\x08\0\0\0!\0b\xee\x9dh^\1\0\0\x90\4\0\0",
            "as .xlsx or CSV",
        ),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "in.csv: unreadable"),
        (CLEAN.encode("utf-16")[:-1], "damaged text, pass --encoding"),
        ("Title\nwords;label\nFine;good\n", "line 2: no column 'text' among 'words', 'label'"),
        ("review,comment,label\na,b,c\n", "'review' and 'comment' could each be.*--text-column"),
        ("text,text,label\na,b,c\n", "Rename one"),
        ('[\n{"text": "a", "label": 1},\n{"text" "b"}]', "line 3: not JSON"),
        (b'[\n{"text": "caf\xc3\xa9"},\n{"text": "\xe9"}]', "line 3: .*--encoding"),
        ('[\n{"text": "a", "label": 1},\n', "no closing"),
    ],
)
def test_a_broken_or_ambiguous_file_names_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_options_replace_the_guesses(read):
    rows = read("Да~good\n".encode("cp1251"), encoding="cp1251", delimiter="~", header=False)
    assert rows == [(1, ("Да", "good"))]
    with pytest.raises(ValueError, match="not an encoding"):
        read(CLEAN, encoding="klingon")


def test_a_long_cell(read):
    assert read(f'text,label\n"{"so " * 100_000}",good\n') == [(2, ("so " * 100_000, "good"))]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(JSONL.encode(), mtime=0)))
    )
    with open_text("-") as file:
        assert [tuple(row.cells.values()) for row in Table(file)] == PAIRS


@pytest.mark.parametrize(
    ("head", "row"), [("text,label\n", '"{}",1\n'), ("", '{{"text": "{}"}}\n')]
)
def test_memory_does_not_grow_with_the_file(tmp_path, head, row):
    def peak(n_rows):
        (tmp_path / "large").write_text(head + row.format("word " * 200) * n_rows)
        tracemalloc.start()
        try:
            with open_text(tmp_path / "large") as file:
                assert sum(row.problem is None for row in Table(file)) == n_rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1500) + 500_000 > peak(10_000)


@pytest.mark.parametrize(
    "content",
    [
        '# ours\n{"Idiom": " boil the ocean ", "ID": 7, "sentiment": "-0.5", "always": "TRUE",}',
        '[\n {"idiom": "boil the ocean", "id": "7",\n  "sentiment": -0.5, "always": true},\n]',
    ],
)
def test_an_idioms_file_as_people_type_it(tmp_path, content):
    (tmp_path / "idioms").write_text(content)
    expected = {"idiom": "boil the ocean", "id": "7", "sentiment": -0.5, "always": True}
    assert read_idiom_entries(tmp_path / "idioms") == [expected]


def test_an_idioms_file_in_cp1252_warns(tmp_path):
    (tmp_path / "idioms").write_text('{"idiom": "café talk", "always": ""}', encoding="cp1252")
    with pytest.warns(UserWarning, match="line 1: not UTF-8"):
        assert read_idiom_entries(tmp_path / "idioms")[0]["idiom"] == "café talk"
