"""The part of a table that is remembered, so that its rows can be recognised later."""

from typing import Any, Callable, Dict, FrozenSet, Generic, List, Optional, TypeVar

import numpy as np

from ..log import Array
from . import chance
from .containers import Cells, read
from .filters import key_filter
from .keys import Unreadable, array_keys, hashed, spread_rows, text_key

Value = TypeVar("Value")

# A table up to this size is kept whole, in 4 MB and about 2 ms. Of a larger one, a few columns are.
_CELL_BUDGET = 1 << 20
_COST_OF_TEXT = 16  # Reading a cell of text takes about as long as reading this many numbers.
_MOST_KEPT = 16  # So many that some survive when the program drops columns.
_SAMPLE_ROWS = 256  # Enough to tell a column of categories from one of measurements.
TREND_ROWS = 64  # The steps between so many rows fit in the bits of one integer.
_BITS = np.uint64(1) << np.arange(TREND_ROWS, dtype=np.uint64)
_MOST_CANDIDATES = 256  # Of a wider table, no further columns are looked at for keeping.
_BITS_OF_A_VARIED_COLUMN = 24  # All that a `float32` can hold.
_SCANS_LIKE_A_SORT = 256  # Sorting a column takes about as long as scanning it so many times.
_SORTS_NOT_KEPT = 2  # The two sides of one split ask once each.
WHOLE_ROW = -1  # In place of a column's number: the key of all columns together.


class _derived(Generic[Value]):
    """`functools.cached_property`, which Python 3.6 lacks."""

    def __init__(self, compute: Callable[["Sketch"], Value]) -> None:
        self._compute = compute

    def __get__(self, sketch: "Sketch", owner: type) -> Value:
        value = vars(sketch)[self._compute.__name__] = self._compute(sketch)
        return value


class Sketch:
    """Each new table is held against dozens of these, so what rules one out is worked out once."""

    def __init__(self, cells: Cells, columns: Array, keys: Array) -> None:
        self.rows, self.width = cells.rows, cells.width
        self.columns: List[int] = columns.tolist()  # Where the kept columns stand in the table.
        self.keys = keys  # Laid out as kept columns by rows.
        self.whole = len(columns) == cells.width and WHOLE_ROW not in self.columns
        self.names: Optional[List[int]] = None
        if cells.names is not None:
            names = cells.names
            self.names = [text_key(str(names[at])) if at >= 0 else 0 for at in self.columns]
        self.index = _index_keys(cells.index())
        self._ordered: Optional[Array] = None
        self._scans = self._sorts = 0

    def __getstate__(self) -> Dict[str, Any]:
        """Without what can be worked out again."""
        return {k: v for k, v in vars(self).items() if k not in vars(Sketch)}

    def overwrite(self, places: List[int], keys: Array) -> None:
        """Give some kept columns new keys."""
        self.keys[places] = keys
        self.__dict__ = {**self.__getstate__(), "_ordered": None}

    @_derived
    def last_row(self) -> FrozenSet[int]:
        return frozenset(self.keys[:, -1].tolist())

    @_derived
    def tells_rows_apart(self) -> bool:
        return chance.tells_rows_apart(self.keys)

    @_derived
    def repeats_its_extremes(self) -> bool:
        """Whether the highest or the lowest value of some column comes twice, as after capping."""
        values = self.keys[:_MOST_KEPT].view(np.float32)
        ends = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        return any(np.count_nonzero(values == end[:, None]) > len(values) for end in ends)

    @_derived
    def ups_and_downs(self) -> Dict[int, int]:
        return ups_and_downs(self.keys[:, spread_rows(self.rows, TREND_ROWS)])

    @_derived
    def categorical(self) -> List[int]:
        """The kept columns in which each value comes several times, on average."""
        sample = np.sort(self.keys[:, spread_rows(self.rows, _SAMPLE_ROWS)], axis=1)
        changes = (sample[:, 1:] != sample[:, :-1]).sum(axis=1)
        repeating = (changes > 0) & (4 * changes < sample.shape[1])
        return np.flatnonzero(repeating).tolist()

    @_derived
    def index_order(self) -> Array:
        """The rows, in the order of their labels."""
        assert self.index is not None
        return np.argsort(self.index, kind="mergesort")

    @_derived
    def key_filter(self) -> Optional[Array]:
        return key_filter(self.keys)

    @_derived
    def _by_first_column(self) -> Array:
        return np.argsort(self.keys[0], kind="mergesort")

    def rows_beginning_with(self, key: Any) -> Array:
        """The rows that have `key` in the first kept column."""
        self._scans += 1
        if self._scans <= _SCANS_LIKE_A_SORT:
            return np.flatnonzero(self.keys[0] == key)
        order = self._by_first_column
        sides: Any = ("left", "right")
        first, end = (self.keys[0].searchsorted(key, side, order) for side in sides)
        return order[first:end]

    @property
    def ordered(self) -> Array:
        """All its keys, sorted. A large table keeps this copy only once it is clearly in demand."""
        if self._ordered is None:
            ordered = np.sort(self.keys, axis=None)
            self._sorts += 1
            if self.keys.size > _CELL_BUDGET // 4 and self._sorts <= _SORTS_NOT_KEPT:
                return ordered
            self._ordered = ordered
        return self._ordered

    def equals(self, other: "Sketch") -> bool:
        same_layout = self.width == other.width and self.columns == other.columns
        return same_layout and np.array_equal(self.keys, other.keys)


