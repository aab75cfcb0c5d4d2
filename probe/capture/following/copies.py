"""Finds the rows of a table that are copies of each other, and not just equal by chance."""

from typing import Any, Optional

import numpy as np

from ..content import chance
from ..content.containers import Cells, read
from ..content.keys import count_distinct, joint_keys, scrambled, spread_rows, weights
from ..content.sketches import Sketch
from ..log import Array

_MOST_ROWS = 20000  # Judging chance needs no more, and reads every column of them.
_MOST_COLUMNS = 256  # Rows that agree in so many, spread over the table, agree in the rest.
# In fewer distinct rows than this, or than a tenth of all, repeats are how the data is.
_FEWEST_DISTINCT = 30


def _variety(keys: Array) -> float:
    """The number of equally likely values that would coincide as often as these do."""
    shares = np.unique(keys, return_counts=True)[1] / len(keys)
    return float(1 / shares.dot(shares))


def _is_long_text(data: Any) -> bool:
    """Short texts, such as "thanks", repeat naturally."""
    lengths = sorted(len(cell) if isinstance(cell, str) else 0 for cell in np.ravel(data[:1000]))
    return lengths[len(lengths) // 10] >= 30  # Nine in ten are at least a short sentence.


def _are_telling(keys: Array, thinned: int) -> bool:
    """Rows that coincide by chance come with many more that nearly do, in data of few values.

    `keys` holds one in `thinned` of the distinct rows, with all their copies.
    """
    joint = joint_keys(keys)
    _, first, counts = np.unique(joint, return_index=True, return_counts=True)
    originals, half = keys[:, first], len(keys) // 2
    # If neither half of the columns tells most rows apart, all of them may well fail by chance.
    if max(count_distinct(joint_keys(part)) for part in (originals[:half], originals[half:])) < (
        0.7 * len(first)
    ):
        return False
    # Rows that differ in one column alone are near misses. Real copies come without them.
    for place in chance.by_variety(originals, 3):
        without = joint[first] - originals[place] * weights(len(keys))[place : place + 1]
        if (len(first) - count_distinct(without)) * thinned > np.count_nonzero(counts > 1):
            return False
    # Up to 16 runs of neighbouring columns: the product of their variety bounds the data's.
    runs = np.array_split(originals, min(16, len(keys)))
    # With a hundred possible rows for each real one, under 1% coincide by chance.
    possible_rows = sum(np.log(_variety(joint_keys(run))) for run in runs)
    return bool(possible_rows >= np.log(100 * len(joint) * thinned))


def _all_keys(cells: Cells, sketch: Sketch, rows: Array) -> Array:
    if sketch.whole or cells.sparse:
        return sketch.keys[:, rows]
    return cells.keys(spread_rows(cells.width, _MOST_COLUMNS), rows)


def find_copies(data: Any, sketch: Sketch, joint: Array) -> Optional[Array]:
    """A number for each row that is equal for equal rows. None if no copy means anything.

    `joint` has the joint key of each row of the sketch, and is overwritten.
    """
    distinct = count_distinct(joint)
    if distinct == sketch.rows or distinct < max(_FEWEST_DISTINCT, sketch.rows // 10):
        return None
    cells = read(data)
    _, numbers, counts = np.unique(joint, return_inverse=True, return_counts=True)
    if not sketch.whole:  # The kept columns agree, but the others may not.
        twins = np.flatnonzero(counts[numbers] > 1)
        for part in np.array_split(twins, len(twins) // _MOST_ROWS + 1):
            joint[part] = joint_keys(_all_keys(cells, sketch, part))
        numbers = np.unique(joint, return_inverse=True)[1]
        if numbers.max() + 1 == sketch.rows:
            return None
    if sketch.width == 1:
        return numbers if _is_long_text(data) else None
    thinned = sketch.rows // _MOST_ROWS + 1
    sample = np.flatnonzero(scrambled(joint) % np.uint64(thinned) == 0)
    return numbers if _are_telling(_all_keys(cells, sketch, sample), thinned) else None
