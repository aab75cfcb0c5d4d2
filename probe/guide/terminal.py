"""Turns the parts of a chapter into lines for a terminal."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown
from rich.text import Text

from probe.guide.blocks import Block, Chapter, Code, Prose
from probe.guide.live import BlockResult, Item
from probe.output.highlight import highlighted

_WIDEST_PROSE = 88  # Longer lines are hard to read, however wide the terminal is.
_LINK = re.compile(r"\[([^]]+)\]\(([^)\s]+)\)")


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain, "bold underline")


class _Markdown(Markdown):
    elements = {**Markdown.elements, "heading_open": _LeftHeading}  # noqa: RUF012


def prose_width(console: Console) -> int:
    return max(20, min(console.width, _WIDEST_PROSE))


def code_text(code: Code) -> Text:
    if code.language == "sh":
        return Text(code.text, "bold")
    return highlighted([("", line) for line in code.text.split("\n")])


def markdown_lines(console: Console, markdown: str) -> Iterator[Text]:
    """Renders Markdown. Each link's address gets its own line, where wrapping cannot break it."""
    options = console.options.update(width=prose_width(console))
    for part in re.split(r"\n{2,}", markdown.strip()):
        for segments in console.render_lines(_Markdown(_LINK.sub(r"\1", part)), options, pad=False):
            line = Text.assemble(*((piece.text, piece.style or "") for piece in segments))
            line.rstrip()
            if line:
                yield line
        addresses = [link[2] for link in _LINK.finditer(part) if "://" in link[2]]
        yield from (Text(f"  {address}", "cyan") for address in addresses)
        yield Text()


def _rule(console: Console, label: str) -> Text:
    dash = "-" if console.options.ascii_only else "─"
    return Text(
        f"{dash * 2}{f' {label} ' if label else ''}".ljust(prose_width(console), dash), "dim"
    )


def _result_lines(console: Console, result: BlockResult) -> Iterator[Text]:
    if result.text:
        yield _rule(console, "output")
        yield from result.text.split(allow_blank=True)
    yield _rule(console, "")
    for figure in result.figures:
        yield Text("This draws a plot. See it with: probe guide --html DIR", "yellow")
        yield from Text(figure.alt).wrap(console, prose_width(console))
    if result.skipped:
        yield Text(f"Not run. {result.skipped}", "yellow")
    if result.broken:
        yield from Text(f"BROKEN at {result.broken}", "bold red").split()
    yield Text()


def item_lines(console: Console, item: Item | Block, *, closed: bool = False) -> Iterator[Text]:
    """The lines of one part of a chapter. Code has no margin, so that it can be copied.

    `closed` says that no result follows the code, so the code needs a closing rule of its own.
    """
    if isinstance(item, Prose):
        yield from markdown_lines(console, item.markdown)
    elif isinstance(item, BlockResult):
        yield from _result_lines(console, item)
    elif isinstance(item, Code):
        yield _rule(console, item.file or ("command" if item.language == "sh" else "python"))
        yield from code_text(item).split(allow_blank=True)
        if closed or item.file:
            yield from (_rule(console, ""), Text())


def contents(console: Console, chapters: Sequence[Chapter]) -> Iterator[Text]:
    for chapter in chapters:
        yield Text(f"{chapter.number:2}  {chapter.plain_title}", "bold")
        question = Text(chapter.question.replace("`", ""))
        for line in question.wrap(console, prose_width(console) - 4):
            yield Text(f"    {line.plain.rstrip()}")
    yield Text()
    yield Text("Start with: probe guide 1")
    yield Text("The terms:  probe guide glossary")
    yield Text("As a site:  probe guide --html DIR")
