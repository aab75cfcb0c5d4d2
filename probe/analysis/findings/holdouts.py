"""Did a search see rows that were set aside? Rows are matched by content."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from probe.analysis.findings.finding import Finding
from probe.analysis.phrases import a_few, counted
from probe.analysis.runs import Run
from probe.capture.log import Array, Table

_FIX = "split first, and give the search the training part alone"


def _members(values: Array, among: Array) -> Array:
    """`np.isin` for an `among` that is sorted already."""
    if not len(among):
        return np.zeros(len(values), dtype=bool)
    order = np.argsort(values)  # Looking up in order is several times quicker on large data.
    found = np.empty(len(values), dtype=bool)
    found[order] = among.take(np.searchsorted(among, values[order]), mode="clip") == values[order]
    return found


def _rows_used(run: Run, *sides: str) -> Array:
    used = np.zeros(run.table.rows, dtype=bool)
    for fit in run.distinct_fits:
        for side in sides:
            used[getattr(fit.split, side)] = True
    return used


def _rows_seen(run: Run) -> Array:
    return _rows_used(run, "train", "test") | (bool(run.refit) or not run.fits)


def _finding(run: Run, level: str, rows: Array, holdout: str) -> Finding:
    message = (
        f"it saw {counted(int(rows.sum()), 'row')} of {holdout} "
        f"(rows {a_few(np.flatnonzero(rows))} of its data)"
    )
    return Finding("holdout-in-search", level, message, _FIX, run)


def _chance_matches(seen: Array, holdout_rows: int) -> float:
    """An upper bound on the holdout rows that equal a seen row although they are other rows.

    A fresh row repeats a seen one about as often as the seen rows repeat each other (Good-Turing).
    """
    counts = np.unique(seen, return_counts=True)[1]
    repeats = 1 - int((counts == 1).sum()) / len(seen)
    spread = holdout_rows * repeats * (1 - repeats) * (1 + 2 * holdout_rows / len(seen))
    return holdout_rows * repeats + 4 * math.sqrt(spread) + min(2, holdout_rows // 10)


def declared_holdout(run: Run, holdout: Table) -> Finding | str | None:
    """A finding, or what could not be checked, or None if the holdout stayed out of the run."""
    ids = run.table.row_ids
    if ids is None or holdout.row_ids is None or run.table.columns != holdout.columns:
        return f"the holdout in {run.title}, whose data has other columns or cannot be read"
    seen = _rows_seen(run)
    matched = _members(holdout.row_ids, np.sort(ids[seen]))
    if not matched.any():
        return None
    if matched.sum() <= _chance_matches(ids[seen], holdout.rows):
        return (
            f"whether {counted(int(matched.sum()), 'holdout row')} leaked into {run.title}: "
            "equal rows are there, but no more than the data repeats by chance"
        )
    rows = seen & _members(ids, np.sort(holdout.row_ids))
    return _finding(run, "error", rows, "the declared holdout")


class _SetAside:
    """A `train_test_split`, by content."""

    def __init__(self, run: Run, ids: Array) -> None:
        self.run = run
        self._ids, self._split = ids, run.fits[0].split

    @cached_property
    def kept(self) -> Array:
        return np.sort(self._ids[self._split.train])

    @cached_property
    def held(self) -> Array:
        """Leaves out rows that have a twin in the training part: seeing those proves nothing."""
        tested = np.sort(self._ids[self._split.test])
        return tested[~_members(tested, self.kept)]

    def gave(self, ids: Array) -> bool:
        """The usual case, told without sorting."""
        train = self._split.train
        return len(train) == len(ids) and np.array_equal(self._ids[train], ids)


def _seen_holdout(search: Run, ids: Array, splits: list[_SetAside]) -> Finding | None:
    """One split that the search respects clears it: programs split again, and split in loops."""
    if any(split.gave(ids) for split in splits):
        return None
    seen, trained = _rows_seen(search), _rows_used(search, "train")
    finding = None
    for split in splits:
        held = _members(ids, split.held) & seen
        if (held & trained).any():
            where = f"the test part of {split.run.title}"
            finding = finding or _finding(search, "warning", held, where)
        elif _members(ids, split.kept).any():
            return None  # Rows that only ever score are a validation set, not the holdout.
    return finding


def _is_users_holdout(run: Run) -> bool:
    """A split inside some object's `fit` is that object's own business."""
    return run.kind == "holdout" and bool(run.fits) and run.calls[0].search is None


def inferred_holdouts(roots: Sequence[Run]) -> Iterator[Finding]:
    splits = {
        place: _SetAside(run, run.table.row_ids)
        for place, run in enumerate(roots)
        if _is_users_holdout(run) and run.table.row_ids is not None
    }
    tuned_properly = set()
    for place, run in enumerate(roots):
        if run.candidates < 2 or run.table.row_ids is None or not splits:
            continue
        nearest = sorted(splits, key=lambda other: (other > place, abs(other - place)))
        finding = _seen_holdout(run, run.table.row_ids, [splits[other] for other in nearest])
        recipe = (run.name, run.calls[0].model_name if run.calls else "", run.candidates)
        if finding is None:
            tuned_properly.add(recipe)
        elif recipe not in tuned_properly:  # Otherwise it is the final fit, on all the data.
            yield finding
