"""Works out which steps made the columns of a table."""

from typing import Any, Iterable, List, Optional, Tuple

import numpy as np

from ..content.keys import MISSING
from ..content.matching import Match, Pairs, equal_columns
from ..log import Array, Step, new_id
from ..pool import Pool
from ..tags import tag
from .known import Known, Mark

_OUTPUTS_TRIED = 12  # A table is put together from the outputs of the last few steps, if any.


def _features(old: Known, *recipe: Any) -> str:
    """For `Table.features`: the id of the source, a bar, and a tag of how the columns were made.

    The id stays readable, because a parent process replaces those of its workers' sources.
    """
    return old.table.features.partition("|")[0] + "|" + tag(recipe)


def _recipe(known: Known) -> str:
    return known.table.features.partition("|")[2]


def _still_apply(marks: Tuple[Mark, ...], new: Known, all_columns: bool) -> Tuple[Mark, ...]:
    """Leaves out a selector whose choice is gone, and an imputer that changed none of the rows."""

    def applies(mark: Mark) -> bool:
        if mark.needs_all_columns and not all_columns:
            return False
        if mark.touched is None:
            return True
        touched = np.zeros(new.source.rows + 1, dtype=bool)  # The last place is for -1.
        touched[mark.touched.array.clip(0, new.source.rows - 1)] = True
        return bool(touched[new.source_rows].any())

    return tuple(filter(applies, marks))


def _take_columns(new: Known, old: Known, pairs: Pairs, with_marks: bool = True) -> None:
    assert new.sketch is not None and old.sketch is not None
    all_columns = (
        len(set(pairs.values())) == len(old.marks) and new.sketch.width >= old.sketch.width
    )
    applying = {marks: _still_apply(marks, new, all_columns) for marks in set(old.marks)}
    for ours, theirs in pairs.items():
        if new.column_tokens[ours] is None:
            new.column_tokens[ours] = old.column_tokens[theirs]
            new.marks[ours] = applying[old.marks[theirs]] if with_marks else ()


def _positions_in(new: Known, old: Known) -> Optional[Array]:
    inverse = np.full(old.source.rows + 1, -1)
    inverse[old.source_rows] = np.arange(old.table.rows)
    inverse[-1] = -1
    positions: Array = inverse[new.source_rows]
    return positions if positions.min() >= 0 else None


def _take_from_outputs(new: Known, outputs: Iterable[Known]) -> None:
    """For columns that the match left unexplained, as after `hstack` of two steps' outputs."""
    related = [old for old in outputs if old.is_output and old.source is new.source and old.sketch]
    for old in related[:_OUTPUTS_TRIED]:
        if None not in new.column_tokens:
            return
        positions = _positions_in(new, old)
        if positions is not None and new.sketch and old.sketch:
            pairs = equal_columns(new.sketch, old.sketch, positions)
            varying = {i: j for i, j in pairs.items() if np.ptp(new.sketch.keys[i])}
            _take_columns(new, old, varying)


def _unless_all_by_hand(marks: Tuple[Mark, ...]) -> Tuple[Mark, ...]:
    return () if all(mark.by_hand for mark in marks) else marks


def restate(known: Known) -> None:
    """After its marks have changed. What has been recorded with its table so far stays true."""
    made_by = tuple(dict.fromkeys(mark.step for mark in known.all_marks()))
    if known.labelled:
        known.table, known.labelled = known.table.with_same_rows(), {}
    known.table.made_by = made_by


def _columns_chosen(new: Known) -> List[str]:
    """Tells apart the tables that hold other columns of one source."""
    assert new.sketch is not None
    if new.sketch.names is None or not new.sketch.whole:
        return sorted(map(str, new.column_tokens))
    # Which columns keep their values differs from fold to fold, as when only some have gaps to
    # fill. A frame's labels do not, so they stand for all that no estimator made.
    by_estimators = {token[0] for token in new.column_tokens if token and len(token) == 2}
    return sorted(map(str, [*new.sketch.names, *(by_estimators - {""})]))


def inherit(new: Known, matches: List[Tuple[Known, Match]], recent: Iterable[Known]) -> None:
    """Give a table the history of the columns that it shares with earlier ones."""
    assert new.sketch is not None
    if not matches:
        new.column_tokens = [("", column) for column in new.sketch.columns]
        new.table.features = new.source.id
        return
    old, match = matches[0]
    new.row_marks = old.row_marks
    if not match.rescaled:
        _take_columns(new, old, match.pairs)
    _take_from_outputs(new, recent)
    if match.rescaled:
        # Of two variables of the program, we cannot tell which was computed from the other.
        _take_columns(new, old, match.pairs, with_marks=not old.is_variable)
        # A column that was scaled by hand and its raw form are each a rescaled copy of the other,
        # so such marks are not passed on. The ledger finds them by exact values.
        for at in match.pairs:
            new.marks[at] = _unless_all_by_hand(new.marks[at])
    elif match.complete and new.sketch.whole and len(matches) == 1:
        new.compared_with = old.compared_with
    same_layout = old.sketch is not None and new.sketch.width == old.sketch.width
    if same_layout and (match.complete or len(match.pairs) == len(new.marks)):
        new.table.features = old.table.features
    else:
        new.table.features = _features(old, new.sketch.width, _columns_chosen(new))
    is_edited = match.rescaled or None in new.column_tokens
    new.table.edition = new_id() if is_edited else old.table.edition
    made_here = (_recipe(new), "by hand")
    new.column_tokens = [token or (*made_here, at) for at, token in enumerate(new.column_tokens)]
    new.table.made_by = tuple(mark.step for mark in new.all_marks())


def _touched_rows(new: Known, old: Known) -> Optional[Array]:
    """The rows that a step changed, if it only filled gaps and left every other value alone."""
    assert new.sketch is not None and old.sketch is not None
    if not new.sketch.whole or new.sketch.keys.shape != old.sketch.keys.shape:
        return None
    changed = new.sketch.keys != old.sketch.keys
    if (old.sketch.keys[changed] != MISSING).any():
        return None
    return new.source_rows[changed.any(axis=0)]  # type: ignore[no-any-return]


def pass_through(new: Known, old: Known, step: Optional[Step], pool: Pool) -> None:
    """Give the output of `step`, which rewrote the rows of `old` one for one, its history."""
    new.table.features = _features(old, _recipe(old), step.model_key if step else "")
    new.row_marks = old.row_marks
    earlier = tuple(mark._replace(needs_all_columns=False) for mark in old.all_marks())
    own: Tuple[Mark, ...] = (Mark(step.id, step.started),) if step else ()
    if new.sketch is None or old.sketch is None:
        new.marks = [earlier + own] * len(new.marks)
        new.row_marks = new.row_marks if new.marks else earlier + own
    else:
        pairs = equal_columns(new.sketch, old.sketch, None)
        only_picks = len(pairs) == len(new.marks) and new.sketch.width < old.sketch.width
        touched = _touched_rows(new, old) if own and len(pairs) < len(new.marks) else None
        if touched is not None:
            own = (own[0]._replace(touched=pool.share(touched)),)
        # Of a large table, only a few columns are kept, and the step may have changed the others.
        whole_choice = tuple(mark._replace(needs_all_columns=True) for mark in own)
        passed = whole_choice if only_picks or not new.sketch.whole else ()
        new.marks = [
            old.marks[pairs[at]] + passed if at in pairs else earlier + own
            for at in range(len(new.marks))
        ]
    new.column_tokens = [(_recipe(new), at) for at in range(len(new.marks))]
    new.table.made_by = tuple(dict.fromkeys(mark.step for mark in new.all_marks()))
