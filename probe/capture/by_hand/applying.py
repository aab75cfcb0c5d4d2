"""Notes which columns changed when a statistic was put back, and which rows it came from."""

import time
from types import FrameType
from typing import Any, Dict, Iterator, List, Optional, Tuple

import numpy as np

from ..content.containers import read
from ..content.keys import MISSING, count_distinct, spread_rows
from ..following.tracker import Tracker
from ..following.variables import values_in_reach
from ..log import Array, Rows, Step, Table
from ..scope import Scope
from .columns import FEWEST_ROWS, MadeColumn
from .ledger import Ledger
from .sheets import Sheet, identity_of
from .statistics import Statistic, Statistics, is_pandas, label_keys, site_of

# Enough that a tenth of the table still holds a hundred of them. Gaps are rarer, so some are added.
_SAMPLE_ROWS, _SAMPLE_GAPS = 1024, 64
_MOST_COLUMNS = 64  # Of one call. If it changes more, any of these shows that it was upstream.
_MOST_TABLES = 8  # The largest in reach are searched for the rows of a selection.


class Before:
    """A sample of some data, taken before a call that may change it in place."""

    def __init__(self, data: Any, may_fill: bool, columns: Optional[Array] = None) -> None:
        cells = read(data)
        self.length, self.width = cells.rows, cells.width
        self.rows = spread_rows(cells.rows, _SAMPLE_ROWS)
        self.columns = spread_rows(cells.width, _MOST_COLUMNS) if columns is None else columns
        self.gaps: Dict[int, Array] = {}
        if may_fill:
            part = data if columns is None or data.ndim == 1 else data.iloc[:, columns]
            missing = np.asarray(part.isnull()).reshape(cells.rows, -1)
            places = np.flatnonzero(missing.any(axis=0))[:_MOST_COLUMNS]
            for at in places.tolist():
                column = at if columns is None else int(columns[at])
                self.gaps[column] = np.flatnonzero(missing[:, at]).astype(np.int32)
            some = [gaps[spread_rows(len(gaps), _SAMPLE_GAPS)] for gaps in self.gaps.values()]
            self.rows = np.unique(np.concatenate([self.rows, *some]))
            self.columns = np.union1d(self.columns, np.array(list(self.gaps), dtype=int))
        self.keys = cells.keys(self.columns, self.rows)


def _frames_in_reach(frame: FrameType) -> List[Any]:
    """The program's tables, largest first."""
    found = {id(each): each for each in values_in_reach(frame) if is_pandas(each) and each.size}
    return sorted(found.values(), key=lambda each: -each.size)


def sheet_for(identity: Any, data: Any, ledger: Ledger, frame: FrameType) -> Optional[Sheet]:
    """One column cannot tell rows apart, so the sheet is made of the frame that it is part of."""
    sheet = ledger.sheet_with(identity)
    if sheet is not None:
        return sheet
    tables = [each for each in [data, *_frames_in_reach(frame)] if each is not None]
    alike = [each for each in tables if identity_of(each.index) is identity]
    widest = max(alike, key=lambda each: each.size, default=None)
    return None if widest is None else ledger.new_sheet(widest, site_of(frame))


def _positions_by_labels(statistic: Statistic, table: Any) -> Optional[Array]:
    """Where the rows of a statistic are in `table`, if both their labels and their values agree."""
    ours, theirs = statistic.labels, label_keys(table.index)
    if ours is None or theirs is None or ours.dtype != theirs.dtype:
        return None
    order = np.argsort(theirs, kind="mergesort")
    first, after = (theirs[order].searchsorted(ours, side) for side in ("left", "right"))
    positions: Array = np.where(after - first == 1, order.take(first, mode="clip"), -1)
    rows = positions[statistic.sample]
    usable = (rows >= 0) & (statistic.keys != MISSING)
    keys = statistic.keys[usable]
    if len(keys) < FEWEST_ROWS or count_distinct(keys) < 2:
        return None
    cells = read(table)
    block = cells.keys(cells.usable_columns()[: 8 * _MOST_COLUMNS], rows[usable])
    return positions if (block == keys).all(axis=1).any() else None


def _homes(
    statistic: Statistic, data: Any, ledger: Ledger, frame: FrameType
) -> Iterator[Tuple[Optional[Sheet], Optional[Array]]]:
    """The sheets that may hold the statistic's rows, each with their positions in it."""
    yield sheet_for(statistic.identity, data, ledger, frame), None
    # It was computed from a selection, as in `ages[rich].median()`, which is gone by now.
    for table in [*_frames_in_reach(frame)[:_MOST_TABLES], data]:
        positions = _positions_by_labels(statistic, table)
        if positions is not None:
            yield sheet_for(identity_of(table.index), table, ledger, frame), positions


