"""The `--json` results of `probe run` in several environments."""

import math
from collections.abc import Collection
from typing import Any

from probe.across.controls import Comparison, ResultChange
from probe.across.result_parts import PartKind, kinds_of
from probe.across.trials import Trial
from probe.across.views.change_sentences import details
from probe.analysis.scores import best_candidate
from probe.report.json_results import evidence_result


def change_result(change: ResultChange, tolerance: float) -> dict[str, Any]:
    return {
        "what": [kind.value for kind in kinds_of(change.parts)],
        "runs": change.titles,
        "cause": change.cause,
        "grounds": change.grounds,
        "details": details(change, tolerance),
    }


def _outcome(
    kinds: Collection[PartKind], previous: Trial, trial: Trial, comparison: Comparison
) -> str:
    changes = [c for c in comparison.changes if any(part.kind in kinds for part in c.parts)]
    changes = [change for change in changes if change.after is trial]
    if changes:
        return "changed" if any(change.cause for change in changes) else "differs"
    if any(part.kind in kinds for part in comparison.unrepeatable):
        return "not repeatable"
    return "unknown" if (previous.gap or trial.gap) and kinds != [PartKind.EXCEPTION] else "same"


def _against_previous(trial: Trial, comparison: Comparison) -> dict[str, Any] | None:
    if trial not in comparison.compared[1:]:
        return None
    previous = comparison.compared[comparison.compared.index(trial) - 1]
    kinds = [PartKind.FOLDS, PartKind.SCORES, PartKind.EXCEPTION]
    changes = [change for change in comparison.changes if change.after is trial]
    unrepeatable = {part.run for part in comparison.unrepeatable}
    return {
        "with": previous.label,
        "outcome": _outcome(kinds, previous, trial, comparison),
        **{kind.value: _outcome([kind], previous, trial, comparison) for kind in kinds},
        "changes": [change_result(change, comparison.tolerance) for change in changes],
        "not_repeatable": [title for title in trial.runs if title in unrepeatable],
    }


def _scores(trial: Trial) -> list[dict[str, Any]]:
    def finite(score: float | None) -> float | None:
        return score if score is not None and math.isfinite(score) else None  # JSON has no NaN.

    return [
        {
            "run": title,
            "best": finite(best.mean if (best := best_candidate(run)) else None),
            "fits": [finite(fit.score) for fit in run.fits],
        }
        for title, runs in trial.runs.items()
        for run in runs
    ]


def trial_result(trial: Trial, comparison: Comparison, ignore: Collection[str]) -> dict[str, Any]:
    versions = {**dict.fromkeys(("python", "sklearn", "numpy")), **trial.versions}
    failure = trial.failure
    empty = {"environment": versions, "runs": [], "findings": []}
    return {
        **(evidence_result(trial.evidence, ignore) if trial.evidence else empty),
        "label": trial.choice.label,
        "status": None if trial.error else trial.status,
        "error": trial.gap,
        "exception": failure and {"type": failure.type, "location": failure.location},
        "scores": _scores(trial),
        "comparison": _against_previous(trial, comparison),
    }
