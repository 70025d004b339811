import pytest
import spacy
import torch
from conftest import ROOT, make_nlp, table
from spacy.cli import app as spacy_app
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import load_config
from thinc.api import Adam, fix_random_seed

from scripts.datasets.idiom_sets import read_own_uses
from scripts.datasets.treebanks import read_sst
from spacy_adacomp.cli.train import FINETUNE_CONFIG
from spacy_adacomp.models.optimizers import make_adamw
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Labelled, Sample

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
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    lovely, grim = (doc._.sentiment_probs["up"] for doc in nlp.pipe(reviews))
    assert lovely - grim > 0.45  # at most 0.5, since they share one of their two sentences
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


def test_added_labels_are_those_of_the_next_initialize():
    nlp = make_nlp()
    pipe = nlp.get_pipe("adacomp")
    assert [pipe.add_label(label) for label in ("mixed", "mixed", "neutral")] == [1, 0, 0]
    assert pipe.labels == (*LABEL_VALUES, "mixed")
    for bad in "", "up|down", 1:
        with pytest.raises(ValueError, match="A label must be a string"):
            pipe.add_label(bad)
    examples = examples_of(nlp, [Sample("Fine.").label("up")])
    with pytest.raises(ValueError, match="added label 'mixed' is not among"):
        pipe.initialize(lambda: examples, labels=["up", "down"])
    pipe.initialize(lambda: examples)
    assert pipe.labels == tuple(nlp("Fine.")._.sentiment_probs) == ("mixed", "neutral", "up")


def test_get_loss_gives_the_loss_of_an_update_and_changes_nothing(fresh):
    nlp, examples = fresh
    nlp.initialize(lambda: examples)
    pipe, before = nlp.get_pipe("adacomp"), weights(nlp)
    scores = pipe.predict([example.predicted for example in examples])
    fix_random_seed(0)
    loss, tensor = pipe.get_loss(examples, scores)
    assert weights(nlp) == before
    assert all(parameter.grad is None for parameter in pipe.state.shim.network.parameters())
    fix_random_seed(0)
    assert 0 < loss == tensor.item() == pipe.update(examples)["adacomp"]


def test_another_architecture_must_be_trained():
    nlp = make_nlp(model={"bracketer": {"hidden_width": 8}})
    with pytest.raises(ValueError, match="not trained"):
        nlp("Fine.")


def test_without_a_switch_or_pool_their_scores_are_none():
    update = {"@architectures": "spacy_adacomp.Affine.v1", "width": 96}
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
    network = nlp.get_pipe("adacomp").ready().shim.network
    assert {m.p for m in network.modules() if isinstance(m, torch.nn.Dropout)} == {0.25}
    latest = nlp("Good soup")._.sentiment
    with nlp.use_params(optimizer.averages):
        assert nlp("Good soup")._.sentiment != latest
    assert nlp("Good soup")._.sentiment == latest


def test_the_optimiser_scales_the_rate_by_parameter():
    parameters = {name: torch.nn.Parameter(torch.zeros(1)) for name in ("a", "b", "unreached")}
    optimizer = make_adamw(0.1, use_averages=True)
    optimizer.step(1, parameters)
    assert not optimizer.averages  # without a gradient there is no step
    (parameters["a"] + parameters["b"]).backward()
    optimizer.step(1, parameters, {"b": 0.1})
    assert [p.item() for p in parameters.values()] == pytest.approx([-0.1, -0.01, 0])


def test_resume_training_goes_on_from_the_bundled_weights(nlp):
    tuned = make_nlp()
    examples = examples_of(tuned, [Sample("The lid is teal.").label("very negative")])
    optimizer = tuned.resume_training()
    assert table(tuned("A fine film.")) == table(nlp("A fine film."))
    losses = [tuned.update(examples, sgd=optimizer)["adacomp"] for _ in range(8)]
    assert losses[-1] < losses[0] / 2
    assert (nlp.evaluate(examples)["sentiment_acc"], tuned.evaluate(examples)["sentiment_acc"]) == (
        0,
        1,
    )


