"""A corpus's annotations as one web page."""

import re
from collections.abc import Mapping
from typing import Any

from ..io.annotations import as_string
from .scale import Scale, Shade, diverging
from .summary import Summary
from .templating import fill
from .wording import folded

#: These bound the memory: the number of groups, and the keys in each tally.
MOST_GROUPS = 200
_CAPACITY, _GROUP_CAPACITY = 50_000, 1_000


class Report:
    """Add annotations, and then make the page.

    Args:
        name: Of the corpus, for the title.
        column: The name of the column that gives each text's group, if there is one.
    """

    def __init__(self, name: str, column: str | None = None) -> None:
        self.name, self.column = name, column
        self.overall = Summary(_CAPACITY)
        self.groups: dict[str, Summary] = {}
        self._spellings: dict[str, str] = {}  # "north" joins the group "North"
        #: The rows that are left out. The caller counts those that it could not read.
        self.n_failed = self.n_empty = self.n_unreadable = 0

    def add(self, annotation: Mapping[str, Any], group: object = None) -> None:
        if annotation["error"] is not None:
            self.n_failed += 1
        elif not annotation["text"].strip():
            self.n_empty += 1
        else:
            self.overall.add(annotation)
            if self.column is not None:
                self._group((as_string(group) or "").strip()).add(annotation)

    def _group(self, name: str) -> Summary:
        name = self._spellings.setdefault(folded(name), name)
        if name not in self.groups:
            if len(self.groups) == MOST_GROUPS:
                raise ValueError(
                    f"The column {self.column!r} has over {MOST_GROUPS} different values, which "
                    "is too many to split by. Choose another, or group its values first."
                )
            self.groups[name] = Summary(_GROUP_CAPACITY)
        return self.groups[name]

    @property
    def left_out(self) -> str:
        """Such as "2 empty texts, 1 unreadable row"."""
        counts = {
            "empty text{}": self.n_empty,
            "row{} that annotate could not score": self.n_failed,
            "unreadable row{}": self.n_unreadable,
        }
        return ", ".join(f"{n:,} {what.format('s' * (n > 1))}" for what, n in counts.items() if n)

    def to_html(self, top: int) -> str:
        """With the `top` commonest entries in each list of phrases and of idioms."""
        groups = sorted(self.groups.items(), key=lambda group: _natural_order(group[0]))
        shades = self._label_shades()
        return fill(
            "report.html", report=self, groups=groups, shades=shades, top=top, diverging=diverging
        )

    def _label_shades(self) -> dict[str, Shade]:
        """In order. The rows do not give a label's value, so its texts' mean stands for it."""
        means = {label: entry.mean for label, entry in self.overall.labels.ranked()}
        if None in means.values():
            scale = Scale(tuple(means), None)
            return {label: scale.shade(label) for label in means}
        ordered = sorted((mean or 0, label) for label, mean in means.items())
        return {label: diverging(mean) for mean, label in ordered}


def _natural_order(name: str) -> tuple[bool, list[tuple[bool, int, str]]]:
    """Puts "week 2" before "week 10", and no name last."""
    parts = re.findall(r"\d+|\D+", folded(name))
    return not name, [(not p.isdigit(), len(p) * p.isdigit(), p) for p in parts]
