"""Finds the rows of a new table in an earlier one by their content alone, in any order."""

from typing import Any, List, Optional, Tuple

import numpy as np

from ..log import Array
from . import chance
from .filters import Query
from .keys import are_among, count_distinct, joint_keys, spread_rows, weights
from .matching import (
    COLUMNS_TRIED,
    Match,
    Pairs,
    equal_columns,
    is_complete,
    paired,
    without_counters,
)
from .sketches import Sketch

_ANCHOR_ROWS = 128  # A sample of the new table, enough to show which columns belong together.
_FEWEST_MEASURED = chance.FEWEST_DISTINCT // 2  # Measurements recur less easily than counts.
# An overlap of one row in a hundred will most likely show in a sample of this size.
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 192, 6
_SAMPLE_ROWS_OF_ALL = 12  # Where a table is of use only if it holds every row, a few will do.
_ROWS_TRIED_FIRST = 4096  # If chance explains the matches among these, the rest are not looked up.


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
    their_sample = ordered_columns[:, spread_rows(old.rows, 4 * _ANCHOR_ROWS)]
    options: List[Tuple[float, int, int, int]] = []
    for i in chance.by_variety(sample, COLUMNS_TRIED).tolist():
        values = np.unique(sample[i])
        hits = are_among(their_sample, values).sum(axis=1)
        # Each costs a search, so of a wide table only the three likeliest are tried.
        for j in np.argsort(-hits, kind="mergesort")[: 8 if len(hits) <= 8 else 3].tolist():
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


def _ordered(joint: Array, bits: Any) -> Tuple[Array, Array]:
    """The keys, shortened and sorted, and the row of each. Equal keys keep the order of their rows.

    The row number rides in the low bits, because a plain sort is far quicker than `argsort`.
    """
    packed = (joint >> bits << bits) | np.arange(len(joint), dtype=np.uint64)
    packed.sort()
    return packed >> bits, (packed & ((np.uint64(1) << bits) - np.uint64(1))).view(np.int64)


def _join(new: Sketch, old: Sketch, pairs: Pairs) -> Optional[Match]:
    """Look each new row up among the old ones, by its values in the paired columns."""
    columns = sorted(pairs)
    ours, theirs = joint_keys(new.keys[columns]), joint_keys(old.keys[[pairs[i] for i in columns]])
    bits = np.uint64(max(new.rows, old.rows).bit_length())
    ordered, order = _ordered(theirs, bits)
    twinned = np.flatnonzero(ordered[1:] == ordered[:-1])
    repeats = len(np.union1d(twinned, twinned + 1)) / old.rows if len(twinned) else 0.0
    if new.rows > _ROWS_TRIED_FIRST:
        sample = ours[spread_rows(new.rows, _ROWS_TRIED_FIRST)] >> bits
        # By chance, about the share `repeats` would be found. Twice that is worth a full search.
        if are_among(sample, ordered).mean() <= min(0.9, 2 * repeats):
            return None
    wanted, our_order = _ordered(ours, bits)  # Looking keys up in order is several times quicker.
    first = np.empty(new.rows, np.int64)
    first[our_order] = ordered.searchsorted(wanted)
    present = ordered.take(first, mode="clip") == ours >> bits
    found, complete = int(present.sum()), is_complete(new, old, pairs)
    if not found or not _is_beyond_chance(new, old, pairs, ours, present, repeats):
        return None
    positions, unsure = np.where(present, order.take(first, mode="clip"), -1), None
    if repeats:
        counts = present.astype(np.int64)
        several = np.flatnonzero(present & (ordered.take(first + 1, mode="clip") == ours >> bits))
        counts[several] = ordered.searchsorted(ours[several] >> bits, "right") - first[several]
        unsure = _resolve_twins(positions, first, counts, order)
    # Any one match may be chance if it rests on some columns only, or if rows repeat so often that
    # one of those that came from elsewhere is likely to have a twin here.
    if found < new.rows and (not complete or (new.rows - found) * repeats > 0.5):
        unsure = np.flatnonzero(present)
    elif not complete:
        pairs = {**equal_columns(new, old, positions), **pairs}
        complete = is_complete(new, old, pairs)
    return Match(
        positions, pairs, found, complete, unsure if unsure is not None and len(unsure) else None
    )


