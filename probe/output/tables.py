"""The tables that the terminal views share."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from probe.environments.releases import fold
from probe.environments.selection import Choice
from probe.output.text import printable

Cells = Sequence[str | Text]

# For a legacy code page rich would draw a full grid instead. Our streams turn the rule into dashes.
_RULE_UNDER_HEAD = box.Box(str(box.SIMPLE_HEAD), ascii=True)


def labelled(rows: list[tuple[str, Text]]) -> Table:
    """Two columns with no heading: a dim label, and its text."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in rows:
        grid.add_row(label, text)
    return grid


def empty_table(*, tight: bool = False) -> Table:
    """A table with no border but a rule under its head. `tight` halves the gaps."""
    return Table(box=_RULE_UNDER_HEAD, show_edge=False, pad_edge=False, collapse_padding=tight)


def plain_table(headings: Sequence[str], rows: Iterable[Cells]) -> Table:
    table = empty_table()
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for cells in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in cells))
    return table


def folded_table(headings: Sequence[str], rows: Iterable[tuple[Choice, Cells]]) -> Table:
    """A table of environments, in which neighbouring releases with equal cells share one line.

    `headings` name the cells. The first column, which names the environments, is added here.
    """
    releases: list[tuple[str, Cells]] = []
    others: list[tuple[str, Cells]] = []
    for choice, cells in rows:
        (releases if choice.release else others).append((choice.label, cells))
    lines = ((label, *cells) for label, cells in (*fold(releases), *others))
    return plain_table(("environment" if others else "scikit-learn", *headings), lines)
