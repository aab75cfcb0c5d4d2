"""Chooses, among the remembered tables, the ones that best explain a new one."""

from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Tuple

import numpy as np

from ..content import joining, matching
from ..content.matching import Match
from ..content.sketches import Sketch
from ..log import Array, Rows
from .known import Known

Explanation = Tuple[Known, Match]
# Unrelated tables of few values all look promising, and trying each would take long.
_MOST_FAILED_JOINS = 4
_HINTS_TRIED = 12  # Covers the usual five or ten folds. Beyond that, content finds the rows.
_LARGEST_TRIED = 12  # Masks and slices are applied to whole data sets, of which there are few.


class Hints:
    """The row numbers that splitters yielded lately. Each is only a guess, until content agrees."""

    def __init__(self) -> None:
        # By the length of the table and of the selection, newest first.
        self._recent: Dict[Tuple[int, int], List[Rows]] = {}
        # The masks and index arrays in the program's variables, while a table is being recognised.
        self.from_program: Callable[[], List[Array]] = list

    def add(self, table_rows: int, rows: Rows) -> None:
        earlier = [each for each in self.fitting(table_rows, len(rows)) if each is not rows]
        self._recent[table_rows, len(rows)] = [rows, *earlier[: _HINTS_TRIED - 1]]

    def fitting(self, table_rows: int, length: int) -> List[Rows]:
        return self._recent.get((table_rows, length), [])


class _Guess(NamedTuple):
    """Positions at which a new table may stand in an old one. None means row for row."""

    positions: Optional[Array]
    by_index: bool = False  # Row labels say so.
    pooled: Optional[Rows] = None


_ROW_FOR_ROW = _Guess(None)
_Trial = Tuple[Known, Sketch, _Guess]


def _guesses(new: Sketch, old: Sketch, hints: Hints) -> Iterator[_Guess]:
    for rows in hints.fitting(old.rows, new.rows):
        yield _Guess(rows.array, pooled=rows)
    by_index = matching.positions_by_index(new, old) if new.rows <= old.rows else None
    if by_index is not None:
        yield _Guess(by_index, by_index=new.index is not None)
    if new.rows == old.rows:
        yield _ROW_FOR_ROW


def _further_guesses(new: Sketch, old: Sketch, hints: Hints) -> Iterator[_Guess]:
    """These take longer to make, but still far less than a search by content."""
    for selector in hints.from_program() if new.rows <= old.rows else ():
        if selector.dtype.kind != "b":
            if len(selector) == new.rows and 0 <= selector.min() <= selector.max() < old.rows:
                yield _Guess(selector)
        elif len(selector) == old.rows:
            count = np.count_nonzero(selector)
            if count == new.rows:
                yield _Guess(np.flatnonzero(selector))
            if old.rows - count == new.rows:
                yield _Guess(np.flatnonzero(~selector))
    stretch = matching.as_stretch(new, old)
    if stretch is not None:
        yield _Guess(stretch)


def _worth(new: Sketch, explanation: Explanation) -> Tuple[int, ...]:
    """Higher for the better explanation."""
    old, match = explanation
    same_width = old.table.columns == new.width
    return match.found, not match.rescaled, len(match.pairs), same_width, match.unsure is None


def is_settled(new: Sketch, explanation: Explanation) -> bool:
    """Whether no other table could explain the rows and the columns better."""
    old, match = explanation
    if not match.complete or match.found < new.rows or match.unsure is not None:
        return False
    # Some columns of a step's output may as well have been taken from its input.
    return old.table.columns == new.width or (new.whole and not old.table.made_by)


def _promising_first(new: Sketch, trials: Iterable[_Trial]) -> Iterator[_Trial]:
    """In a search for features, every earlier table has some of the columns, and one has all."""
    partial = []
    for trial in trials:
        if matching.may_be_complete(new, trial[1], trial[2].positions):
            yield trial
        else:
            partial.append(trial)
    yield from partial


def _explanations(new: Sketch, tables: Sequence[Known], hints: Hints) -> Iterator[Explanation]:
    """The cheap and exact ways first, since the search ends with the first that settles it."""
    sketches = [(old, old.sketch) for old in tables if old.sketch is not None]
    guesses, explained = [], set()
    # Largest first: a part of a table may hold one of two equal rows, and hide the other.
    by_size = sorted(sketches, key=lambda each: -each[1].rows)
    for way, order in ((_guesses, sketches), (_further_guesses, by_size[:_LARGEST_TRIED])):
        made = (
            (old, sketch, guess)
            for old, sketch in order
            if old not in explained
            for guess in way(new, sketch, hints)
        )
        for old, sketch, guess in _promising_first(new, made):
            if old not in explained:
                guesses.append((old, sketch, guess.positions))
                match = matching.at_positions(new, sketch, guess.positions, guess.by_index)
                if match:
                    explained.add(old)
                    yield old, match._replace(pooled=guess.pooled)
    if not explained:
        for old, sketch, positions in guesses:
            match = matching.rescaled_at(new, sketch, positions)
            match = match or matching.clipped_at(new, sketch, positions)
            match = match or matching.recoded_at(new, sketch, positions)
            if match:
                explained.add(old)
                yield old, match
                break
    # A guess accounts for every row, so only a table that holds them all can do better.
    sample, failures = joining.Sample(new, needs_all_rows=bool(explained)), 0
    for old, sketch in by_size:
        if old in explained or (explained and sketch.rows < new.rows):
            continue
        if failures < _MOST_FAILED_JOINS and sample.may_share_rows(sketch):
            match = joining.by_content(new, sketch)
            failures += match is None
            if match:
                yield old, match


def best_of(new: Sketch, explanations: Iterable[Explanation]) -> List[Explanation]:
    """The best one, and if that leaves rows over, others that account for them."""
    found = []
    for explanation in explanations:
        if is_settled(new, explanation):
            return [explanation]
        found.append(explanation)
    found.sort(key=lambda each: _worth(new, each), reverse=True)  # Ties stay newest first.
    if not found or found[0][1].found == new.rows:
        return found[:1]
    chosen, missing = [], np.ones(new.rows, dtype=bool)
    for old, match in found:
        assert match.positions is not None
        adds = missing & (match.positions >= 0)
        if adds.any():
            missing &= ~adds
            positions = np.where(adds, match.positions, -1)
            chosen.append((old, match._replace(positions=positions, found=int(adds.sum()))))
    return chosen


def explain(new: Sketch, tables: Sequence[Known], hints: Hints) -> List[Explanation]:
    return best_of(new, _explanations(new, tables, hints))


def is_better(new: Sketch, ours: List[Explanation], theirs: List[Explanation]) -> bool:
    return bool(ours) and (not theirs or _worth(new, ours[0]) > _worth(new, theirs[0]))
