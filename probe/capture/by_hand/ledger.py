"""Keeps the columns that were made with statistics, and marks them in the tables that follow."""

import collections
from typing import Any, Deque, Dict, List, Optional, Sequence, Set, Tuple

import numpy as np

from ..content.containers import read
from ..content.keys import MISSING
from ..following.known import Known, Mark
from ..following.recognition import Hints
from ..log import Array, Rows
from ..scope import current
from .columns import MadeColumn, columns_made_from, is_relabelled, is_same_quantity
from .sheets import Sheet, inverse_of
from .statistics import Statistic

# Each filter of the rows starts a new sheet, and a long notebook has a dozen or two.
_MOST_SHEETS = 24
_MOST_SHEETS_OF_A_LINE = 4  # A loop over a training, a validation and a test part, and one more.
_MOST_BYTES = 32 << 20  # As much as the tracker may keep: eight sheets of a million cells.
_MOST_COLUMNS = 512  # Each new table is compared with these. A wide table changes a few hundred.
_MOST_COLUMNS_READ = 512  # Of a table that is too large for its sketch to hold them all.
_ONE_CLASS_BY_CHANCE = 1e-6  # How rarely a selection by something else may be all of one class.


class Ledger:
    def __init__(self) -> None:
        self._sheets: List[Sheet] = []  # Newest first, as are the columns.
        self._columns: Deque[MadeColumn] = collections.deque(maxlen=_MOST_COLUMNS)
        # By step, the statistics that may turn out to have used the labels.
        self._unsettled: Dict[str, Statistic] = {}
        self._version = 0
        # For each line, how many sheets it has started since a table last reached scikit-learn.
        self.unused_sheets: Dict[Any, int] = collections.defaultdict(int)

    def sheet_with(self, identity: Any) -> Optional[Sheet]:
        return next((sheet for sheet in self._sheets if sheet.identity is identity), None)

    def new_sheet(self, frame: Any, site: Any) -> Sheet:
        sheet = Sheet(frame, site)
        self._sheets.insert(0, sheet)
        self.unused_sheets[site] += 1
        dropped = [each for each in self._sheets if each.site == site][_MOST_SHEETS_OF_A_LINE:]
        kept = [each for each in self._sheets if each not in dropped][:_MOST_SHEETS]
        while len(kept) > 2 and sum(each.size for each in kept) > _MOST_BYTES:
            kept.pop()
        if len(kept) < len(self._sheets):
            self._sheets = kept
            columns = (made for made in self._columns if made.sheet in kept)
            self._columns = collections.deque(columns, _MOST_COLUMNS)
            self._unsettled = {k: each for k, each in self._unsettled.items() if each.sheet in kept}
        return sheet

    def add(self, made: MadeColumn) -> None:
        self._columns.appendleft(made)
        self.look_again()

    def look_again(self) -> None:
        """Tables that were compared with the sheets before must be compared once more."""
        self._version += 1

    def mark(self, known: Known, data: Any, recent: Sequence[Known], hints: Hints) -> bool:
        """Give the columns of `known` the statistics that went into them. True if any is new."""
        if known.sketch is None or known.compared_with == self._version:
            return False
        known.compared_with = self._version
        self.unused_sheets.clear()
        family = (each for each in recent if each.source is known.source and each.sketch)
        largest = max(family, key=lambda each: each.table.rows)
        places = {}
        for sheet in self._sheets:
            sheet.place(known, largest, hints)
            positions = sheet.rows_of(known)
            if positions is not None:
                places[sheet] = positions, inverse_of(positions, sheet.rows)
        before = list(known.marks)
        found = self._marks_by_column(known, data, places)
        if known.sketch.whole:
            known.marks = [_merged(old, found.get(at, ())) for at, old in enumerate(before)]
        else:
            # The columns that were changed may not be among the few that the sketch holds.
            marks = {m._replace(needs_all_columns=True): 0 for ms in found.values() for m in ms}
            stale = [old if _latest_estimator(old) else () for old in before]
            known.marks = [_merged(old, tuple(marks)) for old in stale]
        return known.marks != before

    def _marks_by_column(
        self, known: Known, data: Any, places: Dict[Sheet, Tuple[Array, Array]]
    ) -> Dict[int, Tuple[Mark, ...]]:
        found: Dict[int, Tuple[Mark, ...]] = collections.defaultdict(tuple)
        filled: Dict[int, Set[int]] = collections.defaultdict(set)
        blocks = _Blocks(known, data)
        rewritten: Set[int] = set()
        for made in [made for made in self._columns if made.sheet in places]:
            if not made.changes_few_rows and len(rewritten) == known.table.columns:
                continue  # Earlier rounds of a loop have nothing to add.
            positions, inverse = places[made.sheet]
            present = (inverse[made.rows] >= 0) & (made.keys != MISSING)
            if not made.changed[present].any():
                continue
            rows = inverse[made.rows[present]]
            columns = columns_made_from(made, present, blocks.at(rows))
            for column in columns:
                # Two folds can have the same median. Then the later one made this column.
                if made.changes_few_rows:
                    changed = set(rows[made.changed[present]].tolist())
                    is_latest = not changed <= filled[column]
                    filled[column] |= changed
                else:
                    is_latest = column not in rewritten
                    rewritten.add(column)
                if is_latest and not blocks.is_newer(column, made):
                    found[column] += self._marks_of(made, known, positions)
        return found

    def _marks_of(self, made: MadeColumn, known: Known, positions: Array) -> Tuple[Mark, ...]:
        touched, scope, marks = None, current(), []
        if made.touched is not None:
            was_filled = np.zeros(made.sheet.rows + 1, dtype=bool)
            was_filled[made.touched] = True
            touched = Rows(known.source_rows[was_filled[positions]].astype(np.int32))
        for statistic in made.statistics:
            step = statistic.step
            if step is not None and scope is not None:
                scope.add(step)
                marks.append(Mark(step.id, made.order, touched, by_hand=True))
                if made.sheet is statistic.sheet and statistic.in_sheet is not None:
                    statistic.filled = made.touched
                if statistic.filled is not None or statistic.grouped:
                    self._unsettled[step.id] = statistic
        return tuple(marks)

    def awaits_target(self, known: Known) -> List[Statistic]:
        return [self._unsettled[name] for name in known.table.made_by if name in self._unsettled]

    def note_target(self, known: Known, target: Array) -> None:
        """`target` has the keys of the labels of `known`. Which statistics have used them?"""
        for statistic in self.awaits_target(known):
            sheet, step = statistic.sheet, statistic.step
            positions = None if sheet is None else sheet.rows_of(known)
            if sheet is None or step is None or positions is None:
                continue
            # The label of each row of the sheet. The last place is for the rows that are -1.
            labels = np.append(target, np.uint32(MISSING))[inverse_of(positions, sheet.rows)]
            labels = np.append(labels, np.uint32(MISSING))
            own = labels[:-1] if statistic.in_sheet is None else labels[statistic.in_sheet]
            if statistic.grouped and is_same_quantity(statistic.keys, own[statistic.sample]):
                step.learns = "labels"
            elif _is_by_class(statistic, own, labels):
                step.learns, step.supervised = "labels", True


