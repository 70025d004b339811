"""Accuracy, speed and size beside DistilBERT, VADER and TextBlob; and the behavioural suite.

python benchmarks/accuracy.py assets --model work/accurate/model

A text is right if its score has the gold's sign. A score of exactly 0 counts as half right,
as a guess would. The speed is of the one pass over those texts, on one thread.
"""

import time
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import spacy
import torch
import typer
from rivals import from_pipeline, load_rivals
from timing import print_table, processor

from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.training.behaviour import read_suite, score_suite
from spacy_adacomp.training.samples import Sample
from spacy_adacomp.training.sentence_sets import read_dynasent
from spacy_adacomp.training.treebanks import read_sst

SUITE = Path(__file__).parent.parent / "corpus" / "behaviour"


def polar(samples: list[Sample]) -> tuple[list[str], np.ndarray]:
    """The texts that are not neutral, and their signs."""
    roots = [max(sample.labels, key=lambda label: label.end - label.start) for sample in samples]
    signs = np.array([("positive" in root.label) - ("negative" in root.label) for root in roots])
    return [samples[index].text for index in np.flatnonzero(signs)], signs[signs != 0]


def main(
    data: Path,
    model: Annotated[list[str] | None, typer.Option(help="A pipeline, beside the bundled.")] = None,
    part: Literal["dev", "test"] = "test",
    suite: bool = True,
) -> None:
    torch.set_num_threads(1)
    sets = {
        "SST, binary": polar(read_sst(data / "sst" / f"{part}.txt")),
        "DynaSent, binary": polar(read_dynasent(data / "dynasent")[part]),
    }
    tokenizer = spacy.blank("en").tokenizer
    n_words = sum(len(tokenizer(text)) for texts, _ in sets.values() for text in texts)
    pipelines = {name or "Bundled": load_pipeline(name)[0] for name in (None, *(model or ()))}
    systems = {name: from_pipeline(nlp) for name, nlp in pipelines.items()} | load_rivals()

    rows = []
    for name, (score, megabytes) in systems.items():
        score(["It is warming up."])
        start = time.perf_counter()
        agreement = [np.mean(np.sign(score(texts)) * signs) for texts, signs in sets.values()]
        speed = n_words / (time.perf_counter() - start)
        accuracies = (f"{50 + 50 * value:.1f}" for value in agreement)
        rows.append([name, *accuracies, f"{speed:,.0f}", f"{megabytes:.1f}"])
    print(f"{processor()}, one thread. The {part} sets.")
    print_table(["", *sets, "Words/s", "MB"], rows)

    if suite:
        cases = read_suite(SUITE, part)
        rates = {name: score_suite(cases, system.score) for name, system in systems.items()}
        print_table(
            ["Kind", *systems],
            (
                [kind, *(f"{r[kind]['pass_rate']:.0f}" for r in rates.values())]
                for kind in rates["VADER"]
            ),
        )


if __name__ == "__main__":
    typer.run(main)
