"""What every check yields."""

from dataclasses import dataclass

from probe.analysis.runs import Fit, Run


@dataclass(frozen=True)
class Finding:
    code: str
    level: str  # "error", "warning" or "note"
    message: str
    fix: str
    run: Run


def in_fold(fit: Fit) -> str:
    if fit.run.kind == "holdout":
        return "in the split"
    return f"in fold {fit.fold}" + (f" of candidate {fit.candidate}" if fit.candidate else "")
