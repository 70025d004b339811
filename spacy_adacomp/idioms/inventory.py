"""The expressions to look for, and finding them in a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from ..text import closed_classes as closed
from .alignment import Fit, align, is_open
from .entries import Idiom
from .kinds import COMPOUND, IDIOM, PHRASAL_VERB
from .patterns import Key, Part, Pattern, is_joined, parse
from .shapes import anchor_words, compile_patterns, related_forms
from .spelling import EQUIVALENTS

#: Passed over when matching, so that "over-the-top" and `the "last" straw` are found.
_IGNORED = frozenset({"-", '"', "*", "_", "~"})
#: A verb does not follow one of these.
_BEFORE_NOUNS = closed.ARTICLES | (closed.POSSESSIVES - {"her"})


class Match(NamedTuple):
    start: int
    end: int
    idiom: Idiom
    edits: int
    words: tuple[int, ...]  # its own, without what fills a slot or a gap
    is_split: bool = False  # other words stand between a verb and its particle


class Inventory:
    """Finds expressions through their variations.

    Each is filed under two of its words, and only those whose pair is in a sentence are
    aligned to it. So the time depends on the text, and not on the number of expressions.
    Of two with the same words, the later one is kept.
    """

    def __init__(self, idioms: Iterable[Idiom]) -> None:
        self.n_changes = 0  # by which a cache can tell that its matches are out of date
        self._by_key: dict[Key, Idiom] = {}
        self._word_counts: Counter[str] = Counter()
        self._anchors: dict[str, tuple[str, ...]] = {}  # a word in text -> its anchors
        self._known_anchors: set[str] = set()
        #: By one anchor and then the other: those that may lie apart, and those that may not.
        self._apart: dict[str, dict[str, list[Key]]] = defaultdict(dict)
        self._together: dict[str, dict[str, list[Key]]] = defaultdict(dict)
        self._filed_in: dict[Key, list[Key]] = {}
        self.add(idioms)

    def add(self, idioms: Iterable[Idiom]) -> None:
        self.add_parsed({parse(idiom.form): idiom for idiom in idioms})

    def add_parsed(self, by_key: dict[Key, Idiom]) -> None:
        self.discard(by_key.keys() & self._by_key.keys())
        self._by_key |= by_key
        self._word_counts.update(chain.from_iterable(by_key))
        for key, idiom in by_key.items():
            first, second, are_together = anchor_words(key, idiom.kind, self._word_counts)
            self._add_anchor(first)
            self._add_anchor(second)
            index = self._together if are_together else self._apart
            filed = self._filed_in[key] = index[first].setdefault(second, [])
            filed.append(key)

    def _add_anchor(self, word: str) -> None:
        if word not in self._known_anchors:
            self._known_anchors.add(word)
            for form in related_forms(word):
                self._anchors[form] = (*self._anchors.get(form, ()), word)

    def discard(self, keys: Iterable[Key]) -> None:
        self.n_changes += 1
        for key in keys:
            if self._by_key.pop(key, None):
                self._filed_in.pop(key).remove(key)
                self._word_counts.subtract(key)

    def __len__(self) -> int:
        return len(self._by_key)

    def __iter__(self) -> Iterator[Idiom]:
        return iter(self._by_key.values())

    def get(self, form: str) -> Idiom | None:
        """The expression with this dictionary form, however its slots are spelled."""
        try:
            return self._by_key.get(parse(form))
        except ValueError:
            return None

    def find(self, sentence: list[str]) -> list[Match]:
        """Every match, in order. They may overlap, but no two have the same extent."""
        everything = [EQUIVALENTS.get(word, word) for word in map(str.lower, sentence)]
        words, places = everything, list(range(len(everything)))
        if "'" in words or not _IGNORED.isdisjoint(words):
            places = [index for index in places if not _is_ignored(everything, index)]
            words = [everything[index] for index in places]
        matches, present = [], set(words)
        for key in self._possible_keys(words):
            idiom = self._by_key[key]
            patterns = compile_patterns(key, idiom.form, idiom.kind, idiom.from_user)
            for fit in _occurrences(patterns, words, present):
                start, end = places[fit.start], places[fit.end - 1] + 1
                has_hyphen = end - start > 2 and everything[end - 2] == "-"
                is_noun = has_hyphen or (start and everything[start - 1] in _BEFORE_NOUNS)
                if patterns[0].is_verb and is_noun and not idiom.from_user:
                    continue  # "a check-in"
                if patterns[0].needs_hyphen and not has_hyphen:
                    continue  # "know how to"
                if fit.end - fit.start > 1 or len(key) == 1:
                    edits = fit.edits + (is_joined(key) and not has_hyphen)
                    own = tuple(places[index] for index in fit.words)
                    matches.append(Match(start, end, idiom, edits, own, fit.is_split))
        if len(matches) < 2:
            return matches
        best = {(match.start, match.end): match for match in sorted(matches, key=_merit)}
        return _without_accidents([best[extent] for extent in sorted(best)])

    def _possible_keys(self, words: list[str]) -> set[Key]:
        """Those whose two anchors are both here, in some form."""
        anchors = [self._anchors.get(word, ()) for word in words]
        keys: set[Key] = set()
        for firsts, seconds in pairwise(anchors):
            for first in firsts:
                if by_second := self._together.get(first):
                    for second in seconds:
                        keys.update(by_second.get(second, ()))
        present = set(chain.from_iterable(anchors))
        for first in self._apart.keys() & present:
            by_second = self._apart[first]
            for second in by_second.keys() & present:
                keys.update(by_second[second])
        return keys


def _is_ignored(words: list[str], index: int) -> bool:
    """An apostrophe counts only as a plural's possessive."""
    word = words[index]
    return word in _IGNORED or (word == "'" and not words[index - 1].endswith("s"))


