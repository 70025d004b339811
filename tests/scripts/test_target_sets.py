"""The target sets' readers, a teacher's targets, and `evaluate-targets`, on texts of our own."""

import numpy as np
import pytest
import srsly
from toy_targets import SAMPLES, TEXT, trained

from scripts.datasets import target_sets
from scripts.datasets.joined_targets import join_targets
from scripts.measure.targets import score_cases, score_set
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.training.corpus import teacher_targets
from spacy_adacomp.training.corpus.samples import Sample, Target


def marks(sample):
    text = sample.text
    return [
        (text[start:end], label, [text[a:b] for a, b in opinions], is_aspect)
        for start, end, label, opinions, is_aspect in sample.targets
    ]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_semeval_gets_astes_opinion_words(tmp_path):
    xml = """<sentences><sentence><text>The tea isn't hot, nor is the pot.</text>
    <aspectTerm term="tea" polarity="negative" from="4" to="7"/>
    <aspectTerm term="pot" polarity="conflict" from="30" to="33"/></sentence></sentences>"""
    for part in "Train", "Test":
        write(tmp_path / f"Cafes_{part}.xml", xml)
    write(
        tmp_path / "aste/a.txt", "The tea is n't hot , nor is the pot .####[([1], [3, 4], 'NEG')]"
    )
    (sample,) = target_sets.read_semeval(tmp_path, "Cafes", tmp_path / "aste")["test"]
    assert marks(sample) == [("tea", "negative", ["n't hot"], True), ("pot", "", [], True)]


def test_dmaste_trains_on_sentences_and_keeps_unseen_domains_apart(tmp_path):
    line = "Nice , soft lid . It leaks .####[([2, 3], [0], 'POS'), ([5], [6], 'NEG'), ([-1], [6], "
    for name in "home/train.txt", "pet/test.txt":
        write(tmp_path / name, f"{line}'NEG')]")
    seen, unseen = target_sets.read_dmaste(tmp_path)
    assert [(each.text, marks(each)) for each in seen["train"]] == [
        ("Nice, soft lid.", [("soft lid", "positive", ["Nice"], True)]),
        ("It leaks.", [("It", "negative", ["leaks"], False)]),
    ]
    assert list(unseen) == ["test"] and len(unseen["test"][0].targets) == 2


def test_oats_takes_the_mention_nearest_its_opinion(tmp_path):
    quads = "[['room', 'a', 'negative', 'tiny'], ['NULL', 'b', 'positive', 'paid']]"
    write(tmp_path / "dev.txt", f"We paid for a room but the room was tiny .####{quads}")
    (sample,) = target_sets.read_oats(tmp_path)["dev"]
    assert sample.targets == [Target(27, 31, "negative", ((36, 40),))]


def test_dongs_targets_are_no_aspects(tmp_path):
    for name in "train.raw", "test.raw":
        write(tmp_path / name, "i do n't like $T$ , sorry\nthe band\n-1\n")
    (sample,) = target_sets.read_dong(tmp_path)["test"]
    assert sample.text == "i don't like the band, sorry" and not sample.coverage
    assert marks(sample) == [("the band", "negative", [], False)]


def test_joined_clauses_keep_their_targets():
    clauses = [
        Sample("The tea is fine.", targets=[Target(4, 7, "positive", ((11, 15),))]),
        Sample("Our soup was cold.", targets=[Target(4, 8, "negative", ((13, 17),))]),
    ]
    joined = list(join_targets({"restaurants": {"train": clauses, "dev": SAMPLES}}))
    found = {(text, label, *words) for each in joined for text, label, words, _ in marks(each)}
    assert found == {("tea", "positive", "fine"), ("soup", "negative", "cold")}
    assert any(len({target.label for target in each.targets}) == 2 for each in joined)


def test_a_teachers_aspects_become_gold_and_yield_to_peoples():
    nlp = trained()
    doc = nlp.make_doc(TEXT)
    (records,) = nlp.get_pipe("adacomp").predict([doc])
    tokens = np.frombuffer(teacher_targets.pack_tokens(records), teacher_targets.TOKEN)
    tags = teacher_targets.taught_aspects(tokens, DocWords(doc), 1).values.argmax(axis=1)
    assert "".join("BIO"[tag] for tag in tags) == "OBOOOOOBIOOO"
    table = teacher_targets.taught_targets(tokens, DocWords(doc), np.array([[1, 2]]), 0.75)
    for extent, labels, opinion in ([1, 2], [0, 0, 0.25], [2, 2]), ([7, 9], [1, 0, 0], [3, 1]):
        rows = table.values[(table.bounds == extent).all(axis=1)]
        assert rows[0, :3] == pytest.approx(labels, abs=0.05)
        assert rows[rows[:, 3] > 0, 4:].tolist() == [opinion]


def test_the_figures_count_each_kind_of_error():
    tea, salad = Target(4, 7, "positive", ((11, 20),)), Target(34, 39, "positive", ((0, 3),))
    figures, errors = score_set(trained(), [Sample(TEXT, targets=[tea, salad], coverage=1)])
    assert figures["accuracy"] == figures["opinion_overlap"] == figures["aspects"]["f"] == 50
    assert [(row["target"], row["label"]) for row in errors] == [("salad", "negative")]


def test_cases(tmp_path):
    rows = [{"kind": k, "text": TEXT, "target": k, "side": "positive"} for k in ("tea", "salad")]
    srsly.write_jsonl(path := tmp_path / "cases", [*rows, {"text": TEXT, "side": "neutral"}])
    assert score_cases(trained(), path) == {"accuracy": 50, "targets": 2, "missed": {"salad": 1}}
    srsly.write_jsonl(path, [rows[0] | {"target": "soup"}])
    with pytest.raises(ValueError, match="not in its text"):
        score_cases(trained(), path)
