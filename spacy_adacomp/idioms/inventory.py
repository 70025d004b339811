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
    users: bool = False

    @classmethod
    def from_entry(cls, entry: Any) -> "Idiom":
        """Check a user's entry: `{"idiom", "id"?, "sentiment"?, "always"?}`."""
        try:
            if not isinstance(entry, Mapping) or not isinstance(entry.get("idiom"), str):
                raise ValueError('expected a dict with the words as a string under "idiom"')
            if unknown := set(entry) - {"idiom", "id", "sentiment", "always"}:
                raise ValueError(
                    f"unknown key {min(map(str, unknown))!r}; use idiom, id, sentiment and always"
                )
            parse(entry["idiom"])
            name, value = entry.get("id"), entry.get("sentiment")
            if name is not None and not (isinstance(name, str) and name):
                raise ValueError("id must be a string that is not empty")
            if UNDECODED.search(entry["idiom"] + (name or "")):
                raise ValueError("it holds a broken character")
            number = isinstance(value, int | float) and not isinstance(value, bool)
            if value is not None and not (number and -1 <= value <= 1):
                raise ValueError("sentiment must be a number from -1 to 1")
            if not isinstance(always := entry.get("always", False), bool):
                raise ValueError("always must be true or false")
        except ValueError as error:
            raise ValueError(f"Bad idiom entry {entry!r}: {error}.") from None
        form = entry["idiom"].strip()
        return cls(form, name or form, 0, value, always, users=True)

    def to_entry(self) -> dict[str, Any]:
        return {
            "idiom": self.form,
            "id": self.id,
            "sentiment": self.sentiment,
            "always": self.always,
        }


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
        anchors = self._anchors
        present = set().union(*[anchors[word] for word in words if word in anchors])
        possible = [
            (self._by_key[key], key)
            for first in self._index.keys() & present
            for second in self._index[first].keys() & present
            for key in self._index[first][second]
        ]
        if not possible:
            return []
        places = [
            i
            for i, word in enumerate(words)
            if word not in _IGNORED and (word != "'" or words[i - 1].endswith("s"))
        ]
        words = [words[i] for i in places]
        matches = [
            Match(places[start], places[end - 1] + 1, idiom, edits)
            for idiom, key in possible
            for start, end, edits in _occurrences(compile_patterns(key, idiom.form), words)
            if end - start > 1
        ]
        # The best of each extent comes last: a user's, the closest, the most specific.
        matches.sort(key=lambda m: (m.idiom.users, -m.edits, len(m.idiom.form), m.idiom.form))
        return sorted({match[:2]: match for match in matches}.values())


def _occurrences(patterns: list[Pattern], words: list[str]) -> list[tuple[int, int, int]]:
    """One idiom's closest matches that do not overlap, as (start, end, edits)."""
    found = []
    present = set(words)
    for pattern in patterns:
        fixed = [element for element in pattern.elements if element.kind is Kind.WORD]
        if any(present.isdisjoint(e.forms) and present.isdisjoint(e.loose_forms) for e in fixed):
            continue
        # Slots and gaps are short, so a match starts just before its first fixed word.
        reach = 0 if pattern.elements[0] is fixed[0] else 6
        hits = [i for i, w in enumerate(words) if w in fixed[0].forms or w in fixed[0].loose_forms]
        for start in {start for hit in hits for start in range(max(0, hit - reach), hit + 1)}:
            if fit := align(pattern, words, start):
                edits, end = fit
                found.append((edits, start - _lacks_article(pattern, words, start, end), end))
    kept: list[tuple[int, int, int]] = []
    for edits, start, end in sorted(found):
        if all(end <= other[0] or other[1] <= start for other in kept):
            kept.append((start, end, edits))
    return kept


def _lacks_article(pattern: Pattern, words: list[str], start: int, end: int) -> bool:
    """Whether the match is a noun phrase whose article stands just before it."""
    first = pattern.elements[0]
    if not start or words[start - 1] not in closed.ARTICLES or not is_open(words[start]):
        return False
    # In "a down-to-earth guy" the article belongs to the next word.
    modifies = end < len(words) and is_open(words[end]) and not words[end].endswith(("ed", "s"))
    return not modifies or first.kind is Kind.ARTICLE
