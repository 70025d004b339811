"""What to fix and keep, trends, and ratings."""

import datetime as dt

import pytest
from browser import browser  # noqa: F401
from markup import Page
from test_report import as_csv, as_jsonl, lines, phrase, report, row  # noqa: F401

from spacy_adacomp.analysis.topics import topic_key
from spacy_adacomp.reporting.dates import DateOrder, read_date
from spacy_adacomp.reporting.quotes import Quote
from spacy_adacomp.training.evaluate.metrics import wilson_interval

# ruff: noqa: F811


def review(*opinions, stars=3, **more):
    """Each opinion is an aspect's words and a sentiment."""
    text, aspects = "", []
    for words, score in opinions:
        word = "good" if score > 0 else "bad"
        opinion = phrase(word, score, start=len(text) + len(words) + 4)
        place = {"start": len(text), "end": len(text) + len(words)}
        aspects.append(phrase(words, score, **place, opinion=opinion))
        text += f"{words} is {word}. "
    mean = round(sum(score for _, score in opinions) / len(opinions), 4)
    return row(text, mean, stars, aspects=aspects, **more)


def ranking(page, name):
    index = ["ada-fix", "ada-keep"].index(name)
    topics = [" ".join(each.split()) for each in page["ada-topic"]]
    starts = [n for n, each in enumerate(topics) if each.startswith("Aspect")] + [len(topics)]
    return topics[starts[index] + 1 : starts[index + 1]]


@pytest.mark.parametrize(
    "names",
    [
        ["setup", "Set up", "the set-up", "installation"],
        ["Wi-Fi", "wifi", "internet"],
        ["battery", "batteries", "battery life"],
        ["colour", "colors"],
        ["sandwich", "sandwiches"],
        ["menu", "menus"],
        ["food", "food selection", "choice of food", "meals"],
    ],
)
def test_names_for_one_thing_share_a_key(names):
    assert len(set(map(topic_key, names))) == 1 and topic_key(names[0])


def test_different_things_and_vague_words():
    things = [
        "glass",
        "glasses",
        "bus",
        "bar",
        "news",
        "new",
        "service",
        "customer service",
        "C++",
        "C",
    ]
    assert len(set(map(topic_key, things))) == len(things)
    assert not any(map(topic_key, ["it", "Things", "this one", "...", "42"]))


def test_what_to_fix_and_what_to_keep(report):
    rows = [
        review(("setup", -0.9), ("set up", -0.5), ("<b>tea</b>", 0.7)),
        review(("Setup", -0.6), ("things", -0.9)),
        review(("price", -0.4), ("setup", 0.5)),
        review(("<b>tea</b>", 0.9)),
    ]
    page = Page(markup := report(as_jsonl(rows), "--title", "Q1 <reviews>"))
    assert page["h1"] == page["title"] == ["Q1 <reviews>"] and page["h2"][0] == "What to fix"
    assert ranking(page, "ada-fix") == ["setup 2 50% 15–85%", "price 1 25% 5–70%"]
    assert ranking(page, "ada-keep")[0] == "<b>tea</b> 2 50% 15–85%" and "<b>tea" not in markup
    assert "setup\xa0×3 · set up" in page["ada-merged"][0]
    assert page["blockquote"][:2] == [rows[0]["text"], rows[1]["text"]]
    assert page["mark"][:4] == ["setup", "bad", "set up", "bad"]
    assert report(as_csv(rows)) == report(as_jsonl(rows))


def test_a_facet_counts_for_the_thing_that_follows_it(report):
    aspects = [phrase("selection", -0.8, start=5, end=14), phrase("drinks", 0, start=23, end=29)]
    page = Page(
        report(as_jsonl([row("Poor selection of soft drinks", -1, 1, aspects=aspects)] * 2))
    )
    assert ranking(page, "ada-fix")[0].startswith("drinks 2 ")


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("a.txt", "Comfort: seat, leg room\n"),
        ("a.csv", "term,group\nseat,Comfort\nleg room,Comfort\n"),
    ],
)
def test_a_users_groups(report, tmp_path, name, terms):
    (tmp_path / name).write_text(terms)
    rows = [review((words, -1), ("tea", 1)) for words in ("window seats", "legroom", "chair")]
    page = Page(report(as_jsonl(rows), "--terms", tmp_path / name))
    assert ranking(page, "ada-fix") == ["Comfort 3 100% 44–100%"]


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_a_long_text_is_cut_around_its_mark():
    text = "word " * 1000 + "HERE " + "word " * 1000
    quote = Quote.of(text, [({"text": "HERE", "start": 3}, "aspect")], 100)
    assert len(quote.text) <= 102 and ("HERE", "aspect") in quote.pieces()


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-01", "2024-03-01T23:30:00-08:00", "1-Mar-24", "March 1st, 2024", "01.03.2024"),
        *("1/3/24 9:15 PM", "2024/03/01", "20240301", "45352", "1709290000", "1709290000000"),
        *("Reviewed on 1 March 2024", "Fri Mar 01 10:00:00 +0000 2024"),
    ],
)
def test_dates_as_people_write_them(text):
    assert read_date(text, DateOrder.DAY_FIRST).day == dt.date(2024, 3, 1)


