import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from scripts.datasets.vectors import compress
from spacy_adacomp.nn import Cell, check_cell
from spacy_adacomp.nn.cells import LSTMState, TreeLSTM
from spacy_adacomp.nn.compositions import Affine, Pool
from spacy_adacomp.nn.reference import compare, random_forest
from spacy_adacomp.nn.sweep import sweep
from spacy_adacomp.nn.switch import Switch, SwitchInput


class Matrix(NamedTuple):
    h: torch.Tensor
    m: torch.Tensor


class MatrixCell(Cell):
    def __init__(self):
        super().__init__(input_width=3, hidden_width=3)
        self.scale = torch.nn.Parameter(torch.rand(3))

    def leaf(self, inputs):
        return Matrix(inputs.tanh(), torch.diag_embed(inputs * self.scale))

    def forward(self, left, right):
        return Matrix((left.m @ right.h.unsqueeze(2)).squeeze(2).tanh(), (left.m + right.m) / 2)


def tree_lstm(update=None):
    return TreeLSTM(input_width=3, hidden_width=4, update=update or Pool(width=4, size=3, beta=2))


@pytest.mark.parametrize("cell", [tree_lstm(), tree_lstm(Affine(width=4)), MatrixCell()])
@given(lengths=st.lists(st.integers(1, 12), min_size=1, max_size=5), seed=st.integers(0, 999))
def test_values_and_gradients_equal_the_recursion(cell, lengths, seed):
    compare(cell, random_forest(lengths, seed), seed)


def test_one_call_for_each_height():
    cell, forest, calls = tree_lstm(), random_forest([9] * 50, 0), []
    cell.register_forward_hook(lambda _, children, parent: calls.append(len(parent.h)))
    sweep(forest, cell.leaf(torch.rand(450, 3)), cell)
    assert calls == forest.level_sizes[1:]
    assert len(calls) <= 8


def test_the_sweep_passes_gradcheck_and_agrees_without_gradients():
    cell, forest = tree_lstm().double(), random_forest([4, 1, 3], 1)
    inputs = torch.rand(8, 3, dtype=torch.double, requires_grad=True)

    def run(inputs):
        return sweep(forest, cell.leaf(inputs), cell)

    assert torch.autograd.gradcheck(run, inputs)
    tracked = run(inputs).h
    with torch.no_grad():
        torch.testing.assert_close(run(inputs).h, tracked, atol=1e-12, rtol=0)


def test_check_cell_catches_a_cell_that_mixes_rows():
    class Mixing(MatrixCell):
        def forward(self, left, right):
            return super().forward(left._replace(m=left.m - left.m.mean(dim=0)), right)

    check_cell(MatrixCell())
    with pytest.raises(ValueError, match="Mixing gives another result in a batch"):
        check_cell(Mixing())


def test_the_pool_is_dongs_equations_6_and_8():
    pool, children = Pool(width=2, size=3, beta=2.0), torch.rand(1, 4)
    w, b, s = (parameter.detach().numpy() for parameter in pool.parameters())
    x = children.numpy()[0]
    mixture = np.exp(2 * s @ x) / np.exp(2 * s @ x).sum()
    expected = sum(mixture[h] * (w @ x + b)[2 * h : 2 * h + 2] for h in range(3))
    assert pool(children)[0].tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("alpha", [0.0, 0.3, 1.0])
def test_the_switch_mixes_both_h_and_c(alpha):
    switch = Switch(hidden_width=2, switch_width=2, max_length=4, supervised=True, memory=None)
    left, right, composed = (LSTMState(*torch.rand(2, 1, 2)) for _ in range(3))
    blanks = (torch.zeros(1, width) for width in (2, 1, 2))
    known = SwitchInput(*blanks, fixed=torch.tensor([[alpha]]))
    state, _, _ = switch(left, right, composed, known)
    whole = switch.whole(torch.cat([left.h, right.h], dim=1))
    assert torch.allclose(state.h, alpha * whole.tanh() + (1 - alpha) * composed.h)
    assert torch.allclose(state.c, alpha * whole + (1 - alpha) * composed.c)


def test_the_word_table_keeps_vectors_close():
    vectors = torch.randn(600, 6, generator=torch.Generator().manual_seed(0))
    words = ["good", *(f"w{i}" for i in range(1, 600))]
    table = compress(words, vectors)
    assert (table(words) - vectors).square().mean() < 0.05
    assert torch.equal(table(["GOOOOD"]), table(["good"]))
    assert not table(["unlisted"]).any()


def test_the_network_imports_without_spacy():
    code = "import sys; sys.modules['spacy'] = None; import spacy_adacomp.nn.network"
    subprocess.run([sys.executable, "-c", code], check=True)
