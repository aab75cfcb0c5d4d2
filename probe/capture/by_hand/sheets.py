"""The rows of a data frame that a statistic was computed from or applied to.

Nothing is traced while the program prepares its data. A sheet is only linked to the tracker's
tables once one of those reaches scikit-learn, so a program that fits nothing pays little.
"""

import copy
from typing import Any, Callable, Dict, Optional, Sequence, Set

import numpy as np

from ..content.containers import read
from ..content.keys import text_key
from ..content.sketches import Sketch, sketch_of
from ..following import recognition
from ..following.known import Known, Source
from ..following.recognition import Hints
from ..log import Array, Rows, Table

# A training part and a test part can share some equal rows. One table counts as cut from the
# other only if nearly all of its rows are there.
_SHARE_OF_ROWS = 0.95
_MOST_SOURCES = 8  # A loop may make a new table each round, and only the latest are used again.

# For each row of a later table, its row in an earlier one or -1. None if it has none of them.
RowFinder = Callable[[Known], Optional[Array]]


def identity_of(index: Any) -> Any:
    """An object that pandas shares among all views of one index, and so among a frame's columns."""
    return getattr(index, "_id", None) or object()


def inverse_of(positions: Array, length: int) -> Array:
    """For each of `length` rows, the place where `positions` names it, or -1."""
    inverse = np.full(length + 1, -1, np.int32)  # The last place takes the rows that are -1.
    inverse[positions] = np.arange(len(positions))
    return inverse[:-1]


def row_finder(earlier: Known) -> RowFinder:
    """It does not keep `earlier` alive, which would hold on to a sketch."""
    source, in_source = earlier.source, earlier.in_source

    def find(known: Known) -> Optional[Array]:
        if known.source is not source:
            return None
        if in_source is None:
            return known.source_rows
        return np.append(inverse_of(in_source.array, source.rows), [-1])[known.source_rows]

    return find


def _positions(new: Sketch, old: Sketch, hints: Hints, with_twins: bool) -> Optional[Array]:
    trial = Known(Table(rows=old.rows, columns=old.width), old, Source(0))
    for _, match in recognition.explain(new, [trial], hints):
        if match.found >= _SHARE_OF_ROWS * new.rows:
            positions = np.arange(new.rows) if match.positions is None else match.positions.copy()
            if match.unsure is not None and not with_twins:
                positions[match.unsure] = -1
            return positions
    return None


class Sheet:
    """One set of rows, shared by all the frames and columns that have the same index."""

    def __init__(self, frame: Any, site: Any) -> None:
        self.identity = identity_of(frame.index)
        self.site = site  # The line that first needed it.
        self.rows = len(frame)
        self.table = Table(rows=self.rows)
        # The frame as it first was, and with the changes since. Either may be what a model gets.
        self._versions = [sketch_of(read(frame))]
        self._by_source: Dict[str, Array] = {}  # For each row of a source, its row here or -1.
        self._settled: Set[str] = set()

    @property
    def size(self) -> int:
        return sum(each.keys.nbytes for each in self._versions)

    def update(self, result: Any, columns: Sequence[int]) -> None:
        """Take over changed columns. Their names only say where to put them: content decides."""
        labels = [result.name] if result.ndim == 1 else list(result.columns)
        places = {name: place for place, name in enumerate(self._versions[0].names or ())}
        pairs = [(at, places.get(text_key(str(labels[at])))) for at in columns]
        kept = {at: place for at, place in pairs if place is not None}
        if not kept:
            return
        if len(self._versions) == 1:
            self._versions.insert(0, copy.copy(self._versions[0]))
            self._versions[0].keys = self._versions[1].keys.copy()
        self._versions[0].overwrite(list(kept.values()), read(result).keys(np.array(list(kept))))

    def rows_of(self, known: Known) -> Optional[Array]:
        """For each row of `known`, its row in this sheet or -1. None if none is known to be."""
        by_source = self._by_source.get(known.source.id)
        if by_source is None:
            return None
        positions: Array = by_source[known.source_rows]
        return positions if positions.max() >= 0 else None

    def place(self, known: Known, largest: Known, hints: Hints) -> None:
        """Find the rows of `known`, if possible through the `largest` table of the same source."""
        source = known.source
        for table in dict.fromkeys([largest, known]):
            if source.id in self._settled or self.rows_of(table) is not None:
                continue
            positions = self._match(table, hints)
            if positions is not None:
                self._link(table, positions)
                if table.table.rows == source.rows:
                    self._settled.add(source.id)

    def _match(self, known: Known, hints: Hints) -> Optional[Array]:
        theirs = known.sketch
        for ours in self._versions if theirs else ():
            assert theirs is not None
            if theirs.rows <= self.rows:
                positions = _positions(theirs, ours, hints, with_twins=True)
            else:
                # A twin that is taken for one of our rows might be a test row that we never held.
                found = _positions(ours, theirs, hints, with_twins=False)
                positions = None if found is None else inverse_of(found, theirs.rows)
            if positions is not None:
                return positions
        return None

    def _link(self, known: Known, positions: Array) -> None:
        source = known.source
        if source.id not in self._by_source:
            if len(self._by_source) == _MOST_SOURCES:
                self._settled.discard(next(iter(self._by_source)))
                del self._by_source[next(iter(self._by_source))]
            self._by_source[source.id] = np.full(source.rows + 1, -1, np.int32)
        self._by_source[source.id][known.source_rows] = positions
        self._by_source[source.id][-1] = -1
        if len(self.table.origins) < _MOST_SOURCES:
            origin = known.table, Rows(inverse_of(positions, self.rows))
            self.table.origins = (*self.table.origins, origin)
