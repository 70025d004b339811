"""Each part against its paper's equation, worked in NumPy, and the identities between models."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_adacomp.models.adagrad import AdaGrad, group_of
from spacy_adacomp.nn import check_cell
from spacy_adacomp.nn.batch import Batch, SentenceInput, Source
from spacy_adacomp.nn.cells import LSTMState, TreeLSTM
from spacy_adacomp.nn.compositions import TAGS, Affine, Bilinear, Pool
from spacy_adacomp.nn.encoders import Encoder
from spacy_adacomp.nn.network import TreeNetwork
from spacy_adacomp.nn.papers.sequences import LSTMEncoder, SequenceLSTM
from spacy_adacomp.nn.papers.tables import LookupTable, PhraseMemory
from spacy_adacomp.nn.papers.vector_cells import RNN, Average, BagOfWords, MatrixVectorRNN
from spacy_adacomp.nn.reference import random_forest
from spacy_adacomp.nn.sweep import sweep
from spacy_adacomp.nn.switch import Switch
from spacy_adacomp.trees.chart import Chart, Rank
from spacy_adacomp.trees.forest import Forest, as_rows
from spacy_adacomp.trees.given import given_forest

D = 3


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def weights(module):
    return {name: parameter.detach().numpy() for name, parameter in module.named_parameters()}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def assert_close(tensor, expected):
    np.testing.assert_allclose(tensor.detach().numpy(), expected, atol=1e-5)


def three_words(cell):
    """Random inputs for the tree ((0 1) 2), and the state of its root."""
    inputs = torch.randn(3, cell.input_width)
    first, second, third = (cell.leaf(row) for row in inputs.split(1))
    return inputs.numpy(), cell(cell(first, second), third)


def assert_composes(cell, compose):
    (a, b, c), root = three_words(cell)
    assert_close(root.h[0], compose(compose(a, b), c))


CELLS = {
    "average": lambda: Average(width=D),
    "mean": lambda: Average(width=D, by_words=True),
    "bag": lambda: BagOfWords(width=D),
    "rnn": lambda: RNN(update=Affine(width=D)),
    "rntn": lambda: RNN(update=Bilinear(width=D)),
    "mv-rnn": lambda: MatrixVectorRNN(width=D),
    "mixed": lambda: RNN(update=Pool(width=D, size=3, beta=2, tensors=2)),
    "max": lambda: RNN(update=Pool(width=D, size=3, beta="inf")),
    "tags": lambda: RNN(update=Pool(width=D, size=3, beta=2, tensors=1, tags=True)),
}


@pytest.mark.parametrize("name", CELLS)
def test_check_cell_passes(name):
    check_cell(CELLS[name]())


def test_vecavg_and_nbow():
    assert_composes(Average(width=D), lambda left, right: (left + right) / 2)
    inputs, root = three_words(Average(width=D, by_words=True))
    assert_close(root.h[0], inputs.mean(axis=0))
    inputs, root = three_words(BagOfWords(width=D))
    assert_close(root.h[0], np.tanh(inputs.sum(axis=0)))


def test_the_rnn_is_dongs_equation_3():
    cell = CELLS["rnn"]()
    w, b = weights(cell).values()
    assert_composes(cell, lambda *children: np.tanh(w @ np.concatenate(children) + b))


def test_the_rntn_is_dongs_equations_4_and_5():
    cell = CELLS["rntn"]()
    w, b, t = weights(cell).values()

    def compose(*children):
        x = np.concatenate(children)
        return np.tanh(np.array([x @ part @ x for part in t.reshape(D, 2 * D, 2 * D)]) + w @ x + b)

    assert_composes(cell, compose)


def test_the_mv_rnn_lets_each_matrix_act_on_the_other_vector():
    cell = CELLS["mv-rnn"]()
    w, b, w_m = weights(cell).values()

    def compose(left, right):
        (v_l, m_l), (v_r, m_r) = left, right
        return np.tanh(w @ np.concatenate([m_r @ v_l, m_l @ v_r]) + b), w_m @ np.vstack([m_l, m_r])

    inputs, root = three_words(cell)
    first, second, third = ((row[:D], np.eye(D) + row[D:].reshape(D, D)) for row in inputs)
    vector, matrix = compose(compose(first, second), third)
    assert_close(root.h[0], vector)
    assert_close(root.matrix[0], matrix)


def pooled(pool, x, features=()):
    """Dong's equations 1, 6, 7 and 8."""
    p = weights(pool)
    results = (p["functions.weight"] @ x + p["functions.bias"]).reshape(-1, D)
    tensors = p.get("tensor.weight", np.zeros(0)).reshape(-1, D, 2 * D, 2 * D)
    results[: len(tensors)] += np.einsum("i,hkij,j->hk", x, tensors, x)
    scores = p["selector.weight"] @ np.concatenate([x, *features])
    mixture = scores == scores.max() if pool.beta == math.inf else softmax(pool.beta * scores)
    return np.tanh(mixture @ results)


