"""Turns whatever a splitter yields into 32-bit row numbers, and keeps each distinct array once."""

import zlib
from typing import Any, Dict, List, Optional, Tuple, cast

import numpy as np

from .log import Array, Rows
from .spilling import Spill

# Up to this length, hashing the bytes is quicker than several NumPy calls.
_SHORT = 1024
_BLOCK = 1 << 15  # Small enough to stay in the processor's cache.
# Unshuffled folds have two stretches, and leave-p-out one more than p. Decoding many is slow.
_MOST_STRETCHES = 8


def row_numbers(selector: Any, rows: int) -> Optional[Array]:
    """The rows that `selector` picks, or None if it is nothing that we understand."""
    if type(selector) is not np.ndarray:
        if isinstance(selector, slice):
            return np.arange(rows)[selector]
        if isinstance(selector, tuple) and len(selector) == 1 and np.ndim(selector[0]) == 1:
            selector = selector[0]  # As `np.where` returns it.
        selector = np.asarray(selector)
    if selector.ndim != 1:
        return None
    if selector.dtype.kind == "b":
        return np.flatnonzero(selector)
    if selector.dtype.kind not in "iu" and len(selector):
        return None
    return selector  # type: ignore[no-any-return]


def _holds(rows: Rows, array: Array) -> bool:
    """Block by block, in the processor's cache: twice as quick as `np.array_equal`."""
    content = cast(bytes, rows.stored.base)  # The pool's arrays are all made from bytes.
    return all(
        content.startswith(array[start : start + _BLOCK].astype(np.int32).data, start * 4)
        for start in range(0, len(array), _BLOCK)
    )


def _stretches(array: Array) -> Optional[Array]:
    """The start and stop of each ascending stretch, if there are few."""
    head = array[:64]  # Shuffled rows are turned away here, without reading them all.
    if np.count_nonzero(head[1:] - head[:-1] != 1) >= _MOST_STRETCHES:
        return None
    breaks = np.flatnonzero(array[1:] - array[:-1] != 1)
    if len(breaks) >= _MOST_STRETCHES:
        return None
    ends = np.empty((len(breaks) + 1, 2), dtype=np.int32)
    ends[0, 0], ends[1:, 0] = array[0], array[breaks + 1]
    ends[:-1, 1], ends[-1, 1] = array[breaks], array[-1]
    ends[:, 1] += 1
    return ends.ravel()


class Pool:
    def __init__(self) -> None:
        self._short: Dict[Tuple[bool, bytes], Rows] = {}
        self._long: Dict[Tuple[int, bytes], List[Rows]] = {}  # By length and a sample.
        self._spill = Spill()
        self._checksums: Dict[Rows, int] = {}

    def share(self, array: Array) -> Rows:
        """A copy of `array`, and the same object for the same content.

        Content is compared every time, because an array can be changed in place between two fits.
        """
        if len(array) <= _SHORT:
            return self._share_short(array, stretches=False)
        key = len(array), array[:: len(array) // 256].astype(np.int32).tobytes()
        for known in self._long.get(key, ()):
            if _holds(known, array):
                return known
        ends = _stretches(array)
        if ends is not None:
            return self._share_short(ends, stretches=True)
        content = array.astype(np.int32, copy=False).tobytes()
        rows = self._spill.keep(np.frombuffer(content, np.int32))
        self._long.setdefault(key, []).append(rows)
        return rows

    def _share_short(self, array: Array, stretches: bool) -> Rows:
        content = array.astype(np.int32).tobytes()
        rows = self._short.get((stretches, content))
        if rows is None:
            # Old NumPy refuses an empty buffer.
            stored = np.frombuffer(content or bytes(4), np.int32)[: len(array)]
            rows = self._short.setdefault((stretches, content), Rows(stored, stretches))
        return rows

    def checksum(self, rows: Rows) -> int:
        if rows not in self._checksums:
            self._checksums[rows] = checksum(rows.array)
        return self._checksums[rows]


def checksum(array: Array) -> int:
    """Lets a worker confirm which rows it received without sending them back."""
    return zlib.crc32(np.ascontiguousarray(array, dtype="<i4").data)
