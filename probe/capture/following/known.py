"""A table that the tracker remembers, with what it needs to recognise its rows again."""

from typing import Any, Dict, List, NamedTuple, Optional, Tuple

import numpy as np

from ..content.sketches import Sketch
from ..log import Array, Rows, Table, new_id
from .identity import Identity


class Source:
    """A table whose rows are new. Later tables count their rows in it."""

    def __init__(self, rows: int) -> None:
        self.id, self.rows = new_id(), rows
        self.targets: List[Any] = []  # Filled by `labels`.
        self.targets_seen = 0


class Mark(NamedTuple):
    """Says of a column that a step is upstream of it."""

    step: str
    order: float  # When the step ran.
    # For a step that changes only some rows, as an imputer does: which rows of the source.
    touched: Optional[Rows] = None
    # For a step that only picks columns. Values cannot show that it ran, but the whole choice does.
    needs_all_columns: bool = False
    by_hand: bool = False  # The step is a statistic that the program computed itself.


class Known:
    def __init__(self, table: Table, sketch: Optional[Sketch], source: Source) -> None:
        self.table = table
        self.sketch = sketch
        self.source = source
        self.in_source: Optional[Rows] = None  # -1 for rows from elsewhere. None: row for row.
        kept = len(sketch.keys) if sketch else 0
        self.marks: List[Tuple[Mark, ...]] = [()] * kept  # For each kept column.
        self.row_marks: Tuple[Mark, ...] = ()  # Samplers are upstream of rows, not of columns.
        self.column_tokens: List[Any] = [None] * kept  # How each kept column was made.
        self.is_output = False  # An observed step made it.
        self.is_variable = False  # No observed call has received it.
        self.is_described = False  # Its digests, copies and times have been worked out.
        self.compared_with = 0  # How many columns had been made by hand when it was last checked.
        self.pinned = False  # Never forgotten, since the user declared something about it.
        self.labelled: Dict[Any, Table] = {}  # The same rows with targets or groups attached.
        self.identity = Identity()

    @property
    def source_rows(self) -> Array:
        return (
            np.arange(self.table.rows, dtype=np.int32)
            if self.in_source is None
            else self.in_source.array
        )

    def all_marks(self) -> List[Mark]:
        marks = {mark for column in set(self.marks) for mark in column}
        return sorted(marks.union(self.row_marks), key=lambda mark: mark.order)

    def __getstate__(self) -> Dict[str, Any]:
        """A worker sends it to its parent, which needs only the table and the sketch."""
        return {**vars(self), "identity": Identity(), "labelled": {}, "source": None}


def table_of(known: Optional[Known]) -> Optional[Table]:
    return known.table if known else None