def _merit(match: Match) -> tuple[bool, int, bool, int, str]:
    """Among matches with one extent: a user's, the closest, an idiom, the most specific."""
    idiom = match.idiom
    return idiom.from_user, -match.edits, idiom.kind == IDIOM, len(idiom.form), idiom.form


def _without_accidents(matches: list[Match]) -> list[Match]:
    """Settle those whose last word may belong to another.

    An idiom with one content word yields it to a compound: "in the black [market]".
    A split verb costs an edit if a nearer verb has its particle: "keep [coming] back".
    """
    cuts = {m.start + 1 for m in matches if m.idiom.kind == COMPOUND}
    particles = {m.end for m in matches if m.idiom.kind == PHRASAL_VERB and not m.is_split}
    kept = []
    for match in matches:
        idiom = match.idiom
        if match.is_split and match.end in particles:
            kept.append(match._replace(edits=match.edits + 1))
        elif match.end not in cuts or idiom.kind != IDIOM or idiom.from_user or _is_rich(idiom):
            kept.append(match)
    return kept


def _is_rich(idiom: Idiom) -> bool:
    return sum(map(is_open, parse(idiom.form))) > 1


def _occurrences(patterns: list[Pattern], words: list[str], present: set[str]) -> list[Fit]:
    """One expression's closest matches that do not overlap."""
    found = []
    for pattern in patterns:
        for start in _possible_starts(pattern, words) if _has_words(pattern, present) else ():
            if fit := align(pattern, words, start):
                has_article = pattern.takes_article and _lacks_article(pattern, words, fit)
                found.append(fit._replace(start=start - 1) if has_article else fit)
    if len(found) < 2:
        return found
    kept: list[Fit] = []
    for fit in sorted(found):
        if all(fit.end <= other.start or other.end <= fit.start for other in kept):
            kept.append(fit)
    return kept


def _has_words(pattern: Pattern, present: set[str]) -> bool:
    for part, _, forms, loose_forms, _ in pattern.elements:
        if (
            forms
            and forms.isdisjoint(present)
            and loose_forms.isdisjoint(present)
            and part is Part.WORD
        ):
            return False
    return True


def _possible_starts(pattern: Pattern, words: list[str]) -> Iterable[int]:
    """Slots and gaps are short, so a match starts at or just before its first fixed word."""
    first = next(element for element in pattern.elements if element.part is Part.WORD)
    forms = first.forms | first.loose_forms
    places = [index for index, word in enumerate(words) if word in forms]
    if first is pattern.elements[0]:
        return places
    return {start for index in places for start in range(max(0, index - 6), index + 1)}


def _lacks_article(pattern: Pattern, words: list[str], fit: Fit) -> bool:
    """Whether the match is a noun phrase whose article stands just before it."""
    start, end = fit.start, fit.end
    if not start or words[start - 1] not in closed.ARTICLES or not is_open(words[start]):
        return False
    # In "a down-to-earth guy" the article belongs to the next word.
    modifies = end < len(words) and is_open(words[end]) and not words[end].endswith(("ed", "s"))
    return not modifies or pattern.elements[0].part is Part.ARTICLE
