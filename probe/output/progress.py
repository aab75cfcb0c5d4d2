"""Shows how far work across environments has come."""

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from probe.output.console import make_console
from probe.output.text import printable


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
