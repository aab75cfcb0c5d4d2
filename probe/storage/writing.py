"""Writes a log to a file. docs/recording-format.md describes the result."""

import json
import zipfile
from typing import Any, Dict, List

from ..capture.log import Array, Entry, Log, Table
from ..errors import RecordingFileError
from .files import PathLike, written_whole

FORMAT = 1
MANIFEST, ARRAYS = "recording.json", "arrays.bin"
SIZE_LIMITS = {MANIFEST: 256 << 20, ARRAYS: 4 << 30}


def _tables(log: Log) -> List[Table]:
    tables = [activity.table for activity in (*log.searches, *log.calls)]
    return [table for table in (*tables, log.holdout) if table is not None]


def _renumber(arrays: List[Array]) -> Dict[int, Array]:
    """Number equal values alike, in order of appearance: a digest of one cell can be reversed."""
    distinct = list({id(array): array for array in arrays}.values())
    if not distinct:
        return {}
    import numpy as np  # Not at the top: a program's environment may lack it.

    _, first, codes = np.unique(np.concatenate(distinct), return_index=True, return_inverse=True)
    numbers = np.empty(len(first), dtype=np.int32)
    numbers[np.argsort(first)] = np.arange(len(first))
    parts = np.split(numbers[codes], np.cumsum([len(array) for array in distinct])[:-1])
    return {id(array): part for array, part in zip(distinct, parts)}


def _anonymous_arrays(log: Log) -> Dict[int, Array]:
    tables = _tables(log)
    rows = [table.row_ids for table in tables if table.row_ids is not None]
    targets = [t.targets for t in tables if t.targets is not None and t.class_names is None]
    return {**_renumber(rows), **_renumber(targets)}


def write_log(log: Log, path: PathLike, *, portable: bool = True) -> None:
    """With `portable` off, as between our own two processes, skip all that costs time."""
    substitutes = _anonymous_arrays(log) if portable else {}
    places: Dict[int, int] = {}
    arrays: List[Array] = []

    def encode(value: Any) -> Any:
        if isinstance(value, Entry):
            return dict(vars(value))
        if id(value) not in places:
            places[id(value)] = len(arrays)
            arrays.append(substitutes.get(id(value), value))
        return places[id(value)]

    body = json.dumps(log, default=encode, separators=(",", ":"))
    shapes = json.dumps([[array.dtype.itemsize, len(array)] for array in arrays])
    manifest = f'{{"split-probe":{FORMAT},"arrays":{shapes},"log":{body}}}'
    sizes = {MANIFEST: len(manifest), ARRAYS: sum(array.nbytes for array in arrays)}
    for name, size in sizes.items():
        if size > SIZE_LIMITS[name]:
            raise RecordingFileError(too_large(name, size))
    method = zipfile.ZIP_DEFLATED if portable else zipfile.ZIP_STORED
    with written_whole(path) as file, zipfile.ZipFile(file, "w", method) as archive:
        archive.compresslevel = 1  # Five times the speed of the default, for a third more bytes.
        archive.writestr(MANIFEST, manifest)
        with archive.open(ARRAYS, "w", force_zip64=True) as member:
            for array in arrays:
                # Most index arrays ascend, so their differences compress to almost nothing.
                steps = array.astype(f"<i{array.dtype.itemsize}")
                steps[1:] -= steps[:-1].copy()
                member.write(steps.tobytes())


def too_large(member: str, size: int) -> str:
    limit = SIZE_LIMITS[member]
    return f"the recording's {member} takes {size >> 20:,} MiB; the limit is {limit >> 20:,} MiB"