def _is_beyond_chance(
    new: Sketch, old: Sketch, pairs: Pairs, joint: Array, present: Array, repeats: float
) -> bool:
    """`present` says which rows were found, and `repeats` what share of old rows have a twin."""
    keys, complete = paired(new, pairs), is_complete(new, old, pairs)
    if not present.all():
        # Part of the rows: either table may be the one that holds the other.
        distinct = count_distinct(joint[present])
        asked = min(count_distinct(joint), old.rows)
        ours_repeat = 1 - count_distinct(joint) / new.rows if new.rows > old.rows else 0
        bound = chance.chance_matches(max(repeats, ours_repeat), max(old.rows, new.rows), asked)
        is_particular = (complete and len(pairs) > 1) or _is_measured(keys[:, present])
        return distinct > bound and is_particular
    distinct = count_distinct(joint[: 4 * _ANCHOR_ROWS])
    # `repeats**distinct` is the chance that unrelated rows would all be found. A match of only some
    # columns must be a thousand times less likely, since many choices of columns were tried.
    if complete and (len(pairs) > 1 or old.width == 1):
        return bool(repeats**distinct < 1e-3 or (repeats < 0.1 and new.width == old.width))
    return repeats**distinct < 1e-6 and repeats < 0.9 and _is_measured(keys)


def _is_measured(keys: Array) -> bool:
    """Whether values alone, in any order, are too particular to recur in an unrelated table."""
    if len(without_counters(keys)):
        return count_distinct(joint_keys(keys[:, : 4 * _ANCHOR_ROWS])) >= _FEWEST_MEASURED
    # Counts and codes prove rows only together, and the most varied alone might be a row number.
    if len(keys) <= 2 or chance.are_dummies_of_one_column(keys):
        return False
    return chance.tells_rows_apart(keys[chance.by_variety(keys, len(keys))[1:]])


def _has_all_values(theirs: Array, ours: Array) -> bool:
    ordered = np.sort(theirs)
    return bool(are_among(ours[:64], ordered).all() and are_among(np.sort(ours), ordered).all())


class Sample:
    """A few cells of a new table, to rule out quickly the tables that it has nothing to do with."""

    def __init__(self, new: Sketch, needs_all_rows: bool) -> None:
        rows = spread_rows(new.rows, _SAMPLE_ROWS_OF_ALL if needs_all_rows else _SAMPLE_ROWS)
        self._cells = new.keys.take(rows, axis=1)[chance.by_variety(new.keys, _SAMPLE_COLUMNS)]
        self._query = Query(self._cells)
        self._column_of, self._row_of = np.indices(self._cells.shape).reshape(2, -1)

    def _line_up(self, hits: Array, old: Sketch) -> bool:
        """Chance hits are scattered. Shared rows hit thrice along a row, or half down a column."""
        columns, rows = self._cells.shape
        along, down = min(3, columns), (rows + 1) // 2
        if old.whole:  # So few values of one column would prove nothing, and large tables have any.
            down = max(down, _FEWEST_MEASURED)
        if len(hits) >= along and max(np.bincount(self._row_of[hits]).tolist()) >= along:
            return True
        return len(hits) >= down and bool(np.bincount(self._column_of[hits]).max() >= down)

    def may_share_rows(self, old: Sketch) -> bool:
        bits = old.key_filter
        if bits is not None and not self._line_up(self._query.passing(bits), old):
            return False
        return self._line_up(np.flatnonzero(are_among(self._cells, old.ordered)), old)


def by_content(new: Sketch, old: Sketch) -> Optional[Match]:
    """Find some or all of the new table's rows in the old one, in any order."""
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
            # Fewer columns find more rows, but only by chance.
            if match and (best is None or (not best.complete and match.found > best.found)):
                best = match
            # A column may have been changed in some rows, as by filling gaps. Try without those.
            pairs = {i: j for i, j in pairs.items() if _has_all_values(old.keys[j], new.keys[i])}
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
