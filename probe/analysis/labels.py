"""The groups and times of a run's rows, wherever in the program they were given."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from probe.analysis.rows import Part, RowIndex, ancestors, as_array, plain, root_of
from probe.analysis.runs import Run
from probe.capture.log import Array, Log, Table

Field = Literal["groups", "times"]
_TABLES_TRIED = 8  # The largest of one source. A smaller one holds no rows that they lack.


class Found(NamedTuple):
    codes: Array  # One for each row of the run's own data; -1 where the value is not known.
    table: Table  # Where they were given.


class Labels:
    def __init__(self, log: Log, index: RowIndex) -> None:
        self._index = index
        self._known: dict[tuple[Run, Field], Found | None] = {}
        activities = sorted(log.activities(), key=lambda activity: activity.started)
        tables = list(dict.fromkeys((each.table, each.test) for each in activities if each.table))
        self._declared = log.declared
        self._anchored = [
            self._anchor(table, [each for each, _ in tables]) for table in log.declared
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
        if declared.origins:
            return declared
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
        spread = np.append(codes, -1)[as_array(positions)]
        unsure = self._index.are_unsure(Part(run.table))
        if unsure is not None:
            spread[unsure] = -1
        return spread if 2 * np.count_nonzero(as_array(positions) >= 0) > len(spread) else None

    def find(self, run: Run, field: Field) -> Found | None:
        if (run, field) not in self._known:
            given = [attempt.splitting.table for attempt in run.attempts[:1] if attempt.splitting]
            own = [run.table, *given, *(attempt.table for attempt in run.attempts[:1])]
            others = self._given.get((field, root_of(run.table), run.owner.test), {}).values()
            largest = sorted(others, key=lambda table: -table.rows)[:_TABLES_TRIED]
            # Groups that a run was given are certain, but its dates are not what the user declared.
            first = [*own, *self._anchored] if field == "groups" else [*self._anchored, *own]
            tables = [t for t in [*first, *largest] if t and getattr(t, field) is not None]
            spread = ((self._spread(run, table, field), table) for table in tables)
            self._known[run, field] = next((Found(c, t) for c, t in spread if c is not None), None)
        return self._known[run, field]

    def of(self, run: Run, field: Field) -> Array | None:
        found = self.find(run, field)
        return found and found.codes
