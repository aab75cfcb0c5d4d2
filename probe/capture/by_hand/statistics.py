"""Remembers the statistics that pandas computed, and knows them again when they are used."""

import collections
import dis
import functools
import numbers
import weakref
from types import CodeType, FrameType
from typing import Any, Deque, Dict, FrozenSet, Iterable, List, Optional, Tuple

import numpy as np

from .. import frames
from ..content.containers import library_of, read
from ..content.keys import array_keys, spread_rows
from ..log import Array, Step
from .sheets import Sheet, identity_of

_MOST_RESULTS = 256  # One for each column of a wide table, computed before any is applied.
_MOST_ROW_BYTES = 16 << 20  # For row labels and groups: those of a few tables of a million rows.
_MOST_VALUES = 4096  # Kept of a result with one value for each group.
_VALUES_COMPARED = 16  # Of a dictionary or a column, to tell which result it was taken from.
_RECENT = 8  # `x.max() - x.min()` is worked out right after its two parts.
_SAMPLE_ROWS = (
    256  # Of its input: enough to find the column again, and to compare it with a target.
)
# These are values of the data, which the program could as well have got in another way.
_ORDINARY_VALUES = ("median", "minimum", "maximum", "quantile")
_USUAL_FENCES = (1, 1.5, 2, 2.5, 3, 4)  # In deviations, or in ranges between two quantiles.

Site = Tuple[Any, int]  # A code object and a line.


def site_of(frame: FrameType) -> Site:
    return frame.f_code, frame.f_lineno


def is_pandas(value: Any) -> bool:
    return hasattr(type(value), "iloc") and library_of(value) == "pandas"


def label_keys(index: Any) -> Optional[Array]:
    if index.nlevels > 1:
        return None
    if type(index).__name__ == "RangeIndex" and hasattr(index, "step"):
        return np.arange(index.start, index.stop, index.step)  # Reading it would fill its cache.
    values = np.asarray(index)
    return values.astype(np.int64) if values.dtype.kind in "iu" else array_keys(values)


class Statistic:
    """One computation: its kind, and enough of its input to find those rows again."""

    def __init__(self, kind: str, data: Any, labels: Optional[Array], grouped: bool) -> None:
        self.kind, self.grouped = kind, grouped
        self.rows, self.identity, self.labels = len(data), identity_of(data.index), labels
        self.sample = spread_rows(self.rows, _SAMPLE_ROWS)
        self.keys = read(data).keys(np.arange(1), self.sample)[0]  # Of its first column.
        self.groups: Optional[Array] = None  # The number of each row's group.
        self.of_groups: Optional[Array] = None  # The key of its value for each group, from 1 on.
        self.sites: List[Site] = []  # The lines that computed it.
        # These are set when it is first applied.
        self.step: Optional[Step] = None
        self.sheet: Optional[Sheet] = None
        self.in_sheet: Optional[Array] = None  # None: row for row.
        self.filled: Optional[Array] = None  # For that of a selection: the sheet's rows it filled.


Statistics = Tuple[Statistic, ...]


def _plain_values(values: Any, most: int) -> List[Any]:
    head = values.iloc[:most].tolist()
    return [each for each in head if isinstance(each, (numbers.Real, str)) and each == each]


def _is_literal(value: Any, code: CodeType) -> bool:
    """Whether the value is written out in this code."""
    return any(value is constant for constant in (*code.co_consts, *_small_numbers_in(code)))


