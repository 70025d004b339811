import random
from collections import defaultdict

import numpy as np
import pytest
import safetensors.torch
import spacy
import torch
from conftest import ROOT, make_nlp
from spacy.training import Example
from spacy.training.initialize import init_nlp
from tiny_encoders import config_of, save_transformer, started

from scripts.datasets.convert import build_corpus, write_corpus
from scripts.datasets.sentence_sets import read_written
from scripts.distil.augmenting import find_neighbours, join_clauses, splice, swap_words
from scripts.distil.texts import gather, read_shares
from scripts.measure.statistics import calibration_error
from spacy_adacomp.idioms.inventory import Inventory
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.nn.word_table import WordTable
from spacy_adacomp.pipeline.aligner import Task, align
from spacy_adacomp.training.corpus import shards
from spacy_adacomp.training.corpus.lessons import teach
from spacy_adacomp.training.corpus.respelling import read_groups, respell, swap_people
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Labelled, Sample, Use
from spacy_adacomp.training.loop import resumable

SMOKE = ROOT / "corpus" / "smoke"
PEOPLE = ROOT / "corpus" / "written" / "people.txt"
TEXT = "The soup was wonderful. Mum hit the roof when she saw the bill."
IDIOM = TEXT.index("hit"), TEXT.index(" when")


@pytest.fixture(scope="module")
def teacher():
    return load_pipeline(None)


@pytest.fixture(scope="module")
def corpus():
    return build_corpus(SMOKE, SMOKE / "own", "random", read_written(SMOKE / "written"))


def weights_by_span(sample):
    weights = defaultdict(dict)
    for start, end, label, weight in sample.labels:
        own = weights[sample.text[start:end]]
        own[label] = own.get(label, 0) + weight
    return weights


def test_a_lesson_has_the_teachers_trees_probabilities_and_verdicts(teacher):
    doc = teacher[0](TEXT)
    (lesson,) = teach(*teacher, [Sample(TEXT), Sample(" ")])
    sample = lesson.to_sample(0.5)
    assert len(sample.brackets) == len(doc) + len(doc._.phrase_nodes)
    weights = weights_by_span(sample)
    for phrase in doc._.phrase_nodes:
        found = {label: weights[phrase.text].get(label, 0) for label in LABEL_VALUES}
        assert found == pytest.approx(phrase._.sentiment_probs, abs=0.05)
    ((idiom,), (use,)) = doc._.idioms, sample.uses
    assert use == (*IDIOM, "figurative", idiom.id_, pytest.approx(idiom._.idiomaticity))

    nlp, pipe = teacher
    classes = {label: number for number, label in enumerate(LABEL_VALUES)}
    task = Task(classes, None, pipe.state.idioms.inventory, pipe.settings, True, False)
    example = Example(nlp.make_doc(TEXT), sample.to_doc(nlp))
    aligned = align([example], task)
    assert len(aligned.plans) == 2
    assert list(aligned.targets.uses.values()) == [use.idiomaticity]


def test_gold_keeps_its_share_and_its_tree(teacher):
    text = "not very good"
    brackets = [(0, 13, ""), (0, 8, ""), (0, 3, ""), (4, 8, ""), (9, 13, "")]
    (lesson,) = teach(*teacher, [Sample(text, brackets=brackets).label("very positive")])
    sample = lesson.to_sample(0.75)
    assert sorted(sample.brackets) == sorted(brackets)
    root = weights_by_span(sample)[text]
    assert root["very positive"] == pytest.approx(0.75, abs=0.03)
    assert sum(root.values()) == pytest.approx(1, abs=0.01)


def test_a_known_phrase_has_its_label_unless_it_holds_an_idiom(teacher):
    (lesson,) = teach(*teacher, [Sample(TEXT)])
    known = dict.fromkeys(["wonderful", "hit the roof"], "very negative")
    plain, found = (weights_by_span(lesson.to_sample(0.5, each)) for each in (None, known))
    assert "very negative" not in plain["wonderful"]
    assert found == plain | {"wonderful": {"very negative": 1}}


