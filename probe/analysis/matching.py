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


def _by_features(table: Table, reference: Table, sized: list[Match]) -> Match | None:
    if table.row_ids is None or reference.row_ids is None:
        return None
    for match in sized:
        if np.array_equal(table.row_ids, match.take(reference.row_ids)):
            return match
    found = _by_content(table, reference)
    if found and found.ambiguous and _same_targets(table, reference, found) is False:
        return None
    return found


def locate(table: Table, reference: Table, parts: Iterable[Array | None] = (None,)) -> Match | None:
    """Find `table` in `reference`, first as one of the likely `parts` (None stands for all of it).

    Features are the best evidence. Where a transformer has changed them, the targets must agree.
    """
    sized = [Match(p) for p in parts if table.rows == (reference.rows if p is None else len(p))]
    by_targets = (match for match in sized if _same_targets(table, reference, match))
    return _by_features(table, reference, sized) or next(by_targets, None)


def _comes_in_blocks(targets: Array) -> bool:
    """Whether a run of equal targets is too long for chance, as after sorting or resampling."""
    starts = np.flatnonzero(np.diff(targets, prepend=targets[0] - 1))
    values, counts = np.unique(targets, return_counts=True)
    shares = counts[np.searchsorted(values, targets[starts])] / len(targets)
    chance = len(targets) * shares ** np.diff(starts, append=len(targets))
    return bool(chance.min() < 1e-3)


def prove_match(table: Table, reference: Table) -> Match | None:
    """A stricter `locate`, for evidence that a verdict rests on.

    A sampler returns other rows under the same sorted targets, so targets alone may not do.
    """
    row_for_row = Match(None)
    same_size = table.rows == reference.rows
    found = _by_features(table, reference, [row_for_row] if same_size else [])
    if found or not same_size:
        return found
    readable = table.row_ids is not None and reference.row_ids is not None
    if (
        readable
        and table.columns == reference.columns
        and np.any(table.row_ids == reference.row_ids)
    ):
        return None  # Some rows were left as they were, so the others may have been replaced.
    targets_agree = _same_targets(table, reference, row_for_row)
    if targets_agree is False:
        return None
    if not set(table.landmarks or ()).isdisjoint(reference.landmarks or ()):
        return row_for_row
    telling = targets_agree and table.targets is not None and not _comes_in_blocks(table.targets)
    return row_for_row if telling else None
