"""One 32-bit key for each cell, equal for equal values in any container and of any type.

The key of a number is the number itself as a `float32`. So it survives a cast, and keeps its order.
"""

import datetime
import decimal
import functools
import zlib
from typing import Any, List

import numpy as np

from ..log import Array

MISSING = int(np.array([np.nan], np.float32).view(np.uint32)[0])
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which mixes bits well.
_HALF = np.uint64(32)
# Clearing the top bit of the exponent keeps a hash from reading as NaN or infinity.
_FINITE = 0xBFFFFFFF
_ROWS_PER_CHUNK = 4096  # So many rows of a narrow table stay in the processor's cache.
_LARGEST_EXACT = 2.0**24  # Above this, a `float32` cannot tell neighbouring integers apart.
_NUMBERS = (bool, int, float, np.number, np.bool_, decimal.Decimal)
_DATES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_weights = np.zeros(0, np.uint64)


class Unreadable(Exception):
    """Reading this could compute it, use it up, or run the user's code."""


def scrambled(bits: Array) -> Array:
    """Spreads 64-bit integers evenly over their range."""
    mixed: Array = (bits ^ (bits >> _HALF)) * _ODD
    mixed ^= mixed >> _HALF
    return mixed


def weights(count: int) -> Array:
    """Fixed odd multipliers. A sum of keys times these is a hash of the keys in their order."""
    global _weights
    known = _weights
    if len(known) < count:
        known = scrambled(scrambled(np.arange(1, count + 1, dtype=np.uint64) * _ODD)) | np.uint64(1)
        if count <= 1 << 16:  # A longer one is rare, and not worth its memory.
            _weights = known
    return known[:count]


def hashed(bits: Array) -> Array:
    """Keys for 64-bit integers that are no quantities."""
    keys: Array = (scrambled(scrambled(bits)) >> _HALF).astype(np.uint32) & np.uint32(_FINITE)
    return keys


def number_keys(values: Array) -> Array:
    floats = np.empty(values.shape, np.float32)
    if values.ndim == 2 and values.shape[1] > _ROWS_PER_CHUNK:
        # Columns of a row-major table share their cache lines, so they are read together.
        for start in range(0, values.shape[1], _ROWS_PER_CHUNK):
            chunk = slice(start, start + _ROWS_PER_CHUNK)
            floats[:, chunk] = values[:, chunk]
    else:
        floats[...] = values
    floats += np.float32(0)  # Makes -0.0 equal to 0.0.
    keys = floats.view(np.uint32)
    if floats.size and not max(floats.max(), -floats.min()) < _LARGEST_EXACT:  # Also true of NaN.
        keys[floats != floats] = MISSING
        large = np.abs(floats) >= _LARGEST_EXACT
        exact = values[large]
        # Ids and timestamps would merge with their neighbours, so they are hashed.
        rounded = (exact == np.floor(exact)) & (exact != floats[large].astype(exact.dtype))
        large[large] = rounded
        keys[large] = hashed(exact[rounded].astype(np.int64).view(np.uint64))
    return keys


def text_key(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass")) & _FINITE


def _as_text(cell: Any, depth: int = 0) -> str:
    """Text that stands for a cell of a plain type. No method of any other type is called."""
    kind = type(cell)
    if cell is None or issubclass(kind, (str, bytes, *_NUMBERS, *_DATES)):
        return str(cell)
    if kind is np.ndarray and not cell.dtype.hasobject:
        spread = cell.flat[:: max(1, cell.size // 509)]  # Some pixels tell two images apart.
        return f"{cell.shape} {zlib.crc32(spread.tobytes())}"
    if depth < 3 and issubclass(kind, dict):
        return _as_text(list(dict.items(cell)), depth)
    if depth < 3 and kind in (list, tuple):
        return "|".join([_as_text(item, depth + 1) for item in cell])
    if kind.__module__.startswith(("pathlib", "uuid", "pandas._libs")):
        return str(cell)
    raise Unreadable(f"its items are of type {kind.__name__}")


def object_keys(cells: List[Any]) -> Array:
    kinds = set(map(type, cells))
    if kinds == {str}:
        distinct = {text: text_key(text) for text in set(cells)}
        return np.fromiter(map(distinct.__getitem__, cells), np.uint32, len(cells))
    numeric = {kind for kind in kinds if issubclass(kind, _NUMBERS)}
    gaps = {kind for kind in kinds if kind.__name__ in ("NoneType", "NAType", "NaTType")}
    keys = number_keys(np.array([c if type(c) in numeric else np.nan for c in cells], np.float64))
    others = kinds - numeric - gaps
    if others:
        places = [place for place, cell in enumerate(cells) if type(cell) in others]
        keys[places] = [text_key(_as_text(cells[place])) for place in places]
    return keys


def array_keys(values: Array) -> Array:
    """Keys in the shape of `values`."""
    kind = values.dtype.kind
    if kind in "biuf":
        return number_keys(values)
    if kind in "mM":
        return hashed(values.astype(kind + "8[ns]").view(np.uint64))
    return object_keys(values.ravel().tolist()).reshape(values.shape)


def joint_keys(keys: Array) -> Array:
    """One 64-bit key for each row, from keys that are laid out as columns by rows."""
    factors = weights(len(keys))
    if keys.size <= 1 << 16:  # `dot` first copies all the keys into 64 bits.
        return np.asarray(factors.dot(keys))
    joint: Array = keys[0] * factors[:1]
    for place in range(1, len(keys)):
        joint += keys[place] * factors[place : place + 1]
    return joint


def count_distinct(keys: Array) -> int:
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + min(1, len(keys))


def are_among(keys: Array, ordered: Array) -> Array:
    """`np.isin`, for a second array that is sorted already."""
    found: Array = ordered.take(ordered.searchsorted(keys), mode="clip") == keys
    return found


@functools.lru_cache(maxsize=256)
def spread_rows(rows: int, most: int) -> Array:
    """Up to `most` row numbers, evenly spread. The result is shared, and must not be changed."""
    return np.arange(rows) if rows <= most else np.arange(most) * (rows - 1) // (most - 1)
