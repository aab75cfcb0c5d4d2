"""Puts attempts, runs or rows into groups."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from probe.analysis.rows import Part, RowIndex, plain

Item = TypeVar("Item")
RowSet = tuple[int, int]


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


class RowSets:
    """Remembers `RowIndex.key_of_set`, since many attempts share each part."""

    def __init__(self, index: RowIndex) -> None:
        self._index = index
        self._known: dict[object, RowSet] = {}

    def of(self, *parts: Part) -> RowSet:
        key = tuple((plain(part.table), id(part.rows)) for part in parts)
        if key not in self._known:
            self._known[key] = self._index.key_of_set(*parts)
        return self._known[key]
