"""Says in words how the results of two trials differ."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from probe.across.controls import INSEPARABLE, Comparison, ResultChange
from probe.across.result_parts import (
    ENDING,
    PartKind,
    ResultPart,
    kinds_of,
    printed_line,
    score_changes,
)
from probe.across.trials import Trial
from probe.analysis.codes import Agreement
from probe.analysis.phrases import listed
from probe.analysis.runs import Run
from probe.analysis.scores import best_candidate
from probe.analysis.two_recordings import diff_runs

AsCode = Callable[[str], str]
"""Sets the names of the user's files and classes as code, where the text is Markdown."""

# These keep the description of one change to about a screen.
_MOST_RUNS, _MOST_LINES, _MOST_FOLDS, _LONGEST_LINE = 5, 3, 10, 160
_NAMES = {
    PartKind.EXCEPTION: "exception",
    PartKind.FOLDS: "folds",
    PartKind.SCORES: "scores",
    PartKind.OUTPUT: "printed output",
}


def heading(change: ResultChange) -> str:
    what = listed([_NAMES[kind] for kind in kinds_of(change.parts)])
    if ENDING in change.parts and not (change.before.failure or change.after.failure):
        what = "exit status"
    between = f"between {change.before.label} and {change.after.label}"
    if change.cause is None:
        return f"There is a difference in the {what} {between}, perhaps by chance."
    cause = f"{INSEPARABLE} the causes" if change.cause == INSEPARABLE else change.cause
    return f"The {what} changed {between}: {cause}."


def ending(trial: Trial, code: AsCode) -> str:
    if trial.failure is None:
        return trial.ending
    where = f" at {code(trial.failure.location)}" if trial.failure.location else ""
    return f"raised {code(trial.failure.type)}{where}"


def details(
    change: ResultChange, tolerance: float, *, quote: bool = False, code: AsCode = str
) -> list[str]:
    """Sentences on what changed.

    With `quote`, they repeat what the program printed or raised. That may be the user's data, so
    only a terminal gets it.
    """
    lines = []
    for trial in (change.before, change.after) if ENDING in change.parts else ():
        said = trial.failure.message if trial.failure else trial.last_words
        close = f": {said}" if quote and said and trial.status else "."
        lines.append(f"On {trial.label} it {ending(trial, code)}{close}")
    for title in change.titles[:_MOST_RUNS]:
        ours, theirs = (trial.runs.get(title, []) for trial in (change.before, change.after))
        other_folds = [run.fingerprint for run in ours] != [run.fingerprint for run in theirs]
        facts = list(_how_folds_differ(change, ours, theirs)) if other_folds else ["the same folds"]
        if ResultPart(PartKind.SCORES, title) in change.parts:
            facts.append(_how_scores_differ(ours, theirs, tolerance))
        sentences = (f" {fact[0].upper()}{fact[1:]}." for fact in facts[1:])
        lines.append(f"{code(title)}: {facts[0]}.{''.join(sentences)}")
    if len(change.titles) > _MOST_RUNS:
        lines.append(f"... and {len(change.titles) - _MOST_RUNS:,} more runs")
    numbers = [part.line for part in change.parts if part.kind is PartKind.OUTPUT]
    for number in numbers[:_MOST_LINES] if quote else ():
        for trial in (change.before, change.after):
            text = printed_line(trial, number)[:_LONGEST_LINE] or "(nothing)"
            lines.append(f"line {number} on {trial.label}: {text}")
    if numbers and (not quote or len(numbers) > _MOST_LINES):
        lines.append(f"The printed output differs in {_line_numbers(numbers)}.")
    return lines


def _line_numbers(numbers: Sequence[int]) -> str:
    if len(numbers) > _MOST_LINES:
        return f"{len(numbers):,} lines, from line {numbers[0]} on"
    return ("lines " if len(numbers) > 1 else "line ") + listed([str(n) for n in numbers])


