"""The idiom notation, and the variation that each form allows."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ..text import closed_classes as closed
from ..text.characters import normalise
from .inflection import IRREGULAR_VERBS, degrees, noun_forms, verb_forms

MAX_PATTERN_WORDS = 30
# As spaCy's tokeniser splits, less hyphens between letters and other punctuation.
_WORD = re.compile(
    r"(?:some(?:one|body|thing)|one)'s\b|\bcan(?=not\b)|\w+?(?=n't\b)|n't\b|'(?:s|ve|re|ll|d|m)\b"
    r"|(?:[^\W\d]\.){2,}|\w+(?:(?:[-/.,](?=\d)|'(?!(?:s|ve|re|ll|d|m|t)\b))\w+)*|[&%$+]"
)
_POSSESSIVE_SLOTS = frozenset({"someone's", "somebody's", "something's", "one's", "your"})
_OBJECT_SLOTS = frozenset({"someone", "somebody", "something"})
_NOT_FIXED = closed.ARTICLES | {"one's", "someone"}

#: A form's words and slots. Forms with the same key are the same idiom.
Key = tuple[str, ...]


class Kind(Enum):
    WORD = "word"
    ARTICLE = "article"
    POSSESSIVE = "possessive"
    OBJECT = "object"
    AUXILIARY = "auxiliary"  # of a passive


class Gap(Enum):
    """What may be inserted before an element."""

    INTENSIFIER = "intensifier"  # in *very* hot water
    ARTICLE = "article"  # in *the* light of
    MODIFIER = "modifier"  # on thin *legal* ice
    DETERMINER = "determiner"  # bear *no real* fruit
    MODIFIERS = "modifiers"  # spill the *dirty political* beans
    OBJECT = "object"  # keep *the crowd* at bay


class Element(NamedTuple):
    kind: Kind
    word: str = ""
    forms: frozenset[str] = frozenset()  # these match freely
    loose_forms: frozenset[str] = frozenset()  # and these at the cost of an edit
    gap: Gap = Gap.INTENSIFIER


class Pattern(NamedTuple):
    elements: tuple[Element, ...]
    flexible: bool  # it has enough content words to be known with other determiners
    commas: bool = False  # they may stand between its words
    edits: int = 0


def parse(form: str) -> Key:
    """A form's key, or a ValueError that says why it is no idiom."""
    words = [closed.EQUIVALENTS.get(w, w) for w in _WORD.findall(normalise(form).lower())]
    if len(words) > 2 and words[-1] == "something" and closed.PREPOSITIONS.issuperset(words[:-1]):
        return tuple(words)  # as a slot, it would leave "up to" of "up to something"
    if len(words) == 2 and words[0] == "something":
        return tuple(words)  # "something awful"
    key = []
    for word in words:
        if word in _POSSESSIVE_SLOTS or word in _OBJECT_SLOTS:
            word = "one's" if word in _POSSESSIVE_SLOTS else "someone"
        key.append("oneself" if word == "yourself" else word)
    # An object at either edge is outside the span, if two words remain.
    for edge in 0, -1:
        if len(key) > 2 and key[edge] == "someone":
            del key[edge]
    if not 2 <= len(key) <= MAX_PATTERN_WORDS:
        raise ValueError(f"an idiom needs 2 to {MAX_PATTERN_WORDS} words, but it has {len(key)}")
    if _NOT_FIXED.issuperset(key):
        raise ValueError("an idiom needs a word besides slots and articles")
    return tuple(key)


def _is_content(word: str) -> bool:
    return word not in closed.FUNCTION_WORDS and word not in ("one's", "someone")


def _takes_object(first: str, second: str) -> bool:
    """A guess that two words are a verb and its object, and not a compound."""
    return first in IRREGULAR_VERBS or (_is_content(first) and second.endswith("s"))


def _element(key: Key, index: int, flexible: bool) -> Element:
    word = key[index]
    if word == "one's":
        return Element(Kind.POSSESSIVE)
    if word == "someone":
        return Element(Kind.OBJECT)
    if word in closed.ARTICLES:
        return Element(Kind.ARTICLE, word)
    forms, loose_forms = _forms(key, index, flexible)
    modifies_next = index + 1 < len(key) and _is_content(key[index + 1])
    if flexible and modifies_next and _follows_determiner(key, index):
        loose_forms |= degrees(word)  # in the *longer* run
    return Element(Kind.WORD, word, forms, loose_forms, _gap(key, index, flexible))


def _follows_determiner(key: Key, index: int) -> bool:
    return index > 0 and (key[index - 1] in closed.DETERMINERS or key[index - 1] in ("one's", "'s"))


