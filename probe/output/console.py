"""Makes rich consoles, and text for them that cannot be taken for markup or escape codes."""

import sys

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.padding import Padding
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


def prose(markdown: str, style: str = "") -> Text:
    """A sentence that is written for Markdown too. A terminal shows it without the backticks."""
    return plain(markdown.replace("`", ""), style)


def indented(renderable: RenderableType, width: int = 2) -> RenderableType:
    return Trimmed(Padding(renderable, (0, 0, 0, width), expand=False))


class Trimmed:
    """Draws something without the trailing spaces that rich pads lines with, so it pastes cleanly.

    It also writes `~` for `±` where the terminal has only ASCII.
    """

    def __init__(self, renderable: RenderableType) -> None:
        self._renderable = renderable

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in console.render_lines(self._renderable, options, pad=False):
            sign = "~" if options.ascii_only else "±"
            text = Text.assemble(*((s.text.replace("±", sign), s.style or "") for s in line))
            text.rstrip()
            yield text
