"""What happens around a call of pandas that computes a statistic, or that may apply one."""

import collections
import copy
import sys
import threading
from types import FrameType, FunctionType
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

import numpy as np

from .. import frames
from ..content.containers import read
from ..following.tracker import Tracker
from ..scope import Scope
from ..scoring import note_comparison
from .applying import Applications, Before, note_changes, note_limit, sheet_for
from .choices import RankedSample, Ranking
from .column_by_column import Loops
from .columns import FEWEST_ROWS
from .rankings import choice_by
from .sheets import identity_of
from .statistics import Results, Site, Statistic, Statistics, is_pandas, joined, site_of

KINDS = {
    "mean": "mean",
    "median": "median",
    "mode": "mode",
    "std": "deviation",
    "var": "variance",
    "min": "minimum",
    "max": "maximum",
    "quantile": "quantile",
}
_MOST_COLUMNS = 32  # Of a table of group statistics. Each takes one of the remembered results.
# A line that has run this often with no statistic being applied is a loop over rows or groups.
# Watching it further would only slow it down.
MOST_IDLE_CALLS = 256
_MOST_UNUSED_SHEETS = 32  # So is one that changes this many tables before any gets to a model.
# Sums are how target encodings are smoothed. They count only if they are sums of the target.
GROUP_KINDS = {**KINDS, "sum": "sum"}
# The rows of `describe()`. The others are quantiles, or say nothing about the values.
_DESCRIBED = {**KINDS, "50%": "median", "top": "mode"}
_MOST_GROUPS = 1 << 16  # Whose values are kept, in 256 KB for each statistic.
_MOST_CORRELATED = 2048  # A matrix of this many columns takes 16 MB.

End = Optional[Callable[[Any], None]]  # Is given the result, or None if the call failed.


class Watch:
    """What the hooks on pandas remember from one call to the next."""

    def __init__(self) -> None:
        self.results = Results()
        self.applications = Applications()
        # For each line, the calls since one of them last had a part in applying a statistic.
        self.idle_calls: Dict[Site, int] = collections.defaultdict(int)
        # By thread, while pandas calls the user's function for each group or row: the kinds of
        # statistic that the function took of what it was given.
        self.piecewise: Dict[int, List[str]] = {}
        self.asked_for_gaps: Optional[Site] = None  # The latest line that called `isna`.


class PandasCall(NamedTuple):
    scope: Scope
    frame: FrameType  # The user's.
    name: str
    receiver: Any
    args: Tuple[Any, ...]
    kwargs: Dict[str, Any]

    @property
    def watch(self) -> Watch:
        return self.scope.shared[Watch]  # type: ignore[no-any-return]

    def argument(self, place: int, *names: str) -> Any:
        if len(self.args) > place:
            return self.args[place]
        return next((self.kwargs[name] for name in names if name in self.kwargs), None)

    def place(self, statistics: Statistics, data: Any) -> None:
        """The statistics are about to be applied to `data`, so their lines are worth watching."""
        watch = self.watch
        watch.applications.place(statistics, data, self.scope, self.frame)
        here = site_of(self.frame)
        is_in_vain = self.scope.shared[Tracker].by_hand.unused_sheets[here] > _MOST_UNUSED_SHEETS
        for site in (here, *(site for each in statistics for site in each.sites)):
            watch.idle_calls[site] = MOST_IDLE_CALLS if is_in_vain else 0


def _is_across_columns(axis: Any) -> bool:
    return isinstance(axis, (int, str)) and axis in (1, "columns")


def on_reduction(call: PandasCall) -> End:
    data, results, site = call.receiver, call.watch.results, site_of(call.frame)
    if len(data) < 2 or not data.size:
        return None
    if _is_across_columns(call.argument(1 if call.name == "quantile" else 0, "axis")):
        return None
    statistic = results.statistic(KINDS[call.name], data)
    is_beside_gaps = call.watch.asked_for_gaps == site and data.ndim == 1

    def end(result: Any) -> None:
        results.add(result, (statistic,), site)
        if is_beside_gaps and isinstance(result, np.floating) and len(data) >= FEWEST_ROWS:
            # `np.where(age.isna(), age.median(), age)` cannot be hooked, so the column is entered
            # as if it were filled. Later tables show whether it was.
            statistics, before = (copy.copy(statistic),), Before(data, may_fill=True)
            if before.gaps:
                call.watch.applications.place(statistics, data, call.scope, call.frame)
                filled = data.fillna(result).rename(None)  # Unnamed, it leaves the sheet alone.
                note_changes(before, filled, statistics, "filled", call.scope, call.frame)

    return end


