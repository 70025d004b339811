"""Each encoder on the real library, trained from the configs in docs/parts.md."""

import pickle
import re
import shutil
import socket
import sys

import numpy as np
import pytest
import spacy
import tokenizers
import torch
import transformers
from conftest import ROOT, make_nlp, table
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.vectors import Vectors
from thinc.api import Adam, Config, fix_random_seed
from tiny_encoders import CNN, TEXTS, add_vectors, config_of, examples_of, save_transformer, started

from spacy_adacomp.models.optimizers import make_adamw
from spacy_adacomp.models.static_vectors import look_up
from spacy_adacomp.nn.batch import Batch, SentenceInput, Source
from spacy_adacomp.nn.pieces import PieceSplitter
from spacy_adacomp.nn.transformer import TransformerEncoder
from spacy_adacomp.pipeline import inputs
from spacy_adacomp.training.corpus.samples import LABEL_VALUES

GUIDE = (ROOT / "docs" / "parts.md").read_text()
BASE, STATIC, LAYER, LISTENER, FROZEN, TRANSFORMER = re.findall(r"```ini\n(.*?)```", GUIDE, re.S)
TEXT = "The soup was not very good. We loved the <b>ferry</b>!"


def encoder_of(nlp):
    return nlp.get_pipe("adacomp").model.shims[0].network.encoder


def off_the_tree(doc):
    """A span that crosses the tree, so that the model must compose it on demand."""
    return next(span for i in range(4) if not (span := doc[i : i + 2])._.is_phrase)


def results(nlp):
    doc = nlp(TEXT)
    return table(doc), pytest.approx(off_the_tree(doc)._.sentiment, abs=1e-4)


def weights_of(model):
    nodes = model.walk()
    return np.concatenate([n.get_param(p).ravel() for n in nodes for p in n.param_names])


@pytest.fixture
def train_guide(tmp_path):
    """Runs `spacy train` on the guide's config with these additions, and loads the result."""

    def run(*additions, steps=30, **overrides):
        sections = {}
        for text in BASE, *additions:
            for name, body in re.findall(r"^\[(.*)\]\n((?:.+\n)*)", text, re.M):
                kept = {} if "source" in body else sections.get(name, {})
                sections[name] = kept | dict(line.split(" = ") for line in body.splitlines())
        lines = (
            "\n".join([f"[{name}]", *map(" = ".join, keys.items())])
            for name, keys in sections.items()
        )
        (tmp_path / "config.cfg").write_text("\n".join(lines))
        corpus = tmp_path / "corpus.spacy"
        DocBin(docs=[eg.reference for eg in examples_of(spacy.blank("en"))]).to_disk(corpus)
        overrides |= {"paths.train": str(corpus), "paths.dev": str(corpus)}
        overrides |= {"training.max_steps": steps, "training.eval_frequency": steps}
        overrides |= {"training.optimizer.learn_rate": 0.004}
        overrides |= {"components.adacomp.label_values": LABEL_VALUES}
        train(tmp_path / "config.cfg", tmp_path / "out", overrides=overrides)
        return spacy.load(tmp_path / "out" / "model-last")

    return run


def check_trained(nlp):
    """It learned its corpus, scores as it did before it was saved, and can be copied."""
    scores = nlp.evaluate(examples_of(nlp))
    for name in "phrase_acc", "bracket_f":
        assert 0.85 < scores[name] == pytest.approx(nlp.meta["performance"][name])
    assert "embedding" not in nlp.get_pipe_config("adacomp")["model"]["encoder"]
    expected = results(nlp)
    assert results(pickle.loads(pickle.dumps(nlp))) == expected
    assert (
        results(spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes()))
        == expected
    )
    texts = [TEXTS[0], "", TEXT, " ", "Odd \U0001f9ff [SEP] " + "x" * 300]
    assert list(map(table, nlp.pipe(texts))) == [table(nlp(text)) for text in texts]


def test_a_bilstm_of_another_width_needs_no_other_change():
    nlp = make_nlp(model={"encoder": {"hidden_width": 8}}, label_values=LABEL_VALUES)
    started(nlp)
    assert encoder_of(nlp).width == 160 + 2 * 8
    assert nlp("Good soup")._.sentiment_label in LABEL_VALUES


