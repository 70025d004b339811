"""Raw text to result on one thread, against DistilBERT, VADER, spacytextblob and en_core_web_sm.

python benchmarks/pipeline_speed.py assets/sst/train.txt

Each round has texts of its own, so that no cache has seen them.
"""

import random
import statistics
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import spacy
import torch
import typer
from rivals import load_rivals
from spacy.language import Language
from timing import print_hardware, print_table, read_texts, seconds

from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.pipeline import annotation
from spacy_adacomp.pipeline.component import AdaComp

#: The tokens in each text that is timed alone, and the most such texts in a round.
LENGTH, ALONE = 20, 30

System = Callable[[list[str]], object]


def from_spacy(nlp: Language) -> System:
    return lambda texts: list(nlp.pipe(texts)) if len(texts) > 1 else nlp(texts[0])


def time_stages(nlp: Language, pipe: AdaComp, texts: list[str]) -> dict[str, float]:
    """The seconds in each stage of one pass, less those of any stage that it calls."""
    model = pipe.ready().shim.for_inference()
    stages = {
        "Tokenising": [(nlp, "make_doc")],
        "Normalising words": [(annotation, "DocWords")],
        "Matching idioms": [(annotation, "make_inputs")],
        "Encoder": [(model.encoder, "forward")],
        "Scoring brackets": [(model, "_score_brackets")],
        "Idiom memory": [(model.switch.memory, "forward")],
        "Decoding trees": [(model, "_decode")],
        "Leaves": [(model, "_leaves")],
        "Composing, and judging idioms": [(model, "_sweep"), (model, "_judge")],
        "Targets and aspects": [(head, "forward") for head in model.heads.values()],
        "Tagging expressions": [(model, "_suggest")],
        "Storing the results": [(annotation, "make_records"), (pipe, "set_annotations")],
    }
    spent: Counter[str] = Counter(dict.fromkeys(stages, 0))

    def timed(stage: str, function: Callable[..., Any], *args: Any) -> Any:
        start, before = time.perf_counter(), spent.total()
        result = function(*args)
        own = time.perf_counter() - start - (spent.total() - before)
        spent[stage] += own
        return result

    with ExitStack() as stack:
        for stage, targets in stages.items():
            for owner, name in targets:
                wrapper = partial(timed, stage, getattr(owner, name))
                stack.enter_context(patch.object(owner, name, wrapper))
        whole = seconds(lambda: list(nlp.pipe(texts)))
    return {**spent, "The rest": whole - spent.total()}


def median_cost(systems: dict[str, System], rounds: list[tuple[Any, int]]) -> dict[str, float]:
    """Seconds for one unit. A round is the batches to call each system with, and their units."""
    costs = [
        [seconds(partial(list, map(system, batches))) / units for system in systems.values()]
        for batches, units in rounds
    ]
    return dict(zip(systems, map(statistics.median, zip(*costs, strict=True)), strict=True))


def main(treebank: Path, rounds: int = 5, count: int = 1000, model: str | None = None) -> None:
    torch.set_num_threads(1)
    nlp, pipe = load_pipeline(model)
    systems = {"adacomp": from_spacy(nlp)}
    systems |= {name: rival.score for name, rival in load_rivals().items()}
    if spacy.util.is_package("en_core_web_sm"):
        systems["en_core_web_sm"] = from_spacy(spacy.load("en_core_web_sm"))

    lengths = {doc.text: len(doc) for doc in spacy.blank("en").pipe(read_texts(treebank))}
    texts = random.Random(0).sample(list(lengths), len(lengths))
    alone = [text for text in texts if lengths[text] == LENGTH][: ALONE * rounds]
    texts = [text for text in texts if text not in alone]
    warm_up, staged, *parts = (texts[i :: rounds + 2][:count] for i in range(rounds + 2))
    for system in systems.values():
        system(warm_up[:200])
    together = median_cost(systems, [([part], sum(lengths[t] for t in part)) for part in parts])
    singles = [[[text] for text in alone[i::rounds]] for i in range(rounds)]
    apart = median_cost(systems, [(batches, len(batches)) for batches in singles])

    print_hardware(rounds)
    print(
        f"A round is {len(parts[0]):,} texts, and then {len(singles[0])} of {LENGTH} words alone."
    )
    print_table(
        ["", "Words/s", "Times DistilBERT", "One text, ms", "Of DistilBERT's time"],
        (
            [
                name,
                f"{1 / together[name]:,.0f}",
                f"{together['DistilBERT'] / together[name]:.1f}",
                f"{1000 * apart[name]:.1f}",
                f"{apart[name] / apart['DistilBERT']:.1%}",
            ]
            for name in systems
        ),
    )
    stages = time_stages(nlp, pipe, staged)
    total, n_words = sum(stages.values()), sum(lengths[text] for text in staged)
    print_table(
        ["Stage", "Microseconds a word", "Share"],
        ([name, f"{1e6 * s / n_words:.1f}", f"{s / total:.0%}"] for name, s in stages.items()),
    )


if __name__ == "__main__":
    typer.run(main)
