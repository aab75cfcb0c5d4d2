"""Gives every row of a recording one number, and finds the rows of one table in another."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from probe.capture.log import Array, Rows, Table

Selection = Rows | Array


def as_array(rows: Selection) -> Array:
    return rows.array if isinstance(rows, Rows) else rows


class Part(NamedTuple):
    """Some rows of a table, or with None all of them."""

    table: Table
    rows: Selection | None = None

    @property
    def size(self) -> int:
        return self.table.rows if self.rows is None else len(self.rows)


def mask_of(chosen: Selection | None, size: int) -> Array:
    """None chooses every row."""
    mask = np.full(size, chosen is None)
    if isinstance(chosen, Rows) and chosen.stretches:
        for start, stop in chosen.stored.reshape(-1, 2).tolist():
            mask[start:stop] = True
    elif chosen is not None:
        mask[as_array(chosen).astype(np.intp, copy=False)] = True  # Twice as quick, cast included.
    return mask


def plain(table: Table) -> Table:
    """The earliest table that has the same rows in the same order."""
    while len(table.origins) == 1 and table.origins[0][1] is None:
        table = table.origins[0][0]
    return table


def ancestors(table: Table) -> Iterator[Table]:
    """The table itself and those that it was cut from, nearest first."""
    while True:
        table = plain(table)
        yield table
        if not table.origins:
            return
        table = table.origins[0][0]


def root_of(table: Table) -> Table:
    *_, root = ancestors(table)
    return root


def _climb(part: Part) -> Iterator[Part]:
    """The same rows, counted in each earlier table that holds all of them."""
    table, rows = plain(part.table), part.rows
    while True:
        yield Part(table, rows)
        if not table.origins or (positions := table.origins[0][1]) is None:
            return
        above: Selection = positions if rows is None else positions.array[as_array(rows)]
        stored = above.stored if isinstance(above, Rows) else above
        if len(stored) and stored.min() < 0:
            return
        table, rows = plain(table.origins[0][0]), above


class RowIndex:
    """A row's *id* is the same in every table that holds it. Its *source* is the first of those."""

    def __init__(self) -> None:
        self._ids: dict[Table, Array] = {}
        self._firsts: dict[Table, int] = {}
        self._starts: list[int] = []
        self._sources: list[Table] = []
        self._next = 0

    def _first_id(self, table: Table) -> int:
        if table not in self._firsts:
            self._firsts[table] = self._next
            self._starts.append(self._next)
            self._sources.append(table)
            self._next += table.rows
        return self._firsts[table]

    def _ids_of_mixed(self, table: Table) -> Array:
        if table not in self._ids:
            ids = np.arange(table.rows) + self._first_id(table)
            for origin, positions in reversed(table.origins):  # The first origin has the last word.
                if positions is None:
                    ids = self.ids(Part(origin)).copy()
                else:
                    found = positions.array >= 0
                    ids[found] = self.ids(Part(origin, positions.array[found]))
            self._ids[table] = ids
        return self._ids[table]

    def ids(self, part: Part) -> Array:
        *_, (table, rows) = _climb(part)
        if table.origins:
            ids = self._ids_of_mixed(table)
            return ids if rows is None else ids[as_array(rows)]
        positions = np.arange(table.rows) if rows is None else as_array(rows)
        return np.add(positions, self._first_id(table), dtype=np.int64)

    def source_numbers(self, ids: Array) -> Array:
        return np.searchsorted(self._starts, ids, side="right") - 1

    def source(self, row_id: int) -> Table:
        return self._sources[bisect_right(self._starts, row_id) - 1]

    def are_invented(self, ids: Array) -> Array:
        """Which of these rows a sampler made up."""
        invented = np.array([source.invented for source in self._sources])
        return invented[self.source_numbers(ids)]

    def are_unsure(self, part: Part) -> Array | None:
        """Which rows may have been taken for their twins. None if none was."""
        unsure = None
        for table, rows in _climb(part):
            if table.unsure is not None:
                mask = np.zeros(table.rows, dtype=bool)
                mask[table.unsure.array] = True
                here = mask if rows is None else mask[as_array(rows)]
                unsure = here if unsure is None else unsure | here
        return unsure

    def sure_ids(self, part: Part) -> Array:
        unsure, ids = self.are_unsure(part), self.ids(part)
        return ids if unsure is None else ids[~unsure]

    def are_in(self, part: Part, other: Part) -> Array:
        """Which rows of `part` are in `other` for certain."""
        (*_, ours), (*_, theirs) = _climb(part), _climb(other)
        unsure = self.are_unsure(part)
        if ours.table is theirs.table and not ours.table.origins and self.are_unsure(other) is None:
            mask = mask_of(theirs.rows, theirs.table.rows)
            found = mask if ours.rows is None else mask[as_array(ours.rows)]
        else:
            found = are_among(self.ids(part), self.sure_ids(other))
        return found if unsure is None else found & ~unsure

    def find(self, part: Part, table: Table) -> Selection | None:
        """Where the rows of `part` are in `table`, or -1 if not there. None: row for row."""
        goal = plain(table)
        for above in _climb(part):
            if above.table is goal:
                return above.rows
        return positions_of(self.ids(part), self.ids(Part(goal)))

    def holds(self, table: Table, part: Part) -> bool:
        rows = self.find(part, table)
        return rows is None or isinstance(rows, Rows) or not len(rows) or bool(rows.min() >= 0)

    def common_table(self, parts: Sequence[Part], preferred: Sequence[Table]) -> Table | None:
        """A table in whose rows all the parts can be counted."""
        distinct = list({(plain(p.table), id(p.rows)): p for p in parts}.values())
        if not distinct:
            return preferred[0] if preferred else None
        shared = dict.fromkeys(ancestors(distinct[0].table))
        for table in {plain(part.table) for part in distinct}:
            above = set(ancestors(table))
            shared = {each: None for each in shared if each in above}
        # A part may also be an early piece of a table that was put together later.
        largest = max((part.table for part in distinct), key=lambda table: table.rows)
        options = dict.fromkeys([*preferred, *shared, largest])
        return next((t for t in options if all(self.holds(t, p) for p in distinct)), None)

    def union(self, parts: Sequence[Part]) -> Table:
        """A table of all the rows of these parts, in the order in which they first appear."""
        tables = dict.fromkeys(plain(part.table) for part in parts)
        every = np.concatenate([self.ids(Part(table)) for table in tables])
        ids = every[np.sort(np.unique(every, return_index=True)[1])]
        # Its origins only serve to name its root: its ids are given directly.
        union = Table(rows=len(ids), readable=all(table.readable for table in tables))
        union.origins = ((next(iter(tables)), Rows(np.full(len(ids), -1, np.int32))),)
        self._ids[union] = ids
        return union

    def key_of_order(self, part: Part) -> int:
        """Equal where two parts hold the same rows in the same order."""
        return hash(self.ids(part).tobytes())

    def key_of_set(self, *parts: Part) -> tuple[int, int]:
        """Equal where the parts together hold the same rows, in any order."""
        bits = scrambled_ids(np.concatenate([self.ids(part) for part in parts]))
        return len(bits), int(bits.sum())


