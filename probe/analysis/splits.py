"""One train/test pair, and the ways of comparing two."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from probe.analysis.rows import Selection, as_array
from probe.capture.log import Array, Rows, extremes


def digest_of(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _array_digest(rows: Array) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(rows, dtype="<i4").data).digest()


def _read_only(rows: Selection) -> Selection:
    if not isinstance(rows, Rows):
        rows.flags.writeable = False
    return rows


class Split:
    """Shared by every fit that got these arrays, so that each is digested and checked once."""

    def __init__(self, train: Selection, test: Selection, unsure: Array | None = None) -> None:
        self.sides = _read_only(train), _read_only(test)
        self.unsure = unsure  # Rows on either side that may have been taken for their twins.

    @property
    def train(self) -> Array:
        return as_array(self.sides[0])

    @property
    def test(self) -> Array:
        return as_array(self.sides[1])

    @cached_property
    def key(self) -> bytes:
        """Equal for the same rows in the same order, on any platform."""
        return digest_of(map(_array_digest, (self.train, self.test)))

    @cached_property
    def row_key(self) -> bytes:
        """Equal for the same rows in any order."""
        return digest_of(_array_digest(np.sort(side)) for side in (self.train, self.test))

    def through(self, mapping: Selection | None) -> "Split":
        """The same split, counted in the rows of the data that `mapping` points into."""
        if mapping is None:
            return self
        positions = as_array(mapping)
        return Split(positions[self.train], positions[self.test])


def normalised(side: Rows, rows: int) -> Selection | None:
    """With negative indices counted from the front, or None if an index is out of range."""
    if not len(side):
        return side
    lowest, highest = extremes(side.stored)
    highest -= side.stretches
    if lowest < -rows or highest >= rows:
        return None
    return side.array % rows if lowest < 0 else side


def ordered_key(folds: Iterable[Split]) -> tuple[bytes, ...]:
    return tuple(split.key for split in folds)


def unordered_key(folds: Iterable[Split]) -> tuple[bytes, ...]:
    return tuple(sorted(split.row_key for split in folds))
