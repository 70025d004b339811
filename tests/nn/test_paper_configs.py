"""Each paper's model as a config: trained, saved and run on its given trees."""

import json

import numpy as np
import pytest
import spacy
import torch
from conftest import ROOT
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin, Span
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry

from spacy_adacomp import doc_from_brackets
from spacy_adacomp.cli.app import main
from spacy_adacomp.heads import gold
from spacy_adacomp.nn.reference import check_cell
from spacy_adacomp.pipeline import aligner, annotation
from spacy_adacomp.training.loop.checkpoint import Checkpoint
from spacy_adacomp.training.readers.given_corpus import GivenTreesCorpus

CONFIGS = {path.stem: path for path in sorted((ROOT / "configs" / "papers").glob("*.cfg"))}
LABELS = {"bad": -1.0, "plain": 0.0, "good": 1.0}
TREES = [
    "(2 (1 (1 the) (1 film)) (2 (1 is) (2 good)))",
    "(0 (1 (1 the) (1 film)) (0 (1 is) (0 dull)))",
    "(0 (1 (1 The) (1 plot)) (0 (1 (1 is) (1 not)) (2 good)))",
    "(2 (2 (2 (1 a) (2 (2 well-made) (1 film))) (1 .)) (2 (2 Good) (1 !)))",
    "(0 dull)",
]
TAGS = {"the": "DET", "a": "DET", "is": "AUX", "film": "NOUN", "plot": "NOUN", "not": "PART"}
WITH_VECTORS = ["good", "dull", "film", "the", "splendid", "awful"]
SMALL = {"width": 4, "word_width": 20, "vector_width": 6, "hidden_width": 5, "pool_size": 8}


def labelled(vocab, tree):
    doc = doc_from_brackets(vocab, tree, spans_key=gold.BRACKETS_KEY)
    nodes = [(s.start, s.end, list(LABELS)[int(s.label_)]) for s in doc.spans[gold.BRACKETS_KEY]]
    doc.spans[gold.SENTIMENT_KEY] = [Span(doc, *node) for node in nodes]
    for token in doc:
        token.pos_ = TAGS.get(token.lower_, "ADJ")
    return doc


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, nlp = tmp_path_factory.mktemp("corpus"), spacy.blank("en")
    for part in "train", "dev":
        DocBin(docs=[labelled(nlp.vocab, tree) for tree in TREES]).to_disk(folder / f"{part}.spacy")
    (folder / "labels.json").write_text(json.dumps({"labels": [*LABELS], "label_values": LABELS}))
    vectors = np.random.default_rng(0).normal(size=(len(WITH_VECTORS), 6)).astype("float32")
    for word, vector in zip(WITH_VECTORS, vectors, strict=True):
        nlp.vocab.set_vector(word, vector)
    nlp.to_disk(folder / "vectors")
    return folder


def overrides(name, corpus, **changes):
    config = load_config(CONFIGS[name])
    chosen = {f"vars.{k}": v for k, v in (SMALL | changes).items() if k in config["vars"]}
    if "vectors" in config["paths"]:
        chosen["paths.vectors"] = str(corpus / "vectors")
        chosen["training.optimizer.initial_sum"] = 0.001  # steadier at these tests' high rates
    return chosen | {"paths.corpus": str(corpus)}


def start(name, corpus, extra=None, **changes):
    chosen = overrides(name, corpus, **changes) | (extra or {})
    return init_nlp(load_config(CONFIGS[name], overrides=chosen))


def examples(nlp, corpus):
    return list(GivenTreesCorpus(corpus / "dev.spacy")(nlp))


def fit(nlp, batch, steps):
    optimizer = registry.resolve({"it": nlp.config.interpolate()["training"]["optimizer"]})["it"]
    return [nlp.update(batch, sgd=optimizer)["adacomp"] for _ in range(steps)]


def network(nlp):
    return nlp.get_pipe("adacomp").state.shim.network


def run(nlp, tree):
    return nlp(labelled(nlp.vocab, tree))


def same_weights(one, other):
    first, second = network(one).state_dict(), network(other).state_dict()
    return all(torch.equal(tensor, second[name]) for name, tensor in first.items())