def on_gaps(call: PandasCall) -> End:
    call.watch.asked_for_gaps = site_of(call.frame)
    return None


def on_numpy(call: PandasCall) -> End:
    """For `np.median(column)` and the like."""
    end = on_reduction(call)

    def end_with_array(result: Any) -> None:
        if end is not None:
            # `q1, q3 = np.percentile(...)` makes new numbers, which only their values identify.
            is_several = type(result) is np.ndarray and result.ndim == 1
            end(sys.modules["pandas"].Series(result) if is_several else result)

    return end_with_array


def on_description(call: PandasCall) -> End:
    data, results, site = call.receiver, call.watch.results, site_of(call.frame)

    def end(result: Any) -> None:
        for at, label in enumerate(result.index if is_pandas(result) and len(data) > 1 else ()):
            kind = _DESCRIBED.get(label, "quantile" if str(label).endswith("%") else None)
            if kind:
                # The whole table is the holder, since a program keeps that and picks from it later.
                row = result.iloc[at : at + 1] if result.ndim == 1 else result.iloc[at]
                results.add(row, (results.statistic(kind, data),), site, holder=result)

    return end


def on_pivot(call: PandasCall) -> End:
    data, results, site = call.receiver, call.watch.results, site_of(call.frame)
    values, by = call.argument(0, "values"), call.argument(1, "index")
    kind = _kind_of(call.argument(3, "aggfunc") or "mean")

    def end(result: Any) -> None:
        for at in range(min(result.shape[1], _MOST_COLUMNS) if is_pandas(result) and kind else 0):
            label = values if isinstance(values, str) else result.columns[at]
            label = label[0] if type(label) is tuple else label
            if kind and label in data.columns:
                statistic = results.statistic(kind, data[label], grouped=True)
                if isinstance(by, str) and by in data.columns and not call.argument(2, "columns"):
                    statistic.groups = (data[by].factorize()[0] + 1).astype(np.int32)
                results.add(result.iloc[:, at], (statistic,), site, holder=result)

    return end


def on_quantile_bands(call: PandasCall) -> End:
    """`pd.qcut` works out quantiles and applies them in one call."""
    data = call.receiver
    if len(data) < FEWEST_ROWS:
        return None
    statistics = (call.watch.results.statistic("quantile", data),)
    call.place(statistics, data)

    def end(result: Any) -> None:
        bands = result[0] if type(result) is tuple else result
        if is_pandas(bands):
            # The sheet keeps its column, since the bands are nearly always stored beside it.
            note_changes(None, bands.rename(None), statistics, "looked up", call.scope, call.frame)

    return end


def on_correlation(call: PandasCall) -> End:
    """For `frame.corr()` and `frame.corrwith(column)`, by which programs pick their columns."""
    data, other = call.receiver, call.argument(0, "other")
    is_column = is_pandas(other) and other.ndim == 1 and other.index.equals(data.index)
    if is_column != (call.name == "corrwith") or not data.columns.is_unique or data.empty:
        return None

    def end(result: Any) -> None:
        if not is_pandas(result) or not 2 < len(result) <= _MOST_CORRELATED:
            return
        tracker: Tracker = call.scope.shared[Tracker]
        sheet = sheet_for(identity_of(data.index), data, tracker.by_hand, call.frame)
        if sheet is None or not result.index.isin(data.columns).all():
            return
        sample = RankedSample(data[list(result.index)], None, sheet.rows_of)
        scores = np.array(result.values, np.float32).reshape(-1, len(result))
        # The target's correlation with itself is no score, whether or not it stays in the table.
        scores[scores > 1 - 1e-6] = np.nan
        location = frames.user_location(call.frame)
        step = choice_by("correlation", table=sheet.table, location=location)
        ranking = Ranking(step, sample, scores)
        ranking.against = read(other).keys(np.arange(1), sample.rows) if is_column else sample.keys
        tracker.choices.add(ranking)
        tracker.by_hand.look_again()

    return end


