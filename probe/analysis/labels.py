"""The groups and times of a run's rows, wherever they were given."""

from collections.abc import Sequence
from typing import Literal

from probe.analysis.matching import Match, locate
from probe.analysis.runs import Run
from probe.capture.log import Array, Table

Field = Literal["groups", "times"]


class Labels:
    def __init__(self, runs: Sequence[Run], declared: Sequence[Table]) -> None:
        self._roots = [run for run in runs if run.parent is None]
        self._declared = declared
        self._known: dict[tuple[Run, Field], Array | None] = {}

    def of(self, run: Run, field: Field) -> Array | None:
        """One code per row of the run's own data; -1 where the value is missing."""
        if (run, field) not in self._known:
            sources = (self._from_own_data, self._from_declaration, self._from_parent)
            if field == "times":  # Groups that a run was given are certain; its dates are a guess.
                sources = (self._from_declaration, self._from_own_data, self._from_parent)
            found = (source(run, field) for source in sources)
            self._known[run, field] = next((codes for codes in found if codes is not None), None)
        return self._known[run, field]

    def declared(self, field: Field) -> Table | None:
        return next((t for t in self._declared if getattr(t, field) is not None), None)

    def _from_declaration(self, run: Run, field: Field) -> Array | None:
        declared = self.declared(field)
        if declared is None or run.parent is not None:
            return None
        # They describe the first data of their length. Other data must be found inside that.
        anchor = next((root for root in self._roots if root.table.rows == declared.rows), None)
        if anchor is None:
            return None
        parts: list[Array | None] = [None]
        for root in self._roots:
            if root.kind == "holdout" and root.table.digest == anchor.table.digest:
                parts += [side for fit in root.fits for side in (fit.split.train, fit.split.test)]
        match = Match(None) if run is anchor else locate(run.table, anchor.table, parts)
        return _take(match, getattr(declared, field))

    def _from_own_data(self, run: Run, field: Field) -> Array | None:
        table = run.calls[0].table if run.calls else None
        codes: Array | None = getattr(run.table, field)
        if codes is None and table is not None and getattr(table, field) is not None:
            return _take(locate(run.table, table), getattr(table, field))
        return codes

    def _from_parent(self, run: Run, field: Field) -> Array | None:
        return _take(run.match, self.of(run.parent, field)) if run.parent else None


def _take(match: Match | None, codes: Array | None) -> Array | None:
    return None if match is None or match.ambiguous or codes is None else match.take(codes)
