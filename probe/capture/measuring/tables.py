"""Cuts, compares and puts together the copies of the program's tables."""

import sys
from typing import Any, Dict, List, Tuple

import numpy as np

from ..content.containers import library_of, read
from ..content.keys import weights
from ..log import Array, Table

_MOST_DENSE_CELLS = 1 << 24  # A larger sparse matrix is only ever compared and used as a whole.


class CannotReplay(Exception):
    """Its text is shown to the user and saved, so it holds nothing of the data."""


class RowIds:
    """Gives a row the same number in every table that holds it."""

    def __init__(self) -> None:
        self._ids: Dict[Table, Array] = {}
        self._next = 0

    def of(self, table: Table) -> Array:
        if table not in self._ids:
            ids = np.arange(self._next, self._next + table.rows)
            self._next += table.rows
            for origin, rows in reversed(table.origins):
                if rows is None:
                    ids = self.of(origin)
                else:
                    ids = np.where(rows.array >= 0, self.of(origin)[rows.array], ids)
            self._ids[table] = ids
        return self._ids[table]

    def find(self, table: Table, rows: Array, other: Table) -> Array:
        """Where these rows of `table` are in `other`, or -1."""
        # The observed cuts come first, since they also tell a sampler's copies of one row apart.
        above, positions = table, rows
        while above is not other and above.origins and positions.min() >= 0:
            above, cut = above.origins[0]
            positions = positions if cut is None else cut.array[positions]
        if above is other and positions.min() >= 0:
            return positions
        return first_places(self.of(table)[rows], self.of(other))


def first_places(wanted: Array, among: Array) -> Array:
    order = np.argsort(among, kind="mergesort")
    places = order.take(among[order].searchsorted(wanted), mode="clip")
    return np.where(among[places] == wanted, places, -1)


def take(data: Any, rows: Array) -> Any:
    library = library_of(data)
    if data is None:
        return None
    if library == "builtins":
        return [data[row] for row in rows]
    if library == "scipy":
        return data.tocsr()[rows]
    if hasattr(data, "iloc"):
        return data.iloc[rows].copy()
    return data.take(rows) if library == "pyarrow" else data[rows]


def is_sparse(data: Any) -> bool:
    return library_of(data) == "scipy"


def width_of(data: Any) -> int:
    return int(data.shape[1]) if is_sparse(data) else read(data).width


def _dense(data: Any) -> Array:
    array = np.asarray(data.toarray() if is_sparse(data) else data)
    return array.reshape(len(array), -1)


def shared_columns(data: Any, output: Any) -> Dict[int, int]:
    """For each column of `data` that equals one of `output`, which one."""
    if is_sparse(data) and is_sparse(output) and data.shape == output.shape:  # noqa: SIM102
        if not (data != output).nnz:
            return {at: at for at in range(data.shape[1])}
    signatures = []
    for each in (data, output):
        if is_sparse(each) and each.shape[0] * each.shape[1] > _MOST_DENSE_CELLS:
            return {}
        cells = read(_dense(each) if is_sparse(each) else each)
        signatures.append(cells.keys(np.arange(cells.width)).dot(weights(cells.rows)).tolist())
    ours, theirs = signatures
    if ours == theirs:
        return {at: at for at in range(len(ours))}
    # Columns can be equal to each other in a few rows. Each is paired with one of its own.
    places: Dict[int, List[int]] = {}
    for at, signature in enumerate(theirs):
        places.setdefault(signature, []).append(at)
    return {at: places[key].pop(0) for at, key in enumerate(ours) if places.get(key)}


def shaped_like(model: Any, data: Any) -> Any:
    """`data` in the kind of container that the program gave its next step."""
    if is_sparse(model) or library_of(model) == "builtins" or type(model) is type(data):
        return data
    array = _dense(data)
    if library_of(model) == "pandas" and model.ndim == 2 and model.shape[1] == array.shape[1]:
        index = model.index if len(model) == len(array) else None
        return sys.modules["pandas"].DataFrame(array, index, model.columns).infer_objects()
    if library_of(model) == "numpy":
        return array.astype(model.dtype) if model.dtype.kind == "f" else array
    return array


Replacement = Tuple[Dict[int, int], int, Any]  # Paired columns, the old width, and the new output.


def with_replaced(data: Any, replacements: List[Replacement]) -> Any:
    """`data`, with the columns that steps made taken from those steps' new outputs."""
    is_frame = library_of(data) == "pandas" and data.ndim == 2
    old = None if is_frame else _dense(data)
    columns: List[List[Any]] = [
        [data.iloc[:, at].values if old is None else old[:, at]] for at in range(width_of(data))
    ]
    for pairs, old_width, output in replacements:
        new = _dense(output)
        if new.shape[1] == old_width:
            for ours, theirs in pairs.items():
                columns[ours] = [new[:, theirs]]
        elif len(pairs) == old_width:
            for ours in pairs:
                columns[ours] = list(new.T) if ours == min(pairs) else []
        else:
            raise CannotReplay("the model gets some columns of a step, which now makes others")
    flat = [column for group in columns for column in group]
    if not is_frame:
        joined = np.column_stack(flat)
        return type(data.tocsr())(joined) if is_sparse(data) else joined
    frame = sys.modules["pandas"].DataFrame(dict(enumerate(flat)), data.index).infer_objects()
    if len(flat) == data.shape[1]:
        frame.columns = data.columns
    return frame