def ups_and_downs(sample: Array) -> Dict[int, int]:
    """For each column that rises anywhere in `sample`, a number whose bits say at which rows."""
    values = sample.view(np.float32)
    rises = (values[:, 1:] > values[:, :-1]).dot(_BITS[: sample.shape[1] - 1])
    return {place: bits for place, bits in enumerate(rises.tolist()) if bits}


def _index_keys(index: Any) -> Optional[Array]:
    """None for rows that are just numbered from 0, since those labels say nothing."""
    if index is None or index.nlevels > 1:
        return None
    if type(index).__name__ == "RangeIndex" and index[0] == 0 and index[-1] == len(index) - 1:
        return None
    if str(index.dtype).startswith(("datetime", "period")):
        return hashed(index.asi8.view(np.uint64))
    values = np.asarray(index)
    return values.astype(np.int64) if values.dtype.kind in "iu" else array_keys(values)


def _bits_of_variety(sample: Array) -> Array:
    """For each column, how many bits a value tells about its row."""
    ordered = np.sort(sample, axis=1)
    distinct = (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1) + 1
    varied = distinct >= 0.98 * sample.shape[1]  # Measurements too have a stray tie.
    return np.where(varied, _BITS_OF_A_VARIED_COLUMN, np.log2(distinct))


def _columns_holding(cells: Cells, usable: Array, wanted: Array) -> List[int]:
    """The first columns in which one of the `wanted` keys occurs."""
    found: List[int] = []
    for place in np.flatnonzero(cells.are_numbers(usable))[:_MOST_CANDIDATES]:
        keys = cells.keys(usable[place : place + 1])[0]
        if any((keys == key).any() for key in wanted):
            found.append(place)
        if len(found) == len(wanted):
            break
    return found


def _choose(cells: Cells, usable: Array, costs: Array) -> "tuple[List[int], bool]":
    """The most varied columns that the budget allows, and whether they tell all rows apart."""
    # Numbers come first: if some are varied, no text has to be read at all.
    by_cost = np.argsort(costs, kind="mergesort")[:_MOST_CANDIDATES]
    rows, bits = spread_rows(cells.rows, _SAMPLE_ROWS), np.zeros(0)
    # With this many bits, a chance tie between any two rows is unlikely.
    needed = min(2 * np.log2(cells.rows) + 6, 2 * _BITS_OF_A_VARIED_COLUMN)
    affordable = max(2, min(_MOST_KEPT, _CELL_BUDGET // (2 * cells.rows * int(costs.min()))))
    for start in range(0, len(by_cost), _MOST_KEPT):
        batch = by_cost[start : start + _MOST_KEPT]
        order = np.argsort(batch)
        found = np.empty(len(batch))
        found[order] = _bits_of_variety(cells.keys(usable[batch[order]], rows))
        bits = np.append(bits, found)
        if np.count_nonzero(bits == _BITS_OF_A_VARIED_COLUMN) >= affordable:
            break
    best = np.argsort(-bits, kind="mergesort")
    enough = int(np.searchsorted(np.cumsum(bits[best]), needed)) + 1
    # Up to eight columns cost less than a key of the whole row, which reads them all.
    telling = enough <= min(len(best), max(affordable, 8 if cells.rows <= 1 << 18 else 2))
    count = max(affordable, enough) if telling else max(1, affordable - 1)
    return by_cost[best[:count]].tolist(), telling


def sketch_of(cells: Cells, wanted: Optional[Array] = None) -> Sketch:
    """`wanted` are keys from another table. Columns that hold them are kept, whatever the cost."""
    usable = cells.usable_columns()
    if not cells.sparse and cells.rows * len(usable) * _COST_OF_TEXT <= _CELL_BUDGET:
        return Sketch(cells, usable, cells.keys(usable))
    costs = np.where(cells.are_numbers(usable), 1, _COST_OF_TEXT)
    if len(usable) == 1 or cells.rows * int(costs.sum()) <= _CELL_BUDGET:
        chosen, telling = list(range(len(usable))), True
    else:
        chosen, telling = _choose(cells, usable, costs)
        if wanted is not None:
            chosen += _columns_holding(cells, usable, wanted)
    columns = usable[sorted(set(chosen))]
    keys = cells.keys(columns)
    if cells.sparse or not telling:
        columns, keys = np.append(columns, [WHOLE_ROW]), np.vstack([keys, cells.row_keys()])
    return Sketch(cells, columns, keys)


def try_sketch(data: Any, wanted: Optional[Array] = None) -> Optional[Sketch]:
    """None for data that is not read."""
    try:
        return sketch_of(read(data), wanted)
    except Unreadable:
        return None
