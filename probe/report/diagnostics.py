"""Draws one finding as a compiler draws an error: the place, the line, the cause and the fix."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from probe.analysis.codes import Level
from probe.analysis.findings import Finding
from probe.capture.disclosure import shorten
from probe.output.text import printable
from probe.report.measured_scores import measurement_of
from probe.report.run_lines import place_of
from probe.report.source_lines import SourceLines

LEVEL_STYLES = {Level.ERROR: "bold red", Level.WARNING: "bold yellow", Level.NOTE: "bold cyan"}


def wrapped(text: str, width: int, first: str = "", rest: str | None = None) -> list[str]:
    """The text in lines of `width`, with `first` before the first and `rest` before the others."""
    return textwrap.wrap(
        printable(text),
        max(width, len(first) + 10),
        initial_indent=first,
        subsequent_indent=first if rest is None else rest,
        break_on_hyphens=False,
    )


def cause_of(finding: Finding) -> str:
    """The finding's message without its place, which the heading gives.

    An inner run is still named, because it has the same place as the run around it.
    """
    run = finding.run
    detail = finding.detail or finding.message
    if finding.step is None and run.parent is not None:
        return f"inner {run.name}: {detail}"
    return detail


def fitted_to_width(line: str, width: int) -> Iterator[str]:
    """A line of a fix as shorter lines that are still Python, so that it can be pasted."""
    code, _, comment = line.partition("  # ")
    if len(line) <= width:
        yield line
        return
    margin = code[: len(code) - len(code.lstrip())]
    if code.lstrip().startswith("# "):
        code, comment = "", code.lstrip()[2:]
    yield from wrapped(comment, width, margin + "# ")
    pieces = textwrap.wrap(
        code,
        max(width - 2, len(margin) + 10),
        subsequent_indent=margin + "    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    depth = 0
    for place, piece in enumerate(pieces, 1):
        depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
        yield piece if depth or place == len(pieces) else piece + " \\"


def _quoted_lines(finding: Finding, source: SourceLines) -> list[tuple[str, str]]:
    """The number and the code of the line to change, and of the line that scored."""
    name = (finding.location or "").rpartition(":")[0]
    quoted = []
    for location in dict.fromkeys(filter(None, [finding.location, finding.scored_at])):
        file, _, number = location.rpartition(":")
        if code := (source.at(location) or "").strip():
            quoted.append((number if file == name else location, printable(shorten(code, 200))))
    return quoted


def finding_lines(finding: Finding, source: SourceLines, width: int) -> Iterator[Text]:
    place = printable(place_of(finding.location, finding.run.owner))
    label = f"{finding.level}[{finding.code}]"
    yield Text.assemble((place, "bold"), ": ", (label, LEVEL_STYLES[finding.level]))
    quoted = _quoted_lines(finding, source)
    gutter = max((len(number) for number, _ in quoted), default=0)
    for number, code in quoted:
        margin = f"  {printable(number):>{gutter}} | "
        for row, line in enumerate(wrapped(code, width - len(margin))):
            yield Text.assemble((" " * len(margin) if row else margin, "dim"), line)
    yield from map(Text, wrapped(cause_of(finding), width, "  "))
    yield from map(Text, wrapped(measurement_of(finding), width, "  "))
    for line in wrapped(finding.fix, width, "  fix: ", "       "):
        text = Text(line)
        text.highlight_regex("^  fix:", "bold")
        yield text
    for line in finding.fix_code.splitlines():
        yield from (Text("    " + each, "green") for each in fitted_to_width(line, width - 4))


def note_lines(finding: Finding, width: int) -> Iterator[Text]:
    """A note in one paragraph, so that it does not push a fault off the screen."""
    place, label = place_of(finding.location, finding.run.owner), f"note[{finding.code}]"
    for line in wrapped(
        f"{place}: {label} {cause_of(finding)}. Fix: {finding.fix}", width, "", "  "
    ):
        text = Text(line)
        text.highlight_words([label], LEVEL_STYLES[Level.NOTE])
        yield text


def finding_text(finding: Finding, source: SourceLines, width: int = 100) -> str:
    """The finding without colours, as for the message of a failed test."""
    return "\n".join(line.plain for line in finding_lines(finding, source, width))
