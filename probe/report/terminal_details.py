"""Draws the tables and maps of the full report in a terminal."""

from collections.abc import Iterator
from string import ascii_lowercase, digits

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from probe.analysis.codes import Verdict
from probe.analysis.phrases import params_text
from probe.analysis.runs import Run
from probe.output.console import Trimmed, plain
from probe.output.tables import empty_table, labelled
from probe.report import details, maps
from probe.report.run_groups import RunGroup
from probe.report.summary import Summary
from probe.report.terminal import VERDICT_STYLES

_LETTER_STYLES = ("cyan", "magenta", "green", "yellow", "blue", "red")
_SYMBOLS = digits + ascii_lowercase


def verdict_text(verdict: Verdict) -> Text:
    return Text(verdict, f"bold {VERDICT_STYLES[verdict]}")


def _table(header: list[str]) -> Table:
    table = empty_table(tight=True)
    for name in header:
        table.add_column(name, justify="right", overflow="fold")
    return table


def candidate_map(run: Run, *, most_candidates: int = 8, most_folds: int = 10) -> Table:
    """One row per candidate and one letter per fold. Equal letters are equal splits."""
    letters = maps.split_letters(run)
    folds = min(most_folds, max(map(len, letters), default=0))
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    width = max((len(name) for row in letters for name in row), default=1)
    header = " ".join(f"{fold:<{width}}" for fold in range(folds))
    table.add_row(Text("candidate \\ fold", "dim"), Text(header, "dim"))
    shown, left_out = details.ends(
        list(zip(run.by_candidate, letters, strict=True)), most_candidates
    )
    for place, (candidate, row) in enumerate(shown):
        if left_out and place == len(shown) - 1:
            table.add_row(f"... {left_out:,} more")
        cells = [Text(f"{n:<{width}}", _LETTER_STYLES[ord(n[0]) % 6]) for n in row[:folds]]
        label = f"{candidate.number} {params_text(run.params[candidate.number])}"
        table.add_row(plain(label), Text(" ").join(cells))
    return table


def _band_text(band: maps.Band, ascii_only: bool) -> Text:
    trained, ramp = (".", "-=#") if ascii_only else ("·", "▁▂▃▄▅▆▇█")
    text = Text(no_wrap=True, overflow="crop")
    for train, test, at_fault in zip(band.train, band.test, band.at_fault, strict=True):
        if at_fault:
            text.append("X", "bold red")
        elif test:
            text.append(ramp[int(test * (len(ramp) - 1))], maps.TEST_COLOUR)
        else:
            text.append(trained if train else " ", maps.TRAIN_COLOUR)
    return text


def _axis(picture: maps.FoldMap) -> Text:
    width = len(picture.bands[0].train)
    first, middle, last = (f"{tick:,}" for tick in picture.ticks)
    if width >= 3 * len(last) + 4:
        first = first.ljust(width // 2) + middle
    return Text(
        f"{first.ljust(width - len(last) - 1)} {last}", "dim", no_wrap=True, overflow="crop"
    )


def _fold_map(run: Run, summary: Summary, console: Console, width: int) -> Iterator[RenderableType]:
    bins = max(10, min(75, width - 18))
    picture = maps.fold_map(
        run, summary.evidence, summary.findings_of[run], bins=bins, most_bands=10
    )
    rows = [(band.label, _band_text(band, console.options.ascii_only)) for band in picture.bands]
    for name, codes in picture.strips.items():
        cells = ("~" if code == maps.MIXED else _SYMBOLS[code % 36] for code in codes.tolist())
        rows.append((name, Text("".join(cells), no_wrap=True, overflow="crop")))
    yield labelled([*rows, ("row", _axis(picture))])
    key = ["bars test", "dots train"]
    key += [f"X {picture.fault}"] if picture.fault else []
    key += ["~ mixed"] if any(maps.MIXED in codes for codes in picture.strips.values()) else []
    yield Text(f"{picture.axis}: {', '.join(key)}", "dim")


def _section(group: RunGroup, summary: Summary, console: Console) -> RenderableType:
    run, evidence = group.example, summary.evidence
    indent = 2 * min(run.depth, 4)
    facts = details.facts(run, preview=evidence.is_preview)
    parts: list[RenderableType] = [labelled([(label, plain(text)) for label, text in facts])]
    if folds := details.fold_table(run, evidence):
        table = _table(folds.header)
        for row in folds.rows:
            table.add_row(*row)
        parts += ["", table, *([plain(folds.caption, "dim")] if folds.caption else [])]
        if run.judgement.witness and run.verdict != Verdict.PER_ROUND:
            parts += ["", candidate_map(run), Text("equal letters are equal splits", "dim")]
        parts += ["", *_fold_map(run, summary, console, console.width - indent - 2)]
    heading = plain(f"{summary.numbers[group]}  {details.heading(group)}", "bold")
    if run.verdict != Verdict.SINGLE:
        heading = Text.assemble(
            heading, ": ", Text(run.verdict) if group.is_faulty else verdict_text(run.verdict)
        )
    body = Padding(Group(*parts), (0, 0, 0, 2), expand=False)
    return Padding(Group(heading, body), (1, 0, 0, indent), expand=False)


def print_details(console: Console, summary: Summary) -> None:
    for group in summary.groups:
        console.print(Trimmed(_section(group, summary, console)))
