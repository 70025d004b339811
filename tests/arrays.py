"""Training texts as arrays, and a form of them that is easy to compare."""

import numpy as np
from spacy.training import Example

from spacy_adacomp.pipeline.aligner import align_example
from spacy_adacomp.training.corpus.samples import Labelled, Sample, Use


def marked(text, labels=(), brackets=(), idioms=()):
    """A sample whose spans are given by their text. `labels` has a label for each phrase."""

    def extent(phrase):
        return text.index(phrase), text.index(phrase) + len(phrase)

    return Sample(
        text,
        [Labelled(*extent(phrase), label) for phrase, label in dict(labels).items()],
        [(*extent(phrase), "") for phrase in brackets],
        [Use(*extent(phrase), "figurative", phrase) for phrase in idioms],
        has_sentences=True,
    )


def arrays_of(nlp, sample):
    example = Example(nlp.make_doc(sample.text), sample.to_doc(nlp))
    return align_example(nlp.get_pipe("adacomp").ready(), example)


def phrases(texts, key):
    """The words of each span of a table."""
    return [" ".join(texts.words[start:end]) for start, end in texts.tables[key].bounds]


def contents(texts):
    """Each table's phrases and values. NaN, which equals nothing, becomes -9."""
    return {
        key: list(zip(phrases(texts, key), np.nan_to_num(t.values, nan=-9).tolist(), strict=True))
        for key, t in texts.tables.items()
    }


SAMPLES = [
    marked(
        "The soup was cold. Mum hit the roof",
        {"cold": "negative", "was cold.": "negative", "Mum hit the roof": "very negative"},
        ["The soup", "was cold"],
        ["hit the roof"],
    ).label("negative|very negative"),
    marked("Lovely").label("very positive"),
    marked("We sat in the garden.", brackets=["the garden", "in the garden"]),
]
