"""Splitting text into words where spaCy's tokeniser needs spaces that are not there."""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product

from spacy.lang.en import English

from .characters import EMOJI, TREEBANK_BRACKETS
from .hashtags import HASHTAG, split_hashtag

#: spaCy keeps these whole after their host, and cuts off the apostrophe where they stand alone.
CLITIC = re.compile(r"'(?:ve|m|em)(?![\w'])", re.IGNORECASE)

_LETTER = r"[^\W\d_]"
_WORD = rf"(?:{_LETTER}{{2}}|[Iia]\b(?!\.\w))"
_DOMAINS_AND_FILES = (
    "com|org|net|edu|gov|info|io|co|uk|de|fr|ca|au|eu|ly|tv|fm|"
    "js|py|rs|md|txt|csv|json|xml|html?|php|pdf|docx?|exe|zip|jpe?g|png|gif"
)
#: Punctuation that lacks the space after it. "sh!t", "3.5", "U.S.A" and "node.js" have none.
UNSPACED = re.compile(
    rf"""
    (?=[,;:!?.)\]"]) (?:(?<={_LETTER}{{2}})|(?<=\d|%)|(?<='[a-z])|(?<!\S)(?=\.\w))
    (?:
        (?!\.\w) [,;:!?.)\]"]++ (?={_WORD}|[(\#])
        | \. (?={_WORD}) (?!(?i:{_DOMAINS_AND_FILES})\b|\w*+[(=]|\w*_)
        | (?<!\d) [,;!?]++ (?=[\d$])
    )
    """,
    re.VERBOSE,
)
#: An opening bracket that lacks the space before it, unlike the one in "friend(s)".
UNSPACED_BRACKET = re.compile(rf"\((?<={_LETTER}{{2}}\()(?!i?e?s\))(?={_WORD})")
_ADDRESS = re.compile(r"://|www\.|\w@\w+\.|\w\.\w\w\w?/")
_ONE_EMOJI = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|[{EMOJI}]")  # a flag is two letters
#: The tokeniser takes quadratic time on runs of punctuation, so it is given them in parts.
_LONG_RUN = re.compile(r"[^\w\s.]{32}")
_LONGEST_SPLIT = 300  # characters without a space; anything longer is one word

_SPELLINGS = TREEBANK_BRACKETS | {"''": '"', "\u2014": "--", "\u2013": "--", "---": "--"}
# Each spelling of a stretched mouth is rare, and word vectors hardly tell its smile from its frown.
_SPELLINGS |= {
    eyes + mouth * length: ":" + mouth * 3
    for eyes, mouth, length in product([":", ":-"], "()", [2, 3])
}
_lock = threading.Lock()


def spell(word: str) -> str:
    """The one spelling of a bracket, quotation mark, dash or stretched emoticon."""
    return _SPELLINGS.get(word, word)


def split_words(text: str) -> Iterator[tuple[int, str]]:
    """The words of normalised text, each after its offset."""
    for run in re.finditer(r"\S+", text):
        split = _split_cached if len(run[0]) < 64 else _split
        for offset, word in split(run[0]):
            yield run.start() + offset, word


def _split(run: str) -> list[tuple[int, str]]:
    words = []
    offset = 0
    for part in _add_spaces(run).split():
        for word in _tokenise(part):
            offset = run.index(word, offset)
            words.append((offset, spell(word)))
            offset += len(word)
    return words


_split_cached = lru_cache(maxsize=1 << 14)(_split)


def _add_spaces(run: str) -> str:
    run = _ONE_EMOJI.sub(r" \g<0> ", run)
    if not _ADDRESS.search(run):
        run = UNSPACED.sub(r"\g<0> ", run)
        run = UNSPACED_BRACKET.sub(" (", run)
        run = HASHTAG.sub(lambda hashtag: f" {' '.join(split_hashtag(hashtag[0]))} ", run)
    return _LONG_RUN.sub(r"\g<0> ", run)


@cache
def _english() -> English:
    return English()


def _tokenise(part: str) -> list[str]:
    if not 1 < len(part) <= _LONGEST_SPLIT or CLITIC.fullmatch(part) or _ONE_EMOJI.match(part):
        return [part]
    with _lock, _english().memory_zone():
        return [token.text for token in _english().tokenizer(part)]
