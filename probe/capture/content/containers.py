"""Reads columns out of arrays, sparse matrices, data frames and lists, without changing them."""

import itertools
from typing import Any, List, Optional

import numpy as np

from ..constructors import per_class
from ..log import Array
from .keys import (
    MISSING,
    Unreadable,
    array_keys,
    hashed,
    joint_keys,
    number_keys,
    object_keys,
    scrambled,
    spread_rows,
    weights,
)

_CELLS_PER_CHUNK = 1 << 16  # Small enough to stay in the processor's cache.
_FEW_CELLS = 1 << 16  # Up to here, copying a whole table costs less than picking columns from it.
_FEW_COLUMNS = 8  # Up to here, picking columns one by one costs less than copying their rows.
# Of a wider table, only this many columns are considered. It covers gene panels and small images.
_MOST_COLUMNS = 8192
_MOST_SPARSE_COLUMNS = 8  # Each one costs a pass over the whole matrix.


class Cells:
    """A two-dimensional NumPy array. Subclasses read other containers."""

    names: Optional[List[Any]] = None
    sparse = False

    def __init__(self, data: Any) -> None:
        self.data = data
        self.rows, self.width = int(data.shape[0]), int(data.shape[1])

    def usable_columns(self) -> Array:
        return spread_rows(self.width, _MOST_COLUMNS)

    def are_numbers(self, columns: Array) -> Array:
        return np.full(len(columns), self.data.dtype.kind in "biuf")

    def keys(self, columns: Array, rows: Any = slice(None)) -> Array:
        """The keys of some cells, laid out as columns by rows."""
        block = self.data[rows]
        if len(columns) == self.width:
            return array_keys(block.T)
        if columns[-1] - columns[0] == len(columns) - 1:  # They ascend, so these are neighbours.
            return array_keys(block[:, columns[0] : columns[-1] + 1].T)
        return array_keys(block[:, columns].T)

    def row_keys(self) -> Array:
        """One key for each whole row."""
        columns = self.usable_columns()
        step = max(4096, _CELLS_PER_CHUNK // len(columns))
        chunks = (slice(start, start + step) for start in range(0, self.rows, step))
        return np.concatenate([hashed(joint_keys(self.keys(columns, rows))) for rows in chunks])

    def index(self) -> Any:
        """The labels of the rows, if the container has any."""
        return None


class _ByColumn(Cells):
    """A container whose columns each have a type of their own."""

    def column_keys(self, column: int, rows: Any) -> Array:
        raise NotImplementedError

    def keys(self, columns: Array, rows: Any = slice(None)) -> Array:
        return np.array([self.column_keys(column, rows) for column in columns.tolist()])


class _Pandas(_ByColumn):
    def __init__(self, data: Any) -> None:
        self.data, self.rows = data, len(data)
        self.names = [data.name] if data.ndim == 1 else data.columns.tolist()
        self.width = len(self.names)
        self._types = [data.dtype] if data.ndim == 1 else _column_types(data)

    def are_numbers(self, columns: Array) -> Array:
        return np.array([getattr(self._types[column], "kind", "O") in "biuf" for column in columns])

    def keys(self, columns: Array, rows: Any = slice(None)) -> Array:
        only = self._types[0]
        uniform = isinstance(only, np.dtype) and only.kind in "biuf" and len(set(self._types)) == 1
        if uniform and self.width > 1 and self.rows * self.width <= _FEW_CELLS:
            return Cells(self.data.values).keys(columns, rows)
        if uniform and len(columns) > _FEW_COLUMNS:
            block = self.data if isinstance(rows, slice) and not rows.stop else self.data.iloc[rows]
            if len(columns) < self.width:
                block = block.iloc[:, columns]
            return number_keys(block.values.T)
        return super().keys(columns, rows)

    def column_keys(self, column: int, rows: Any) -> Array:
        series = self.data if self.data.ndim == 1 else self.data.iloc[:, column]
        plain = isinstance(series.dtype, np.dtype) or not hasattr(series, "array")
        return _pandas_keys((series.values if plain else series.array)[rows])

    def index(self) -> Any:
        return self.data.index


def _column_types(frame: Any) -> Any:
    """`frame.dtypes` wraps them in a series, which takes longer than reading a small frame."""
    get_types = getattr(vars(frame).get("_mgr"), "get_dtypes", None)
    return list(frame.dtypes if get_types is None else get_types())


def _pandas_keys(values: Any) -> Array:
    if isinstance(values, np.ndarray):
        return array_keys(values)
    if getattr(values.dtype, "kind", "O") in "biuf":  # Nullable, sparse or Arrow-backed numbers.
        return number_keys(values.to_numpy(dtype=np.float64, na_value=np.nan))
    if hasattr(values, "asi8"):  # Dates with a time zone, and periods.
        return hashed(values.asi8.view(np.uint64))
    if hasattr(values, "categories"):
        codes, distinct = values.codes, values.categories
    else:
        codes, distinct = values.factorize()
    # A missing value has the code -1, so its key goes last.
    keys: Array = np.append(array_keys(np.asarray(distinct)), np.uint32(MISSING))[codes]
    return keys


class _Polars(_ByColumn):
    def __init__(self, data: Any) -> None:
        self._columns = data.get_columns() if hasattr(data, "get_columns") else [data]
        self.names = [column.name for column in self._columns]
        self.rows, self.width = len(data), len(self._columns)

    def are_numbers(self, columns: Array) -> Array:
        return np.array([self._columns[column].dtype.is_numeric() for column in columns])

    def column_keys(self, column: int, rows: Any) -> Array:
        series = self._columns[column][rows]
        if series.dtype.is_numeric() or series.dtype.is_temporal():
            return array_keys(series.to_numpy())
        return object_keys(series.to_list())


class _Arrow(_ByColumn):
    def __init__(self, data: Any) -> None:
        self._columns, self.names = data.columns, data.column_names
        self.rows, self.width = data.num_rows, data.num_columns

    def are_numbers(self, columns: Array) -> Array:
        numeric = ("int", "uint", "float", "double")
        return np.array([str(self._columns[column].type).startswith(numeric) for column in columns])

    def column_keys(self, column: int, rows: Any) -> Array:
        values = self._columns[column]
        return array_keys(
            np.asarray(values[rows] if isinstance(rows, slice) else values.take(rows))
        )


class _Items(_ByColumn):
    """A list with one item for each row, such as a text, a dictionary or an image."""

    def __init__(self, data: Any) -> None:
        self.data, self.rows, self.width = data, len(data), 1

    def are_numbers(self, columns: Array) -> Array:
        return np.array([type(self.data[0]) in (int, float)])

    def column_keys(self, column: int, rows: Any) -> Array:
        items = self.data[rows] if isinstance(rows, slice) else [self.data[row] for row in rows]
        return object_keys(list(items))


class _Sparse(Cells):
    sparse = True

    def __init__(self, data: Any) -> None:
        super().__init__(data.tocsr())

    def usable_columns(self) -> Array:
        """The fullest columns, since nearly all of the others are zero in any one row."""
        entries = self.data.indices[: self.data.indptr[-1]]
        columns, counts = np.unique(entries[spread_rows(len(entries), 20000)], return_counts=True)
        fullest: Array = columns[np.argsort(-counts, kind="mergesort")[:_MOST_SPARSE_COLUMNS]]
        return np.sort(fullest) if len(fullest) else np.zeros(1, int)

    def keys(self, columns: Array, rows: Any = slice(None)) -> Array:
        matrix = self.data if isinstance(rows, slice) else self.data[rows]
        keys = np.zeros((len(columns), matrix.shape[0]), np.uint32)
        for place, column in enumerate(columns):
            entries = np.flatnonzero(matrix.indices == column)
            owners = matrix.indptr.searchsorted(entries, side="right") - 1
            keys[place, owners] = number_keys(matrix.data[entries])
        return keys

    def row_keys(self) -> Array:
        matrix, sums = self.data, np.zeros(self.rows, np.uint64)
        step = max(1, _CELLS_PER_CHUNK * self.rows // max(1, len(matrix.data)))
        for start in range(0, self.rows, step):
            edges = matrix.indptr[start : start + step + 1]
            entries = slice(edges[0], edges[-1])
            factors = scrambled((matrix.indices[entries].astype(np.uint64) + 1) * weights(1))
            totals = np.zeros(edges[-1] - edges[0] + 1, np.uint64)
            np.cumsum(number_keys(matrix.data[entries]) * factors, out=totals[1:])
            sums[start : start + step] = np.diff(totals[edges - edges[0]])
        return hashed(sums)


def library_of(data: Any) -> str:
    """The library whose table this is, also for a subclass. Empty for anything else."""
    return _library_of_class(type(data))


@per_class
def _library_of_class(cls: type) -> str:
    for base in cls.__mro__:
        package, name = base.__module__.partition(".")[0], base.__name__
        if (package, name) in _TABLE_CLASSES:
            return package
    return ""


_TABLE_CLASSES = {
    ("numpy", "ndarray"),
    ("scipy", "spmatrix"),
    ("scipy", "sparray"),
    ("pandas", "DataFrame"),
    ("pandas", "Series"),
    ("pandas", "Index"),
    ("polars", "DataFrame"),
    ("polars", "Series"),
    ("pyarrow", "Table"),
    ("builtins", "list"),
    ("builtins", "tuple"),
    ("builtins", "range"),
}


def _from_array(array: Array) -> Cells:
    if array.dtype.names or not array.ndim:
        raise Unreadable("it is no plain array")
    while array.ndim > 2 and not array.flags.c_contiguous:  # Flattening it would copy it.
        array = array[:, array.shape[1] // 2]
    return Cells(array.reshape(len(array), -1))


def _from_list(items: Any) -> Cells:
    kinds = set(map(type, items))
    if kinds <= {list, tuple} and len(set(map(len, items))) == 1:
        cells: List[Any] = list(itertools.chain.from_iterable(items))
        if all(issubclass(kind, (int, float, str, np.generic)) for kind in set(map(type, cells))):
            return Cells(np.array(cells, dtype=object).reshape(len(items), -1))
    elif kinds == {np.ndarray} and items[0].ndim == 1 and len({row.shape for row in items}) == 1:
        return Cells(np.array(items))
    return _Items(items)


def read(data: Any) -> Cells:
    """Raises `Unreadable` for a container that may be lazy, or that is empty."""
    library = library_of(data)
    if not library or (library == "builtins" and type(data) not in (list, tuple, range)):
        raise Unreadable(f"it is of type {type(data).__name__}")
    if not count_rows(data):
        raise Unreadable("it is empty")
    if library == "numpy" or (library == "pandas" and not hasattr(data, "iloc")):
        cells = _from_array(np.asarray(data))
    elif library == "scipy":
        small = data.shape[0] * data.shape[1] <= _FEW_CELLS
        cells = Cells(data.toarray()) if small else _Sparse(data)
    else:
        readers = {"pandas": _Pandas, "polars": _Polars, "pyarrow": _Arrow, "builtins": _from_list}
        cells = readers[library](data)
    if not cells.width:
        raise Unreadable("it has no columns")
    return cells


def count_rows(data: Any) -> Optional[int]:
    """None where even counting could compute the data."""
    if library_of(data) == "builtins":
        return len(data)
    shape = getattr(data, "shape", None)
    if isinstance(shape, tuple):
        return int(shape[0]) if shape and isinstance(shape[0], (int, np.integer)) else None
    return len(data) if hasattr(type(data), "__len__") else None
