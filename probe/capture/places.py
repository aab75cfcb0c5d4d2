"""Names a line of the user's code so that people can find it, and remembers which file it is in.

A *location* reads `train.py:12`, or `In[4]:2` in a notebook. It has no folder, because a folder
can name a person or a client. The real files are kept apart, and a saved recording drops them.
"""

import os
import sys
import zlib
from types import CodeType, FrameType, FunctionType
from typing import Any, Dict, Iterable, Iterator, Optional, Tuple

from .comments import ignored_at
from .log import Log

# File names that mean little to a user, such as a notebook cell's, and what to call them.
source_names: Dict[str, str] = {}
NAMELESS = "<>"  # Stands for all code that has no file, such as the body of `%%time`.
# The file behind each of those names, where it is not the one that Python was told of.
source_files: Dict[str, str] = {}
# In a worker: what `cells_for_workers` gave in the parent.
sent_cells: Dict[str, Tuple[str, str]] = {}

_SENT_BY_VALUE = "<dynamic-code>"  # The file name that cloudpickle gives a function that it sends.
_latest_file: Dict[str, str] = {}  # For each location, the file in which it was last seen.


def _shell() -> Any:
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()


def _cell_numbers() -> Dict[str, int]:
    """The number of each cell that a running IPython has compiled, by the cell's file name."""
    return getattr(getattr(_shell(), "compile", None), "_filename_map", {})


def _signature(code: CodeType) -> str:
    """Recognises a function in a worker, where its file name has been blanked."""
    return f"{code.co_name} {code.co_firstlineno} {zlib.crc32(code.co_code)}"


def _code_in(values: Iterable[Any], look_in_classes: bool = True) -> Iterator[CodeType]:
    for value in values:
        if type(value) is FunctionType:
            yield from _code_in([value.__code__])
        elif type(value) is CodeType:
            yield value
            yield from _code_in(value.co_consts)
        elif look_in_classes and issubclass(type(value), type):
            yield from _code_in(list(vars(value).values()), look_in_classes=False)


def cells_for_workers(function: Any) -> Dict[str, Tuple[str, str]]:
    """For each function of a notebook, its file name and cell. A worker has no IPython to ask."""
    namespace = getattr(_shell(), "user_ns", None)
    if namespace is None:
        return {}
    cells = {*_cell_numbers(), *source_names}
    own = [
        value
        for value in (*namespace.copy().values(), function)
        if issubclass(type(value), (type, FunctionType))
        and getattr(value, "__module__", None) == "__main__"
    ]
    return {
        _signature(code): (code.co_filename, name_of(code.co_filename))
        for code in _code_in(own)
        if code.co_filename in cells
    }


def name_of(filename: str) -> str:
    if filename in source_names:
        return source_names[filename]
    if filename in _cell_numbers():
        return f"In[{_cell_numbers()[filename]}]"
    name = os.path.basename(filename)
    return source_names.get(NAMELESS, name) if name.startswith("<") else name


def location_of(frame: FrameType) -> str:
    filename = frame.f_code.co_filename
    if filename == _SENT_BY_VALUE:
        filename = str(frame.f_globals.get("__file__") or filename)
        filename, name = sent_cells.get(_signature(frame.f_code)) or (filename, name_of(filename))
    else:
        name = name_of(filename)
    location = f"{name}:{frame.f_lineno}"
    _latest_file[location] = filename
    return location


def stamp_of(path: str) -> str:
    """Changes whenever the file does. Unlike a digest, it says nothing of what the file holds."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}"


def take_over_files(worker_log: Log) -> None:
    _latest_file.update(worker_log.files)


def note_file(log: Log, location: Optional[str]) -> None:
    """Tell the log which file a location is in, so that a report can show the line."""
    if location is None or location not in _latest_file:
        return
    path = source_files.get(location.rpartition(":")[0], _latest_file[location])
    if location not in log.files:
        log.files[location], log.file_stamps[location] = path, stamp_of(path)
        line = location.rpartition(":")[2]
        codes = ignored_at(_latest_file[location], int(line)) if line.isdecimal() else None
        if codes is not None:
            log.ignore_comments[location] = codes
    elif log.files[location] != path:
        # Two files have this name. It is better to show no line than the wrong one.
        log.files[location] = log.file_stamps[location] = ""
        log.ignore_comments.pop(location, None)
