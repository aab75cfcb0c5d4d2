"""Says which rows a call received: followed from an observed step, matched by content, or lost."""

import contextlib
import functools
import threading
from types import FrameType
from typing import Any, Iterator, List, Optional, Tuple

import numpy as np

from .. import frames
from ..by_hand.ledger import Ledger
from ..by_hand.unobserved import Unobserved
from ..content import chance, joining, matching
from ..content.containers import count_rows, read
from ..content.keys import Unreadable, spread_rows
from ..content.matching import Match
from ..content.sketches import WHOLE_ROW, Sketch, sketch_of
from ..log import Array, Rows, Step, Table
from ..pool import Pool
from . import labels, lineage, recognition
from .known import Known, Mark, Source
from .recognition import Explanation, Hints
from .variables import selectors_in_reach, tables_in_reach

# Programs cut their rows from something recent. Older tables are forgotten, which bounds both the
# memory and the time of a search. A table that is still in a variable can be found again.
_MOST_TABLES = 32
_MOST_BYTES = 32 << 20
_ALWAYS_KEPT = 4
_ROWS_RECHECKED = 4096


def _sketch(data: Any, wanted: Optional[Array] = None) -> Tuple[Optional[Sketch], str]:
    """A sketch, or the reason why there is none."""
    try:
        return sketch_of(read(data), wanted), ""
    except Unreadable as reason:
        return None, f"the probe does not read this data, because {reason}"


