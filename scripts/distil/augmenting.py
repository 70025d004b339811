"""New texts for a teacher to label, made from the training texts."""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import safetensors.torch
from torch.nn.functional import normalize

from spacy_adacomp.nn.tensors import to_bytes
from spacy_adacomp.nn.word_table import WordTable
from spacy_adacomp.text.closed_classes import FUNCTION_WORDS
from spacy_adacomp.training.corpus.respelling import in_case_of

_WORD = re.compile(r"(?<![\w'\u2019])[A-Za-z]{3,}(?![\w'\u2019])")
_JOINTS = (
    *("{}, but {}", "{} but {}", "{}, and {}", "{}, yet {}", "{}; still, {}", "{}, so {}"),
    *("Although {}, {}", "While {}, {}", "{}, even though {}", "{} because {}"),
)
#: A word may become one of this many of its nearest, among the commonest of the table.
_NEIGHBOURS, _COMMONEST = 20, 40_000
_SWAP_RATE = 0.3
_CLAUSE_WORDS, _SPLICED_WORDS = range(3, 14), range(4, 41)


def read_word_table(path: Path) -> tuple[WordTable, list[str]]:
    """The table, and its content words from the commonest."""
    state = safetensors.torch.load_file(path)
    table = WordTable(width=state["codes"].shape[1] * state["centroids"].shape[1])
    table.load_state_dict(state)
    listed = to_bytes(table.spellings).decode().split("\n")
    return table, [word for word in listed if _WORD.fullmatch(word) and word not in FUNCTION_WORDS]


def find_neighbours(texts: Collection[str], word_table: Path) -> dict[str, list[str]]:
    """For each content word that the table lists. Opposites are near too, and are as welcome."""
    table, listed = read_word_table(word_table)
    words = sorted({word.lower() for text in texts for word in _WORD.findall(text)} & set(listed))
    if not words:
        return {}
    options = listed[:_COMMONEST]
    vectors, count = normalize(table(options)), min(_NEIGHBOURS + 1, len(options))
    nearest = [
        row
        for chunk in table(words).split(1024)
        for row in (chunk @ vectors.T).topk(count).indices.tolist()
    ]
    return {word: [options[i] for i in row] for word, row in zip(words, nearest, strict=True)}


def swap_words(texts: Sequence[str], neighbours: dict[str, list[str]]) -> Iterator[str]:
    """Each text with some words replaced, which shows the teacher's view of many more words."""
    draw = random.Random(0)

    def change(word: re.Match[str]) -> str:
        options = neighbours.get(word[0].lower())
        if not options or draw.random() >= _SWAP_RATE:
            return word[0]
        return in_case_of(word[0], draw.choice(options))

    for text in texts:
        if (changed := _WORD.sub(change, text)) != text:
            yield changed


def splice(texts: Sequence[str]) -> Iterator[str]:
    """Each text up to one of its function words, and then what follows that word in another."""
    draw = random.Random(0)
    split = [text.split() for text in texts]
    joints = [[i for i, w in enumerate(words[:-1]) if i and w in FUNCTION_WORDS] for words in split]
    places: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
    for words, own in zip(split, joints, strict=True):
        for at in own:
            places[words[at]].append((words, at))
    for words, own in zip(split, joints, strict=True):
        if own:
            cut = draw.choice(own)
            other, at = draw.choice(places[words[cut]])
            if other != words and len(new := words[:cut] + other[at:]) in _SPLICED_WORDS:
                yield " ".join(new)


def join_clauses(texts: Sequence[str]) -> Iterator[str]:
    """Pairs of the short, plain sentences, each joined by a conjunction."""
    draw = random.Random(0)
    clauses = [
        text[:-1] if re.match(r"I\b", text) else text[0].lower() + text[1:-1]
        for text in texts
        if re.fullmatch(r"\w[\w '-]+[.!]", text) and len(text.split()) in _CLAUSE_WORDS
    ]
    draw.shuffle(clauses)
    for pair in zip(clauses[::2], clauses[1::2], strict=False):
        text = draw.choice(_JOINTS).format(*pair)
        yield f"{text[0].upper()}{text[1:]}."
