"""Keeping a command from writing over its own input."""

from collections.abc import Iterable
from pathlib import Path


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, under any name."""
    existing = [output for output in outputs if output.exists()]
    for source in inputs:
        for output in existing:
            if source.exists() and output.samefile(source):
                raise ValueError(f"Writing {output} would overwrite the input {source}.")
