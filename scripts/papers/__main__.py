"""The papers' steps in project.yml: `python -m scripts.papers --help`."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from spacy_adacomp.cli.environment import use_gpu
from spacy_adacomp.saving import write_files

from . import page
from .plot import plot_betas
from .runner import Workspace, run_all
from .runs import select

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Paper = Annotated[str, typer.Argument(help="dong2014, liu2017 or all.")]
Patterns = Annotated[
    list[str] | None, typer.Argument(help="Runs by name, as in rnn, rnn.sst1.seed2 or '*.sst2'.")
]


@app.command()
def convert(
    names: list[str], data: Path = Workspace.data, vectors: str = Workspace.vectors
) -> None:
    """Write these corpora, or "vectors", unless they exist. A run does so for its own."""
    workspace = Workspace(data, vectors)
    for name in names:
        print(workspace.cut_vectors() if name == "vectors" else workspace.corpus(name))


@app.command("list")
def list_runs(paper: Paper = "all", patterns: Patterns = None) -> None:
    """Name the runs in their order, and say which are done."""
    for chosen in select(paper, patterns or ()):
        print(f"{chosen.name:<36}{Workspace().status(chosen)}")


@app.command()
def run(
    paper: Paper,
    patterns: Patterns = None,
    data: Path = Workspace.data,
    vectors: str = Workspace.vectors,
    gpu_id: int = -1,
) -> None:
    """Do or resume each run that has no file in results/, and that no other process has."""
    chosen = select(paper, patterns or ())
    use_gpu(gpu_id)
    gc.set_threshold(50_000)  # a corpus is millions of objects, which each full collection visits
    if failed := run_all(chosen, Workspace(data, vectors), gpu_id):
        raise ValueError(f"These runs failed, for the reasons above: {', '.join(failed)}.")


@app.command()
def report(output: Path = Path("docs/paper-results.md")) -> None:
    """Write the page of results, and its plot."""
    workspace = Workspace()
    files = {output: page.render(workspace).encode()}
    if page.has_plot(workspace):
        files[output.parent / page.PLOT_FILE] = plot_betas(workspace)
    write_files(files)
    print("Wrote", *files)


@app.callback()
def _check_folder() -> None:
    """Reproduce Dong et al. (2014) and Liu et al. (2017)."""
    if not Workspace.configs.is_dir():
        raise ValueError(f"There is no {Workspace.configs} here. Run this in the root of a clone.")


if __name__ == "__main__":
    try:
        app()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
