"""Turns the values of a declared column into numbers that agree between frames.

A program may read its training and its test rows from two files. To compare those, the distinct
values are kept here, in the program's own process. Only their numbers enter the log.
"""

from typing import Any, Dict, List, Tuple

import numpy as np

from ..content.keys import Unreadable
from ..log import Array, Table
from .dataframes import factorized
from .dates import on_time_axis


def _for_each_row(numbers: Any, places: Array) -> Array:
    return np.append(numbers, [-1]).astype(np.int32)[places]


class GroupNumbers:
    """Groups have no order, so each gets the next number when it first appears."""

    def __init__(self) -> None:
        self.tables: List[Table] = []
        self._numbers: Dict[Any, int] = {}

    def add(self, table: Table, column: Any) -> None:
        distinct, places = factorized(column)
        known = self._numbers
        numbers = [known.setdefault(value, len(known)) for value in distinct.tolist()]
        table.groups = _for_each_row(numbers, places)
        self.tables.append(table)


class TimeRanks:
    """A new frame can bring earlier times, so all frames are ranked again."""

    def __init__(self) -> None:
        self.tables: List[Table] = []
        self._values: List[Tuple[Array, Array]] = []

    def add(self, table: Table, column: Any) -> None:
        distinct, places = factorized(column)
        axis = on_time_axis(distinct)
        if self._values and self._values[0][0].dtype != axis.dtype:
            raise Unreadable("it holds dates in one frame and numbers in another")
        self.tables.append(table)
        self._values.append((axis, places))
        every = np.concatenate([times for times, _ in self._values])
        ordered = np.unique(every[every == every])  # Without NaN and NaT.
        for each, (times, rows) in zip(self.tables, self._values):
            ranks = np.where(times == times, ordered.searchsorted(times), -1)
            each.times = _for_each_row(ranks, rows)
