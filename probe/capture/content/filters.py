"""A Bloom filter with one hash: it rules a key out several times faster than a binary search."""

from typing import Optional

import numpy as np

from ..log import Array

_SLOT_BITS = 19  # One bit for each slot makes 64 KB.
_FEWEST_KEYS = 128  # Fewer are searched in less time than a filter takes to make.
_MOST_KEYS = 1 << 15  # With more, over 6% of all other keys would pass.


def _slots(keys: Array) -> Array:
    mixed: Array = keys.ravel() * np.uint32(0x9E3779B1)
    return (mixed >> np.uint32(32 - _SLOT_BITS)).astype(np.intp)


def key_filter(keys: Array) -> Optional[Array]:
    """None where a filter would be of no use."""
    if not _FEWEST_KEYS <= keys.size <= _MOST_KEYS:
        return None
    taken = np.zeros(1 << _SLOT_BITS, dtype=bool)
    taken[_slots(keys)] = True
    return np.packbits(taken)


class Query:
    """Some keys, made ready to be held against many filters."""

    def __init__(self, keys: Array) -> None:
        slots = _slots(keys)
        self._bytes, self._bits = slots >> 3, (128 >> (slots & 7)).astype(np.uint8)

    def passing(self, bits: Array) -> Array:
        """The flat places of all the keys that went into the filter, and of a few others."""
        passed: Array = (bits.take(self._bytes) & self._bits).astype(bool).nonzero()[0]
        return passed