@pytest.mark.parametrize("beta", [0, 1, 2, "inf"])
@pytest.mark.parametrize("tensors", [0, 1, 4])
def test_adamc_is_dongs_equations_6_to_10(beta, tensors):
    pool = Pool(width=D, size=4, beta=beta, tensors=tensors)
    assert_composes(RNN(update=pool), lambda *children: pooled(pool, np.concatenate(children)))


def test_the_selector_alone_reads_the_tags_at_each_childs_edges():
    cell = CELLS["tags"]()
    inputs, root = three_words(cell)
    (a, b, c), (p, q, r) = inputs[:, :D], inputs[:, D:]
    assert len(p) == len(TAGS)
    left = pooled(cell.update, np.concatenate([a, b]), [p, p, q, q])
    assert_close(root.h[0], pooled(cell.update, np.concatenate([left, c]), [p, q, r, r]))


def test_max_picks_one_function_and_its_selector_learns_as_at_beta_1():
    hard, soft = Pool(width=D, size=4, beta="inf"), Pool(width=D, size=4, beta=1)
    soft.load_state_dict(hard.state_dict())
    children = torch.randn(5, 2 * D)
    assert torch.equal(hard.mixture(children), torch.eye(4)[soft.mixture(children).argmax(dim=1)])
    for pool in hard, soft:
        pool(children).sum().backward()
    assert hard.selector.weight.grad.abs().min() > 0
    assert torch.allclose(hard.selector.weight.grad, soft.selector.weight.grad, atol=1e-6)


@pytest.mark.parametrize(("plain", "tensors"), [(Affine, 0), (Bilinear, 1)])
def test_a_pool_of_one_is_the_plain_model(plain, tensors):
    pool, single = Pool(width=D, size=1, beta=2, tensors=tensors), plain(width=D)
    single.linear = pool.functions
    if tensors:
        single.tensor = pool.tensor
    children = torch.randn(5, 2 * D)
    assert torch.allclose(pool(children), single(children))


def test_a_zero_tensor_is_the_rnn():
    bilinear, affine, children = Bilinear(width=D), Affine(width=D), torch.randn(5, 2 * D)
    affine.linear = bilinear.linear
    assert not torch.allclose(bilinear(children), affine(children))
    torch.nn.init.zeros_(bilinear.tensor.weight)
    assert torch.equal(bilinear(children), affine(children))


def test_beta_0_is_the_mean_of_the_functions():
    pool, children = Pool(width=D, size=4, beta=0), torch.randn(5, 2 * D)
    mean = pool.functions(children).view(5, 4, D).mean(dim=1)
    assert torch.allclose(pool(children), mean, atol=1e-6)


