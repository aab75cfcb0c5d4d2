"""The assertion that a recording has no findings, which `pytest --probe` shares."""

from collections.abc import Collection, Iterable

from probe.analysis.codes import CODES, Level, Verdict, unknown_code
from probe.analysis.evidence import Evidence
from probe.analysis.findings import Finding
from probe.errors import BadArgument, FindingsFound


def checked_codes(codes: Iterable[object], where: str) -> list[str]:
    """The codes as a list. An unknown one is refused, since it would silence nothing unnoticed."""
    listed = [codes] if isinstance(codes, str) else list(codes)
    for code in listed:
        if code not in CODES:
            raise BadArgument(f"{where}: {unknown_code(code)}")
    return list(map(str, listed))


def findings_at(level: Level, evidence: Evidence, ignore: Collection[str]) -> list[Finding]:
    return [each for each in evidence.findings if each.level == level and each.code not in ignore]


def described(findings: Collection[Finding], evidence: Evidence) -> list[str]:
    """Each finding as the report shows it, without colours."""
    if not findings:
        return []  # Without loading the code of the report.
    from probe.report.diagnostics import finding_text
    from probe.report.source_lines import SourceLines

    source = SourceLines(evidence.log)
    return [finding_text(finding, source) for finding in findings]


def errors_in(evidence: Evidence, ignore: Collection[str]) -> list[str]:
    return described(findings_at(Level.ERROR, evidence, ignore), evidence)


def doubts_in(evidence: Evidence, ignore: Collection[str]) -> list[str]:
    """What only a strict check fails on: warnings, and runs that could not be judged."""
    unknown = (run for run in evidence.runs if run.verdict == Verdict.UNKNOWN)
    return [
        *described(findings_at(Level.WARNING, evidence, ignore), evidence),
        *dict.fromkeys(f"{run.title}: no verdict: {run.judgement.cause}" for run in unknown),
    ]


def assert_no_findings(evidence: Evidence, *, strict: bool, ignore: Collection[str]) -> None:
    __tracebackhide__ = True  # pytest then points at the user's line.
    ignore = checked_codes(ignore, "ignore=")
    if not evidence.runs:
        raise FindingsFound(
            "no split or score was recorded, so there is no evidence\n"
            "  fix: fit and score the model inside the `with probe.record()` block"
        )
    faults = errors_in(evidence, ignore) + (doubts_in(evidence, ignore) if strict else [])
    if faults:
        raise FindingsFound("\n\n".join(faults))
