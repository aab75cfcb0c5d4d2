"""Attaches targets, groups and times to a table, as numbers that give no value away."""

import contextlib
import hashlib
import zlib
from typing import Any, List, NamedTuple, Optional, Tuple

import numpy as np

from ..content.containers import count_rows, library_of, read
from ..content.keys import count_distinct, joint_keys, scrambled
from ..content.sketches import Sketch
from ..disclosure import shorten
from ..log import Array, Table, extremes
from ..pool import Pool
from ..tags import tag
from .copies import find_copies
from .known import Known

_MOST_TARGETS = 8  # Remembered for each source. A permutation test makes hundreds.
_MOST_CLASSES = 10000  # More are ids or measurements, and their names would fill the recording.
_BLOCK = 1 << 15  # Small enough to stay in the processor's cache.
_SIGN_BIT = -(2**31)
_ROWS_TAGGED = 32  # Enough to show a shuffled column, or that a target has many values.
_FEWEST_CELLS_DIGESTED = 8  # The digest of a smaller table could be found by trying values.


class Labels(NamedTuple):
    """What a call was given beside its features."""

    y: Any = None
    groups: Any = None
    # "named" for a classifier's classes. "unnamed" where the model only behaves like a classifier.
    classes: str = ""


def ranks(values: Any) -> Array:
    """Each value's place among the distinct values: order and equality, and nothing else."""
    if hasattr(values, "factorize"):  # pandas also ranks time zones, categories and gaps.
        return np.asarray(values.factorize(sort=True)[0])
    if library_of(values) == "polars":
        return np.asarray(values.rank("dense").fill_null(0).to_numpy(), np.int64) - 1
    array = np.asarray(values).ravel()
    return np.where(array != array, -1, np.unique(array, return_inverse=True)[1])  # NaN and NaT.


def _target_keys(y: Any) -> Array:
    cells = read(y)
    return cells.keys(np.arange(1))[0] if cells.width == 1 else cells.row_keys()


def keys_of_target(y: Any, known: Known) -> Optional[Array]:
    """None unless `y` can be read, and has a label for each row."""
    with contextlib.suppress(Exception):
        if y is not None and count_rows(y) == known.table.rows:
            return _target_keys(y)
    return None


def _is_same_target(ours: Array, theirs: Array) -> bool:
    """Classes may have been encoded on the way, so for them only the grouping of rows counts."""
    if np.array_equal(ours, theirs):
        return True
    classes, together = count_distinct(ours), count_distinct(joint_keys(np.array([ours, theirs])))
    return 2 * classes <= len(ours) and classes == count_distinct(theirs) == together


def _target_of(known: Known, keys: Array) -> str:
    """Names the target: the same name wherever the rows of one source get the same values."""
    source, rows = known.source, known.source_rows
    # Of a large source, every 2**shift-th row leaves over 8,000 to tell two targets apart.
    shift = max(0, source.rows.bit_length() - 14)
    usable = rows & np.int32(_SIGN_BIT | ((1 << shift) - 1)) == 0  # Rows from elsewhere are -1.
    if known.table.unsure is not None:
        usable[known.table.unsure.array] = False
    chosen = np.flatnonzero(usable)
    rows, keys, size = rows[chosen] >> shift, keys[chosen], (source.rows >> shift) + 1
    for name, values, given in source.targets:
        shared = given[rows]
        earlier = values[rows]
        if shared.all():
            if _is_same_target(keys, earlier):
                return str(name)
        elif _is_same_target(keys[shared], earlier[shared]):
            if np.array_equal(keys[shared], earlier[shared]):
                values[rows], given[rows] = keys, True
            return str(name)
    values, given = np.zeros(size, np.uint32), np.zeros(size, bool)
    values[rows], given[rows] = keys, True
    source.targets_seen += 1
    name = f"{source.id}/{source.targets_seen}"
    source.targets = [(name, values, given), *source.targets[: _MOST_TARGETS - 1]]
    return name


def _target_marks(keys: Array) -> Tuple[str, ...]:
    """Tags of four values, picked by their hash so that overlapping sets pick the same ones."""
    if len(set(keys[:_ROWS_TAGGED].tolist())) < 0.9 * _ROWS_TAGGED:
        return ()  # Unrelated targets of few values have them all in common.
    halves = scrambled(keys[:4096].astype(np.uint64)).view(np.uint32).reshape(-1, 2)
    return tuple(tag(end) for half in halves.T for end in extremes(half))


def _numbered(values: Array, keys: Array) -> Optional[Tuple[Array, Array]]:
    """Each row's place among the sorted labels, and those labels. None if there are too many."""
    if values.dtype.kind in "biu":
        lowest, highest = extremes(values)
        if lowest >= 0 and highest < _MOST_CLASSES:  # The usual case, which needs no sorting.
            numbers = values.astype(np.intp, copy=False)
            is_label = np.bincount(numbers) > 0
            return (is_label.cumsum() - 1)[numbers], np.flatnonzero(is_label).astype(values.dtype)
    distinct = np.unique(keys)
    if len(distinct) > _MOST_CLASSES:
        return None
    codes = distinct.searchsorted(keys)
    examples = np.empty(len(distinct), np.int64)
    examples[codes] = np.arange(len(codes))
    order = np.argsort(values[examples])
    return np.argsort(order)[codes], values[examples[order]]


