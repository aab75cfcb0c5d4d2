"""Finds the rows of a new table in an earlier one.

Most matches only check a guess, such as "these are the rows that the splitter just yielded".
`by_content` needs no guess, and costs a sort.
"""

from typing import Dict, List, NamedTuple, Optional, Tuple

import numpy as np

from ..log import Array
from . import chance
from .keys import are_among, count_distinct, joint_keys, spread_rows, weights
from .sketches import WHOLE_ROW, Sketch

Pairs = Dict[int, int]  # For kept columns of the new table, the equal kept column of the old one.

_PROBE_ROWS = 16  # Enough to reject a wrong guess before all rows are read.
_ANCHOR_ROWS = 128
_COLUMNS_TRIED = 12  # Of a wide table, only the most varied are tried as the link between two.


class Match(NamedTuple):
    positions: Optional[Array]  # In the old table, or -1 for a row that is not. None: row for row.
    pairs: Pairs
    found: int  # How many rows were found.
    complete: bool  # All columns of the new table agree.
    unsure: Optional[Array] = None  # Rows of the new table that have several twins in the old.
    rescaled: bool = False  # The columns agree in their order of values, not in the values.


def _taken(keys: Array, positions: Optional[Array]) -> Array:
    return keys if positions is None else keys.take(positions, axis=-1)


def _pair_equal(ours: Array, theirs: Array) -> Pairs:
    factors = weights(ours.shape[1])
    signatures = theirs.dot(factors).tolist()
    places = dict(zip(signatures, range(len(theirs))))
    pairs = {}
    for place, signature in enumerate(ours.dot(factors).tolist()):
        if signature in places:
            same_place = place < len(theirs) and signatures[place] == signature
            pairs[place] = place if same_place else places[signature]
    return pairs


def equal_columns(new: Sketch, old: Sketch, positions: Optional[Array]) -> Pairs:
    """The columns that agree in every row, if the new table is `old[positions]`."""
    probe = spread_rows(new.rows, _PROBE_ROWS)
    pairs = _pair_equal(
        new.keys[:, probe],
        old.keys[:, _taken(probe, None) if positions is None else positions[probe]],
    )
    if not pairs or new.rows <= _PROBE_ROWS:
        return pairs
    if new.keys.size <= 1 << 18:
        return _pair_equal(new.keys, _taken(old.keys, positions))
    return {
        i: j
        for i, j in pairs.items()
        if np.array_equal(new.keys[i], _taken(old.keys[j], positions))
    }


def _is_complete(new: Sketch, old: Sketch, pairs: Pairs) -> bool:
    whole_rows = new.columns[-1] == WHOLE_ROW and len(new.columns) - 1 in pairs
    return whole_rows or len(pairs) == len(new.columns)


def _paired(new: Sketch, pairs: Pairs) -> Array:
    return new.keys if len(pairs) == len(new.keys) else new.keys[sorted(pairs)]


def _any_irregular(keys: Array) -> bool:
    return any(chance.is_irregular(keys[place]) for place in chance.by_variety(keys, 4))


def _without_counters(keys: Array) -> Array:
    best = chance.by_variety(keys, _COLUMNS_TRIED)
    return keys[[place for place in best if not chance.is_counter(keys[place])]]


def _is_varied(keys: Array) -> bool:
    """Whether these values could only have come from these rows."""
    if keys.shape[1] < chance.FEWEST_DISTINCT // 2 or not chance.tells_rows_apart(keys):
        return False
    measured = _without_counters(keys)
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
    keys, complete = _paired(new, pairs), _is_complete(new, old, pairs)
    if complete or by_index:
        proved = (complete and chance.tells_rows_apart(keys)) or _any_irregular(keys)
    else:
        proved = False
    return Match(positions, pairs, new.rows, complete) if proved or _is_varied(keys) else None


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
    if slack > 1e-3 * (y[high] - y[low]):
        return False
    if np.abs((x - x[low]) * slope + y[low] - y).max() <= slack:
        return True  # A straight line, which needs no sorting.
    order = np.argsort(x)
    rise, tied = np.diff(y[order]), np.diff(x[order]) == 0
    flat = (rise == 0) & ~tied  # Binning and clipping merge values, and prove less.
    return bool(rise.min() >= -slack and not (rise[tied] > slack).any() and flat.mean() < 0.1)


