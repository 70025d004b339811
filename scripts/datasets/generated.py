"""Training texts made from frames, for kinds of text that the public sets lack."""

import random
import re
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import spacy

from spacy_adacomp.heads.gold import EITHER
from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample

from .sentence_sets import read_written, read_written_file

_SLOT = re.compile(r"(\b[Aa] |\b(?i:my|his|her|their|your) )?\{(\w+)\}")
_TAKES_AN = re.compile(r"(?i:[aeio])(?!ur)|(?i:u)(?![gkn])|un|[FHLMNRSX][A-Z]|8")
_NUMBERS = "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
_RATING_FRAMES = (
    *("{}", "{}!", "{} from me", "{} overall", "Rating: {}", "My verdict: {}", "I give it {}"),
    *("I would rate this place {}", "Overall it gets {}", "This one deserves {}", "Giving {}"),
    *("{} for this product", "That makes it {} in my book", "My rating for the app is {}"),
)
#: The range of Greek, Cyrillic, Hebrew, Arabic, Devanagari, Thai, kana, Han and Hangul letters.
_ALPHABETS = (
    *((0x3B1, 0x3C9), (0x430, 0x44F), (0x5D0, 0x5EA), (0x627, 0x63A), (0x915, 0x939)),
    *((0xE01, 0xE2E), (0x3041, 0x3093), (0x4E00, 0x9FA5), (0xAC00, 0xD7A3)),
)
_FOREIGN_TEXTS = 3000
#: How often each frame of a description is filled.
_DESCRIPTIONS = 600


def read_written_sets(folder: Path) -> dict[str, list[Sample]]:
    """This project's own texts, in sets that training can repeat more or less often."""
    kinds = folder / "kinds"
    return {
        "constructions": read_written(folder / "constructions"),
        "headlines": list(read_written_file(kinds / "headlines.tsv")),
        "emoji": list(repeat_emoji(kinds / "emoji.tsv")),
        "people": list(fill_frames(kinds / "people.tsv", kinds / "people-slots.txt", 24)),
        "implied": list(fill_frames(kinds / "implied.tsv", kinds / "implied-slots.txt", 50)),
        "ratings": list(write_ratings()),
        "other-scripts": list(write_other_scripts()),
    }


def fill_frames(frames: Path, slots: Path, times: int) -> Iterator[Sample]:
    """Each frame several times over, with a random filler in each slot."""
    fill = _filler(slots)
    for frame, _ in product(read_written_file(frames), range(times)):
        text = fill(frame.text)
        yield Sample(text[0].upper() + text[1:]).label(frame.labels[0].label)


def write_descriptions(folder: Path, output: Path) -> None:
    """Phrases such as "deaf person", in the model's words, for `TaughtCorpus`."""
    fill, nlp = _filler(folder / "kinds" / "people-slots.txt"), spacy.blank("en")
    frames = _read_lines(folder / "kinds" / "descriptions.txt") * _DESCRIPTIONS
    lines = (" ".join(DocWords(doc).words) + "\n" for doc in nlp.pipe(map(fill, frames)))
    output.write_text("".join(lines), encoding="utf-8")


def _read_lines(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _filler(slots: Path) -> Callable[[str], str]:
    entries = (line.split(": ", 1) for line in _read_lines(slots))
    fillers = {slot: words.split(" | ") for slot, words in entries}
    draw = random.Random(0)

    def fill(slot: re.Match[str]) -> str:
        article, filler = slot[1] or "", draw.choice(fillers[slot[2]])
        if article:
            filler = re.sub("^an? ", "", filler)
        if article in ("a ", "A ") and _TAKES_AN.match(filler):
            article = f"{article[0]}n "
        return article + filler

    return lambda frame: _SLOT.sub(fill, frame)


def repeat_emoji(path: Path) -> Iterator[Sample]:
    """Each alone, and in a run."""
    for number, sample in enumerate(read_written_file(path)):
        yield sample
        gap = " " if sample.text.isascii() else ""
        yield Sample(gap.join([sample.text] * (2 + number % 2))).label(sample.labels[0].label)


def write_ratings() -> Iterator[Sample]:
    """Ratings in stars and in points, in figures and in words."""
    ratings: list[tuple[str, float]] = []  # each with its place on a scale from 1 to 5
    for stars in range(6):
        unit = "star" if stars == 1 else "stars"
        for number in stars, _NUMBERS[stars]:
            ratings += [(f"{number} {unit}", stars), (f"{number} out of 5 stars", stars)]
        ratings += [(f"{stars}/5", stars), (f"{_NUMBERS[stars]} out of five", stars)]
    for stars in range(5):
        ratings += [(f"{stars}.5 stars", stars + 0.5), (f"{stars}.5/5", stars + 0.5)]
    for points in range(11):
        spellings = f"{points}/10", f"{points} out of 10", f"{_NUMBERS[points]} out of ten"
        ratings += [(spelling, 0.3 + 0.47 * points) for spelling in spellings]
    for (rating, place), frame in product(ratings, _RATING_FRAMES):
        text = frame.format(rating)
        nearest = [name for n, name in enumerate(LABEL_VALUES, 1) if abs(n - max(place, 1)) < 0.75]
        yield Sample(text[0].upper() + text[1:]).label(EITHER.join(nearest))


def write_other_scripts() -> Iterator[Sample]:
    """Random letters of other alphabets, in which the model should find no opinion."""
    draw = random.Random(0)
    for _ in range(_FOREIGN_TEXTS):
        first, last = draw.choice(_ALPHABETS)
        letters = [chr(code) for code in range(first, min(last + 1, first + 3000))]
        lengths = draw.choices(range(1, 10), k=draw.choice([1, 1, 2, 3, 5, 8, 12]))
        text = " ".join("".join(draw.choices(letters, k=length)) for length in lengths)
        yield Sample(text.capitalize() + draw.choice(["", ".", "!", "?"])).label("neutral")