def test_the_treebanks_short_phrases_reach_the_other_sets(teacher, tmp_path):
    labels = [Labelled(0, 8, "very negative"), Labelled(0, 22, "very negative")]
    sets = {"trees": [Sample("The soup was wonderful", labels)], "other": [Sample(TEXT)]}
    for name, samples in sets.items():
        shards.write_lessons(*teacher, samples, tmp_path / name, tmp_path)
    (example,) = shards.TaughtCorpus(tmp_path, {"other": 1}, treebank="trees")(teacher[0])
    spans = example.reference.spans["gold_sentiment"]
    assert {span.label_ for span in spans if span.text == "The soup"} == {"very negative"}
    trees = shards.read_lessons(tmp_path / "trees")
    assert shards.short_phrases(trees) == {"The soup": "very negative"}


def test_no_label_comes_from_above_an_idiom_that_the_teacher_misread(teacher):
    gold = Use(*IDIOM, "literal", "hit the roof")
    (lesson,) = teach(*teacher, [Sample(TEXT, uses=[gold])])
    sample = lesson.to_sample(0.5)
    assert sample.uses == [gold]
    assert "wonderful" in weights_by_span(sample)
    assert not any("roof" in text for text in weights_by_span(sample))


def test_no_large_phrase_is_taught_where_the_teacher_misread_the_sentence(teacher):
    text = "The soup was truly wonderful."
    samples = [Sample(text).label(label) for label in ("positive|very positive", "very negative")]
    read, misread = (weights_by_span(lesson.to_sample(0.5)) for lesson in teach(*teacher, samples))
    assert misread.pop(text) == {"very negative": 1}
    assert misread.keys() == {phrase for phrase in read if 2 * len(phrase) <= len(text)}


def test_texts_outside_the_teachers_share_keep_their_gold_alone(teacher):
    gold = Sample(TEXT, uses=[Use(*IDIOM, "figurative", "hit the roof")]).label("negative")
    gold.brackets = [(0, 8, "")]
    samples = [gold, Sample("Two."), Sample("Three."), Sample("Four.")]
    kept, *taught = teach(*teacher, samples, share=0.5)
    assert kept.to_sample(0.5) == gold
    assert [lesson.text for lesson in taught if lesson.nodes] == ["Two.", "Four."]


def test_shares_are_checked():
    assert read_shares(" a=.5 b=0", "abc") == {"a": 0.5, "b": 0, "c": 1}
    for bad in "d=1", "a=2", "a", "a=nan":
        with pytest.raises(ValueError, match=f"but got '{bad}'"):
            read_shares(bad, "abc")


def test_no_bracket_crosses_a_gold_idiom_that_the_teacher_missed(teacher):
    start, end = TEXT.index("roof when"), TEXT.index(" saw")
    plain, taught = (
        teach(*teacher, [Sample(TEXT, uses=uses)])[0].to_sample(0.5).brackets
        for uses in ([], [Use(start, end, "figurative", "roof when she")])
    )
    crossing = {(a, b, "") for a, b, _ in plain if a < start < b < end or start < a < end < b}
    assert crossing and set(taught) == set(plain) - crossing


def test_a_stand_in_has_the_mean_of_a_soft_label(teacher, monkeypatch):
    monkeypatch.setattr("spacy_adacomp.pipeline.aligner._STAND_IN_RATE", 1)
    nlp, pipe = teacher
    labels = [Labelled(0, 8, "neutral", 0.97), Labelled(0, 8, "very positive", 0.03)]
    example = Example(nlp.make_doc(TEXT), Sample(TEXT, labels).to_doc(nlp))
    classes = {label: number for number, label in enumerate(LABEL_VALUES)}
    task = Task(classes, pipe.state.values, Inventory([]), pipe.settings, True, True)
    for _ in range(20):
        (stand_in,) = align([example], task).plans[0].sentence.candidates
        assert stand_in.valence == pytest.approx(0.03, abs=0.15)


def test_a_teacher_with_other_labels_is_refused():
    nlp = make_nlp()
    pipe = nlp.get_pipe("adacomp")
    pipe.ready().relabel(["bad", "good"], None, [-1, 1])
    with pytest.raises(ValueError, match="A teacher needs the labels"):
        teach(nlp, pipe, [Sample(TEXT)])