def rescaled_at(new: Sketch, old: Sketch, positions: Optional[Array]) -> Optional[Match]:
    """Like `at_positions`, for columns that were all changed by arithmetic on the way."""
    probe = spread_rows(new.rows, 4 * _PROBE_ROWS)
    moves = []
    for keys in (new.keys[:, probe], old.keys[:, probe if positions is None else positions[probe]]):
        values = keys.view(np.float32)
        moves.append((values[:, 1:] > values[:, :-1]).astype(np.uint32))
    likely = _pair_equal(*moves)
    pairs = {i: j for i, j in likely.items() if moves[0][i].any()}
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
    if labels.dtype != old.index.dtype or labels[0] not in old.index:
        return None
    order = np.argsort(old.index, kind="mergesort")
    positions: Array = order.take(old.index[order].searchsorted(labels), mode="clip")
    return positions if np.array_equal(old.index[positions], labels) else None


def _pairs_by_layout(new: Sketch, old: Sketch) -> Pairs:
    """Columns of one name, or else in one place. Only their content will count."""
    if new.names is not None and old.names is not None:
        ours, theirs = new.names, old.names
    elif new.width == old.width:
        ours, theirs = new.columns, old.columns
    else:
        return {}
    places = {label: place for place, label in enumerate(theirs)}
    return {place: places[label] for place, label in enumerate(ours) if label in places}


def _pairs_by_values(new: Sketch, old: Sketch) -> Pairs:
    """Pair columns one by one, as long as some sample rows can still be found in the old table."""
    sample = new.keys[:, spread_rows(new.rows, _ANCHOR_ROWS)]
    ordered_columns = np.sort(old.keys, axis=1)
    options: List[Tuple[float, int, int, int]] = []
    for i in chance.by_variety(sample, _COLUMNS_TRIED).tolist():
        values = np.unique(sample[i])
        hits = are_among(old.keys[:, spread_rows(old.rows, 2048)], values).sum(axis=1)
        for j in np.argsort(-hits, kind="mergesort")[: len(hits) if len(hits) <= 8 else 3].tolist():
            shared = int(are_among(values, ordered_columns[j]).sum())
            if shared > 1 or (shared and new.rows == 1):
                options.append((-shared * shared / len(values), -int(hits[j]), i, j))
    # A counter shares its values with any other, so it may refine a match but should not start one.
    options.sort(key=lambda option: (chance.is_counter(old.keys[option[3]]), option))
    pairs: Pairs = {}
    ours, theirs = np.zeros(sample.shape[1], np.uint64), np.zeros(old.rows, np.uint64)
    anchors = 1
    for _, _, i, j in options:
        if i not in pairs and j not in pairs.values():
            factor = weights(len(pairs) + 1)[-1:]
            longer = ours + sample[i] * factor, theirs + old.keys[j] * factor
            found = int(are_among(longer[0], np.sort(longer[1])).sum())
            if found >= anchors:
                pairs[i], anchors, (ours, theirs) = j, found, longer
    return pairs


def _resolve_twins(positions: Array, first: Array, counts: Array, order: Array) -> Array:
    """Give each row that has several twins the likeliest of them, in place. Returns those rows."""
    unsure = np.flatnonzero(counts > 1)
    sure = np.where(counts == 1, positions, -1)
    # A mask or a slice keeps the order, so the right twin is the next one after the row before.
    ascending = (np.diff(sure[sure >= 0]) > 0).all()
    after = np.maximum.accumulate(sure)[unsure] if ascending else np.full(len(unsure), -1)
    first, counts = first[unsure], counts[unsure]
    low, high = first.copy(), first + counts
    while (low < high).any():  # A binary search among each row's twins, for all rows at once.
        middle = (low + high) // 2
        earlier = (order.take(middle, mode="clip") <= after) & (low < high)
        low, high = np.where(earlier, middle + 1, low), np.where(earlier, high, middle)
    # Rows that would get the same twin take the following ones in turn.
    by_start = np.lexsort((low, first))
    starts = (low + first * np.int64(len(order) + 1))[by_start]
    turn = np.empty(len(unsure), np.int64)
    turn[by_start] = np.arange(len(unsure)) - starts.searchsorted(starts)
    positions[unsure] = order[first + (low - first + turn) % counts]
    return unsure


