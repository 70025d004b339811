"""The things that a scored row speaks of."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from .topics import is_facet

Fields = Mapping[str, Any]

#: Between "selection" and "drinks".
_OF = re.compile(r"\s*(?:\bof\s+)(?:[\w-]+\s+){0,3}", re.IGNORECASE)
_ENDS_WITH_OF = re.compile(r"\bof$", re.IGNORECASE)


def named_mentions(
    text: str, aspects: Sequence[Fields], terms: Sequence[Fields]
) -> list[tuple[str, Fields]]:
    """Each aspect and each mention of a user's term, with the name of what it is about.

    A term takes the place of an aspect that it overlaps. In "a poor selection of drinks", the
    aspect "selection" is about drinks.
    """
    mentions = [*terms, *(a for a in aspects if not any(_overlap(a, term) for term in terms))]
    named = [(each.get("term") or each["text"], each) for each in mentions]
    if not all(map(_is_placed, mentions)):
        return named
    named.sort(key=lambda pair: pair[1]["start"])
    for number in reversed(range(len(named) - 1)):
        (name, first), (subject, second) = named[number : number + 2]
        if "term" not in first and is_facet(name):
            start = first["end"] - 2 * bool(_ENDS_WITH_OF.search(name))
            if _OF.fullmatch(text, start, second["start"]):
                named[number] = subject, first
    return named


def _is_placed(mention: Fields) -> bool:
    return isinstance(mention.get("start"), int) and isinstance(mention.get("end"), int)


def _overlap(first: Fields, second: Fields) -> bool:
    if not (_is_placed(first) and _is_placed(second)):
        return False
    return first["start"] < second["end"] and second["start"] < first["end"]