def test_input_widths_that_disagree_are_named():
    with pytest.raises(ValueError, match=r"cell has input_width=64, but the bracketer has .*352"):
        make_nlp(model={"cell": {"input_width": 64}})


def test_static_vectors_end_to_end(train_guide, tmp_path):
    add_vectors(spacy.blank("en"), 20).to_disk(source := tmp_path / "vectors")
    smaller = {"components.adacomp.model.encoder.depth": 1}
    nlp = train_guide(STATIC, **{"initialize.vectors": str(source)}, **smaller)
    check_trained(nlp)
    with pytest.raises(ValueError, match=r"trained on vectors of width 20, but .* width 7"):
        add_vectors(nlp, 7)("Good soup")


def test_static_vectors_must_exist():
    with pytest.raises(ValueError, match="needs word vectors"):
        started(make_nlp(**config_of("StaticVectors")))


def test_looking_up_vectors():
    data = np.arange(1, 7, dtype="f").reshape(3, 2)
    strings = spacy.blank("en").vocab.strings
    vectors = Vectors(strings=strings, data=data, keys=["us", "US", "soup"])
    assert look_up(vectors, ["US", "Soup", "stew"]).tolist() == [[3, 4], [5, 6], [0, 0]]
    floret = Vectors(strings=strings, data=data, mode="floret", minn=2, maxn=3, hash_count=1)
    assert look_up(floret, ["stew"])[0] == pytest.approx(floret["stew"])


def test_a_tok2vec_layer_end_to_end(train_guide):
    check_trained(train_guide(LAYER, **{"components.adacomp.model.encoder.tok2vec.depth": 1}))


def test_each_word_gets_its_own_token_from_one_run_of_the_layer(monkeypatch):
    nlp = make_nlp(**config_of("Tok2Vec", tok2vec=CNN))
    started(nlp)
    encoder, seen, runs = encoder_of(nlp), [], []
    encoder.register_forward_hook(lambda _, inputs, output: seen.append((inputs[0].words, output)))
    docs = [nlp.make_doc("Fine  <i>soup</i> . Grim lift"), nlp.make_doc("A dull bus ride")]
    with docs[1].retokenize() as retokenizer:
        retokenizer.merge(docs[1][2:])
    expected = {
        word: vector
        for doc, vectors in zip(docs, encoder.layer.predict(docs), strict=True)
        for token, vector in zip(doc, vectors, strict=True)
        for word in re.findall(r"\w+|\.", token.text)
    }
    forward = encoder.layer._func
    encoder.layer.replace_callbacks(lambda *args, **kw: runs.append(1) or forward(*args, **kw))
    monkeypatch.setattr(inputs, "BATCH_WORDS", 1)
    list(nlp.pipe(docs))
    assert (len(seen), len(runs)) == (3, 1)
    for words, output in seen:
        assert np.allclose(output, [expected[word] for word in words], atol=1e-5)


def listening(*before, width=16):
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": CNN})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": width}
    for name in before:
        nlp.add_pipe(name, config={"model": {"tok2vec": listener}})
    nlp.add_pipe("adacomp", config=config_of("Tok2Vec", tok2vec=listener))
    return nlp


def test_the_gradient_that_reaches_a_tok2vec_is_right():
    nlp = listening()
    examples, _ = started(nlp)
    pipe, docs = nlp.get_pipe("adacomp"), [eg.predicted for eg in examples]
    network = pipe.state.shim.network
    network.switch = network.bracketer = None  # one stops gradients on purpose; one has kinks
    pipe.state.heads = pipe.state._make_heads()
    (listener,) = nlp.get_pipe("tok2vec").listeners
    outputs, gradients = nlp.get_pipe("tok2vec").predict(docs), []
    steps = [np.random.default_rng(len(y)).normal(size=y.shape).astype("f") for y in outputs]

    def loss(size):
        fix_random_seed(0)
        moved = [output + size * step for output, step in zip(outputs, steps, strict=True)]
        listener.receive(listener.get_batch_id(docs), moved, gradients.append)
        return pipe.update(examples)["adacomp"] * sum(map(len, docs))

    loss(0)
    # A direction with random signs could by chance be level, and then prove nothing.
    steps = [np.copysign(*pair) for pair in zip(steps, gradients[0], strict=True)]
    slope = sum((gradient * step).sum() for gradient, step in zip(gradients[0], steps, strict=True))
    assert abs(slope) > 0.5
    assert (loss(0.003) - loss(-0.003)) / 0.006 == pytest.approx(slope, rel=0.02)