def _join(new: Sketch, old: Sketch, pairs: Pairs) -> Optional[Match]:
    columns = sorted(pairs)
    ours, theirs = joint_keys(new.keys[columns]), joint_keys(old.keys[[pairs[i] for i in columns]])
    order = np.argsort(theirs)
    ordered = theirs[order]
    twinned = ordered[1:] == ordered[:-1]
    our_order = np.argsort(ours)  # Looking keys up in order is several times quicker.
    first = np.empty(new.rows, np.int64)
    first[our_order] = ordered.searchsorted(ours[our_order])
    present = ordered.take(first, mode="clip") == ours
    found, complete = int(present.sum()), _is_complete(new, old, pairs)
    repeats = np.count_nonzero(np.append(twinned, False) | np.append(False, twinned)) / old.rows
    if not found or not _is_beyond_chance(new, old, pairs, ours, present, repeats):
        return None
    positions, unsure = np.where(present, order.take(first, mode="clip"), -1), None
    if repeats:
        order = np.argsort(theirs, kind="mergesort")  # Twins must stand in their own order.
        counts = ordered.searchsorted(ours, side="right") - first
        unsure = _resolve_twins(positions, first, counts, order)
    if found == new.rows and not complete:
        pairs = {**equal_columns(new, old, positions), **pairs}
        complete = _is_complete(new, old, pairs)
    return Match(
        positions, pairs, found, complete, unsure if unsure is not None and len(unsure) else None
    )


def _is_beyond_chance(
    new: Sketch, old: Sketch, pairs: Pairs, joint: Array, present: Array, repeats: float
) -> bool:
    keys, complete = _paired(new, pairs), _is_complete(new, old, pairs)
    if not present.all():
        # Part of the rows: either table may be the one that holds the other.
        distinct = count_distinct(joint[present])
        asked = min(count_distinct(joint), old.rows)
        ours_repeat = 1 - count_distinct(joint) / new.rows if new.rows > old.rows else 0
        bound = chance.chance_matches(max(repeats, ours_repeat), max(old.rows, new.rows), asked)
        is_particular = (complete and len(pairs) > 1) or _is_measured(keys[:, present])
        return distinct > bound and is_particular
    distinct = count_distinct(joint[: 4 * _ANCHOR_ROWS])
    if complete and (len(pairs) > 1 or old.width == 1):
        return bool(repeats**distinct < 1e-3 or (repeats < 0.1 and new.width == old.width))
    return repeats**distinct < 1e-6 and repeats < 0.9 and _is_measured(keys)


def _is_measured(keys: Array) -> bool:
    """Whether values alone, in any order, are too particular to recur in an unrelated table."""
    if len(_without_counters(keys)):
        return count_distinct(joint_keys(keys[:, :512])) >= chance.FEWEST_DISTINCT // 2
    # Counts and codes prove rows only together, and the most varied alone might be a row number.
    return len(keys) > 2 and chance.tells_rows_apart(keys[chance.by_variety(keys, len(keys))[1:]])


def by_content(new: Sketch, old: Sketch) -> Optional[Match]:
    """Find some or all of the new table's rows in the old one, in any order."""
    probe = new.keys[chance.by_variety(new.keys, _COLUMNS_TRIED)][:, spread_rows(new.rows, 1024)]
    if not are_among(probe, old.ordered).any():
        return None
    best, tried = None, []
    for pairing in (_pairs_by_layout, _pairs_by_values):
        pairs = pairing(new, old)
        for _ in range(2):
            if not pairs or pairs in tried:
                break
            tried.append(pairs)
            match = _join(new, old, pairs)
            if match and match.found == new.rows:
                return match
            if match and (best is None or match.found > best.found):
                best = match
            # A column may have been changed in some rows, as by filling gaps. Try without those.
            pairs = {
                i: j for i, j in pairs.items() if are_among(new.keys[i], np.sort(old.keys[j])).all()
            }
    return best


def after_sampling(new: Sketch, old: Sketch, chosen: Optional[Array]) -> Optional[Match]:
    """Which rows a sampler kept. It is known to have got `old`, so chance is no concern."""
    layout = _pairs_by_layout(new, old)
    ours, theirs = new.keys[list(layout)], old.keys[list(layout.values())]
    if layout and chosen is not None and np.array_equal(ours, theirs[:, chosen]):
        return Match(chosen, layout, new.rows, True)
    if layout and np.array_equal(ours[:, : old.rows], theirs):  # New rows are added at the end.
        positions = np.arange(new.rows)
        positions[old.rows :] = -1
        return Match(positions, layout, old.rows, True)
    return by_content(new, old)
