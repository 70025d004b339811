import csv
import gzip
import io
import json
import random
import tracemalloc
from collections import Counter

import pytest
from browser import browser  # noqa: F401
from markup import Page

from spacy_adacomp.cli.app import main
from spacy_adacomp.io.annotations import to_cell
from spacy_adacomp.reporting import report as report_module
from spacy_adacomp.reporting.tally import Count, Tally

# ruff: noqa: F811


def phrase(text, sentiment, **more):
    label = "neutral" if not sentiment else "positive" if sentiment > 0 else "negative"
    return {"text": text, "sentiment": sentiment, "label": label, **more}


def row(text, sentiment, stars, **more):
    lists = {name: [] for name in ("sentences", "idioms", "key_phrases", "opinions")}
    own = {"stars": stars, "input_label": "<mine>", "error": None}
    return phrase(text, sentiment, **own | lists | more)


ROWS = [
    row(
        "Great soup! The bill was the last straw.",
        0.5,
        10,
        key_phrases=[phrase("Great soup!", 0.9), phrase("the last straw", -0.4)],
        idioms=[phrase("the last straw", -0.4, id="last straw", start=25)],
        opinions=[{"term": "soup", "opinion": phrase("Great", 0.9)}],
    ),
    row(
        "great  soup,\nlovely staff",
        0.8,
        10,
        key_phrases=[phrase("lovely staff", 1.0), phrase("great  soup", 0.7)],
        opinions=[{"term": "soup", "opinion": phrase("great", 0.7)}],
    ),
    row(
        "=Cold <img src=x> soup: the last straw",
        -0.9,
        2,
        key_phrases=[phrase("Cold <img src=x>", -0.6)],
        idioms=[phrase("the last straw", -0.8, id="last straw", start=3)],
        opinions=[{"term": "soup", "opinion": phrase("Cold", -0.4)}],
    ),
    row("Soup at the café.", 0.0, None, opinions=[{"term": "soup", "opinion": None}]),
    row(" ", 0.0, 2),
    row("", None, 2, error="line 7: expected 2 cells", label=None),
]


def as_jsonl(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def as_csv(rows, delimiter=","):
    keys, file = [key for key in rows[0] if key != "sentences"], io.StringIO()
    cells = [[to_cell(key, row[key]) for key in keys] for row in rows]
    csv.writer(file, delimiter=delimiter).writerows([keys, *cells])
    return file.getvalue()


@pytest.fixture
def report(tmp_path, capsys):
    """Gives the page, or with a `status` the error."""

    def report(content, *args, status=0):
        source, output = tmp_path / "scored", tmp_path / "report.html"
        source.write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.raises(SystemExit) as stop:
            main(["report", str(source), "-o", str(output), *map(str, args)])
        error = capsys.readouterr().err
        assert stop.value.code == status, error
        return error if status else output.read_text("utf-8")

    return report


def lines(page, name, index=0):
    """The rows of a table below its header, with a bar between cells."""
    return page.rows(name, index)[1:]


def test_the_figures(report):
    page = Page(markup := report(as_jsonl(ROWS)))
    assert page["dd"] == ["4", "+0.10", "50%"]
    assert "Left out: 1 empty text, 1 row that annotate could not score." in page["p"]
    assert lines(page, "ada-labels") == ["negative|1|25%|", "neutral|1|25%|", "positive|2|50%|"]
    assert all(f'"near {at}: 1"' in markup for at in ("−0.90", "0.00", "+0.50", "+0.80"))
    assert lines(page, "ada-positive") == ["great soup|2|+0.80", "lovely staff|1|+1.00"]
    assert lines(page, "ada-negative") == ["cold <img src=x>|1|−0.60", "the last straw|1|−0.40"]
    assert lines(page, "ada-terms") == ["soup|4|+0.40|25%25%50%|cold|great ×2"]
    assert lines(page, "ada-idioms") == [f"last straw|2|−0.60||{ROWS[0]['text']}{ROWS[2]['text']}"]
    assert page["ada-idiom"] == ["the last straw"] * 2 and "img" not in page.tags
    assert len(lines(Page(report(as_jsonl(ROWS), "--top", 1)), "ada-positive")) == 1


def test_splitting_by_a_column(report):
    page = Page(report(as_jsonl(ROWS), "--by", "Stars"))
    assert lines(page, "ada-groups") == [
        "2|1|−0.90|100%|soup",
        "10|2|+0.65|100%|",
        "(empty)|1|0.00|100%|",
    ]
    assert lines(page, "ada-negative", 1) == ["cold <img src=x>|1|−0.60"]
    assert lines(page, "ada-negative", 2) == ["the last straw|1|−0.40"]
    assert Page(report(as_jsonl(ROWS), "--by", "label"))["ada-group-name"] == ["label: <mine>"]
    shops = [row("Hm.", 0, name) for name in ("Café", "CAFE\u0301 ", "3")]
    assert Page(report(as_jsonl(shops), "--by", "stars"))["a"] == ["3", "Café"]


def test_splitting_by_two_columns(report, tmp_path):
    rows = [row("Hm.", 0, stars, shop=shop) for stars, shop in [(1, "A"), (1, "B"), (2, "")] * 2]
    page = Page(report(as_jsonl(rows), "--by", "stars", "--by", "shop"))
    assert page["a"] == ["1", "2", "A", "B", "(empty)"]
    assert page["ada-group-name"][1:3] == ["stars: 2", "shop: A"]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(ROWS),
        as_csv(ROWS, "\t").encode("utf-16"),
        f"My reviews\n\n{as_csv(ROWS, ';')}",
        as_csv(ROWS)
        .replace("key_phrases", "Key Phrases")
        .replace(",,", ", ,")
        .replace(",-0", ",−0"),
        gzip.compress(as_csv(ROWS).encode(), mtime=0),
        gzip.compress(as_jsonl(ROWS).encode(), mtime=0),
    ],
    ids=["csv", "utf-16 tsv", "title and semicolons", "edited", "csv.gz", "jsonl.gz"],
)
def test_every_format_gives_the_same_page(report, content):
    assert report(content, "--by", "stars") == report(as_jsonl(ROWS), "--by", "stars")


