"""Whether each set of `corpus/written` helps on the dev parts of what people labelled.

python benchmarks/written_sets.py assets work [--run none --run constructions]

The second folder has `corpus`, `lessons` and the word table, from `convert`, `teach` and `vectors`.
A small model is primed without these sets. Each run goes on from it with one of them, or with
none. Finished runs are kept, so that processes can share the work.
"""

import subprocess
import sys
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import srsly
import typer
from timing import print_table

sys.path.insert(0, str(Path(__file__).parent.parent))

from scripts.measure import raw_text
from scripts.measure.answers import MAIN_SETS, MORE_SETS
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.saving import write_json

ROOT = Path(__file__).parent.parent
#: Each set's repeats. A short run needs more of them than the workflow has.
SETS = {"constructions": 10.5, "headlines": 9.0, "implied": 3.0, "people": 4.5, "emoji": 9.0}
#: The set that each run adds, and its seed. Two runs with no set show how far chance goes.
RUNS = {"none": (None, 0), "none-again": (None, 1), **{name: (name, 0) for name in SETS}}
PRIMING_STEPS, STEPS = 2000, 500


def train(name: str, work: Path, output: Path, added: str | None, settings: dict[str, Any]) -> None:
    """Without the project's own sets, but for the one that is added."""
    repeats = {
        f"corpora.train.repeats.{each}": SETS[each] if each == added else 0
        for each in (*SETS, "ratings", "other-scripts")
    }
    overrides = {"paths.people": ROOT / "corpus/written/people.txt"} | repeats | settings
    options = [f"--{key}={value}" for key, value in overrides.items()]
    command = ["train", work / "corpus", output, "--config", ROOT / "configs" / name, *options]
    subprocess.run([sys.executable, "-m", "spacy_adacomp", *map(str, command)], check=True)


def measure(name: str, data: Path, work: Path) -> dict[str, Any]:
    folder = work / "written-sets"
    result, primed = folder / f"{name}.json", folder / "primed"
    if not (finished := primed / "finished").exists():
        settings = {
            "paths.word_table": work / "word_table.safetensors",
            "paths.arrays": work / "primed-arrays",
            "training.max_steps": PRIMING_STEPS,
        }
        train("primed.cfg", work, primed, None, settings)
        finished.touch()
    if not result.exists():
        added, seed = RUNS[name]
        settings = {
            "paths.start_from": primed / "model-last",
            "paths.lessons": work / "lessons",
            "paths.arrays": folder / "arrays",
            "system.seed": seed,
            "training.max_steps": STEPS,
            "training.optimizer.learn_rate.total_steps": STEPS,
        }
        train("taught.cfg", work, folder / name, added, settings)
        nlp, _ = load_pipeline(str(folder / name / "model-last"))
        suite = ROOT / "corpus" / "behaviour"
        write_json(result, raw_text.evaluate(nlp, data, suite, "dev", more=True, most=None)[0])
    return srsly.read_json(result)


def summarise(figures: dict[str, Any]) -> dict[str, float]:
    sets = MAIN_SETS | MORE_SETS
    scores = {name: figures[name][labelled.measure.name] for name, labelled in sets.items()}
    swaps = fmean(figures["person_moved"].values())
    return scores | {"mean": fmean(scores.values()), "swaps that move": swaps}


def main(
    data: Path,
    work: Path,
    run: Annotated[
        list[str] | None, typer.Option(help=f"Of {list(RUNS)}. By default, all.")
    ] = None,
) -> None:
    names = run or list(RUNS)
    if unknown := set(names) - RUNS.keys():
        raise typer.BadParameter(f"There is no run called {min(unknown)!r}.")
    columns = [summarise(measure(name, data, work)) for name in names]
    rows = [[key, *(f"{column[key]:.1f}" for column in columns)] for key in columns[0]]
    print_table(["Dev", *names], rows)


if __name__ == "__main__":
    typer.run(main)
