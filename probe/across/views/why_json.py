"""The `--json` results of `probe why`."""

from collections.abc import Sequence
from typing import Any

from probe.across.views import why_sentences as sentences
from probe.across.views.change_sentences import unrepeatable_parts
from probe.across.views.run_json import change_result
from probe.across.why.bisection import Survey
from probe.across.why.explanation import Explanation
from probe.across.why.suspects import Suspect
from probe.source.definitions import Excerpt
from probe.source.links import link_to


def _place(excerpt: Excerpt | None) -> dict[str, Any] | None:
    if excerpt is None:
        return None
    lines = [excerpt.first, excerpt.last]
    return {"path": excerpt.module.path, "lines": lines, "url": link_to(excerpt).url}


def _suspect(suspect: Suspect) -> dict[str, Any]:
    before, after = map(_place, suspect.excerpts)
    return {
        "symbol": suspect.symbol,
        "kind": suspect.kind.value,
        "summary": suspect.summary,
        "before": before,
        "after": after,
    }


def _explained(explanation: Explanation, tolerance: float) -> dict[str, Any]:
    change = explanation.change
    return {
        "environment": change.after.versions,
        "outcome": "changed" if change.cause else "differs",
        "before": change.before.label,
        "after": change.after.label,
        **change_result(change, tolerance),
        "call_path": [name for name, _ in sentences.call_path(explanation.parting)],
        "suspects": [_suspect(suspect) for suspect in explanation.suspects],
        "experiments": [
            {
                "symbols": [suspect.symbol for suspect in experiment.suspects],
                "ran_in": experiment.host.label,
                "code_from": experiment.donor.label,
                "effect": experiment.effect.value,
            }
            for experiment in explanation.experiments
        ],
        "error": explanation.obstacle or None,
    }


def why_results(survey: Survey, explanations: Sequence[Explanation]) -> list[dict[str, Any]]:
    """One for each change, oldest first. With no change, one result says why there is none."""
    shared = {
        "ran": [trial.label for trial in survey.trials],
        "skipped": survey.skipped,
        "unusable": {trial.label: trial.problem for trial in survey.trials if trial.problem},
        "not_repeatable": unrepeatable_parts(survey.comparison),
    }
    results = [_explained(each, survey.comparison.tolerance) for each in explanations]
    newest = (survey.comparison.compared or survey.trials)[-1]
    nothing: dict[str, Any] = {
        "environment": newest.versions,
        "outcome": survey.outcome,
        "suspects": [],
    }
    return [result | shared for result in results or [nothing]]
