"""Each fast path against the plain one."""

import numpy as np
import pytest
import torch
from conftest import make_nlp
from hypothesis import given
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_adacomp.models.word_vectors import WordVectors
from spacy_adacomp.nn import check_cell, fused
from spacy_adacomp.nn.batch import Batch, SentenceInput, Source
from spacy_adacomp.nn.cells import LSTMState, TreeLSTM
from spacy_adacomp.nn.compositions import Affine, Bilinear, Pool
from spacy_adacomp.nn.embedding import WordEmbedding
from spacy_adacomp.nn.encoders import BiLSTMEncoder, group_by_length
from spacy_adacomp.nn.network import TreeNetwork
from spacy_adacomp.nn.reference import random_forest
from spacy_adacomp.nn.sweep import Revision, sweep
from spacy_adacomp.pipeline import inputs
from spacy_adacomp.results.doc_scores import DocScores

SENTENCES = st.lists(st.lists(st.sampled_from("abcdE"), min_size=1, max_size=9), min_size=1)
TEXT = "Mum hit the roof. <b>The soup</b> was not very good, but the bread was a piece of cake!"


def tree_lstm(update=None):
    return TreeLSTM(input_width=3, hidden_width=4, update=update or Pool(width=4, size=3, beta=2))


def batch_of(sentences, source=None):
    return Batch.of([SentenceInput(words, [(0, len(words))]) for words in sentences], source=source)


@pytest.mark.parametrize(
    ("update", "fuses"),
    [
        (Affine(width=4), True),
        (Pool(width=4, size=1, beta=2), True),
        (Pool(width=4, size=4, beta=0), True),
        (Pool(width=4, size=3, beta="inf"), False),
        (Pool(width=4, size=3, beta=2, tensors=1), False),
        (Bilinear(width=4), False),
    ],
)
def test_the_fused_cell_runs_where_it_is_the_same_function(update, fuses):
    cell = tree_lstm(update)
    assert fused.can_fuse(cell) == fuses
    check_cell(cell)


def test_a_subclass_of_the_tree_lstm_keeps_its_own_forward():
    class Leftmost(TreeLSTM):
        def forward(self, left, right):
            return left

    cell = Leftmost(input_width=3, hidden_width=4, update=Affine(width=4))
    state = sweep(forest := random_forest([5], 0), cell.leaf(torch.rand(5, 3)), cell)
    first_word = np.flatnonzero(forest.starts == 0)[0]
    assert torch.equal(state.h[forest.roots[0]], state.h[first_word])


@pytest.mark.parametrize("cell", [tree_lstm().double(), tree_lstm(Affine(width=4)).double()])
@given(lengths=st.lists(st.integers(1, 12), min_size=1, max_size=4), seed=st.integers(0, 999))
def test_revised_nodes_equal_a_loop_over_nodes_fused_or_not(cell, lengths, seed):
    forest, random = random_forest(lengths, seed), np.random.default_rng(seed)
    nodes = forest.n_leaves + np.flatnonzero(random.random(len(forest.children)) < 0.3)
    inputs = torch.tensor(random.normal(size=(forest.n_leaves, 3)), requires_grad=True)
    shares, weights = (torch.tensor(random.random((n, 4))) for n in (len(nodes), len(forest)))

    def revise(part, left, right, composed):
        return LSTMState(shares[part] * left.h + composed.h, right.c * composed.c)

    def outcome(h):
        wanted = [inputs, *cell.parameters()]
        return [h, *torch.autograd.grad((h * weights).sum(), wanted, materialize_grads=True)]

    states = [cell.leaf(row) for row in inputs.split(1)]
    for node, (left, right) in enumerate(forest.children.tolist(), forest.n_leaves):
        states.append(cell(states[left], states[right]))
        if node in nodes:
            states[node] = revise(nodes == node, states[left], states[right], states[node])
    expected = outcome(torch.cat([state.h for state in states]))
    for compose in cell, cell.forward:
        state = sweep(forest, cell.leaf(inputs), compose, Revision(nodes, revise))
        torch.testing.assert_close(outcome(state.h), expected)
        with torch.no_grad():
            state = sweep(forest, cell.leaf(inputs), compose, Revision(nodes, revise))
        torch.testing.assert_close(state.h, expected[0])


@given(sentences=SENTENCES)
def test_equal_words_share_a_leaf_with_no_change_in_values_or_gradients(sentences):
    class Unshared(WordVectors):
        is_context_free = False

    outcomes, source = [], Source(Vocab(), [], [list("abcE")])
    for encoder in WordVectors, Unshared:
        torch.manual_seed(0)
        parts = {"encoder": encoder(width=3), "cell": tree_lstm()}
        network = TreeNetwork(**parts, switch=None, bracketer=None)
        network.start_encoder(source)
        network.classifier.start(2)
        logits = network.double()(batch_of(sentences, source)).logits
        gradients = torch.autograd.grad(
            logits.square().sum(), [network.encoder.table.rows, network.cell.word.weight]
        )
        outcomes.append([logits, *(gradient.to_dense() for gradient in gradients)])
    torch.testing.assert_close(*outcomes)


def test_dropout_keeps_equal_words_apart():
    encoder = WordVectors(width=3)
    encoder.dropout.p = 0.5
    assert encoder.eval().is_context_free and not encoder.train().is_context_free


def test_a_stored_row_is_the_one_that_the_long_way_finds(monkeypatch):
    nlp = make_nlp()
    doc = nlp(TEXT)
    spans = [doc[start:end] for start in range(len(doc)) for end in range(start, start + 4)]

    def read():
        return [(span._.sentiment, span._.sentiment_probs) for span in spans]

    short = read()
    monkeypatch.setattr(DocScores, "stored", lambda *_: None)
    assert read() == short


def test_one_huge_doc_among_tiny_ones_pads_nothing(monkeypatch):
    nlp, batches = make_nlp(), []
    network = nlp.get_pipe("adacomp").state.shim.network
    network.register_forward_pre_hook(lambda _, inputs: batches.append(inputs[0]))
    monkeypatch.setattr(inputs, "BATCH_WORDS", 400)
    list(nlp.pipe(["Fine."] * 100 + ["very " * 1280] + ["Awful."] * 100))
    assert max(batch.grid.size for batch in batches) <= 400
    assert sum(batch.grid.size for batch in batches) == 400 + 1280


def test_sentences_that_run_in_groups_get_the_states_that_they_have_alone():
    torch.manual_seed(0)
    embedding = WordEmbedding(width=4, vector_width=3, hash_rows=50, hash_width=4, word_dropout=0)
    encoder = BiLSTMEncoder(embedding=embedding, hidden_width=3, depth=2)
    lengths = np.array([2] * 60 + [120] + [3] * 60 + [30] * 8)
    assert len(group_by_length(np.argsort(lengths), lengths)) > 1
    draw = np.random.default_rng(0)
    sentences = [SentenceInput(draw.choice(list("abcdE"), n).tolist()) for n in lengths]
    alone = torch.cat([encoder(Batch.of([sentence])) for sentence in sentences])
    torch.testing.assert_close(encoder(Batch.of(sentences)), alone)
