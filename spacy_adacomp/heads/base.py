"""What a head must provide."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from statistics import fmean
from typing import Any, ClassVar

from spacy.training import Example
from torch import Tensor, nn

from ..nn.batch import Batch, Candidate
from ..nn.network import Output
from ..trees.span_table import SpanTable
from .gold import GoldSpan
from .texts import TextArrays, TrainingText


class Placement(Enum):
    """What a gold span asks of the trees in training."""

    NODE = auto()  # its sentence is composed, with the span as a node
    BRACKET = auto()  # the span is a node if its sentence is composed for some other gold
    ROOT = auto()  # the span is composed on a tree of its own
    WORDS = auto()  # its sentence is composed, and the span need be no node
    ENCODER = auto()  # it needs no tree at all


class Head(nn.Module):
    """One kind of output. A config adds one as `[components.adacomp.model.heads.NAME]`.

    The layers of an added head run last, and its result is `output.heads[self.name]`. The
    built-in heads have theirs inside the network's steps, which depend on them.

    An added head takes no part until it has weights: saved ones, or random ones from the first
    training step that has gold for it. So a model never reports what it was not taught.
    """

    #: Its key in the config.
    name: str
    #: The key of a reference's `doc.spans` that has its gold.
    gold_key: ClassVar[str]
    #: The entry of that span group's `attrs` that has a number for each span, if any.
    value_key: ClassVar[str | None] = None
    placement: ClassVar[Placement] = Placement.NODE
    #: The parts of its loss, with their weights unless the `loss_weights` setting has others.
    loss_weights: ClassVar[Mapping[str, float]]
    #: The columns that a Doc with no words gets too, so that its getters can tell that it ran.
    blank_columns: ClassVar[Sequence[str]] = ()

    def build(self, *, word_width: int, node_width: int) -> None:
        """Make the layers whose shapes follow from those of `output.words` and `output.hidden`."""

    def forward(self, batch: Batch, output: Output) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define forward(batch, output).")

    def suggest(self, batch: Batch, words: Tensor) -> list[Candidate]:
        """Expressions outside the inventory, from the encoder's vectors. Each gets a tree."""
        return []

    def read_gold(self, spans: Sequence[GoldSpan], text: TrainingText) -> SpanTable:
        """One text's gold as numbers. The result may be kept, so it must not be random."""
        raise NotImplementedError(f"{type(self).__name__} must define read_gold(spans, text).")

    def before_step(self, texts: TextArrays, loss_weights: Mapping[str, float]) -> None:
        """Change the texts of one training step, as by drawing noise."""

    def get_loss(self, batch: Batch, output: Output, gold: SpanTable) -> dict[str, Tensor]:
        """Each part of its loss, summed over the batch."""
        raise NotImplementedError(f"{type(self).__name__} must define get_loss(...).")

    def columns(self, output: Output) -> dict[str, Tensor]:
        """What to store on the Doc. Each tensor has a row for each node."""
        return {}

    def score(self, examples: Sequence[Example], prefix: str) -> dict[str, Any]:
        """Its scores for `nlp.evaluate`, from what is stored on the predicted Docs."""
        return {}


def mean_outcomes(
    outcomes: Iterable[tuple[str, bool]], names: Iterable[str]
) -> dict[str, float | None]:
    """For each name, the share of its outcomes that are true. None if it has none."""
    by_name: dict[str, list[bool]] = {name: [] for name in names}
    for name, outcome in outcomes:
        by_name[name].append(outcome)
    return {name: fmean(found) if found else None for name, found in by_name.items()}
