"""Decides whether content that agrees could have agreed by chance."""

import math
import zlib

import numpy as np

from ..log import Array
from .keys import count_distinct, joint_keys, spread_rows

_SAMPLE_ROWS = 512  # Far more than any of these decisions needs.
# Fewer values than this also recur in unrelated tables, as ages, ratings or months do.
FEWEST_DISTINCT = 8


def is_counter(keys: Array) -> bool:
    """Whether a column's values are evenly spaced, as row numbers and ids are.

    Any two such columns share their values, whatever rows they belong to.
    """
    values = np.unique(keys[:_SAMPLE_ROWS].view(np.float32))
    steps = np.diff(values[np.isfinite(values)]).astype(np.float64)
    if len(steps) < 2:
        return True
    # The first rows of a shuffled counter leave gaps, but each is a whole number of steps.
    # A step under 0.0001 is the rounding of a measurement, and 0.01 allows for that of a key.
    multiples = steps / steps.min()
    return bool(steps.min() >= 1e-4 and np.abs(multiples - np.round(multiples)).max() < 1e-2)


def is_irregular(keys: Array) -> bool:
    """Whether the ups and downs of a column follow no pattern.

    A sorted or a periodic column has the same ones in any table.
    """
    values = keys[:_SAMPLE_ROWS].view(np.float32)
    moves = (values[1:] > values[:-1]).astype(np.int8) - (values[1:] < values[:-1])
    turns = int(np.count_nonzero(moves[1:] != moves[:-1]))
    # Compression finds any pattern. What it cannot remove is about 40 bits or more.
    return turns >= FEWEST_DISTINCT and len(zlib.compress(moves.tobytes())) >= 20 + turns // 16


def tells_rows_apart(keys: Array) -> bool:
    """Whether most rows differ in these columns, which are laid out as columns by rows."""
    sample = keys[:, spread_rows(keys.shape[1], _SAMPLE_ROWS // 4)]
    return 2 * count_distinct(joint_keys(sample)) > int(sample.shape[1])


def are_dummies_of_one_column(keys: Array) -> bool:
    """Whether most rows stand out in one column at most, however many columns there are."""
    sample = keys[:, spread_rows(keys.shape[1], _SAMPLE_ROWS // 4)]
    usual = np.sort(sample, axis=1)[:, [sample.shape[1] // 2]]
    return bool(np.median((sample != usual).sum(axis=0)) <= 1)


def by_variety(keys: Array, most: int) -> Array:
    """The places of the `most` columns with the most distinct values, best first."""
    ordered = np.sort(keys[:, spread_rows(keys.shape[1], _SAMPLE_ROWS // 4)], axis=1)
    return np.argsort(-(ordered[:, 1:] != ordered[:, :-1]).sum(axis=1), kind="mergesort")[:most]


def chance_matches(repeats: float, known: int, asked: int) -> float:
    """An upper bound on how many of `asked` other rows equal one of `known` rows by chance.

    A new row repeats a known one about as often as the known rows repeat each other, which is the
    share `repeats` (the Good-Turing estimate). The bound adds four standard deviations, and two
    rows for the stray copies that real data has.
    """
    variance = asked * repeats * (1 - repeats) * (1 + 2 * asked / known)
    return asked * repeats + 4 * math.sqrt(variance) + min(2, asked // 10)
