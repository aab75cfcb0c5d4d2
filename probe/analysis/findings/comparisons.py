"""Were different models scored on the same data with different folds?"""

from collections.abc import Hashable, Iterator

import numpy as np

from probe.analysis.assertion import witness_lines
from probe.analysis.codes import FindingCode, Level, Verdict
from probe.analysis.evaluations import Attempt
from probe.analysis.findings import fixes
from probe.analysis.findings.finding import Finding, Scene
from probe.analysis.grouping import grouped
from probe.analysis.rows import Part, RowIndex, plain
from probe.analysis.runs import Run
from probe.analysis.splits import unordered_key
from probe.analysis.verdicts import Fix

_IN_A_LOOP = FindingCode.COMPARED_ON_DIFFERENT_FOLDS


def _fix_code(run: Run) -> str:
    splitting = run.attempts[0].splitting
    if splitting and splitting.kind == "holdout":
        return fixes.HOLDOUT_ONCE
    if run.judgement.remedy is Fix.SEED:
        return fixes.seeded(run.splitter)
    return fixes.SPLIT_ONCE if run.judgement.remedy in (Fix.PASS_A_LIST, Fix.HOLDOUT_ONCE) else ""


def _share_a_holdout(*runs: Run) -> bool:
    """Whether all their models have one and the same test part, whatever they were trained on."""
    if any(run.is_search or not all(each.is_by_hand for each in run.attempts) for run in runs):
        return False
    first, *others = (candidate.folds for run in runs for candidate in run.by_candidate)
    return all(
        len(folds) == len(first) == 1
        and np.array_equal(np.sort(folds[0].test), np.sort(first[0].test))
        for folds in others
    )


def _differ_by_samplers(run: Run, index: RowIndex) -> bool:
    """Whether all candidates had the same folds until samplers changed their training rows."""

    def given(attempt: Attempt) -> Hashable:
        train, test = attempt.parts
        unsampled = attempt.samplers[0].table if attempt.samplers else None
        return index.key_of_set(Part(unsampled) if unsampled else train), index.key_of_set(test)

    attempts = run.attempts
    if not any(each.samplers for each in attempts) or not all(a.is_by_hand for a in attempts):
        return False
    return len({frozenset(map(given, candidate.attempts)) for candidate in run.by_candidate}) == 1


def rivals_on_different_splits(run: Run, index: RowIndex) -> Finding | None:
    """A search promises its candidates the same splits. A loop only suggests it."""
    if run.verdict != Verdict.DIFFERENT:
        return None
    if _share_a_holdout(run) or _differ_by_samplers(run, index):
        # Stacking and comparisons of samplers do this on purpose, and the test is the same for all.
        message = "the models were scored on the same test rows, but trained on different rows"
        fix = "if that is not what is being compared, train them all on the same rows"
        return Finding(_IN_A_LOOP, Level.NOTE, message, fix, run)
    message = "; ".join([*witness_lines(run)[:2], run.judgement.cause])
    kind = (
        (FindingCode.SPLITS_DIFFER, Level.ERROR) if run.is_search else (_IN_A_LOOP, Level.WARNING)
    )
    return Finding(*kind, message, run.judgement.fix, run, fix_code=_fix_code(run))


def _settings(run: Run) -> set[Hashable]:
    return {attempt.settings for attempt in run.attempts} | {run.owner.model_key or run}


def _meant_folds(run: Run) -> Hashable:
    """Equal for runs with one target, one table, and splitters that differ at most in the seed."""
    return plain(run.table), run.attempts[0].table.target, run.splitter.family, run.owner.test


def compared_on_separate_lines(scene: Scene) -> Iterator[Finding]:
    runs = [
        run
        for run in scene.runs
        if run.parent is None and run.is_scored and run.splitter.family and run.kind != "curve"
        if run.verdict in (Verdict.SINGLE, Verdict.IDENTICAL) and run.fits
    ]
    for alike in grouped(runs, _meant_folds):
        baseline, *others = grouped(alike, lambda run: run.attempts[0].settings)
        if not others:
            continue
        # Models repeated over the same seeds are paired, so one shared set of folds is enough.
        known_folds = {unordered_key(run.fold_sets[0]) for run in baseline}
        for repeats in others:
            paired = any(unordered_key(run.fold_sets[0]) in known_folds for run in repeats)
            paired = paired or _share_a_holdout(baseline[0], repeats[0])
            # One may score the other's winner again, or be the nested version of its search.
            if not paired and _settings(baseline[0]).isdisjoint(_settings(repeats[0])):
                ours, theirs = (
                    ", ".join(run.model_names) or run.name for run in (repeats[0], baseline[0])
                )
                yield Finding(
                    _IN_A_LOOP,
                    Level.WARNING,
                    f"it scored {ours} on other folds of the same data than {baseline[0].title} "
                    f"used for {theirs}, so part of any gap between them is the folds",
                    "pass one splitter with an integer seed to both",
                    repeats[0],
                    fix_code=fixes.seeded(repeats[0].splitter),
                )
