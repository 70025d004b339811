"""Changes to who a text is about, which should change none of its labels. Each is made in place."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ...heads.gold import BRACKETS_KEY
from ...heads.texts import CANDIDATES, SENTENCES, TextArrays
from ...text.closed_classes import FUNCTION_WORDS, word_set
from ...text.words import MAX_WORDS
from ...trees.span_table import SpanTable, spread
from .noise import WORD_TABLES, draw_texts

#: A male word, a female one, and the word for either if English has one.
_GENDERED = (
    "he she they, him her them, his her their, himself herself themselves, man woman person, "
    "men women people, boy girl child, boys girls children, father mother parent, dad mom parent, "
    "dad mum parent, grandfather grandmother grandparent, grandpa grandma grandparent, "
    "son daughter child, sons daughters children, grandson granddaughter grandchild, "
    "brother sister sibling, brothers sisters siblings, husband wife spouse, uncle aunt, "
    "nephew niece, boyfriend girlfriend partner, waiter waitress server, "
    "waiters waitresses servers, salesman saleswoman salesperson, "
    "spokesman spokeswoman spokesperson, actor actress, gentleman lady person, mr ms"
)
_FORMS = [forms.split() for forms in _GENDERED.split(", ")]
_OTHER_GENDER = {forms[at]: forms[1 - at] for forms in _FORMS for at in (0, 1)}
_NO_GENDER = {word: forms[2] for forms in _FORMS if forms[2:] for word in forms[:2]}
#: Of the texts whose people are swapped, the share that lose their genders instead.
_NO_GENDER_SHARE = 1 / 3
#: Stands for the noun in a description.
_PERSON = "person"
_NOUNS = word_set(
    """
    actor actress adult agent applicant artist assistant attendant aunt author barista bartender
    boss boy boyfriend brother buddy buyer candidate cashier character chef citizen classmate
    clerk client coach colleague couple cousin coworker customer dad daughter dentist designer
    developer director doctor driver employee engineer father filmmaker friend girl girlfriend
    granddaughter grandfather grandma grandmother grandpa grandson guest guy hostess husband
    journalist kid landlord lawyer leader manager mechanic member mom mother mum neighbor
    neighbour nephew niece nurse officer owner parent partner passenger person pilot professor
    reader receptionist reporter resident roommate seller singer sister son student teacher
    technician teenager tenant tourist traveler traveller uncle user viewer visitor voter waiter
    waitress worker writer
    """
)
_PEOPLE = {*_NOUNS, *(f"{noun}s" for noun in _NOUNS)} | word_set(
    "child children family families folks gentleman ladies lady man men people wife woman women"
)


def read_groups(path: Path) -> dict[str, list[str]]:
    """For each word, all those on its line. A line that starts with # is a comment."""
    lines = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {word: line for line in lines if line and line[0] != "#" for word in line}


def swap_people(texts: TextArrays, groups: Mapping[str, Sequence[str]], share: float) -> None:
    """Swap or drop the genders, and give each name or nationality another of its group."""
    words = texts.words
    for numbers in draw_texts(texts, share):
        chosen: dict[str, str] = {}
        drops_gender = random.random() < _NO_GENDER_SHARE
        for number in numbers:
            word = words[number]
            if word in groups:
                words[number] = chosen.setdefault(word, random.choice(groups[word]))
            elif word.lower() in _OTHER_GENDER:
                following = words[number + 1] if number < numbers[-1] else "."
                words[number] = _regender(word, following, drops_gender)


def _regender(word: str, following: str, drops_gender: bool) -> str:
    lower = word.lower()
    other, neutral = _OTHER_GENDER[lower], _NO_GENDER.get(lower)
    if lower == "her":
        owns_it = following[0].isalnum() and following.lower() not in FUNCTION_WORDS
        other, neutral = ("his", "their") if owns_it else ("him", "them")
    # "They" would not agree with a verb such as "is" or "likes".
    if drops_gender and neutral and not (neutral == "they" and following.lower().endswith("s")):
        other = neutral
    if word.isupper():
        return other.upper()
    return other.capitalize() if word[0].isupper() else other


def read_descriptions(path: Path) -> list[list[str]]:
    """The words of each line, one of which is "person"."""
    descriptions = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
    if not descriptions or any(words.count(_PERSON) != 1 for words in descriptions):
        raise ValueError(f"Each line of {path} must have the word {_PERSON!r} once.")
    return descriptions


def describe_people(texts: TextArrays, descriptions: Sequence[Sequence[str]], share: float) -> None:
    """This share of the nouns for people grow, as "waiter" to "deaf waiter", and keep their labels.

    A sentence that grows loses its gold for targets, aspects and expressions.
    """
    sentences, candidates = texts.tables[SENTENCES], texts.tables[CANDIDATES]
    sentence_of = np.repeat(np.arange(len(sentences)), sentences.lengths)
    is_noun = np.fromiter(map(_PEOPLE.__contains__, texts.words), np.bool_, len(texts.words))
    is_noun[spread(candidates.bounds[:, 0], candidates.lengths)] = False
    nouns = np.flatnonzero(is_noun)
    room = MAX_WORDS - sentences.lengths
    phrases = {}
    for noun in nouns[np.random.random(len(nouns)) < share].tolist():
        description = random.choice(descriptions)
        room[sentence_of[noun]] -= len(description) - 1
        if room[sentence_of[noun]] >= 0:
            phrases[noun] = [texts.words[noun] if word == _PERSON else word for word in description]
    if not phrases:
        return

    counts = np.ones(len(texts.words), dtype=np.int64)
    counts[list(phrases)] = list(map(len, phrases.values()))
    places = np.append(0, counts.cumsum())
    texts.words, texts.tokens = texts.words.repeat(counts), texts.tokens.repeat(counts)
    for noun, words in phrases.items():
        texts.words[places[noun] : places[noun + 1]] = words

    has_grown = np.isin(sentence_of, sentence_of[list(phrases)])
    for name, table in texts.tables.items():
        if name == BRACKETS_KEY:
            table = SpanTable.join([table, SpanTable.of(((n, n + 1) for n in phrases), width=0)])
        elif name in WORD_TABLES:
            table = table[~has_grown[table.bounds[:, 0]]]
        texts.tables[name] = SpanTable(places[table.bounds], table.values)
