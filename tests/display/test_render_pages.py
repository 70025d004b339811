"""The pictures in a real browser."""

import runpy
from itertools import combinations

import pytest
from browser import browser  # noqa: F401
from conftest import ROOT

from spacy_adacomp import render

# ruff: noqa: F811
Keys = pytest.importorskip("selenium.webdriver").Keys

SHORT = "The plot is not bad at all."
LONG = (
    "Although the first hour is a slow and rather joyless trudge through exposition that nobody "
    "asked for, the cast eventually pulls out all the stops, and by the time the credits roll you "
    "may find that this odd little film has quietly become one of the best of the year."
)


def shown(browser):
    return browser.texts(".ada-card p")


def press(browser, *keys):
    browser.actions().send_keys(*keys).perform()


def test_hover_and_tab_show_one_card_without_scripts(browser, nlp):
    doc = nlp(SHORT)
    browser.open(render(doc, page=True), scripts=False)
    assert shown(browser) == [SHORT]
    press(browser, Keys.TAB, Keys.TAB)
    assert shown(browser) == [doc[:]._.phrase_children[0].text]
    browser.actions().move_to_element(browser.find(".ada-spot > b")[-1]).perform()
    assert shown(browser) == ["."]
    assert browser.boxes(".ada-spot > b") == browser.boxes(".ada-node rect:first-child")


def test_arrow_keys_walk_a_tree_and_tab_leaves_it(browser, nlp):
    docs = nlp(SHORT), nlp(LONG)
    browser.open(render(docs, page=True))
    moves = [(Keys.DOWN, Keys.RIGHT, Keys.UP), (Keys.RIGHT, Keys.DOWN, Keys.LEFT)]
    for index, (doc, keys) in enumerate(zip(docs, moves, strict=True)):
        press(browser, Keys.TAB)
        for key, span in zip(keys, [*doc[:]._.phrase_children, doc], strict=True):
            press(browser, key)
            title = shown(browser)[index]
            assert title[:30] == span.text[:30] and title[-30:] == span.text[-30:]
            (box,) = browser.boxes(":focus > b")
            assert box["top"] >= 0 and box["bottom"] <= 800


@pytest.mark.parametrize("text", [LONG, "WWWWWWWWWW mmmmmmmmmmmm " + "Llanfair" * 9 + " is fine."])
def test_words_are_legible_and_nothing_is_cut_off(browser, nlp, text):
    browser.open(render(nlp(text), page=True))
    (svg,), (card, *_) = browser.boxes("svg"), browser.boxes(".ada-card")
    boxes = browser.boxes(".ada-word, .ada-node")
    assert len(boxes) == 3 * len(nlp(text)) - 1
    assert all(box["height"] >= 15 and box["right"] <= svg["right"] for box in boxes)
    for a, b in combinations([*boxes, card], 2):
        apart = a["right"] <= b["left"], b["right"] <= a["left"]
        assert any(apart) or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    assert max(svg["right"], card["right"]) <= browser.boxes(".ada-scroll")[0]["right"]


@pytest.mark.parametrize("style", ["tree", "text"])
def test_a_dark_phone_and_markup_in_the_text(browser, nlp, style):
    doc = nlp(f'{LONG} Bad <img src="x" onerror="document.title = 1"> </style> film {"a" * 99}.')
    browser.open(render(doc, style, page=True), scheme="dark", width=380)
    assert not browser.overflows() and not browser.find("img")
    assert browser.run(
        "const s = getComputedStyle(document.querySelector('.adacomp'));"
        "return [s.color, s.backgroundColor]"
    ) == ["rgb(255, 255, 255)", "rgb(22, 24, 29)"]


def test_a_shaded_phrase_gives_its_score_on_focus(browser, nlp):
    doc = nlp("Wonderful")
    browser.open(render(doc, "text", page=True))
    tip = "return getComputedStyle(document.querySelector('mark'), '::before').content"
    assert browser.run(tip) == "none"
    press(browser, Keys.TAB)
    assert browser.run(tip) == f'"{doc._.sentiment_label} {doc._.sentiment:+.2f}"'


def test_the_readme_screenshot(browser, tmp_path):
    runpy.run_path(ROOT / "examples" / "screenshot.py")["main"](tmp_path)
    for name in "tree.png", "report.png":
        image = (tmp_path / name).read_bytes()
        assert image.startswith(b"\x89PNG") and 20_000 < len(image) < 100_000
