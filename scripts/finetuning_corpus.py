"""The first step of project.yml's `finetune`: `adacomp convert`, on values that may hold spaces.

A script line cannot quote its values, because on Windows the quotation marks would stay in them.
So a value with spaces arrives as several arguments, which are joined again here.
"""

import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from .datasets import sources
from .measure import adaptation


def prepare(arguments: Sequence[str]) -> list[str]:
    """The arguments for `adacomp convert`. The example's file is written, if it is the one."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("--seed", required=True)
    for option in "--file", "--text-column", "--label-column":
        parser.add_argument(option, nargs="+", required=True)
    for option in "--data", "--checksums", "--example":
        parser.add_argument(option, type=Path, required=True)
    given = parser.parse_args(arguments)

    file = " ".join(given.file)
    if Path(file).parent == given.example:
        sources.verify(given.data, given.checksums)
        adaptation.write_editorials(given.data, given.example)
    return [
        *(file, given.output, "--seed", given.seed),
        *("--text-column", " ".join(given.text_column)),
        *("--label-column", " ".join(given.label_column)),
    ]


if __name__ == "__main__":
    try:
        command = [sys.executable, "-m", "spacy_adacomp", "convert", *prepare(sys.argv[1:])]
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
    sys.exit(subprocess.call(command))
