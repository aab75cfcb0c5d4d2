"""Writes a log to a file. docs/recording-format.md describes the result."""

import collections
import json
import zipfile
from typing import IO, Any, Dict, List, Set, Tuple, Union

from ..capture.log import Activity, Array, Entry, Log, Rows, Table
from ..errors import RecordingFileError
from .files import PathLike, written_whole
from .packing import pack

FORMAT = 2
MANIFEST, ARRAYS, PACKED = "recording.json", "arrays.bin", "packed.bin"
# Unpacked, so that a damaged file cannot fill the memory. Packed arrays count towards `ARRAYS`.
SIZE_LIMITS = {MANIFEST: 256 << 20, ARRAYS: 4 << 30}


def _varying_settings(log: Log) -> Set[Tuple[str, str]]:
    """The settings that tell two models of one class apart. No other is written."""
    values = collections.defaultdict(list)
    models = [activity for activity in log.activities() if activity.model]
    totals = collections.Counter(activity.model_name for activity in models)
    for activity in models:
        for name, value in (activity.model or {}).items():
            values[activity.model_name, name].append(value)
    # A step that only some pipelines have tells them apart too.
    return {
        (model, name)
        for (model, name), seen in values.items()
        if len(set(seen)) > 1 or (len(seen) < totals[model] and "__" not in name)
    }


class _Encoder:
    """Turns records into JSON. Tables and arrays are listed once, and named by their place."""

    def __init__(self, log: Log, portable: bool) -> None:
        self._portable = portable
        self.arrays: List[Union[Array, Rows]] = []
        self.tables: List[Table] = []
        self._places: Dict[int, int] = {}
        self._varying = _varying_settings(log)

    def _place(self, value: Any, listed: List[Any]) -> int:
        if id(value) not in self._places:
            self._places[id(value)] = len(listed)
            listed.append(value)
        return self._places[id(value)]

    def _table(self, table: Table) -> int:
        """Each table is listed after its origins. The chain can be too long for recursion."""
        waiting = [table]
        while waiting:
            origins = [each for each, _ in waiting[-1].origins if id(each) not in self._places]
            waiting += origins
            if not origins:
                self._place(waiting.pop(), self.tables)
        return self._places[id(table)]

    def fields(self, entry: Entry) -> Dict[str, Any]:
        kind, absent = type(entry), object()
        fields = {k: v for k, v in vars(entry).items() if v is not getattr(kind, k, absent)}
        if isinstance(entry, Activity) and entry.model:
            name = entry.model_name
            fields["model"] = {k: v for k, v in entry.model.items() if (name, k) in self._varying}
        if self._portable:
            fields.pop("as_code", None)  # It holds settings that do not vary.
        return fields

    def encode(self, value: Any) -> Any:
        if isinstance(value, Table):
            return self._table(value)
        if isinstance(value, Entry):
            return self.fields(value)
        if isinstance(value, Rows):
            place = self._place(value, self.arrays)
            return [place] if value.stretches else place
        return self._place(value, self.arrays)

    def dumps(self, value: Any) -> str:
        return json.dumps(value, default=self.encode, separators=(",", ":"))


def _check_size(member: str, size: int) -> None:
    if size > SIZE_LIMITS[member]:
        raise RecordingFileError(too_large(member, size))


def _stored(listed: Union[Array, Rows]) -> Array:
    """Rows may be on disk, so each is fetched only when its turn comes."""
    return listed.stored if isinstance(listed, Rows) else listed


def _write_arrays(
    archive: zipfile.ZipFile, arrays: List[Union[Array, Rows]], packs: bool
) -> List[Any]:
    """Returns the layout of each array."""
    layouts: List[Any] = [None] * len(arrays)
    size = 0
    if packs:
        # A member that is opened by its `ZipInfo` is not compressed.
        with archive.open(zipfile.ZipInfo(PACKED), "w", force_zip64=True) as member:
            for place, array in enumerate(map(_stored, arrays)):
                layouts[place], pieces = pack(array) or (None, [])
                size += array.nbytes if layouts[place] else 0
                _check_size(ARRAYS, size)
                member.write(b"".join(piece.data for piece in pieces))
    with archive.open(ARRAYS, "w", force_zip64=True) as member:
        for place in [place for place, layout in enumerate(layouts) if layout is None]:
            array = _stored(arrays[place])
            layouts[place], size = (array.dtype.itemsize, len(array)), size + array.nbytes
            _check_size(ARRAYS, size)
            # Most index arrays ascend, so their differences compress to almost nothing.
            steps = array.astype(f"<i{array.dtype.itemsize}")
            steps[1:] -= array[:-1]
            member.write(steps.tobytes())
    return layouts


def write_archive(log: Log, file: IO[bytes], *, portable: bool = True) -> None:
    encoder = _Encoder(log, portable)
    fields = encoder.fields(log)
    if portable:
        fields.pop("files", None)
    body = encoder.dumps(fields)
    tables = encoder.dumps([encoder.fields(table) for table in encoder.tables])
    method = zipfile.ZIP_DEFLATED if portable else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.compresslevel = 1  # Five times the speed of the default, for a third more bytes.
        arrays = encoder.dumps(_write_arrays(archive, encoder.arrays, packs=portable))
        manifest = f'{{"split-probe":{FORMAT},"arrays":{arrays},"tables":{tables},"log":{body}}}'
        _check_size(MANIFEST, len(manifest))
        archive.writestr(MANIFEST, manifest)


def write_log(log: Log, path: PathLike, *, portable: bool = True) -> None:
    """Between our own two processes `portable` is off: paths stay, and nothing is compressed."""
    with written_whole(path) as file:
        write_archive(log, file, portable=portable)


def too_large(member: str, size: int) -> str:
    limit = SIZE_LIMITS[member]
    return f"the recording's {member} takes {size >> 20:,} MiB; the limit is {limit >> 20:,} MiB"