@pytest.mark.parametrize("name", CONFIGS)
def test_each_config_learns_and_keeps_the_given_trees(name, corpus):
    nlp = start(name, corpus, learn_rate=0.3)
    batch, model = examples(nlp, corpus), network(nlp)
    assert model.projection is None and model.bracketer is None
    assert (model.switch is not None) == ("adaht" in name)
    if model.cell.composes:
        check_cell(model.cell)
    before = {key: parameter.clone() for key, parameter in model.named_parameters()}
    losses = fit(nlp, batch, 25)
    assert losses[-1] < 0.7 * losses[0]
    assert not [key for key, now in model.named_parameters() if torch.equal(now, before[key])]
    assert nlp.evaluate(batch)["bracket_f"] == 1

    doc = run(nlp, TREES[3])
    assert (doc[:]._.composition_weights is not None) == name.startswith("adamc")
    pipe = nlp.get_pipe("adacomp")
    saved = pipe.to_bytes()
    pipe.initialize(lambda: batch[-2:])  # a smaller vocabulary
    pipe.from_bytes(saved)
    assert run(nlp, TREES[3])._.sentiment_probs == doc._.sentiment_probs


def test_spacy_train_writes_a_pipeline_that_loads(corpus, tmp_path):
    chosen = overrides("adaht-lstm-rm", corpus, learn_rate=0.3, hidden_width=16)
    chosen |= {"training.max_epochs": 31, "training.eval_frequency": 30}
    spacy_train(CONFIGS["adaht-lstm-rm"], tmp_path, overrides=chosen)
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.evaluate(examples(nlp, corpus))["sentiment_acc"] == 1


def test_adacomp_train_resumes_adagrad_exactly(corpus, tmp_path, monkeypatch):
    def train(output):
        options = ["--vars.beta", "inf", "--vars.width", "4", "--training.eval_frequency", "4"]
        options += ["--config", str(CONFIGS["adamc-rnn"]), "--training.max_epochs", "9"]
        with pytest.raises(SystemExit) as stopped:
            main(["train", str(corpus), str(tmp_path / output), *options])
        return stopped.value.code

    def save_and_fail(self, *args, save=Checkpoint.save):
        save(self, *args)
        if self.evaluations[-1]["step"] == 4:
            raise SystemExit(9)

    assert not train("whole")
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_fail)
        assert train("resumed") == 9
    assert not train("resumed")
    whole, resumed = (spacy.load(tmp_path / run / "model-last") for run in ("whole", "resumed"))
    assert same_weights(whole, resumed)
    assert sorted(run(whole, TREES[0])[:]._.composition_weights) == [0] * 14 + [1]


@pytest.mark.parametrize("name", ["rnn", "bilstm"])
@pytest.mark.parametrize("phrase_weight", [0, 1])
def test_the_loss_is_equal_on_every_node_or_on_roots_only(name, phrase_weight, corpus):
    nlp = start(name, corpus, phrase_weight=phrase_weight)
    fit(nlp, examples(nlp, corpus), 3)
    docs = [run(nlp, tree) for tree in TREES]
    nodes = [
        s for d in docs for s in d.spans[gold.SENTIMENT_KEY] if phrase_weight or len(s) == len(d)
    ]
    total = -sum(np.log(span._.sentiment_probs[span.label_]) for span in nodes)
    assert fit(nlp, examples(nlp, corpus), 1)[0] == pytest.approx(total / sum(map(len, docs)), 1e-4)


def test_aligning_once_changes_no_weight(corpus, monkeypatch):
    calls, align = [], aligner._align_example
    monkeypatch.setattr(aligner, "_align_example", lambda *args: calls.append(1) or align(*args))
    trained = []
    for settled in True, False:
        nlp = start("adamc-rnn-pos", corpus)
        batch = examples(nlp, corpus)
        if not settled:
            batch = [Example(eg.predicted, eg.reference.copy()) for eg in batch]
        fit(nlp, batch, 2)
        fit(nlp, batch[::-1], 2)
        trained.append(nlp)
    assert len(calls) == (1 + 4) * len(TREES)
    assert same_weights(*trained)


