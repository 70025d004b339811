# ruff: noqa: F811
import json

import pytest
import spacy
from conftest import make_nlp
from research import command, paper_model  # noqa: F401
from spacy.tokens import Doc

from spacy_adacomp.analysis.mining import kind_of, mine_phrases

TEXTS = [
    "It was fine at first. Then they moved the lighthouse again.",
    "Never move the lighthouse, said the old man to all of us who were there.",
    "We ate a paper dragon.",
    "Nothing odd here.",
]
FORMS = ["move the lighthouse", "paper dragon"]


@pytest.fixture(scope="module")
def sure():
    """Its own two idioms have an idiomaticity of 1, whatever the weights."""
    nlp = make_nlp()
    nlp.get_pipe("adacomp").add_idioms({"idiom": form, "always": True} for form in FORMS)
    return nlp


@pytest.fixture(scope="module")
def files(sure, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine")
    sure.to_disk(folder / "model")
    rows = [f'{number};"{text}"' for number, text in enumerate(TEXTS)]
    (folder / "reviews.csv").write_text("\n".join(["Id;Review", *rows]), encoding="utf-16")
    return folder / "reviews.csv", "--model", folder / "model", "--threshold", 1


def test_an_idioms_forms_are_counted_together(sure):
    first, second = mine_phrases(sure.pipe(TEXTS), 1.0)
    assert (first.phrase, first.count, first.listed, first.kind) == (FORMS[0], 2, True, None)
    assert first.example == "Then they moved the lighthouse again."
    assert first.example[slice(*first.extent)] == "moved the lighthouse"
    assert (second.phrase, second.count, second.idiomaticity) == (FORMS[1], 1, 1)


def test_other_phrases_count_unless_they_overlap_an_idiom(sure):
    docs = list(sure.pipe(["a paper dragon", "green soup", "Green  Soup", "wet sand"]))
    found = {mined.phrase: mined for mined in mine_phrases(docs, 1e-30)}
    assert set(found) == {"paper dragon", "green soup", "wet sand"}
    alphas = [doc[:]._.idiomaticity for doc in docs[1:3]]
    assert (found["green soup"].count, found["green soup"].listed) == (2, False)
    assert found["green soup"].idiomaticity == pytest.approx(sum(alphas) / 2)
    assert next(iter(found)) == "paper dragon"


@pytest.mark.parametrize(
    ("words", "tags", "kind"),
    [
        ("Voyager 2", "PROPN NUM", "proper noun"),
        ("took a nap", "VERB DET NOUN", "light-verb phrase"),
        ("took off", "VERB ADP", "phrasal verb"),
        ("red tape", "ADJ NOUN", "noun phrase"),
        ("at last", "ADP ADJ", "adverb phrase"),
        ("spill the beans", "VERB DET NOUN", "idiom"),
        ("safe and sound", "ADJ CCONJ ADJ", "other"),
        ("fine !", "ADJ PUNCT", "other"),
    ],
)
def test_kinds(nlp, words, tags, kind):
    assert kind_of(Doc(nlp.vocab, words.split(), pos=tags.split())[:], listed=False) == kind


def test_the_table(files, command):
    status, out, _ = command("mine", *files, "--min-count", 2)
    assert status == 0 and "Texts: 4." in out and "paper dragon" not in out
    assert out.splitlines()[4].split()[:6] == ["move", "the", "lighthouse", "2", "1.00", "yes"]
    assert "Then they [moved the lighthouse] again." in out


def test_tags_group_the_phrases(files, command, tmp_path):
    pytest.importorskip("en_core_web_sm")
    tagged = spacy.load("en_core_web_sm", exclude=["parser", "senter", "ner", "lemmatizer"])
    tagged.add_pipe("adacomp", source=spacy.load(files[2]))
    tagged.to_disk(tmp_path / "tagged")
    for options in ("--tagger", "en_core_web_sm"), ("--model", tmp_path / "tagged"):
        rows = map(json.loads, command("mine", *files, *options, "--json")[1].splitlines())
        kinds = [(row["phrase"], row["kind"]) for row in rows]
        assert kinds == [("paper dragon", "noun phrase"), ("move the lighthouse", "idiom")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--threshold", "0"], "over 0"),
        (["--threshold", "nan"], "over 0"),
        (["--tagger", "blank:en"], "no part-of-speech tags"),
        (["--tagger", "no_such_pipeline"], "spacy download"),
        (["--text-column", "body"], "no column 'body'"),
    ],
)
def test_mistakes(files, command, options, cause):
    status, _, err = command("mine", *files, *options)
    assert status == 1 and cause in err


def test_the_papers_models(files, command, paper_model):
    out = command(
        "mine", files[0], "--model", paper_model("adaht-lstm-cm"), "--threshold", 0.01, "--json"
    )[1]
    rows = list(map(json.loads, out.splitlines()))
    assert len(rows) > 3 and not any(row["listed"] for row in rows)
    status, _, err = command("mine", files[0], "--model", paper_model("rnn"))
    assert status == 1 and "no switch" in err