@pytest.mark.parametrize("name", ["rnn", "rntn", "mv-rnn", "mixed"])
def test_dongs_models_start_at_the_mean_of_the_children(name):
    cell = CELLS[name]()
    network = TreeNetwork(
        encoder=Encoder(width=cell.input_width),
        cell=cell,
        switch=None,
        bracketer=None,
        init_range=1e-8,
    )
    network.finish_start(Source(None, []))
    inputs = torch.nn.functional.pad(torch.randn(2, D), (0, cell.input_width - D))
    parent = cell(*map(cell.leaf, inputs.split(1)))
    assert_close(parent.h[0], np.tanh(inputs[:, :D].mean(dim=0).numpy()))


def tree_lstm():
    return TreeLSTM(input_width=D, hidden_width=D, update=Affine(width=D))


def lstm_leaf(cell, x):
    p = weights(cell)
    update, i, o = np.split(p["word.weight"] @ x + p["word.bias"], 3)
    c = np.tanh(update) * sigmoid(i)
    return sigmoid(o) * np.tanh(c), c


def lstm_parent(cell, left, right):
    p, x = weights(cell), np.concatenate([left[0], right[0]])
    i, o, f_left, f_right = np.split(sigmoid(p["gates.weight"] @ x + p["gates.bias"]), 4)
    update = np.tanh(p["update.linear.weight"] @ x + p["update.linear.bias"])
    c = update * i + left[1] * f_left + right[1] * f_right
    return o * np.tanh(c), c


def test_the_tree_lstm_is_lius_equations_1_to_3():
    cell = tree_lstm()
    inputs, root = three_words(cell)
    first, second, third = (lstm_leaf(cell, x) for x in inputs)
    assert_close(torch.cat(root), lstm_parent(cell, lstm_parent(cell, first, second), third))


def paper_switch(memory=None, max_length=2):
    return Switch(
        hidden_width=D,
        switch_width=D,
        max_length=max_length,
        supervised=False,
        memory=memory,
        mix_cell=False,
        bias=False,
    )


def switch_over(switch, cell, forest, inputs, words=(), alpha=None):
    return switch.sweep(
        cell,
        forest,
        cell.leaf(inputs),
        words=words,
        candidates=np.full(len(forest), -1 if alpha is None else 0),
        recall=None,
        verdicts=np.array([] if alpha is None else [alpha], dtype=np.float32),
    )


@pytest.mark.parametrize("retrieves", [False, True])
def test_the_switch_is_lius_equations_5_to_8(retrieves):
    memory = PhraseMemory(width=D, min_count=1)
    memory.fill(["other words", "go bananas", "go bananas !"], rows := torch.randn(3, D))
    cell, switch = tree_lstm(), paper_switch(memory if retrieves else None)
    forest = Forest.grow(as_rows([(0, 3)]), lambda starts, ends: ends - 1)
    inputs = torch.randn(3, D)
    leaves = inputs[forest.starts[:3]]
    state, _, alphas, _ = switch_over(switch, cell, forest, leaves, ["Go", "bananas", "!"])

    p = weights(switch)
    left, right, last = (lstm_leaf(cell, x) for x in inputs.numpy())
    children = np.concatenate([left[0], right[0]])
    h_n = rows[1].numpy() if retrieves else np.tanh(p["whole.weight"] @ children + p["whole.bias"])
    alpha = sigmoid(p["output.weight"][0] @ np.tanh(p["hidden.weight"] @ [*children, *h_n]))
    h_c, c = lstm_parent(cell, left, right)
    root = lstm_parent(cell, (alpha * h_n + (1 - alpha) * h_c, c), last)
    assert_close(alphas, [0, 0, 0, alpha, 0])  # the root is over the length limit
    assert_close(torch.stack(state)[:, -1], root)


def test_alpha_0_is_the_model_without_a_switch():
    cell, forest, inputs = tree_lstm(), random_forest([5, 8], 0), torch.randn(13, D)
    plain = sweep(forest, cell.leaf(inputs), cell)
    closed = switch_over(paper_switch(max_length=4), cell, forest, inputs, alpha=0.0).state
    assert isinstance(closed, LSTMState) and all(map(torch.equal, closed, plain))
    assert not torch.allclose(switch_over(paper_switch(), cell, forest, inputs).state.h, plain.h)


