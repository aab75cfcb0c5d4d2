"""Counts the rows of a run's evaluations in one table, so that they can be compared."""

from collections import Counter

import numpy as np

from probe.analysis.evaluations import Attempt, Evaluation
from probe.analysis.rows import Part, RowIndex, Selection, as_array, plain
from probe.analysis.splits import Split
from probe.capture.log import Activity, Array, Rows, Table


class Counting:
    def __init__(self, index: RowIndex, owner: Activity, attempts: list[Attempt]) -> None:
        self._index = index
        self._splits: dict[object, Split] = {}
        self._by_content: dict[bytes, Split] = {}
        self._sides: dict[object, tuple[Selection, Array | None]] = {}
        parts = [part for attempt in attempts for part in attempt.parts]
        batches = [attempt.table for attempt in attempts if not attempt.is_by_hand]
        # A search's own data comes first. A batch has it with labels, so that one is tried before.
        labelled = [
            table for table in batches[:1] if owner.table and plain(table) is plain(owner.table)
        ]
        given = (
            []
            if owner.table is None or any(a.activity is owner for a in attempts)
            else [owner.table]
        )
        split = [a.splitting.table for a in attempts[:1] if a.splitting and a.splitting.table]
        common = index.common_table(parts, [*labelled, *given, *batches[:1], *split])
        self._from_workers = any(a.is_by_hand and a.activity.concurrent for a in attempts)
        self._is_union = common is None and bool(parts)
        self.table = common or (index.union(parts) if parts else Table())
        if self.table.class_names is None:
            self._add_classes(attempts)

    def _add_classes(self, attempts: list[Attempt]) -> None:
        """By hand, labels come with the parts of a table and not with the whole."""
        tables = dict.fromkeys(part.table for attempt in attempts for part in attempt.parts)
        labelled = [table for table in tables if table.class_names]
        names = list(dict.fromkeys(name for table in labelled for name in table.class_names or ()))
        # A class that is tagged in one table and named in another would count as two.
        are_tagged = {table.class_names[0][:1] == "#" for table in labelled if table.class_names}
        if len(are_tagged) != 1:
            return
        codes = np.full(self.table.rows, -1, np.int32)
        for table in labelled:
            rows = self._index.find(Part(table), self.table)
            rows = np.arange(table.rows) if rows is None else as_array(rows)
            places = np.array([names.index(name) for name in table.class_names or ()])
            codes[rows[rows >= 0]] = places[table.targets][rows >= 0]
            if codes.min() >= 0:
                break
        self.table = self.table.with_same_rows(targets=codes, class_names=names)

    def _side(self, part: Part) -> tuple[Selection, Array | None]:
        """The positions of a part, and those among them that may be mistaken for twins."""
        if part.table is self.table and part.rows is not None:  # As in scikit-learn's own loops.
            return part.rows, None
        key = (plain(part.table), id(part.rows))
        if key not in self._sides:
            found = self._index.find(part, self.table)
            rows = np.arange(part.size, dtype=np.int32) if found is None else found
            unsure = None if key[0] is plain(self.table) else self._index.are_unsure(part)
            self._sides[key] = rows, None if unsure is None else as_array(rows)[unsure]
        return self._sides[key]

    def split(self, evaluation: Evaluation) -> Split:
        """The same object for the same rows."""
        sides = self._side(evaluation.train), self._side(evaluation.test)
        key = id(sides[0][0]), id(sides[1][0])
        if key not in self._splits:
            unsure = [rows for _, rows in sides if rows is not None]
            split = Split(sides[0][0], sides[1][0], np.concatenate(unsure) if unsure else None)
            # The `Rows` of one process are unique already, and need no digest.
            if (
                self._from_workers
                or self._by_content
                or not all(isinstance(side, Rows) for side in split.sides)
            ):
                if not self._by_content:
                    self._by_content = {each.key: each for each in self._splits.values()}
                split = self._by_content.setdefault(split.key, split)
            self._splits[key] = split
        return self._splits[key]

    def doubt(self, first: Split, second: Split) -> str | None:
        """Why two splits that differ here may have been the same rows after all."""
        if any(
            len(ours) != len(theirs) for ours, theirs in zip(first.sides, second.sides, strict=True)
        ):
            return None
        twins = sum(len(split.unsure) for split in (first, second) if split.unsure is not None)
        if not twins and not self._is_union:
            return None
        unmatched = [_unmatched(first.train, second.train), _unmatched(first.test, second.test)]
        if max(len(ours) for ours, _ in unmatched) <= twins:
            return "the columns that were left unchanged do not tell all of its rows apart"
        # A row that one candidate is tested on and the other is trained on settles it.
        if not self._is_union or np.isin(unmatched[1][0], second.train).any():
            return None
        if np.isin(unmatched[1][1], first.train).any():
            return None
        ids = self._index.ids(Part(self.table))
        for ours, theirs in unmatched:
            # Two rows of one source are known to differ. Could the rest pair off across sources?
            sources = Counter(
                self._index.source_numbers(ids[np.concatenate([ours, theirs])]).tolist()
            )
            if sources and max(sources.values()) > len(ours):
                return None
        lost = self._index.source(
            int(ids[np.concatenate([r for pair in unmatched for r in pair]).max()])
        )
        where = f" at {lost.location}" if lost.location else ""
        return (
            f"its rows were lost{where}: {lost.lost or 'they could not be traced to earlier data'}"
        )


def _unmatched(first: Array, second: Array) -> tuple[Array, Array]:
    """The rows that each has more often than the other, as often as it does."""
    rows, codes = np.unique(np.concatenate([first, second]), return_inverse=True)
    balance = np.bincount(codes, np.repeat([1, -1], [len(first), len(second)])).astype(int)
    return np.repeat(rows, balance.clip(0)), np.repeat(rows, (-balance).clip(0))
