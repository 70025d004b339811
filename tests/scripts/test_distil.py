import shutil
from collections import defaultdict

import numpy as np
import pytest
import spacy
import srsly
import torch
from conftest import ROOT, make_nlp
from smoke_corpus import SMOKE, smoke_corpus
from spacy.training.initialize import init_nlp
from tiny_encoders import TEXTS, config_of, save_transformer, started

from scripts.datasets.convert import write_corpus
from scripts.datasets.sentence_sets import read_written
from scripts.distil import shards
from scripts.distil.judging import Judge
from scripts.distil.teaching import Teacher
from scripts.distil.texts import gather, join_clauses, read_shares, short_sentences
from scripts.measure.statistics import calibration_error
from spacy_adacomp.heads.gold import SENTIMENT_KEY, USES_KEY
from spacy_adacomp.heads.texts import SENTENCES
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Labelled, Sample, Use
from spacy_adacomp.training.corpus.teacher_labels import read_shards, short_phrases
from spacy_adacomp.training.loop import resumable
from spacy_adacomp.training.readers.taught_corpus import TaughtCorpus

PEOPLE = ROOT / "corpus" / "written" / "people.txt"
TEXT = "The soup was wonderful. Mum hit the roof when she saw the bill."
IDIOM = TEXT.index("hit"), TEXT.index(" when")