def on_pair_correlation(call: PandasCall) -> End:
    loops, pair = call.scope.shared[Loops], [call.receiver, call.argument(0, "other")]
    if not loops.wants(call.frame, pair):
        return None
    call.watch.idle_calls[site_of(call.frame)] = 0  # `Loops` has a limit of its own.
    return lambda result: (
        None if result is None else loops.note(call.scope, call.frame, pair, result)
    )


def note_piece(kinds: List[str], name: str, data: Any, frame: FrameType) -> None:
    """Inside a function that pandas calls for each group: is this a statistic of that group?"""
    if not kinds and name in KINDS and frame.f_code.co_argcount and is_pandas(data):
        piece: Any = frames.variables_of(frame).get(frame.f_code.co_varnames[0])
        if is_pandas(piece) and identity_of(piece.index) is identity_of(data.index):
            kinds.append(KINDS[name])


def _piecewise(call: PandasCall, then: Callable[[Any, List[str]], None]) -> End:
    """For a call that runs the user's function on each group or row. `then` gets what it took."""
    piecewise, thread = call.watch.piecewise, threading.get_ident()
    piecewise[thread] = []
    return lambda result: then(result, piecewise.pop(thread))


def _kind_of(function: Any) -> Optional[str]:
    """For "mean", and for the functions of NumPy and pandas that stand for it."""
    if not isinstance(function, str):
        module = str(getattr(function, "__module__", ""))
        function = function.__name__ if module.startswith(("numpy", "pandas")) else ""
    return GROUP_KINDS.get(function[3:] if function.startswith("nan") else function)


def _grouped_data(groups: Any) -> Any:
    data = groups.obj
    return data if data.ndim == 1 else getattr(groups, "_obj_with_exclusions", data)


def _group_statistic(call: PandasCall, kind: str, column: Any) -> Statistic:
    statistic = call.watch.results.statistic(kind, column, grouped=True)
    groups = call.watch.results.groups_of(call.receiver)
    statistic.groups = groups if len(groups) == statistic.rows else None
    return statistic


def _requests(call: PandasCall, result: Any) -> Iterator[Tuple[Any, Any, Any]]:
    """Each column of a group-wise result, its function, and the label of its input."""
    function = call.name if call.name in GROUP_KINDS else call.argument(0, "func", "arg")
    if result.ndim == 1:
        yield result, function, result.name
        return
    for at, label in enumerate(list(result.columns)[:_MOST_COLUMNS]):
        if function is None:  # As in `agg(rate=("sold", "mean"))`.
            asked = call.kwargs.get(label)
            source, own = asked if isinstance(asked, tuple) and len(asked) == 2 else (None, asked)
        elif type(label) is tuple:
            source, own = label[0], label[-1]
        elif type(function) is dict:
            source, own = label, function.get(label)
        else:
            source, own = label, label if type(function) is list else function
        yield result.iloc[:, at], own, source


def on_group_reduction(call: PandasCall) -> End:
    data, results, site = call.receiver.obj, call.watch.results, site_of(call.frame)

    def end(result: Any, kinds: List[str]) -> None:
        if not is_pandas(result):
            return
        if kinds and len(result) == len(data):  # An `apply` that gave each row back.
            _note_transformed(call, result, kinds[0], is_looked_up=False)
            return
        for column, function, label in _requests(call, result):
            kind = _kind_of(function) or next(iter(kinds), None)
            if kind and (data.ndim == 1 or label in data.columns):
                statistic = _group_statistic(call, kind, data if data.ndim == 1 else data[label])
                if len(column) == call.receiver.ngroups <= _MOST_GROUPS:
                    statistic.of_groups = read(column).keys(np.arange(1))[0]
                results.add(column, (statistic,), site, holder=result)

    return _piecewise(call, end)


