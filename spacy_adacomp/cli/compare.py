"""`adacomp compare`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median
from typing import Annotated, Any, NamedTuple

import typer
from filelock import FileLock
from spacy.language import DEFAULT_CONFIG
from spacy.tokens import DocBin
from spacy.util import dot_to_object, load_config
from thinc.api import Config
from typer import Argument, Option

from ..io.terminal import echo
from ..saving import write_json
from ..training.corpus.user_corpus import FILES
from ..training.evaluate.metrics import Figures, mean_and_spread
from ..training.evaluate.trials import digest, run_trial
from .configs import corpus_paths, naming_config, parse_overrides, read_config
from .environment import import_code, use_gpu
from .options import Code, GpuId
from .tables import print_table

_RESULT_FILE = "result.json"
_ACCURACIES = {
    "root": "Root",
    "root_binary": "Root, binary",
    "all_nodes": "All nodes",
    "all_nodes_binary": "All nodes, binary",
    "idioms": "Idioms",
}


class Entrant(NamedTuple):
    path: Path
    corpus: Path
    seeded: list[Config]


def compare(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="CONFIG... [--SECTION.KEY VALUE]...",
            help="spaCy configs. An override applies to each that has the setting.",
        ),
    ],
    corpus: Annotated[
        Path | None,
        Option(metavar="DIR", help="A folder from `adacomp convert`. By default the configs' own."),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Train with seeds 0 to N - 1.")] = 1,
    output: Annotated[
        Path, Option(metavar="DIR", help="Gets each run's pipelines and figures.")
    ] = Path("comparison"),
    as_json: Annotated[
        bool, Option("--json", help="Print a JSON line for each run in place of the table.")
    ] = False,
    gpu_id: GpuId = -1,
    code: Code = None,
) -> None:
    """Train configs on one corpus, and tabulate their accuracy, size and speed.

    Each run's best model on dev is measured on test. The same command resumes, and
    trains again only where a config, the code or the corpus has changed. For example:

    adacomp compare rnn.cfg mine.cfg --code my_cell.py --seeds 3
    """
    first = next((i for i, arg in enumerate(arguments) if arg.startswith("--")), len(arguments))
    paths = list(dict.fromkeys(map(Path, arguments[:first])))
    if output.exists() and not output.is_dir():
        raise ValueError(f"--output must be a folder, but {output} is a file.")
    import_code(code)
    use_gpu(gpu_id)
    entrants = _read_configs(paths, arguments[first:], corpus, seeds)

    results: dict[Path, list[Figures]] = {path: [] for path in paths}
    for seed in range(seeds):  # a mistake in the last config shows before any second seed
        for entrant in entrants:
            with redirect_stdout(sys.stderr), naming_config(entrant.path):
                results[entrant.path].append(_result(entrant, seed, output, code, gpu_id))
    if as_json:
        for path, runs in results.items():
            for seed, result in enumerate(runs):
                typer.echo(json.dumps({"config": str(path), "seed": seed} | result))
    else:
        _print_results(results, entrants[0].corpus, seeds)


def _read_configs(
    paths: list[Path], options: list[str], corpus: Path | None, seeds: int
) -> list[Entrant]:
    """Check all that can be checked before any training."""
    if not paths:
        raise ValueError("Name one or more configs, before any override.")
    overrides = parse_overrides(options)
    if overrides.keys() & {"system.seed", "training.seed"}:
        raise ValueError("The seeds are set by --seeds, and cannot be overridden.")
    entrants, unused = [], set(overrides)
    for path in paths:
        if not path.is_file():
            raise ValueError(f"{path} is not a config file.")
        with naming_config(path):
            written = load_config(path)
            applied = {key: value for key, value in overrides.items() if _has_setting(written, key)}
            unused -= applied.keys()
            applied = (corpus_paths(written, corpus) if corpus else {}) | applied
            keys = [key for key in ("system.seed", "training.seed") if _has_setting(written, key)]
            if not keys:
                raise ValueError(f"{path} has no [training] section.")
            seeded = [
                read_config(path, applied | dict.fromkeys(keys, seed)) for seed in range(seeds)
            ]
            entrants.append(Entrant(path, _corpus_of(seeded[0], path), seeded))
    if unused:
        raise ValueError(f"No config has the setting {', '.join(sorted(unused))}.")
    if len({entrant.corpus.resolve() for entrant in entrants}) > 1:
        names = ", ".join(dict.fromkeys(str(entrant.corpus) for entrant in entrants))
        raise ValueError(f"The configs read different corpora ({names}). Pass one as --corpus.")
    return entrants


def _has_setting(config: Config, key: str) -> bool:
    """Whether the config has it, or has its section and leaves it to spaCy's default."""

    def has(source: Any, name: str) -> bool:
        try:
            dot_to_object(source, name)
        except KeyError:
            return False
        return True

    return has(config, key) or (has(DEFAULT_CONFIG, key) and has(config, key.rpartition(".")[0]))


