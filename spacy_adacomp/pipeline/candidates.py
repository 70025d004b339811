"""From the matches in a sentence to the candidates that the network judges."""

import math
import re

from ..idioms.inventory import Inventory, Match
from ..idioms.kinds import IDIOM
from ..idioms.lexicon import meaning_of
from ..nn.batch import Candidate, Role, SentenceInput, gap_bits
from ..text.doc_words import DocWords

#: As in `%s`, `%(name)s`, `%1$d`, `{name}`, `${name}` and `{{ user.name }}`.
_PLACEHOLDER = re.compile(
    r"(?<![\w%])%(?:\(\w+\)|\d+\$)?[-+.\d]*[sdifr@](?!\w)|[$%]?\{\{? ?[\w.:!]{0,60} ?\}\}?"
)
_REACH = 70  # in characters: more than a placeholder has
#: The encoder reads a word that a user has rated as the one of these whose score is nearest.
_PLAIN_WORDS = {"terrible": -0.9, "bad": -0.5, "thing": 0.0, "good": 0.5, "excellent": 0.9}


def add_candidates(
    sentence: SentenceInput, doc_words: DocWords, offset: int, inventory: Inventory
) -> None:
    """`offset` is the number of the sentence's first word in its Doc."""
    matches = inventory.find(_with_slots_filled(sentence.words, doc_words, offset))
    # Widened to whole tokens, two matches may meet; then the later one here is kept.
    for match in sorted(matches, key=lambda each: (each.idiom.from_user, each.end - each.start)):
        idiom, is_word = match.idiom, match.end - match.start == 1
        first, last = doc_words.whole_tokens(offset + match.start, offset + match.end)
        start, end = (match.start, match.end) if is_word else (first - offset, last - offset)
        candidate = Candidate(
            start,
            end,
            row=idiom.row,
            edits=match.edits,
            valence=math.nan if idiom.sentiment is None else idiom.sentiment,
            alpha=1.0 if idiom.always or is_word else math.nan,
            priority=-1 if is_word else idiom.from_user + idiom.always,
            role=_role(match),
            gaps=gap_bits(start, end, match.words),
            id=idiom.id,
            kind=idiom.kind,
            meaning=meaning_of(idiom),
        )
        sentence.add_candidate(candidate)
    _replace_rated_words(sentence)


def _with_slots_filled(words: list[str], doc_words: DocWords, offset: int) -> list[str]:
    """Each placeholder becomes one word, and marks that the matcher passes over."""
    start_char, end_char = doc_words.starts[offset], doc_words.ends[offset + len(words) - 1]
    text = doc_words.text
    if text.find("%", start_char, end_char) < 0 and text.find("{", start_char, end_char) < 0:
        return words
    words = list(words)
    for placeholder in _PLACEHOLDER.finditer(text, start_char, end_char):
        start, end = doc_words.between(*placeholder.span())
        end -= start < end and words[end - offset - 1] == "'s"  # in the same token
        if start < end:
            words[start - offset : end - offset] = ["someone", *"_" * (end - start - 1)]
    return words


def is_in_placeholder(text: str, start_char: int) -> bool:
    nearby = _PLACEHOLDER.finditer(text, max(start_char - _REACH, 0), start_char + _REACH)
    return any(each.start() <= start_char < each.end() for each in nearby)


def _role(match: Match) -> Role:
    idiom = match.idiom
    if match.end - match.start == 1:
        return Role.LEAF
    if match.is_split:  # a user's rating is the score of the whole span, so that must be a node
        return Role.LEAF if idiom.sentiment is None else Role.NODE
    # The model has learned to judge a known expression as the kind that it knows it as.
    if (idiom.builtin or idiom).kind == IDIOM:
        return Role.IDIOM
    return Role.NODE if idiom.kind == IDIOM or idiom.sentiment is not None else Role.WORDS


def _replace_rated_words(sentence: SentenceInput) -> None:
    """Or the encoder would pass the word's usual sense on to its neighbours.

    A word in a longer candidate is left, since that is judged by its words.
    """
    for candidate in sentence.candidates:
        start, end, valence = candidate.start, candidate.end, candidate.valence
        if end - start == 1 and not math.isnan(valence):
            others = (each for each in sentence.candidates if each is not candidate)
            if not any(each.is_node and start in each.words for each in others):
                distances = {word: abs(score - valence) for word, score in _PLAIN_WORDS.items()}
                sentence.words[start] = min(distances, key=distances.__getitem__)
