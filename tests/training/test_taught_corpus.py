"""The reader that prepares a corpus as arrays, and keeps them."""

import json
from collections import Counter
from itertools import product

import pytest
from arrays import SAMPLES, arrays_of, contents, phrases
from conftest import ROOT, make_nlp

from scripts.distil.shards import write_samples
from spacy_adacomp.heads.gold import PREPARED_KEY, SENTIMENT_KEY, USES_KEY
from spacy_adacomp.heads.texts import TEXTS, TextArrays
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample
from spacy_adacomp.training.readers.taught_corpus import TaughtCorpus

RELEASED = ROOT / "tests/fixtures/format-1-taught"


@pytest.fixture
def folder(tmp_path):
    write_samples([*SAMPLES, Sample("No gold."), Sample(" ").label("neutral")], tmp_path / "set")
    return tmp_path


def everything(nlp, folder, **settings):
    """The texts of the folder's one set, in order."""
    reader = TaughtCorpus(folder, {"set": 1}, **settings)
    prepared = reader.prepare(nlp, nlp.get_pipe("adacomp").ready())
    return prepared.draw(sorted(prepared(nlp), key=lambda text: text.start))


def test_prepared_texts_are_those_that_examples_give(nlp, tmp_path):
    samples = [Sample(each.text, each.labels, uses=each.uses) for each in SAMPLES[:2]]
    samples.append(SAMPLES[2])
    write_samples(samples, tmp_path / "set")
    expected = contents(TextArrays.join([arrays_of(nlp, sample) for sample in samples]))
    assert contents(everything(nlp, tmp_path)) == expected

    order = [sample.text for sample in samples]
    examples = sorted(TaughtCorpus(tmp_path, {"set": 1})(nlp), key=lambda eg: order.index(eg.text))
    state = nlp.get_pipe("adacomp").state
    drawn = [example.reference.user_data[PREPARED_KEY](state) for example in examples]
    assert contents(TextArrays.join(drawn)) == expected


def test_texts_without_gold_or_words_or_with_too_many_are_left_out(nlp, folder):
    assert len(everything(nlp, folder)) == len(SAMPLES)
    assert phrases(everything(nlp, folder, longest=1), TEXTS) == ["Lovely"]
    with pytest.raises(ValueError, match="have no words"):
        everything(nlp, folder, longest=0)


def test_the_cache_serves_until_what_it_was_made_from_changes(nlp, folder, monkeypatch):
    def prepare(nlp, **settings):
        """The texts, and whether they were made anew."""
        calls.clear()
        return contents(everything(nlp, folder, cache=folder / "cache", **settings)), bool(calls)

    calls, read = [], TaughtCorpus._read_set
    monkeypatch.setattr(TaughtCorpus, "_read_set", lambda *args: calls.append(1) or read(*args))
    made, is_new = prepare(nlp)
    assert is_new and prepare(nlp) == (made, False)

    with_idiom = make_nlp()
    with_idiom.get_pipe("adacomp").add_idioms([{"idiom": "sit in the garden"}])
    given = make_nlp(parser={"@misc": "spacy_adacomp.GivenTrees.v1"})
    write_samples(SAMPLES[2:], folder / "set")  # a text with a tree needs no parser
    for other, settings in (nlp, {}), (nlp, {"gold_share": 1}), (with_idiom, {}), (given, {}):
        assert prepare(other, **settings)[1]
        prepare(nlp)

    (file,) = (folder / "cache" / "set").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{file.name} is truncated or corrupt"):
        prepare(nlp)


def test_the_releases_shards_give_the_targets_that_they_gave_then(nlp):
    expected = json.loads((RELEASED / "expected.json").read_bytes())
    texts = everything(nlp, RELEASED)
    weights = Counter()
    for phrase, (weight, _, *targets) in contents(texts)[SENTIMENT_KEY]:
        for label, target in zip(LABEL_VALUES, targets, strict=True):
            weights[f"{phrase}: {label}"] += weight * target
    assert +weights == pytest.approx(expected["weights"], abs=1e-4)
    assert phrases(texts, USES_KEY) == expected["uses"]


def test_each_set_comes_from_the_first_folder_that_has_it(nlp, tmp_path):
    for folder, text in ("a/both", "First"), ("b/both", "Second"), ("b/late", "Third"):
        write_samples([Sample(text).label("neutral")], tmp_path / folder)
    reader = TaughtCorpus([tmp_path / "a", tmp_path / "b"], {"both": 1, "late": 1})
    assert sorted(example.text for example in reader(nlp)) == ["First", "Third"]


def test_a_short_run_prepares_only_what_it_draws(nlp, tmp_path):
    def epochs_drawn(**settings):
        reader = TaughtCorpus(tmp_path, {"rare": 0.1, "often": 2}, cache=tmp_path / "c", **settings)
        prepared = reader.prepare(nlp, nlp.get_pipe("adacomp").ready())
        return [phrases(prepared.draw(prepared(nlp)), TEXTS) for _ in range(60)]

    words = ["".join(letters) for letters in product("bcdfg", "aeiu", "lm")]
    write_samples([Sample(word).label("neutral") for word in words], tmp_path / "rare")
    write_samples([Sample("Lovely").label("positive")], tmp_path / "often")
    short, whole = epochs_drawn(epochs=2), epochs_drawn()
    assert {(len(epoch), epoch.count("Lovely")) for epoch in short + whole} == {(4 + 2, 2)}
    assert len(set().union(*short)) == 8 + 1
    assert len(set().union(*whole)) > 30
    with pytest.raises(ValueError, match="`epochs` must be 1 or more"):
        epochs_drawn(epochs=0)
