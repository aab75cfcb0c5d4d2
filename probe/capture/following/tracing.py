"""Traces data that no observed step made: to remembered tables, then to the program's variables."""

import functools
import itertools
from types import FrameType
from typing import Any, Callable, List, Optional

from .. import frames
from ..by_hand.choices import Choices
from ..by_hand.ledger import Ledger
from ..by_hand.reused_predictions import ReusedPredictions
from ..by_hand.unobserved import Unobserved
from ..content import chance, matching
from ..content.sketches import Sketch, try_sketch
from ..log import Table
from ..pool import Pool
from . import building, labels, lineage, recognition
from .known import Known, Source
from .memory import Memory
from .recognition import Explanation, Hints
from .variables import selectors_among, tables_among, values_in_reach


class Tracing:
    def __init__(self, memory: Memory, pool: Pool, hints: Hints, by_hand: Ledger) -> None:
        self._memory, self._pool, self._hints, self._by_hand = memory, pool, hints, by_hand
        self.unobserved = Unobserved()
        self.choices, self.predictions = Choices(), ReusedPredictions()
        self.roots: Optional[List[Known]] = None  # If a list, it gets each table with new rows.

    def build(self, sketch: Sketch, found: List[Explanation]) -> Known:
        known = building.matched(sketch, found, self._memory.tables, self._pool)
        if known.table.lost and self.roots is not None:
            self.roots.append(known)
        return known

    def trace(self, data: Any, sketch: Sketch, frame: Optional[FrameType]) -> Known:
        """Remember a new table. Without a `frame`, the program's variables are not searched."""
        variables = functools.partial(_once, [], lambda: list(values_in_reach(frame)))
        self._hints.from_program = functools.partial(
            _once, [], lambda: selectors_among(variables())
        )
        try:
            found = recognition.explain(sketch, self._memory.tables, self._hints)
            if frame is not None and not (found and recognition.is_settled(sketch, found[0])):
                found = self._among_variables(data, sketch, variables(), frame, found)
            return self._add(data, sketch, found, frame)
        finally:
            self._hints.from_program = list

    def trace_again(self, data: Any, known: Known, frame: Optional[FrameType]) -> Known:
        """`data` has the content of `known`, but it may be another object."""
        sketch = known.sketch
        assert sketch is not None
        if not known.identity.is_object(data):
            other_rows = self._latest_fold_instead(known, sketch)
            if other_rows:
                return self._add(data, sketch, [other_rows], frame)
            if not sketch.whole:  # A statistic may have gone into a column that is not kept.
                known.compared_with = 0
        self._mark(known, data, look_for_signs=False)
        return known

    def _latest_fold_instead(self, known: Known, sketch: Sketch) -> Optional[Explanation]:
        """Where some rows are copies of others, a new fold can look just like an earlier one."""
        origin, rows = known.table.origins[0] if known.table.origins else (None, None)
        latest = self._hints.fitting(origin.rows, len(rows))[:2] if origin and rows else []
        latest = list(itertools.takewhile(lambda side: side is not rows, latest))
        for base in self._memory.tables if latest else ():
            for side in latest if base.table is origin else ():
                match = base.sketch and matching.at_positions(sketch, base.sketch, side.array)
                if match and match.complete:
                    return base, match
        return None

    def _add(
        self, data: Any, sketch: Sketch, found: List[Explanation], frame: Optional[FrameType]
    ) -> Known:
        known = self.build(sketch, found)
        known.table.location = frames.user_location(frame)
        self._memory.add(known, data)
        if data is not None:
            is_cut = bool(found) and found[0][1].complete and found[0][1].found == sketch.rows
            self._mark(known, data, look_for_signs=not is_cut)
            has_predictions = not is_cut and self.predictions.mark(known)
            if self.choices.mark(known, data) or has_predictions:
                lineage.restate(known)
        return known

    def _mark(self, known: Known, data: Any, look_for_signs: bool) -> None:
        """Note the statistics that the program itself put into the columns."""
        changed = self._by_hand.mark(known, data, self._memory.tables, self._hints)
        # In a table that is not kept whole, the ledger's marks replace those from signs.
        if look_for_signs or (changed and known.sketch and not known.sketch.whole):
            changed = self.unobserved.mark(known) or changed
        if changed:
            lineage.restate(known)

    def _among_variables(
        self,
        data: Any,
        sketch: Sketch,
        values: List[Any],
        frame: FrameType,
        best: List[Explanation],
    ) -> List[Explanation]:
        """A better explanation than `best`, if one of the program's tables gives one."""
        for variable in tables_among(values, sketch.rows, sketch.width):
            theirs = None if variable is data else try_sketch(variable)
            if theirs is None:
                continue
            seen = self._memory.find(variable, theirs)
            if seen and theirs.whole:
                continue  # It has been tried already.
            trial = Known(Table(rows=theirs.rows, columns=theirs.width), theirs, Source(0))
            found = [] if seen else recognition.explain(sketch, [trial], self._hints)
            if not found and not best and not theirs.whole:
                # The columns that were kept of it may be the very ones that the program dropped.
                wanted = sketch.keys[chance.by_variety(sketch.keys, 2), 0]
                trial.sketch = theirs = try_sketch(variable, wanted) or theirs
                found = recognition.explain(sketch, [trial], self._hints)
            holds_all = found and found[0][1].found == sketch.rows
            if holds_all and recognition.is_better(sketch, found, best):
                its_origins = recognition.explain(theirs, self._memory.tables, self._hints)
                known = self._add(variable, theirs, its_origins, frame)
                known.is_variable = True
                if theirs.rows > sketch.rows:
                    labels.describe_whole(known, variable, self._pool)
                best = [(known, found[0][1])]
                if recognition.is_settled(sketch, best[0]):
                    break
        return best


def _once(kept: List[List[Any]], compute: Callable[[], List[Any]]) -> List[Any]:
    """Like `functools.lru_cache`, which takes longer to set up than most tables take to trace."""
    if not kept:
        kept.append(compute())
    return kept[0]
