"""Reports on one program that ran in several environments."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from probe.across.controls import INSEPARABLE, Change, Comparison
from probe.across.trials import Folds, Trial
from probe.analysis.diff import diff_runs
from probe.analysis.findings import Finding
from probe.environments.releases import describe_versions
from probe.output.console import Trimmed, plain
from probe.output.tables import Cells, folded_table
from probe.report.outline import gaps
from probe.report.results import evidence_result

_MOST_TITLES = 5


def _findings(trial: Trial, ignore: Collection[str]) -> list[Finding]:
    return [f for f in (trial.evidence.findings if trial.evidence else ()) if f.code not in ignore]


def _fold_names(comparison: Comparison) -> dict[Trial, str]:
    """Equal folds get equal numbers, so that a change that was undone shows as one."""
    seen: list[Folds] = []
    names = {}
    for trial in comparison.compared:
        folds, parts = trial.folds(comparison.unrepeatable), []
        if folds:
            if folds not in seen:
                seen.append(folds)
            parts.append(f"set {seen.index(folds) + 1}")
        if folds != trial.folds():
            parts.append("partly not repeatable" if folds else "not repeatable")
        names[trial] = ", ".join(parts)
    return names


def _cells(trial: Trial, fold_name: str | None, ignore: Collection[str]) -> Cells:
    verdicts = Counter(run.verdict for run in (trial.evidence.runs if trial.evidence else ()))
    return (
        fold_name or Text("not compared", "yellow"),
        ", ".join(word if n == 1 else f"{word} ({n:,})" for word, n in verdicts.items()),
        ", ".join(dict.fromkeys(finding.code for finding in _findings(trial, ignore))),
    )


def _heading(change: Change) -> str:
    between = f"between {change.before.choice.label} and {change.after.choice.label}"
    if change.cause is None:
        return f"The folds differ {between}, perhaps by chance."
    cause = f"{INSEPARABLE} the causes" if change.cause == INSEPARABLE else change.cause
    return f"The folds changed {between}: {cause}."


def _details(change: Change) -> Iterator[str]:
    yield change.grounds
    before, after = (
        [run for run in trial.evidence.runs if run.title in change.titles] if trial.evidence else []
        for trial in (change.before, change.after)
    )
    diffs = [diff for diff in diff_runs(before, after) if diff.outcome != "same order"]
    for diff in diffs[:_MOST_TITLES]:
        data = "; its data differs too" if diff.same_data is False else ""
        yield f"{diff.title}: {diff.outcome}{data}"
    if len(diffs) > _MOST_TITLES:
        yield f"... and {len(diffs) - _MOST_TITLES:,} more"


def _paragraphs(
    trials: Sequence[Trial], comparison: Comparison, ignore: Collection[str]
) -> Iterator[tuple[str, list[str]]]:
    for change in comparison.changes:
        yield _heading(change), list(_details(change))
    if comparison.unrepeatable:
        advice = "A second run in one environment gave other folds. Seed these to compare them:"
        titles = sorted(comparison.unrepeatable)
        yield "The program is not repeatable.", [advice, *titles[:_MOST_TITLES]]
    elif len(comparison.compared) < 2:
        yield "No verdict: fewer than two environments gave a complete recording.", []
    elif not comparison.changes:
        count = f"{len(comparison.compared)} of {len(trials)}"
        yield f"The folds are the same, index for index, in {count} environments.", []

    labels_by_problem: dict[str, list[str]] = {}
    examples: dict[str, tuple[Trial, Finding]] = {}
    for trial in trials:
        if trial.problem:
            labels_by_problem.setdefault(trial.problem, []).append(trial.choice.label)
        for finding in _findings(trial, ignore):
            examples.setdefault(finding.code, (trial, finding))
    for problem, labels in labels_by_problem.items():
        yield f"Not compared: {describe_versions(labels)}", [problem]
    for trial, finding in examples.values():
        heading = f"{finding.level} {finding.code}, first in {trial.choice.label}"
        yield heading, [finding.message, f"fix: {finding.fix}"]
    if unseen := [f"- {gap}" for trial in trials if trial.evidence for gap in gaps(trial.evidence)]:
        yield "Not seen or not checked:", list(dict.fromkeys(unseen))


def print_across(
    console: Console, trials: Sequence[Trial], comparison: Comparison, ignore: Collection[str]
) -> None:
    names = _fold_names(comparison)
    rows = [(trial.choice, _cells(trial, names.get(trial), ignore)) for trial in trials]
    console.print()
    console.print(Trimmed(folded_table(("folds", "verdicts", "findings"), rows)))
    for heading, lines in _paragraphs(trials, comparison, ignore):
        console.print()
        console.print(plain(heading, "bold"))
        for line in lines:
            console.print(Trimmed(Padding(plain(line), (0, 0, 0, 2), expand=False)))


def _against_previous(trial: Trial, comparison: Comparison) -> dict[str, Any] | None:
    if trial not in comparison.compared[1:]:
        return None
    previous = comparison.compared[comparison.compared.index(trial) - 1]
    changes = [change for change in comparison.changes if change.after is trial]
    unrepeatable = [title for title in trial.folds() if title in comparison.unrepeatable]
    if changes:
        outcome = "changed" if any(change.cause for change in changes) else "differs"
    else:
        outcome = "not repeatable" if unrepeatable else "same"
    return {
        "with": previous.choice.label,
        "outcome": outcome,
        "changes": [{"runs": c.titles, "cause": c.cause, "grounds": c.grounds} for c in changes],
        "not_repeatable": unrepeatable,
    }


def trial_result(trial: Trial, comparison: Comparison, ignore: Collection[str]) -> dict[str, Any]:
    versions = {**dict.fromkeys(("python", "sklearn", "numpy")), **trial.versions}
    empty = {"environment": versions, "runs": [], "findings": []}
    return {
        **(evidence_result(trial.evidence, ignore) if trial.evidence else empty),
        "label": trial.choice.label,
        "status": None if trial.error else trial.status,
        "error": trial.problem,
        "comparison": _against_previous(trial, comparison),
    }
