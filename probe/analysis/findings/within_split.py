"""Checks of what lies on the two sides of a split."""

from collections import defaultdict

import numpy as np

from probe.analysis.findings.finding import Finding, in_fold
from probe.analysis.phrases import a_few, counted
from probe.analysis.runs import Fit, Run
from probe.analysis.splits import mask_of
from probe.capture.log import Array

STRAY_COPIES = 5


def _test_rows(fit: Fit, chosen: Array) -> str:
    return f"rows {a_few(fit.test[chosen])}"


def train_test_overlap(run: Run) -> Finding | None:
    for fit in run.distinct_fits:
        shared = mask_of(fit.split.train, run.table.rows)[fit.split.test]
        if shared.any():
            return Finding(
                "train-test-overlap",
                "error",
                f"{in_fold(fit)}, the model is tested on {counted(int(shared.sum()), 'row')} "
                f"that it was trained on ({_test_rows(fit, shared)})",
                "make the splitter yield train and test indices that have no row in common",
                run,
            )
    return None


def group_on_both_sides(run: Run, groups: Array) -> Finding | None:
    for fit in run.distinct_fits:
        trained = mask_of(groups[fit.split.train], int(groups.max()) + 2)
        trained[-1] = False  # Rows with no group.
        tested = groups[fit.split.test]
        shared = trained[tested]
        if shared.any():
            fix = "use a splitter that keeps groups whole, such as GroupKFold, and pass it groups"
            if run.parent is not None:
                fix = "give the inner cv a GroupKFold too, and route groups to it"
            elif run.kind == "holdout":
                fix = "set the holdout aside with GroupShuffleSplit"
            return Finding(
                "group-on-both-sides",
                "error",
                f"{in_fold(fit)}, {counted(len(np.unique(tested[shared])), 'group')} had rows "
                f"in both train and test (test {_test_rows(fit, shared)})",
                fix,
                run,
            )
    return None


def trained_on_future(run: Run, times: Array) -> Finding | None:
    for fit in run.distinct_fits:
        tested = times[fit.split.test]
        later = times[fit.split.train] > tested[tested >= 0].min(initial=times.max())
        if later.any():
            return Finding(
                "trained-on-future",
                "error",
                f"{in_fold(fit)}, {counted(int(later.sum()), 'training row')} came later than "
                f"the earliest test row (rows {a_few(fit.train[later])})",
                "sort the rows by time, then split with TimeSeriesSplit or without shuffling",
                run,
            )
    return None


def duplicate_rows_across_split(run: Run) -> Finding | None:
    table = run.table
    if table.row_ids is None or not table.telling_copies:
        return None
    contents = np.unique(table.row_ids, return_inverse=True)[1].astype(np.int64)
    if table.targets is not None:  # Equal features with another outcome are not a copy.
        contents = np.unique((contents << 32) + table.targets, return_inverse=True)[1]
    tested, crossing = np.zeros((2, table.rows), dtype=bool)
    for fit in run.distinct_fits:
        train, test = fit.split.train, fit.split.test
        copied = mask_of(contents[train], table.rows)[contents[test]]
        tested[test] = True
        crossing[test[copied & ~mask_of(train, table.rows)[test]]] = True
    count = int(crossing.sum())
    originals, share = len(np.unique(contents[crossing])), count / max(1, tested.sum())
    widespread = originals > STRAY_COPIES and share >= 0.01
    # A rare class can be a handful of rows, copied many times. One such row is a placeholder.
    heavy = originals > 1 and count > 5 * originals and share >= 0.1
    if not (widespread or heavy):
        return None
    return Finding(
        "duplicate-rows-across-split",
        "warning",
        f"{count:,} of {counted(int(tested.sum()), 'tested row')} had an exact copy among the "
        f"training rows (rows {a_few(np.flatnonzero(crossing))} of its data)",
        "drop duplicates first; oversample inside the pipeline, not before the split",
        run,
    )


def class_missing_from_fold(run: Run) -> Finding | None:
    names, classes = run.table.class_names, run.table.targets
    if names is None or classes is None:
        return None
    # Halving and learning curves train on too few rows on purpose: pool their rounds.
    pooled = run.kind == "curve" or run.splitter.subsampled
    together: dict[object, list[Fit]] = defaultdict(list)
    for fit in run.distinct_fits:
        together[fit.fold if pooled else fit].append(fit)
    for fits in together.values():
        trained, tested = np.zeros((2, len(names)), dtype=bool)
        for fit in fits:
            trained[classes[fit.split.train]] = tested[classes[fit.split.test]] = True
        missing = [repr(names[code]) for code in np.flatnonzero(tested & ~trained)]
        if missing:
            return Finding(
                "class-missing-from-fold",
                "warning",
                f"{in_fold(fits[0])}, the test has {counted(len(missing), 'class', 'classes')} "
                f"that no training row has ({a_few(missing)})",
                "use StratifiedKFold, or merge classes that have fewer rows than there are folds",
                run,
            )
    return None
