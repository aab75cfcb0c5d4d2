"""A recording as Markdown. Text from the file is escaped or set as code, so none of it renders."""

from collections import Counter

from probe.analysis.codes import Verdict
from probe.analysis.evidence import Evidence
from probe.analysis.findings import Finding
from probe.analysis.phrases import counted
from probe.capture.log import Log
from probe.output.markdown import as_text, bullets
from probe.output.text import code_span, comment
from probe.report import summary
from probe.report.run_groups import RunGroup, group_runs

# A citation is for a forum post, so it stays within about fifteen lines.
_MOST_RUNS, _MOST_FINDINGS, _MOST_GAPS = 4, 4, 3
_SENTENCES = {
    Verdict.DIFFERENT: "the candidates were not scored on the same splits",
    Verdict.UNKNOWN: "it is unknown which splits the candidates got",
    Verdict.REORDERED: "the candidates got the same rows, but in another order",
    Verdict.PER_ROUND: (
        "the candidates shared their splits within each round, but not across rounds"
    ),
    Verdict.IDENTICAL: "every candidate was scored on the same splits",
    Verdict.SINGLE: "there was only one model, so there were no candidates to compare",
}


def _is_path(value: object) -> bool:
    return isinstance(value, str) and ("/" in value or "\\" in value)


def hide_paths(log: Log) -> None:
    """Replace parameters and class labels that look like paths, since a path can name a person."""
    # Numbered, so that two settings that differ only in a path still differ.
    stand_ins: dict[object, str] = {}

    def hidden(value: object) -> str:
        return stand_ins.setdefault(value, f"<path {len(stand_ins) + 1}>")

    for call in log.calls:
        for params in (call.model or {}, *call.params):
            params.update({name: hidden(v) for name, v in params.items() if _is_path(v)})
    for table in filter(None, (each.table for each in log.activities())):
        if table.class_names:
            table.class_names = [hidden(n) if _is_path(n) else n for n in table.class_names]


def _lead(evidence: Evidence) -> str:
    """The opening sentences: the gravest verdict, and how many findings there are."""
    counts = Counter(run.verdict for run in evidence.runs)
    crash = f" {as_text(summary.crash_notice(evidence))}".rstrip()
    if not counts:
        return f"**No verdict.** {summary.NOTHING_RECORDED}{crash}"
    worst = min(counts, key=list(Verdict).index)
    mixed = len(counts) > 1 and worst != Verdict.IDENTICAL  # Only `single` ranks below it.
    sentence = _SENTENCES[worst]
    share = f" in {counts[worst]:,} of the {counts.total():,} runs" if mixed else ""
    levels = Counter(finding.level for finding in evidence.findings)
    found = " and ".join(counted(count, level) for level, count in levels.items())
    preview = " This is a preview: no model was trained." if evidence.is_preview else ""
    findings = f"The checks gave {found}." if found else "The checks that ran found nothing."
    lead = f"**{sentence.capitalize()}**{share}. {findings}{preview}{crash}"
    return lead.replace("**.", ".**", 1)


def _versions(evidence: Evidence) -> str:
    versions = as_text(summary.environment_line(evidence.environment))
    return f"I recorded this with split-probe on {versions}."


def _run_line(group: RunGroup) -> str:
    run = group.example
    name = ("The inner " if run.parent else "") + code_span(run.title)
    repeats = f" It ran {len(group.runs):,} times." if len(group.runs) > 1 else ""
    made = f"made {counted(len(run.fits), 'fit')} with {code_span(run.splitter.text)}"
    verdict = "" if run.verdict == Verdict.SINGLE else f", and {_SENTENCES[run.verdict]}"
    cause = f" The cause: {_sentence(run.judgement.cause)}" if run.judgement.cause else ""
    return f"{name} {made}{verdict}.{cause}{repeats}"


def _sentence(text: str) -> str:
    return as_text(text.removesuffix(".")) + "."


def _finding_line(finding: Finding) -> str:
    return (
        f"**{finding.level.capitalize()}** (`{finding.code}`): {_sentence(finding.message)} "
        f"To fix it: {_sentence(finding.fix)}"
    )


def _run_lines(evidence: Evidence) -> list[str]:
    shown = sorted(group_runs(evidence.runs, {}), key=lambda group: group.urgency)[:_MOST_RUNS]
    left_out = len(evidence.runs) - sum(len(group.runs) for group in shown)
    return [*map(_run_line, shown), *_more(left_out, "run")]


def _more(count: int, noun: str) -> list[str]:
    return [f"{counted(count, 'more ' + noun)}."] if count > 0 else []


def _unchecked(evidence: Evidence) -> str:
    own = evidence.unchecked
    more = [f"{len(own) - _MOST_GAPS:,} more"] if len(own) > _MOST_GAPS else []
    return f"Not checked: {'; '.join([*map(as_text, own[:_MOST_GAPS]), *more])}." if own else ""


def recording_citation(evidence: Evidence, *, short: bool = False) -> str:
    findings = [_finding_line(finding) for finding in evidence.findings[:_MOST_FINDINGS]]
    if short:
        runs = _run_lines(evidence)[:1]
        return comment([_lead(evidence), _versions(evidence), *runs, *findings])
    findings += _more(len(evidence.findings) - _MOST_FINDINGS, "finding")
    points = bullets([_versions(evidence), *_run_lines(evidence), *findings])
    return "\n\n".join([_lead(evidence), points, _unchecked(evidence)]).rstrip()
