"""Tables for the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from ..io.terminal import escaped

#: Wider than any table, so that a narrow terminal or a pipe cuts no figure short.
_WIDTH = 10_000


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, text_last: bool = False
) -> None:
    """Names on the left and figures to their right, then a blank line. None is a dash.

    Args:
        text_last: The last column is prose, and starts on the left too.
    """
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        is_text = index == 0 or (text_last and index == len(header) - 1)
        table.add_column(escaped(name), justify="left" if is_text else "right")
    for row in rows:
        table.add_row(*map(_cell, row))
    console = Console(width=_WIDTH, markup=False, emoji=False, highlight=False)
    console.print(table)
    console.print()


def _cell(value: object) -> str:
    """A list is an interval."""
    if isinstance(value, list):
        return "-".join(map(str, value))
    return "-" if value is None else escaped(value)
