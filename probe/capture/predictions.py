"""Links a metric to the predictions that it scores, and so to the model and the test rows."""

import collections
from typing import Any, Deque, Dict, List, Optional

import numpy as np

from .content.containers import count_rows, read
from .content.keys import Unreadable, count_distinct, spread_rows
from .following.known import Known
from .log import Array, Call, Step, Table

# A server predicts without end, so only the latest predictions are kept.
_MOST_PREDICTIONS = 10000
_MOST_BYTES = 16 << 20
_RECENT = 32  # A metric scores one of the last few predictions, or else pools many.
_MOST_COLUMNS = 32  # Of probabilities. With more classes, these still tell two predictions apart.
_MOST_BLENDED = 8  # Blends by hand have a few members, and each one tried makes chance likelier.
_ROWS_COMPARED = 4096  # So many rows settle whether one column follows from another.


class Prediction:
    """The output of one `predict`. Tiny inputs are copied and looked at only if they get scored."""

    __slots__ = (
        "address",
        "call",
        "data",
        "keys",
        "known",
        "life",
        "name",
        "output",
        "rows",
        "scored",
        "site",
        "table",
    )

    def __init__(self, life: Optional[Step], name: str, rows: int, site: Any) -> None:
        self.life, self.name, self.rows, self.site = life, name, rows, site
        self.known: Optional[Known] = None
        self.table: Optional[Table] = None
        self.call: Optional[Call] = None  # Set for the result of `cross_val_predict`.
        self.data: Any = None
        self.output: Any = None
        self.keys: Optional[Array] = None
        self.address = 0  # The id of the array that was returned.
        self.scored = False

    def output_keys(self) -> Array:
        if self.keys is None:
            self.keys, self.output = keys_of(self.output), None
        return self.keys


def keys_of(values: Any) -> Array:
    """Laid out as columns by rows. A list of one-row predictions counts as one column."""
    try:
        cells = read(values)
        return cells.keys(np.arange(min(cells.width, _MOST_COLUMNS)))
    except Unreadable:
        return np.zeros((0, count_rows(values) or 0), np.uint32)


def _is_function_of(given: Array, column: Array) -> bool:
    """Whether `given` came from `column` by a threshold, rounding, a scale or other labels."""
    pairs = np.unique(column.astype(np.uint64) << np.uint64(32) | given)
    distinct = count_distinct(column)
    # One value in a hundred may break the pattern, since keys are rounded and so tie near a cut.
    if count_distinct(given) < 2 or len(pairs) > 1.01 * distinct:
        return False
    if 4 * distinct <= len(column):
        return True  # Few values, each always turned into the same one.
    rise = np.diff(given.view(np.float32)[np.argsort(column.view(np.float32))])
    return len(column) >= 8 and max((rise >= 0).mean(), (rise <= 0).mean()) >= 0.99


def _derives_from(given: Array, output: Array) -> bool:
    """Whether `given` follows from one column of `output`, or from which column is highest."""
    rows = spread_rows(given.shape[1], _ROWS_COMPARED)
    columns = list(output[:, rows])
    if len(columns) > 2:
        columns.append(output[:, rows].view(np.float32).argmax(axis=0).astype(np.uint32))
    return any(_is_function_of(given[0, rows], column) for column in columns)


def _holds(output: Array, column: Array) -> bool:
    return bool((output == column).all(axis=1).any())


def _blended(given: Array, sized: List[Prediction]) -> List[Prediction]:
    """The latest predictions of which `given` is a weighted sum, if it is one.

    Members may have had different tables, such as different columns of the same rows. The sum
    itself shows that their rows line up, and a prediction of other rows gets no weight in it.
    """
    rows = spread_rows(given.shape[1], _ROWS_COMPARED)
    # With fewer than three rows for each member, any values are a weighted sum of some others.
    most = min(_MOST_BLENDED, len(rows) // 3)
    alike = [each for each in sized if each.table and len(each.output_keys())][:most]
    if len(alike) < 2:
        return []
    columns = [each.output_keys()[-1, rows] for each in alike]
    parts, whole = np.array(columns).view(np.float32).T, given[-1, rows].view(np.float32)
    if not (np.isfinite(parts).all() and np.isfinite(whole).all()):
        return []
    factors = np.linalg.pinv(parts.astype(np.float64)).dot(whole)
    if np.abs(parts.dot(factors) - whole).max() > 1e-5 * np.abs(whole).max():
        return []
    return [each for each, factor in zip(alike, factors) if abs(factor) > 1e-3]


class Predictions:
    """The latest predictions of all threads, newest first."""

    def __init__(self) -> None:
        self._latest: Deque[Prediction] = collections.deque(maxlen=_MOST_PREDICTIONS)
        self._large: Deque[Prediction] = collections.deque()
        self._bytes = 0

    def add_tiny(self, prediction: Prediction) -> None:
        self._latest.appendleft(prediction)

    def add(self, prediction: Prediction) -> None:
        self._latest.appendleft(prediction)
        self._large.appendleft(prediction)
        self._bytes += prediction.output_keys().nbytes
        if len(self._large) > _RECENT // 4:
            self._large[_RECENT // 4].known = None  # It holds a sketch. The table will do.
        while len(self._large) > 2 and (
            self._bytes > _MOST_BYTES or len(self._large) > _MOST_PREDICTIONS
        ):
            oldest = self._large.pop()
            self._bytes -= oldest.output_keys().nbytes
            oldest.keys, oldest.table, oldest.rows = np.zeros((0, 0), np.uint32), None, 0

    def scored_by(self, values: Any, thread: int, exactly: bool = False) -> List[Prediction]:
        """The prediction that `values` is, or the several that it was put together from."""
        rows, latest = count_rows(values), list(self._latest)
        if not rows or not latest:
            return []
        sized = [each for each in latest[: 8 * _RECENT] if each.rows == rows][:_RECENT]
        given = keys_of(values)
        if not len(given):
            return []
        # Good models often predict the same labels. Of those, the very array is the likeliest,
        # then one from this thread, then one that has not been scored yet.
        equal = [each for each in sized if _holds(each.output_keys(), given[-1])]
        if equal:
            return [
                min(equal, key=lambda p: (p.address != id(values), p.site[0] != thread, p.scored))
            ]
        if exactly:
            return []
        pooled = self._pooled([each for each in latest if each.rows < rows], given[-1])
        derived = (each for each in sized if _derives_from(given, each.output_keys()))
        return pooled or [each for each in [next(derived, None)] if each] or _blended(given, sized)

    def _pooled(self, shorter: List[Prediction], given: Array) -> List[Prediction]:
        """Out-of-fold predictions: those of one line and one kind of model, in any order."""
        by_site: Dict[Any, List[Prediction]] = collections.defaultdict(list)
        totals: Dict[Any, int] = collections.defaultdict(int)
        wanted = np.sort(given)
        for each in shorter:
            for key in ((each.site[1:], each.life and each.life.model_key), each.site[1:]):
                if each.rows and totals[key] < len(given):
                    by_site[key].append(each)
                    totals[key] += each.rows
        for key, parts in by_site.items():
            outputs = [each.output_keys() for each in parts] if totals[key] == len(given) else []
            if len({len(output) for output in outputs}) == 1:
                together = np.concatenate(outputs[::-1], axis=1)
                if _holds(np.sort(together, axis=1), wanted) or _derives_from(
                    given[None], together
                ):
                    return parts[::-1]
        return []
