"""Each build of the core against the PyTorch modules, on random weights, words and trees."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import linear

from spacy_adacomp.core import library
from spacy_adacomp.core.linear import PackedLinear
from spacy_adacomp.core.network import with_core
from spacy_adacomp.core.trees import grow
from spacy_adacomp.heads.aspects import AspectHead
from spacy_adacomp.heads.expressions import ExpressionHead
from spacy_adacomp.heads.targets import TargetHead
from spacy_adacomp.models.architectures import build_tree_network, get_shim
from spacy_adacomp.nn.batch import Batch, Candidate, Role, SentenceInput
from spacy_adacomp.nn.cells import TreeLSTM
from spacy_adacomp.nn.compositions import Affine, Pool
from spacy_adacomp.nn.embedding import WordEmbedding
from spacy_adacomp.nn.encoders import BiLSTMEncoder
from spacy_adacomp.nn.memory import IdiomMemory
from spacy_adacomp.nn.reference import random_forest
from spacy_adacomp.nn.scorers import SpanScorer
from spacy_adacomp.nn.switch import Switch
from spacy_adacomp.nn.tensors import from_bytes
from spacy_adacomp.trees.chart import Chart, Rank
from spacy_adacomp.trees.forest import Forest

pytestmark = pytest.mark.skipif(not library.instructions(), reason="The core is not in use.")

#: `make sanitise` names a folder of its own.
FOLDER = Path(os.environ.get("CORE_BUILDS", library.FOLDER))
NAMES = ["baseline", "avx2", "avx512"]
BUILDS = NAMES[: NAMES.index(library.instructions() or "baseline") + 1]
SEEDS = st.integers(0, 10_000)
LENGTHS = st.lists(st.integers(1, 14), min_size=1, max_size=40)
WORDS = ["a", "b", "c", "Unknown", "42"]


@pytest.fixture(scope="module", params=BUILDS)
def core(request):
    return library.load(FOLDER / f"{request.param}.bin")


def random_network(seed):
    draw = np.random.default_rng(seed)
    word, lstm, node, switch_width, head, size = draw.integers(
        [2, 1, 1, 1, 8, 2], [30, 20, 35, 12, 20, 5]
    ).tolist()
    torch.manual_seed(seed)
    widths = {"input_width": word + 2 * lstm, "hidden_width": node}
    embedding = WordEmbedding(
        width=word, vector_width=6, hash_rows=11, hash_width=5, word_dropout=0
    )
    table = {"spellings": from_bytes(b"a\nb\nc"), "codes": torch.randint(256, (3, 2)).byte()}
    embedding.table.load_state_dict(table | {"centroids": torch.randn(512, 3)})
    memory = IdiomMemory(**widths, switch_width=switch_width, vector_width=3, forgetting=0)
    memory.rearrange([0, 0, 0], [None, -0.7, 1.0], [1, 2, 3])
    switch = Switch(
        hidden_width=node,
        switch_width=switch_width,
        max_length=3,
        supervised=True,
        memory=memory if seed % 5 else None,
        mix_cell=bool(seed % 4),
        bias=bool(seed % 2),
    )
    update = Pool(width=node, size=size - 1, beta=2) if seed % 3 else Affine(width=node)
    heads = {
        "targets": TargetHead(width=head, pool_size=size),
        "aspects": AspectHead(width=head),
        "expressions": ExpressionHead(width=head),
    }
    model = build_tree_network(
        BiLSTMEncoder(embedding=embedding, hidden_width=lstm, depth=1 + seed % 2),
        TreeLSTM(**widths, update=update),
        switch if seed % 7 else None,
        SpanScorer(input_width=widths["input_width"], hidden_width=head, widths=4),
        heads=heads,
    )
    network = get_shim(model).network
    network.use_heads(heads)
    network.classifier.start(3)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=parameter.shape[-1] ** -0.5)
    return network


def random_sentence(length, draw):
    """Its whole tree is given, since the two paths may break a near tie differently."""
    tree = random_forest([length], draw.integers(1000)).spans.tolist()
    sentence = SentenceInput(draw.choice(WORDS, length).tolist(), [(0, length)])
    sentence.keep = [(start, end, Rank.TOKEN) for start, end in tree]
    for start, end in draw.permutation(tree)[: draw.integers(3)].tolist():
        role = Role(draw.integers(end - start > 3, 4)) if end - start != 3 else Role.NODE
        candidate = Candidate(start, end, int(draw.integers(4)), int(draw.integers(6)), role=role)
        valence, alpha = draw.choice([np.nan, 0.9], 2).tolist()
        gaps = 2 * (end - start > 2)
        sentence.add_candidate(candidate._replace(valence=-valence, alpha=alpha, gaps=gaps))
        sentence.roots += [(start, end)] * ((start, end) not in sentence.roots)
    return sentence


def random_batch(lengths, seed):
    draw = np.random.default_rng(seed)
    return Batch.of([random_sentence(length, draw) for length in lengths], threshold=0)


def assert_near(first, second):
    torch.testing.assert_close(first, second, atol=2e-3, rtol=1e-3)


@given(shape=st.tuples(st.integers(0, 70), st.integers(1, 700), st.integers(1, 100)), seed=SEEDS)
def test_a_product_is_within_its_bound_and_the_same_in_any_batch(core, shape, seed):
    rows, inputs, outputs = shape
    torch.manual_seed(seed)
    weight, bias = torch.randn(outputs, inputs), torch.randn(outputs)
    x = torch.randn(rows, inputs) * 10.0 ** torch.randint(-6, 6, (rows, 1))
    layer = PackedLinear(core, weight, bias)
    bound = 1e-4 * x.norm(dim=1, keepdim=True) * weight.norm(dim=1) + 1e-6
    assert ((layer(x) - linear(x, weight, bias)).abs() <= bound).all()
    assert all(torch.equal(layer(row), result) for row, result in zip(x, layer(x), strict=True))


@pytest.mark.parametrize("width", [1, 2, 3, 4, 301, 16384])
def test_the_largest_sums_do_not_overflow(core, width):
    weight = torch.ones(2, width) * torch.tensor([[1], [-1]])
    result = PackedLinear(core, weight)(weight)
    torch.testing.assert_close(result, weight @ weight.T, atol=0, rtol=3e-3)


def test_zeros_give_the_bias_and_nan_stays_nan(core):
    layer = PackedLinear(core, torch.tensor([[0.0, 0], [1, 2], [torch.nan, 1]]), torch.ones(3))
    result = layer(torch.tensor([[0.0, 0], [torch.nan, 1]]))
    assert result[0, :2].tolist() == [1, 1] and result[0, 2].isnan() and result[1].isnan().all()


@pytest.mark.parametrize("inputs", [torch.ones(1, 3), torch.ones(1, 2).double()])
def test_a_tensor_that_a_kernel_would_misread_is_refused(core, inputs):
    with pytest.raises((ValueError, TypeError), match=r"width 2|float32"):
        PackedLinear(core, torch.ones(4, 2))(inputs)


@given(lengths=LENGTHS, seed=SEEDS, has_ties=st.booleans())
def test_the_decoder_finds_the_charts_trees(core, lengths, seed, has_ties):
    batch, draw = random_batch(lengths, seed), np.random.default_rng(seed)
    scores = draw.random((len(lengths), batch.longest, batch.longest)).round(0 if has_ties else 9)
    keep = random_batch(lengths, seed + 1).keep[::3]
    spans = draw.permutation(batch.roots) if seed % 2 else batch.roots
    found = grow(core, batch, scores, spans, keep)
    expected = Forest.grow(spans, Chart(scores, batch.lengths, keep).split)
    assert found.level_sizes == expected.level_sizes
    assert np.array_equal(found.spans[found.preorder], expected.spans[expected.preorder])
    assert np.array_equal(found.spans[found.roots], spans)
    left, right = found.spans[found.children.T]
    assert np.array_equal(left[:, 1], right[:, 0])
    assert np.array_equal(np.c_[left[:, 0], right[:, 1]], found.spans[found.n_leaves :])


@pytest.mark.parametrize("span", [(1, 1), (1, 4)])
def test_a_tree_needs_words_of_one_sentence(core, span):
    batch = random_batch([2, 2], 0)
    with pytest.raises(ValueError, match="one sentence"):
        grow(core, batch, np.zeros((2, 2, 2)), np.array([span]), batch.keep)


@given(lengths=LENGTHS, seed=SEEDS)
def test_every_output_is_the_modules(core, lengths, seed):
    network, batch = random_network(seed), random_batch(lengths, seed)
    with torch.inference_mode():
        packed = with_core(network, core)
        found, expected = packed(batch), network(batch)
        assert_near(found.words, expected.words)
        assert_near(*(np.nan_to_num(each.verdicts, nan=-1) for each in (found, expected)))
        assert found.accepted == expected.accepted
        for name in "logits", "hidden", "alpha", "switch_logits", "mixture", "evidence_logits":
            assert_near(getattr(found, name), getattr(expected, name))
        assert_near(found.heads, expected.heads)
        links = (each.heads["expressions"].score_links for each in (packed, network))
        assert_near(*(score(batch, expected.words) for score in links))
    for sentence, n in enumerate(lengths):
        assert_near(*(each.bracket_logits[sentence, :n, :n].triu() for each in (found, expected)))


@given(lengths=LENGTHS, seed=SEEDS)
def test_every_build_gives_the_same_bits(core, lengths, seed):
    network, batch = random_network(seed), random_batch(lengths, seed)
    with torch.inference_mode():
        builds = core, library.load(FOLDER / "baseline.bin")
        found, expected = (with_core(network, build)(batch) for build in builds)
    assert torch.equal(found.hidden, expected.hidden)
    assert torch.equal(found.heads["targets"], expected.heads["targets"])