@pytest.mark.parametrize("mixed", [False, True])
def test_a_transformer_teaches_at_the_precision_that_it_trained_in(mixed, tmp_path):
    config = config_of("Transformer", name=save_transformer("roberta", tmp_path))
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("adacomp", config=config | {"mixed_precision": mixed})
    started(nlp)
    types = []
    layers = pipe.state.shim.network.encoder.pretrained.modules()
    first = next(layer for layer in layers if isinstance(layer, torch.nn.Linear))
    first.register_forward_hook(lambda *call: types.append(call[-1].dtype))
    teach(nlp, pipe, [Sample("Good soup.")])
    nlp("Good soup.")
    assert types == [torch.bfloat16 if mixed else torch.float32, torch.float32]


def test_teaching_resumes_and_drops_what_is_stale(teacher, tmp_path, monkeypatch):
    taught = []
    monkeypatch.setattr(shards, "_SHARD", 1)
    monkeypatch.setattr(shards, "teach", lambda *args: taught.extend(args[2]) or teach(*args))
    for texts in ["One.", "Two."], ["One.", "Three."]:
        shards.write_lessons(*teacher, list(map(Sample, texts)), tmp_path / "set", tmp_path)
    assert [sample.text for sample in taught] == ["One.", "Two.", "Three."]
    assert {lesson.text for lesson in shards.read_lessons(tmp_path / "set")} == {"One.", "Three."}
    damaged = next((tmp_path / "set").glob("*.msgpack"))
    damaged.write_bytes(damaged.read_bytes()[:-9])
    with pytest.raises(ValueError, match="truncated or corrupt"):
        shards.read_lessons(tmp_path / "set")
    damaged.unlink()
    with pytest.raises(ValueError, match=f"lack {damaged.name}"):
        shards.read_lessons(tmp_path / "set")
    with pytest.raises(ValueError, match="no lessons"):
        shards.read_lessons(tmp_path / "other")


def test_respelling_moves_every_span_with_its_words(teacher):
    nlp = teacher[0]
    sample = teach(*teacher, [Sample(TEXT)])[0].to_sample(0.5)

    def in_tokens(sample):
        doc = sample.to_doc(nlp)
        return {key: [(s.start, s.end, s.label_) for s in doc.spans[key]] for key in doc.spans}

    random.seed(0)
    changed = [respell(sample) for _ in range(60)]
    assert len({each.text for each in changed}) > 15
    for each in changed:
        assert in_tokens(each) == in_tokens(sample)
        assert each.text[slice(*each.uses[0][:2])] == "hit the roof"


def test_people_are_swapped_alike_throughout_a_text():
    random.seed(0)
    sample = Sample("John told her that her French tutor knew John. She agreed.").label("neutral")
    swapped = swap_people(sample, read_groups(PEOPLE))
    name, _, _, _, _, nationality, *_ = swapped.text.split()
    assert swapped.text == f"{name} told him that his {nationality} tutor knew {name}. He agreed."
    assert name != "John" and nationality != "French"
    assert swapped.labels == [(0, len(swapped.text), "neutral", 1)]


def test_words_are_swapped_for_their_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr("scripts.distil.augmenting._NEIGHBOURS", 1)
    table = WordTable(width=3)
    vectors = torch.tensor([[1, 0, 0], [1, 0.1, 0], [0, 0, 1], [0, 0.1, 1], [1, 0, 0]])
    table.fit(["good", "great", "soup", "stew", "the"], vectors)
    safetensors.torch.save_file(table.state_dict(), tmp_path / "table")
    texts = ["Good soup, the zzz."] * 100
    swapped = set(swap_words(texts, find_neighbours(texts, tmp_path / "table")))
    assert swapped == {f"{words}, the zzz." for words in ("Great soup", "Good stew", "Great stew")}


def test_texts_are_spliced_at_a_function_word_that_they_share():
    texts = ["Dull plot but fine acting", "Lovely room but rude staff", "Nothing shared here"]
    assert set(splice(texts * 20)) == {"Dull plot but rude staff", "Lovely room but fine acting"}


