"""The behavioural suite's templates, checks and errors, with fake scorers."""

import re
from collections import Counter

import pytest
import srsly
from conftest import ROOT

from scripts.measure.behaviour import (
    CASES_PER_TEMPLATE,
    PARTS,
    SWAPS,
    Case,
    read_suite,
    score_suite,
    suite_texts,
)

SUITE = ROOT / "corpus" / "behaviour"
KINDS = {path.stem for path in SUITE.glob("*.yml")} - {"words"}
COMPARISONS = {"intensifiers", "diminishers"}


@pytest.fixture(scope="module")
def shipped():
    return {part: read_suite(SUITE, part) for part in PARTS}


def texts_of(cases):
    return [text for case in cases for text in case.texts]


def expand(folder, *entries, **words):
    srsly.write_yaml(folder / "kind.yml", {"words": words, "dev": list(entries), "test": []})
    return read_suite(folder, "dev")


@pytest.mark.parametrize("part", PARTS)
def test_every_kind_has_many_templates_of_equal_weight(shipped, part):
    sizes = Counter((case.kind, case.template) for case in shipped[part])
    assert {key: n for key, n in sizes.items() if n != CASES_PER_TEMPLATE} == {}
    templates = Counter(kind for kind, _ in sizes)
    assert templates.keys() == KINDS and min(templates.values()) >= 8


def test_texts_are_filled_in_and_tidy(shipped):
    untidy = re.compile(r"[{}\[\]|\n]|  |^ | $| [,.](?!\w)|\b[Aa] [aeio]|\ban [^aeiouh]")
    assert [text for part in PARTS for text in texts_of(shipped[part]) if untidy.search(text)] == []


def test_no_template_or_text_comes_twice(shipped):
    dev, test = shipped["dev"], shipped["test"]
    assert not {case.template for case in dev} & {case.template for case in test}
    assert not set(texts_of(dev)) & set(texts_of(test))
    assert len({case.texts for case in dev + test}) == len(dev + test)
    assert all(len(set(case.texts)) == len(case.texts) for case in dev + test)


def test_suite_texts_has_both_parts(shipped):
    assert sorted(suite_texts(SUITE)) == sorted(set(texts_of(shipped["dev"] + shipped["test"])))


def test_reviews_have_four_to_ten_sentences(shipped):
    reviews = [case for part in PARTS for case in shipped[part] if case.kind == "reviews"]
    assert all(4 <= len(re.split(r"[.!?] ", text)) <= 10 for text in texts_of(reviews))


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize(("value", "polar", "factual"), [(0, 0, 100), (1, 50, 0), (-1, 50, 0)])
def test_a_constant_scorer_fails_where_it_should(shipped, part, value, polar, factual):
    figures = score_suite(shipped[part], lambda texts: [value] * len(texts))
    expected = dict.fromkeys(KINDS, polar) | {"factual": factual, "other_scripts": factual}
    expected |= dict.fromkeys(COMPARISONS, 0) | dict.fromkeys(SWAPS, 100)
    assert {kind: row["pass_rate"] for kind, row in figures.items()} == expected


@pytest.mark.parametrize(
    ("check", "passing", "failing"),
    [
        ("positive", [[0.01]], [[0], [-0.5]]),
        ("negative", [[-0.01]], [[0], [0.5]]),
        ("neutral", [[0.1], [-0.1]], [[0.11], [-0.11]]),
        ("more positive", [[0.4, 0.5], [-0.1, 0.2]], [[0.5, 0.4], [0.5, 0.5], [-0.5, -0.2]]),
        ("more negative", [[-0.4, -0.5], [0.1, -0.2]], [[-0.5, -0.4], [-0.5, -0.5], [0.5, 0.2]]),
        ("less positive", [[0.5, 0.4]], [[0.4, 0.5], [0.5, -0.1], [-0.5, -0.6]]),
        ("less negative", [[-0.5, -0.4]], [[-0.4, -0.5], [-0.5, 0.1], [0.5, 0.6]]),
        ("same", [[0.5, 0.55, 0.59]], [[0, 0.1], [0, 0.06, -0.06]]),
    ],
)
def test_pass_rules(check, passing, failing):
    case = Case("kind", check, "", ())
    assert all(map(case.passes, passing)) and not any(map(case.passes, failing))


