"""Finds the rows of a new table in an earlier one.

These matches only check a guess, such as "these are the rows that the splitter just yielded".
`joining` needs no guess, and costs a sort.
"""

from typing import Dict, Iterable, List, NamedTuple, Optional

import numpy as np

from ..log import Array, Rows
from . import chance
from .keys import MISSING, spread_rows, weights
from .sketches import TREND_ROWS, WHOLE_ROW, Sketch, ups_and_downs

Pairs = Dict[int, int]  # For kept columns of the new table, the equal kept column of the old one.

_PROBE_ROWS = 16  # Enough to reject a wrong guess before all rows are read.
_FEW_KEYS = 1 << 18  # Up to here, all columns are compared at once. Beyond, that takes memory.
COLUMNS_TRIED = 12  # Of a wide table, only the most varied are tried as the link between two.


class Match(NamedTuple):
    positions: Optional[Array]  # In the old table, or -1 for a row that is not. None: row for row.
    pairs: Pairs
    found: int  # How many rows were found.
    complete: bool  # All columns of the new table agree.
    unsure: Optional[Array] = None  # Rows of the new table that have several twins in the old.
    rescaled: bool = False  # The columns agree up to a scale or a coding, not in their values.
    pooled: Optional[Rows] = None  # The same `positions`, if the pool is known to hold them.


def _taken(keys: Array, positions: Optional[Array]) -> Array:
    return keys if positions is None else keys.take(positions, axis=-1)


def _sample(old: Sketch, positions: Optional[Array], rows: Array) -> Array:
    """Some rows of `old[positions]`."""
    return old.keys.take(rows if positions is None else positions[rows], axis=1)


def _pair_equal(ours: Array, theirs: Array) -> Pairs:
    factors = weights(ours.shape[1])
    return _pair_by(*(dict(enumerate(keys.dot(factors).tolist())) for keys in (ours, theirs)))


def _pair_by(ours: Dict[int, int], theirs: Dict[int, int]) -> Pairs:
    """Pair the columns that have equal signatures. Of several, the one in the same place wins."""
    places = dict(zip(theirs.values(), theirs))
    return {
        place: place if theirs.get(place) == signature else places[signature]
        for place, signature in ours.items()
        if signature in places
    }


def _last_row(old: Sketch, positions: Optional[Array]) -> Iterable[int]:
    return old.last_row if positions is None else old.keys[:, positions[-1]].tolist()


def may_be_complete(new: Sketch, old: Sketch, positions: Optional[Array]) -> bool:
    """False if one row shows that `old[positions]` lacks a column of the new table."""
    return not (new.whole and old.whole) or new.last_row.issubset(_last_row(old, positions))


