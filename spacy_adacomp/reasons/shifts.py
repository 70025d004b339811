"""Where the polarity turns, and the words that turn it. docs/aspects.md gives the rules."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..sentiment_scale import polarity
from .clauses import ScoredNode, ScoredTree, scored_trees
from .cues import CONCESSIONS, CONTRASTS


class Shift(NamedTuple):
    """A phrase in which the polarity turns, and the words in it that turn it."""

    phrase: Span
    trigger: Span


Turn = tuple[ScoredNode, range]


def _negations(tree: ScoredTree) -> Iterator[Turn]:
    """A negator, where the opinion after it is gone from the phrase that has both."""
    for clause in tree.clauses:
        for index in tree.negators(clause[:-1]):
            negated = tree.verdict(range(index + 1, clause.stop))
            phrase = negated.over(range(index, index + 1))
            if polarity(negated.sentiment) not in (0, polarity(phrase.sentiment)):
                yield phrase, range(index, index + 1)


def _contrasts(tree: ScoredTree, previous: float) -> Iterator[Turn]:
    """A word like "but", where the nearest opinions on its two sides are opposite."""
    opinions = [(clause, tree.verdict(clause)) for clause in tree.clauses]
    opinions = [(clause, node) for clause, node in opinions if polarity(node.sentiment)]
    for index in tree.find(CONTRASTS, tree.root.words):
        trigger = range(index, index + 1)
        before = [node for clause, node in opinions if clause.stop <= index]
        after = [node for clause, node in opinions if clause.start > index]
        if before:
            sides = before[-1:] + after[:1]
        elif tree.words[index] in CONCESSIONS:  # "Although A, B"
            sides = after[:2]
        else:  # "A. However, B"
            if after and polarity(previous) == -polarity(after[0].sentiment):
                yield after[0].over(trigger), trigger
            continue
        if len(sides) == 2 and sides[0].sentiment * sides[1].sentiment < 0:
            yield sides[0].over(sides[1].words).over(trigger), trigger


def _idioms(tree: ScoredTree) -> Iterator[Turn]:
    """An idiom whose polarity is not that of its strongest word."""
    for idiom in tree.idioms:
        literal = max((tree.leaves[index] for index in idiom.words), key=lambda n: n.strength)
        if polarity(idiom.sentiment) != polarity(literal.sentiment):
            yield idiom, idiom.words


def sentiment_shifts(doc: Doc, prefix: str) -> list[Shift] | None:
    if (trees := scored_trees(doc, prefix)) is None:
        return None
    shifts, previous = [], 0.0
    for tree in trees:
        turns = [*_negations(tree), *_contrasts(tree, previous), *_idioms(tree)]
        for node, trigger in sorted(turns, key=lambda turn: turn[1].start):
            if phrase := node.span(doc):
                shifts.append(Shift(phrase, tree.span(doc, trigger)))
        previous = tree.root.sentiment
    return shifts
