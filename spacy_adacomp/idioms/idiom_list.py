"""The idioms that a component looks for: the model's, as its user has changed them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .entries import Idiom
from .inventory import Inventory
from .kinds import IDIOM
from .patterns import Key, parse


class IdiomList:
    """A change takes time in proportion to its own size, and one that fails changes nothing.

    Args:
        forms: The model's idioms, in the order of its memory's rows.
        added: The user's idioms.
        removed: The ids of those of the model's that the user removed.
        kinds: Of `forms`. By default they are all idioms.
    """

    def __init__(
        self,
        forms: Iterable[str] = (),
        added: Iterable[Idiom] = (),
        removed: Iterable[str] = (),
        kinds: Iterable[str] = (),
    ) -> None:
        self.forms = tuple(forms)
        self.kinds = tuple(kinds) or (IDIOM,) * len(self.forms)
        self._removed = set(removed)
        self._added: dict[Key, Idiom] = {}
        self._added_keys: dict[str, set[Key]] = {}  # by id
        self._inventory: Inventory | None = None
        #: Equal for lists with the same changes, in whatever order they were made.
        self.digest = 0
        for name in self._removed:
            self.digest ^= _digest(name)
        self._first_removed = frozenset(self._removed)
        self._history: list[Idiom | str] = []  # each idiom added, and each id removed
        self._add(list(added))

    def __reduce__(self) -> tuple[Any, ...]:
        return IdiomList, (self.forms, list(self._added.values()), self._removed, self.kinds)

    def for_model(self, forms: Iterable[str], kinds: Iterable[str] = ()) -> "IdiomList":
        """A new list, with the same changes to another model's idioms."""
        return IdiomList(forms, self._added.values(), self._removed, kinds)

    def snapshot(self) -> "Snapshot":
        """The list as it is now, whatever is changed later. Nothing is copied."""
        history = self._history
        return Snapshot(self.forms, self.kinds, self._first_removed, history, len(history))

    @property
    def inventory(self) -> Inventory:
        """Built on first use, and kept up to date from then on."""
        if self._inventory is None:
            inventory = Inventory(())
            current = {key: idioms[-1] for key, idioms in self._builtin.items()}
            for key in [*self._added, *map(_key_of, self._removed)]:
                current.pop(key, None)
                if idiom := self._current(key):
                    current[key] = idiom
            inventory.add_parsed(current)
            self._inventory = inventory
        return self._inventory

    def add(self, entries: Iterable[Mapping[str, Any]]) -> None:
        if isinstance(entries, str | Mapping):
            raise ValueError(f"Expected a list of idiom entries, but got {entries!r}.")
        self._add([Idiom.from_entry(entry) for entry in entries])

    def remove(self, ids: Iterable[str]) -> None:
        if isinstance(ids, str):
            raise ValueError(f"Expected a list of idiom ids, but got the string {ids!r}.")
        ids = set(ids)
        spellings = {name: self._builtin.get(_key_of(name), []) for name in ids}
        builtin = {idiom.id for idioms in spellings.values() for idiom in idioms}
        unknown = [name for name in ids if not (spellings[name] or self._added_keys.get(name))]
        if unknown:
            raise ValueError(f"No idiom has the id {min(map(str, unknown))!r}; none was removed.")
        keys = [key for name in ids for key in self._added_keys.pop(name, ())]
        for key in keys:
            self.digest ^= _digest(self._added.pop(key).to_entry())
        for name in builtin - self._removed:
            self.digest ^= _digest(name)
        self._removed |= builtin
        self._history += ids
        self._update_inventory([*keys, *map(parse, builtin)])

    def changes(self) -> dict[str, Any]:
        """The user's changes as JSON."""
        return {
            "added": [idiom.to_entry() for idiom in self._added.values()],
            "removed": sorted(self._removed),
        }

    def _add(self, idioms: list[Idiom]) -> None:
        keys = [parse(idiom.form) for idiom in idioms]
        for key, idiom in zip(keys, idioms, strict=True):
            if replaced := self._added.get(key):
                self._added_keys[replaced.id].remove(key)
                self.digest ^= _digest(replaced.to_entry())
            self.digest ^= _digest(idiom.to_entry())
            self._added[key] = idiom
            self._added_keys.setdefault(idiom.id, set()).add(key)
        self._history += idioms
        self._update_inventory(keys)

    @cached_property
    def _builtin(self) -> dict[Key, list[Idiom]]:
        by_key: dict[Key, list[Idiom]] = {}
        for row, (form, kind) in enumerate(zip(self.forms, self.kinds, strict=True), start=1):
            by_key.setdefault(parse(form), []).append(Idiom(form, form, row, kind=kind))
        return by_key

    def _current(self, key: Key) -> Idiom | None:
        """The idiom to look for under this key: the user's, or else the model's last."""
        builtin = self._builtin.get(key, [])
        if idiom := self._added.get(key):
            # A user's entry for a known idiom keeps what the model has learned of it.
            return idiom._replace(row=builtin[-1].row, builtin=builtin[-1]) if builtin else idiom
        kept = [idiom for idiom in builtin if idiom.id not in self._removed]
        return kept[-1] if kept else None

    def _update_inventory(self, keys: list[Key]) -> None:
        if self._inventory is not None:
            self._inventory.discard(keys)
            self._inventory.add(filter(None, map(self._current, keys)))


@dataclass(frozen=True)
class Snapshot:
    """An `IdiomList` as it once was: the start of a history that only ever grows."""

    forms: tuple[str, ...]
    kinds: tuple[str, ...]
    first_removed: frozenset[str]
    history: list[Idiom | str]
    length: int

    @cached_property
    def idioms(self) -> IdiomList:
        idioms = IdiomList(self.forms, removed=self.first_removed, kinds=self.kinds)
        for change in self.history[: self.length]:
            if isinstance(change, str):
                idioms.remove([change])
            else:
                idioms.add([change.to_entry()])
        return idioms


def _key_of(name: object) -> Key:
    """Empty for an id that is no dictionary form."""
    try:
        return parse(name) if isinstance(name, str) else ()
    except ValueError:
        return ()


def _digest(change: object) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(change).encode()).digest())