def equal_columns(new: Sketch, old: Sketch, positions: Optional[Array]) -> Pairs:
    """The columns that agree in every row, if the new table is `old[positions]`."""
    if new.last_row.isdisjoint(_last_row(old, positions)):  # Nearly every wrong guess ends here.
        return {}
    for row in (new.rows // 2, 0):
        theirs = old.keys[:, row if positions is None else positions[row]]
        if set(new.keys[:, row].tolist()).isdisjoint(theirs.tolist()):
            return {}
    is_small = new.keys.size <= _FEW_KEYS
    same_width = len(new.keys) == len(old.keys)
    if is_small and same_width and np.array_equal(new.keys, _taken(old.keys, positions)):
        return {place: place for place in range(len(new.keys))}  # The usual right guess.
    probe = spread_rows(new.rows, _PROBE_ROWS)
    pairs = _pair_equal(new.keys[:, probe], _sample(old, positions, probe))
    if not pairs or new.rows <= _PROBE_ROWS:
        return pairs
    if not is_small:
        return {
            i: j
            for i, j in pairs.items()
            if np.array_equal(new.keys[i], _taken(old.keys[j], positions))
        }
    if np.array_equal(new.keys[list(pairs)], _taken(old.keys[list(pairs.values())], positions)):
        return pairs
    # Columns that are mostly zero look alike in a few rows, and may have been paired wrongly.
    return _pair_equal(new.keys, _taken(old.keys, positions))


def is_complete(new: Sketch, old: Sketch, pairs: Pairs) -> bool:
    """Whether `pairs` accounts for every column of the new table that is known."""
    whole_rows = new.columns[-1] == WHOLE_ROW and len(new.columns) - 1 in pairs
    # Of a large table, only a few columns are known. Then those are all that can agree.
    all_known = not old.whole and new.width == old.width and len(pairs) >= len(old.columns)
    return whole_rows or all_known or len(pairs) == len(new.columns)


def paired(new: Sketch, pairs: Pairs) -> Array:
    """The keys of the columns that have a partner."""
    return new.keys if len(pairs) == len(new.keys) else new.keys[sorted(pairs)]


def _any_irregular(keys: Array) -> bool:
    return any(chance.is_irregular(keys[place]) for place in chance.by_variety(keys, 4))


def without_counters(keys: Array) -> Array:
    best = chance.by_variety(keys, COLUMNS_TRIED)
    return keys[[place for place in best if not chance.is_counter(keys[place])]]


def _is_varied(keys: Array) -> bool:
    """Whether these values could only have come from these rows."""
    if keys.shape[1] < chance.FEWEST_DISTINCT // 2 or not chance.tells_rows_apart(keys):
        return False
    measured = without_counters(keys)
    return _any_irregular(keys) or (len(measured) > 0 and chance.tells_rows_apart(measured))


def at_positions(
    new: Sketch, old: Sketch, positions: Optional[Array], by_index: bool = False
) -> Optional[Match]:
    """Check the guess that the new table is `old[positions]`, less or more some columns.

    With `by_index` the guess came from row labels, which leave the content less to prove.
    """
    pairs = equal_columns(new, old, positions)
    if not pairs:
        return None
    keys, complete = paired(new, pairs), is_complete(new, old, pairs)
    proved = complete and (
        new.tells_rows_apart if keys is new.keys else chance.tells_rows_apart(keys)
    )
    proved = proved or ((complete or by_index) and _any_irregular(keys)) or _is_varied(keys)
    filled = [] if proved else _filled_columns(new, old, positions)
    if filled:
        proved = _is_varied(new.keys[sorted({*pairs, *filled})])
    return Match(positions, pairs, new.rows, complete) if proved else None


def _filled_columns(new: Sketch, old: Sketch, positions: Optional[Array]) -> List[int]:
    """The columns that agree wherever the old table has a value. Its gaps have been filled."""
    found: List[int] = []
    for column in np.flatnonzero((old.keys == MISSING).any(axis=1))[:COLUMNS_TRIED]:
        theirs = _taken(old.keys[column], positions)
        known = theirs != MISSING
        if 2 * np.count_nonzero(known) > len(known):
            found += np.flatnonzero((new.keys[:, known] == theirs[known]).all(axis=1)).tolist()
    return found


def _rises_with(ours: Array, theirs: Array) -> bool:
    """Whether `ours` is an increasing function of `theirs`, as after scaling or a logarithm."""
    x, y = theirs.view(np.float32), ours.view(np.float32)
    known = np.isfinite(x)
    if not known.all():  # A gap may have been filled on the way.
        x, y = x[known], y[known]
    if len(x) < chance.FEWEST_DISTINCT or not np.isfinite(y).all():
        return False
    low, high = x.argmin(), x.argmax()
    if not y[high] > y[low]:
        return False
    # Keys are rounded to 24 bits, on both sides.
    slope = (y[high] - y[low]) / (x[high] - x[low])
    slack = 1e-6 * (max(abs(y[low]), abs(y[high])) + slope * max(abs(x[low]), abs(x[high])))
    if slack > 1e-3 * (y[high] - y[low]):  # Rounding has left too little of the spread.
        return False
    if np.abs((x - x[low]) * slope + y[low] - y).max() <= slack:
        return True  # A straight line, which needs no sorting.
    order = np.argsort(x)
    rise, tied = np.diff(y[order]), np.diff(x[order]) == 0
    flat = (rise == 0) & ~tied  # Binning and clipping merge values, and prove less.
    return bool(rise.min() >= -slack and not (rise[tied] > slack).any() and flat.mean() < 0.1)


def rescaled_at(new: Sketch, old: Sketch, positions: Optional[Array]) -> Optional[Match]:
    """Like `at_positions`, for columns that were all changed by arithmetic on the way."""
    if positions is None:
        theirs = old.ups_and_downs
    else:
        theirs = ups_and_downs(_sample(old, positions, spread_rows(new.rows, TREND_ROWS)))
    pairs = _pair_by(new.ups_and_downs, theirs)
    if not pairs:
        return None
    ours = sorted(pairs)
    # The most varied few are checked in every row. That proves the rows.
    checked = [ours[place] for place in chance.by_variety(new.keys[ours], 3)]
    proved = [i for i in checked if _rises_with(new.keys[i], _taken(old.keys[pairs[i]], positions))]
    if not proved or not _any_irregular(new.keys[proved]):
        return None
    if not chance.tells_rows_apart(new.keys[proved]):
        return None
    return Match(positions, pairs, new.rows, False, rescaled=True)


def clipped_at(new: Sketch, old: Sketch, positions: Optional[Array]) -> Optional[Match]:
    """Like `at_positions`, for a table whose outliers were capped in all its columns."""
    if not new.repeats_its_extremes or new.width != old.width or new.columns != old.columns:
        return None
    ours = new.keys.view(np.float32)
    low, high = np.fmin.reduce(ours, axis=1)[:, None], np.fmax.reduce(ours, axis=1)[:, None]
    for rows in (spread_rows(new.rows, TREND_ROWS), np.arange(new.rows)):
        theirs = _sample(old, positions, rows).view(np.float32)
        if not np.array_equal(np.clip(theirs, low, high).view(np.uint32), new.keys[:, rows]):
            return None
    if not _is_varied(new.keys):
        return None
    return Match(positions, {at: at for at in range(len(ours))}, new.rows, False, rescaled=True)


def _functions_of(ours: Array, theirs: Array) -> Array:
    """Which of our columns vary, and yet have one value for each value of theirs."""
    order = np.argsort(theirs)
    steps = np.diff(ours[:, order], axis=1) != 0
    return np.flatnonzero(steps.any(axis=1) & ~steps[:, np.diff(theirs[order]) == 0].any(axis=1))


def recoded_at(new: Sketch, old: Sketch, positions: Optional[Array]) -> Optional[Match]:
    """Like `at_positions`, for categories that were all turned into codes or dummy columns."""
    if new.rows < 4 * chance.FEWEST_DISTINCT or not new.categorical:
        return None
    probe, pairs = spread_rows(new.rows, 4 * _PROBE_ROWS), {}
    theirs = _sample(old, positions, probe)
    for column in old.categorical[: 4 * COLUMNS_TRIED]:
        likely = _functions_of(new.keys[:, probe], theirs[column])
        if len(likely):
            proved = likely[_functions_of(new.keys[likely], _taken(old.keys[column], positions))]
            pairs.update(dict.fromkeys(proved.tolist(), column))
        elif not pairs and column == old.categorical[:4][-1]:
            return None  # A wrong guess, nearly always.
    # One recoded column might be the target, which proves nothing.
    if len(set(pairs.values())) < 2 or not _any_irregular(paired(new, pairs)):
        return None
    explains_all = set(new.categorical) <= set(pairs) and len(new.categorical) == len(new.keys)
    proved_rows = explains_all or chance.tells_rows_apart(paired(new, pairs))
    return Match(positions, pairs, new.rows, False, rescaled=True) if proved_rows else None


def positions_by_index(new: Sketch, old: Sketch) -> Optional[Array]:
    """Where the new table's row labels are in the old one, if they all are."""
    labels = new.index
    if labels is None:
        if new.names is None or old.names is None or new.rows >= old.rows:
            return None
        labels = np.arange(new.rows)  # The head of a frame keeps a plain index.
    if old.index is None:  # Also for an array, which a frame may have been made from.
        numbered = labels.dtype == np.int64 and labels.min() >= 0 and labels.max() < old.rows
        return labels if numbered else None
    if labels.dtype != old.index.dtype:
        return None
    order, some = old.index_order, labels[:_PROBE_ROWS]
    found = order.take(old.index.searchsorted(some, sorter=order), mode="clip")
    if old.index[found].tolist() != some.tolist():
        return None
    if np.array_equal(labels, old.index):  # Looking up a repeated label would find its first row.
        return np.arange(new.rows)
    positions: Array = order.take(old.index[order].searchsorted(labels), mode="clip")
    return positions if np.array_equal(old.index[positions], labels) else None


def as_stretch(new: Sketch, old: Sketch) -> Optional[Array]:
    """Where the new table would be if it were a slice of the old one, going by its ends."""
    if new.rows >= old.rows or new.columns[0] != old.columns[0]:
        return None
    starts = old.rows_beginning_with(new.keys[0, 0])
    starts = starts[starts <= old.rows - new.rows]
    starts = starts[old.keys[0, starts + (new.rows - 1)] == new.keys[0, -1]]
    return np.arange(starts[0], starts[0] + new.rows) if len(starts) == 1 else None
