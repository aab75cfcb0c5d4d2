"""The table and paragraphs that `probe run` prints for several environments."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from rich.console import Console
from rich.table import Table
from rich.text import Text

from probe.across.controls import SKLEARN, Comparison
from probe.across.result_parts import PartKind, ResultPart, differing, kinds_of
from probe.across.trials import FINISHED, Trial
from probe.across.views.change_sentences import details, heading, told_apart, unrepeatable_parts
from probe.analysis.findings import Finding
from probe.analysis.scores import best_candidate
from probe.environments.releases import describe_versions
from probe.environments.selection import Choice
from probe.output.console import Trimmed, indented, plain
from probe.output.tables import Cells, folded_table
from probe.report.summary import gaps


def _findings(trial: Trial, ignore: Collection[str]) -> list[Finding]:
    return [f for f in (trial.evidence.findings if trial.evidence else ()) if f.code not in ignore]


def _set_numbers(comparison: Comparison, kind: PartKind) -> dict[Trial, int]:
    """Numbers the distinct results, so that a return to an earlier one can be seen."""
    examples: list[Trial] = []
    numbers = {}
    for trial in comparison.compared:
        if not trial.gap:
            alike = (e for e in examples if kind not in kinds_of(comparison.differing(e, trial)))
            if (example := next(alike, trial)) is trial:
                examples.append(trial)
            numbers[trial] = examples.index(example) + 1
    return numbers


def _column(comparison: Comparison, kind: PartKind, notes: dict[int, str]) -> dict[Trial, str]:
    cells = {}
    for trial, number in _set_numbers(comparison, kind).items():
        repeats = [ResultPart(kind, title) not in comparison.unrepeatable for title in trial.runs]
        name = f"set {number}{notes.get(number, '')}"
        if not all(repeats):
            name = f"{name}, partly not repeatable" if any(repeats) else "not repeatable"
        cells[trial] = name
    return cells


def _best_score(trial: Trial, title: str) -> float | None:
    best = best_candidate(trial.runs[title][0]) if title in trial.runs else None
    return best.mean if best else None


def _score_column(comparison: Comparison) -> dict[Trial, str]:
    """Beside each set's number stands one run's best score, preferably of a run that changed."""
    examples = {
        number: t for t, number in reversed(_set_numbers(comparison, PartKind.SCORES).items())
    }
    titles = [p.run for c in comparison.changes for p in c.parts if p.kind is PartKind.SCORES]
    titles += [title for trial in examples.values() for title in trial.runs]
    for title in titles:
        scores = {n: s for n, t in examples.items() if (s := _best_score(t, title)) is not None}
        if scores and ResultPart(PartKind.SCORES, title) not in comparison.unrepeatable:
            texts = (f" ({text})" for text in told_apart(scores.values()))
            return _column(comparison, PartKind.SCORES, dict(zip(scores, texts, strict=True)))
    column = _column(comparison, PartKind.SCORES, {})
    return {trial: cell if _has_scores(trial) else "none" for trial, cell in column.items()}


def _has_scores(trial: Trial) -> bool:
    runs = trial.evidence.runs if trial.evidence else ()
    return any(fit.score is not None for run in runs for fit in run.fits)


def _table(trials: Sequence[Trial], comparison: Comparison, ignore: Collection[str]) -> Table:
    folds, scores = _column(comparison, PartKind.FOLDS, {}), _score_column(comparison)
    any_failed = any(trial.ending != FINISHED for trial in trials)
    rows: list[tuple[Choice, Cells]] = []
    for trial in trials:
        verdicts = Counter(run.verdict for runs in trial.runs.values() for run in runs)
        cells = [
            folds.get(trial) or Text("not compared", "yellow"),
            scores.get(trial, ""),
            ", ".join(word if n == 1 else f"{word} ({n:,})" for word, n in verdicts.items()),
            ", ".join(dict.fromkeys(finding.code for finding in _findings(trial, ignore))),
        ]
        ending = "" if trial.error else trial.ending
        rows.append((trial.choice, [*cells, *[ending] * any_failed]))
    return folded_table(["folds", "scores", "verdicts", "findings", *["ending"] * any_failed], rows)


def _agreement(complete: Sequence[Trial], comparison: Comparison) -> str:
    """The start of a sentence that says the folds are the same. Empty if they are not."""
    differ = kinds_of(p for pair in pairwise(complete) for p in differing(*pair))
    if len(complete) < 2 or PartKind.FOLDS in differ + kinds_of(comparison.unrepeatable):
        return ""
    same_scores = PartKind.SCORES not in differ and all(map(_has_scores, complete))
    also = "The scores agree, and the" if same_scores else "The"
    return f"{also} folds are the same, index for index"


def _paragraphs(
    trials: Sequence[Trial], comparison: Comparison, ignore: Collection[str]
) -> Iterator[tuple[str, list[str]]]:
    for change in comparison.changes:
        yield heading(change), [change.grounds, *details(change, comparison.tolerance, quote=True)]
    if any(change.cause == SKLEARN for change in comparison.changes):
        yield "`probe why` in place of `probe run` looks for the code that did it.", []
    complete = [trial for trial in comparison.compared if not trial.gap]
    if comparison.unrepeatable:
        advice = "A second run in one environment gave another result. Seed these to compare them:"
        yield "The program is not repeatable.", [advice, *unrepeatable_parts(comparison)]
    if len(complete) < 2 and not comparison.changes:
        yield "No verdict: fewer than two environments gave a complete recording.", []
    elif same := _agreement(complete, comparison):
        yield f"{same}, in {len(complete)} of {len(trials)} environments.", []

    labels_by_problem: dict[str, list[str]] = {}
    examples: dict[str, tuple[Trial, Finding]] = {}
    for trial in trials:
        if trial.gap:
            labels_by_problem.setdefault(trial.gap, []).append(trial.choice.label)
        for finding in _findings(trial, ignore):
            examples.setdefault(finding.code, (trial, finding))
    for problem, labels in labels_by_problem.items():
        yield f"Folds and scores not compared: {describe_versions(labels)}", [problem]
    for trial, finding in examples.values():
        title = f"{finding.level} {finding.code}, first in {trial.label}"
        yield title, [finding.message, f"fix: {finding.fix}"]
    if unseen := [f"- {gap}" for trial in trials if trial.evidence for gap in gaps(trial.evidence)]:
        yield "Not seen or not checked:", list(dict.fromkeys(unseen))


def print_across(
    console: Console, trials: Sequence[Trial], comparison: Comparison, ignore: Collection[str]
) -> None:
    console.print()
    console.print(Trimmed(_table(trials, comparison, ignore)))
    for title, lines in _paragraphs(trials, comparison, ignore):
        console.print()
        console.print(plain(title, "bold"))
        for line in lines:
            console.print(indented(plain(line)))