@pytest.fixture(scope="module")
def teacher(nlp):
    return Teacher(nlp, nlp.get_pipe("adacomp"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    written = {"written": {"train": read_written(SMOKE / "written")}}
    write_corpus(*smoke_corpus("random", written), folder)
    (folder / "descriptions.txt").write_text("deaf person\n")
    return folder


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    return save_transformer("roberta", tmp_path_factory.mktemp("roberta"))


def untrained_teacher(roberta, partner=None, **settings):
    nlp = make_nlp(**config_of("Transformer", name=roberta), **settings)
    started(nlp)
    return Teacher(nlp, nlp.get_pipe("adacomp"), partner)


def arrays_of(teacher, labelled, gold_share=0.5, known=None):
    doc = teacher.nlp.make_doc(labelled.text)
    return labelled.to_arrays(teacher.pipe.state, DocWords(doc), gold_share, known or {})


def weights_by_span(arrays):
    """For each phrase's words, the weight that training gives each label."""
    weights, gold = defaultdict(dict), arrays.tables[SENTIMENT_KEY]
    for (start, end), (weight, _, *targets) in zip(gold.bounds, gold.values.tolist(), strict=True):
        by_label = weights[" ".join(arrays.words[start:end])]
        for label, target in zip(LABEL_VALUES, targets, strict=True):
            if target:
                by_label[label] = by_label.get(label, 0) + weight * target
    return weights


def test_a_text_gets_the_teachers_trees_probabilities_and_verdicts(teacher):
    doc = teacher.nlp(TEXT)
    (labelled,) = teacher.label([Sample(TEXT), Sample(" ")])
    assert len(labelled.bounds) == len(doc) + len(doc._.phrase_nodes)
    arrays = arrays_of(teacher, labelled)
    weights = weights_by_span(arrays)
    for phrase in doc._.phrase_nodes:
        words = " ".join(token.text for token in phrase)
        found = {label: weights[words].get(label, 0) for label in LABEL_VALUES}
        wanted = phrase._.sentiment_probs
        if wanted["neutral"] >= 0.75:
            wanted = {label: float(label == "neutral") for label in wanted}
        assert found == pytest.approx(wanted, abs=0.05)
    assert weights["the bill"] == {"neutral": 1}
    ((idiom,), (use,)) = doc._.idioms, labelled.uses
    assert use == (*IDIOM, "figurative", idiom.id_, pytest.approx(idiom._.idiomaticity))
    assert len(arrays.tables[SENTENCES]) == 2
    assert arrays.tables[USES_KEY].bounds.tolist() == [[idiom.start, idiom.end]]
    assert arrays.tables[USES_KEY].values.tolist() == [[pytest.approx(use.idiomaticity), 1]]


def test_gold_keeps_its_share_and_its_tree(teacher):
    text = "not very good"
    brackets = [(0, 13, ""), (0, 8, ""), (0, 3, ""), (4, 8, ""), (9, 13, "")]
    (labelled,) = teacher.label([Sample(text, brackets=brackets).label("very positive")])
    assert sorted(labelled.to_sample().brackets) == sorted(brackets)
    root = weights_by_span(arrays_of(teacher, labelled, 0.75))[text]
    assert root["very positive"] == pytest.approx(0.75, abs=0.03)
    assert sum(root.values()) == pytest.approx(1, abs=0.01)


def test_a_known_phrase_has_its_label_unless_it_holds_an_idiom(teacher):
    (labelled,) = teacher.label([Sample(TEXT)])
    known = dict.fromkeys(["wonderful", "hit the roof"], "very negative")
    plain, found = (weights_by_span(arrays_of(teacher, labelled, known=k)) for k in (None, known))
    assert "very negative" not in plain["wonderful"]
    assert found == plain | {"wonderful": {"very negative": 1}}


def test_the_treebanks_short_phrases_reach_the_other_sets(teacher, tmp_path):
    labels = [Labelled(0, 8, "very negative"), Labelled(0, 22, "very negative")]
    sets = {"trees": [Sample("The soup was wonderful", labels)], "other": [Sample(TEXT)]}
    shards.write_taught(teacher, sets, dict.fromkeys(sets, 1), tmp_path / "taught")
    reader = TaughtCorpus(tmp_path / "taught", {"other": 1}, treebank="trees")
    prepared = reader.prepare(teacher.nlp, teacher.pipe.state)
    assert weights_by_span(prepared.draw(prepared(teacher.nlp)))["The soup"] == {"very negative": 1}
    assert short_phrases(read_shards(tmp_path / "taught/trees")) == {"The soup": "very negative"}


def test_no_label_comes_from_above_an_idiom_that_the_teacher_misread(teacher):
    gold = Use(*IDIOM, "literal", "hit the roof")
    (labelled,) = teacher.label([Sample(TEXT, uses=[gold])])
    assert labelled.uses == [gold]
    weights = weights_by_span(arrays_of(teacher, labelled))
    assert "wonderful" in weights and not any("roof" in text for text in weights)


def test_no_large_phrase_is_taught_where_the_teacher_misread_the_sentence(teacher):
    text = "The soup was truly wonderful"
    samples = [Sample(text).label(label) for label in ("positive|very positive", "very negative")]
    read, misread = (weights_by_span(arrays_of(teacher, each)) for each in teacher.label(samples))
    assert misread.pop(text) == {"very negative": 1}
    assert misread.keys() == {phrase for phrase in read if 2 * len(phrase) <= len(text)}


def test_texts_outside_the_teachers_share_keep_their_gold_alone(teacher, tmp_path):
    gold = Sample(TEXT, uses=[Use(*IDIOM, "figurative", "hit the roof")]).label("negative")
    gold.brackets = [(0, 8, "")]
    sets = {"set": [Sample("One."), Sample("Two."), gold, Sample("Four.")]}
    shards.write_taught(teacher, sets, {"set": 0.5}, tmp_path / "taught")
    labelled = read_shards(tmp_path / "taught/set")
    assert labelled[2].to_sample() == gold
    assert [each.text for each in labelled if any(each.probs)] == ["One.", "Two."]
    assert shards.count_taught_words(tmp_path / "taught/set") == 4


def test_shares_are_checked():
    assert read_shares(" a=.5 b=0", "abc") == {"a": 0.5, "b": 0, "c": 1}
    for bad in "d=1", "a=2", "a", "a=nan":
        with pytest.raises(ValueError, match=f"but got '{bad}'"):
            read_shares(bad, "abc")


def test_no_bracket_crosses_a_gold_idiom_that_the_teacher_missed(teacher):
    start, end = TEXT.index("roof when"), TEXT.index(" saw")
    plain, taught = (
        teacher.label([Sample(TEXT, uses=uses)])[0].to_sample().brackets
        for uses in ([], [Use(start, end, "figurative", "roof when she")])
    )
    crossing = {(a, b, "") for a, b, _ in plain if a < start < b < end or start < a < end < b}
    assert crossing and set(taught) == set(plain) - crossing


def test_a_teacher_with_other_labels_is_refused():
    nlp = make_nlp()
    pipe = nlp.get_pipe("adacomp")
    pipe.ready().relabel(["bad", "good"], None, [-1, 1])
    with pytest.raises(ValueError, match="A teacher needs the labels"):
        Teacher(nlp, pipe)


@pytest.mark.parametrize("mixed", [False, True])
def test_a_transformer_teaches_at_the_precision_that_it_trained_in(mixed, roberta):
    teacher, types = untrained_teacher(roberta, mixed_precision=mixed), []
    layers = teacher.pipe.state.shim.network.encoder.pretrained.modules()
    first = next(layer for layer in layers if isinstance(layer, torch.nn.Linear))
    first.register_forward_hook(lambda *call: types.append(call[-1].dtype))
    teacher.label([Sample("Good soup.")])
    teacher.nlp("Good soup.")
    assert types == [torch.bfloat16 if mixed else torch.float32, torch.float32]


@pytest.mark.parametrize("mixed", [False, True])
def test_a_transformer_in_8_bits_gives_nearly_the_same_labels(mixed, roberta, teacher):
    plain = untrained_teacher(roberta, teacher.pipe)
    quantised = untrained_teacher(roberta, teacher.pipe, mixed_precision=mixed)
    assert quantised.name == plain.name
    quantised.quantise()
    assert quantised.name != plain.name
    exact, rounded = (each.label([Sample(TEXTS[0])])[0].probs for each in (plain, quantised))
    transformer = quantised.pipe.state.shim.network.encoder.pretrained
    assert not any(type(layer) is torch.nn.Linear for layer in transformer.modules())
    assert np.frombuffer(rounded, "<f2") == pytest.approx(np.frombuffer(exact, "<f2"), abs=0.03)


def test_a_partner_gives_the_verdicts_and_votes_on_the_trees(roberta, teacher):
    alone, helped = untrained_teacher(roberta), untrained_teacher(roberta, teacher.pipe)
    with torch.no_grad():  # so that it finds every bracket as likely as not
        for parameter in helped.pipe.state.shim.network.bracketer.parameters():
            parameter.zero_()
    text = "The soup that we had was wonderful"
    bundled, unaided, mixed = (each.label([Sample(text)])[0] for each in (teacher, alone, helped))
    assert mixed.nodes == bundled.nodes != unaided.nodes and helped.name != alone.name
    weights = [weights_by_span(arrays_of(teacher, each)) for each in (mixed, unaided, bundled)]
    assert weights[0]["wonderful"] == weights[1]["wonderful"] != weights[2]["wonderful"]

    bundled, mixed = (each.label([Sample(TEXT)])[0] for each in (teacher, helped))
    assert mixed.uses == bundled.uses != []
    # The teacher does not know that idiom.
    assert not any("roof" in text for text in weights_by_span(arrays_of(teacher, mixed)))


def test_teaching_resumes_and_drops_what_is_stale(teacher, tmp_path, monkeypatch):
    taught, label, folder = [], teacher.label, tmp_path / "taught/set"
    monkeypatch.setattr(shards, "_SHARD_TEXTS", 1)
    monkeypatch.setattr(teacher, "label", lambda samples: taught.extend(samples) or label(samples))
    for texts in ["One.", "Two."], ["One.", "Three."]:
        shards.write_taught(teacher, {"set": list(map(Sample, texts))}, {"set": 1}, folder.parent)
    assert [sample.text for sample in taught] == ["One.", "Two.", "Three."]
    assert [labelled.text for labelled in read_shards(folder)] == ["One.", "Three."]
    damaged, _ = folder.glob("*.msgpack")
    damaged.write_bytes(damaged.read_bytes()[:-9])
    with pytest.raises(ValueError, match="truncated or corrupt"):
        read_shards(folder)
    damaged.unlink()
    with pytest.raises(ValueError, match=f"lack {damaged.name}"):
        read_shards(folder)
    with pytest.raises(ValueError, match="no labelled texts"):
        read_shards(tmp_path / "other")


def test_a_reviews_short_sentences_stand_alone():
    review = "We came on a Monday in May. Wow! Was it worth the long wait? The room had two beds."
    assert sorted(short_sentences([review])) == [
        "The room had two beds.",
        "We came on a Monday in May.",
    ]


def test_short_sentences_are_joined():
    (text,) = join_clauses(["The soup was cold.", "I liked it!", "No.", "Was it any good?"], 4)
    assert "he soup was cold" in text and "I liked it" in text and text.count(".") == 1


def test_the_teacher_sees_nothing_that_is_held_out(corpus, tmp_path):
    texts = shutil.copytree(corpus / "texts", tmp_path / "texts")
    first, second, *_ = (sample.text for sample in gather(texts, None, [], 99)["joined"])
    shards.write_samples([Sample(f"Well, {second}")], texts / "dev" / "planted")
    sets = gather(texts, None, [first], 99)
    seen = {sample.text for samples in sets.values() for sample in samples}
    assert sets["joined"] and not seen & {first, second}
    assert not {"idioment", "editorials"} & sets.keys()


def test_no_written_text_that_is_held_out_is_for_training():
    first, *others = samples = read_written(SMOKE / "written")
    more = {"written": {"train": samples}}
    corpus, _ = smoke_corpus("random", more, [first.text])
    assert others and corpus["written"]["train"] == others


def test_a_cropped_use_keeps_its_idiom(monkeypatch):
    monkeypatch.setattr("scripts.datasets.convert._CROP", 1)
    corpus = smoke_corpus("random")
    whole, cropped = (corpus[0][name]["train"] for name in ("magpie", "magpie-cropped"))
    assert sum(len(s.text) for s in cropped) < sum(len(s.text) for s in whole)
    for before, after in zip(whole, cropped, strict=True):
        assert after.text[slice(*after.uses[0][:2])] == before.text[slice(*before.uses[0][:2])]


def test_the_written_texts_are_well_formed(tmp_path):
    (tmp_path / "bad.tsv").write_text("sentiment\ttext\n-3\tDreadful.\n")
    with pytest.raises(ValueError, match=r"bad\.tsv, line 2"):
        read_written(tmp_path)
    samples = read_written(ROOT / "corpus" / "written" / "constructions")
    assert len({sample.text for sample in samples}) == len(samples) > 4000


def test_calibration_error():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([1.0, 1.0, 0.25, 0.25], [True, False, True, False]) == 0.375


def train(name, corpus, output, steps, repeats=None, **overrides):
    """By default, on those of the config's sets that the smoke corpus has."""
    overrides |= {"training.max_steps": steps, "training.batcher.size": 200}
    overrides |= {"training.optimizer.learn_rate.warmup_steps": 2, "paths.corpus": str(corpus)}
    config = spacy.util.load_config(ROOT / "configs" / name, overrides=overrides)
    reader = config["corpora"]["train"]
    present = {folder.name for folder in (corpus / "texts/train").iterdir()}
    reader["repeats"] = repeats or {k: n for k, n in reader["repeats"].items() if k in present}
    resumable.train(init_nlp(config), output)
    return load_pipeline(str(output / "model-last"))


@pytest.fixture(scope="module")
def student_paths(teacher, corpus, tmp_path_factory):
    """Of the smoke corpus as the bundled model labels it, and of texts that have no gold."""
    folder = tmp_path_factory.mktemp("student") / "taught"
    sets = gather(corpus / "texts", None, [], 0) | {"plain": list(map(Sample, TEXTS))}
    shards.write_taught(teacher, sets, dict.fromkeys(sets, 1), folder)
    return {"paths.lessons": str(folder), "paths.people": str(PEOPLE)}


@pytest.mark.parametrize("name", ["accurate.cfg", "teacher.cfg"])
def test_a_transformers_config_trains_a_teacher(name, corpus, tmp_path):
    paths = {"paths.transformer": save_transformer("roberta", tmp_path / "roberta", 8)}
    paths["corpora.dev.repeats"] = {"sst": 1.0}
    trained = Teacher(*train(name, corpus, tmp_path / "out", 1, **paths))
    (labelled,) = trained.label([Sample(TEXT)])
    assert any(labelled.probs)


def test_the_student_learns_from_gold_then_from_the_teacher_and_last_from_the_judge(
    teacher, corpus, student_paths, tmp_path
):
    def agreement(student):
        scores = [[doc._.sentiment for doc in nlp.pipe(TEXTS)] for nlp in (student, teacher.nlp)]
        return np.corrcoef(scores)[0, 1]

    paths = {"paths.people": str(PEOPLE), "paths.word_table": None}
    primed, _ = train("primed.cfg", corpus, tmp_path / "primed", 2, {"sst": 1}, **paths)
    paths = student_paths | {"paths.start_from": str(tmp_path / "primed/model-last")}
    taught, _ = train("taught.cfg", corpus, tmp_path / "taught", 60, {"plain": 2.0}, **paths)
    assert agreement(taught) > max(0.7, agreement(primed))

    judge, verdicts = Judge(teacher.nlp, teacher.pipe), tmp_path / "verdicts"
    shards.write_taught(judge, {"judged": [Sample(TEXT)]}, {"judged": 1}, verdicts)
    paths["paths.start_from"] = str(tmp_path / "taught/model-last")
    paths["paths.lessons"] = [paths["paths.lessons"], str(verdicts)]
    repeats = {"plain": 1, "judged": 1}
    train("judged.cfg", corpus, tmp_path / "judged", 2, repeats, **paths)
    paths["paths.start_from"] = str(tmp_path / "judged/model-last")
    student, pipe = train("distilled.cfg", corpus, tmp_path / "out", 2, repeats, **paths)
    assert agreement(student) > 0.7
    listed = [entry["idiom"] for entry in srsly.read_jsonl(corpus / "idioms.jsonl")]
    assert [idiom.form for idiom in pipe.state.idioms.inventory] == listed
