"""Makes the record of a new table, once it is clear which earlier rows it holds."""

from typing import List, Optional

import numpy as np

from ..content.matching import Match
from ..content.sketches import Sketch
from ..log import Rows, Table
from ..pool import Pool
from . import lineage
from .known import Known, Source
from .recognition import Explanation

_MOST_STACKED_POSITIONS = 32 << 20  # Each part of a stack lists a position for all its rows.


def _in_source(base: Known, rows: Optional[Rows], pool: Pool) -> Optional[Rows]:
    """Some rows of `base`, counted in its source."""
    if rows is None or base.in_source is None:
        return base.in_source if rows is None else rows
    positions = rows.array
    return pool.share(np.where(positions < 0, -1, base.in_source.array.take(positions)))


def _positions(match: Match, base: Known, pool: Pool) -> Optional[Rows]:
    """None if the match is row for row."""
    positions = match.positions
    if positions is None:
        return None
    same_length = len(positions) == base.table.rows and positions[0] == 0
    if same_length and np.array_equal(positions, np.arange(len(positions))):
        return None
    return match.pooled or pool.share(positions)


def derived(sketch: Optional[Sketch], base: Known, rows: Optional[Rows], pool: Pool) -> Known:
    """A table that was seen being made from `rows` of `base`, or with None from all of them."""
    table = Table(
        rows=base.table.rows if rows is None else len(rows),
        columns=sketch and sketch.width,
        origins=((base.table, rows),),
        readable=sketch is not None,
        features=base.table.features,
        edition=base.table.edition,
        made_by=base.table.made_by,
    )
    known = Known(table, sketch, base.source)
    known.in_source = _in_source(base, rows, pool)
    known.row_marks = tuple(base.all_marks())
    return known


def matched(sketch: Sketch, found: List[Explanation], recent: List[Known], pool: Pool) -> Known:
    """A table whose content was `found` in earlier ones: in full, in part, or not at all."""
    table = Table(rows=sketch.rows, columns=sketch.width)
    table.origins = tuple((old.table, _positions(match, old, pool)) for old, match in found)
    unsure = [match.unsure for _, match in found if match.unsure is not None]
    if unsure:
        table.unsure = pool.share(np.unique(np.concatenate(unsure)))
    # It belongs to the source of most of its rows. A sampler may have made up more than it kept.
    if found and (found[0][0].row_marks or 2 * found[0][1].found > sketch.rows):
        known = Known(table, sketch, found[0][0].source)
        known.in_source = _in_source(found[0][0], table.origins[0][1], pool)
    else:
        known = Known(table, sketch, Source(sketch.rows))
    if sum(match.found for _, match in found) < sketch.rows:
        table.lost = (
            "no varied column of it equals one of earlier data, nor does its index"
            if sketch.tells_rows_apart
            else "its rows are too alike to be told apart by their content"
        )
    lineage.inherit(known, found, recent)
    return known


def stacked(parts: List[Optional[Table]], pool: Pool) -> Optional[Table]:
    """The rows of several tables, one after another."""
    tables = [part for part in parts if part is not None]
    ends = np.cumsum([0] + [table.rows for table in tables])
    if len(tables) < len(parts) or len(tables) * ends[-1] > _MOST_STACKED_POSITIONS:
        return None
    origins = []
    for table, start in zip(tables, ends):
        positions = np.full(ends[-1], -1)
        positions[start : start + table.rows] = np.arange(table.rows)
        origins.append((table, pool.share(positions)))
    return Table(rows=int(ends[-1]), origins=tuple(origins), made_by=tables[0].made_by)
