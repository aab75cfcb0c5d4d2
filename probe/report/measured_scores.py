"""The line of a finding that says what `--measure` found: the score with and without the leak."""

from probe.analysis.findings import Finding
from probe.analysis.findings.finding import Measured


def _both_scores(measured: Measured) -> tuple[str, str]:
    """The two scores as text, with three decimals, or four if three do not tell them apart."""
    scores = measured.reported, measured.without_leak
    for digits in (3, 4):
        reported, without_leak = (f"{score:.{digits}f}" for score in scores)
        if reported != without_leak:
            break
    return reported, without_leak


def measurement_of(finding: Finding) -> str:
    """The measurement, why there is none, or the offer of one. Empty for other findings."""
    if measured := finding.measured:
        reported, without_leak = _both_scores(measured)
        others = " and at ".join(measured.together_with)
        leak = f"this leak and the one at {others}" if others else "the leak"
        return f"measured: {reported} as reported, {without_leak} without {leak}"
    if finding.not_measured:
        return f"not measured: {finding.not_measured}"
    return "probe run --measure shows the score without it" if finding.can_be_measured else ""
