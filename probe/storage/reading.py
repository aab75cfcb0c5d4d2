"""Reads a recording file back into a log, trusting nothing in it."""

import io
import json
import os
import zipfile
import zlib
from typing import IO, Any

import numpy as np

from probe.capture.log import Array, Call, Log, Rows, Table, extremes
from probe.capture.spilling import Spill
from probe.errors import RecordingFileError
from probe.storage import format1
from probe.storage.decoding import Decoder, require
from probe.storage.files import PathLike
from probe.storage.packing import MOST_BITS, SHORTEST_PACKED, Packing, unpack
from probe.storage.writing import ARRAYS, FORMAT, MANIFEST, PACKED, SIZE_LIMITS, too_large

_MOST_ROWS = 2**31 - 1


def _opened(archive: zipfile.ZipFile, name: str, size: int) -> IO[bytes]:
    listed = archive.getinfo(name).file_size if name in archive.namelist() else 0
    require(size == listed, "its arrays are not as listed")
    # With a buffer, thousands of small arrays are unpacked in a few large pieces.
    return io.BufferedReader(archive.open(name) if size else io.BytesIO(), 1 << 16)  # type: ignore[type-var]


def _read_arrays(archive: zipfile.ZipFile, layouts: Any, name: str) -> list[Rows]:
    plain = [layout for layout in layouts if len(layout) == 2]
    packed = [Packing(*layout) for layout in layouts if len(layout) != 2]
    require(all(width in (4, 8) and length >= 0 for width, length in plain), "bad array shape")
    require(all(p.length > 0 and 0 <= p.bits <= MOST_BITS for p in packed), "bad array shape")
    plain_size = sum(width * length for width, length in plain)
    size = plain_size + 4 * sum(packing.length for packing in packed)
    if size > SIZE_LIMITS[ARRAYS]:
        raise RecordingFileError(f"{name}: {too_large(ARRAYS, size)}")
    arrays, spill = [], Spill()
    with (
        _opened(archive, ARRAYS, plain_size) as differences,
        _opened(archive, PACKED, sum(packing.size for packing in packed)) as bits,
    ):
        for layout in layouts:
            if len(layout) == 2:
                width, length = layout
                steps = np.frombuffer(differences.read(width * length), f"<i{width}")
                require(len(steps) == length, "an array is cut short")
                array = np.add.accumulate(steps, dtype=f"i{width}")
            else:
                array = unpack(Packing(*layout), bits.read)
            arrays.append(spill.keep(array) if len(array) >= SHORTEST_PACKED else Rows(array))
    return arrays


def _check_range(codes: Array | Rows | None, lowest: int, end: int) -> None:
    if codes is not None and len(codes):
        stored = codes.stored if isinstance(codes, Rows) else codes
        end += isinstance(codes, Rows) and codes.stretches  # A stretch stops after its last row.
        least, most = extremes(stored)
        require(lowest <= least and most < end, "a number is out of range")


def _check_table(table: Table, declared_rows: int) -> None:
    require(0 <= table.rows <= _MOST_ROWS, "a table has an impossible size")
    targets = vars(table).get("targets")  # As it is held, since unrolling it could take any size.
    for column in (targets, table.groups, table.times, table.copies):
        require(column is None or len(column) == table.rows, "a table's columns differ in length")
    require((targets is None) == (table.class_names is None), "classes lack their names")
    _check_range(targets, 0, len(table.class_names or ()))
    for codes in (table.groups, table.times):
        # The frames that hold a declared column share one numbering.
        _check_range(codes, -1, max(table.rows, declared_rows))
    _check_range(table.copies, 0, table.rows)
    _check_range(table.unsure, 0, table.rows)
    for origin, positions in table.origins:
        length = origin.rows if positions is None else len(positions)
        require(length == table.rows, "a table and its origin differ in length")
        _check_range(positions, -origin.rows or -1, origin.rows)


def _check_call(call: Call) -> None:
    for fit in filter(None, call.fits):
        require(call.table is not None, "a fit has no table")
        require(min(fit[:3]) >= 0 and fit.path_length >= 0, "a fit has a negative number")
        require(fit.candidate < len(call.params), "a fit has no candidate")


def _check_log(log: Log, tables: list[Table]) -> None:
    activities = log.activities()
    require(len({each.id for each in activities}) == len(activities), "an id is used twice")
    require(all(each.field in ("groups", "times") for each in log.columns), "a column has no use")
    labelled = (each for each in log.declared if each.groups is not None or each.times is not None)
    declared_rows = sum(table.rows for table in labelled)
    for table in tables:
        _check_table(table, declared_rows)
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
    decoder = Decoder(_read_arrays(archive, manifest["arrays"], name))
    if version == 1:
        log, tables = format1.migrated(decoder.reader(format1.OldLog)(manifest["log"]))
    else:
        decoder.add_tables(manifest["tables"])
        log, tables = decoder.reader(Log)(manifest["log"]), decoder.tables
    _check_log(log, tables)
    return log


def read_archive(file: IO[bytes], name: str, *, portable: bool = True) -> Log:
    if file.read(2) != b"PK":
        raise RecordingFileError(f"{name} is not a split-probe recording")
    damage = (EOFError, LookupError, OSError, OverflowError, RuntimeError, TypeError, ValueError)
    try:
        with zipfile.ZipFile(file) as archive:
            log = _read(archive, name)
    except RecordingFileError:
        raise
    except (*damage, zipfile.BadZipFile, zlib.error) as error:
        raise RecordingFileError(f"{name} is truncated or damaged ({error})") from None
    if portable:
        log.files = {}  # A file from elsewhere must not choose which of our files a report quotes.
    return log


def read_log(path: PathLike, *, portable: bool = True) -> Log:
    name = os.fspath(path)
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise RecordingFileError(f"cannot read {name}: {error.strerror}") from None
    with file:
        return read_archive(file, name, portable=portable)