def _note_transformed(call: PandasCall, result: Any, kind: str, is_looked_up: bool) -> None:
    data, results, made = _grouped_data(call.receiver), call.watch.results, []
    if not result.index.equals(data.index):
        labels = result.index.get_level_values(-1)  # `apply` sorts the rows by group.
        if not (labels.is_unique and labels.isin(data.index).all()):
            return
        result = result.iloc[labels.get_indexer(data.index)]
    for at in range(1 if result.ndim == 1 else min(result.shape[1], _MOST_COLUMNS)):
        column = result if result.ndim == 1 else result.iloc[:, at]
        if data.ndim == 1 or column.name in data.columns:
            source = data if data.ndim == 1 else data[column.name]
            statistics = (_group_statistic(call, kind, source),)
            call.place(statistics, source)
            column = column.copy(deep=False)
            column.index = source.index
            how = "looked up" if is_looked_up else "filled"
            before = Before(source, may_fill=not is_looked_up)
            note_changes(before, column, statistics, how, call.scope, call.frame)
            made.append(statistics)
    results.tie(result, joined(made), has_rows=True)


def on_group_transform(call: PandasCall) -> End:
    named = _kind_of(call.argument(0, "func"))

    def end(result: Any, kinds: List[str]) -> None:
        if is_pandas(result) and (named or kinds):
            _note_transformed(call, result, named or kinds[0], is_looked_up=bool(named))

    return _piecewise(call, end)


def _used_by(function: Any) -> Iterator[Any]:
    """The outer variables of a function such as `lambda age: age - mean`."""
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # It has no value yet.
            continue
    names = function.__globals__
    yield from (names[name] for name in function.__code__.co_names if name in names)
    yield from function.__defaults__ or ()


def _statistics_in(call: PandasCall, operands: List[Any], fills: bool) -> Tuple[Statistics, bool]:
    """The statistics among the operands, and whether one has a value for each row."""
    results = call.watch.results
    in_rows = joined(results.tied_to(each, has_rows=True) for each in operands)
    summaries = joined(results.behind(each, call.frame, fills) for each in operands)
    return joined([summaries, in_rows]), bool(in_rows)


def _applying(call: PandasCall, statistics: Statistics, how: str) -> End:
    """Notes the columns that the call changes. `how` is as for a `MadeColumn`."""
    data, scope, frame, results = call.receiver, call.scope, call.frame, call.watch.results
    if not statistics or len(data) < FEWEST_ROWS or not data.size:
        return None
    call.place(statistics, data)
    before = Before(data, may_fill=how == "filled")
    in_place = bool(call.kwargs.get("inplace")) or call.name.startswith("__i")

    def end(result: Any) -> None:
        if is_pandas(result):
            note_changes(before, result, statistics, how, scope, frame)
            if not in_place and how != "filled":
                results.tie(result, statistics, has_rows=True)

    return end


def on_arithmetic(call: PandasCall) -> End:
    results, site = call.watch.results, site_of(call.frame)
    if call.name in ("__sub__", "__rsub__") and call.receiver.ndim == 1:
        on_comparison(call)
    if not results:
        return None
    data, other = call.receiver, call.argument(0, "other")
    statistics, has_rows = _statistics_in(call, [other], fills=False)
    own = results.behind(data, call.frame)
    if own and is_pandas(other) and other.ndim > data.ndim:  # As in `means - frame`.
        return _applying(call._replace(receiver=other), own, "computed")
    # In `counts * means`, both have a row for each group, and so has the result.
    by_group = statistics and is_pandas(other) and data.index.equals(other.index)
    if (own or by_group) and not has_rows:
        return lambda result: results.add(result, joined([own, statistics]), site)
    earlier = results.tied_to(data, has_rows=True)
    return _applying(call, joined([earlier, statistics]), "computed")


def on_comparison(call: PandasCall) -> End:
    """`predicted != y_test` and `predicted - y_test` begin a score that no metric works out."""
    other = call.argument(0, "other")
    is_alike = type(other) is np.ndarray and other.shape == call.receiver.shape
    if is_alike and len(other) >= FEWEST_ROWS:
        note_comparison(call.scope, call.frame, call.receiver, other)
    return None


