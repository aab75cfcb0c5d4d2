"""One 64-bit digest per row, equal for equal rows in an array, a data frame or a sparse matrix."""

import functools
import hashlib
import numbers
import struct
from typing import Any, Iterator, List, Optional

import numpy as np

from .log import Array

_CELLS_PER_CHUNK = 1 << 15  # Small enough to stay in the processor's cache.
_ODD = np.uint64(0x9E3779B97F4A7C15)
_MOST_LANDMARKS = 32
_HALF = np.uint64(32)


def _scramble(bits: Array) -> Array:
    """In place. Zero stays zero, which lets a sparse matrix skip its empty cells."""
    bits ^= bits >> _HALF
    bits *= _ODD
    bits ^= bits >> _HALF
    return bits


@functools.lru_cache(maxsize=8)
def _column_weights(columns: int) -> Array:
    seeds = np.arange(1, columns + 1, dtype=np.uint64) * _ODD
    return _scramble(_scramble(seeds)) | np.uint64(1)


def _number_bits(values: Array) -> Array:
    floats: Array = np.add(values, 0.0, dtype=np.float64)  # Adding makes -0.0 equal to 0.0.
    bits = floats.view(np.uint64)
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8:
        too_large = np.abs(floats) >= 2.0**53  # Rounding would make neighbouring ids equal.
        bits[too_large] = values[too_large].astype(np.uint64)
    return bits


def _object_bits(value: Any) -> int:
    if type(value) is not str and isinstance(value, (numbers.Real, np.bool_)):
        return int(struct.unpack("<Q", struct.pack("<d", float(value) + 0.0))[0])
    text = str(value)
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def _cell_bits(values: Array) -> Array:
    kind = values.dtype.kind
    if kind in "biuf":
        return _number_bits(values)
    if kind in "mM":
        return values.astype(kind + "8[ns]").view(np.uint64)
    cells = values.ravel().tolist()
    distinct = {cell: _object_bits(cell) for cell in set(cells)}
    bits = np.fromiter(map(distinct.__getitem__, cells), np.uint64, len(cells))
    return bits.reshape(values.shape)


def _series_bits(series: Any) -> Array:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
        return _cell_bits(series.values)
    codes, distinct = series.factorize()
    missing = _number_bits(np.array([np.nan]))  # Its code is -1, so it goes last.
    bits: Array = np.concatenate([_cell_bits(np.asarray(distinct, dtype=object)), missing])[codes]
    return bits


def as_table(data: Any) -> Any:
    """`data` as a pandas frame, a CSR matrix or a 2-D array. Lazy containers are left unread."""
    library = type(data).__module__.split(".")[0]
    if hasattr(data, "tocsr"):
        return data.tocsr()
    if hasattr(data, "iloc") and not hasattr(type(data), "compute"):
        frame = data.to_frame() if data.ndim == 1 else data
        kinds = set(frame.dtypes)
        only = kinds.pop() if len(kinds) == 1 else None
        return frame.values if isinstance(only, np.dtype) and only.kind in "biuf" else frame
    if isinstance(data, (list, tuple, range)):
        # As objects, so that ragged rows raise no warning and text is not padded to one width.
        data = np.array(data, dtype=object)
    elif not isinstance(data, np.ndarray) and library not in ("pandas", "polars", "pyarrow"):
        raise TypeError("reading this container could compute or consume it")
    array = np.asarray(data)
    return array.reshape(len(array), -1)


def _row_blocks(rows: int, cells: int) -> Iterator[slice]:
    step = max(1, _CELLS_PER_CHUNK * rows // max(1, cells))
    return (slice(start, start + step) for start in range(0, rows, step))


def row_digests(table: Any, columns: Optional[slice] = None) -> Array:
    """Digests of the rows of a result of `as_table`, over all columns or some."""
    columns = columns or slice(None)
    weights = _column_weights(table.shape[1])
    digests = np.zeros(table.shape[0], dtype=np.uint64)
    if hasattr(table, "indptr"):
        chosen = np.zeros_like(weights)
        chosen[columns] = weights[columns]
        for rows in _row_blocks(len(digests), len(table.data)):
            edges = table.indptr[rows.start : rows.stop + 1]
            cells = slice(edges[0], edges[-1])
            terms = _scramble(_cell_bits(table.data[cells])) * chosen[table.indices[cells]]
            totals = np.concatenate([np.zeros(1, dtype=np.uint64), np.cumsum(terms)])
            digests[rows] = np.diff(totals[edges - edges[0]])
    elif hasattr(table, "iloc"):
        for position in range(table.shape[1])[columns]:
            digests += _scramble(_series_bits(table.iloc[:, position])) * weights[position]
    else:
        for rows in _row_blocks(len(digests), table.size):
            digests[rows] = _scramble(_cell_bits(table[rows, columns])).dot(weights[columns])
    return digests


def unordered_total(digests: Array) -> int:
    """The same for the same rows in any order."""
    blocks = _row_blocks(len(digests), len(digests))
    return sum(int(_scramble(digests[rows].copy()).sum()) for rows in blocks) % 2**64


def landmarks(table: Any) -> List[int]:
    """Digests of a few columns, over rows spread through the data.

    Two tables that share one have the same rows in the same order, whatever other columns they
    have. A column of few values could repeat by chance, and is left out.
    """
    rows = np.linspace(0, table.shape[0] - 1, min(64, table.shape[0])).astype(int)
    if hasattr(table, "iloc"):
        sample = np.asarray(table.iloc[rows, :_MOST_LANDMARKS], dtype=object)
    elif hasattr(table, "indptr"):
        sample = table[rows][:, :_MOST_LANDMARKS].toarray()
    else:
        sample = table[rows, :_MOST_LANDMARKS]
    bits = _scramble(_cell_bits(sample))
    ordered = np.sort(bits, axis=0)
    varied = (ordered[1:] != ordered[:-1]).sum(axis=0) >= 10
    return [int(digest) >> 24 for digest in _column_weights(len(rows)).dot(bits)[varied]]


def _variety(digests: Array) -> float:
    """The number of equally likely values that would coincide as often as these do."""
    shares = np.unique(digests, return_counts=True)[1] / len(digests)
    return float(1 / shares.dot(shares))


def count_distinct(digests: Array) -> int:
    ordered = np.sort(digests)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + min(1, len(digests))


def copies_are_telling(table: Any, digests: Array) -> bool:
    """Whether the data has equal rows, and is too varied for them to be equal by chance.

    Rows that coincide by chance come with many more that nearly do, and in data of few values.
    """
    rows, columns = table.shape
    distinct = count_distinct(digests)
    if distinct == rows or distinct < max(30, rows // 10):
        return False
    halves: List[slice] = [slice(0, columns // 2), slice(columns // 2, None)]
    if max(count_distinct(row_digests(table, half)) for half in halves) < 0.7 * distinct:
        return False
    if columns == 1:
        return _is_long_text(table)
    # Up to 16 runs of neighbouring columns: the product of their variety bounds the data's.
    edges = sorted({columns * part // 16 for part in range(17)})
    originals = np.unique(digests, return_index=True)[1]
    possible_rows = 1.0
    for start, stop in zip(edges, edges[1:]):
        possible_rows *= _variety(row_digests(table, slice(start, stop))[originals])
        if possible_rows >= 100 * rows:
            return True
    return False


def _is_long_text(column: Any) -> bool:
    cells = np.asarray(column).ravel()[:1000].tolist() if not hasattr(column, "indptr") else [0]
    lengths = sorted(len(cell) if isinstance(cell, str) else 0 for cell in cells)
    return lengths[len(lengths) // 10] >= 30
