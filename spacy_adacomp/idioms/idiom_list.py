"""The idioms that a component looks for: the model's, as its user has changed them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .inventory import Idiom, Inventory
from .patterns import parse


@dataclass(frozen=True)
class IdiomList:
    """Changes make a new list, so one that fails changes nothing."""

    forms: tuple[str, ...] = ()  # the model's, in the order of its memory's rows
    added: tuple[Idiom, ...] = ()
    removed: frozenset[str] = field(default_factory=frozenset)  # ids of the model's

    @cached_property
    def inventory(self) -> Inventory:
        builtin = [Idiom(form, form, row) for row, form in enumerate(self.forms, 1)]
        # A user's entry for a known idiom keeps what the model has learned of it.
        rows = {parse(idiom.form): idiom.row for idiom in builtin} if self.added else {}
        return Inventory(
            [idiom for idiom in builtin if idiom.id not in self.removed]
            + [idiom._replace(row=rows.get(parse(idiom.form), 0)) for idiom in self.added]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return IdiomList, (self.forms, self.added, self.removed)

    def adding(self, entries: Iterable[Mapping[str, Any]]) -> "IdiomList":
        if isinstance(entries, str | Mapping):
            raise ValueError(f"Expected a list of idiom entries, but got {entries!r}.")
        idioms = [*self.added, *map(Idiom.from_entry, entries)]
        latest = {parse(idiom.form): idiom for idiom in idioms}
        return IdiomList(self.forms, tuple(latest.values()), self.removed)

    def removing(self, ids: Iterable[str]) -> "IdiomList":
        if isinstance(ids, str):
            raise ValueError(f"Expected a list of idiom ids, but got the string {ids!r}.")
        ids = set(ids)
        builtin = ids.intersection(self.forms)
        if unknown := ids - builtin - {idiom.id for idiom in self.added}:
            raise ValueError(f"No idiom has the id {min(map(str, unknown))!r}; none was removed.")
        added = tuple(idiom for idiom in self.added if idiom.id not in ids)
        return IdiomList(self.forms, added, self.removed | builtin)

    def changes(self) -> dict[str, Any]:
        """The user's changes as JSON."""
        return {
            "added": [idiom.to_entry() for idiom in self.added],
            "removed": sorted(self.removed),
        }