def dated(*dates):
    return as_jsonl(review(("tea", 1), when=date) for date in dates)


def periods(report, *dates, args=()):
    page = Page(report(dated(*dates), "--date-column", "when", *args))
    return [line.rsplit("|", 1)[0] for line in lines(page, "ada-periods")]


def test_a_doubtful_column_is_refused_until_the_order_is_known(report):
    error = report(dated("01/03/2024", "02/03/2024"), "--date-column", "when", status=1)
    assert "--date-order" in error and "'01/03/2024'" in error
    args = "--date-order", "day-first"
    assert periods(report, "01/03/2024", "02/03/2024", args=args) == [
        "1 Mar 2024|1",
        "2 Mar 2024|1",
    ]
    assert periods(report, "03/12/2024", "03/13/2024") == ["12 Mar 2024|1", "13 Mar 2024|1"]
    mixed = dated("13/03/2024", "03/13/2024", "01/02/2024")
    assert "both" in report(mixed, "--date-column", "when", status=1)
    assert "no dates" in report(dated("soon"), "--date-column", "when", status=1)
    assert "Over time" not in report(dated("01/03/2024").replace("when", "date"))


def test_periods_suit_the_range_and_pass_over_strays(report):
    assert periods(report, "2024-01-03", "2024-04-03")[:2] == ["1 Jan 2024|1", "8 Jan 2024|0"]
    assert periods(report, "2023-01-03", "2024-04-03")[-1] == "Apr 2024|1"
    assert periods(report, "2019-01-03", "2024-04-03")[-1] == "Q2 2024|1"
    assert periods(report, "May 2024", "June 2024") == ["May 2024|1", "Jun 2024|1"]
    assert periods(report, "1970-01-01", "", *["2024-01-03"] * 99) == ["3 Jan 2024|99"]


def test_by_a_column_of_dates(report):
    assert Page(report(dated("1-Jul", "1-Jun", "15-Jun"), "--by", "when"))["a"] == [
        "1-Jun",
        "15-Jun",
        "1-Jul",
    ]
    days = (str(dt.date(2023, 1, 1) + dt.timedelta(n)) for n in range(365))
    assert Page(report(dated(*days), "--by", "when"))["a"][:2] == ["Jan 2023", "Feb 2023"]
    assert Page(report(dated("10-12", "3-5"), "--by", "when"))["a"] == ["3-5", "10-12"]


def test_what_changed_in_the_last_period(report):
    rows = [review(("tea", 1), ("wifi", 1 - 2 * (n < 2)), date="May 2024") for n in range(40)]
    rows += [review(("tea", 1), ("wifi", 1 - 2 * (n < 20)), date="June 2024") for n in range(40)]
    page = Page(report(as_jsonl(rows)))
    assert "What changed in Jun 2024" in page["h3"]
    assert sorted(lines(page, "ada-changes")) == [
        "complaints about wifi|5%|50%|worse",
        "praise for wifi|95%|50%|worse",
    ]


def test_scores_and_ratings(report):
    pairs = [("5 stars", 1), (5, -1), (1, -1), (3, 0.1), (None, 1)]
    rows = [review((f"tea {n}", score), stars=stars) for n, (stars, score) in enumerate(pairs)]
    page = Page(report(as_jsonl(rows)))
    assert [line[:3] for line in lines(page, "ada-ratings")] == ["1|1", "3|1", "5|2"]
    assert all(
        part in page["ada-agreement"][0] for part in ("3 texts", "67%", "33%", "+0.44", "out: 1")
    )
    (disagreeing,) = page["ada-disagreeing"]
    assert "Rated 5, scored −1.00" in disagreeing and rows[1]["text"] in disagreeing
    assert "not hold ratings" in report(as_jsonl(rows), "--rating-column", "text", status=1)


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (360, "dark")])
def test_a_row_opens_in_a_browser(report, browser, width, scheme):
    days = [f"2024-0{month}-01" for month in (1, 2, 3)]
    rows = [review(("w" * 90, -1), ("tea", 0.5), stars=5, date=day) for day in days]
    browser.open(report(as_jsonl(rows), "--by", "date"), width=width, scheme=scheme, scripts=False)
    assert not browser.overflows() and not browser.texts("#aspects blockquote")
    browser.find("#aspects summary")[0].click()
    assert (
        browser.texts("#aspects blockquote mark") == ["w" * 90, "bad"] and not browser.overflows()
    )
    browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert browser.texts("#trends figcaption") and not browser.texts(".ada-group-name")
