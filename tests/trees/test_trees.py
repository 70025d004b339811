from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_adacomp.nn.reference import random_forest
from spacy_adacomp.text.words import MAX_WORDS
from spacy_adacomp.trees.brackets import Bracket, prune, read_trees
from spacy_adacomp.trees.chart import Chart, Rank, crossing_mask
from spacy_adacomp.trees.forest import Forest, as_rows

SEEDS = st.integers(0, 2**32 - 1)


def all_trees(start, end):
    if end - start == 1:
        return [frozenset()]
    return [
        left | right | {(start, end)}
        for middle in range(start + 1, end)
        for left, right in product(all_trees(start, middle), all_trees(middle, end))
    ]


def decode(scores, lengths, keep=()):
    lengths = np.array(lengths)
    roots = np.stack([lengths.cumsum() - lengths, lengths.cumsum()], axis=1)
    forest = Forest.grow(roots, Chart(scores, lengths, as_rows(keep, 3)).split)
    spans = zip(forest.starts.tolist(), forest.ends.tolist(), strict=True)
    return {(start, end) for start, end in spans if end - start > 1}


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), SEEDS)
def test_a_forest_is_numbered_by_height(lengths, seed):
    forest = random_forest(lengths, seed)
    assert len(forest) == 2 * sum(lengths) - len(lengths)
    heights = np.repeat(np.arange(len(forest.level_sizes)), forest.level_sizes)
    left, right = forest.children.T
    parents = slice(forest.n_leaves, None)
    assert (heights[parents] == np.maximum(heights[left], heights[right]) + 1).all()
    assert (forest.starts[left] == forest.starts[parents]).all()
    assert (forest.ends[left] == forest.starts[right]).all()
    assert (forest.ends[right] == forest.ends[parents]).all()
    assert (forest.ends - forest.starts)[forest.roots].tolist() == lengths


@given(st.lists(st.integers(1, 7), min_size=1, max_size=3), SEEDS)
def test_the_chart_agrees_with_brute_force(lengths, seed):
    scores = np.random.default_rng(seed).random((len(lengths), max(lengths), max(lengths)))
    expected, offset = set(), 0
    for own, length in zip(scores, lengths, strict=True):
        best = max(all_trees(0, length), key=lambda t, own=own: sum(own[a, b - 1] for a, b in t))
        expected |= {(offset + start, offset + end) for start, end in best}
        offset += length
    assert decode(scores, lengths) == expected


@given(SEEDS)
def test_given_spans_are_kept_whatever_the_scores(seed):
    forest = random_forest([20], seed)
    spans = {(a, b) for a, b in zip(forest.starts, forest.ends, strict=True) if b - a > 1}
    scores = np.random.default_rng(seed).random((1, 20, 20))
    assert decode(scores, [20], [(*span, Rank.BRACKET) for span in spans]) == spans


@pytest.mark.parametrize(("rank", "kept"), [(Rank.IDIOM, False), (Rank.FORCED_IDIOM, True)])
def test_the_higher_rank_wins_a_crossing(rank, kept):
    brackets = [(0, end, Rank.BRACKET) for end in range(2, MAX_WORDS)]
    tree = decode(np.zeros((1, MAX_WORDS, MAX_WORDS)), [MAX_WORDS], [*brackets, (1, 100, rank)])
    assert ((1, 100) in tree) == kept


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 6), st.integers(0, 6)), max_size=8))
def test_the_crossing_mask_agrees_with_brute_force(drawn):
    brackets = [(sentence, *sorted(words)) for sentence, *words in drawn]
    mask = crossing_mask(as_rows(brackets, 3), 3, 7)
    for sentence, first, last in product(range(3), range(7), range(7)):
        edges = [(a, b) for number, a, b in brackets if number == sentence]
        crosses = any(a < first <= b < last or first < a <= last < b for a, b in edges)
        assert mask[sentence, first, last] == crosses


def test_reading_and_pruning():
    first, second = read_trees("(3 (2 a\u00a0b) (4 c))\n\n( (S (-NONE- *)\n (V go)))")
    assert first.words == ["a\u00a0b", "c"]
    assert first.brackets == [Bracket(0, 2, "3"), Bracket(0, 1, "2"), Bracket(1, 2, "4")]
    assert second.line == 3
    pruned = prune(second, frozenset({"-NONE-"}))
    assert (pruned.words, [b.label for b in pruned.brackets]) == (["go"], [None, "S", "V"])


@pytest.mark.parametrize(
    ("text", "message"),
    [("(2 a)\n(2 (2 b)", "line 2.*lacks 1"), ("(2 a))", "expected '\\('"), ("(2 )", "no word")],
)
def test_bad_brackets_name_their_line(text, message):
    with pytest.raises(ValueError, match=message):
        list(read_trees(text))


def test_a_deep_tree_needs_no_recursion():
    (tree,) = read_trees("(2 a " * 5000 + ")" * 5000)
    assert len(tree.words) == 5000