def on_threshold(call: PandasCall) -> End:
    """`np.where(fare > limit, limit, fare)` cannot be hooked, but its comparison can."""
    data, limit, watch = call.receiver, call.argument(0, "other"), call.watch
    if not (watch.results and isinstance(limit, np.floating) and len(data) >= FEWEST_ROWS):
        return None
    found = watch.results.behind(limit, call.frame)
    if data.dtype.kind in "fiu" and any(each.kind in ("quantile", "deviation") for each in found):
        # Most comparisons only filter rows, so the line that applies the limit may be yet to come.
        statistics = tuple(map(copy.copy, found))
        watch.applications.place(statistics, data, call.scope, call.frame)
        is_upper = call.name in ("__gt__", "__ge__")
        note_limit(data, float(limit), is_upper, statistics, call.scope, call.frame)
    return None


def on_filling(call: PandasCall) -> End:
    if not call.watch.results:
        return None
    # The first argument of the others says where to fill, not with what.
    start = 0 if call.name in ("fillna", "clip") or len(call.args) == 1 else 1
    named = (call.kwargs.get(name) for name in ("value", "other", "lower", "upper"))
    return _applying(call, _statistics_in(call, [*call.args[start:], *named], True)[0], "filled")


def on_mapping(call: PandasCall) -> End:
    given = call.argument(0, "arg", "func")
    is_function = type(given) is FunctionType
    operands = list(_used_by(given)) if is_function else [given]
    # A function's texts and tables are more likely to be its settings and data than statistics.
    usable = [each for each in operands if not isinstance(each, str)] if call.watch.results else []
    statistics = joined(call.watch.results.behind(each, call.frame) for each in usable)
    if call.receiver.ndim == 2 and not _is_across_columns(call.argument(1, "axis")):
        return None  # The function gets whole columns, and its own calls are watched.
    end = _applying(call, statistics, "filled" if is_function else "looked up")
    if call.receiver.ndim == 1:
        return end
    return _piecewise(call, lambda result, _: end(result) if end else None)


def on_assignment(call: PandasCall) -> End:
    """For `frame.loc[rows, column] = mean`."""
    data, (key, value) = call.receiver.obj, call.args
    statistics = call.watch.results and _statistics_in(call, [value], fills=True)[0]
    if not statistics or len(data) < FEWEST_ROWS:
        return None
    columns = None
    if data.ndim == 2 and type(key) is tuple and isinstance(key[-1], (str, int)):
        columns = np.flatnonzero([label == key[-1] for label in data.columns])
        if not len(columns):
            return None
    call.place(statistics, data)
    before = Before(data, True, columns)
    return lambda _: note_changes(before, data, statistics, "filled", call.scope, call.frame)


def on_merge(call: PandasCall) -> End:
    other, results = call.argument(0, "right", "other"), call.watch.results
    if not results or not is_pandas(other):
        return None
    width = 1 if other.ndim == 1 else min(other.shape[1], _MOST_COLUMNS)
    columns = [other if other.ndim == 1 else other.iloc[:, at] for at in range(width)]
    found = [(results.behind(column.iloc[:1024], call.frame), column) for column in columns]
    merged = [
        (statistics, read(column).keys(np.arange(1))[0])
        for statistics, column in found
        if statistics
    ]
    for statistics, _ in merged:
        call.place(statistics, call.receiver)
    first_new = call.receiver.shape[1] if call.receiver.ndim == 2 else 1

    def end(result: Any) -> None:
        if not is_pandas(result) or len(result) < FEWEST_ROWS:
            return
        for at in range(first_new, min(result.shape[1], first_new + _MOST_COLUMNS)):
            keys = read(result.iloc[:, at].dropna().iloc[:256]).keys(np.arange(1))[0]
            for statistics, values in merged:
                if set(keys.tolist()) <= set(values.tolist()):
                    column = np.array([at])
                    note_changes(
                        None, result, statistics, "looked up", call.scope, call.frame, column
                    )

    return end if merged else None
