"""A column that a statistic went into, and the tests that know it again in a later table."""

from typing import List, NamedTuple, Optional

import numpy as np

from ..content.keys import MISSING, count_distinct, joint_keys
from ..log import Array
from .sheets import Sheet
from .statistics import Statistics

FEWEST_ROWS = 8  # Fewer values agree by chance too easily.
# Each repeated value that keeps its partner at least halves the odds that two columns are
# unrelated, so this many leave about one in a million.
_FEWEST_REPEATS = 20
_ROWS_PROBED = 48  # A first look at so few rows rules out nearly every unrelated column.


class MadeColumn(NamedTuple):
    sheet: Sheet
    statistics: Statistics
    order: float  # When it was made.
    rows: Array  # A sample of the sheet's rows. The next two fields are for these.
    keys: Array
    changed: Array
    is_numeric: bool
    # "filled": most rows kept their values. "looked up": each row holds its group's statistic.
    # "capped": the column as it would be if it were cut off at a limit that it was compared with.
    # "computed": anything else, such as a scaled column.
    how: str
    touched: Optional[Array]  # All the rows whose gaps were filled, if that is what happened.

    @property
    def changes_few_rows(self) -> bool:
        return self.how in ("filled", "capped")


def _numbers(keys: Array) -> Array:
    return keys.view(np.float32).astype(np.float64)


def _on_line(x: Array, y: Array, through: Array) -> Optional[Array]:
    """Which points lie on the straight line that the points `through` span."""
    xs, ys = x[through], y[through]
    low, high = xs.argmin(), xs.argmax()
    if xs[low] == xs[high] or ys[low] == ys[high]:
        return None
    slope = (ys[high] - ys[low]) / (xs[high] - xs[low])
    # Keys are rounded to 24 bits, on both sides.
    slack = 1e-6 * (np.abs(y).max() + abs(slope) * np.abs(x).max())
    close: Array = np.abs((x - xs[low]) * slope + ys[low] - y) <= slack
    return close


def _rises_or_falls(x: Array, y: Array) -> bool:
    steps = np.diff(y[np.argsort(x)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def is_relabelled(ours: Array, theirs: Array) -> bool:
    """Whether two columns of categories group their rows in the same way."""
    classes = count_distinct(ours)
    together = count_distinct(joint_keys(np.array([ours, theirs])))
    return 1 < classes == count_distinct(theirs) == together <= len(ours) - _FEWEST_REPEATS


def is_same_quantity(ours: Array, theirs: Array) -> bool:
    """Whether one column is the other, perhaps encoded, scaled or as a logarithm."""
    present = (ours != MISSING) & (theirs != MISSING)
    ours, theirs = ours[present], theirs[present]
    if len(ours) < FEWEST_ROWS or count_distinct(ours) < 2:
        return False
    if np.array_equal(ours, theirs) or is_relabelled(ours, theirs):
        return True
    varied = min(count_distinct(ours), count_distinct(theirs)) >= _FEWEST_REPEATS
    return varied and _rises_or_falls(_numbers(ours), _numbers(theirs))


def _keeps_the_filling(made: MadeColumn, ours: Array, changed: Array, theirs: Array) -> bool:
    """Given that `theirs` is a function of `ours`: was it made after the filling, not before?"""
    if changed.all():
        return False
    x, y = _numbers(ours), _numbers(theirs)
    if made.is_numeric and count_distinct(ours[~changed]) > 2:
        on_line = _on_line(x, y, ~changed)
        if on_line is not None and on_line[~changed].all():
            return bool(on_line.all())  # It was scaled, so another filling would stand out.
        if _rises_or_falls(x, y) and len(x) >= _FEWEST_REPEATS:
            # A logarithm, or bands. Gaps that were never filled end up in the first or last one.
            return bool(((y[changed] > y.min()) & (y[changed] < y.max())).any())
    # Codes or dummies. The filled rows must have joined their category, and no other has.
    category = ours == ours[changed][0]
    if len(ours) - count_distinct(ours) < _FEWEST_REPEATS or changed[category].all():
        return False
    return bool(np.array_equal(category, theirs == theirs[changed][0]))


def _functions_of(ours: Array, block: Array) -> List[int]:
    """The columns of `block` that vary, but never between rows that are equal in `ours`."""
    order = np.argsort(ours)
    tied = np.flatnonzero(ours[order][1:] == ours[order][:-1])
    left, right = order[tied], order[tied + 1]
    head = slice(_ROWS_PROBED)
    likely = np.flatnonzero((block[:, left[head]] == block[:, right[head]]).all(axis=1))
    block = block[likely]
    fits = (block[:, left] == block[:, right]).all(axis=1) & (block != block[:, :1]).any(axis=1)
    return likely[fits & np.isfinite(block.view(np.float32)).all(axis=1)].tolist()  # type: ignore[no-any-return]


def columns_made_from(made: MadeColumn, present: Array, block: Array) -> List[int]:
    """Which columns of `block` come from `made`. They hold its sample rows that are `present`."""
    ours, changed = made.keys[present], made.changed[present]
    if len(ours) < FEWEST_ROWS or not changed.any() or (ours == ours[0]).all():
        return []
    if made.how == "capped":  # The other end may have been cut off as well.
        at_limit = np.flatnonzero((block[:, changed] == ours[changed]).all(axis=1))
        return [at for at in at_limit.tolist() if (block[at] == ours).mean() > 0.5]
    likely = np.flatnonzero((block[:, :FEWEST_ROWS] == ours[:FEWEST_ROWS]).all(axis=1))
    equal: List[int] = likely[(block[likely] == ours).all(axis=1)].tolist()
    # A rescaled copy of a scaled column is just as much a rescaled copy of the raw one.
    if equal or made.how == "computed":
        return equal
    related = _functions_of(ours, block)
    if made.how == "filled":
        return [at for at in related if _keeps_the_filling(made, ours, changed, block[at])]
    if not made.is_numeric or count_distinct(ours) < 4:  # Any code for two groups is on a line.
        return []
    everywhere = np.ones(len(ours), dtype=bool)
    lines = {at: _on_line(_numbers(ours), _numbers(block[at]), everywhere) for at in related}
    return [at for at, on_line in lines.items() if on_line is not None and on_line.all()]