def test_short_sentences_are_joined():
    (text,) = join_clauses(["The soup was cold.", "I liked it!", "No.", "Was it any good?"])
    assert "he soup was cold" in text and "I liked it" in text and text.count(".") == 1


def test_the_teacher_sees_nothing_that_is_held_out(corpus):
    plot, other, *_ = (sample.text for sample in gather(corpus[0], SMOKE, None, [])["plots"])
    written = corpus[0]["written"]["train"][0].text
    planted = corpus[0] | {"planted": {"dev": [Sample(f"Well, {other}")]}}
    sets = gather(planted, SMOKE, None, [plot, written])
    texts = {sample.text for samples in sets.values() for sample in samples}
    assert sets["plots"] and sets["written"] and not texts & {plot, other, written}
    assert not {"idioment", "editorials"} & sets.keys()


def test_a_cropped_use_keeps_its_idiom(monkeypatch):
    monkeypatch.setattr("scripts.datasets.convert._CROP", 1)
    corpus = build_corpus(SMOKE, SMOKE / "own", "random")
    whole, cropped = (corpus[0][name]["train"] for name in ("magpie", "magpie-cropped"))
    assert sum(len(s.text) for s in cropped) < sum(len(s.text) for s in whole)
    for before, after in zip(whole, cropped, strict=True):
        assert after.text[slice(*after.uses[0][:2])] == before.text[slice(*before.uses[0][:2])]


def test_the_written_texts_are_well_formed(tmp_path):
    (tmp_path / "bad.tsv").write_text("sentiment\ttext\n-3\tDreadful.\n")
    with pytest.raises(ValueError, match=r"bad\.tsv, line 2"):
        read_written(tmp_path)
    for folder in "written", "written/constructions":
        samples = read_written(ROOT / "corpus" / folder)
        assert len({sample.text for sample in samples}) == len(samples) > 4000


def test_calibration_error():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([1.0, 1.0, 0.25, 0.25], [True, False, True, False]) == 0.375


def train(config, output, steps, workers=0, **overrides):
    overrides |= {"training.max_steps": steps, "training.batcher.size": 200}
    overrides |= {"training.optimizer.learn_rate.warmup_steps": 2}
    nlp = init_nlp(spacy.util.load_config(ROOT / "configs" / config, overrides=overrides))
    resumable.train(nlp, output, workers)
    return load_pipeline(str(output / "model-last"))


def test_the_accurate_config_trains_and_the_small_ones_learn_from_a_teacher(
    corpus, teacher, tmp_path
):
    write_corpus(*corpus, tmp_path / "corpus")
    paths = {"paths.corpus": str(tmp_path / "corpus")}
    transformer = {"paths.transformer": save_transformer("roberta", tmp_path / "roberta", 7)}
    accurate = train("accurate.cfg", tmp_path / "accurate", 2, **paths, **transformer)
    assert len(teach(*accurate, [Sample(TEXT)])) == 1

    sets = gather(corpus[0], SMOKE, None, [])
    for name, samples in sets.items():
        shards.write_lessons(*teacher, samples, tmp_path / "lessons" / name, tmp_path)
    paths |= {"paths.lessons": str(tmp_path / "lessons"), "paths.people": str(PEOPLE)}
    paths |= {"paths.word_table": None, "corpora.train.repeats.plots": 8}
    student, _ = train("distilled.cfg", tmp_path / "student", 150, workers=2, **paths)
    plots = [sample.text for sample in sets["plots"]]  # these have no labels of their own
    scores = [[doc._.sentiment for doc in nlp.pipe(plots)] for nlp in (student, teacher[0])]
    assert np.corrcoef(scores)[0, 1] > 0.7

    del paths["paths.word_table"]
    refined, pipe = train("refined.cfg", tmp_path / "refined", 2, **paths)
    assert pipe.state.shim.fingerprint != teacher[1].state.shim.fingerprint
    assert refined(TEXT)._.sentiment == pytest.approx(teacher[0](TEXT)._.sentiment, abs=0.3)
    assert len(pipe.state.idioms.inventory) == len(teacher[1].state.idioms.inventory)
