"""Recognises a table whose columns the program picked by a ranking, as in `X[best_five]`.

Picking columns changes no value, so the only evidence is the choice itself: of the columns that
were ranked, the table has exactly the best few.
"""

import collections
import math
import sys
from typing import Any, Dict, FrozenSet, Iterable, List, Optional, Set, Tuple

import numpy as np

from ..content.containers import library_of, read
from ..content.keys import Unreadable, spread_rows, text_key, weights
from ..content.sketches import Sketch
from ..following.known import Known, Mark
from ..following.variables import values_in_reach
from ..log import Array, Step
from ..scope import current
from .columns import is_same_quantity
from .sheets import RowFinder, inverse_of
from .typed_lists import is_typed_out

_MOST_RANKINGS = 12  # One for each line. A notebook that compares ways to select has a handful.
# Columns are told apart by their ups and downs in this many rows, which even a rare dummy has.
_SAMPLE_ROWS = 512
_MOST_SAMPLE_CELLS = 1 << 18  # 1 MB for each ranking, so a very wide table gives fewer rows.
FEWEST_ROWS = 16  # In fewer, two unrelated columns may well have the same ups and downs.
FEWEST_COLUMNS = 3  # Of two columns, any choice is the best one by one ranking or another.
# A choice that was made in some other way must have less than this chance of being the best few.
_CHANCE = 1 / 20

Chosen = FrozenSet[int]


def _names_and_keys(
    data: Any, sketch: Optional[Sketch], rows: Array
) -> Tuple[Optional[List[int]], Array]:
    """Of all the columns, which the sketch of a large table does not hold."""
    if sketch is not None and sketch.whole:
        return sketch.names, sketch.keys[:, rows]
    cells = read(data)
    if cells.sparse:
        raise Unreadable("it is a large sparse matrix")
    names = None if cells.names is None else [text_key(str(name)) for name in cells.names]
    return names, cells.keys(np.arange(cells.width), rows)


