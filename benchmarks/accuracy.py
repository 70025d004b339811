"""Accuracy, speed and size beside DistilBERT, VADER and TextBlob; and the behavioural suite.

python benchmarks/accuracy.py assets --model work/accurate/model

The measures are those of `python -m scripts evaluate-real`. The rivals give only a score, so for
each set two cuts, chosen on a sample of dev, turn it into five labels. In a binary row, a score
of exactly 0 counts as half right, as a guess would. The speed is of a few seconds' work on SST
and DynaSent, on one thread. With `--cache`, a second run does not score with the rivals again.
"""

import hashlib
import random
import time
from collections.abc import Sequence
from functools import partial
from itertools import combinations_with_replacement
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

from scripts.datasets.real_text import side_of
from scripts.datasets.treebanks import read_sst
from scripts.measure.answers import BINARY, MAIN_SETS, Answer, Measure
from scripts.measure.behaviour import read_suite, score_suite
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.saving import write_json
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample

SUITE = Path(__file__).parent.parent / "corpus" / "behaviour"
#: The dev texts of a set on which a rival's cuts are chosen.
TUNING_TEXTS = 300
LABELS = list(LABEL_VALUES)


def read_sst_roots(path: Path) -> list[Sample]:
    """The sentences that are not neutral, with the label of the whole."""
    roots = []
    for tree in read_sst(path):
        root = max(tree.labels, key=lambda label: label.end - label.start)
        roots.append(Sample(tree.text).label(root.label))
    return list(filter(BINARY.counts, roots))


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
    """A pipeline's scores are not kept, because they change with the code too."""
    if cache is None or system.answer is not None:
        return system.score(texts)
    path = cache / f"{hashlib.sha256(repr((system.version, texts)).encode()).hexdigest()[:16]}.json"
    if not path.exists():
        write_json(path, system.score(texts))
    return srsly.read_json(path)


def cut(values: Sequence[float], cuts: tuple[float, float]) -> list[Answer]:
    """A score is neutral below the first cut in size, and "very" from the second."""
    steps = np.sign(values) * np.searchsorted(cuts, np.abs(values), side="right")
    return [Answer(value, LABELS[2 + int(step)]) for value, step in zip(values, steps, strict=True)]


def choose_cuts(measure: Measure, samples: list[Sample], values: list[float]) -> tuple:
    sizes = np.unique([0, *np.quantile(np.abs(values), np.linspace(0, 1, 21))])
    return max(
        combinations_with_replacement(sizes, 2),
        key=lambda cuts: measure.summarise(measure.judge(samples, cut(values, cuts))),
    )


def accuracy(
    system: System, cache: Path | None, measure: Measure, samples: list[Sample], dev: list[Sample]
) -> float:
    texts = [sample.text for sample in samples]
    if measure is BINARY:
        agreement = np.sign(scores(system, cache, texts)) * list(map(side_of, samples))
        return 50 + 50 * agreement.mean()
    if system.answer is not None:
        answers = system.answer(texts)
    else:
        cuts = choose_cuts(measure, dev, scores(system, cache, [sample.text for sample in dev]))
        answers = cut(scores(system, cache, texts), cuts)
    return measure.summarise(measure.judge(samples, answers))


def draw(points: dict[str, tuple[float, float]], path: Path) -> None:
    """Each system at its words a second and its mean accuracy."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        is_ours = name == "Bundled"
        axes.scatter(*point, color="tab:blue" if is_ours else "tab:grey", s=70 if is_ours else 40)
        label = "adacomp" if is_ours else name
        # DistilBERT's point is close to that of its int8 form.
        offset = (0, -15) if name == "DistilBERT" else (0, 8)
        axes.annotate(label, point, xytext=offset, textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second on one thread", ylabel="Mean of the sets, %")
    axes.margins(0.15)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)


def main(
    data: Path,
    model: Annotated[list[str] | None, typer.Option(help="A pipeline, beside the bundled.")] = None,
    part: Literal["dev", "test"] = "test",
    suite: bool = True,
    cache: Annotated[Path | None, typer.Option(help="A folder to keep rivals' scores in.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw accuracy against speed here.")] = None,
) -> None:
    torch.set_num_threads(1)
    sets = {
        each.title: (each.measure, each.read(data, part), each.read(data, "dev", TUNING_TEXTS))
        for each in MAIN_SETS.values()
    }
    sst = read_sst_roots(data / "sst" / f"{part}.txt")
    sets["SST, binary"] = BINARY, sst, []
    timed = [sample.text for sample in sst + MAIN_SETS["dynasent"].read(data, part)]
    pipelines = {name or "Bundled": load_pipeline(name)[0] for name in (None, *(model or ()))}
    systems = {name: from_pipeline(nlp) for name, nlp in pipelines.items()} | load_rivals()

    figures = {
        title: [accuracy(system, cache, *task) for system in systems.values()]
        for title, task in sets.items()
    }
    figures["Mean"] = np.mean(list(figures.values()), axis=0).tolist()
    speeds = [words_a_second(system, timed) for system in systems.values()]
    if plot is not None:
        draw(dict(zip(systems, zip(speeds, figures["Mean"], strict=True), strict=True)), plot)
    rows = [[title, *(f"{figure:.1f}" for figure in row)] for title, row in figures.items()]
    rows.append(["Words/s", *(f"{speed:,.0f}" for speed in speeds)])
    rows.append(["MB", *(f"{system.megabytes:.1f}" for system in systems.values())])
    print(f"{processor()}, one thread. The {part} sets.")
    print_table(["", *systems], rows)

    if suite:
        cases = read_suite(SUITE, part)
        rates = {
            name: score_suite(cases, partial(scores, system, cache))
            for name, system in systems.items()
        }
        print_table(
            ["Kind", *systems],
            (
                [kind, *(f"{r[kind]['pass_rate']:.0f}" for r in rates.values())]
                for kind in rates["VADER"]
            ),
        )


if __name__ == "__main__":
    typer.run(main)