class Applications:
    """Turns statistics into steps, when they are first applied."""

    def __init__(self) -> None:
        self._latest: Tuple[Any, Optional[Step]] = (None, None)

    def place(self, statistics: Statistics, data: Any, scope: Scope, frame: FrameType) -> None:
        """Call it before `data` is changed, since the rows may have to be found by its values."""
        ledger = scope.shared[Tracker].by_hand
        for statistic in statistics:
            if statistic.step is None:
                homes = (home for home in _homes(statistic, data, ledger, frame) if home[0])
                statistic.sheet, statistic.in_sheet = next(homes, (None, None))
                statistic.step = self._step(statistic, scope, frame)
                statistic.labels = None

    def _step(self, statistic: Statistic, scope: Scope, frame: FrameType) -> Step:
        sheet, positions = statistic.sheet, statistic.in_sheet
        # The mean and the deviation of one line are one step, also in a loop over the columns.
        key = site_of(frame), statistic.identity
        if self._latest[1] and self._latest[0] == key and not statistic.grouped:
            return self._latest[1]
        table = Table(rows=statistic.rows)
        if sheet is not None:
            rows = None if positions is None else Rows(positions.astype(np.int32))
            table.origins = ((sheet.table, rows),)
        step = Step(
            name=f"a group {statistic.kind}" if statistic.grouped else f"a {statistic.kind}",
            role="statistic",
            learns="nothing" if statistic.kind == "sum" else "features",
            is_examined=True,
            table=table,
            groups=statistic.groups,
            problem=None,
            **scope.whereabouts(frame),
        )
        self._latest = key, None if statistic.grouped else step
        return step


def _is_lagged(statistic: Statistic, length: int, rows: Array, keys: Array) -> bool:
    """Whether rows got the value of another group than their own, such as last month's mean."""
    groups, values = statistic.groups, statistic.of_groups
    if groups is None or values is None or length != statistic.rows:
        return False
    usable = (keys != MISSING) & (groups[rows] > 0)
    groups, keys = groups[rows][usable], keys[usable]
    # One value for each group shows that the rows are still in the statistic's order.
    is_aligned = len(set(zip(groups.tolist(), keys.tolist()))) == count_distinct(groups)
    own = np.count_nonzero(keys == values[groups - 1])
    return bool(is_aligned and np.isin(keys, values).all() and 2 * own < len(keys))


def note_changes(
    before: Optional[Before],
    result: Any,
    statistics: Statistics,
    how: str,
    scope: Scope,
    frame: FrameType,
    columns: Optional[Array] = None,
) -> None:
    """Enter the columns of `result` that differ from `before` in the ledger."""
    ledger, cells = scope.shared[Tracker].by_hand, read(result)
    if before is not None and (before.length, before.width) == (cells.rows, cells.width):
        rows, columns = before.rows, before.columns
    else:
        before, rows = None, spread_rows(cells.rows, _SAMPLE_ROWS)
        columns = spread_rows(cells.width, _MOST_COLUMNS) if columns is None else columns
    keys = cells.keys(columns, rows)
    changed = np.ones(keys.shape, dtype=bool) if before is None else keys != before.keys
    places = np.flatnonzero(changed.any(axis=1)).tolist()
    sheet = sheet_for(identity_of(result.index), result, ledger, frame) if places else None
    if sheet is None:
        return
    numeric, now = cells.are_numbers(columns), time.time()
    for at in places:
        if how == "looked up" and all(
            _is_lagged(s, cells.rows, rows, keys[at]) for s in statistics
        ):
            continue
        own, touched = how, None
        if before is not None and how == "filled":
            if (before.keys[at][changed[at]] == MISSING).all():
                touched = before.gaps.get(int(columns[at]))
                if touched is not None:  # The call may have filled only some of them.
                    touched = touched[cells.keys(columns[at : at + 1], touched)[0] != MISSING]
            elif 2 * changed[at].sum() > len(rows):
                own = "computed"
        sample = rows, keys[at], changed[at]
        ledger.add(MadeColumn(sheet, statistics, now, *sample, numeric[at], own, touched))
    sheet.update(result, columns[places].tolist())


def note_limit(
    column: Any,
    limit: float,
    is_upper: bool,
    statistics: Statistics,
    scope: Scope,
    frame: FrameType,
) -> None:
    """Enter the column as if it were cut off at `limit`. Later tables show whether it was."""
    ledger, before = scope.shared[Tracker].by_hand, Before(column, may_fill=False)
    key = read(np.array([limit], dtype=float)).keys(np.arange(1))[0]
    values, edge = before.keys[0].view(np.float32), key.view(np.float32)
    beyond = values > edge if is_upper else values < edge
    if 0 < 2 * beyond.sum() < len(beyond):
        sheet = sheet_for(identity_of(column.index), column, ledger, frame)
        if sheet is not None:
            sample = before.rows, np.where(beyond, key, before.keys[0]), beyond
            ledger.add(MadeColumn(sheet, statistics, time.time(), *sample, True, "capped", None))
