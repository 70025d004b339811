"""Accuracy, speed and size beside DistilBERT, VADER and TextBlob; and the behavioural suite.

python benchmarks/accuracy.py assets --model work/accurate/model

A text is right if its score has the gold's sign. A score of exactly 0 counts as half right,
as a guess would. The speed is of a few seconds' work on a sample of those texts, on one thread.
With `--cache`, a second run scores only with the systems that have changed.
"""

import hashlib
import random
import time
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import spacy
import srsly
import torch
import typer
from rivals import System, from_pipeline, load_rivals
from spacy.util import minibatch
from timing import print_table, processor

from scripts.datasets.sentence_sets import read_dynasent
from scripts.datasets.treebanks import read_sst
from scripts.measure.behaviour import read_suite, score_suite
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.saving import write_json
from spacy_adacomp.training.corpus.samples import Sample

SUITE = Path(__file__).parent.parent / "corpus" / "behaviour"


def polar(samples: list[Sample]) -> tuple[list[str], np.ndarray]:
    """The texts that are not neutral, and their signs."""
    roots = [max(sample.labels, key=lambda label: label.end - label.start) for sample in samples]
    signs = np.array([("positive" in root.label) - ("negative" in root.label) for root in roots])
    return [samples[index].text for index in np.flatnonzero(signs)], signs[signs != 0]


def words_a_second(system: System, texts: list[str], seconds: float = 5) -> float:
    tokenizer = spacy.blank("en").tokenizer
    system.score(["It is warming up."])
    words, spent = 0, 0.0
    for batch in minibatch(random.Random(0).sample(texts, len(texts)), 256):
        start = time.perf_counter()
        system.score(batch)
        spent += time.perf_counter() - start
        words += sum(len(tokenizer(text)) for text in batch)
        if spent > seconds:
            break
    return words / spent


def scores(system: System, cache: Path | None, texts: list[str]) -> list[float]:
    if cache is None:
        return system.score(texts)
    path = cache / f"{hashlib.sha256(repr((system.version, texts)).encode()).hexdigest()[:16]}.json"
    if not path.exists():
        write_json(path, system.score(texts))
    return srsly.read_json(path)


def main(
    data: Path,
    model: Annotated[list[str] | None, typer.Option(help="A pipeline, beside the bundled.")] = None,
    part: Literal["dev", "test"] = "test",
    suite: bool = True,
    cache: Annotated[Path | None, typer.Option(help="A folder to keep the scores in.")] = None,
) -> None:
    torch.set_num_threads(1)
    sets = {
        "SST, binary": polar(read_sst(data / "sst" / f"{part}.txt")),
        "DynaSent, binary": polar(read_dynasent(data / "dynasent")[part]),
    }
    pipelines = {name or "Bundled": load_pipeline(name)[0] for name in (None, *(model or ()))}
    systems = {name: from_pipeline(nlp) for name, nlp in pipelines.items()} | load_rivals()

    rows = []
    scorers = {name: partial(scores, system, cache) for name, system in systems.items()}
    for name, system in systems.items():
        speed = words_a_second(system, [text for texts, _ in sets.values() for text in texts])
        agreement = [np.mean(np.sign(scorers[name](t)) * signs) for t, signs in sets.values()]
        accuracies = (f"{50 + 50 * value:.1f}" for value in agreement)
        rows.append([name, *accuracies, f"{speed:,.0f}", f"{system.megabytes:.1f}"])
    print(f"{processor()}, one thread. The {part} sets.")
    print_table(["", *sets, "Words/s", "MB"], rows)

    if suite:
        cases = read_suite(SUITE, part)
        rates = {name: score_suite(cases, score) for name, score in scorers.items()}
        print_table(
            ["Kind", *systems],
            (
                [kind, *(f"{r[kind]['pass_rate']:.0f}" for r in rates.values())]
                for kind in rates["VADER"]
            ),
        )


if __name__ == "__main__":
    typer.run(main)
