"""Tables for the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

#: Wider than any table, so that a narrow terminal or a pipe cuts no figure short.
_WIDTH = 10_000


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Names on the left and figures to their right, then a blank line. None is a dash."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(name, justify="right" if index else "left")
    for row in rows:
        table.add_row(*("-" if cell is None else str(cell) for cell in row))
    console = Console(width=_WIDTH, markup=False, emoji=False, highlight=False)
    console.print(table)
    console.print()