def test_labels_without_values_and_values_off_the_scale(report):
    moods = [row("Hm.", None, 1, label=label) for label in ("calm", "<angry>", "calm")]
    page = Page(report(as_csv(moods), "--by", "stars"))
    assert lines(page, "ada-labels") == ["calm|2|67%|", "<angry>|1|33%|"]
    assert not page["ada-columns"] and not page["ada-chip"]
    assert "1 beyond this scale" in report(as_jsonl([row("Yes.", 4.5, 1)]))


def test_a_bad_row_stops_it_unless_skipped(report, tmp_path):
    content = as_jsonl([ROWS[0], ROWS[1] | {"sentiment": "high"}]) + '{"text": "cut sh'
    assert "line 2: " in report(content, status=1) and not (tmp_path / "report.html").exists()
    assert "Left out: 2 unreadable rows." in report(content, "--skip-bad-rows")


@pytest.mark.parametrize(
    ("content", "args", "cause"),
    [
        ("text,stars\nFine.,4\n", [], "adacomp annotate"),
        ("", [], "empty"),
        (as_jsonl(ROWS[-2:]), [], "no scored texts"),
        (as_csv(ROWS), ["--by", "shop"], "no column 'shop'"),
        (as_jsonl(row("Hm.", 0, n) for n in range(201)), ["--by", "stars"], "over 200"),
    ],
    ids=range(5),
)
def test_a_mistake_gets_one_line(report, content, args, cause):
    (line,) = report(content, *args, status=1).splitlines()
    assert cause in line


def test_it_never_overwrites_its_input(report, tmp_path):
    assert "overwrite" in report(as_jsonl(ROWS), "--output", tmp_path / "scored", status=1)
    assert (tmp_path / "scored").read_text() == as_jsonl(ROWS)


def test_a_full_tally_keeps_the_common_keys_within_its_slack():
    rng = random.Random(0)
    stream = [int(rng.paretovariate(0.4)) for _ in range(20_000)]
    tally, exact = Tally(Count, 200), Counter(stream)
    for key in stream:
        tally.add(key, None)
    counts = {key: entry.count for key, entry in tally.ranked()}
    assert len(counts) <= 200 < len(exact) and 0 < tally.slack <= 2 * len(stream) / 200
    assert all(0 <= n - counts.get(key, 0) <= tally.slack for key, n in exact.items())
    assert list(counts)[:5] == [key for key, _ in exact.most_common(5)]


def test_memory_does_not_grow_with_the_corpus(report, monkeypatch, tmp_path):
    monkeypatch.setattr(report_module, "_CAPACITY", 100)
    assert "may be low" not in report(as_jsonl(ROWS))  # and the templates are compiled

    def peak(n_rows):
        rows = (row("Hm.", 1, 1, key_phrases=[phrase(f"good {n}", 1)]) for n in range(n_rows))
        (path := tmp_path / "many.jsonl").write_text(as_jsonl(rows))
        tracemalloc.start()
        with pytest.raises(SystemExit, match="0"):
            main(["report", str(path), "--output", str(tmp_path / "many.html")])
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(12_000) < peak(6000) + 200_000  # both are past the encoding's sample
    assert "may be low" in (tmp_path / "many.html").read_text("utf-8")


def test_a_csv_becomes_a_report_in_two_commands(report, tmp_path, nlp):
    texts = ["The soup was wonderful.", "The soup was awful.", "It was a piece of cake."]
    (tmp_path / "in.csv").write_text("review,label\n" + "".join(f"{t},x\n" for t in texts))
    (tmp_path / "terms.txt").write_text("soup\n")
    paths = [str(tmp_path / name) for name in ("in.csv", "out.csv", "terms.txt")]
    with pytest.raises(SystemExit, match="0"):
        main(["annotate", paths[0], "--output", paths[1], "--terms", paths[2]])
    page = Page(report((tmp_path / "out.csv").read_bytes(), "--by", "label"))
    assert "wonderful" in page["ada-positive"][0] and "awful" in page["ada-negative"][0]
    assert lines(page, "ada-terms")[0].startswith("soup|2|") and page["ada-group-name"] == [
        "label: x"
    ]
    assert all(i.id_ in page["ada-idioms"][0] for doc in nlp.pipe(texts) for i in doc._.idioms)


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (380, "dark")])
def test_the_page_in_a_browser(report, browser, width, scheme):
    rows = [*ROWS, row("Hm.", 1, "w" * 200, key_phrases=[phrase("w" * 200, 1)])]
    browser.open(report(as_jsonl(rows), "--by", "stars"), width=width, scheme=scheme)
    assert not browser.overflows() and not browser.texts(".ada-group h3")
    negative, _, positive = browser.boxes("#overall .ada-labels .ada-bar")
    assert positive["width"] == pytest.approx(3 * negative["width"], rel=0.02)
    browser.find(".ada-groups a")[0].send_keys("\n")
    browser.wait_for("details[open]")
    assert browser.texts("details .ada-negative bdi") == ["cold <img src=x>"]