def _gap(key: Key, index: int, flexible: bool) -> Gap:
    word, first = key[index], key[0]
    is_second = index == 1
    if flexible and _follows_determiner(key, index):
        return Gap.MODIFIERS
    if is_second and _is_content(first) and len(key) > 2 and word in closed.PREPOSITIONS:
        return Gap.OBJECT if first in IRREGULAR_VERBS else Gap.MODIFIER
    if is_second and flexible and _is_content(word) and _takes_object(first, word):
        return Gap.DETERMINER
    if flexible and _is_content(word) and len(key) > 2:
        return Gap.MODIFIER
    if is_second and key[2:] == ("of",) and first in closed.PREPOSITIONS:
        return Gap.ARTICLE
    return Gap.INTENSIFIER


def _forms(key: Key, index: int, flexible: bool) -> tuple[frozenset[str], frozenset[str]]:
    """The forms of a fixed word that match freely, and those that cost an edit."""
    word = key[index]
    before = key[index - 1] if index else ""
    itself = frozenset({word})
    if word == "oneself":
        return closed.REFLEXIVES, itself
    if word == "you" and index > 1:
        return closed.PERSONS, itself
    if before == "one's" and _is_content(word):
        return _either_number(word), itself  # on our *minds*
    if word in ("be", "have", "do", "is", "are", "has"):
        return verb_forms(word), itself
    if not _is_content(word) or key[0] in closed.PREPOSITIONS:
        return itself, itself
    is_plural = word.endswith("s") and not word.endswith("ss")
    if index == 0 and is_plural and (len(key) == 2 or key[1] in ("and", "of")):
        return itself, itself  # *ins* and outs
    if index == 0 or (before in ("and", "or") and _is_content(key[0])):
        return verb_forms(word), itself
    if word.endswith("s") and _is_content(before) and key[0] in ("the", "one's"):
        return verb_forms(word), itself  # the penny *drops*
    return itself, _either_number(word) if flexible else itself


def _either_number(noun: str) -> frozenset[str]:
    return noun_forms(noun) | {noun.removesuffix("s")}


def _compound(key: Key) -> Pattern:
    """A form that hyphens join is one word: only its end can change."""
    elements = [Element(Kind.WORD, word, frozenset({word})) for word in key]
    if _is_content(key[-1]):
        elements[-1] = elements[-1]._replace(loose_forms=noun_forms(key[-1]))
    return Pattern(tuple(elements), flexible=False)


def _is_compound(form: str) -> bool:
    return " " not in form and "-" in form


def _trim(key: Key) -> tuple[Key, bool]:
    """The key less any opening "be" that a use may lack, and whether its pattern is flexible."""
    flexible = sum(map(_is_content, key)) > 1
    if key[0] == "be" and flexible and len(key) > 3 and key[1] not in closed.POSSESSIVES:
        return key[1:], flexible
    return key, flexible


def rarest_words(key: Key, form: str, counts: Mapping[str, int]) -> list[Element]:
    """Up to two fixed words of the form's patterns, found without compiling the rest."""
    if _is_compound(form):
        return sorted(_compound(key).elements, key=lambda element: counts[element.word])[:2]
    key, flexible = _trim(key)
    fixed = [index for index, word in enumerate(key) if word not in _NOT_FIXED]
    fixed.sort(key=lambda index: counts[key[index]])
    return [_element(key, index, flexible) for index in fixed[:2]]


@lru_cache(maxsize=1 << 12)
def compile_patterns(key: Key, form: str) -> list[Pattern]:
    """The form as it stands, then in the other word orders that a verb allows."""
    if _is_compound(form):
        return [_compound(key)]
    key, flexible = _trim(key)
    elements = tuple(_element(key, index, flexible) for index in range(len(key)))
    patterns = [Pattern(elements, flexible, commas="," in form or len(key) > 5)]
    if flexible and _is_content(key[0]):
        patterns += [Pattern(order, flexible, edits=1) for order in _reorderings(key, elements)]
    return patterns


def _reorderings(key: Key, elements: tuple[Element, ...]) -> Iterator[tuple[Element, ...]]:
    verb, irregular = key[0], key[0] in IRREGULAR_VERBS
    past = frozenset(form for form in verb_forms(verb) if not form.endswith(("ing", "s")))
    participle = Element(Kind.WORD, verb, past if irregular else past - {verb})
    if key[1] == "someone":  # (she was) left in the lurch
        yield participle, *elements[2:]
        return

    start = 2 if key[1] in closed.PARTICLES and len(key) > 2 else 1  # of the object
    determined = elements[start].kind in (Kind.ARTICLE, Kind.POSSESSIVE)
    end = start + determined
    while end < len(key) and (_is_content(key[end]) or key[end] == "'s"):
        end += 1
    if end > start + determined and (determined or irregular):
        thing, rest = elements[start:end], elements[end:]
        if start == 1:  # the beans were spilled
            yield *thing, Element(Kind.AUXILIARY), participle, *rest
        elif determined and not rest:  # roll your sleeves up
            yield elements[0], *thing, elements[1]._replace(gap=Gap.INTENSIFIER)
