"""A corpus reader that mixes several sets in chosen proportions."""

import math
import random
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example


def read_examples(nlp: Language, path: Path) -> list[Example]:
    docs = DocBin().from_disk(path).get_docs(nlp.vocab)
    return [Example(nlp.make_doc(reference.text), reference) for reference in docs]


class MixedCorpus:
    """Each call gives one shuffled epoch. For a new draw each time, set `max_epochs = -1`.

    Args:
        path: A folder of `NAME.spacy` files.
        repeats: For each name, how often an example is seen in an epoch, on average.
    """

    def __init__(self, path: Path, repeats: dict[str, float]) -> None:
        self.path = Path(path)
        self.repeats = repeats
        self._sets: dict[str, list[Example]] = {}

    def __call__(self, nlp: Language) -> Iterator[Example]:
        epoch = []
        for name, repeats in self.repeats.items():
            if repeats and name not in self._sets:
                self._sets[name] = read_examples(nlp, self.path / f"{name}.spacy")
            examples = self._sets.get(name, [])
            share, whole = math.modf(repeats)
            epoch += examples * int(whole) + random.sample(examples, round(share * len(examples)))
        random.shuffle(epoch)
        return iter(epoch)
