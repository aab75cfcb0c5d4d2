"""Tables of plain text, and of releases with equal neighbours folded into one line."""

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
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in rows:
        grid.add_row(label, text)
    return grid


def plain_table(headings: Sequence[str], rows: Iterable[Cells]) -> Table:
    table = Table(box=_RULE_UNDER_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for cells in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in cells))
    return table


def folded_table(headings: Sequence[str], rows: Iterable[tuple[Choice, Cells]]) -> Table:
    """One line for each stretch of releases with equal cells, and one for each other environment.

    `headings` name the cells; the first column, of releases, is added here.
    """
    releases: list[tuple[str, Cells]] = []
    others: list[tuple[str, Cells]] = []
    for choice, cells in rows:
        (releases if choice.release else others).append((choice.label, cells))
    lines = ((label, *cells) for label, cells in (*fold(releases), *others))
    return plain_table(("environment" if others else "scikit-learn", *headings), lines)
