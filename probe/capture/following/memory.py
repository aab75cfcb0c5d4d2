"""The tables that are remembered, so that later data can be traced to them."""

import sys
from typing import Any, Iterator, List, Optional, Tuple

import numpy as np

from ..content.sketches import Sketch, try_sketch
from .identity import Identity, goes_by_content
from .known import Known
from .variables import values_in_reach

# Programs cut their rows from something recent. Older tables are forgotten, which bounds both the
# memory and the time of a search. A table that is still in a variable can be found again.
_MOST_TABLES = 32
_MOST_BYTES = 32 << 20
_ALWAYS_KEPT = 4  # A fold's two sides, before and after a transformer.


def _history(known: Known) -> Tuple[Any, ...]:
    return known.table.made_by, known.table.features


def _arrays_like(data: Any, sketch: Sketch) -> Iterator[Any]:
    """The program's other arrays that have the shape and the last row of `data`."""
    shape = getattr(data, "shape", None)
    for value in values_in_reach(sys._getframe()):
        if type(value) is np.ndarray and value is not data and value.shape == shape:
            last = try_sketch(value[-1:])
            # One key of a partial sketch may stand for the whole row, and is in no cell.
            if last and len(sketch.last_row - last.last_row) <= (not sketch.whole):
                yield value


class Memory:
    def __init__(self) -> None:
        self.tables: List[Known] = []  # Newest first.

    def find(self, data: Any, sketch: Sketch) -> Optional[Known]:
        """The table that `data` was when it was last seen, if it has not changed."""
        equal = self.equal_to(sketch)
        known = next((each for each in equal if each.identity.is_object(data)), None)
        if known is None and goes_by_content(data):
            known = next((each for each in equal if each.identity.by_content), None)
        if known is not None:
            self.tables.remove(known)
            self.tables.insert(0, known)
        return known

    def find_unread(self, data: Any, rows: int) -> Optional[Known]:
        unread = (each for each in self.tables if each.sketch is None and each.table.rows == rows)
        return next((each for each in unread if each.identity.is_object(data)), None)

    def add(self, known: Known, data: Any) -> Known:
        known.identity = Identity(data, known.sketch)
        if known.sketch is not None and known.identity.by_content:
            self._take_place_of_equal(known, known.sketch, data)
        self.tables.insert(0, known)
        self._forget()
        return known

    def equal_to(self, sketch: Sketch) -> List[Known]:
        row = sketch.last_row  # Rules out nearly every table without a call.
        return [
            each
            for each in self.tables
            if each.sketch and each.sketch.last_row == row and each.sketch.equals(sketch)
        ]

    def _take_place_of_equal(self, known: Known, sketch: Sketch, data: Any) -> None:
        """From now on this content means `known`, except in the arrays that have it already.

        Two selectors may pick the same columns, although only one of them saw the test rows.
        """
        equal = self.equal_to(sketch)
        for older in [each for each in equal if each.identity.by_content]:
            older.identity.by_content = False
            if _history(older) != _history(known):
                for array in _arrays_like(data, sketch):
                    if not any(each.identity.is_object(array) for each in equal):
                        older.identity.add(array)

    def _forget(self) -> None:
        ordinary = [each for each in self.tables if not each.pinned]
        size = 0
        for each in ordinary:
            size += each.sketch.keys.nbytes if each.sketch else 0
            if each.identity.held is not None:
                each.identity.release_if_unused()
        while len(ordinary) > _MOST_TABLES or size > _MOST_BYTES:
            # The next fold will be cut from the same table as the last, however large that is.
            family = (each for each in ordinary if each.source is ordinary[0].source)
            whole = max(family, key=lambda each: (each.table.rows, not each.table.origins))
            spare = [each for each in ordinary[_ALWAYS_KEPT:] if each is not whole][::-1]
            if not spare:
                break
            # What the program has let go of goes first, and of that the parts before their source.
            spare = [each for each in spare if each.identity.is_gone] or spare
            oldest = next((each for each in spare if each.table.origins), spare[0])
            self.tables.remove(oldest)
            ordinary.remove(oldest)
            size -= oldest.sketch.keys.nbytes if oldest.sketch else 0
