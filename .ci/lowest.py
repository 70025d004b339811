"""Run the README's example and each command at the lowest versions that pyproject.toml admits.

    python3.11 .ci/lowest.py FOLDER

The folder gets a virtual environment. Each direct dependency is pinned to its lower bound, and
pip chooses the rest as it would for a user.
"""

import os
import re
import shlex
import subprocess
import sys
import tomllib
import venv
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
THINGS = "kettle", "lamp", "toaster", "blender", "radio", "heater", "fan", "clock"
VERDICTS = {1: "is really bad.", 3: "came in a box.", 5: "is not bad at all."}
COMMANDS = [
    "--help",
    "explain 'The service went to the dogs.' --html tree.html",
    "annotate reviews.csv --output scored.csv",
    "annotate reviews.csv --output scored.jsonl.gz",
    "annotate reviews.csv --output scored.spacy",
    "report scored.csv --output report.html",
    "convert reviews.csv corpus",
    "train corpus model --package reviews --training.max_epochs 1",
    "evaluate corpus --model model/model-best",
    "compare model/model-best/config.cfg --corpus corpus",
    "similar 'really bad' --corpus reviews.csv",
    "mine reviews.csv",
]


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = []
    for requirement in project["dependencies"]:
        bound = re.match(r"(.+?)>=([\w.]+)", requirement)
        if bound is None:
            sys.exit(f"{requirement} needs a lower bound.")
        pins.append(f"{bound[1]}=={bound[2]}")
    return pins


def write_inputs(folder: Path) -> None:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    example, *_ = re.findall(r"```python\n(.*?)```", readme, flags=re.DOTALL)
    (folder / "example.py").write_text(example, encoding="utf-8")
    rows = [f"The {thing} {VERDICTS[stars]},{stars}" for thing, stars in product(THINGS, VERDICTS)]
    (folder / "reviews.csv").write_text("\n".join(["review,stars", *rows]), encoding="utf-8")


def run(folder: Path, program: Path, *arguments: str) -> None:
    print("+", program.name, shlex.join(arguments), flush=True)
    if subprocess.run([program, *arguments], cwd=folder).returncode:
        sys.exit(f"Failed at the lowest versions: {program.name} {shlex.join(arguments)}")


def main(environment: Path) -> None:
    venv.create(environment, with_pip=True)
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    run(ROOT, programs / "pip", "install", "--quiet", "--no-compile", ".", *lowest_versions())
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_inputs(folder)
        run(folder, programs / "python", "example.py")
        for command in COMMANDS:
            run(folder, programs / "adacomp", *shlex.split(command))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