@pytest.mark.parametrize("shared", [False, True])
def test_a_tok2vec_learns_from_our_loss(shared):
    nlp = listening() if shared else make_nlp(**config_of("Tok2Vec", tok2vec=CNN))
    examples, optimizer = started(nlp)
    model = nlp.pipeline[0][1].model
    before = weights_of(model)
    empty = Example.from_dict(nlp.make_doc(""), {})
    assert nlp.update([empty], sgd=optimizer)["adacomp"] == 0
    examples.insert(1, empty)
    for _ in range(1 + shared):  # `nlp.update` steps a tok2vec before its listeners answer
        nlp.update(examples, sgd=optimizer)
    assert np.abs(weights_of(model) - before).max() > 5e-4


def test_a_listener_end_to_end(train_guide, tmp_path):
    nlp = train_guide(LISTENER)
    check_trained(nlp)
    expected = results(nlp)
    nlp.replace_listeners("tok2vec", "adacomp", ["model.encoder.tok2vec"])
    nlp.remove_pipe("tok2vec")
    assert results(nlp) == expected
    nlp.to_disk(tmp_path / "alone")
    assert results(spacy.load(tmp_path / "alone")) == expected

    config = Config().from_str(BASE)
    source = {"source": str(tmp_path / "out" / "model-last")}
    config["components"]["adacomp"] = source | {"replace_listeners": ["model.encoder.tok2vec"]}
    assert results(spacy.util.load_model_from_config(config, auto_fill=True)) == expected


def test_a_frozen_tok2vec_end_to_end(train_guide):
    nlp = train_guide(LISTENER, FROZEN)
    check_trained(nlp)
    original = spacy.load("en_core_web_sm", exclude=["parser", "ner", "lemmatizer"])
    assert np.array_equal(nlp(TEXT).tensor, original(TEXT).tensor)


def test_other_listeners_learn_from_a_batch_with_no_gold_for_us():
    nlp = listening("tagger")
    tagged = [Example.from_dict(nlp.make_doc("Soup cools"), {"tags": ["N", "V"]})]
    optimizer = nlp.initialize(lambda: examples_of(nlp) + tagged, sgd=Adam())
    before = weights_of(nlp.get_pipe("tok2vec").model)
    for _ in range(3):  # the tagger starts at zero, so its first gradient is zero too
        nlp.update(tagged, sgd=optimizer)
    assert np.abs(weights_of(nlp.get_pipe("tok2vec").model) - before).max() > 1e-4


def test_a_listener_never_scores_without_its_tensor():
    nlp = listening()
    started(nlp)
    docs = DocBin(docs=[nlp(TEXT)], store_user_data=True)
    (restored,) = DocBin().from_bytes(docs.to_bytes()).get_docs(nlp.vocab)
    assert table(restored) == table(nlp(TEXT))
    with pytest.raises(ValueError, match=r"no tensor.*score_spans"):
        off_the_tree(restored)._.sentiment  # noqa: B018
    with pytest.raises(ValueError, match="no tensor"):
        nlp(TEXT, disable=["tok2vec"])


def test_a_listener_of_the_wrong_width_is_named():
    nlp = listening(width=20)
    examples, _ = started(nlp)
    for run in lambda: nlp.update(examples), lambda: nlp(TEXT):
        with pytest.raises(ValueError, match=r"width=20, but .* width 16"):
            run()


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_transformer("bert", tmp_path_factory.mktemp("bert"))


