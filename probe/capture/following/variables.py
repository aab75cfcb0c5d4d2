"""Finds the program's own tables, from which it may have cut the rows that a call received.

In `model.fit(X[mask], y[mask])` no hook ever sees `X`. Only what a variable holds counts here,
never its name, and a table is accepted only if its content matches.
"""

import itertools
from types import FrameType, FunctionType, ModuleType
from typing import Any, Dict, Iterable, Iterator, List, Optional

import numpy as np

from .. import frames
from ..content.containers import count_rows, library_of

_MOST_TABLES = 12  # The largest ones. Each costs a pass over some of its columns.
_MOST_MEMBERS = 32  # Of a dictionary, a tuple or an object that holds tables.
_PLAIN = (type, ModuleType, FunctionType, str, int, float, bool, type(None))


def _members(value: Any) -> Iterable[Any]:
    """Such as `iris.data` or `self.X`. They are read without running any code of their holder."""
    kind = type(value)
    if issubclass(kind, dict):
        return dict.values(value)
    if kind in (list, tuple):
        return value if len(value) <= _MOST_MEMBERS else ()
    library = library_of(value)
    if library == "numpy":
        return [value.base]  # A slice of an array remembers the whole.
    if library or not kind.__dictoffset__ or hasattr(kind, "get_params"):
        return ()  # A fitted model holds tables too, but none that rows are cut from.
    try:
        return dict.values(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return ()


def values_in_reach(frame: Optional[FrameType]) -> Iterator[Any]:
    namespaces: Dict[int, Dict[str, Any]] = {}
    for each in frames.user_frames(frame):
        if each.f_code.co_name != "<module>":
            namespaces[id(each)] = frames.variables_of(each)
        namespaces[id(each.f_globals)] = each.f_globals
    for namespace in namespaces.values():
        for name, value in list(namespace.items()):
            if not issubclass(type(value), _PLAIN) and not str(name).startswith("__"):
                yield value
                yield from list(itertools.islice(_members(value), _MOST_MEMBERS))


def _width(value: Any) -> int:
    if library_of(value) == "builtins":
        return len(value[0]) if type(value[0]) in (list, tuple) else 1
    return int(value.shape[1]) if len(value.shape) > 1 else 1


def selectors_among(values: List[Any]) -> List[Any]:
    """Masks and arrays of integers, with which the program may have picked rows."""
    arrays = (value for value in values if type(value) is np.ndarray)
    found = {id(each): each for each in arrays if each.ndim == 1 and each.dtype.kind in "biu"}
    return list(found.values())[: 2 * _MOST_TABLES]


def tables_among(values: List[Any], rows: int, width: int) -> List[Any]:
    """The tables with at least `rows` rows, largest first."""
    found = {}
    for value in values:
        # One column cannot hold the rows of a wider table, and that leaves out most variables.
        if (
            library_of(value)
            and (count_rows(value) or 0) >= rows
            and min(width, 2) <= _width(value)
        ):
            found[id(value)] = value
    largest = sorted(found.values(), key=lambda value: (count_rows(value), _width(value)))
    return largest[::-1][:_MOST_TABLES]
