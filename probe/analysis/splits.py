"""One train/test pair, and the ways of comparing two."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from probe.capture.log import Array


def digest_of(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _array_digest(rows: Array) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(rows, dtype="<i4").data).digest()


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


class Split:
    """Shared by every fit that got these arrays, so that each is digested and checked once."""

    def __init__(self, train: Array, test: Array) -> None:
        self.train = read_only(train)
        self.test = read_only(test)

    @cached_property
    def key(self) -> bytes:
        """Equal for the same rows in the same order, on any platform."""
        return digest_of(map(_array_digest, (self.train, self.test)))

    @cached_property
    def row_key(self) -> bytes:
        """Equal for the same rows in any order."""
        return digest_of(_array_digest(np.sort(side)) for side in (self.train, self.test))

    def through(self, mapping: Array | None) -> "Split":
        """The same split, counted in the rows of the data that `mapping` points into."""
        return self if mapping is None else Split(mapping[self.train], mapping[self.test])


def normalised(train: Array, test: Array, rows: int) -> Split | None:
    """With negative indices counted from the front, or None if an index is out of range."""
    sides = []
    for side in (train, test):
        lowest, highest = (side.min(), side.max()) if len(side) else (0, -1)
        if lowest < -rows or highest >= rows:
            return None
        sides.append(side % rows if lowest < 0 else side)
    return Split(*sides)


def ordered_key(folds: Iterable[Split]) -> tuple[bytes, ...]:
    return tuple(split.key for split in folds)


def unordered_key(folds: Iterable[Split]) -> tuple[bytes, ...]:
    return tuple(sorted(split.row_key for split in folds))


def mask_of(chosen: Array, size: int) -> Array:
    mask = np.zeros(size, dtype=bool)
    mask[chosen] = True
    return mask