def _classes(y: Any, keys: Array, named: bool) -> Optional[Tuple[Array, List[str]]]:
    values = np.asarray(y).reshape(len(keys), -1)
    numbered = _numbered(values[:, 0], keys) if values.shape[1] == 1 else None
    if numbered is None:
        return None
    codes, labels = numbered
    if labels.dtype.kind == "f":
        if (labels != np.floor(labels)).any():
            return None  # A classifier refuses these: they are measurements.
        labels = labels.astype(np.int64)  # So that 1.0 and 1 are one class.
    return codes, [shorten(str(each)) if named else f"#{tag(str(each))}" for each in labels]


def _is_sorted(y: Any) -> bool:
    values = np.asarray(y).squeeze()
    if values.ndim != 1 or values.dtype.kind not in "iuf" or values[0] == values[-1]:
        return False
    rising = values if values[0] < values[-1] else values[::-1]
    # Nearly always, the first few values settle it.
    return all((part[1:] >= part[:-1]).all() for part in (rising[:16], rising))


def _add_times(table: Table, data: Any, pool: Pool, in_time_order: bool) -> None:
    """A datetime index is the time axis. A date column is a guess, made only for a time split."""
    if library_of(data) != "pandas" or not hasattr(data, "iloc"):
        return
    is_dated = ("datetime", "period", "timestamp")
    levels = [data.index] if data.index.nlevels == 1 else data.index.levels
    for place, level in enumerate(levels):
        if str(level.dtype).startswith(is_dated):
            table.times = pool.share(ranks(data.index.get_level_values(place))).array
            table.time_source = "index"
            return
    if in_time_order and data.ndim == 2:
        dated = [at for at, kind in enumerate(data.dtypes) if str(kind).startswith(is_dated)]
        columns = [(ranks(data.iloc[:, at]), at) for at in dated]
        # If any date column is sorted, that is the time axis and all is well.
        if columns and all((np.diff(times[times >= 0]) < 0).any() for times, _ in columns):
            times, at = min(columns, key=lambda each: int((np.diff(each[0]) < 0).sum()))
            table.times, table.time_source = pool.share(times).array, "column"
            table.time_column = shorten(str(data.columns[at]))


def _add_digests(table: Table, sketch: Sketch, joint: Array) -> None:
    """They let `probe diff` say that two recordings were made on different data."""
    if sketch.keys.size >= _FEWEST_CELLS_DIGESTED:
        table.digest = (
            "2:" + hashlib.sha256(sketch.keys.astype("<u4", copy=False).data).hexdigest()[:16]
        )
        blocks = (joint[start : start + _BLOCK] for start in range(0, len(joint), _BLOCK))
        total = str(sum(int(scrambled(block).sum()) for block in blocks) % 2**64).encode()
        table.unordered_digest = "2:" + hashlib.sha256(total).hexdigest()[:16]


def describe_whole(known: Known, data: Any, pool: Pool) -> None:
    """What is needed of a table that gets split, worked out once."""
    if known.is_described or known.sketch is None:
        return
    known.is_described = True
    joint = joint_keys(known.sketch.keys)
    _add_digests(known.table, known.sketch, joint)
    with contextlib.suppress(Exception):
        copies = find_copies(data, known.sketch, joint)
        known.table.copies = None if copies is None else pool.share(copies).array
    with contextlib.suppress(Exception):
        _add_times(known.table, data, pool, in_time_order=False)


def labelled(
    known: Known, data: Any, labels: Labels, pool: Pool, in_time_order: bool, names_target: bool
) -> Table:
    """The table of `known`, with its labels. Those that cannot be read are left out."""
    plain, keys = known.table, None
    table = plain.with_same_rows()
    if names_target and known.sketch is not None:
        table.values_tag = tag(zlib.crc32(known.sketch.keys[:, :_ROWS_TAGGED].tobytes()))
    with contextlib.suppress(Exception):
        if labels.y is not None and count_rows(labels.y) == plain.rows:
            keys = _target_keys(labels.y)
            table.target = _target_of(known, keys) if names_target else None
            if names_target and known.is_described:
                table.target_tag = tag((len(keys), int(keys.sum(dtype=np.uint64))))
                table.target_order_tag = tag(zlib.crc32(keys.data))
            if names_target and not labels.classes:
                table.target_marks = _target_marks(keys)
            classes = labels.classes and _classes(labels.y, keys, labels.classes == "named")
            if classes:
                table.targets, table.class_names = pool.share(classes[0]), classes[1]
            elif names_target and _is_sorted(labels.y):
                table.sorted_by_target = True
    if plain.copies is not None and keys is not None:  # With another outcome, a row is no copy.
        pairs = joint_keys(np.array([plain.copies, keys], np.uint32))
        table.copies = pool.share(np.unique(pairs, return_inverse=True)[1]).array
    with contextlib.suppress(Exception):
        if labels.groups is not None and count_rows(labels.groups) == plain.rows:
            table.groups = pool.share(ranks(labels.groups)).array
    if in_time_order and plain.times is None:
        with contextlib.suppress(Exception):
            _add_times(table, data, pool, in_time_order=True)
    # The pool has one object for each content, and the table that is kept keeps these alive.
    arrays = (id(vars(table).get(name)) for name in ("targets", "groups", "times", "copies"))
    return known.labelled.setdefault(
        (table.target, str(table.class_names), table.digest, *arrays), table
    )
