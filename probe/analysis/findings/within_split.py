"""Checks of what lies on the two sides of a split."""

from collections import defaultdict

import numpy as np

from probe.analysis.codes import FindingCode, Level
from probe.analysis.findings import fixes
from probe.analysis.findings.finding import Finding, in_fold
from probe.analysis.labels import RowCodes
from probe.analysis.phrases import a_few, counted
from probe.analysis.rows import as_array, mask_of
from probe.analysis.runs import Fit, Run
from probe.capture.log import Array

STRAY_COPIES = 5  # Real data sets have a few rows that were entered twice.
# Of the tested rows. Fewer copies than this cannot move a score by more than a point.
_WIDESPREAD_SHARE = 0.01
_HEAVY_SHARE = 0.1  # Needed where only a few rows are copied, since placeholders look like that.
_MOST_STRETCHES = 8  # Test rows in more pieces than this were shuffled, and not cut out in blocks.


def _test_rows(fit: Fit, chosen: Array) -> str:
    return f"rows {a_few(fit.test[chosen])}"


def train_test_overlap(run: Run) -> Finding | None:
    for fit in run.distinct_fits:
        trained = mask_of(fit.split.sides[0], run.table.rows)
        if fit.split.unsure is not None:
            trained[fit.split.unsure] = False
        shared = trained.take(fit.split.test)
        if shared.any() and not fit.attempt.is_by_hand:
            # A batch's own indices are exact. Counted in other data, two equal rows may be one.
            train, test = fit.evaluation.train, fit.evaluation.test
            shared = mask_of(train.rows, train.table.rows)[as_array(test.rows)]  # type: ignore[arg-type]
        if np.count_nonzero(shared):
            return Finding(
                FindingCode.TRAIN_TEST_OVERLAP,
                Level.ERROR,
                f"{in_fold(fit)}, the model is tested on {counted(int(shared.sum()), 'row')} "
                f"that it was trained on ({_test_rows(fit, shared)})",
                "train on rows that are apart from the test rows, with each split made of what "
                "the last one left"
                if fit.attempt.is_by_hand
                else "make the splitter yield train and test indices that have no row in common",
                run,
                rows=fit.split.test[shared],
                fix_code=fixes.THREE_WAY_SPLIT if fit.attempt.is_by_hand else fixes.SEEDED_SPLITTER,
            )
    return None


def _are_periods(run: Run, groups: Array, times: Array | None) -> bool:
    """Whether each group is one stretch of time, and every fold trains only on the past."""
    if times is None:
        # Without dates, only a series of folds that move forward shows that rows are in time order.
        if len(run.distinct_fits) < 2 and "TimeSeriesSplit" not in run.splitter.text:
            return False
        times = np.arange(run.table.rows)
    in_order = groups[np.lexsort((groups, times))]
    if np.count_nonzero(np.diff(in_order)) >= len(np.unique(in_order)):
        return False
    splits = (fit.split for fit in run.distinct_fits)
    return all(
        times[s.train].max(initial=0) <= times[s.test].min(initial=len(times)) for s in splits
    )


def _known(codes: Array, fit: Fit) -> Array:
    """Without the values of rows that may have been taken for their twins."""
    if fit.split.unsure is None:
        return codes
    return np.where(mask_of(fit.split.unsure, len(codes)), -1, codes)


def group_on_both_sides(run: Run, all_groups: Array, times: Array | None) -> Finding | None:
    count = int(all_groups.max(initial=0)) + 2
    for fit in run.distinct_fits:
        groups = _known(all_groups, fit)
        trained = mask_of(groups[fit.split.train], count)
        trained[-1] = False  # Rows with no group.
        tested = groups[fit.split.test]
        shared = trained[tested]
        if shared.any():
            if _are_periods(run, all_groups, times):
                return None
            fix = "use a splitter that keeps groups whole, such as GroupKFold, and pass it groups"
            code = fixes.GROUP_FOLDS
            if run.owner.within:
                fix = "give the inner cv a GroupKFold too, and turn on metadata routing for groups"
                code = fixes.GROUP_INNER_FOLDS
            elif run.kind == "holdout":
                fix, code = "set the holdout aside with GroupShuffleSplit", fixes.GROUP_HOLDOUT
            elif "Group" in run.splitter.text:
                fix, code = "give the splitter these groups, in the same order as the rows", ""
            return Finding(
                FindingCode.GROUP_ON_BOTH_SIDES,
                Level.ERROR,
                f"{in_fold(fit)}, {counted(len(np.unique(tested[shared])), 'group')} had rows "
                f"in both train and test (test {_test_rows(fit, shared)})",
                fix,
                run,
                rows=fit.split.test[shared],
                fix_code=code,
            )
    return None


