"""The expressions that come with the package, and what they mean.

Each kind has a file in `data/`. A row has forms that share a meaning, and each is an id.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .entries import Idiom
from .kinds import KINDS

FOLDER = Path(__file__).parent / "data"


class Entry(NamedTuple):
    form: str
    kind: str
    valence: float  # from -1 to 1
    is_often_literal: bool  # its words often meet by accident, or mean what they say
    meaning: str


def read_lexicon(folder: Path = FOLDER) -> Iterator[Entry]:
    for kind in KINDS:
        rows = (folder / f"{kind.lower()}s.tsv").read_text(encoding="utf-8").splitlines()
        for row in rows[1:]:
            forms, valence, often_literal, meaning = row.split("\t")
            for form in forms.split("|"):
                yield Entry(form, kind, float(valence), often_literal == "yes", meaning)


def meaning_of(idiom: Idiom) -> str | None:
    """The user's, or else ours. Ours are not saved with a pipeline, so a release can mend them."""
    entry = _entries().get((idiom.builtin or idiom).form)
    return idiom.meaning or (entry.meaning if entry else None)


def valence_of(idiom: Idiom) -> float | None:
    entry = _entries().get((idiom.builtin or idiom).form)
    return entry.valence if entry and idiom.sentiment is None else idiom.sentiment


@cache
def _entries() -> dict[str, Entry]:
    return {entry.form: entry for entry in read_lexicon()}
