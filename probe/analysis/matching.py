"""Works out which rows of one table another table holds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from probe.capture.log import Array, Table


class Match(NamedTuple):
    # Row i of the table is row `mapping[i]` of the reference. None: they are row for row the same.
    mapping: Array | None
    # Equal rows could have been paired otherwise, so their groups and times are not known.
    ambiguous: bool = False

    def take(self, column: Array) -> Array:
        return column if self.mapping is None else column[self.mapping]


def _same_targets(table: Table, reference: Table, match: Match) -> bool | None:
    """None if the targets say nothing."""
    if table.targets is None or reference.targets is None or not table.rows:
        return None
    ours, theirs = table.targets, match.take(reference.targets)
    if ours.min() == ours.max() and theirs.min() == theirs.max():
        return None
    if table.class_names is None and reference.class_names is None:
        return np.array_equal(ours, theirs)
    # Classes may have been encoded on the way, so compare how they partition the rows.
    classes, other = (ours, theirs) if table.class_names is not None else (theirs, ours)
    translation = np.zeros(int(classes.max()) + 1, dtype=other.dtype)
    translation[classes] = other
    present = translation[np.flatnonzero(np.bincount(classes))]
    return np.array_equal(translation[classes], other) and len(set(present)) == len(present)


def _by_content(table: Table, reference: Table) -> Match | None:
    """Pair the first copy of a row with the first in the reference, the second with the second."""
    if table.row_ids is None or reference.row_ids is None or not 0 < table.rows <= reference.rows:
        return None
    if table.row_ids[0] not in reference.row_ids:
        return None  # The usual case, and it needs no sorting.
    their_order = np.argsort(reference.row_ids, kind="stable")
    our_order = np.argsort(table.row_ids, kind="stable")
    theirs, ours = reference.row_ids[their_order], table.row_ids[our_order]
    first, end = np.searchsorted(theirs, ours), np.searchsorted(theirs, ours, side="right")
    places = first + np.arange(len(ours)) - np.searchsorted(ours, ours)
    if (places >= end).any():
        return None
    mapping = np.empty(table.rows, dtype=np.int32)
    mapping[our_order] = their_order[places]
    return Match(mapping, ambiguous=bool((end - first > 1).any()))


def locate(table: Table, reference: Table, parts: Iterable[Array | None] = (None,)) -> Match | None:
    """Find `table` in `reference`, first as one of the likely `parts` (None stands for all of it).

    Features are the best evidence. Where a transformer has changed them, the targets must agree.
    """
    sized = [
        Match(part)
        for part in parts
        if table.rows == (reference.rows if part is None else len(part))
    ]
    if table.row_ids is not None and reference.row_ids is not None:
        for match in sized:
            if np.array_equal(table.row_ids, match.take(reference.row_ids)):
                return match
    found = _by_content(table, reference)
    if found is not None and not (
        found.ambiguous and _same_targets(table, reference, found) is False
    ):
        return found
    return next((match for match in sized if _same_targets(table, reference, match)), None)
