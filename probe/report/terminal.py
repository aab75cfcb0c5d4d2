"""Draws the report of a recording in a terminal."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from rich.console import Console
from rich.text import Text

from probe.analysis.codes import Level, Verdict
from probe.analysis.evidence import Evidence
from probe.analysis.phrases import a_few
from probe.output.console import plain
from probe.report import summary as wording
from probe.report.diagnostics import LEVEL_STYLES, finding_lines, note_lines, wrapped
from probe.report.run_lines import RunLine
from probe.report.source_lines import SourceLines
from probe.report.summary import Summary

VERDICT_STYLES = {
    Verdict.IDENTICAL: "green",
    Verdict.PER_ROUND: "cyan",
    Verdict.DIFFERENT: "red",
    Verdict.REORDERED: "yellow",
    Verdict.UNKNOWN: "yellow",
    Verdict.SINGLE: "",
}
# To fit two screens, the short report spells out only the first finding of a code that has more
# than this many, and lists only a few of the things that were not checked.
_MOST_OF_ONE_CODE = 3
_MOST_GAPS = 4


def _paragraph(
    text: str, width: int, style: str = "", first: str = "", rest: str = ""
) -> list[Text]:
    return [Text(line, style) for line in wrapped(text, width, first, rest or first)]


def _cells(line: RunLine) -> list[Text]:
    group = line.group
    # A fault elsewhere in the run must not sit beside a reassuring colour.
    style = "" if group.is_faulty else VERDICT_STYLES[group.example.verdict]
    score = plain(line.score)
    if group.level and group.is_faulty:
        score.append("  " * bool(score)).append(f"[{group.level}]", LEVEL_STYLES[group.level])
    return [
        plain(line.place, "bold"),
        plain(line.model),
        plain(line.splitter),
        Text(line.verdict, style),
        score,
    ]


def _flowed(cells: Sequence[Text], margin: str, width: int) -> Iterator[Text]:
    """Joins the cells that have text. A line that is too long breaks between two cells."""
    line = Text(margin)
    for cell in filter(None, cells):
        if len(line) > len(margin) and line.cell_len + 2 + cell.cell_len > width:
            yield line
            line = Text(" " * len(margin))
        line += Text("  ") + cell if len(line) > len(margin) else cell
    yield line


def _run_table(summary: Summary, width: int) -> Iterator[Text]:
    rows = [_cells(line) for line in summary.lines]
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    digits = len(str(len(rows)))
    is_aligned = digits + sum(each + 2 for each in widths if each) <= width
    for number, (line, cells) in enumerate(zip(summary.lines, rows, strict=True), 1):
        for cell, room in zip(cells, widths, strict=True):
            cell.pad_right(room - cell.cell_len if is_aligned else 0)
        yield from _flowed(cells, f"{number:>{digits}}  ", width)
        for remark in line.remarks:
            yield from _paragraph(remark, width, "", " " * (digits + 2) + "- ", " " * (digits + 4))
    yield from _paragraph(summary.left_out, width)


def _findings(summary: Summary, width: int, *, full: bool) -> Iterator[list[Text]]:
    source = SourceLines(summary.evidence.log)
    alike = defaultdict(list)
    for finding in summary.findings:
        alike[finding.level, finding.code].append(finding)
    for findings in alike.values():
        count = len(findings) if full or len(findings) <= _MOST_OF_ONE_CODE else 1
        for finding in findings[:count]:
            is_brief = finding.level == Level.NOTE and not full
            yield list(
                note_lines(finding, width) if is_brief else finding_lines(finding, source, width)
            )
        if others := findings[count:]:
            places = a_few([finding.location or finding.run.name for finding in others])
            label = f"{others[0].level}[{others[0].code}]"
            text = f"{len(others):,} more of {label}, at {places}; --full shows each."
            yield _paragraph(text, width, LEVEL_STYLES[others[0].level])


def _opening(evidence: Evidence, where: str, width: int, *, full: bool) -> Iterator[Text]:
    title = f"split-probe: {wording.environment_line(evidence.environment)}"
    if where and not full and len(title) + len(where) + 3 > width:
        title = title.partition(", NumPy")[0]
    yield from _paragraph(f"{title} ({where})" if where else title, width, "bold")
    if evidence.is_preview:
        yield from _paragraph(wording.PREVIEW_NOTICE, width, "yellow")
    yield from _paragraph(wording.crash_notice(evidence), width, "bold red")


def _unchecked(evidence: Evidence, width: int, *, full: bool) -> Iterator[Text]:
    gaps = wording.gaps(evidence) if full else wording.gaps(evidence, _MOST_GAPS)
    if gaps:
        yield Text("Not checked:", "bold")
    for gap in gaps:
        yield from _paragraph(gap, width, "", "- ", "  ")


def _print_blocks(console: Console, blocks: Sequence[Sequence[Text]]) -> None:
    lines = [line for block in blocks if block for line in (*block, Text())][:-1]
    for line in lines:
        line.rstrip()
    console.print(Text("\n").join(lines))


def print_report(
    console: Console,
    evidence: Evidence,
    *,
    where: str = "",
    ignore: Collection[str] = (),
    full: bool = False,
) -> None:
    """Print the report. `where` names the environment or file that the recording came from."""
    most_runs = wording.MOST_RUNS_IN_FULL if full else wording.MOST_RUNS
    summary, width = Summary(evidence, ignore, most_runs=most_runs), console.width
    blocks = [
        list(_opening(evidence, where, width, full=full)),
        list(_run_table(summary, width)),
        [line for sentence in summary.relations for line in _paragraph(sentence, width)],
        *_findings(summary, width, full=full),
        list(_unchecked(evidence, width, full=full)),
    ]
    closing = _paragraph(summary.closing, width, "bold")
    if not full:
        _print_blocks(console, [*blocks, closing])
        return
    from probe.report.terminal_details import print_details

    _print_blocks(console, blocks)
    print_details(console, summary)
    console.print()
    _print_blocks(console, [closing])