class RankedSample:
    """Enough of a ranked table to recognise its columns later."""

    def __init__(self, data: Any, sketch: Optional[Sketch], find_rows: RowFinder) -> None:
        self.length: int = sketch.rows if sketch else data.shape[0]
        self.width: int = sketch.width if sketch else data.shape[1]
        most = max(4 * FEWEST_ROWS, min(_SAMPLE_ROWS, _MOST_SAMPLE_CELLS // self.width))
        self.rows, self.find_rows = spread_rows(self.length, most), find_rows
        self.names, self.keys = _names_and_keys(data, sketch, self.rows)

    def rows_in(self, known: Known) -> Optional[Array]:
        """Where its rows are in `known`, or -1. None if too few are there."""
        positions = self.find_rows(known)
        if positions is None:
            return None
        rows: Array = inverse_of(positions, self.length)[self.rows]
        return rows if np.count_nonzero(rows >= 0) >= FEWEST_ROWS else None


class Ranking:
    """Scores for the columns of a sample. Higher is better, and NaN is for a column without one."""

    def __init__(self, step: Step, sample: RankedSample, scores: Optional[Array]) -> None:
        self.step, self.sample = step, sample
        self.scores = scores  # One row of scores, or one for each column of a correlation matrix.
        self.support: Optional[Chosen] = None  # What a selector itself would keep.
        # For correlations: the sample of the column that each row of scores was taken against.
        # They rank by the labels only if that column turns out to be the target.
        self.against: Optional[Array] = None
        self.suspects: List[int] = []  # The rows of scores that have explained a choice.
        self.is_split = False  # The program has split some rows since.
        self.held_before_split: Set[Chosen] = set()  # The choices in its tables and variables.
        self._tried: Dict[int, Set[Chosen]] = collections.defaultdict(set)  # By their size.

    def may_have_picked(self, chosen: Chosen, known: Known) -> bool:
        """After a split, the program may have ranked the training part in an unseen way."""
        if not self.is_split or chosen == self.support or known.table.rows >= self.sample.length:
            return True
        # The target may have been among them, and been dropped since.
        return any(chosen <= held and len(held - chosen) <= 1 for held in self.held_before_split)

    def explains(self, chosen: Chosen) -> bool:
        if chosen == self.support:
            return True
        if self.scores is None:
            return False
        tried = self._tried[len(chosen)]
        tried.add(chosen)
        is_kept = np.zeros(self.sample.width, dtype=bool)
        is_kept[list(chosen)] = True
        fitting = _puts_first(self.scores, is_kept) | _puts_first(np.abs(self.scores), is_kept)
        suspects = []
        for row in np.flatnonzero(fitting).tolist():
            is_ranked = ~np.isnan(self.scores[row])
            kept, dropped = (np.flatnonzero(side & is_ranked) for side in (is_kept, ~is_kept))
            # Of many choices that a loop tries, one is bound to be the best few.
            if len(tried) * _chance_of(kept, dropped) < _CHANCE:
                names = self.sample.names or [text_key(str(at)) for at in range(len(is_kept))]
                if not is_typed_out({names[i] for i in kept}, {names[i] for i in dropped}):
                    suspects.append(row)
        self.suspects = sorted({*self.suspects, *suspects})
        return bool(suspects)


def _puts_first(scores: Array, is_kept: Array) -> Array:
    """Which rows of scores rate each kept column above all the others."""
    worst_kept = np.fmin.reduce(np.where(is_kept, scores, np.inf), axis=1)
    return worst_kept > np.fmax.reduce(np.where(is_kept, -np.inf, scores), axis=1)  # type: ignore[no-any-return]


def _chance_of(kept: Array, dropped: Array) -> float:
    """That a choice of this size and form is the best few by accident."""
    # Programs try each column alone, or drop one id, or slice off the columns that come first.
    if min(len(kept), len(dropped)) < 2 or kept[-1] - kept[0] == len(kept) - 1:
        return 1.0
    ways = math.lgamma(len(kept) + len(dropped) + 1)
    return math.exp(math.lgamma(len(kept) + 1) + math.lgamma(len(dropped) + 1) - ways)


def _shapes(keys: Array) -> List[int]:
    """For each column, a hash of where it rises and falls. Scaling leaves that as it is."""
    values = keys.view(np.float32)
    moves = (values[:, 1:] > values[:, :-1]) + 2 * (values[:, 1:] < values[:, :-1])
    return list(moves.astype(np.uint32).dot(weights(moves.shape[1])))


def _shared_columns(ranking: Ranking, known: Known, data: Any) -> Dict[int, int]:
    """For columns of `data`, their place in the ranked table."""
    sample = ranking.sample
    rows = sample.rows_in(known)
    if rows is None:
        return {}
    try:
        names, keys = _names_and_keys(data, known.sketch, rows[rows >= 0])
    except Unreadable:
        return {}
    # Names come first, since they outlast filled gaps and recoded categories. A frame that was
    # made from an array has its columns' numbers for names, and those say nothing.
    places = {name: at for at, name in enumerate(sample.names or ())}
    if names and names[0] != text_key("0") and not places.keys().isdisjoint(names):
        return {at: places[name] for at, name in enumerate(names) if name in places}
    alike: Dict[int, List[int]] = collections.defaultdict(list)
    theirs = _shapes(sample.keys[:, rows >= 0])
    for at in sorted(range(sample.width), key=lambda at: at in (ranking.support or ())):
        alike[theirs[at]].append(at)
    return {at: alike[shape].pop() for at, shape in enumerate(_shapes(keys)) if alike.get(shape)}


def _translated(columns: Iterable[int], ours: RankedSample, theirs: RankedSample) -> Chosen:
    """The same columns in another ranked table, which may have none of our rows."""
    if ours.names and theirs.names:
        names = {ours.names[at] for at in columns}
        return frozenset(at for at, name in enumerate(theirs.names) if name in names)
    # The table of a correlation matrix has one more column, the target, which usually comes last.
    is_alike = abs(ours.width - theirs.width) <= 1
    return frozenset(at for at in columns if is_alike and at < theirs.width)


def _as_choice(value: Any, sample: RankedSample) -> Chosen:
    """The columns that a mask, or a list of names or numbers, stands for."""
    is_flat = library_of(value) in ("numpy", "pandas") and value.ndim == 1
    if not (is_flat or type(value) is list) or len(value) > sample.width:
        return frozenset()
    items = value if type(value) is list else value.tolist()
    kinds = set(map(type, items))
    if kinds == {bool}:
        return frozenset(np.flatnonzero(items).tolist())
    if all(issubclass(kind, (int, np.integer)) for kind in kinds):
        return frozenset(items)
    if hasattr(value, "iloc") and kinds == {float}:  # The best scores, with names for labels.
        items = value.index.tolist()
    names = {text_key(item) for item in items if isinstance(item, str)}
    return frozenset(at for at, name in enumerate(sample.names or ()) if name in names)


class Choices:
    def __init__(self) -> None:
        self._rankings: List[Ranking] = []  # Newest first.

    def add(self, ranking: Ranking) -> None:
        """It replaces an earlier one of the same line, which a loop has finished with by now."""
        line = ranking.step.location, ranking.step.name
        others = [old for old in self._rankings if (old.step.location, old.step.name) != line]
        self._rankings = [ranking, *others][:_MOST_RANKINGS]

    def mark(self, known: Known, data: Any) -> bool:
        """Mark the columns of `known` with the ranking that picked them. True if a mark is new."""
        sketch, scope = known.sketch, current()
        wider = [each for each in self._rankings if sketch and each.sample.width > sketch.width]
        if not wider or sketch is None or scope is None:
            return False
        if sketch.whole and any(m.needs_all_columns and not m.by_hand for m in known.all_marks()):
            return False  # A selector's `transform` was seen to pick them.
        found = []
        for ranking in wider:
            pairs = _shared_columns(ranking, known, data)
            ours = frozenset(pairs.values())
            if ours and ranking.may_have_picked(ours, known) and ranking.explains(ours):
                found.append((ranking, pairs))
        if not found:
            return False
        # Where the signal is strong, a ranking of the training rows and one of all rows agree.
        # The program then gets the benefit of the doubt, also in its test part.
        found.sort(key=lambda each: (each[0].sample.length, each[0].against is not None))
        ranking, pairs = found[0]
        for other in wider:
            is_smaller = other.sample.length < ranking.sample.length
            chosen = is_smaller and _translated(pairs.values(), ranking.sample, other.sample)
            if chosen and other.explains(chosen):
                return False
        scope.add(ranking.step)
        ranking.held_before_split.add(frozenset(pairs.values()))
        mark = Mark(ranking.step.id, ranking.step.started, needs_all_columns=True, by_hand=True)
        places = pairs if sketch.whole else range(len(known.marks))
        unmarked = [at for at in places if mark not in known.marks[at]]
        for at in unmarked:
            known.marks[at] += (mark,)
        return bool(unmarked)

    def note_split(self) -> None:
        for ranking in self._rankings:
            if not ranking.is_split:
                held = (
                    _as_choice(value, ranking.sample) for value in values_in_reach(sys._getframe())
                )
                ranking.held_before_split.update(held)
                ranking.is_split = True

    def awaits_target(self, known: Known) -> List[Ranking]:
        unsettled = (each for each in self._rankings if each.step.learns == "nothing")
        return [each for each in unsettled if each.step.id in known.table.made_by]

    def note_target(self, known: Known, target: Array) -> None:
        """`target` has the keys of the labels of `known`. Were the correlations taken with it?"""
        for ranking in self.awaits_target(known):
            rows = ranking.sample.rows_in(known)
            if rows is not None and ranking.against is not None:
                columns = ranking.against[ranking.suspects][:, rows >= 0]
                if any(is_same_quantity(each, target[rows[rows >= 0]]) for each in columns):
                    ranking.step.learns = "labels"
