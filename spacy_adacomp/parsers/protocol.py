"""What a parser must do."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

from spacy.tokens import Span


@runtime_checkable
class Parser(Protocol):
    """Supplies brackets to keep. The model's own decoder makes a binary tree of them."""

    #: The default of `force_idioms`: whether an idiom may break this parser's brackets.
    force_idioms: bool

    def __call__(self, sentences: Sequence[Span]) -> Iterable[Iterable[Span]]:
        """For each sentence, any number of its constituents, with categories as labels."""
        ...
