"""Says which rows a call received: followed from an observed step, matched by content, or lost."""

import contextlib
import threading
from types import FrameType
from typing import Any, Iterator, List, Optional

import numpy as np

from .. import frames
from ..by_hand.ledger import Ledger
from ..content import joining, matching
from ..content.containers import count_rows, read
from ..content.keys import Unreadable
from ..content.matching import Match
from ..content.sketches import Sketch, sketch_of, try_sketch
from ..log import Rows, Step, Table
from ..pool import Pool
from . import building, labels, lineage
from .known import Known, Mark, Source
from .memory import Memory
from .recognition import Hints
from .tracing import Tracing


def _reordered(sketch: Sketch, base: Sketch) -> Optional[Match]:
    """Where the rows are in `base`, if all of them are."""
    match = joining.by_content(sketch, base)
    return match if match and match.found == sketch.rows else None


class Tracker:
    def __init__(self) -> None:
        self.pool = Pool()
        self.hints = Hints()
        self.by_hand = Ledger()
        self._memory = Memory()
        self._tracing = Tracing(self._memory, self.pool, self.hints, self.by_hand)
        self.choices, self.predictions = self._tracing.choices, self._tracing.predictions
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """One thread at a time, and with no warning about the user's NaNs or large numbers."""
        with self._lock, np.errstate(all="ignore"):
            yield

    def follow(self, data: Any, frame: Optional[FrameType]) -> Optional[Known]:
        """The rows of `data`, which a call at `frame` received. None if it has no length."""
        with self.reading():
            try:
                sketch = sketch_of(read(data))
            except Unreadable as reason:
                return self._unread(data, str(reason), frame)
            known = self._memory.find(data, sketch)
            if known is None:
                return self._tracing.trace(data, sketch, frame)
            known.is_variable = False
            return self._tracing.trace_again(data, known, frame)

    def _unread(self, data: Any, reason: str, frame: Optional[FrameType]) -> Optional[Known]:
        """Data that is not read is known only as the very object that an earlier call had."""
        rows = count_rows(data)
        if rows is None:
            return None
        known = self._memory.find_unread(data, rows)
        if known is None:
            lost = f"the probe does not read this data, because {reason}"
            table = Table(
                rows=rows, readable=False, lost=lost, location=frames.user_location(frame)
            )
            known = self._memory.add(Known(table, None, Source(rows)), data)
        return known

    def follow_unreceived(self, data: Any, sketch: Sketch, frame: Optional[FrameType]) -> Known:
        """The rows of a table that no observed call has received. `data` is None if it is gone."""
        with self.reading():
            known = self._memory.find(data, sketch)
            if known is None:
                known = self._tracing.trace(data, sketch, None)
                known.is_variable, known.table.location = True, frames.user_location(frame)
                # The program may have changed it in place since the sketch was made.
                now = None if data is None or known.table.origins else try_sketch(data)
                if now is not None and now.equals(sketch):
                    labels.describe_whole(known, data, self.pool)
            return known

    def cut(self, data: Any, base: Optional[Known], rows: Optional[Rows]) -> Optional[Known]:
        """`data` was seen to be cut from `base` at `rows`, or to be all of it."""
        if base is None:
            return None
        with self.reading():
            sketch = try_sketch(data)
            if base.sketch is None or sketch is None:
                return self._memory.add(building.derived(sketch, base, rows, self.pool), data)
            positions = None if rows is None else rows.array
            pairs = matching.equal_columns(sketch, base.sketch, positions)
            match = Match(positions, pairs, sketch.rows, len(pairs) == len(sketch.keys))
            if not match.complete:  # The user's code may have moved the rows since.
                match = _reordered(sketch, base.sketch) or match
            return self._memory.add(self._tracing.build(sketch, [(base, match)]), data)

    def rewritten(
        self, data: Any, base: Known, step: Optional[Step], trusted: bool = True
    ) -> Optional[Known]:
        """`data` is what a transformer made of `base`. Unless `trusted`, it may have moved rows."""
        with self.reading():
            if count_rows(data) != base.table.rows:
                return None
            sketch = try_sketch(data)
            if not trusted and sketch and base.sketch:
                stayed = matching.at_positions(sketch, base.sketch, None)
                moved = None if stayed else _reordered(sketch, base.sketch)
                if moved:
                    return self._memory.add(self._tracing.build(sketch, [(base, moved)]), data)
            known = building.derived(sketch, base, None, self.pool)
            lineage.pass_through(known, base, step, self.pool)
            known.is_output = True
            return self._memory.add(known, data)

    def resampled(self, data: Any, base: Known, step: Step, chosen: Any) -> Optional[Known]:
        """`data` is what a sampler made of `base`. `chosen` is its own list of rows, if any."""
        with self.reading():
            sketch = try_sketch(data)
            if sketch is None or base.sketch is None:
                return None
            match = joining.after_sampling(sketch, base.sketch, chosen)
            found = [(base, match)] if match else []
            # A seeded sampler makes up the same rows each time.
            earlier = [] if match and match.found == sketch.rows else self._memory.equal_to(sketch)
            if earlier:
                pairs = {at: at for at in range(len(sketch.keys))}
                found = [(earlier[0], Match(None, pairs, sketch.rows, True))]
            known = self._tracing.build(sketch, found)
            known.table.invented = bool(match)
            known.row_marks = (*base.row_marks, Mark(step.id, step.started))
            known.table.made_by = tuple(mark.step for mark in known.all_marks())
            return self._memory.add(known, data)

    def table(
        self,
        known: Known,
        data: Any,
        given: labels.Labels,
        *,
        gets_split: bool = False,
        in_time_order: bool = False,
        names_target: bool = True,
    ) -> Table:
        """The log's record of `data`, whose rows are `known`, with the labels that it came with."""
        with self.reading():
            if gets_split:
                self.choices.note_split()
                labels.describe_whole(known, data, self.pool)
            if self._tracing.unobserved.mark_target_means(known, given.y, self._memory.tables):
                lineage.restate(known)
            table = labels.labelled(known, data, given, self.pool, in_time_order, names_target)
            if self.by_hand.awaits_target(known) or self.choices.awaits_target(known):
                target = labels.keys_of_target(given.y, known)
                if target is not None:
                    self.by_hand.note_target(known, target)
                    self.choices.note_target(known, target)
            return table

    def stacked(self, parts: List[Optional[Table]]) -> Optional[Table]:
        """The rows of several tables, one after another."""
        return building.stacked(parts, self.pool)

    def has_moved(self, data: Any, known: Known) -> bool:
        """Whether the rows of `data` have changed places since they were known."""
        with self.reading():
            sketch = try_sketch(data)
            if sketch is None or known.sketch is None or sketch.equals(known.sketch):
                return False
            stayed = matching.at_positions(sketch, known.sketch, None)
            return not stayed and not matching.rescaled_at(sketch, known.sketch, None)

    def collect_roots(self) -> List[Known]:
        """In a worker: a list that gets each table with new rows, for the parent to `adopt`."""
        self._tracing.roots = []
        return self._tracing.roots

    def adopt(self, root: Known, frame: Optional[FrameType]) -> Table:
        """Trace the new rows of a table that a worker saw to the tables of this process."""
        if root.sketch is None:
            return root.table
        with self.reading():
            ours = self._tracing.trace(None, root.sketch, frame).table
            root.table.origins = (*root.table.origins, (ours, None))
            return ours

    def remembered(self) -> List[Known]:
        return list(self._memory.tables)

    def recall(self, tables: List[Known]) -> None:
        """Know the tables that another tracker `remembered`, as older than our own."""
        with self.reading():
            self._memory.tables += [known for known in tables if known not in self._memory.tables]
