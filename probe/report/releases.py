"""Shows work across environments: the progress bar, and the table with releases folded."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.table import Table
from rich.text import Text

from probe.environments.releases import fold
from probe.environments.selection import Choice
from probe.report.console import make_console
from probe.report.text import printable

Cells = Sequence[str | Text]


class Progress(NamedTuple):
    advance: Callable[[], None]
    announce: Callable[[str], None]


@contextlib.contextmanager
def progress_bar(total: int) -> Iterator[Progress]:
    """A bar on standard error that leaves no trace. Off a terminal there are only the messages."""
    console = make_console(stderr=True)

    def announce(message: str) -> None:
        console.print(printable(message), soft_wrap=True)

    if not console.is_terminal:
        yield Progress(lambda: None, announce)
        return
    from rich import progress

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    with progress.Progress(
        "environments", *columns, console=console, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total)
        yield Progress(lambda: bar.advance(task), announce)


def plain_table(headings: Sequence[str], rows: Iterable[Cells]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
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