class Tracker:
    def __init__(self) -> None:
        self.pool = Pool()
        self.hints = Hints()
        self.by_hand = Ledger()
        self._unobserved = Unobserved()
        self.roots: Optional[List[Known]] = None  # A worker collects these for its parent.
        self._recent: List[Known] = []  # Newest first.
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """One thread at a time, and with no warning about the user's NaNs or large numbers."""
        with self._lock, np.errstate(all="ignore"):
            yield

    def follow(self, data: Any, frame: Optional[FrameType]) -> Optional[Known]:
        """The rows of `data`, which a call at `frame` received. None if it has no length."""
        with self.reading():
            if self._recent and self._is_fresh_output(self._recent[0], data):
                return self._recent[0]
            sketch, reason = _sketch(data)
            if sketch is None:
                return self._unread(data, reason, frame)
            known = self._unchanged(data, sketch) or self._recognise(data, sketch, frame)
            known.is_variable = False
            if self.by_hand.mark(known, data, self._recent, self.hints):
                lineage.restate(known)
            return known

    def follow_unreceived(self, data: Any, sketch: Sketch, frame: Optional[FrameType]) -> Known:
        """The rows of a table that no observed call has received. `data` is None if it is gone."""
        with self.reading():
            known = None if data is None else self._unchanged(data, sketch)
            if known is None:
                known = self._recognise(data, sketch, None)
                known.is_variable, known.table.location = True, frames.user_location(frame)
                # The program may have changed it in place since the sketch was made.
                now = None if data is None or known.table.origins else _sketch(data)[0]
                if now is not None and now.equals(sketch):
                    labels.describe_whole(known, data, self.pool)
            return known

    def cut(self, data: Any, base: Optional[Known], rows: Optional[Rows]) -> Optional[Known]:
        """`data` was seen to be cut from `base` at `rows`, or to be all of it."""
        with self.reading():
            sketch, _ = _sketch(data)
            if base is None or base.sketch is None or sketch is None:
                return base and self._remember(self._derived(data, sketch, base, rows), data)
            positions = None if rows is None else rows.array
            pairs = matching.equal_columns(sketch, base.sketch, positions)
            match = Match(positions, pairs, sketch.rows, len(pairs) == len(sketch.keys))
            if not match.complete:  # The user's code may have moved the rows since.
                match = self._moved(sketch, base) or match
            return self._remember(self._build(sketch, [(base, match)]), data)

    def rewritten(
        self, data: Any, base: Known, step: Optional[Step], trusted: bool = True
    ) -> Optional[Known]:
        """`data` is what a transformer made of `base`. Unless `trusted`, it may have moved rows."""
        with self.reading():
            if count_rows(data) != base.table.rows:
                return None
            sketch, _ = _sketch(data)
            if not trusted and sketch and base.sketch:
                stayed = matching.at_positions(sketch, base.sketch, None)
                moved = None if stayed else self._moved(sketch, base)
                if moved:
                    return self._remember(self._build(sketch, [(base, moved)]), data)
            known = self._derived(data, sketch, base, None)
            lineage.pass_through(known, base, step, self.pool)
            known.is_output = known.is_unused = True
            return self._remember(known, data)

    def resampled(self, data: Any, base: Known, step: Step, chosen: Any) -> Optional[Known]:
        """`data` is what a sampler made of `base`. `chosen` is its own list of rows, if any."""
        with self.reading():
            sketch, _ = _sketch(data)
            if sketch is None or base.sketch is None:
                return None
            match = joining.after_sampling(sketch, base.sketch, chosen)
            found = [(base, match)] if match else []
            if not match or match.found < sketch.rows:
                # A seeded sampler makes up the same rows each time.
                earlier = (old for old in self._recent if old.sketch and old.sketch.equals(sketch))
                pairs = {at: at for at in range(len(sketch.keys))}
                found = [(old, Match(None, pairs, sketch.rows, True)) for old in earlier][
                    :1
                ] or found
            known = self._build(sketch, found)
            known.table.invented = bool(match)
            known.row_marks = (*base.row_marks, Mark(step.id, step.started))
            known.table.made_by = tuple(mark.step for mark in known.all_marks())
            return self._remember(known, data)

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
                labels.describe_whole(known, data, self.pool)
            if self._unobserved.mark_target_means(known, given.y, self._recent):
                lineage.restate(known)
            table = labels.labelled(known, data, given, self.pool, in_time_order, names_target)
            self.by_hand.note_target(known, table)
            return table

    def stacked(self, parts: List[Optional[Table]]) -> Optional[Table]:
        """The rows of several tables, one after another."""
        tables = [part for part in parts if part is not None]
        ends = np.cumsum([0] + [table.rows for table in tables])
        if len(tables) < len(parts) or len(tables) * ends[-1] > _MOST_BYTES:
            return None
        origins = []
        for table, start in zip(tables, ends):
            positions = np.full(ends[-1], -1)
            positions[start : start + table.rows] = np.arange(table.rows)
            origins.append((table, self.pool.share(positions)))
        return Table(rows=int(ends[-1]), origins=tuple(origins), made_by=tables[0].made_by)

    def has_moved(self, data: Any, known: Known) -> bool:
        """Whether the rows of `data` have changed places since they were known."""
        with self.reading():
            sketch, _ = _sketch(data)
            if sketch is None or known.sketch is None or sketch.equals(known.sketch):
                return False
            stayed = matching.at_positions(sketch, known.sketch, None)
            return not stayed and not matching.rescaled_at(sketch, known.sketch, None)

    def adopt(self, root: Known, frame: Optional[FrameType]) -> Table:
        """Trace the new rows of a table that a worker saw to the tables of this process."""
        if root.sketch is None:
            return root.table
        with self.reading():
            ours = self._recognise(None, root.sketch, frame)
            table, taken = root.table, ours.table
            table.origins = (*table.origins, (taken, None))
            return taken

    def remembered(self) -> List[Known]:
        return list(self._recent)

    def recall(self, tables: List[Known]) -> None:
        """Know the tables that another tracker `remembered`, as older than our own."""
        with self.reading():
            self._recent += [known for known in tables if known not in self._recent]

    def _moved(self, sketch: Sketch, base: Known) -> Optional[Match]:
        assert base.sketch is not None
        match = joining.by_content(sketch, base.sketch)
        return match if match and match.found == sketch.rows else None

    def _is_fresh_output(self, known: Known, data: Any) -> bool:
        """Whether a large output of a transformer goes straight on to the next call.

        Reading it again would double the cost of a fold, so only rows all through it are compared.
        That shows any shuffling or sorting. Every later use of it is compared in full.
        """
        sketch, is_first_use, known.is_unused = known.sketch, known.is_unused, False
        if not (is_first_use and sketch and not sketch.whole and known.is_object(data)):
            return False
        cells = read(data)
        if (cells.rows, cells.width) != (sketch.rows, sketch.width) or WHOLE_ROW in sketch.columns:
            return False
        rows = spread_rows(sketch.rows, _ROWS_RECHECKED)
        return np.array_equal(cells.keys(np.array(sketch.columns), rows), sketch.keys[:, rows])

    def _unchanged(self, data: Any, sketch: Sketch) -> Optional[Known]:
        for known in self._recent:
            if known.is_object(data) and known.sketch and known.sketch.equals(sketch):
                self._recent.remove(known)
                self._recent.insert(0, known)
                return known
        return None

    def _unread(self, data: Any, reason: str, frame: Optional[FrameType]) -> Optional[Known]:
        """Data that is not read is known only as the very object that an earlier call had."""
        rows = count_rows(data)
        if rows is None:
            return None
        items = hash(tuple(map(id, data))) if type(data) in (list, tuple) else None
        for known in self._recent:
            unread = known.sketch is None and known.table.rows == rows
            if unread and known.is_object(data) and known.item_ids == items:
                return known
        table = Table(rows=rows, readable=False, lost=reason, location=frames.user_location(frame))
        known = Known(table, None, Source(rows))
        known.item_ids = items
        return self._remember(known, data)

    def _recognise(self, data: Any, sketch: Sketch, frame: Optional[FrameType]) -> Known:
        self.hints.from_program = functools.lru_cache(1)(lambda: selectors_in_reach(frame))
        try:
            return self._recognise_with_hints(data, sketch, frame)
        finally:
            self.hints.from_program = list

    def _recognise_with_hints(self, data: Any, sketch: Sketch, frame: Optional[FrameType]) -> Known:
        found = recognition.explain(sketch, self._recent, self.hints)
        if frame is not None and not (found and recognition.is_settled(sketch, found[0])):
            found = self._among_variables(data, sketch, frame, found)
        known = self._build(sketch, found)
        known.table.location = frames.user_location(frame)
        self._remember(known, data)
        if data is not None:
            is_marked = self.by_hand.mark(known, data, self._recent, self.hints)
            is_new = not (found and found[0][1].complete and found[0][1].found == sketch.rows)
            if (is_new and self._unobserved.mark(known)) or is_marked:
                lineage.restate(known)
        return known

    def _among_variables(
        self, data: Any, sketch: Sketch, frame: FrameType, best: List[Explanation]
    ) -> List[Explanation]:
        for variable in tables_in_reach(frame, sketch.rows, sketch.width):
            theirs = None if variable is data else _sketch(variable)[0]
            if theirs is None:
                continue
            seen = self._unchanged(variable, theirs)
            if seen and theirs.whole:
                continue  # It has been tried already.
            trial = Known(Table(rows=theirs.rows, columns=theirs.width), theirs, Source(0))
            found = [] if seen else recognition.explain(sketch, [trial], self.hints)
            if not found and not best and not theirs.whole:
                # The columns that were kept of it may be the very ones that the program dropped.
                wanted = sketch.keys[chance.by_variety(sketch.keys, 2), 0]
                trial.sketch = theirs = _sketch(variable, wanted)[0] or theirs
                found = recognition.explain(sketch, [trial], self.hints)
            if (
                found
                and found[0][1].found == sketch.rows
                and recognition.is_better(sketch, found, best)
            ):
                known = self._recognise_with_hints(variable, theirs, None)
                known.is_variable, known.table.location = True, frames.user_location(frame)
                if theirs.rows > sketch.rows:
                    labels.describe_whole(known, variable, self.pool)
                best = [(known, found[0][1])]
                if recognition.is_settled(sketch, best[0]):
                    break
        return best

    def _derived(
        self, data: Any, sketch: Optional[Sketch], base: Known, rows: Optional[Rows]
    ) -> Known:
        table = Table(
            rows=base.table.rows if rows is None else len(rows),
            columns=sketch and sketch.width,
            origins=((base.table, rows),),
            readable=sketch is not None,
            features=base.table.features,
            made_by=base.table.made_by,
        )
        known = Known(table, sketch, base.source)
        known.in_source = self._in_source(base, rows)
        known.row_marks = tuple(base.all_marks())
        if type(data) in (list, tuple) and sketch is None:
            known.item_ids = hash(tuple(map(id, data)))
        return known

    def _in_source(self, base: Known, rows: Optional[Rows]) -> Optional[Rows]:
        if rows is None or base.in_source is None:
            return base.in_source if rows is None else rows
        return self.pool.share(np.append(base.in_source.array, [-1])[rows.array])

    def _shared(self, match: Match, base: Known) -> Optional[Rows]:
        positions = match.positions
        if positions is None:
            return None
        same_length = len(positions) == base.table.rows and positions[0] == 0
        if same_length and np.array_equal(positions, np.arange(len(positions))):
            return None
        return self.pool.share(positions)

    def _build(self, sketch: Sketch, found: List[Explanation]) -> Known:
        table = Table(rows=sketch.rows, columns=sketch.width)
        table.origins = tuple((old.table, self._shared(match, old)) for old, match in found)
        unsure = [match.unsure for _, match in found if match.unsure is not None]
        if unsure:
            table.unsure = self.pool.share(np.unique(np.concatenate(unsure)))
        if found and (found[0][0].row_marks or 2 * found[0][1].found > sketch.rows):
            known = Known(table, sketch, found[0][0].source)
            known.in_source = self._in_source(found[0][0], table.origins[0][1])
        else:
            known = Known(table, sketch, Source(sketch.rows))
        if sum(match.found for _, match in found) < sketch.rows:
            table.lost = (
                "no varied column of it equals one of earlier data, nor does its index"
                if chance.tells_rows_apart(sketch.keys)
                else "its rows are too alike to be told apart by their content"
            )
            if self.roots is not None:
                self.roots.append(known)
        lineage.inherit(known, found, self._recent)
        return known

    def _remember(self, known: Known, data: Any) -> Known:
        known.remember_object(data)
        recent = self._recent
        recent.insert(0, known)
        pinned = sum(each.pinned for each in recent)  # They must not crowd out the others.
        size = sum(each.sketch.keys.nbytes for each in recent if each.sketch and not each.pinned)
        while len(recent) - pinned > _MOST_TABLES or size > _MOST_BYTES:
            spare = [each for each in recent[_ALWAYS_KEPT:] if not each.pinned][::-1]
            if not spare:
                break
            # What the program has let go of goes first, and of that the parts before their source.
            oldest = min(spare, key=lambda each: (not each.is_gone, not each.table.origins))
            recent.remove(oldest)
            size -= oldest.sketch.keys.nbytes if oldest.sketch else 0
        return known
