"""Builds records from JSON by their annotations, so that a format is declared only once."""

import functools
import typing
from collections.abc import Callable
from typing import Any, Union

from probe.capture.log import Array, Entry, MaybeRows, Rows, Table

Reader = Callable[[Any], Any]


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(what)


def _typed(kinds: Any, value: Any) -> Any:
    require(type(value) in kinds, "a field has the wrong type")
    return value


def _item(listed: list[Any], place: Any) -> Any:
    require(type(place) is int and 0 <= place < len(listed), "an array or a table is missing")
    return listed[place]


def _plain_types(kind: Any) -> set[type]:
    """The types of JSON values that a field of this kind takes as they are."""
    is_union = typing.get_origin(kind) in (Union, type(int | None))
    return {bool, int, float, str, type(None)} & set(typing.get_args(kind) if is_union else [kind])


class Decoder:
    def __init__(self, arrays: list[Rows]) -> None:
        self._arrays = arrays
        self.tables: list[Table] = []
        self.reader = functools.cache(self._make_reader)
        self._stretches = functools.cache(self._make_stretches)  # Equal rows stay one object.

    def add_tables(self, listed: Any) -> None:
        """A table can only name those before it, so there can be no circle."""
        read = self._entry_reader(Table)
        for fields in _typed((list,), listed):
            self.tables.append(read(fields))

    def _make_stretches(self, place: int) -> Rows:
        ends = _item(self._arrays, place).stored
        paired = len(ends) and len(ends) % 2 == 0
        require(paired and (ends[1::2] > ends[::2]).all(), "a stretch of rows is empty")
        return Rows(ends, stretches=True)

    def _rows(self, value: Any) -> Any:
        if type(value) is list and len(value) == 1:
            return self._stretches(_typed((int,), value[0]))
        return _item(self._arrays, value)

    def _make_reader(self, kind: Any) -> Reader:
        origin, parts = typing.get_origin(kind), typing.get_args(kind)
        if kind is Array:
            return lambda place: _item(self._arrays, place).stored
        if kind is Table:
            return functools.partial(_item, self.tables)
        if kind is MaybeRows:
            return self.reader(Rows | None)
        if kind is Rows:
            return self._rows
        if isinstance(kind, type) and issubclass(kind, tuple):
            row = self._row_reader(list(typing.get_type_hints(kind).values()))
            return lambda value: kind(*row(value))
        if origin is list or (origin is tuple and parts[-1] is Ellipsis):
            item = self.reader(parts[0])
            return lambda value: origin(map(item, _typed((list,), value)))
        if origin is tuple:
            return self._row_reader(parts)
        if origin is dict:
            item = self.reader(parts[1])
            return lambda value: {key: item(each) for key, each in _typed((dict,), value).items()}
        if origin in (Union, type(int | None)) and len(parts) == 2:
            present = self.reader(parts[0])
            return lambda value: None if value is None else present(value)
        if isinstance(kind, type) and issubclass(kind, Entry):
            return self._entry_reader(kind)
        return functools.partial(_typed, parts or (kind,))

    def _row_reader(self, kinds: Any) -> Reader:
        readers = [(_plain_types(kind), self.reader(kind)) for kind in kinds]

        def read(value: Any) -> Any:
            require(len(_typed((list,), value)) == len(readers), "a row has the wrong length")
            cells = zip(readers, value, strict=True)
            return tuple([v if type(v) in plain else reader(v) for (plain, reader), v in cells])

        return read

    def _entry_reader(self, kind: Any) -> Reader:
        hints = typing.get_type_hints(kind)
        readers = {name: self.reader(hint) for name, hint in hints.items()}
        # Most fields are plain values of the right type, and those are taken with no further call.
        plain = {name: _plain_types(hint) for name, hint in hints.items()}
        required = {name for name in readers if not hasattr(kind, name)}

        def read(value: Any) -> Any:
            given = _typed((dict,), value)
            require(required <= given.keys(), f"a field of a {kind.__name__} is missing")
            entry = kind.__new__(kind)  # Not `__init__`, which would stamp it with the present.
            vars(entry).update(
                {
                    k: v if type(v) in plain[k] else readers[k](v)
                    for k, v in given.items()
                    if k in readers
                }
            )
            return entry

        return read