def test_each_text_is_scored_once_and_finds_its_case():
    cases = [
        Case("a", "positive", "", ("good",)),
        Case("a", "negative", "", ("great",)),
        Case("b", "more positive", "", ("good", "great")),
    ]

    def score(texts):
        assert texts == ["good", "great"]
        return [0.5, 0.9]

    assert score_suite(cases, score) == {
        "a": {"count": 2, "pass_rate": 50},
        "b": {"count": 1, "pass_rate": 100},
    }
    with pytest.raises(ValueError, match="each of 2 texts, but got 1"):
        score_suite(cases, lambda texts: [0.0])


def test_a_repeated_slot_keeps_its_word_and_takes_its_case(tmp_path):
    (tmp_path / "words.yml").write_text("drink: [tea, iced coffee]")
    cases = expand(tmp_path, {"neutral": "{Drink}, {drink}, {DRINK}"})
    assert set(texts_of(cases)) == {"Tea, tea, TEA", "Iced coffee, iced coffee, ICED COFFEE"}


@pytest.mark.parametrize(
    ("entry", "texts"),
    [
        ({"more positive": "It is [|very ]good."}, ("It is good.", "It is very good.")),
        (
            {"same": "My {kin} lost [his|her] hat."},
            ("My son lost his hat.", "My mum lost her hat."),
        ),
        ({"same": "Hi, [name]."}, ("Hi, Al.", "Hi, Bo.", "Hi, Cy.")),
    ],
)
def test_variants(tmp_path, entry, texts):
    [case] = expand(tmp_path, entry, kin=["[son|mum]"], name=["Al", "Bo", "Cy"])
    assert case.texts == texts


def test_a_sample_is_capped_and_depends_on_its_template_alone(tmp_path):
    digits, entry = list("0123456789"), {"neutral": "{one}{two}"}
    alone = expand(tmp_path, entry, one=digits, two=digits)
    assert len(set(alone)) == CASES_PER_TEMPLATE
    assert expand(tmp_path, {"neutral": "{a|b}"}, entry, one=digits, two=digits)[2:] == alone


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"positive": "A {thing}."}, "no word list 'thing'"),
        ({"positive": "A {}."}, "no word list ''"),
        ({"same": "A [thing]."}, "no word list 'thing'"),
        ({"positive": "A {b|c."}, "stray '{'"),
        ({"same": "[a|b] c]"}, "stray ']'"),
        ({"happy": "Good."}, "one of .* but got 'happy'"),
        ({"positive": "[a|b]"}, "takes 1 text.* but got 2"),
        ({"more positive": "Good."}, "takes 2 text.* but got 1"),
        ({"same": "Good."}, "takes 2 or more text.* but got 1"),
        ({"same": "[a|b] [c|d|e]"}, "unequal numbers"),
        ({"positive": {"unquoted": None}}, "quoted template"),
        ({"positive": "Good.", "negative": "Bad."}, "one check"),
        ("Good.", "one check"),
    ],
)
def test_a_malformed_template_names_its_file_and_cause(tmp_path, entry, cause):
    with pytest.raises(ValueError, match=rf"kind\.yml: .*{cause}"):
        expand(tmp_path, entry)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("kind.yml", "dev: [", "Invalid YAML"),
        ("kind.yml", "", "keys dev and test"),
        ("kind.yml", "dev: []\ntset: []", "keys dev and test"),
        ("kind.yml", "dev:\ntest: []", "list of templates under dev"),
        ("kind.yml", "words: {n: [1]}\ndev: []\ntest: []", "list of strings for 'n'"),
        ("words.yml", "n: []", "list of strings for 'n'"),
        ("words.yml", "- a", "word lists by name"),
    ],
)
def test_a_malformed_file_is_named(tmp_path, name, content, cause):
    expand(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read_suite(tmp_path, "dev")


def test_a_wrong_part_or_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="but got 'train'"):
        read_suite(SUITE, "train")
    with pytest.raises(ValueError, match=r"no \.yml files"):
        read_suite(tmp_path / "missing", "dev")
