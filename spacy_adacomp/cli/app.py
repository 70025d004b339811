"""The Typer app, and how it reports a user's mistake."""

import gc
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from ..core.library import instructions
from ..io.terminal import describe_error, echo
from .annotate import annotate
from .check import check
from .compare import compare
from .convert import convert
from .evaluate import evaluate
from .explain import explain
from .idioms import idioms
from .mine import mine
from .report import report
from .similar import similar
from .train import CONTEXT_SETTINGS, train

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(explain)
app.command()(annotate)
app.command()(report)
app.command()(check)
app.command()(idioms)
app.command()(convert)
app.command(context_settings=CONTEXT_SETTINGS)(train)
app.command()(evaluate)
app.command(context_settings=CONTEXT_SETTINGS)(compare)
app.command()(similar)
app.command()(mine)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        path = f"the compiled core ({name})" if (name := instructions()) else "PyTorch alone"
        echo(f"adacomp {version('spacy_adacomp')}, on {path}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version",
    callback=_print_version,
    is_eager=True,
    help="Show the version, and what runs on a CPU.",
)


@app.callback()
def adacomp(_: Annotated[bool, _VERSION] = False) -> None:
    """Phrase sentiment, compositionality and idioms for spaCy."""


def main(args: Sequence[str] | None = None) -> None:
    """Run a command and exit. A ValueError or an OSError becomes one line, and status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may not fit the console's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    if args is None:  # the process is ours, and each full collection would walk all of PyTorch
        gc.freeze()
    try:
        app(args, prog_name="adacomp")
    except (ValueError, OSError) as error:
        echo(f"Error: {describe_error(error)}", err=True)
        sys.exit(1)