def _level_of_time(run: Run, source: str) -> Level | None:
    """How sure we can be that the order of these dates was meant to be kept."""
    if source == "declared":
        return Level.ERROR
    if "TimeSeriesSplit" in run.splitter.text:
        return Level.ERROR if source == "index" else Level.NOTE
    # Folds that are whole stretches of time are a fair choice where the order does not matter.
    stretches = max(
        (np.count_nonzero(np.diff(np.sort(f.split.test)) != 1) for f in run.distinct_fits[:3]),
        default=0,
    )
    shuffled = (
        run.splitter.seed in ("none", "integer", "RandomState") or stretches > _MOST_STRETCHES
    )
    return Level.WARNING if source == "index" and shuffled and run.parent is None else None


def trained_on_future(run: Run, found: RowCodes) -> Finding | None:
    level = _level_of_time(run, found.table.time_source)
    guess = (
        f", if the column {found.table.time_column!r} is the time" if level == Level.NOTE else ""
    )
    fix, code = "sort the rows by time, and train only on earlier ones", fixes.FORWARD_FOLDS
    if run.kind == "holdout":
        code = fixes.FORWARD_HOLDOUT
    if (np.diff(found.codes[found.codes >= 0]) < 0).any():
        code = f"{fixes.SORT_BY_TIME}\n{code}"
    if run.splitter.text.startswith(("TimeSeriesSplit", "the last rows")):
        fix, code = "sort the rows by time before they are split", fixes.SORT_BY_TIME
    for fit in run.distinct_fits if level else ():
        times = _known(found.codes, fit)
        tested = times[fit.split.test]
        later = times[fit.split.train] > tested[tested >= 0].min(initial=times.max())
        if level and later.any():
            return Finding(
                FindingCode.TRAINED_ON_FUTURE,
                level,
                f"{in_fold(fit)}, {counted(int(later.sum()), 'training row')} came later than "
                f"the earliest test row (rows {a_few(fit.train[later])}){guess}",
                fix,
                run,
                rows=fit.split.train[later],
                fix_code=code,
            )
    return None


def duplicate_rows_across_split(run: Run) -> Finding | None:
    table = run.table
    if table.copies is None:
        return None
    contents = table.copies.astype(np.int64)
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
    widespread = originals > STRAY_COPIES and share >= _WIDESPREAD_SHARE
    # A rare class can be a handful of rows, copied many times. One such row is a placeholder.
    heavy = originals > 1 and count > STRAY_COPIES * originals and share >= _HEAVY_SHARE
    if not (widespread or heavy):
        return None
    return Finding(
        FindingCode.DUPLICATE_ROWS_ACROSS_SPLIT,
        Level.WARNING,
        f"{count:,} of {counted(int(tested.sum()), 'tested row')} had an exact copy among the "
        f"training rows (rows {a_few(np.flatnonzero(crossing))} of its data)",
        "drop duplicates first; oversample inside the pipeline, not before the split",
        run,
        rows=np.flatnonzero(crossing),
        fix_code=fixes.DROP_COPIES,
    )


def class_missing_from_fold(run: Run) -> Finding | None:
    names, classes = run.table.class_names, run.table.targets
    if names is None or classes is None or run.kind == "splitting":
        return None
    # Halving and learning curves train on too few rows on purpose: pool their rounds.
    pooled = run.kind == "curve" or run.splitter.subsampled
    fix, code = "split so that each part has every class", fixes.STRATIFIED_FOLDS
    if "tratified" in run.splitter.text:
        fix, code = "merge or drop the classes that have too few rows to be on both sides", ""
    elif run.kind == "holdout":
        code = fixes.STRATIFIED_HOLDOUT
    together: dict[object, list[Fit]] = defaultdict(list)
    for fit in run.distinct_fits:
        together[fit.fold if pooled else fit].append(fit)
    for fits in together.values():
        trained, tested = np.zeros((2, len(names) + 1), dtype=bool)  # The last is for no label.
        for fit in fits:
            train = fit.split.train
            trained.put(classes.take(train[:256]), True)  # These mostly have every class already.
            if np.count_nonzero(trained[:-1]) < len(names):
                trained.put(classes.take(train), True)
        if np.count_nonzero(trained[:-1]) == len(names):
            continue
        for fit in fits:
            tested.put(classes.take(fit.split.test), True)
        missing = [repr(names[code]) for code in np.flatnonzero((tested & ~trained)[:-1])]
        if missing and not trained[-1]:
            return Finding(
                FindingCode.CLASS_MISSING_FROM_FOLD,
                Level.WARNING,
                f"{in_fold(fits[0])}, the test has {counted(len(missing), 'class', 'classes')} "
                "that no training row has"
                + ("" if missing[0][1] == "#" else f" ({a_few(missing)})"),
                fix,
                run,
                fix_code=code,
            )
    return None
