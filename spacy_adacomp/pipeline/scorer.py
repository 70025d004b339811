"""Scores for `nlp.evaluate`, from the predicted Docs' own sentences and trees."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.training import Example

from ..heads import Head
from ..heads.brackets import BracketHead
from ..heads.idioms import IdiomHead
from ..heads.sentiment import SentimentHead


def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_examples


def score_examples(
    examples: Iterable[Example], *, prefix: str = "", heads: Sequence[Head] = (), **_: Any
) -> dict[str, Any]:
    """Each head's scores, by default the built-in ones'. A score is None without gold for it."""
    examples = list(examples)
    scores: dict[str, Any] = {}
    for head in heads or (SentimentHead(), IdiomHead(), BracketHead()):
        scores |= head.score(examples, prefix)
    return scores
