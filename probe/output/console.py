"""The one way to make a rich console, and to put text on it that is safe to paste."""

import sys

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from probe.output.text import printable, tolerate_encoding


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means that a fault was found.


def make_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup in strings: style with `rich.text.Text` instead."""
    stream = sys.stderr if stderr else sys.stdout
    tolerate_encoding(stream)
    # rich takes a file or a pipe on Windows for an old console, and would wrap a column early.
    legacy = None if stream and stream.isatty() else False
    return _Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, legacy_windows=legacy
    )


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


class Trimmed:
    """Fit for pasting: without the spaces that tables pad with, and in ASCII if it must be."""

    def __init__(self, renderable: RenderableType) -> None:
        self._renderable = renderable

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in console.render_lines(self._renderable, options, pad=False):
            sign = "~" if options.ascii_only else "±"
            text = Text.assemble(*((s.text.replace("±", sign), s.style or "") for s in line))
            text.rstrip()
            yield text