def run_spacy(*arguments):
    spacy_app(list(map(str, arguments)), standalone_mode=False)


@pytest.fixture
def spacy_train(tmp_path):
    """Run `spacy train` for a few steps, on a changed copy of the fine-tuning config."""

    def train(sample, change=lambda config: None, seed=0):
        docs = [sample.to_doc(spacy.blank("en"))]
        docs[0].cats = {"short": 1.0, "long": 0.0}
        for name in "train", "dev":
            DocBin(docs=docs).to_disk(tmp_path / f"{name}.spacy")
        config = load_config(FINETUNE_CONFIG)
        change(config)
        config.to_disk(tmp_path / "config.cfg")
        run_spacy(
            *("train", tmp_path / "config.cfg", "--output", tmp_path, "--paths.corpus", tmp_path),
            *("--training.max_epochs", 3, "--system.seed", seed),
        )
        return spacy.load(tmp_path / "model-last")

    return train


def weights(nlp):
    return nlp.get_pipe("adacomp").ready().shim.fingerprint


def plain_corpus(config):
    config["corpora"]["train"]["@readers"] = "spacy.Corpus.v1"


TWO_LABELS = Sample("Fine soup, foul tea.", labels=[Labelled(0, 9, "up"), Labelled(11, 19, "down")])


def test_spacy_train_gives_the_same_model_for_the_same_seed(spacy_train):
    first, again, other = (weights(spacy_train(TWO_LABELS, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("change", [lambda config: None, plain_corpus], ids=["rehearsal", "plain"])
def test_spacy_train_without_gold_is_an_error(spacy_train, change):
    with pytest.raises(ValueError, match="no gold"):
        spacy_train(Sample("Fine."), change)


def test_a_sourced_component_trains_on_from_its_own_weights_and_labels(spacy_train, tmp_path):
    source = spacy_train(TWO_LABELS)
    source.get_pipe("adacomp").add_idioms([{"idiom": "foul tea", "always": True}])
    source.to_disk(tmp_path / "source")

    def change(config):
        config["components"]["adacomp"] = {"source": str(tmp_path / "source")}

    tuned = spacy_train(TWO_LABELS, change)
    before, after = (nlp("Fine soup, foul tea.") for nlp in (source, tuned))
    assert [span.text for span in after._.idioms] == ["foul tea"]
    assert weights(tuned) != weights(source)
    assert after._.sentiment_probs == pytest.approx(before._.sentiment_probs, abs=0.4)


def test_a_frozen_component_needs_no_gold_and_stays_as_it_is(spacy_train, nlp):
    def change(config):
        plain_corpus(config)
        config["nlp"]["pipeline"].append("textcat")
        config["components"]["textcat"] = {"factory": "textcat"}
        config["training"]["frozen_components"] = ["adacomp"]
        config["training"]["annotating_components"] = ["adacomp"]

    trained = spacy_train(Sample("Fine."), change)
    assert weights(trained) == weights(nlp)
    assert trained("Fine.").cats["short"] > 0.5


def test_spacy_debug_config(tmp_path, capsys):
    run_spacy("init", "fill-config", ROOT / "configs" / "supervised.cfg", tmp_path / "filled.cfg")
    for config in FINETUNE_CONFIG, tmp_path / "filled.cfg":
        run_spacy("debug", "config", config)
        assert "Config is valid" in capsys.readouterr().out


def test_spacy_package(spacy_train, tmp_path):
    trained = spacy_train(TWO_LABELS)
    run_spacy("package", tmp_path / "model-last", tmp_path, "--name", "soup", "--build", "none")
    (packaged,) = tmp_path.glob("en_soup-*/en_soup/en_soup-*")
    assert weights(spacy.load(packaged)) == weights(trained)
