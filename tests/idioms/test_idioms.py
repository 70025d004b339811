import json
from itertools import pairwise

import numpy as np
import pytest
import spacy
from conftest import make_nlp

from spacy_adacomp.nn.batch import Batch, Candidate, SentenceInput
from spacy_adacomp.nn.overlaps import resolve

OCEAN = "This plan is trying to boil the ocean."


def ids(doc):
    return [span.id_ for span in doc.spans["idioms"]]


def test_figurative_and_literal_use(nlp):
    doc = nlp("Our plans for the launch are still up in the air.")
    (span,) = doc.spans["idioms"]
    assert (span.text, span.id_, span.label_) == ("up in the air", "up in the air", "IDIOM")
    assert doc.spans["idioms"].attrs["scores"] == [span._.idiomaticity]
    assert span._.idiomaticity >= 0.5 and span._.is_phrase
    assert doc._.idioms == [span]

    doc = nlp("He threw the ball up in the air and caught it.")
    assert not doc.spans["idioms"]
    assert "up in the air" in [span.id_ for span in doc._.idiom_candidates]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("The crowd went bananas.", "went bananas"),
        ("I was only pulling my sister’s leg.", "pulling my sister’s leg"),
        ("He may spill the political beans.", "spill the political beans"),
        ("At the inquiry the beans were spilled.", "the beans were spilled"),
        ("That was the last straw.", "the last straw"),
        ("Piece of cake", "Piece of cake"),
    ],
)
def test_variations_are_reported(nlp, text, found):
    assert [span.text for span in nlp(text)._.idioms] == [found]


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("She was over the moon", 1),
        ("The service went to the dogs", -1),
        ("I'm not over the moon about it", -1),
    ],
)
def test_the_meaning_reaches_the_sentence(nlp, text, sign):
    doc = nlp(text)
    assert doc._.sentiment * sign > 0
    assert doc._.sentiment_label.endswith("positive" if sign > 0 else "negative")


def test_the_inventory(nlp):
    assert len(nlp.get_pipe("adacomp").state.idioms.inventory) >= 12_000
    assert not nlp("I would like to go as well, of course.")._.idiom_candidates


def test_reported_idioms_never_overlap():
    nlp = make_nlp(idiom_threshold=1e-9)  # so that every candidate competes
    doc = nlp("In the long run it is all up in the air, at the end of the day.")
    assert len(doc._.idiom_candidates) > len(doc._.idioms) > 1
    assert all(a.end <= b.start for a, b in pairwise(doc._.idioms))


@pytest.mark.parametrize(
    ("other", "alpha", "winner"),
    [
        (Candidate(2, 6), 0.6, 1),
        (Candidate(2, 6), 0.4, 0),
        (Candidate(2, 6, edits=1), 0.99, 0),
        (Candidate(2, 5), 0.95, 1),
        (Candidate(2, 4, priority=1), 0.6, 1),
    ],
)
def test_crossing_candidates(other, alpha, winner):
    batch = Batch.of([SentenceInput(list("abcdef"), [(0, 6)], candidates=[Candidate(0, 3), other])])
    assert resolve(batch, np.array([0.9, alpha])) == [winner]


def test_threshold_and_key():
    doc = make_nlp(idiom_threshold=1e-9, spans_key="sayings")("Throw it up in the air.")
    assert [span.text for span in doc.spans["sayings"]] == ["up in the air"]


def test_a_users_sentiment_reaches_the_sentence():
    nlp, scores = make_nlp(), {}
    for value in -0.7, 0.7:
        entry = {"idiom": "boil the ocean", "sentiment": value, "always": True}
        nlp.get_pipe("adacomp").add_idioms([entry])
        doc = nlp("They boiled the ocean.")
        assert doc._.idioms[0]._.sentiment == pytest.approx(value)
        scores[value] = doc._.sentiment
    assert scores[-0.7] < -0.2 and scores[0.7] > 0.2


def test_a_users_entry_wins_and_can_be_removed():
    nlp = make_nlp()
    pipe, literal = nlp.get_pipe("adacomp"), "He threw the ball up in the air and caught it."
    pipe.add_idioms([{"idiom": "boil the ocean"}])
    pipe.add_idioms([{"idiom": "up in the air", "id": "HOUSE-1", "always": True}])
    assert ids(nlp(OCEAN)) == ["boil the ocean"]
    assert ids(nlp(literal)) == ["HOUSE-1"]
    pipe.remove_idioms(["HOUSE-1", "go bananas"])
    assert ids(nlp(literal)) == ids(nlp("The crowd went bananas.")) == []
    with pytest.raises(ValueError, match="'nonesuch'"):
        pipe.remove_idioms(["boil the ocean", "nonesuch"])
    assert ids(nlp(OCEAN)) == ["boil the ocean"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("boil it", "expected a dict"),
        ({"idiom": "synergy"}, "a single word needs"),
        ({"idiom": "someone's something"}, "besides slots"),
        ({"idiom": "boil it", "sentiment": 3}, "from -1 to 1"),
        ({"idiom": "boil it", "always": "yes"}, "true or false"),
        ({"idiom": "boil it", "id": 4}, "id must be"),
        ({"idiom": "boil it", "polarity": 1}, "unknown key 'polarity'"),
    ],
)
def test_a_bad_entry_is_named_and_nothing_is_added(nlp, entry, cause):
    with pytest.raises(ValueError, match=cause) as error:
        nlp.get_pipe("adacomp").add_idioms([{"idiom": "boil the teapot"}, entry])
    assert repr(entry) in str(error.value)
    assert not nlp("They boil the teapot.")._.idiom_candidates


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_idioms_are_saved_with_the_pipeline(tmp_path, encoding):
    path = tmp_path / "idioms.jsonl"
    entry = {"idiom": "boil the ocean", "id": "x", "always": True}
    path.write_text(json.dumps(entry) + "\r\n\r\n", encoding=encoding)
    nlp = make_nlp(idioms_file=str(path))
    nlp.get_pipe("adacomp").remove_idioms(["go bananas"])
    nlp.to_disk(tmp_path / "saved")
    path.unlink()
    assert ids(spacy.load(tmp_path / "saved")(OCEAN + " The crowd went bananas.")) == ["x"]


def test_a_bad_file_names_its_line(tmp_path):
    path = tmp_path / "idioms.jsonl"
    with pytest.raises(ValueError, match=r"`idioms_file` must be .* exists"):
        make_nlp(idioms_file=str(path))
    with pytest.raises(ValueError, match="Cannot read `idioms_file`"):
        make_nlp(idioms_file=str(tmp_path))
    path.write_text('{"idiom": "boil the ocean"}\nboil it\n')
    with pytest.raises(ValueError, match=r"idioms\.jsonl, line 2: not JSON"):
        make_nlp(idioms_file=str(path))