def scrambled_ids(ids: Array) -> Array:
    """Spread so evenly that a sum of them tells one set of rows from another."""
    bits: Array = ids.astype(np.uint64) + np.uint64(1)
    for _ in range(2):
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(32)
    return bits


def positions_of(ids: Array, among: Array) -> Array:
    """The first place of each id in `among`, or -1."""
    if not len(among):
        return np.full(len(ids), -1)
    lowest, span = among.min(), int(np.ptp(among)) + 1
    if span > 16 * (len(among) + len(ids)) + 4096:  # Too thinly spread for a lookup table.
        order = np.argsort(among, kind="stable")
        places = order.take(np.searchsorted(among[order], ids), mode="clip")
        return np.where(among[places] == ids, places, -1)
    lookup = np.full(span + 2, -1)  # With a place at either end for ids that are out of range.
    lookup[among[::-1] - lowest + 1] = np.arange(len(among))[::-1]
    found: Array = lookup.take(ids - lowest + 1, mode="clip")
    return found


def are_among(ids: Array, among: Array) -> Array:
    span = int(max(ids.max(initial=0), among.max(initial=0))) + 1
    if span > 64 * (len(among) + len(ids)) + 65536:  # Clearing such a mask costs more than a sort.
        return positions_of(ids, among) >= 0
    found: Array = mask_of(among, span)[ids]
    return found


def connected(sets: Iterable[Array]) -> list[list[int]]:
    """The places of the sets of ids that overlap, directly or through others."""
    latest = np.zeros(0, np.int32)  # For each id, the last set that held it, counted from 1.
    merged_into: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    for number, ids in enumerate(sets, 1):
        if (needed := int(ids.max(initial=0)) + 1) > len(latest):
            # Zeros take no memory until they are written, and the ids may start high.
            held, earlier = np.flatnonzero(latest), latest
            latest = np.zeros(2 * needed, np.int32)
            latest[held] = earlier[held]
        touched = set()
        for other in np.flatnonzero(np.bincount(latest[ids])[1:]) + 1:
            path = [int(other)]
            while path[-1] in merged_into:
                path.append(merged_into[path[-1]])
            touched.add(path[-1])
            merged_into.update(dict.fromkeys(path[:-1], path[-1]))
        merged_into.update(dict.fromkeys(touched, number))
        members[number] = [place for each in sorted(touched) for place in members.pop(each)]
        members[number].append(number - 1)
        latest[ids] = number
    return list(members.values())
