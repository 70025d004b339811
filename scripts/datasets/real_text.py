"""The sets of reviews, posts and news that people wrote and labelled."""

import random
from collections import defaultdict
from pathlib import Path

from spacy_adacomp.heads.gold import EITHER
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample

from . import news, posts, reviews
from .sentence_sets import Parts

#: No side of a balanced set has more than this many times the texts of the rarer opinion.
_IMBALANCE = 1.25
#: The sets whose training part is balanced, and the most texts that a side keeps.
_BALANCED = {
    "amazon": 10_000,
    "blitzer": 2500,
    "dmaste": 10_000,
    "goemotions": 10_000,
    "oats": 10_000,
    "tweets": 10_000,
    "yelp": 25_000,
}


def read_real_text(data: Path) -> dict[str, Parts]:
    tackstrom = data / "tackstrom" / "finegrained.txt"
    sets = {
        "amazon": reviews.read_amazon_stars(data / "amazon_stars"),
        "blitzer": reviews.read_by_side(data / "amazon_blitzer"),
        "apps": reviews.read_by_side(data / "android_apps"),
        "skytrax": reviews.read_skytrax(data / "skytrax"),
        "hotels": reviews.read_hotels(data / "ott_hotels" / "deceptive-opinion.csv"),
        "yelp": reviews.read_yelp_sentences(data / "yelp_sentences"),
        "cebab": reviews.read_cebab(data / "cebab" / "CEBaB-v1.1.zip"),
        "imdb": reviews.read_imdb(data / "cad_imdb"),
        "oats": reviews.read_opinion_tuples(data / "oats"),
        "dmaste": reviews.read_opinion_tuples(data / "dmaste"),
        "tackstrom": reviews.read_tackstrom_sentences(tackstrom),
        "tackstrom-reviews": reviews.read_tackstrom_reviews(tackstrom),
        "tweets": posts.read_tweets(data / "tweets"),
        "goemotions": posts.read_goemotions(data / "goemotions"),
        "senti4sd": posts.read_senti4sd(data / "senti4sd"),
        "sentfin": news.read_sentfin(data / "sentfin" / "SEntFiN.csv"),
        "newsmtsc": news.read_newsmtsc(data / "newsmtsc"),
        "emobank": news.read_emobank(data / "emobank" / "emobank.csv"),
    }
    for name, most in _BALANCED.items():
        sets[name]["train"] = balance(sets[name]["train"], most)
    return sets


def side_of(sample: Sample) -> int | None:
    """-1, 0 or 1 by its first label. None if it has none."""
    if not sample.labels:
        return None
    total = sum(LABEL_VALUES[label] for label in sample.labels[0].label.split(EITHER))
    return (total > 0) - (total < 0)


def balance(samples: list[Sample], most: int) -> list[Sample]:
    """Leave out some texts of the commoner sides. The unlabelled ones count as a side."""
    by_side = defaultdict(list)
    for sample in samples:
        by_side[side_of(sample)].append(sample)
    most = min(most, int(_IMBALANCE * min(len(by_side[-1]), len(by_side[1]))))
    draw = random.Random(0)
    return [kept for side in by_side.values() for kept in draw.sample(side, min(most, len(side)))]
