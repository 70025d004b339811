"""One name for the ways in which people call a thing: "The Wi-Fi", "wifi" and "internet"."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path

from ..idioms.spelling import EQUIVALENTS
from ..text.closed_classes import DETERMINERS, FUNCTION_WORDS, word_set
from ..text.hashtags import COMMON_WORDS

#: A line has near synonyms, of which the first names the rest.
_SYNONYMS = Path(__file__).with_name("synonyms.txt")
_WORD = re.compile(r"[^\W_]+(?:['/][^\W_]+)*[+#]*")
_LONGEST = 120
#: "Food selection" and "choice of food" are about food.
_FACETS = word_set("quality selection choice option range variety offering area facility")
#: The aspect head sometimes marks these, which name nothing to fix or keep.
_VAGUE = FUNCTION_WORDS | word_set(
    "thing stuff everything anything something nothing all one other lot overall way time "
    "experience visit problem issue use work part bit"
)
_JOINING = word_set("of and or with for the a")
_NOT_PLURAL = word_set("news series species lens gas glasses windows ios means goods")

Words = tuple[str, ...]


class Topics:
    """Gives each aspect a key, which is the same for aspects that are one row.

    Args:
        groups: For each of a user's terms, the name of its group.
    """

    def __init__(self, groups: Mapping[str, str] | None = None) -> None:
        groups = groups or {}
        #: The user's names, under their keys.
        self.names = {_joined(_words(name)): name for name in groups.values()}
        self._groups = {_joined(_words(term)): _joined(_words(groups[term])) for term in groups}
        self._groups = {key: key for key in self.names} | self._groups
        self._by_synonym = {topic_key(term): _joined(_words(groups[term])) for term in groups}

    def key(self, aspect: str, *, is_term: bool = False) -> str:
        """Empty for one that names no thing. A term that the user asked for always names one."""
        if self._groups:
            for part in _parts(_words(aspect)):
                if group := self._groups.get(_joined(part)):
                    return group
        key = topic_key(aspect) or (_joined(_words(aspect)) if is_term else "")
        return self._by_synonym.get(key, key)


def is_facet(aspect: str) -> bool:
    words = _words(aspect)
    return len(words) == 1 and words[0] in _FACETS


def topic_key(aspect: str) -> str:
    return _joined(_words(topic_name(aspect)))


@lru_cache(maxsize=1 << 14)
def topic_name(aspect: str) -> str:
    """In lower case. Empty for an aspect that names no thing."""
    words = _words(aspect)
    for subject in words, _without_facet(words):
        if name := _synonyms().get(_joined(subject)):
            return name
    if _VAGUE.issuperset(subject) or _joined(subject).isdigit():
        return ""
    return _joined(subject) if _joined(subject) in _common_words() else " ".join(subject)


@lru_cache(maxsize=1 << 14)
def _words(text: str) -> Words:
    text = unicodedata.normalize("NFKC", text[:_LONGEST]).casefold().replace("\u2019", "'")
    words = [word.removesuffix("'s") for word in _WORD.findall(text)]
    while len(words) > 1 and words[0] in DETERMINERS:
        del words[0]
    while len(words) > 1 and words[-1] in _JOINING:
        del words[-1]
    return tuple(
        _singular(word if word == "round" else EQUIVALENTS.get(word, word)) for word in words
    )


def _joined(words: Words) -> str:
    return "".join(words)


def _parts(words: Words) -> Iterator[Words]:
    """The longest first, and then the last, since a noun phrase ends with its head."""
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length, -1, -1):
            yield words[start : start + length]


def _without_facet(words: Words) -> Words:
    if len(words) > 2 and words[0] in _FACETS and words[1] == "of":
        return words[3:] if words[2] == "the" and len(words) > 3 else words[2:]
    return words[:-1] if len(words) > 1 and words[-1] in _FACETS else words


def _singular(word: str) -> str:
    if len(word) < 3 or not word.endswith("s") or word.endswith("ss") or word in _NOT_PLURAL:
        return word
    stems = [word[:-1]]
    if word.endswith("ies"):
        stems.append(word[:-3] + "y")
    elif word.endswith("ves"):
        stems += [word[:-3] + "f", word[:-3] + "fe"]
    elif re.search("(s|x|z|ch|sh|o)es$", word):
        stems.append(word[:-2])
    ranks = _common_words()
    if known := [stem for stem in stems if stem in ranks]:
        is_singular = word.endswith(("us", "is")) and ranks.get(word, len(ranks)) < ranks[known[0]]
        # "Uses" is no plural of "us", but "dishes" is of "dish".
        return word if is_singular else known[0]
    return word if word.endswith(("us", "is")) else stems[0]


@cache
def _common_words() -> dict[str, int]:
    words = COMMON_WORDS.read_text(encoding="ascii").split()
    return {word: rank for rank, word in enumerate(words)}


@cache
def _synonyms() -> dict[str, str]:
    lines = (line.split(", ") for line in _SYNONYMS.read_text(encoding="utf-8").splitlines())
    return {_joined(_words(name)): names[0] for names in lines for name in names}