def test_the_unsupervised_switch_sees_no_labelled_use_and_no_stand_in(corpus, monkeypatch):
    monkeypatch.setattr("spacy_adacomp.heads.sentiment._STAND_IN_RATE", 1)
    monkeypatch.setattr("spacy_adacomp.heads.idioms._HIDING_RATE", 0)
    for marked in False, True:
        nlp = start("adaht-lstm-cm", corpus)
        fit(nlp, examples(nlp, corpus), 5)
        doc = labelled(nlp.vocab, TREES[0])
        doc.spans[gold.USES_KEY] = [Span(doc, 0, 2, gold.FIGURATIVE, span_id="the film")] * marked
        scored = run(nlp, TREES[0])
        probs = [span._.sentiment_probs[span.label_] for span in scored.spans[gold.SENTIMENT_KEY]]
        (loss,) = fit(nlp, [Example(doc, doc)], 1)
        assert loss == pytest.approx(-np.log(probs).sum() / len(doc), 1e-5)
    pipe = nlp.get_pipe("adacomp")
    assert 0 < annotation.judge(pipe.model, pipe.state, [doc[1:4]])[0] < 1


def test_the_length_limit_and_unknown_phrases_are_composed(corpus):
    def switched(name, **changes):
        doc = run(start(name, corpus, **changes), TREES[2])
        return {span.text for span in doc._.phrase_nodes if span._.idiomaticity > 0}

    assert switched("adaht-lstm-cm") == {"The plot", "is not", "is not good"}
    assert switched("adaht-lstm-cm", max_length=2) == {"The plot", "is not"}
    assert switched("adaht-lstm-rm") == set()  # each occurs once in training
    assert run(start("adaht-lstm-rm", corpus), TREES[0])[:2]._.idiomaticity > 0


def test_words_and_phrases_start_from_the_pretrained_vectors(corpus):
    nlp = start("adaht-lstm-rm", corpus, hidden_width=6)
    words, phrases = network(nlp).encoder.embedding.table, network(nlp).switch.memory
    the, film, plot = words(words.find(["The", "film", "plot"])).detach().numpy()
    assert np.array_equal(the, nlp.vocab["the"].vector)
    assert 0 < np.abs(plot).max() <= 0.1
    assert phrases(phrases.find(["the film"]))[0].tolist() == pytest.approx((the + film) / 2)
    others = [p for name, p in network(nlp).named_parameters() if not name.endswith(".rows")]
    assert 0.09 < max(parameter.abs().max() for parameter in others) <= 0.1


def test_a_word_unseen_in_training_has_its_pretrained_vector_or_zeros(corpus):
    nlp = start("nbow", corpus, {"components.adacomp.store_vectors": True})
    doc = run(nlp, "(2 (2 Splendid) (1 zzz))")
    assert doc[:1]._.phrase_vector == pytest.approx(np.tanh(nlp.vocab["splendid"].vector), 1e-5)
    assert not doc[1:]._.phrase_vector.any()


def test_other_optimisers_take_the_tables_sparse_gradients(corpus):
    nlp = start("rnn", corpus)
    for name in "Adam.v1", "spacy_adacomp.AdamW.v1":
        before = network(nlp).encoder.table.rows.clone()
        nlp.update(examples(nlp, corpus), sgd=registry.optimizers.get(name)())
        assert not torch.equal(network(nlp).encoder.table.rows, before)


def test_missing_inputs_are_named(corpus):
    with pytest.raises(ValueError, match="vectors of width 7, but they have width 6"):
        start("nbow", corpus, vector_width=7)
    with pytest.raises(ValueError, match="but it has none"):
        start("nbow", corpus, {"paths.vectors": None})
    nlp = start("adamc-rnn-pos", corpus)
    with pytest.raises(ValueError, match=r"needs `token\.pos`"):
        nlp(doc_from_brackets(nlp.vocab, TREES[0], spans_key=gold.BRACKETS_KEY))


def test_the_reader_keeps_tokens_and_one_sentence_and_gives_no_answers(corpus):
    nlp = spacy.blank("en")
    doc = examples(nlp, corpus)[3].predicted
    assert [token.text for token in doc] == ["a", "well-made", "film", ".", "Good", "!"]
    assert len(list(doc.sents)) == 1
    assert list(doc.spans) == [gold.BRACKETS_KEY]
