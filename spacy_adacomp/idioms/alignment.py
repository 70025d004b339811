"""Fitting one idiom pattern to the words of a sentence."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..text import closed_classes as closed
from .patterns import Element, Gap, Part, Pattern

_MAX_EDITS = 3
_NOT_IN_OBJECTS = (
    (closed.PREPOSITIONS - {"of"})
    | (closed.CONJUNCTIONS - {"and"})
    | closed.AUXILIARIES
    | closed.SUBJECT_PRONOUNS
)
_PASSIVE_FILLERS = (
    closed.AUXILIARIES
    | closed.PASSIVE_AUXILIARIES
    | closed.word_set("not never to now just already all also soon well yet that")
)
_OBJECT_STARTS = closed.DETERMINERS | closed.OBJECT_PRONOUNS
#: After an object, one of these with a noun phrase of its own is a preposition.
_ALSO_PREPOSITIONS = closed.word_set("in on over through around about by across behind along")
_NOUN_STARTS = closed.ARTICLES | closed.POSSESSIVES | closed.word_set("me him us them it")


class Fit(NamedTuple):
    """The closer of two sorts first."""

    edits: int
    start: int
    end: int
    words: tuple[int, ...]  # those that the pattern's own words and articles matched
    is_split: bool = False  # an object stands before its particle


def is_open(word: str) -> bool:
    """Whether this could be a noun, adjective, verb or adverb."""
    return word[:1].isalnum() and word not in closed.FUNCTION_WORDS


def _is_object(words: list[str]) -> bool:
    """Whether these words could be a short noun phrase."""
    if len(words) == 1:
        return is_open(words[0]) or words[0] in closed.OBJECT_PRONOUNS
    if not is_open(words[-1]) or words[0] in ("of", "and", "'s"):
        return False
    if any(word in _NOT_IN_OBJECTS or not (word[0].isalnum() or word == "'s") for word in words):
        return False
    has_second_phrase = any(
        after in _OBJECT_STARTS and before not in ("of", "and", "all")
        for before, after in pairwise(words)
    )
    return not has_second_phrase


def _gaps(gap: Gap, words: list[str], at: int, wanted: str) -> Iterator[tuple[int, int]]:
    """Ways to pass inserted words before the word `wanted`, as (next position, edits)."""
    yield at, 0
    if gap is Gap.NONE or at + 1 >= len(words):
        return
    word = words[at]
    if gap in (Gap.PRONOUN, Gap.BEFORE_PARTICLE):
        yield from ((end, 0) for end in _particle_places(gap, words, at, wanted))
        return
    if (
        word in closed.INTENSIFIERS
        or (gap is Gap.ARTICLE and word == "the")
        or (gap is Gap.DETERMINER and word in closed.DETERMINERS)
        or (gap not in (Gap.INTENSIFIER, Gap.ARTICLE) and is_open(word))
    ):
        yield at + 1, 1
        if gap in (Gap.MODIFIERS, Gap.DETERMINER) and is_open(words[at + 1]):
            yield at + 2, 2
    if gap is Gap.OBJECT:
        yield from ((at + n, 1) for n in range(1, 5) if _is_object(words[at : at + n]))


def _particle_places(gap: Gap, words: list[str], at: int, particle: str) -> Iterator[int]:
    """Where a particle may stand, if other words come between it and its verb."""
    if words[at] in closed.OBJECT_PRONOUNS or words[at] in ("right", "straight"):
        yield at + 1
    for end in range(at + 1, min(at + 6, len(words))) if gap is Gap.BEFORE_PARTICLE else ():
        if words[end] != particle:
            continue
        following = words[end + 1] if end + 1 < len(words) else ""
        has_adverb = end > at + 1 and words[end - 1] in ("right", "back", "all")
        is_preposition = following in _NOUN_STARTS and particle in _ALSO_PREPOSITIONS
        if not is_preposition and _is_object(words[at : end - has_adverb]):
            yield end


def _fits(
    element: Element, pattern: Pattern, words: list[str], at: int
) -> Iterator[tuple[int, int]]:
    """Ways to match an element at a position, as (next position, edits)."""
    word = words[at]
    if element.part is Part.WORD:
        if word in element.forms or word in element.loose_forms:
            yield at + 1, word not in element.forms
    elif element.part is Part.ARTICLE:
        if word == element.word or (pattern.flexible and word in closed.DETERMINERS):
            yield at + 1, word != element.word
        elif pattern.flexible:
            yield at, 1
    elif element.part is Part.POSSESSIVE:
        if word in closed.POSSESSIVES:
            yield at + 1, 0
        longest = 2 if element is pattern.elements[0] else 5
        for end in range(at + 1, min(at + longest, len(words))):
            if words[end] in ("'s", "'") and (_is_object(words[at:end]) or words[end - 1] == "one"):
                yield end + 1, 0
    elif element.part is Part.OBJECT:
        for end in range(at + 1, min(at + 5, len(words)) + 1):
            if _is_object(words[at:end]):
                yield end, end - at > 3
    else:
        for end in range(at, min(at + 4, len(words))):
            if words[end] not in _PASSIVE_FILLERS and not words[end].endswith("ly"):
                break
            if not closed.PASSIVE_AUXILIARIES.isdisjoint(words[at : end + 1]):
                yield end + 1, 0


def _steps(
    element: Element, pattern: Pattern, words: list[str], position: int, *, is_first: bool
) -> Iterator[tuple[int, int, int]]:
    """Ways to pass any inserted words and then match an element, as (start, end, edits)."""
    if pattern.commas and not is_first and words[position : position + 1] == [","]:
        position += 1
    gaps = [(position, 0)] if is_first else _gaps(element.gap, words, position, element.word)
    for at, inserted in gaps:
        if at < len(words):
            for end, changed in _fits(element, pattern, words, at):
                yield at, end, inserted + changed


def align(pattern: Pattern, words: list[str], start: int) -> Fit | None:
    """The closest match that begins at `start`."""
    reached = {start: Fit(pattern.edits, start, start, ())}  # by its end
    for element in pattern.elements:
        following: dict[int, Fit] = {}
        is_own = element.part is Part.WORD or (
            element.part is Part.ARTICLE and pattern.owns_articles
        )
        for position, fit in reached.items():
            steps = _steps(element, pattern, words, position, is_first=position == start)
            for at, end, cost in steps:
                edits = fit.edits + cost
                if edits < (following[end].edits if end in following else _MAX_EDITS + 1):
                    own = (*fit.words, at) if is_own and at < end else fit.words
                    is_split = at > position and element.gap in (Gap.PRONOUN, Gap.BEFORE_PARTICLE)
                    following[end] = Fit(edits, start, end, own, fit.is_split or is_split)
        if not following:
            return None
        reached = following
    return min(reached.values())
