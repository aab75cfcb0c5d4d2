"""Did a search see rows that were set aside? Rows are matched by content."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from probe.analysis.findings.finding import Finding
from probe.analysis.matching import prove_match
from probe.analysis.models import model_key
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


def declared_holdout(run: Run, holdout: Table) -> Finding | str:
    """A finding, or else what is left unchecked."""
    ids = run.table.row_ids
    if ids is None or holdout.row_ids is None or run.table.columns != holdout.columns:
        return f"the holdout in {run.title}, whose data has other columns or cannot be read"
    seen = _rows_seen(run)
    matched = _members(holdout.row_ids, np.sort(ids[seen]))
    if not matched.any():
        return "holdout rows that were scaled, cast or rearranged before a search got them"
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
        self.ids, self._split = ids, run.fits[0].split

    @cached_property
    def kept(self) -> Array:
        return np.sort(self.ids[self._split.train])

    @cached_property
    def held(self) -> Array:
        """Leaves out rows that have a twin in the training part: seeing those proves nothing."""
        tested = np.sort(self.ids[self._split.test])
        return tested[~_members(tested, self.kept)]

    def gave(self, table: Table) -> bool:
        """The usual case, told without sorting."""
        ids = table.row_ids
        return ids is not None and np.array_equal(self.ids[self._split.train], ids)

    def ids_of(self, table: Table) -> Array | None:
        """`table`'s rows in our terms. It may be all of our data, scaled or less a column."""
        match = prove_match(table, self.run.table) if table.rows == len(self.ids) else None
        if match:
            return match.take(self.ids)
        return table.row_ids if table.columns == self.run.table.columns else None


def _seen_holdout(search: Run, splits: list[_SetAside]) -> Finding | str | None:
    if any(split.gave(search.table) for split in splits):
        return None
    seen, trained = _rows_seen(search), _rows_used(search, "train")
    leaks, cleared, traced = [], np.zeros(search.table.rows, dtype=bool), False
    for split in splits:
        ids = split.ids_of(search.table)
        if ids is None:
            continue
        held, kept = _members(ids, split.held) & seen, _members(ids, split.kept)
        traced = traced or bool(held.any() or kept.any())
        if (held & trained).any():
            leaks.append((split, held))
        else:
            # Programs split again, and in loops: a split that the search respects frees its rows.
            # Rows that only ever score are a validation set, not the holdout.
            cleared |= kept | held
    for split, held in leaks:
        if (held & ~cleared).any():
            return _finding(search, "warning", held, f"the test part of {split.run.title}")
    return None if traced else f"the holdout in {search.title}, whose rows match no recorded split"


def inferred_holdouts(roots: Sequence[Run]) -> Iterator[Finding | str]:
    """A split speaks only for the searches beside it: in the same `fit`, or the same test."""
    splits = defaultdict(list)
    for run in roots:
        if run.kind == "holdout" and run.fits and run.table.row_ids is not None:
            splits[run.context].append(_SetAside(run, run.table.row_ids))
    tuned_properly = set()
    for run in roots:
        if run.candidates < 2 or not splits[run.context]:
            continue
        outcome = _seen_holdout(run, splits[run.context])
        recipe = (run.name, model_key(run.calls[0], {}))
        if not isinstance(outcome, Finding):
            tuned_properly.add(recipe)
        elif recipe in tuned_properly:
            continue  # The final fit, on all the data.
        if outcome:
            yield outcome
