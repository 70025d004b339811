"""The default parser."""

from collections.abc import Sequence

from spacy.tokens import Span


class BuiltinParser:
    """Fixes no brackets, which leaves the whole tree to the model's span scorer."""

    force_idioms = True

    def __call__(self, sentences: Sequence[Span]) -> list[list[Span]]:
        return [[] for _ in sentences]
