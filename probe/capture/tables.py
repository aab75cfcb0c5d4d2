"""Describes a data set without keeping its values."""

import contextlib
import hashlib
import re
from typing import Any, Optional

import numpy as np

from . import digests
from .indices import Pool, share
from .log import Array, Table
from .wording import shorten

# Dates that describe a row's subject rather than when it was observed.
_NO_TIME_AXIS = re.compile(r"(?i)birth|born|dob|sign_?up|regist|join|hire|expir|founded|built")


def count_rows(data: Any) -> int:
    shape = getattr(data, "shape", None)
    return int(shape[0]) if shape else len(data)


def ranks(values: Any) -> Array:
    """Each value's place among the distinct values: order and equality, and nothing else."""
    if hasattr(values, "factorize"):  # pandas also ranks time zones, categories and gaps.
        return np.asarray(values.factorize(sort=True)[0])
    array = np.asarray(values).ravel()
    return np.where(array != array, -1, np.unique(array, return_inverse=True)[1])  # NaN and NaT.


def _dates(data: Any) -> Optional[Array]:
    """The ranks of a frame's dates. Of several date columns, the best sorted gets the benefit."""
    if not hasattr(data, "iloc"):
        return None
    columns = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    if data.ndim == 2:
        names = enumerate(data.columns)
        columns += [data.iloc[:, at] for at, name in names if not _NO_TIME_AXIS.search(str(name))]
    dated = [ranks(c) for c in columns if str(c.dtype).startswith(("datetime", "period"))]
    return min(dated, key=lambda times: int((np.diff(times) < 0).sum()), default=None)


def _add_content(table: Table, pool: Pool, data: Any) -> None:
    cells = digests.as_table(data)
    table.columns = int(cells.shape[1])
    table.row_ids = row_ids = share(pool, digests.row_digests(cells), np.uint64)
    key = ("content", id(row_ids))
    if key not in pool:
        total = str(digests.unordered_total(row_ids)).encode()
        facts = {
            "digest": hashlib.sha256(row_ids.astype("<u8", copy=False).data).hexdigest()[:16],
            "unordered_digest": hashlib.sha256(total).hexdigest()[:16],
            "landmarks": digests.landmarks(cells),
            "telling_copies": digests.copies_are_telling(cells, row_ids),
        }
        pool[key] = (facts, row_ids)  # Holding the array keeps its id taken.
    vars(table).update(pool[key][0])


def _add_targets(table: Table, pool: Pool, y: Any, classify: bool) -> None:
    cells = digests.as_table(y)
    if classify and cells.shape[1] == 1:
        labels = np.asarray(cells).ravel()
        names = np.unique(labels)
        codes = np.searchsorted(names, labels)  # Far quicker than `return_inverse` for few names.
        table.class_names = [shorten(str(name)) for name in names]
    else:
        codes = digests.row_digests(cells).astype(np.int32)
    table.targets = share(pool, codes)


def describe_table(
    pool: Pool,
    data: Any,
    y: Any = None,
    groups: Any = None,
    *,
    classify: bool = False,
    dated: bool = False,
) -> Table:
    """Whatever cannot be read is left out, and the report then lists the checks it skipped."""
    table = Table(rows=count_rows(data))
    with contextlib.suppress(Exception):
        _add_content(table, pool, data)
    with contextlib.suppress(Exception):
        if y is not None and count_rows(y) == table.rows:
            _add_targets(table, pool, y, classify)
    with contextlib.suppress(Exception):
        codes = None if groups is None else ranks(groups)
        if codes is not None and len(codes) == table.rows:
            table.groups = share(pool, codes)
    with contextlib.suppress(Exception):
        times = _dates(data) if dated else None
        table.times = None if times is None else share(pool, times)
    return table