def read(lstm, inputs):
    w, b, u = weights(lstm).values()
    h = c = np.zeros(u.shape[1])
    for x in inputs.numpy():
        update, i, o, f = np.split(w @ x + u @ h + b, 4)
        c = np.tanh(update) * sigmoid(i) + c * sigmoid(f)
        h = sigmoid(o) * np.tanh(c)
    return h


@given(lengths=st.lists(st.integers(1, 7), min_size=1, max_size=3), seed=st.integers(0, 99))
def test_a_sequence_model_reads_each_node_alone(lengths, seed):
    lstm = SequenceLSTM(input_width=D, hidden_width=2, bidirectional=True)
    forest, words = random_forest(lengths, seed), torch.randn(sum(lengths), D)
    expected = [
        [*read(lstm.rightward, words[start:end]), *read(lstm.leftward, words[start:end].flip(0))]
        for start, end in zip(forest.starts, forest.ends, strict=True)
    ]
    assert_close(lstm.read_spans(words, forest.spans).h, expected)


def test_the_hybrid_leaves_are_lius_equation_9():
    words, embedding = torch.randn(5, D), Encoder(width=D)
    embedding.forward = lambda batch: words
    encoder = LSTMEncoder(embedding=embedding, hidden_width=2)
    states = encoder(Batch.of([SentenceInput(["a", "b"], []), SentenceInput(["c", "d", "e"], [])]))
    prefixes = [(0, 1), (0, 2), (2, 3), (2, 4), (2, 5)]
    assert_close(states, [read(encoder.lstm, words[start:end]) for start, end in prefixes])


def test_adagrad_minimises_dongs_equation_11_by_group_and_leaves_unused_rows():
    table, layer = LookupTable(width=2), torch.nn.Linear(2, 1, bias=False)
    table.fill(["used", "unused"], torch.randn(2, 2))
    parameters = {"encoder.table.rows": table.rows, "classifier.weight": layer.weight}
    optimizer = AdaGrad(0.1, {"tables": 0.3, "classifier": 0.02}, table_scale=0.5, initial_sum=0.1)
    (row, unused), (u,) = (parameter.detach().numpy().copy() for parameter in parameters.values())
    row_sum = u_sum = 0.1
    for _ in range(3):
        layer(table(table.find(["used", "Used", "unknown"]))).sum().backward()
        optimizer.step(0, parameters)
        d_row, d_u = 2 * u + 2 * 0.3 * row, 2 * row + 2 * 0.02 * u
        row_sum, u_sum = row_sum + d_row**2, u_sum + d_u**2
        row, u = row - 0.05 * d_row / np.sqrt(row_sum), u - 0.1 * d_u / np.sqrt(u_sum)
    assert_close(table.rows, [row, unused])
    assert_close(layer.weight, [u])


@pytest.mark.parametrize("name", ["rntn", "mixed"])
def test_only_a_tensor_steps_at_tensor_scale(name):
    parameters = dict(CELLS[name]().named_parameters(prefix="cell"))
    before = {key: parameter.detach().clone() for key, parameter in parameters.items()}
    sum(parameter.sum() for parameter in parameters.values()).backward()
    AdaGrad(0.5, tensor_scale=0.1).step(0, parameters)
    for key, parameter in parameters.items():
        assert_close(before[key] - parameter, 0.05 if key == "cell.update.tensor.weight" else 0.5)