@functools.lru_cache(maxsize=256)
def _small_numbers_in(code: CodeType) -> List[int]:
    """From Python 3.14 these are part of their instruction, and not among the constants."""
    if "LOAD_SMALL_INT" not in dis.opmap:
        return []
    return [each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_SMALL_INT"]


class _Result:
    """A number, or a column of them. A column is not kept alive, so its values are copied."""

    def __init__(self, value: Any, holder: Any, statistics: Statistics, site: Site) -> None:
        self.statistics, self.site = statistics, site
        self.scalar = value if holder is None else None
        self.holder = None if holder is None else weakref.ref(holder)
        self.length = 1 if holder is None else len(value)
        self.values: FrozenSet[Any] = frozenset(
            () if holder is None else _plain_values(value, _MOST_VALUES)
        )

    def may_have_given(self, site: Site) -> bool:
        """Whether a value at `site` that equals one of these was probably taken from them.

        An equal mean is no coincidence. An equal median can be, so then the result must have been
        made on that line or still be alive.
        """
        is_ordinary = self.statistics[0].kind in _ORDINARY_VALUES
        return (
            not is_ordinary or self.site == site or bool(self.holder and self.holder() is not None)
        )


def _is_in_a_variable(value: Any, frame: FrameType) -> bool:
    for namespace in (frames.variables_of(frame), frame.f_globals):
        for held in list(namespace.values()):
            if held is value or (type(held) is dict and any(v is value for v in held.values())):
                return True
    return False


class Results:
    """The latest results of statistics, to which the arguments of later calls are traced."""

    def __init__(self) -> None:
        self._results: Deque[_Result] = collections.deque(maxlen=_MOST_RESULTS)  # Newest first.
        self._objects: Dict[int, Tuple[Any, Statistics, bool]] = {}
        self._labels: Tuple[Any, Optional[Array]] = (None, None)
        self._groups: Tuple[Any, Array] = (lambda: None, np.zeros(0))
        self._row_bytes = 0

    def __bool__(self) -> bool:
        return bool(self._results or self._objects)

    def statistic(self, kind: str, data: Any, grouped: bool = False) -> Statistic:
        identity = identity_of(data.index)
        if self._labels[0] is not identity:
            labels = label_keys(data.index)
            self._labels = identity, labels
            self._make_room(labels)
        return Statistic(kind, data, self._labels[1], grouped)

    def groups_of(self, grouping: Any) -> Array:
        """The number of each row's group, with 0 for none. Statistics of one grouping share it."""
        if self._groups[0]() is not grouping:
            numbers = np.asarray(grouping.ngroup())
            if numbers.dtype.kind == "f":  # Rows with a gap in their key.
                numbers = np.nan_to_num(numbers, nan=-1)
            self._groups = (
                weakref.ref(grouping),
                np.add(numbers, 1, dtype=np.int32, casting="unsafe"),
            )
            self._make_room(self._groups[1])
        return self._groups[1]

    def _make_room(self, per_row: Optional[Array]) -> None:
        """Once too much is kept for single rows, the older statistics give theirs up."""
        self._row_bytes += 0 if per_row is None else per_row.nbytes
        if self._row_bytes > _MOST_ROW_BYTES:
            self._row_bytes = 0
            for result in self._results:
                for older in result.statistics:
                    older.labels = older.groups = None

    def add(self, value: Any, statistics: Statistics, site: Site, holder: Any = None) -> None:
        """`value` is a number or a column, which is part of `holder` if that is given."""
        for statistic in statistics:
            statistic.sites.append(site)
        if is_pandas(value):
            holder = value if holder is None else holder
            self.tie(value, statistics, has_rows=False)
            for at in range(1 if value.ndim == 1 else min(value.shape[1], _MOST_RESULTS // 4)):
                column = value if value.ndim == 1 else value.iloc[:, at]
                self._results.appendleft(_Result(column, holder, statistics, site))
        elif isinstance(value, (numbers.Real, str)) and value == value:
            self._results.appendleft(_Result(value, None, statistics, site))

    def tie(self, value: Any, statistics: Statistics, has_rows: bool) -> None:
        """Remember what went into an object. With `has_rows` it is data, and no summary of it."""
        objects, key = self._objects, id(value)
        objects[key] = weakref.ref(value, lambda _: objects.pop(key, None)), statistics, has_rows

    def tied_to(self, value: Any, has_rows: bool) -> Statistics:
        entry = self._objects.get(id(value))
        return entry[1] if entry and entry[2] == has_rows else ()

    def behind(self, value: Any, frame: FrameType, fills: bool = False) -> Statistics:
        """The statistics that `value` is, holds, or was worked out from."""
        if isinstance(value, (numbers.Real, str)):
            return self._behind_scalar(value, frame, fills)
        if type(value) is dict:
            items = list(value.values())[:_VALUES_COMPARED]
            whole = self._holding(items, len(value), site_of(frame))
            scalars = (each for each in items if isinstance(each, (numbers.Real, str)))
            return whole or joined(self._behind_scalar(each, frame, fills) for each in scalars)
        if type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind == "f":
            return self._holding(value[:_VALUES_COMPARED].tolist(), len(value), site_of(frame))
        if not is_pandas(value):
            return ()
        tied = self.tied_to(value, has_rows=False)
        if tied or value.ndim > 1 or len(value) > _MOST_VALUES:
            return tied
        if self._is_row_of_modes(value):
            return self._results[0].statistics
        return self._holding(_plain_values(value, _VALUES_COMPARED), len(value), site_of(frame))

    def _is_row_of_modes(self, value: Any) -> bool:
        """`frame.mode().iloc[0]` takes one value from each column of the result."""
        if not self._results or self._results[0].statistics[0].kind != "mode":
            return False
        latest = self._results[0].statistics
        columns = [result.values for result in self._results if result.statistics is latest]
        values = _plain_values(value, _VALUES_COMPARED)
        fits = len(value) == len(columns) > 1
        return fits and all(any(each in column for column in columns) for each in values)

    def _holding(self, values: List[Any], length: int, site: Site) -> Statistics:
        """The latest column of results that these values were taken from."""
        if not all(isinstance(each, (numbers.Real, str)) for each in values):
            return ()
        wanted = {each for each in values if each == each}
        is_round = all(isinstance(each, str) or float(each).is_integer() for each in wanted)
        for result in self._results if len(wanted) > 1 else ():
            # Codes such as {"a": 0, "b": 1} are among the values of many a result.
            if length <= result.length and wanted <= result.values:  # noqa: SIM102
                if not is_round or (length == result.length and result.may_have_given(site)):
                    return result.statistics
        return ()

    def _behind_scalar(self, value: Any, frame: FrameType, fills: bool) -> Statistics:
        site = site_of(frame)
        # NumPy makes a new object for each number. Python shares its texts and small numbers.
        is_unique = isinstance(value, np.number)
        if is_unique:
            own = [each for each in self._results if each.scalar is value]
            holding = (r for r in self._results if value in r.values and r.may_have_given(site))
            source = own[0] if own else next(holding, None)
            return source.statistics if source else self._behind_arithmetic(value)
        for place, result in enumerate(self._results):
            if self._converts_to(result, value, site, fills and place < _RECENT):
                is_literal = _is_literal(value, frame.f_code)
                is_telling = isinstance(value, str) or not (is_literal or value in (-1, 0, 1))
                if is_literal and not is_telling and result.scalar is None:
                    continue  # A column of results may hold any small number.
                if result.site == site or (is_telling and _is_in_a_variable(value, frame)):
                    return result.statistics
        # Unpacking a column of quantiles gives Python's numbers, and so does arithmetic on those.
        is_worked_out = type(value) is float and not _is_literal(value, frame.f_code)
        return self._behind_arithmetic(value) if is_worked_out and not value.is_integer() else ()

    def _converts_to(self, result: _Result, value: Any, site: Site, may_round: bool) -> bool:
        """Whether `value` is the result as one of Python's own types, perhaps rounded."""
        if isinstance(value, str) or isinstance(result.scalar, str):
            return isinstance(value, str) and (value is result.scalar or value in result.values)
        if result.scalar is None:
            return value in result.values and result.may_have_given(site)
        number = float(result.scalar)
        if not (may_round and np.isfinite(number)):
            return bool(value == number)
        return value in (number, int(number), *(round(number, digits) for digits in range(4)))

    def _behind_arithmetic(self, value: Any) -> Statistics:
        """Arithmetic on NumPy's numbers cannot be hooked, so the usual forms are tried."""
        recent = [self._results[at] for at in range(min(_RECENT, len(self._results)))]
        known = [(float(r.scalar), r) for r in recent if isinstance(r.scalar, numbers.Real)]
        known += [(v, r) for r in recent if r.length == 2 for v in r.values if type(v) is float]
        for high, first in known:
            # A deviation often gets a tiny number added, so that nothing is divided by zero.
            if first.statistics[0].kind == "deviation" and 0 < value - high <= 1e-5:
                return first.statistics
            for low, second in known:
                if first is not second and first.site == second.site and value == high - low != 0:
                    return joined([first.statistics, second.statistics])
                if _is_fence(float(value), high, low, first.statistics[0], second.statistics[0]):
                    return joined([first.statistics, second.statistics])
        return ()


def _is_fence(value: float, start: float, other: float, ours: Statistic, theirs: Statistic) -> bool:
    """Whether `value` is a limit for outliers: `mean + 3 * std`, or `q3 + 1.5 * (q3 - q1)`."""
    unit = {("mean", "deviation"): other, ("quantile", "quantile"): start - other}.get(
        (ours.kind, theirs.kind)
    )
    if not unit or ours.identity is not theirs.identity:
        return False
    steps = abs(value - start) / abs(unit)
    return any(abs(steps - usual) < 1e-9 for usual in _USUAL_FENCES)


def joined(several: Iterable[Statistics]) -> Statistics:
    return tuple(dict.fromkeys(each for statistics in several for each in statistics))
