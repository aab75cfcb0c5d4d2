"""The groups and times of a run's rows, wherever in the program they were given."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from probe.analysis.rows import Part, RowIndex, ancestors, as_array, plain, root_of
from probe.analysis.runs import Run
from probe.capture.log import Array, Column, Log, Table

Field = Literal["groups", "times"]
_TABLES_TRIED = 8  # The largest of one source. A smaller one holds no rows that they lack.


class RowCodes(NamedTuple):
    codes: Array  # One for each row of the run's own data; -1 where the value is not known.
    table: Table  # Where they were given.
    unmatched: int = 0  # How many rows were found in no frame with the declared column.


def column_problem(column: Column) -> str:
    """Why a declared column was of no use. Empty if it was read."""
    if column.problem is not None:
        return column.problem
    hint = f" (did you mean {column.similar!r}?)" if column.similar else ""
    return f"no pandas or polars frame that was seen has a column {column.name!r}{hint}"


def column_problems(log: Log) -> list[str]:
    return list(filter(None, map(column_problem, log.columns)))


class LabelIndex:
    def __init__(self, log: Log, index: RowIndex) -> None:
        self._index = index
        self._known: dict[tuple[Run, Field], RowCodes | None] = {}
        activities = sorted(log.activities(), key=lambda activity: activity.started)
        tables = list(dict.fromkeys((each.table, each.test) for each in activities if each.table))
        self._declared = log.declared
        self._frames = [table for table in log.declared if table.origins]
        self._anchored = [
            self._anchor(table, [each for each, _ in tables])
            for table in log.declared
            if not table.origins
        ]
        self._given: dict[object, dict[object, Table]] = defaultdict(dict)
        for table, test in tables:
            for field in ("groups", "times"):
                codes = getattr(table, field)
                # A date column is only a guess about the run that had it.
                if codes is not None and (field == "groups" or table.time_source != "column"):
                    self._given[field, root_of(table), test].setdefault(
                        (plain(table), id(codes)), table
                    )

    @staticmethod
    def _anchor(declared: Table, tables: list[Table]) -> Table | None:
        """Values that come without a table describe the first data of their length."""
        sized = (
            each for table in tables for each in ancestors(table) if each.rows == declared.rows
        )
        anchor = next(sized, None)
        return anchor and Table(**{**vars(declared), "origins": ((anchor, None),)})

    def declared(self, field: Field) -> Table | None:
        return next((t for t in self._declared if getattr(t, field) is not None), None)

    def _spread(self, run: Run, table: Table, field: Field) -> Array | None:
        codes: Array = getattr(table, field)
        positions = self._index.find(Part(run.table), table)
        if positions is None:
            return codes
        spread = np.append(codes, [-1])[as_array(positions)]
        unsure = self._index.are_unsure(Part(run.table))
        if unsure is not None:
            spread[unsure] = -1
        return spread if 2 * np.count_nonzero(as_array(positions) >= 0) > len(spread) else None

    def _from_column(self, run: Run, field: Field) -> RowCodes | None:
        """The frames with a declared column share one numbering, so each can fill in some rows."""
        frames = [table for table in self._frames if getattr(table, field) is not None]
        if not frames:
            return None
        codes, unmatched = np.full(run.table.rows, -1), np.ones(run.table.rows, dtype=bool)
        for table in frames:
            found = self._index.find(Part(run.table), table)
            positions = np.arange(run.table.rows) if found is None else as_array(found)
            fills = unmatched & (positions >= 0)
            codes[fills] = getattr(table, field)[positions[fills]]
            unmatched &= ~fills
            if not unmatched.any():
                break
        if (unsure := self._index.are_unsure(Part(run.table))) is not None:
            codes[unsure], unmatched[unsure] = -1, True
        # The checks expect numbers below the count of rows, and the frames may have had more.
        codes[codes >= 0] = np.unique(codes[codes >= 0], return_inverse=True)[1]
        return None if unmatched.all() else RowCodes(codes, frames[0], int(unmatched.sum()))

    def _from_tables(
        self, run: Run, field: Field, tables: Sequence[Table | None]
    ) -> RowCodes | None:
        for table in tables:
            if table and getattr(table, field) is not None:
                codes = self._spread(run, table, field)
                if codes is not None:
                    return RowCodes(codes, table)
        return None

    def _search(self, run: Run, field: Field) -> RowCodes | None:
        given = [attempt.splitting.table for attempt in run.attempts[:1] if attempt.splitting]
        own = [run.table, *given, *(attempt.table for attempt in run.attempts[:1])]
        others = self._given.get((field, root_of(run.table), run.owner.test), {}).values()
        largest = sorted(others, key=lambda table: -table.rows)[:_TABLES_TRIED]
        # Groups that a run was given are certain, but its dates are not what the user declared.
        first = [*own, *self._anchored] if field == "groups" else [*self._anchored, *own]
        # A named column comes before both: the program may have grouped by the wrong one.
        return self._from_column(run, field) or self._from_tables(run, field, [*first, *largest])

    def find(self, run: Run, field: Field) -> RowCodes | None:
        if (run, field) not in self._known:
            self._known[run, field] = self._search(run, field)
        return self._known[run, field]

    def unmatched_rows(self, run: Run, field: Field) -> int:
        """How many of the run's rows could not be found among those that the user declared."""
        found = self.find(run, field)
        is_column = any(getattr(table, field) is not None for table in self._frames)
        if found is None or (is_column and found.table not in self._frames):
            return run.table.rows
        return found.unmatched

    def of(self, run: Run, field: Field) -> Array | None:
        found = self.find(run, field)
        return found and found.codes
