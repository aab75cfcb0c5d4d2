"""The `--json` results of `probe ask`."""

from typing import Any

from probe.questions.answers import Answer
from probe.questions.observing import ExperimentRun
from probe.report.json_results import evidence_result


def _trial_result(trial: ExperimentRun) -> dict[str, Any]:
    result = evidence_result(trial.evidence)
    return {"runs": result["runs"], "findings": result["findings"], "printed": trial.printed}


def answer_result(answer: Answer) -> dict[str, Any]:
    """One entry of `--json`. The control's findings are kept apart, since they are deliberate."""
    asked_for = {"sklearn": answer.choice.release} if answer.choice.release else {}
    result: dict[str, Any] = {
        "environment": answer.versions or asked_for,
        "label": answer.choice.label,
        "question": answer.question.id,
        "answer": answer.word,
        "reason": answer.reason,
        "contradiction": answer.contradiction,
        "on_record": answer.on_record or None,
        **(_trial_result(answer.trial) if answer.trial else {"runs": [], "findings": []}),
    }
    if answer.lacks_control:
        result["control"] = None
    if answer.control:
        result["control"] = {
            "description": answer.control.description,
            "answer": "yes" if answer.control.value else "no",
            **_trial_result(answer.control),
        }
    if answer.comparison:
        result["compared_with"] = answer.comparison.release
        result["changed"] = answer.comparison.changed
    return result
