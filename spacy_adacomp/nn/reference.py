"""The slow, obviously right way to run a cell, and a check of the engine against it."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..trees.forest import Forest, Ints
from .cells import Cell, State
from .sweep import sweep


def recurse(cell: Cell[State], forest: Forest, inputs: Tensor) -> State:
    """What `sweep` computes, one node at a time. `inputs` has a row for each leaf."""
    states: dict[int, Any] = {}

    def visit(node: int) -> State:
        if node < forest.n_leaves:
            states[node] = cell.leaf(inputs[node : node + 1])
        else:
            left, right = forest.children[node - forest.n_leaves].tolist()
            states[node] = cell(visit(left), visit(right))
        return states[node]

    for root in forest.roots.tolist():
        visit(root)
    fields = zip(*(states[node] for node in range(len(forest))), strict=True)
    return type(states[0])(*map(torch.cat, fields))


def random_forest(lengths: list[int], seed: int) -> Forest:
    """One tree of a random shape for each length."""
    generator = np.random.default_rng(seed)

    def split(starts: Ints, ends: Ints) -> Ints:
        return generator.integers(starts + 1, ends)

    ends = np.cumsum(lengths)
    return Forest.grow(np.stack([ends - lengths, ends], axis=1), split)


def compare(cell: Cell[Any], forest: Forest, seed: int) -> None:
    """Raise unless the engine and the recursion agree on this forest."""
    cell = copy.deepcopy(cell).cpu().double().eval()
    generator = torch.Generator().manual_seed(seed)
    inputs = torch.randn(forest.n_leaves, cell.input_width, generator=generator).double()
    sources = {"the inputs": inputs.requires_grad_()}
    sources |= {name: p for name, p in cell.named_parameters() if p.requires_grad}

    leaves = cell.leaf(inputs)
    if "h" not in getattr(leaves, "_fields", ()):
        raise TypeError(f"A state must be a named tuple with a field h, not {type(leaves)}.")
    if leaves.h.shape != (shape := (forest.n_leaves, cell.hidden_width)):
        raise ValueError(f"Expected h of shape {shape}, but got {tuple(leaves.h.shape)}.")

    results = []
    weights = torch.randn(len(forest), cell.hidden_width, generator=generator).double()
    for state in sweep(forest, leaves, cell), recurse(cell, forest, inputs):
        loss = (state.h * weights).sum()
        gradients = torch.autograd.grad(loss, list(sources.values()), materialize_grads=True)
        named = zip(sources, gradients, strict=True)
        results.append(state._asdict() | {f"the gradient of {name}": g for name, g in named})
    batched, single = results
    for name in batched:
        if not torch.allclose(batched[name], single[name], rtol=1e-6, atol=1e-8):
            raise ValueError(
                f"{type(cell).__name__} gives another result in a batch than node by node: "
                f"{name} differs by up to {(batched[name] - single[name]).abs().max():.3g}. "
                "Each row of a state must depend only on the same row of the children."
            )


def check_cell(cell: Cell[Any], *, seed: int = 0) -> None:
    """Compare a cell's batched values and gradients with a plain recursion.

    Raises a ValueError that names what differs, as for a cell that mixes rows.
    The cell itself is left as it was.
    """
    with torch.enable_grad():
        compare(cell, random_forest([1, 2, 3, 5, 8, 13], seed), seed)
