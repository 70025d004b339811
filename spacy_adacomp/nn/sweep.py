"""The engine: run a cell over a forest, one call for each height."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..trees.forest import Forest, Ints
from .cells import State
from .fused import fuse
from .store import Store
from .tensors import send


class Revision(NamedTuple):
    """A second step for some phrases, before their parents are composed."""

    nodes: Ints  # in rising order
    #: From a part of `nodes`, and their left, right and composed states, to their new states.
    revise: Callable[[slice, Any, Any, Any], Any]


def sweep(
    forest: Forest,
    leaves: State,
    compose: Callable[[State, State], State],
    revision: Revision | None = None,
) -> State:
    """The state of every node, in the forest's numbering.

    Args:
        leaves: The states of the forest's first level.
        compose: Called once for each further level, from the lowest up. In training, a cell
            that has a fused form is not called: that form runs in its place.
    """
    store, device = Store(leaves, len(forest)), leaves[0].device
    edges = list(accumulate(forest.level_sizes))
    levels = [slice(*pair) for pair in pairwise(edges)]
    run = fuse(compose, store, forest) or _by_level(compose, store, forest)
    done = 0
    if revision is not None:
        nodes = revision.nodes
        family = send(np.vstack([forest.children[nodes - forest.n_leaves].T, nodes]), device)
        for height, (first, end) in enumerate(pairwise(np.searchsorted(nodes, edges).tolist()), 1):
            if first < end:
                run(levels[done:height])
                done, rows = height, family[:, first:end].unbind()
                store.write(rows[2], revision.revise(slice(first, end), *store.read(*rows)))
    if levels[done:]:
        run(levels[done:])
    return store.finish()


def _by_level(
    compose: Callable[[State, State], State], store: Store[State], forest: Forest
) -> Callable[[list[slice]], None]:
    left, right = send(forest.children.T.copy(), store.token.device)

    def run(levels: list[slice]) -> None:
        for level in levels:
            phrases = slice(level.start - forest.n_leaves, level.stop - forest.n_leaves)
            store.write(level, compose(*store.read(left[phrases], right[phrases])))

    return run
