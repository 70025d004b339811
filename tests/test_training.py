import pytest
import spacy
import torch
from conftest import ROOT, make_nlp, table
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_adacomp.models.optimizers import make_adamw
from spacy_adacomp.training.idiom_sets import read_own_uses
from spacy_adacomp.training.samples import LABEL_VALUES, Sample
from spacy_adacomp.training.treebanks import read_sst

SMOKE = ROOT / "corpus" / "smoke"


def examples_of(nlp, samples):
    return [Example(nlp.make_doc(sample.text), sample.to_doc(nlp)) for sample in samples]


@pytest.fixture
def fresh():
    fix_random_seed(0)
    nlp = make_nlp(label_values=LABEL_VALUES)
    return nlp, examples_of(nlp, read_sst(SMOKE / "sst/train.txt"))


def test_it_overfits_saves_and_reloads(fresh, tmp_path):
    nlp, examples = fresh
    nlp.get_pipe("adacomp").add_idioms([{"idiom": "hit the roof"}])
    examples += examples_of(nlp, read_own_uses(SMOKE / "own")["train"])
    optimizer = nlp.initialize(lambda: examples, sgd=make_adamw(0.004))
    assert nlp.evaluate(examples)["phrase_acc"] < 0.7
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    scores = nlp.evaluate(examples)
    assert scores["sentiment_acc"] == scores["bracket_f"] == scores["idiom_acc"] == 1
    nlp.to_disk(tmp_path)
    assert table(spacy.load(tmp_path)(examples[0].text)) == table(nlp(examples[0].text))


def test_labels_on_whole_reviews_are_enough_with_thincs_optimiser():
    fix_random_seed(0)
    nlp = make_nlp()
    reviews = {"We came. It was lovely.": "up", "We came. It was grim.": "down"}
    examples = examples_of(nlp, [Sample(text).label(label) for text, label in reviews.items()])
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.003))
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    assert [doc._.sentiment_label for doc in nlp.pipe(reviews)] == list(reviews.values())
    assert nlp("Lovely")._.sentiment is None  # the labels have no values


def test_initialize_without_gold_keeps_the_bundled_model(nlp):
    other = make_nlp()
    other.initialize()
    assert table(other("A fine film.")) == table(nlp("A fine film."))


def test_training_without_gold_is_an_error():
    nlp = make_nlp()
    with pytest.raises(ValueError, match="no gold"):
        nlp.update([Example.from_dict(nlp.make_doc("Fine."), {})])


def test_an_unknown_label_is_named():
    nlp = make_nlp()
    with pytest.raises(ValueError, match="'superb' is not one of"):
        nlp.update(examples_of(nlp, [Sample("Fine.").label("superb")]))


def test_another_architecture_must_be_trained():
    nlp = make_nlp(model={"bracketer": {"hidden_width": 8}})
    with pytest.raises(ValueError, match="not trained"):
        nlp("Fine.")


def test_without_a_switch_or_pool_their_scores_are_none():
    update = {"@architectures": "spacy_adacomp.Affine.v1", "width": 128}
    nlp = make_nlp(model={"switch": None, "cell": {"update": update}})
    nlp.initialize(lambda: examples_of(nlp, read_sst(SMOKE / "sst/train.txt")))
    span = nlp("A fine film.")[:]
    assert span._.idiomaticity is span._.compositionality is span._.composition_weights is None
    assert span._.sentiment_label in LABEL_VALUES


def test_dropout_and_averages_reach_the_network(fresh):
    nlp, examples = fresh
    optimizer = nlp.initialize(lambda: examples, sgd=make_adamw(0.01, use_averages=True))
    for _ in range(3):
        nlp.update(examples, sgd=optimizer, drop=0.25)
    network = nlp.get_pipe("adacomp").state.shim.network
    assert {m.p for m in network.modules() if isinstance(m, torch.nn.Dropout)} == {0.25}
    latest = nlp("Good soup")._.sentiment
    with nlp.use_params(optimizer.averages):
        assert nlp("Good soup")._.sentiment != latest
    assert nlp("Good soup")._.sentiment == latest