def test_each_parameter_has_its_group():
    network = TreeNetwork(
        encoder=Encoder(width=D),
        cell=CELLS["mixed"](),
        switch=paper_switch(PhraseMemory(width=D, min_count=1)),
        bracketer=None,
    )
    assert [(name, group_of(name)) for name, _ in network.named_parameters()] == [
        ("cell.update.functions.weight", "composition"),
        ("cell.update.functions.bias", "composition"),
        ("cell.update.selector.weight", "selector"),
        ("cell.update.tensor.weight", "composition"),
        ("switch.memory.rows", "tables"),
        ("switch.hidden.weight", "selector"),
        ("switch.output.weight", "selector"),
        ("classifier.weight", "classifier"),
        ("classifier.bias", "classifier"),
    ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Pool(width=D, size=2, beta=-1), "beta >= 0"),
        (lambda: Pool(width=D, size=2, beta=math.nan), "beta >= 0"),
        (lambda: Pool(width=D, size=2, beta=1, tensors=3), "cannot have tensors=3"),
        (lambda: TreeLSTM(input_width=D, hidden_width=D, update=CELLS["tags"]().update), "RNN"),
        (lambda: paper_switch(PhraseMemory(width=D + 1, min_count=1)), "its memory has 4"),
        (lambda: LSTMEncoder(embedding=Encoder(), hidden_width=D), "a set width"),
        (lambda: AdaGrad(l2={"words": 0.1}), "tables, composition, selector, classifier"),
        (lambda: AdaGrad(l2=-1), "from 0 up"),
        (
            lambda: TreeNetwork(
                encoder=Encoder(width=D),
                cell=SequenceLSTM(input_width=D, hidden_width=D, bidirectional=False),
                switch=paper_switch(),
                bracketer=None,
            ),
            "`switch` must be null",
        ),
    ],
)
def test_parts_that_do_not_fit_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@given(lengths=st.lists(st.integers(1, 9), min_size=1, max_size=4), seed=st.integers(0, 999))
def test_given_trees_are_those_that_the_chart_finds(lengths, seed):
    trees, lengths = random_forest(lengths, seed), np.array(lengths)
    brackets = np.stack([trees.starts, trees.ends], axis=1)
    roots = brackets[[*trees.roots, seed % len(trees)]]
    scores = np.random.default_rng(seed).random((len(lengths), 9, 9))
    keep = np.pad(brackets, [(0, 0), (0, 1)], constant_values=Rank.BRACKET)
    decoded = Forest.grow(roots, Chart(scores, lengths, keep).split)
    found = given_forest(roots, lengths, brackets[trees.n_leaves :])
    assert all(np.array_equal(value, vars(decoded)[name]) for name, value in vars(found).items())


@given(lengths=st.lists(st.integers(1, 9), min_size=1, max_size=4), seed=st.integers(0, 999))
def test_whole_sentences_get_the_same_nodes_in_the_same_levels(lengths, seed):
    def described(forest):
        spans = list(zip(forest.starts, forest.ends, forest.trees, strict=True))
        heights = np.repeat(range(len(forest.level_sizes)), forest.level_sizes)
        children = [[]] * forest.n_leaves + [[spans[a], spans[b]] for a, b in forest.children]
        return sorted(zip(spans, heights, children, strict=True)), [spans[r] for r in forest.roots]

    trees = random_forest(lengths, seed)
    brackets = np.stack([trees.starts, trees.ends], axis=1)
    inner = np.setdiff1d(range(trees.n_leaves, len(trees)), trees.roots).astype(int)
    found = given_forest(brackets[trees.roots], np.array(lengths), brackets[inner])
    assert described(found) == described(trees)


@pytest.mark.parametrize(
    ("brackets", "root"),
    [
        ([(0, 2)], (0, 4)),  # one is missing
        ([(0, 2), (1, 3)], (0, 4)),  # as many as a tree has, but they cross
        ([(0, 2), (2, 4), (1, 3)], (0, 4)),  # a tree, and one that crosses it
        ([(0, 2), (2, 4)], (1, 4)),  # the root is no node
    ],
)
def test_anything_but_a_whole_tree_is_left_to_the_chart(brackets, root):
    assert given_forest(as_rows([root]), np.array([4]), as_rows(brackets)) is None
