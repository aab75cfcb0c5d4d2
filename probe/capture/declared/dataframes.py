"""Reads a named column, or index level, of a pandas or a polars frame."""

from typing import Any, List, Tuple

import numpy as np

from ..content.containers import library_of
from ..log import Array


def is_frame(value: Any) -> bool:
    return library_of(value) in ("pandas", "polars") and hasattr(type(value), "columns")


def names_in(frame: Any) -> List[str]:
    """As text, since a command line cannot tell the column 0 from the column "0"."""
    levels = frame.index.names if library_of(frame) == "pandas" else ()
    return [str(name) for name in [*frame.columns, *levels] if name is not None]


def column_of(frame: Any, name: str) -> Any:
    if library_of(frame) == "polars":
        return frame.get_column(name)
    columns = [str(each) for each in frame.columns]
    if name in columns:
        return frame.iloc[:, columns.index(name)]
    return frame.index.get_level_values([str(each) for each in frame.index.names].index(name))


def copy_of(column: Any) -> Any:
    """It neither keeps the frame alive nor changes with it."""
    return column.clone() if library_of(column) == "polars" else column.copy(deep=True)


def factorized(column: Any) -> Tuple[Array, Array]:
    """The distinct values, and each row's place among them, which is -1 for a missing value."""
    if library_of(column) == "polars":
        if column.dtype.is_float():
            column = column.fill_nan(None)
        elif not column.dtype.is_numeric() and not column.dtype.is_temporal():
            column = column.cast(str)  # Categories have an order of their own.
        places = np.asarray(column.rank("dense").fill_null(0).to_numpy(), np.int64) - 1
        return column.drop_nulls().unique().sort().to_numpy(), places
    places, distinct = column.factorize()
    if hasattr(distinct, "categories"):
        distinct = distinct.categories[distinct.codes]
    if hasattr(distinct, "to_timestamp"):  # Periods.
        distinct = distinct.to_timestamp()
    if getattr(distinct, "tz", None) is not None:
        distinct = distinct.tz_convert(None)
    return np.asarray(distinct), np.asarray(places)
