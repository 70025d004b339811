"""One expression to look for, and the entry that a user writes for it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..text.words import UNDECODED
from .kinds import IDIOM, read_kind
from .patterns import parse

_KEYS = "idiom", "id", "sentiment", "always", "meaning", "kind"


class Idiom(NamedTuple):
    """An expression of any kind, or a user's single word."""

    form: str
    id: str
    row: int = 0  # in the model's memory; 0 if it has none
    sentiment: float | None = None
    always: bool = False
    from_user: bool = False
    kind: str = IDIOM
    meaning: str | None = None  # a user's
    builtin: "Idiom | None" = None  # the model's own, if a user's entry has replaced it

    @classmethod
    def from_entry(cls, entry: Any) -> "Idiom":
        """Check a user's entry, which docs/idioms.md describes."""
        try:
            _check_entry(entry)
            kind = IDIOM if entry.get("kind") is None else read_kind(entry["kind"])
        except ValueError as error:
            raise ValueError(f"Bad idiom entry {entry!r}: {error}.") from None
        form = entry["idiom"].strip()
        return cls(
            form,
            id=entry.get("id") or form,
            sentiment=entry.get("sentiment"),
            always=entry.get("always", False),
            from_user=True,
            kind=kind,
            meaning=entry.get("meaning"),
        )

    def to_entry(self) -> dict[str, Any]:
        """Stored Docs hold a digest of this, so a key that was added later is left out if unset."""
        entry = {"idiom": self.form, "id": self.id, "sentiment": self.sentiment}
        entry["always"] = self.always
        if self.meaning is not None:
            entry["meaning"] = self.meaning
        if self.kind != IDIOM:
            entry["kind"] = self.kind
        return entry


def _check_entry(entry: Any) -> None:
    if not isinstance(entry, Mapping) or not isinstance(entry.get("idiom"), str):
        raise ValueError('expected a dict with the words as a string under "idiom"')
    if unknown := set(entry) - set(_KEYS):
        raise ValueError(f"unknown key {min(map(str, unknown))!r}; use {', '.join(_KEYS)}")
    key = parse(entry["idiom"])
    for name in "id", "meaning":
        text = entry.get(name)
        if text is not None and not (isinstance(text, str) and text.strip()):
            raise ValueError(f"{name} must be a string that is not empty")
    if any(UNDECODED.search(entry.get(name) or "") for name in ("idiom", "id", "meaning")):
        raise ValueError("it holds a broken character")
    sentiment = entry.get("sentiment")
    is_number = isinstance(sentiment, int | float) and not isinstance(sentiment, bool)
    if sentiment is not None and not (is_number and -1 <= sentiment <= 1):
        raise ValueError("sentiment must be a number from -1 to 1")
    if not isinstance(entry.get("always", False), bool):
        raise ValueError("always must be true or false")
    if len(key) == 1 and sentiment is None and entry.get("meaning") is None:
        raise ValueError("a single word needs a sentiment or a meaning")
