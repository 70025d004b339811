"""The component's options, checked when it is added."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..nn.devices import DEVICE_NAME, DEVICE_NAMES, MissingDevice, find_device
from ..parsers.protocol import Parser

CHANGE_DEVICE = 'Change adacomp\'s `device` setting to "cpu" or null.'


@dataclass(frozen=True)
class Settings:
    """Each is described in docs/api.md."""

    parser: Parser
    prefix: str
    spans_key: str
    idiom_threshold: float
    idioms_file: str | None
    read_idioms_file: Callable[[str], list[dict[str, Any]]]
    unlisted_idioms: bool
    force_idioms: bool | None
    score_spans: list[str]
    label_values: dict[str, float] | None
    store_vectors: bool
    device: str | None
    mixed_precision: bool
    loss_weights: dict[str, float]

    def __post_init__(self) -> None:
        self._require(
            "parser",
            isinstance(self.parser, Parser),
            "a spacy_adacomp.Parser: a callable with a `force_idioms` attribute",
        )
        self._require(
            "prefix",
            not self.prefix or self.prefix.isidentifier(),
            "letters, digits and underscores, not starting with a digit",
        )
        self._require("spans_key", bool(self.spans_key), "a string that is not empty")
        self._require("idiom_threshold", 0 < self.idiom_threshold <= 1, "over 0 and at most 1")
        self._require(
            "score_spans",
            self.prefix + self.spans_key not in self.score_spans,
            '"ents", "noun_chunks" or keys of doc.spans other than our own',
        )
        self._require(
            "label_values",
            self.label_values is None
            or (len(self.label_values) > 1 and all(map(math.isfinite, self.label_values.values()))),
            "null, or a finite number for each of two or more labels",
        )
        self._require(
            "device",
            self.device is None or bool(DEVICE_NAME.fullmatch(self.device)),
            f"null, {DEVICE_NAMES}",
        )

    def check_loss_weights(self, parts: Collection[str]) -> None:
        """`parts` are those of the model's heads."""
        self._require(
            "loss_weights",
            all(name in parts and value >= 0 for name, value in self.loss_weights.items()),
            f"numbers from 0 up for any of {', '.join(parts)}",
        )

    def check_machine(self) -> None:
        """Raise if this machine lacks a file or a GPU that the settings name."""
        self._require(
            "idioms_file",
            self.idioms_file is None or Path(self.idioms_file).exists(),
            "null or the path of a JSONL file that exists",
        )
        if self.device is not None:
            try:
                find_device(self.device)
            except MissingDevice as error:
                raise MissingDevice(f"{error} {CHANGE_DEVICE}") from None

    def _require(self, name: str, condition: bool, allowed: str) -> None:
        if not condition:
            raise ValueError(
                f"The adacomp setting `{name}` must be {allowed}, but got {getattr(self, name)!r}."
            )


def values_in_order(labels: list[str], mapping: Mapping[str, float] | None) -> list[float] | None:
    """The number for each label, or None if there is no mapping."""
    if mapping is None:
        return None
    if set(mapping) != set(labels):
        raise ValueError(
            f"`label_values` must give a number for each of the model's labels {labels}, "
            f"but it names {list(mapping)}."
        )
    return [float(mapping[label]) for label in labels]
