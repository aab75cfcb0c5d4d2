"""Draws a recording in a terminal."""

from collections.abc import Collection, Iterator
from string import ascii_lowercase, digits

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from probe.analysis.evidence import Evidence
from probe.analysis.findings import Finding
from probe.analysis.phrases import params_text
from probe.analysis.runs import Run
from probe.output.console import Trimmed, plain
from probe.output.tables import labelled
from probe.report import maps, outline

VERDICT_STYLES = {"identical": "green", "per-round": "cyan", "different": "red", "single": ""}
_LEVEL_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold"}
_LETTER_STYLES = ("cyan", "magenta", "green", "yellow", "blue", "red")
_SYMBOLS = digits + ascii_lowercase


def verdict_text(verdict: str) -> Text:
    return Text(verdict, "bold " + VERDICT_STYLES.get(verdict, "yellow"))


def _table(header: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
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
    shown, left_out = outline.ends(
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
    for train, test in zip(band.train.tolist(), band.test.tolist(), strict=True):
        if test:
            text.append(ramp[int(test * (len(ramp) - 1))], maps.TEST_COLOUR)
        else:
            text.append(trained if train else " ", maps.TRAIN_COLOUR)
    return text


def _fold_map(
    run: Run, evidence: Evidence, console: Console, width: int
) -> Iterator[RenderableType]:
    bins = max(10, min(75, width - 18))
    picture = maps.fold_map(run, evidence, bins=bins, most_bands=10)
    rows = [(band.label, _band_text(band, console.options.ascii_only)) for band in picture.bands]
    for name, codes in picture.strips.items():
        cells = ("~" if code == maps.MIXED else _SYMBOLS[code % 36] for code in codes.tolist())
        rows.append((name, Text("".join(cells), no_wrap=True, overflow="crop")))
    yield labelled(rows)
    mixed = "; ~ mixed" if any(maps.MIXED in codes for codes in picture.strips.values()) else ""
    whose = " of its own data" if run.parent else ""
    yield Text(f"rows 0 to {picture.rows - 1:,}{whose}: bars test, dots train{mixed}", "dim")


def _section(section: outline.Section, evidence: Evidence, console: Console) -> RenderableType:
    run = section.run
    indent = 2 * min(run.depth, 4)
    facts = outline.facts(run, preview=evidence.is_preview)
    parts: list[RenderableType] = [labelled([(label, plain(text)) for label, text in facts])]
    if folds := outline.fold_table(run, evidence):
        table = _table(folds.header)
        for row in folds.rows:
            table.add_row(*row)
        parts += ["", table, *([plain(folds.caption, "dim")] if folds.caption else [])]
        if run.judgement.witness and run.verdict != "per-round":
            parts += ["", candidate_map(run), Text("equal letters are equal splits", "dim")]
        parts += ["", *_fold_map(run, evidence, console, console.width - indent - 2)]
    heading = plain(("inner " if run.parent else "") + section.heading, "bold")
    if run.kind != "holdout" or run.candidates > 1:
        heading = Text.assemble(heading, ": ", verdict_text(run.verdict))
    body = Padding(Group(*parts), (0, 0, 0, 2), expand=False)
    return Padding(Group(heading, body), (1, 0, 0, indent), expand=False)


def _finding(finding: Finding) -> RenderableType:
    heading = Text.assemble(
        (finding.level, _LEVEL_STYLES[finding.level]), " ", (finding.code, "bold")
    )
    body = Group(plain(finding.message), plain(f"fix: {finding.fix}"))
    return Group(heading, Padding(body, (0, 0, 0, 2), expand=False))


def print_report(
    console: Console, evidence: Evidence, *, where: str = "", ignore: Collection[str] = ()
) -> None:
    """`where` names the environment or file that the recording came from."""
    versions = outline.environment_line(evidence.environment)
    console.print(plain(f"split-probe: {versions}" + (f" ({where})" if where else ""), "bold"))
    if evidence.is_preview:
        console.print(Text(outline.PREVIEW_NOTICE, "yellow"))
    shown, rest = outline.sections(evidence.runs)
    for section in shown:
        console.print(Trimmed(_section(section, evidence, console)))
    if rest or not shown:
        console.print("", rest or outline.NOTHING_RECORDED, sep="\n")
    findings = [finding for finding in evidence.findings if finding.code not in ignore]
    if shown:
        console.print()
    for finding in findings[: outline.MOST_FINDINGS]:
        console.print(Trimmed(_finding(finding)))
    if len(findings) > outline.MOST_FINDINGS:
        console.print(f"... and {len(findings) - outline.MOST_FINDINGS:,} more; --json lists all.")
    if ignored := len(evidence.findings) - len(findings):
        console.print(f"{ignored:,} hidden by --ignore.")
    elif shown and not findings:
        console.print("No findings from the checks that ran.")
    if evidence.unchecked:
        console.print(Text("\nNot seen or not checked:", "bold"))
        console.print(Trimmed(labelled([("-", plain(gap)) for gap in outline.gaps(evidence)])))
