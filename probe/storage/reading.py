"""Reads a recording file back into a log, trusting nothing in it."""

import functools
import json
import os
import typing
import zipfile
import zlib
from collections.abc import Callable
from typing import Any, Union

import numpy as np

from ..capture.log import Array, Call, Entry, FitEntry, Log, Table
from ..errors import RecordingFileError
from .files import PathLike
from .writing import ARRAYS, FORMAT, MANIFEST, SIZE_LIMITS, too_large

_MOST_ROWS = 2**31 - 1


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(what)


class _Decoder:
    """Builds records from JSON by their annotations, so that the format is declared only once."""

    def __init__(self, arrays: list[Array]) -> None:
        self._arrays = arrays
        self.reader = functools.lru_cache(maxsize=None)(self._make_reader)

    def _array(self, place: Any) -> Array:
        _require(type(place) is int and 0 <= place < len(self._arrays), "an array is missing")
        return self._arrays[int(place)]

    def _make_reader(self, kind: Any) -> Callable[[Any], Any]:
        origin = getattr(kind, "__origin__", None)
        parts: Any = getattr(kind, "__args__", ())
        if kind is Array:
            return self._array
        if kind is FitEntry:
            row = self._row_reader(list(typing.get_type_hints(kind).values()))
            return lambda value: FitEntry(*row(value))
        if origin is tuple:
            return self._row_reader(parts)
        if origin is list:
            item = self.reader(parts[0])
            return lambda value: [item(each) for each in _typed((list,), value)]
        if origin is dict:
            item = self.reader(parts[1])
            return lambda value: {key: item(each) for key, each in _typed((dict,), value).items()}
        if origin is Union and len(parts) == 2:
            present = self.reader(parts[0])
            return lambda value: None if value is None else present(value)
        if isinstance(kind, type) and issubclass(kind, Entry):
            return self._entry_reader(kind)
        return functools.partial(_typed, parts or (kind,))

    def _row_reader(self, kinds: Any) -> Callable[[Any], Any]:
        readers = [self.reader(kind) for kind in kinds]

        def read(value: Any) -> Any:
            _require(len(_typed((list,), value)) == len(readers), "a row has the wrong length")
            return tuple(reader(each) for reader, each in zip(readers, value, strict=True))

        return read

    def _entry_reader(self, kind: Any) -> Callable[[Any], Any]:
        readers = {name: self.reader(hint) for name, hint in typing.get_type_hints(kind).items()}

        def read(value: Any) -> Any:
            given = _typed((dict,), value)
            for name in readers:
                _require(name in given or hasattr(kind, name), f"{name} is missing")
            entry = kind.__new__(kind)  # Not `__init__`, which would stamp it with the present.
            vars(entry).update(
                {name: readers[name](given[name]) for name in readers if name in given}
            )
            return entry

        return read


def _typed(kinds: Any, value: Any) -> Any:
    _require(type(value) in kinds, "a field has the wrong type")
    return value


def _read_arrays(archive: zipfile.ZipFile, shapes: Any) -> list[Array]:
    _require(all(width in (4, 8) and length >= 0 for width, length in shapes), "bad array shape")
    total = sum(width * length for width, length in shapes)
    _require(total == archive.getinfo(ARRAYS).file_size, "its arrays are not as listed")
    arrays = []
    with archive.open(ARRAYS) as member:
        for width, length in shapes:
            steps = np.frombuffer(member.read(width * length), f"<i{width}")
            _require(len(steps) == length, "an array is cut short")
            array = np.cumsum(steps, dtype=f"i{width}")
            array.flags.writeable = False
            arrays.append(array)
    return arrays


def _check_table(table: Table) -> None:
    _require(0 <= table.rows <= _MOST_ROWS, "a table has an impossible size")
    for column in (table.row_ids, table.targets, table.groups, table.times):
        _require(column is None or len(column) == table.rows, "a table's columns differ in length")
    limits = [(table.groups, -1, table.rows), (table.times, -1, table.rows)]
    if table.class_names is not None:
        _require(table.targets is not None, "a table has class names but no classes")
        limits.append((table.targets, 0, len(table.class_names)))
    for codes, lowest, end in limits:
        if codes is not None and len(codes):
            _require(lowest <= codes.min() and codes.max() < end, "a code is out of range")


def _check_call(call: Call) -> None:
    for fit in filter(None, call.fits):
        _require(call.table is not None, "a fit has no table")
        _require(min(fit[:3]) >= 0 and fit.path_length >= 0, "a fit has a negative number")
        _require(fit.candidate < len(call.params), "a fit has no candidate")


def _check_log(log: Log) -> None:
    activities = [*log.searches, *log.calls]
    _require(len({each.id for each in activities}) == len(activities), "an id is used twice")
    for table in filter(None, [*(each.table for each in activities), *log.declared, log.holdout]):
        _check_table(table)
    for call in log.calls:
        _check_call(call)


def _read(archive: zipfile.ZipFile, name: str) -> Log:
    foreign = RecordingFileError(f"{name} is not a split-probe recording")
    if MANIFEST not in archive.namelist():
        raise foreign
    for member in archive.infolist():
        if member.file_size > SIZE_LIMITS.get(member.filename, member.file_size):
            raise RecordingFileError(f"{name}: {too_large(member.filename, member.file_size)}")
    with archive.open(MANIFEST) as file:
        # Never more than the size that was checked, whatever the member really unpacks to.
        manifest: dict[str, Any] = json.loads(file.read(archive.getinfo(MANIFEST).file_size))
    version = manifest.get("split-probe") if isinstance(manifest, dict) else None
    if type(version) is not int or version < 1:
        raise foreign
    if version > FORMAT:
        raise RecordingFileError(
            f"{name} has format {version}, and this split-probe reads up to {FORMAT}: upgrade it"
        )
    log: Log = _Decoder(_read_arrays(archive, manifest["arrays"])).reader(Log)(manifest["log"])
    _check_log(log)
    return log


def read_log(path: PathLike) -> Log:
    name = os.fspath(path)
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise RecordingFileError(f"cannot read {name}: {error.strerror}") from None
    with file:
        if file.read(2) != b"PK":
            raise RecordingFileError(f"{name} is not a split-probe recording")
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, name)
        except RecordingFileError:
            raise
        except (
            EOFError,
            KeyError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise RecordingFileError(f"{name} is truncated or damaged ({error})") from None
