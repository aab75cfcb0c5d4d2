"""Recognises a model's output for its own training rows, where it has become a feature.

Cluster numbers and the probabilities of a first model are the usual ones. A model that was fitted
on all rows then leaks into the next one just as a transformer would.
"""

import collections
from typing import Deque, NamedTuple

import numpy as np

from ..content.keys import count_distinct, spread_rows
from ..following.known import Known, Mark
from ..log import Array, Step
from ..scope import current
from .sheets import RowFinder, row_finder

_MOST_OUTPUTS = 8  # The first level of a stack has a few models.
_MOST_CELLS = 1 << 20  # 4 MB for each.
_FEWEST_ROWS = 32  # In fewer, a prediction of two classes can equal a dummy column by chance.
_SAMPLE_ROWS = 1024


class _Output(NamedTuple):
    model: Step
    find_rows: RowFinder
    keys: Array  # Laid out as columns by rows.


class ReusedPredictions:
    def __init__(self) -> None:
        self._outputs: Deque[_Output] = collections.deque(maxlen=_MOST_OUTPUTS)

    def add(self, model: Step, known: Known, keys: Array) -> None:
        """`keys` is what `model` predicted for the rows of `known`."""
        is_own = model.table is not None and model.table.rows == known.table.rows
        if not is_own or not 0 < keys.size <= _MOST_CELLS or known.sketch is None:
            return
        # A model that makes no mistakes gives back its target, which may well be in the table.
        # So for a model with labels, only outputs that are not among those labels count.
        for _, labels, _ in known.source.targets if model.supervised else ():
            keys = keys[[not np.isin(column[:_FEWEST_ROWS], labels).all() for column in keys]]
        if len(keys):
            self._outputs.appendleft(_Output(model, row_finder(known), keys))

    def mark(self, known: Known) -> bool:
        """Mark the columns of `known` that are predictions. True if there are any."""
        sketch, scope, before = known.sketch, current(), list(known.marks)
        if sketch is None or sketch.rows < _FEWEST_ROWS or scope is None:
            return False
        rows = spread_rows(sketch.rows, _SAMPLE_ROWS)
        for model, find_rows, keys in self._outputs:
            positions = find_rows(known)
            if positions is None or positions.min() < 0:
                continue
            for column in keys[:, positions[rows]]:
                likely = np.flatnonzero(sketch.keys[:, 0] == column[0])
                for at in likely.tolist() if count_distinct(column) > 1 else ():
                    # A column with a token of its own was there before: the model only copied it.
                    is_new = "by hand" in known.column_tokens[at] and not known.marks[at]
                    if is_new and np.array_equal(sketch.keys[at, rows], column):
                        model.learns = "labels" if model.supervised else "features"
                        model.is_examined = model.is_reused = True
                        scope.add(model)
                        known.marks[at] = (Mark(model.id, model.started),)
        return known.marks != before