def unrepeatable_parts(comparison: Comparison, code: AsCode = str) -> list[str]:
    parts = list(comparison.unrepeatable)
    names = [f"the {_NAMES[p.kind]} of {code(p.run)}" for p in parts if p.run][: 2 * _MOST_RUNS]
    if PartKind.EXCEPTION in kinds_of(parts):
        names.append("whether and where it fails")
    if numbers := sorted(part.line for part in parts if part.kind is PartKind.OUTPUT):
        names.append(f"the printed output, in {_line_numbers(numbers)}")
    return names


def _how_folds_differ(
    change: ResultChange, ours: Sequence[Run], theirs: Sequence[Run]
) -> Iterator[str]:
    pairs = zip(ours, theirs, strict=False)
    pair = next((p for p in pairs if p[0].fingerprint != p[1].fingerprint), None)
    if pair is None:
        yield (
            f"runs recorded: {len(ours):,} on {change.before.label}, "
            f"{len(theirs):,} on {change.after.label}"
        )
        return
    (diff,) = diff_runs(pair[:1], pair[1:])
    outcome = (
        "the same rows in another order" if diff.outcome == Agreement.SAME_ROWS else diff.outcome
    )
    yield outcome + ("; its data differs too" if diff.same_data is False else "")
    if diff.outcome == Agreement.SAME_ROWS or not all(run.fold_sets for run in pair):
        return
    yield _from_to("the test folds' sizes", *(_sizes(run, "test") for run in pair))
    if _sizes(pair[0], "test") == _sizes(pair[1], "test"):
        before, after = (_sizes(run, "train") for run in pair)
        yield from [_from_to("the training folds' sizes", before, after)] * (before != after)
    shares = [_shares_of_rarest_class(run) for run in pair]
    if all(shares):
        yield _from_to("the rarest class's share of each test fold", *shares)


def _sizes(run: Run, side: str) -> list[str]:
    return [f"{len(getattr(split, side))}" for split in run.fold_sets[0]]


def _shares_of_rarest_class(run: Run) -> list[str]:
    """For each test fold, the share of its rows that are in the rarest class.

    The class is not named, because its name is a value of the user's data.
    """
    targets = run.table.targets
    # An inner run's folds count the rows of the outer data, which its own targets do not match.
    if run.parent or targets is None or not run.table.class_names:
        return []
    is_rarest = targets == np.argmin(np.bincount(targets))
    return [f"{is_rarest[s.test].mean():.1%}" for s in run.fold_sets[0] if len(s.test)]


def _from_to(what: str, before: Sequence[str], after: Sequence[str]) -> str:
    if before == after:
        return f"{what} stayed {_per_fold(before)}"
    return f"{what} went from {_per_fold(before)} to {_per_fold(after)}"


def _per_fold(items: Sequence[str]) -> str:
    more = f", ... ({len(items):,} folds)" if len(items) > _MOST_FOLDS else ""
    return f"[{', '.join(items[:_MOST_FOLDS])}{more}]"


def told_apart(numbers: Iterable[float]) -> list[str]:
    """With three decimals, or as many more as it takes for different numbers to look different."""
    numbers = list(numbers)
    for decimals in range(3, 13):
        texts = [f"{number:.{decimals}f}" for number in numbers]
        if len(set(texts)) == len({f"{number:.12f}" for number in numbers}):
            break
    return texts


def _how_scores_differ(ours: Sequence[Run], theirs: Sequence[Run], tolerance: float) -> str:
    pair = next(p for p in zip(ours, theirs, strict=False) if score_changes(*p, tolerance))
    changes = score_changes(*pair, tolerance)
    before, after = (best_candidate(run) for run in pair)
    if before and after and not np.isclose(before.mean, after.mean, rtol=tolerance, atol=0):
        what = "mean score" if len(after.scores) > 1 else "score"
        what = f"best {what}" if pair[1].candidates > 1 else what
        return "the {} went from {} to {}".format(what, *told_apart([before.mean, after.mean]))
    return "{:,} of {:,} scores changed, the first from {} to {}".format(
        len(changes), len(pair[1].fits), *told_apart(changes[0])
    )
