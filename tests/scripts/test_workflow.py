import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import spacy
from conftest import ROOT, make_nlp
from smoke_corpus import SMOKE, smoke_corpus
from spacy.training import Example

from scripts import __main__ as steps
from scripts.datasets.idiom_sets import read_own_examples, read_own_uses
from scripts.datasets.overlap import HeldOut
from scripts.datasets.sources import verify
from scripts.measure.statistics import spearman, weighted_f
from spacy_adacomp.training.corpus.samples import detokenize


def test_the_smoke_workflow(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copytree(SMOKE, tmp_path / "corpus" / "smoke")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "spacy", "project", "run", "smoke"]
    subprocess.run(command, cwd=tmp_path, check=True, env=os.environ | {"PATH": path})
    figures = json.loads((tmp_path / "work/smoke/test.json").read_text())
    assert figures["sst"]["bracket_f"] > 50
    smoke = tmp_path / "work/smoke"
    steps.evaluate_briefly(smoke / "model", smoke / "corpus", smoke / "brief.json")
    del figures["magpie"]["raw_text"]
    brief = json.loads((smoke / "brief.json").read_text())
    assert brief == {name: figures[name] for name in ("sst", "dynasent", "magpie")}
    nlp = spacy.load(next(tmp_path.glob("packages/*/en_smoke/en_smoke-*")))
    assert nlp("The soup was wonderful.")._.sentiment > nlp("The lift smells awful.")._.sentiment


def test_weights_of_another_architecture_are_not_bundled(tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "BUNDLED", tmp_path / "bundled")
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp", config={"model": {"bracketer": {"hidden_width": 8}}})
    samples = smoke_corpus("random")[0]["sst"]["train"]
    nlp.initialize(lambda: [Example(nlp.make_doc(s.text), s.to_doc(nlp)) for s in samples])
    nlp.to_disk(tmp_path / "model")
    with pytest.raises(ValueError, match="this architecture"):
        steps.bundle(tmp_path / "model")
    assert not (tmp_path / "bundled").exists()


def test_detokenize():
    line = "`` It 's n't -LRB- $ 5 \\/ day -RRB- , co - op boys ' ! ''"
    text, bounds = detokenize(line.split())
    assert text == "\"It'sn't ($5 / day), co-op boys'!\""
    assert text[slice(*bounds[4])] == "("


def test_near_copies_are_held_out():
    sentence = "one two three four five six seven eight nine ten"
    held_out = HeldOut([sentence, "Too short."])
    assert sentence.upper() + " eleven!" in held_out
    assert "and so on " * 20 + sentence in held_out
    assert "two three four five six seven" in held_out
    assert "too short" in held_out
    assert "one two three four five six and then a very different end" not in held_out


def test_the_corpus_keeps_roles_and_drops_overlaps():
    corpus, forms = smoke_corpus("random")
    assert "train" not in corpus["idioment"] and "train" not in corpus["editorials"]
    assert any("long table" in sample.text for sample in corpus["magpie"]["test"])
    assert not any("long table" in sample.text for sample in corpus["magpie"]["train"])
    valences = {form.text: form.valence for form in forms}
    assert "as well" not in valences
    assert valences["take flak"] < 0 < valences["on cloud nine"]
    assert valences["a damp squib"] < 0  # by its paraphrase alone
    assert valences["the last straw"] < 0  # by our rating alone
    assert "no such idiom" not in valences
    assert [sample.text for sample in corpus["rare-senses"]["train"]] == [
        "The farmer broke the ice on the trough with a spade."
    ]
    assert [sample.text for sample in corpus["masc"]["train"]] == [
        "The committee agreed to meet Monday.",
        "We painted the old shed.",
    ]


def test_our_labels_find_their_sentences():
    corpus, _ = smoke_corpus("random")
    ((match,), (pie,)) = corpus["matches"]["train"], corpus["pie"]["train"]
    ((start, end, reading, *_),) = match.uses
    assert (match.text[start:end], reading) == ("on cloud nine", "figurative")
    assert "positive" in match.labels[0][2] and "negative" in pie.labels[0][2]


def test_a_fragment_keeps_its_own_nodes():
    corpus, _ = smoke_corpus("random")
    nodes = {(s.text[a:b], label) for s in corpus["sst"]["train"] for a, b, label, _ in s.labels}
    fragments = corpus["fragments"]["train"]
    assert len(fragments) == len(corpus["sst"]["train"])
    for sample in fragments:
        assert (0, len(sample.text), "") in sample.brackets
        assert {(sample.text[a:b], label) for a, b, label, _ in sample.labels} <= nodes


def test_the_type_based_split_hides_its_idioms_from_every_source(tmp_path):
    data = shutil.copytree(SMOKE, tmp_path / "data")
    magpie = data / "magpie/MAGPIE_filtered_split_random.jsonl"
    magpie.rename(str(magpie).replace("random", "typebased"))
    corpus, forms = smoke_corpus("typebased", data=data)
    trained = [sample.text for parts in corpus.values() for sample in parts.get("train", ())]
    assert not any("hot water" in text for text in [*trained, *(form.text for form in forms)])


def test_a_fifth_of_our_own_sentences_is_held_back():
    parts = read_own_uses(ROOT / "corpus" / "idioms")
    assert 5 * len(parts["test"]) == sum(map(len, parts.values()))
    assert len({sample.uses[0][2:] for sample in parts["test"]}) >= 2 * 300


def test_our_examples_are_for_training_alone_and_mark_a_listed_idiom():
    corpus, _ = smoke_corpus("random")
    assert list(corpus["examples"]) == ["train"]
    marked = [
        (s.text[slice(*s.uses[0][:2])], s.uses[0].reading) for s in corpus["examples"]["train"]
    ]
    assert marked == [("hit the roof", "figurative"), ("hit the roof", "literal")]
    inventory = make_nlp().get_pipe("adacomp").ready().idioms.inventory
    samples = read_own_examples(ROOT / "corpus" / "idioms")
    assert len({sample.text for sample in samples}) == len(samples) > 9000
    assert all(inventory.get(sample.uses[0].idiom) for sample in samples)


def test_verify_unpacks_and_names_what_is_wrong(tmp_path):
    source = tmp_path / "tweets.txt"
    source.write_text("right")
    digest = hashlib.sha256(b"right").hexdigest()
    (tmp_path / "sums").write_text(f"{digest}  vader/tweets.txt\n")
    with pytest.raises(ValueError, match=r"vader/tweets\.txt is missing"):
        verify(tmp_path, tmp_path / "sums")
    with tarfile.open(tmp_path / "vader.tar.gz", "w:gz") as archive:
        archive.add(source, "deep/folder/tweets.txt")
    assert verify(tmp_path, tmp_path / "sums") == {"vader/tweets.txt": digest}
    (tmp_path / "vader/tweets.txt").write_text("wrong")
    with pytest.raises(ValueError, match="wrong checksum"):
        verify(tmp_path, tmp_path / "sums")


def test_metrics():
    assert weighted_f("aab", "abb") == 66.7
    assert spearman([1, 2, 2, 9], [4, 3, 3, 1]) == -1
