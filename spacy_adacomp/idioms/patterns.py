"""The notation of a dictionary form, and the parts of the patterns that match it."""

import re
from enum import Enum
from typing import NamedTuple

from ..text import closed_classes as closed
from ..text.characters import normalise
from ..text.words import read_token
from .spelling import EQUIVALENTS

MAX_PATTERN_WORDS = 30
# As spaCy's tokeniser splits, less hyphens between letters and other punctuation.
_WORD = re.compile(
    r"(?:some(?:one|body|thing)|one)'s\b|\bcan(?=not\b)|\w+?(?=n't\b)|n't\b|'(?:s|ve|re|ll|d|m)\b"
    r"|(?:[^\W\d]\.){2,}|\w+(?:(?:[-/.,](?=\d)|'(?!(?:s|ve|re|ll|d|m|t)\b))\w+)*|[&%$+]"
)
_POSSESSIVE_SLOTS = frozenset({"someone's", "somebody's", "something's", "one's", "your"})
_OBJECT_SLOTS = frozenset({"someone", "somebody", "something"})
_RESPELLED = EQUIVALENTS | {"yourself": "oneself"}
_RESPELLED |= dict.fromkeys(_POSSESSIVE_SLOTS, "one's") | dict.fromkeys(_OBJECT_SLOTS, "someone")
_PLAIN = re.compile("(?!.*cannot)[a-z ]+")
_JOINED = re.compile(rf"\w+-(?:{'|'.join(closed.PARTICLES)}|over|through)", re.IGNORECASE)
NOT_FIXED = closed.ARTICLES | {"one's", "someone"}

#: A form's words and slots. Forms with the same key are the same idiom.
Key = tuple[str, ...]


class Part(Enum):
    WORD = "word"
    ARTICLE = "article"
    POSSESSIVE = "possessive"
    OBJECT = "object"
    AUXILIARY = "auxiliary"  # of a passive


class Gap(Enum):
    """What may be inserted before an element."""

    NONE = "none"
    INTENSIFIER = "intensifier"  # in *very* hot water
    ARTICLE = "article"  # in *the* light of
    MODIFIER = "modifier"  # on thin *legal* ice
    DETERMINER = "determiner"  # bear *no real* fruit
    MODIFIERS = "modifiers"  # spill the *dirty political* beans
    OBJECT = "object"  # keep *the crowd* at bay
    PRONOUN = "pronoun"  # talk *her* into
    BEFORE_PARTICLE = "before particle"  # call *the meeting* off


class Element(NamedTuple):
    part: Part
    word: str = ""
    forms: frozenset[str] = frozenset()  # these match freely
    loose_forms: frozenset[str] = frozenset()  # and these at the cost of an edit
    gap: Gap = Gap.INTENSIFIER


class Pattern(NamedTuple):
    elements: tuple[Element, ...]
    flexible: bool  # it has enough content words to be known with other determiners
    commas: bool = False  # they may stand between its words
    edits: int = 0
    is_verb: bool = False  # it is known to start with one
    takes_article: bool = False  # one that stands before it is part of its span
    needs_hyphen: bool = False  # without one, its words would be no compound
    owns_articles: bool = True  # they count among its own words


def parse(form: str) -> Key:
    """A form's key, or a ValueError that says why it is no expression."""
    is_plain = _PLAIN.fullmatch(form)
    words = form.split() if is_plain else _WORD.findall(normalise(form).lower())
    if len(words) < 2:
        return _single_word(form)
    if "something" in words and _is_no_slot(words):
        return tuple(EQUIVALENTS.get(word, word) for word in words)
    key = [_RESPELLED.get(word, word) for word in words]
    # An object at either edge is outside the span, if two words remain.
    for edge in 0, -1:
        if len(key) > 2 and key[edge] == "someone":
            del key[edge]
    if len(key) > MAX_PATTERN_WORDS:
        raise ValueError(f"an idiom needs 1 to {MAX_PATTERN_WORDS} words, but it has {len(key)}")
    if NOT_FIXED.issuperset(key):
        raise ValueError("an idiom needs a word besides slots and articles")
    if not is_plain and _JOINED.fullmatch(form.strip()):
        key.insert(1, "-")
    return tuple(key)


def is_joined(key: Key) -> bool:
    """Whether it is a noun such as "let-down", which has another key than its verb."""
    return key[1:2] == ("-",)


def _is_no_slot(words: list[str]) -> bool:
    """As a slot, "something" would leave "up to" of "up to something", and "awful" alone."""
    if len(words) == 2:
        return words[0] == "something"
    return words[-1] == "something" and closed.PREPOSITIONS.issuperset(words[:-1])


def _single_word(form: str) -> Key:
    """It may be an emoji or an emoticon."""
    words = [word.lower() for word in read_token(form.strip())]
    if len(words) != 1 or not _WORD.sub("", words[0]).isprintable():
        raise ValueError(f"an idiom needs 1 to {MAX_PATTERN_WORDS} words, and no stray marks")
    if words[0] in ("-", '"', "'", "*", "_", "~"):
        raise ValueError("an idiom needs a word")
    return (EQUIVALENTS.get(words[0], words[0]),)
