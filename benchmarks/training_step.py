"""How soon `adacomp train` starts on prepared arrays, and what a step spends on its batch.

python benchmarks/training_step.py work/corpus --config configs/taught.cfg --paths.arrays FOLDER

Further options go to `adacomp train`. The arrays must be there from an earlier run.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import typer
from timing import print_table, processor

from spacy_adacomp.cli.app import app as adacomp
from spacy_adacomp.training.loop import resumable
from spacy_adacomp.training.readers.taught_corpus import PreparedCorpus


class Timer:
    """When each call of a function began and ended, in CPU time since Python started."""

    def __init__(self) -> None:
        self.calls: list[tuple[float, float]] = []

    def around(self, owner: object, name: str) -> Any:
        function: Callable[..., Any] = getattr(owner, name)

        def timed(*args: Any) -> Any:
            start = time.process_time()
            result = function(*args)
            self.calls.append((start, time.process_time()))
            return result

        return patch.object(owner, name, timed)

    def within(self, first: float, last: float) -> float:
        return sum(end - start for start, end in self.calls if first <= start < last)


def main(context: typer.Context, corpus: Path, steps: int = 100) -> None:
    torch.set_num_threads(1)
    drawing, laying_out = Timer(), Timer()
    # The first step and the last are followed by an evaluation, so they are left out.
    length = [f"--training.{key}={steps + 2}" for key in ("max_steps", "eval_frequency")]
    with (
        tempfile.TemporaryDirectory() as output,
        drawing.around(PreparedCorpus, "draw"),
        laying_out.around(resumable, "from_texts"),
    ):
        command = ["train", str(corpus), output, *length, *context.args]
        adacomp(command, standalone_mode=False)
    first, last = drawing.calls[1][0], drawing.calls[steps + 1][0]
    shares = [timer.within(first, last) / (last - first) for timer in (drawing, laying_out)]
    rows = [
        ["The first step starts after", f"{drawing.calls[0][0]:.1f} s"],
        ["A step takes", f"{(last - first) / steps:.2f} s"],
        ["Drawing its texts and their noise", f"{shares[0]:.1%}"],
        ["Laying them out as a batch", f"{shares[1]:.1%}"],
    ]
    print_table([processor(), "One thread"], rows)


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(main)
    app()
