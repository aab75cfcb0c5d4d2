"""A recording as Markdown. All text from the file is set as code, where nothing in it renders."""

from collections import Counter
from collections.abc import Sequence

from probe.analysis.evidence import ALWAYS_UNSEEN, Evidence
from probe.analysis.findings import Finding
from probe.analysis.phrases import counted
from probe.analysis.verdicts import MEANINGS
from probe.capture.log import Log
from probe.output.text import code_span, comment
from probe.report import outline

_MOST_RUNS, _MOST_FINDINGS, _MOST_GAPS = 4, 4, 3
_WORST_FIRST = ("different", "unknown", "reordered", "per-round", "identical", "single")


def _is_path(value: object) -> bool:
    return isinstance(value, str) and ("/" in value or "\\" in value)


def hide_paths(log: Log) -> None:
    """Parameters and class labels can be paths, and a path can name a person or a client."""
    # Numbered, so that two settings that differ only in a path still differ.
    stand_ins: dict[object, str] = {}

    def hidden(value: object) -> str:
        return stand_ins.setdefault(value, f"<path {len(stand_ins) + 1}>")

    for call in log.calls:
        for params in (call.model, *call.params.values()):
            params.update({name: hidden(v) for name, v in params.items() if _is_path(v)})
    for table in filter(None, (each.table for each in (*log.searches, *log.calls))):
        if table.class_names:
            table.class_names = [hidden(n) if _is_path(n) else n for n in table.class_names]


def _lead(evidence: Evidence) -> str:
    counts = Counter(run.verdict for run in evidence.runs)
    if not counts:
        return f"**No verdict.** {outline.NOTHING_RECORDED}"
    worst = min(counts, key=_WORST_FIRST.index)
    lead = f"**Splits: {worst}** in {counts[worst]:,} of {counted(counts.total(), 'run')}"
    levels = Counter(finding.level for finding in evidence.findings)
    found = ", ".join(counted(count, level) for level, count in levels.items()) or "none"
    preview = " This is a preview: no model was trained." if evidence.is_preview else ""
    return f"{lead} ({MEANINGS[worst]}). Findings: {found}.{preview}"


def _versions(evidence: Evidence) -> str:
    return (
        f"Recorded by split-probe on {code_span(outline.environment_line(evidence.environment))}."
    )


def _run_line(section: outline.Section) -> str:
    run = section.run
    name = ("Inner " if run.parent else "") + code_span(run.title)
    repeats = f" ({len(section.similar):,} such runs)" if len(section.similar) > 1 else ""
    fits = f"{counted(run.candidates, 'candidate')}, {counted(len(run.fits), 'fit')}"
    cause = f" Cause: {code_span(run.judgement.cause)}." if run.judgement.cause else ""
    return f"{name}{repeats} with {code_span(run.splitter.text)}: **{run.verdict}**, {fits}.{cause}"


def _finding_line(finding: Finding) -> str:
    return (
        f"**{finding.level}** `{finding.code}`: {code_span(finding.message)}. "
        f"Fix: {code_span(finding.fix)}."
    )


def _run_lines(evidence: Evidence) -> list[str]:
    sections, _ = outline.sections(evidence.runs)
    shown = sorted(sections, key=lambda each: _WORST_FIRST.index(each.run.verdict))[:_MOST_RUNS]
    left_out = len(evidence.runs) - sum(len(section.similar) for section in shown)
    return [*map(_run_line, shown), *_more(left_out, "run")]


def _more(count: int, noun: str) -> list[str]:
    return [f"{counted(count, 'more ' + noun)}."] if count > 0 else []


def _unchecked(evidence: Evidence) -> str:
    own = [gap for gap in evidence.unchecked if gap not in ALWAYS_UNSEEN]
    more = [f"{len(own) - _MOST_GAPS:,} more"] if len(own) > _MOST_GAPS else []
    return f"Not checked: {'; '.join([*map(code_span, own[:_MOST_GAPS]), *more, *ALWAYS_UNSEEN])}."


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def recording_citation(evidence: Evidence, *, short: bool = False) -> str:
    findings = [_finding_line(finding) for finding in evidence.findings[:_MOST_FINDINGS]]
    if short:
        runs = _run_lines(evidence)[:1]
        return comment([_lead(evidence), _versions(evidence), *runs, *findings])
    findings += _more(len(evidence.findings) - _MOST_FINDINGS, "finding")
    points = _bullets([_versions(evidence), *_run_lines(evidence), *findings])
    return "\n\n".join([_lead(evidence), points, _unchecked(evidence)])