def _is_by_class(statistic: Statistic, own: Array, labels: Array) -> bool:
    """Whether each class got a statistic of its own, so that a row's value gives its label away.

    `own` are the labels of the statistic's rows, and `labels` those of its whole sheet.
    """
    is_given = own != MISSING
    if statistic.grouped:
        groups = statistic.groups
        return groups is not None and is_relabelled(
            groups[is_given].astype(np.uint32), own[is_given]
        )
    # As in `df.loc[gaps & sick, "insulin"] = df[sick]["insulin"].median()`.
    filled = labels[statistic.filled]
    classes = np.unique(np.append(own[is_given], filled[filled != MISSING]))
    if len(classes) != 1:
        return False
    share = (labels[labels != MISSING] == classes[0]).mean()
    return bool(share ** int(is_given.sum()) < _ONE_CLASS_BY_CHANCE)


def _latest_estimator(marks: Tuple[Mark, ...]) -> float:
    return max((mark.order for mark in marks if not mark.by_hand), default=0.0)


def _merged(inherited: Tuple[Mark, ...], found: Tuple[Mark, ...]) -> Tuple[Mark, ...]:
    """The marks that the ledger `found` are more exact than those `inherited` from an equal column.

    They replace them, unless an estimator made that column, which the ledger knows nothing of.
    """
    if found and not _latest_estimator(inherited):
        return found
    steps = {mark.step for mark in inherited}
    return inherited + tuple(mark for mark in found if mark.step not in steps)


class _Blocks:
    """Some rows of all the columns of a table."""

    def __init__(self, known: Known, data: Any) -> None:
        assert known.sketch is not None
        self._known, self._sketch, self._data = known, known.sketch, data
        self._last: Tuple[Array, Array] = (np.zeros(0), np.zeros(0))

    def at(self, rows: Array) -> Array:
        if not np.array_equal(rows, self._last[0]):
            if self._sketch.whole:
                self._last = rows, self._sketch.keys[:, rows]
            else:
                cells = read(self._data)
                self._last = rows, cells.keys(cells.usable_columns()[:_MOST_COLUMNS_READ], rows)
        return self._last[1]

    def is_newer(self, column: int, made: MadeColumn) -> bool:
        """Whether an estimator made the column after `made`. Then it has its input's marks."""
        marks = self._known.marks[column if self._sketch.whole else 0]
        return _latest_estimator(marks) > made.order
