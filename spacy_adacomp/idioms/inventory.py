"""The idioms to look for, and finding them in a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..text import closed_classes as closed
from ..text.words import UNDECODED
from .alignment import align, is_open
from .patterns import Key, Kind, Pattern, compile_patterns, parse, rarest_words

#: Passed over when matching, so that "over-the-top" and `the "last" straw` are found.
_IGNORED = frozenset({"-", '"', "*", "_", "~"})


class Idiom(NamedTuple):
    form: str
    id: str
    row: int = 0  # in the model's memory; 0 if it has none
    sentiment: float | None = None
    always: bool = False
    from_user: bool = False

    @classmethod
    def from_entry(cls, entry: Any) -> "Idiom":
        """Check a user's entry: `{"idiom", "id"?, "sentiment"?, "always"?}`."""
        try:
            _check_entry(entry)
        except ValueError as error:
            raise ValueError(f"Bad idiom entry {entry!r}: {error}.") from None
        form = entry["idiom"].strip()
        return cls(
            form,
            id=entry.get("id") or form,
            sentiment=entry.get("sentiment"),
            always=entry.get("always", False),
            from_user=True,
        )

    def to_entry(self) -> dict[str, Any]:
        return {
            "idiom": self.form,
            "id": self.id,
            "sentiment": self.sentiment,
            "always": self.always,
        }


def _check_entry(entry: Any) -> None:
    if not isinstance(entry, Mapping) or not isinstance(entry.get("idiom"), str):
        raise ValueError('expected a dict with the words as a string under "idiom"')
    if unknown := set(entry) - {"idiom", "id", "sentiment", "always"}:
        first = min(map(str, unknown))
        raise ValueError(f"unknown key {first!r}; use idiom, id, sentiment and always")
    parse(entry["idiom"])
    name = entry.get("id")
    if name is not None and not (isinstance(name, str) and name):
        raise ValueError("id must be a string that is not empty")
    if UNDECODED.search(entry["idiom"] + (name or "")):
        raise ValueError("it holds a broken character")
    sentiment = entry.get("sentiment")
    is_number = isinstance(sentiment, int | float) and not isinstance(sentiment, bool)
    if sentiment is not None and not (is_number and -1 <= sentiment <= 1):
        raise ValueError("sentiment must be a number from -1 to 1")
    if not isinstance(entry.get("always", False), bool):
        raise ValueError("always must be true or false")


class Match(NamedTuple):
    start: int
    end: int
    idiom: Idiom
    edits: int


