"""Follows the frames that hold a declared column, and adds the column's numbers to the log.

A frame is only sketched when it is met, which is cheap. It is matched with other tables just before
the next observed call, by when the frame itself may be gone.
"""

import difflib
import weakref
from types import FrameType
from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

import numpy as np

from ..content.containers import read
from ..content.keys import Unreadable
from ..content.sketches import Sketch, sketch_of
from ..following.known import Known
from ..following.tracker import Tracker
from ..following.variables import values_in_reach
from ..log import Array, Column, Log, Table
from .dataframes import column_of, copy_of, is_frame, names_in
from .numbering import GroupNumbers, TimeRanks

# A loop over groups makes thousands of small frames, so only this many, the largest, are followed
# and remembered. That is enough for a program that reads one file for each subject of a study.
_MOST_FRAMES = 64
_MOST_VERSIONS = 4  # Of one frame that is changed in place. The first and the latest matter.
_MOST_NAMES = 2000  # Of other columns, among which to look for what a misspelt name meant.


class _Met(NamedTuple):
    """What is kept of a frame until it is followed."""

    sketch: Sketch
    columns: Dict[Column, Any]
    frame: "weakref.ref[Any]"


class Declaration(NamedTuple):
    """The values that some rows have in a declared column. They never leave this process."""

    name: str
    values: Any
    rows: Known


class ColumnFinder:
    def __init__(self, log: Log, tracker: Tracker) -> None:
        self._log, self._tracker = log, tracker
        self.declarations: List[Declaration] = []
        self._waiting: List[_Met] = []
        self._layouts: Dict[int, Tuple[Any, Any]] = {}  # By the id of each living frame met.
        self._numberings: Dict[str, Any] = {"groups": GroupNumbers(), "times": TimeRanks()}
        self._covered: Dict[Tuple[Column, str], Array] = {}  # Which rows of a source have a value.
        self._other_names: Set[str] = set()
        self._met: Set[Column] = set()
        self._pinned = 0

    def columns_in(self, frame: Any) -> List[Column]:
        names = names_in(frame)
        return [column for column in self._log.columns if column.name in names]

    def has_met(self, frame: Any) -> bool:
        return id(frame) in self._layouts

    def meet(self, frame: Any, *, only_if_reshaped: bool = False) -> None:
        """Remember `frame` as it is now, if it has a declared column."""
        with self._tracker.reading():
            columns = {each: column_of(frame, each.name) for each in self.columns_in(frame)}
            layout = (frame.shape, [str(column.dtype) for column in columns.values()])
            layouts, key = self._layouts, id(frame)
            if only_if_reshaped and key in layouts and layouts[key][1] == layout:
                return
            layouts[key] = (weakref.ref(frame, lambda _: layouts.pop(key, None)), layout)
            self._met.update(columns)
            self._suggest_names(frame)
            if columns and len(frame) and self._make_room(frame):
                copies = {each: copy_of(column) for each, column in columns.items()}
                self._waiting.append(_Met(sketch_of(read(frame)), copies, weakref.ref(frame)))

    def catch_up(self, data: Any, frame: Optional[FrameType]) -> None:
        """Follow the frames met so far, `data`, and those in the variables that `frame` can see."""
        with self._tracker.reading():
            for value in (*values_in_reach(frame), data):
                if is_frame(value):
                    self.meet(value, only_if_reshaped=True)
            waiting, self._waiting = self._waiting, []
            # The largest first, since the others were probably cut from it.
            for met in sorted(waiting, key=lambda each: -each.sketch.rows):
                known = self._tracker.follow_unreceived(met.frame(), met.sketch, frame)
                for column, values in met.columns.items():
                    self._declare(column, values, known)

    def recall(self, declarations: List[Declaration]) -> None:
        """Take over what the finder of another recording found."""
        for name, values, rows in declarations:
            for column in self._log.columns:
                if column.name == name:
                    self._declare(column, values, rows)

    def _make_room(self, frame: Any) -> bool:
        waiting = self._waiting
        versions = [at for at, met in enumerate(waiting) if met.frame() is frame]
        if len(versions) >= _MOST_VERSIONS:
            del waiting[versions[1]]
        if len(waiting) >= _MOST_FRAMES:
            smallest = min(range(1, len(waiting)), key=lambda at: waiting[at].sketch.rows)
            if len(frame) < waiting[smallest].sketch.rows:
                return False
            del waiting[smallest]
        return True

    def _declare(self, column: Column, values: Any, known: Known) -> None:
        """A row keeps the value that it had first: the program may encode the column later."""
        unseen = np.zeros(known.source.rows + 1, dtype=bool)  # The last place is for -1.
        covered = self._covered.get((column, known.source.id), unseen)
        if covered[known.source_rows].all():
            return
        table = Table(rows=known.table.rows, origins=((known.table, None),))
        try:
            self._numberings[column.field].add(table, values)
        except (Unreadable, TypeError) as error:
            if column.problem != "":  # Otherwise another frame has served.
                reason = error if isinstance(error, Unreadable) else "its values cannot be compared"
                column.problem = f"the column {column.name!r} cannot be used: {reason}"
            return
        column.problem = ""
        self._log.declared.append(table)
        self.declarations.append(Declaration(column.name, values, known))
        covered[known.source_rows], covered[-1] = True, False
        self._covered[column, known.source.id] = covered
        if not known.pinned and self._pinned < _MOST_FRAMES:
            known.pinned = True
            self._pinned += 1

    def _suggest_names(self, frame: Any) -> None:
        missing = [column for column in self._log.columns if column not in self._met]
        if not missing or len(self._other_names) > _MOST_NAMES:
            return
        new = set(names_in(frame)[:_MOST_NAMES]) - self._other_names
        self._other_names |= new
        by_lower_case = {name.lower(): name for name in sorted(self._other_names)} if new else {}
        for column in missing:
            for name in difflib.get_close_matches(column.name.lower(), by_lower_case, n=1):
                column.similar = by_lower_case[name]
