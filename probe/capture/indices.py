"""Turns whatever a splitter yields into 32-bit row numbers, and keeps each distinct array once."""

import zlib
from typing import Any, Dict, List, Optional, Tuple

import numpy as np

from .log import Array

Pool = Dict[Any, Any]

# Up to this length, hashing the bytes is quicker than several NumPy calls.
_SHORT = 4096
_BLOCK = 1 << 15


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


def _holds(content: bytes, array: Array, dtype: Any) -> bool:
    """Block by block, in the processor's cache: twice as quick as `np.array_equal`."""
    width = len(content) // len(array)
    return all(
        content.startswith(array[start : start + _BLOCK].astype(dtype).data, start * width)
        for start in range(0, len(array), _BLOCK)
    )


def share(pool: Pool, array: Array, dtype: Any = np.int32) -> Array:
    """A read-only copy of `array`, the same object for the same content.

    Content is compared every time, because an array can be changed in place between two fits.
    """
    if len(array) <= _SHORT:
        content = array.astype(dtype).tobytes()
        kept: Optional[Array] = pool.get((dtype, content))
        if kept is None:
            # Old NumPy refuses an empty buffer.
            kept = pool[dtype, content] = np.frombuffer(content or bytes(8), dtype)[: len(array)]
        return kept
    sample = array[:: len(array) // 256].astype(dtype).tobytes()
    alike: List[Tuple[bytes, Array]] = pool.setdefault((dtype, len(array), sample), [])
    for content, known in alike:
        if _holds(content, array, dtype):
            return known
    content = array.astype(dtype, copy=False).tobytes()
    copy: Array = np.frombuffer(content, dtype)
    alike.append((content, copy))
    return copy


def checksum(array: Array) -> int:
    """Lets a worker confirm which rows it received without sending them back."""
    return zlib.crc32(np.ascontiguousarray(array, dtype="<i4").data)


def shared_checksum(pool: Pool, shared: Array) -> int:
    key = ("checksum", id(shared))
    if key not in pool:
        pool[key] = (checksum(shared), shared)  # Holding the array keeps its id taken.
    return int(pool[key][0])