class Inventory:
    """Finds idioms through their variations.

    Each is filed under its two rarest words, and only those whose pair is in a sentence
    are aligned to it. So the time depends on the text, and not on the number of idioms.
    Of two idioms with the same words, the later one is kept.
    """

    def __init__(self, idioms: Iterable[Idiom]) -> None:
        self.n_changes = 0  # by which a cache can tell that its matches are out of date
        self._by_key: dict[Key, Idiom] = {}
        self._word_counts: Counter[str] = Counter()
        self._anchors: dict[str, set[str]] = defaultdict(set)  # a word in text -> its anchors
        self._index: dict[str, dict[str, set[Key]]] = {}  # by the rarest word, then the next
        self._filed_in: dict[Key, set[Key]] = {}
        self.add(idioms)

    def add(self, idioms: Iterable[Idiom]) -> None:
        by_key = {parse(idiom.form): idiom for idiom in idioms}
        self.discard(by_key)
        self._by_key |= by_key
        self._word_counts.update(word for key in by_key for word in key)
        for key, idiom in by_key.items():
            rarest = rarest_words(key, idiom.form, self._word_counts)
            for element in rarest:
                for form in element.forms | element.loose_forms:
                    self._anchors[form].add(element.word)
            by_second = self._index.setdefault(rarest[0].word, {})
            self._filed_in[key] = by_second.setdefault(rarest[-1].word, set())
            self._filed_in[key].add(key)

    def discard(self, keys: Iterable[Key]) -> None:
        self.n_changes += 1
        for key in keys:
            if self._by_key.pop(key, None):
                self._filed_in.pop(key).remove(key)
                self._word_counts.subtract(key)

    def __len__(self) -> int:
        return len(self._by_key)

    def get(self, form: str) -> Idiom | None:
        """The idiom with this dictionary form, however its slots are spelled."""
        try:
            return self._by_key.get(parse(form))
        except ValueError:
            return None

    def find(self, sentence: list[str]) -> list[Match]:
        """Every match, in order. They may overlap, but no two have the same extent."""
        words = [closed.EQUIVALENTS.get(word, word) for word in map(str.lower, sentence)]
        keys = self._possible_keys(words)
        if not keys:
            return []
        places = [index for index in range(len(words)) if not _is_ignored(words, index)]
        words = [words[index] for index in places]
        matches = []
        for key in keys:
            idiom = self._by_key[key]
            for start, end, edits in _occurrences(compile_patterns(key, idiom.form), words):
                if end - start > 1:
                    matches.append(Match(places[start], places[end - 1] + 1, idiom, edits))
        best = {(match.start, match.end): match for match in sorted(matches, key=_merit)}
        return sorted(best.values())

    def _possible_keys(self, words: list[str]) -> list[Key]:
        """Those whose two rarest words are both here, in some form."""
        present: set[str] = set()
        for word in self._anchors.keys() & set(words):
            present |= self._anchors[word]
        keys: list[Key] = []
        for first in self._index.keys() & present:
            by_second = self._index[first]
            for second in by_second.keys() & present:
                keys += by_second[second]
        return keys


def _is_ignored(words: list[str], index: int) -> bool:
    """An apostrophe counts only as a plural's possessive."""
    word = words[index]
    return word in _IGNORED or (word == "'" and not words[index - 1].endswith("s"))


def _merit(match: Match) -> tuple[bool, int, int, str]:
    """Among matches with one extent: a user's, then the closest, then the most specific."""
    idiom = match.idiom
    return idiom.from_user, -match.edits, len(idiom.form), idiom.form


def _occurrences(patterns: list[Pattern], words: list[str]) -> list[tuple[int, int, int]]:
    """One idiom's closest matches that do not overlap, as (start, end, edits)."""
    found = []
    for pattern in patterns:
        for start in _possible_starts(pattern, words):
            if fit := align(pattern, words, start):
                edits, end = fit
                first = start - 1 if _lacks_article(pattern, words, start, end) else start
                found.append((edits, first, end))
    kept: list[tuple[int, int, int]] = []
    for edits, start, end in sorted(found):
        if all(end <= other[0] or other[1] <= start for other in kept):
            kept.append((start, end, edits))
    return kept


def _possible_starts(pattern: Pattern, words: list[str]) -> set[int]:
    """Slots and gaps are short, so a match starts at or just before its first fixed word."""
    fixed = [element for element in pattern.elements if element.kind is Kind.WORD]
    for element in fixed:
        if element.forms.isdisjoint(words) and element.loose_forms.isdisjoint(words):
            return set()
    first = fixed[0]
    reach = 0 if first is pattern.elements[0] else 6
    starts: set[int] = set()
    for index, word in enumerate(words):
        if word in first.forms or word in first.loose_forms:
            starts.update(range(max(0, index - reach), index + 1))
    return starts


def _lacks_article(pattern: Pattern, words: list[str], start: int, end: int) -> bool:
    """Whether the match is a noun phrase whose article stands just before it."""
    first = pattern.elements[0]
    if not start or words[start - 1] not in closed.ARTICLES or not is_open(words[start]):
        return False
    # In "a down-to-earth guy" the article belongs to the next word.
    modifies = end < len(words) and is_open(words[end]) and not words[end].endswith(("ed", "s"))
    return not modifies or first.kind is Kind.ARTICLE