def _corpus_of(config: Config, path: Path) -> Path:
    paths = config.interpolate().get("paths", {})
    if not (paths.get("corpus") or paths.get("dev")):
        raise ValueError(f"{path} names no corpus in `paths.corpus` or `paths.dev`. Pass --corpus.")
    folder = Path(paths["corpus"]) if paths.get("corpus") else Path(paths["dev"]).parent
    for name in "dev.spacy", "test.spacy":
        if not (folder / name).is_file():
            raise ValueError(
                f"The corpus {folder} has no {name}. Pass --corpus a folder from `adacomp "
                "convert`, or for the papers' SST, run `spacy project run papers-corpus`."
            )
    if not DocBin().from_disk(folder / "test.spacy"):
        raise ValueError(f"{folder / 'test.spacy'} is empty, so there is nothing to compare on.")
    return folder


def _result(entrant: Entrant, seed: int, output: Path, code: Path | None, gpu_id: int) -> Figures:
    config = entrant.seeded[seed]
    named = (Path(str(value)) for value in config.interpolate()["paths"].values())
    inputs = list(filter(Path.is_file, [*(entrant.corpus / name for name in FILES), *named]))
    name = f"{entrant.path.stem}.seed{seed}.{digest(config, [*inputs, *filter(None, [code])])}"
    (folder := output / name).mkdir(parents=True, exist_ok=True)
    echo(f"{entrant.path}, seed {seed}: {folder}")
    with FileLock(folder / ".lock"):
        if not (folder / _RESULT_FILE).exists():
            write_json(folder / _RESULT_FILE, run_trial(config, entrant.corpus, folder, gpu_id))
    return json.loads((folder / _RESULT_FILE).read_bytes()) | {"folder": str(folder)}


def _print_results(results: dict[Path, list[Figures]], corpus: Path, seeds: int) -> None:
    def accuracy(runs: list[Figures], key: str) -> str | None:
        values = [result["test"][key] for result in runs if result["test"][key] is not None]
        return mean_and_spread(values) if values else None

    def middle(runs: list[Figures], key: str) -> str | None:
        values = [result[key] for result in runs if result[key] is not None]
        return f"{median(values):,.0f}" if values else None

    shown = [key for key in _ACCURACIES if any(accuracy(runs, key) for runs in results.values())]
    costs = {
        "parameters": "Parameters",
        "parameters_outside_tables": "Less tables",
        "train_seconds": "Training, s",
        "words_per_second": "Words/s",
    }
    rows = [
        [
            path,
            "given" if runs[0]["given_trees"] else "parsed",
            *(accuracy(runs, key) for key in shown),
            *(middle(runs, key) for key in costs),
        ]
        for path, runs in results.items()
    ]
    spread = f"mean ± standard deviation of {seeds} seeds" if seeds > 1 else "one seed"
    echo(f"Accuracy in percent on {corpus / 'test.spacy'}: {spread}.")
    typer.echo()
    print_table(["Config", "Trees", *(_ACCURACIES[key] for key in shown), *costs.values()], rows)