def go_offline(monkeypatch):
    def refuse(*args, **kwargs):
        raise AssertionError("Loading must not use the network, or a cache of it.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    for loader in transformers.AutoModel, transformers.AutoTokenizer, transformers.AutoConfig:
        monkeypatch.setattr(loader, "from_pretrained", refuse)


def test_a_transformer_end_to_end(train_guide, tmp_path, monkeypatch):
    folder = save_transformer("roberta", tmp_path / "roberta")
    train_guide(TRANSFORMER, **{"components.adacomp.model.encoder.name": folder})
    shutil.rmtree(folder)
    go_offline(monkeypatch)
    check_trained(spacy.load(tmp_path / "out" / "model-last"))


def test_a_published_transformer_by_name(tmp_path, monkeypatch):
    scope = {}
    exec(re.findall(r"```python\n(.*?)```", GUIDE, re.S)[-1], scope)
    nlp = scope["nlp"]
    examples, optimizer = started(nlp)
    losses = [nlp.update(examples, sgd=optimizer)["adacomp"] for _ in range(3)]
    assert losses[-1] < losses[0]
    nlp.to_disk(tmp_path)
    go_offline(monkeypatch)
    assert spacy.load(tmp_path)(TEXT)._.sentiment_probs == nlp(TEXT)._.sentiment_probs


@pytest.mark.parametrize("make_optimizer", [make_adamw, Adam])
@pytest.mark.parametrize("scale", [0.0, 0.1])
def test_a_transformer_starts_pretrained_and_has_its_own_rates(bert, make_optimizer, scale):
    nlp = make_nlp(**config_of("Transformer", name=bert, learn_rate_scale=scale))
    examples, optimizer = started(nlp, make_optimizer(0.01))
    network = nlp.get_pipe("adacomp").state.shim.network
    model, original = network.encoder.model, transformers.AutoModel.from_pretrained(bert)
    torch.testing.assert_close(model.state_dict(), original.state_dict(), rtol=0, atol=0)
    before = network.projection.weight.detach().clone()
    nlp.update(examples, sgd=optimizer, drop=0.4)

    # Adam's first step moves a weight by the learning rate.
    pairs = zip(model.parameters(), original.parameters(), strict=True)
    assert max((a - b).abs().max().item() for a, b in pairs) == pytest.approx(0.01 * scale, rel=0.1)
    assert (network.projection.weight - before).abs().max().item() == pytest.approx(0.01, rel=0.1)
    assert {m.p for m in model.modules() if isinstance(m, torch.nn.Dropout)} == {0.1}


@pytest.mark.parametrize("family", ["roberta", "t5"])
def test_frozen_layers_and_the_embeddings_keep_their_weights(family, tmp_path):
    name = save_transformer(family, tmp_path, layers=2)
    nlp = make_nlp(**config_of("Transformer", name=name, frozen_layers=1))
    examples, optimizer = started(nlp)
    model = nlp.get_pipe("adacomp").state.shim.network.encoder.model
    before = {key: value.detach().clone() for key, value in model.named_parameters()}
    nlp.update(examples, sgd=optimizer)
    moved = [key for key, value in model.named_parameters() if not value.equal(before[key])]
    assert len(moved) > 4
    assert all(key.startswith(("encoder.layer.1.", "block.1.", "final_")) for key in moved)


@pytest.mark.parametrize("family", ["roberta", "t5"])
def test_dropped_layers_are_the_highest_and_stay_out_once_saved(family, tmp_path):
    name = save_transformer(family, tmp_path, layers=3)
    encoder = TransformerEncoder(name=name, dropped_layers=2)
    encoder.start(Source(None, []))
    loaded = TransformerEncoder(name="gone")
    loaded.load_state_dict(encoder.state_dict())
    whole = TransformerEncoder(name=name)
    whole.start(Source(None, []))
    is_high = re.compile(r"(encoder\.layer|block)\.[12]\.").match
    expected = {key: value for key, value in whole.model.state_dict().items() if not is_high(key)}
    assert len(expected) < len(whole.model.state_dict())
    torch.testing.assert_close(loaded.model.state_dict(), expected, rtol=0, atol=0)


def test_windows_read_in_groups_give_the_same_vectors(bert, monkeypatch):
    nlp = make_nlp(**config_of("Transformer", name=bert))
    started(nlp)
    encoder = nlp.get_pipe("adacomp").state.shim.network.encoder.eval()
    batch = batch_of(["the"] * 9, ["a"], ["the", "end", "."], ["so", "."])
    together = encoder(batch)
    monkeypatch.setattr("spacy_adacomp.nn.transformer._CPU_PIECES", 12)
    torch.testing.assert_close(encoder(batch), together)


def test_the_same_seed_gives_the_same_transformer(bert):
    def train_once():
        nlp = make_nlp(**config_of("Transformer", name=bert))
        examples, optimizer = started(nlp)
        nlp.update(examples, sgd=optimizer, drop=0.1)
        return nlp.get_pipe("adacomp").to_bytes()

    assert train_once() == train_once()


def batch_of(*sentences):
    return Batch.of([SentenceInput(words, []) for words in sentences])


@pytest.mark.parametrize("family", ["bert", "roberta", "t5"])
def test_a_sentence_longer_than_the_window(family, tmp_path):
    encoder = TransformerEncoder(name=save_transformer(family, tmp_path), window=40).eval()
    encoder.start(Source(None, []))
    short, words = ["dull", "ferry"], " ".join(TEXTS).split() * 2
    assert len(encoder.splitter(batch_of(words)).ids) >= 3
    vectors = encoder(batch_of(short, words))
    assert vectors.shape == (2 + len(words), encoder.width)
    assert torch.allclose(vectors[:2], encoder(batch_of(short)), atol=1e-5)
    changed = encoder(batch_of(short, [*words[:-1], "ferry"]))
    assert torch.allclose(changed[:20], vectors[:20], atol=1e-5)
    assert not torch.allclose(changed[-2], vectors[-2], atol=1e-6)  # the end is read, in context


@given(lengths=st.lists(st.integers(1, 60), min_size=1, max_size=3), window=st.integers(4, 30))
def test_each_piece_is_read_once_with_context_on_both_sides(bert, lengths, window):
    tokenizer = tokenizers.Tokenizer.from_file(f"{bert}/tokenizer.json")
    splitter = pickle.loads(pickle.dumps(PieceSplitter(tokenizer, window=window, filler=3)))
    words = [*" ".join(TEXTS).split(), "[SEP]", "\x01"][::-1] * 2
    batch = batch_of(*(words[:length] for length in lengths))
    windows = splitter(batch)
    pieces = windows.ids.ravel()[windows.places].tolist()
    assert pieces == [piece for word in batch.words for piece in splitter.split(word)]
    assert 2 not in pieces and windows.ids.shape[1] <= window
    rows, columns = np.divmod(windows.places, windows.ids.shape[1])
    lengths = np.add.reduceat(windows.counts, batch.offsets)
    behind = np.concatenate([np.arange(length) for length in lengths])
    ahead, margin = np.repeat(lengths, lengths) - 1 - behind, (window - 2) // 4
    assert (columns - 1 >= np.minimum(behind, margin)).all()
    assert (windows.mask.sum(axis=1)[rows] - 2 - columns >= np.minimum(ahead, margin)).all()


def test_a_transformers_errors_name_their_cause(bert, tmp_path, monkeypatch):
    shutil.copytree(bert, tmp_path / "bare", ignore=shutil.ignore_patterns("token*"))
    for options, message in [
        ({"name": str(tmp_path / "absent")}, "Cannot load the transformer .*absent"),
        ({"name": str(tmp_path / "bare")}, "(?i)bare.*tokenizer"),
        ({"name": bert, "window": 3}, "window of at least 4"),
        ({"name": bert, "learn_rate_scale": -1.0}, "0 or more"),
        ({"name": bert, "dropped_layers": 1}, "dropped_layers is 1, but .* has 1 layers"),
        ({"name": bert, "frozen_layers": -1}, "0 or more"),
        ({"name": bert, "frozen_layers": 9}, "frozen_layers is 9, but .* has . layers"),
    ]:
        with pytest.raises(ValueError, match=message):
            started(make_nlp(**config_of("Transformer", **options)))
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ImportError, match=r'pip install "spacy_adacomp\[transformers\]"'):
        started(make_nlp(**config_of("Transformer", name=bert)))
