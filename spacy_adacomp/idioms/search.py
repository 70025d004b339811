"""Looking expressions up by their words or by their meanings."""

import re

from .entries import Idiom
from .inventory import Inventory
from .lexicon import meaning_of
from .spelling import EQUIVALENTS


def search(inventory: Inventory, query: list[str]) -> list[Idiom]:
    """The expressions that the words are a use of, then the forms and meanings that have them.

    A word of the query may be the start of a longer one.
    """
    used = [match.idiom for match in sorted(inventory.find(query), key=lambda m: m.start - m.end)]
    wanted = _words(" ".join(query))
    listed = sorted(inventory, key=lambda idiom: idiom.form.casefold())
    if not wanted:
        return used if query else listed
    by_form = [idiom for idiom in listed if _has_all(idiom.form, wanted)]
    by_meaning = [idiom for idiom in listed if _has_all(meaning_of(idiom) or "", wanted)]
    return list(dict.fromkeys([*used, *by_form, *by_meaning]))


def _words(text: str) -> list[str]:
    return [EQUIVALENTS.get(word, word) for word in re.findall(r"[^\W_]+", text.lower())]


def _has_all(text: str, wanted: list[str]) -> bool:
    words = _words(text)
    return all(any(word.startswith(start) for word in words) for start in wanted)
