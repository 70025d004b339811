"""The tiny stand-in for the public data sets."""

from conftest import ROOT

from scripts.datasets.convert import build_corpus

SMOKE = ROOT / "corpus" / "smoke"


def smoke_corpus(*args, data=SMOKE):
    return build_corpus(data, SMOKE / "own", *args, lexicon=SMOKE / "lexicon")
