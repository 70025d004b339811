"""Rules that combine a text's sentences, compared on dev reviews and neutral editorials.

python benchmarks/sentence_rule.py assets --model work/distilled/model

Each sentence is scored once. A rule weights the sentences by their scores, s, and the text has
the weighted mean of their probabilities. Only texts of several sentences count. The last column
is how often a restaurant review keeps its side when eight factual sentences are added to it.
A model stores the power of its rule, which `python -m scripts export --sentence-power` changes.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Annotated, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from spacy.language import Language
from timing import print_table

from scripts.datasets import reviews
from scripts.datasets.sentence_sets import read_neutral_articles
from scripts.measure.answers import at_most
from scripts.measure.behaviour import read_suite
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.sentiment_scale import choose_label, opinion_weights
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample

Floats = NDArray[np.float64]
#: The scores of a text's sentences in, and their weights out.
Rule = Callable[[Floats], Floats]

#: Each set's reader, and its path in the data folder.
REVIEWS = {
    "Amazon": (reviews.read_amazon_stars, "amazon_stars"),
    "Skytrax": (reviews.read_skytrax, "skytrax"),
    "CEBaB": (reviews.read_cebab, "cebab/CEBaB-v1.1.zip"),
    "Täckström": (reviews.read_tackstrom_reviews, "tackstrom/finegrained.txt"),
}
VALUES = np.array(list(LABEL_VALUES.values()))
SUITE = Path(__file__).parent.parent / "corpus" / "behaviour"
FILLERS = 8


class Text(NamedTuple):
    probs: Floats  # (sentences, labels)
    gold: float  # the value of its label


def by_strength(scores: Floats, *, power: int, floor: float) -> Floats:
    return abs(scores) ** power + floor


def favouring(scores: Floats, *, places: list[int], factor: float) -> Floats:
    """The package's rule, with more weight for some places."""
    weights = opinion_weights(scores)
    weights[places] *= factor
    return weights


RULES: dict[str, Rule] = {
    "Plain mean": np.ones_like,
    **{f"abs(s)^{power}": partial(opinion_weights, power=power) for power in (0.5, 1, 1.5, 2)},
    **{
        f"abs(s)^{power} + {floor}": partial(by_strength, power=power, floor=floor)
        for power in (1, 2)
        for floor in (0.03, 0.1, 0.25)
    },
    "abs(s), at most 0.3": lambda scores: opinion_weights(scores).clip(max=0.3),
    "Last sentence twice": partial(favouring, places=[-1], factor=2),
    "First sentence twice": partial(favouring, places=[0], factor=2),
    "First and last twice": partial(favouring, places=[0, -1], factor=2),
}


def score_sentences(nlp: Language, samples: list[Sample]) -> list[Text]:
    texts = []
    for sample, doc in zip(samples, nlp.pipe(sample.text for sample in samples), strict=True):
        sentences = [sentence._.sentiment_probs for sentence in doc._.sentences]
        if len(sentences) > 1:
            probs = np.array([[each[label] for label in LABEL_VALUES] for each in sentences])
            texts.append(Text(probs, LABEL_VALUES[sample.labels[0].label]))
    return texts


def with_filler(nlp: Language, texts: list[Text]) -> list[Text]:
    """The texts that have a side, each with some of the suite's factual sentences added."""
    facts = (case.texts[0] for case in read_suite(SUITE, "dev") if case.kind == "factual")
    probs = [[doc._.sentiment_probs[label] for label in LABEL_VALUES] for doc in nlp.pipe(facts)]
    draw = np.random.default_rng(0)
    return [
        Text(np.vstack([text.probs, draw.choice(probs, FILLERS)]), text.gold)
        for text in texts
        if text.gold
    ]


def combine(rule: Rule, texts: list[Text]) -> tuple[Floats, Floats, Floats]:
    """Each text's score, the value of its label, and that of the gold."""
    probs = [np.average(text.probs, axis=0, weights=rule(text.probs @ VALUES)) for text in texts]
    labels = [choose_label(row.tolist(), VALUES.tolist()) for row in probs]
    return np.array(probs) @ VALUES, VALUES[labels], np.array([text.gold for text in texts])


def measure_reviews(rule: Rule, texts: list[Text]) -> dict[str, float]:
    scores, labels, gold = combine(rule, texts)
    has_side = gold != 0
    return {
        "Correlation": np.corrcoef(scores, gold)[0, 1],
        "Binary": np.mean((scores * gold)[has_side] > 0),
        "Side of the label": np.mean(np.sign(labels) == np.sign(gold)),
        "Stars": np.mean(labels == gold),
        "Stars, macro recall": fmean(np.mean(labels[gold == star] == star) for star in set(gold)),
    }


def main(
    data: Path,
    model: Annotated[str | None, typer.Option(help="A pipeline, in place of the bundled.")] = None,
    most: Annotated[int, typer.Option(min=1, help="Texts to draw from each set.")] = 1500,
) -> None:
    nlp, _ = load_pipeline(model)
    sets = {
        name: score_sentences(nlp, at_most(most, read(data / path)["dev"]))
        for name, (read, path) in REVIEWS.items()
    }
    articles = score_sentences(nlp, at_most(most, read_neutral_articles(data / "vader")["dev"]))
    padded = with_filler(nlp, sets["CEBaB"])

    rows = []
    for name, rule in RULES.items():
        by_set = [measure_reviews(rule, texts) for texts in sets.values()]
        means = {key: fmean(figures[key] for figures in by_set) for key in by_set[0]}
        _, labels, gold = combine(rule, articles)
        shares = [*means.values(), *(figures["Stars"] for figures in by_set)]
        shares += np.mean(labels == gold), measure_reviews(rule, padded)["Side of the label"]
        rows.append([name, *(f"{100 * share:.1f}" for share in shares)])
    counts = ", ".join(f"{name} {len(texts)}" for name, texts in sets.items())
    print(f"Texts: {counts}, editorials {len(articles)}. In percent.")
    print("First the means over the sets of reviews, then the right stars in each.")
    print_table(["Weight", *means, *sets, "Neutral editorials", "With filler"], rows)


if __name__ == "__main__":
    typer.run(main)
