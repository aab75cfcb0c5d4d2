"""Marks the columns that show the sign of a statistic, although no hook saw it being applied."""

import sys
import weakref
from typing import Any, Dict, List, MutableMapping, Optional, Sequence, Tuple

import numpy as np

from .. import frames
from ..content.containers import count_rows, read
from ..content.keys import Unreadable
from ..following.known import Known, Mark, Source
from ..log import Array, Rows, Step, Table
from ..scope import current
from . import signs
from .sheets import inverse_of

_FEWEST_ROWS = 16  # A table that is typed in by hand has round means.


def _numbers(known: Known) -> Optional[Array]:
    sketch = known.sketch
    if sketch is None or sketch.rows < _FEWEST_ROWS:
        return None
    return sketch.keys.view(np.float32)


def _is_at_most_filled(marks: Tuple[Mark, ...]) -> bool:
    return all(mark.touched is not None for mark in marks)


class _Targets:
    """The target of one source, put together from the parts that were trained and scored on."""

    def __init__(self, rows: int) -> None:
        self.values = np.full(rows + 1, np.nan, np.float32)  # The last place is for -1.

    def add(self, rows: Array, values: Array) -> None:
        earlier = self.values[rows]
        if ((earlier != values) & (earlier == earlier) & (rows >= 0)).any():
            self.values[:] = np.nan  # It is another target.
        self.values[rows] = values
        self.values[-1] = np.nan


class Unobserved:
    def __init__(self) -> None:
        self._steps: MutableMapping[Source, Dict[Any, Step]] = weakref.WeakKeyDictionary()
        self._targets: MutableMapping[Source, _Targets] = weakref.WeakKeyDictionary()
        self._suspects: MutableMapping[Known, List[int]] = weakref.WeakKeyDictionary()

    def _mark(
        self,
        name: str,
        learns: str,
        known: Known,
        touched: Optional[Array] = None,
        learned: Optional[Array] = None,
    ) -> Mark:
        """The statistic came from the rows `learned` and changed those `touched`. None is all.

        All the tables with the same rows share one step, so that one leak is one finding.
        """
        steps, key = self._steps.setdefault(known.source, {}), (name, known.in_source)
        if key not in steps:
            rows = None if learned is None else Rows(learned.astype(np.int32))
            steps[key] = Step(
                name=f"{name} that shows in the data",
                role="statistic",
                learns=learns,
                is_examined=True,
                table=Table(rows=len(rows or known.source_rows), origins=((known.table, rows),)),
                location=frames.user_location(sys._getframe()),
                problem=None,
            )
        step, scope = steps[key], current()
        if scope is not None:
            scope.add(step)
        rows = None if touched is None else Rows(known.source_rows[touched].astype(np.int32))
        return Mark(step.id, step.started, rows, by_hand=True)

    def mark(self, known: Known) -> bool:
        """Look for scaled columns, and for filled-in means and medians. True if there are any."""
        numbers, before = _numbers(known), list(known.marks)
        if numbers is None or not any(map(_is_at_most_filled, before)):
            return False
        means = numbers.mean(axis=1, dtype=np.float64)
        for at in signs.centred_columns(means):
            if _is_at_most_filled(before[at]) and signs.is_standardised(numbers[at].astype(float)):
                known.marks[at] += (self._mark("a standardisation", "features", known),)
        for at in signs.columns_holding_their_mean(numbers, means):
            if not known.marks[at]:
                rows = signs.rows_filled_with_mean(numbers[at].astype(float), means[at])
                if rows is not None:
                    known.marks[at] += (self._mark("a filled-in mean", "features", known, rows),)
        for at in signs.columns_with_a_spike(numbers):
            rows = None if known.marks[at] else signs.rows_filled_with_median(numbers[at])
            if rows is not None:
                known.marks[at] += (self._mark("a filled-in median", "features", known, rows),)
        extremes = signs.extremes_of_unit_range(numbers)
        for at in extremes:
            if _is_at_most_filled(before[at]):
                # If no extreme is a test row, the training rows alone give the same scaling.
                rows = np.unique(list(extremes.values()))
                known.marks[at] += (self._mark("a min-max scaling", "features", known, None, rows),)
        return known.marks != before

    def mark_target_means(self, known: Known, y: Any, recent: Sequence[Known]) -> bool:
        """`y` are the targets of `known`. The sign only shows once those of all rows are known."""
        family = [each for each in recent if each.source is known.source and each.sketch]
        whole = max(family, key=lambda each: each.table.rows, default=known)
        whole = whole if whole.table.rows > known.table.rows else known
        numbers = _numbers(whole)
        if numbers is None or known.sketch is None or y is None:
            return False
        if whole not in self._suspects:
            self._suspects[whole] = signs.may_be_group_means(numbers)
        suspects = [at for at in self._suspects[whole] if not whole.marks[at]]
        target = self._whole_target(known, y, whole) if suspects else None
        if target is None:
            return False
        rows = np.append(inverse_of(whole.source_rows, whole.source.rows), [-1])[known.source_rows]
        before = list(known.marks)
        for at in suspects:
            if signs.is_target_mean(numbers[at].astype(float), target):
                mark = self._mark("a group mean", "labels", whole)
                same = (known.sketch.keys == numbers[at].view(np.uint32)[rows]).all(axis=1)
                for place in np.flatnonzero(same).tolist():
                    known.marks[place] = before[place] or (mark,)
        return known.marks != before

    def _whole_target(self, known: Known, y: Any, whole: Known) -> Optional[Array]:
        try:
            cells = read(y)
        except Unreadable:
            return None
        if cells.width != 1 or count_rows(y) != known.table.rows:
            return None
        if known.source not in self._targets:
            self._targets[known.source] = _Targets(known.source.rows)
        targets = self._targets[known.source]
        targets.add(known.source_rows, cells.keys(np.arange(1))[0].view(np.float32))
        values: Array = targets.values[whole.source_rows].astype(float)
        return values if np.isfinite(values).all() else None
