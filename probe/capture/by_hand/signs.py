"""Tests for the exact signs that some statistics leave in a column, whatever library made it."""

from typing import Dict, List, Optional

import numpy as np

from ..content.chance import FEWEST_DISTINCT, is_counter
from ..content.keys import spread_rows
from ..log import Array

_ROUNDING = 2.0**-23  # Of a key, relative to its value.
# A sample of n random normal numbers has such a mean and deviation about once in 10^11 / n tries.
_STANDARD_TOLERANCE = 1e-6
_FEWEST_FILLED = 3  # Two equal numbers can be a duplicated row.
_FEWEST_AT_MEDIAN = 4  # Times as many rows as any other value has. Rounding gives smaller heaps.
_SAMPLE_ROWS = 512  # Enough to show repeats and a grid, and quick to sort.


def _is_symmetric(values: Array) -> bool:
    """The levels of a designed experiment are, which puts their mean at a round number."""
    ordered = np.sort(values)
    sums = ordered + ordered[::-1]
    return bool(np.ptp(sums) <= 1e-5 * np.ptp(ordered))


def _are_round(values: Array, decimals: int) -> bool:
    return bool((np.abs(values - values.round(decimals)) <= _ROUNDING * np.abs(values)).all())


def _is_standard_in_parts(values: Array) -> bool:
    """Runs or files that were each standardised by themselves are standard together, too."""
    counts = np.arange(1, len(values))
    sums, squares = np.cumsum(values)[:-1], np.cumsum(values * values)[:-1]
    slack = 4 * _STANDARD_TOLERANCE * counts
    return bool(((np.abs(sums) <= slack) & (np.abs(squares - counts) <= slack)).any())


def is_standardised(values: Array) -> bool:
    """Whether a column with a mean of 0 has a deviation of 1, by NumPy's formula or by polars'."""
    squares, rows = float(values.dot(values)), len(values)
    if min(abs(squares / rows - 1), abs(squares / (rows - 1) - 1)) > 2 * _STANDARD_TOLERANCE:
        return False
    if len(np.unique(values[spread_rows(rows, _SAMPLE_ROWS)])) < FEWEST_DISTINCT:
        return False  # The contrasts of a design can be scaled like this from the start.
    return not _is_symmetric(values) and not _is_standard_in_parts(values)


def centred_columns(means: Array) -> List[int]:
    return np.flatnonzero(np.abs(means) <= _STANDARD_TOLERANCE).tolist()


def columns_holding_their_mean(numbers: Array, means: Array) -> List[int]:
    """Filling the gaps with the mean leaves the mean as it was. `numbers` is columns by rows."""
    sample = numbers[:, spread_rows(numbers.shape[1], 8 * _SAMPLE_ROWS)]
    centres = means.astype(np.float32)[:, None]
    close = np.abs(sample - centres) <= np.float32(2 * _ROUNDING) * np.abs(centres)
    counts = close.sum(axis=1)
    return np.flatnonzero((counts >= _FEWEST_FILLED) & (counts < sample.shape[1])).tolist()


def rows_filled_with_mean(values: Array, mean: float) -> Optional[Array]:
    """None where the mean could as well be a value that was measured."""
    distances = np.abs(values - mean)
    filled = distances <= 2 * _ROUNDING * abs(mean)
    value, others = values[filled][:1], values[~filled]
    if not len(value) or len(others) < FEWEST_DISTINCT or _is_symmetric(values):
        return None
    # In a long column, the values near the mean are so close that some round to the same key.
    if np.count_nonzero(distances <= 1000 * _ROUNDING * abs(mean)) > 4 * filled.sum():
        return None
    sample = np.append([value], others[spread_rows(len(others), _SAMPLE_ROWS - 1)])
    # Counts, prices and pixels lie on a grid, and their mean does too now and then.
    decimals = [0, *(d for d in range(1, 7) if 10.0**-d > 16 * _ROUNDING * abs(mean))]
    if _are_round(value, 0) or any(_are_round(sample, each) for each in decimals):
        return None
    on_grid = is_counter(sample.astype(np.float32).view(np.uint32))
    steps = np.diff(np.unique(sample[1:]))
    is_between_steps = len(steps) and np.abs(sample[1:] - value).min() < 0.99 * steps.min()
    return None if on_grid and not is_between_steps else np.flatnonzero(filled)


def columns_with_a_spike(numbers: Array) -> List[int]:
    """The columns whose middle value is far commoner than its neighbours, as a filled-in one is."""
    sample = np.sort(numbers[:, spread_rows(numbers.shape[1], _SAMPLE_ROWS)], axis=1)
    middle = sample[:, sample.shape[1] // 2, None]
    repeats = (sample[:, 1:] == sample[:, :-1]).sum(axis=1)
    at_middle = (sample == middle).sum(axis=1)
    is_varied = 2 * (repeats - at_middle) < sample.shape[1] - at_middle
    return np.flatnonzero((at_middle >= _FEWEST_AT_MEDIAN) & is_varied).tolist()


def rows_filled_with_median(values: Array) -> Optional[Array]:
    """Gaps that are filled with the median leave just as many values below it as above it."""
    middle = np.median(values)
    filled, below, above = values == middle, (values < middle).sum(), (values > middle).sum()
    # A round number is more likely a constant that was typed in, or a zero that means "none".
    if below != above or below < FEWEST_DISTINCT or _are_round(np.array([middle]), 0):
        return None
    commonest = np.unique(values[~filled], return_counts=True)[1].max()
    if filled.sum() < _FEWEST_AT_MEDIAN * commonest or _is_symmetric(values):
        return None
    return np.flatnonzero(filled)


def extremes_of_unit_range(numbers: Array) -> Dict[int, Array]:
    """For each column that was scaled to run from 0 to 1, the two rows that set its range.

    Shares, pixels and clipped values reach 0 and 1 too, but in many rows. The powers of an even
    grid do so in one row each, but all in the same two.
    """
    likely = np.flatnonzero(numbers.min(axis=1) == 0)
    extremes = {}
    for at in likely[numbers[likely].max(axis=1) == 1].tolist():
        rows = np.flatnonzero((numbers[at] == 0) | (numbers[at] == 1))
        if len(rows) == 2:
            extremes[at] = rows
    return extremes if len({frozenset(rows.tolist()) for rows in extremes.values()}) > 1 else {}


def may_be_group_means(numbers: Array) -> List[int]:
    """The columns in which values that are not round come up again and again."""
    sample = np.sort(numbers[:, spread_rows(numbers.shape[1], _SAMPLE_ROWS)], axis=1)
    repeated = (sample[:, 1:] == sample[:, :-1]) & (sample[:, 1:] != np.floor(sample[:, 1:]))
    return np.flatnonzero(repeated.sum(axis=1) >= FEWEST_DISTINCT).tolist()


def is_target_mean(values: Array, target: Array) -> bool:
    """Whether each value is the mean of the targets of the rows that hold it."""
    slack = 4 * _ROUNDING * np.abs(target).max()
    if not abs(values.mean() - target.mean()) <= slack or np.abs(values - target).max() <= slack:
        return False
    distinct, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    # In a balanced design without noise, a factor's level is the mean of its rows as well.
    if sizes.min() == sizes.max() or _are_round(distinct, 2):
        return False
    return bool(np.abs(np.bincount(groups, target) / sizes - distinct).max() <= slack)
