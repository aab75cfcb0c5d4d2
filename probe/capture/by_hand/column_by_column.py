"""Puts together a ranking from a loop that correlates one column at a time with the target."""

from types import FrameType
from typing import Any, Dict, List, Optional

import numpy as np

from .. import frames
from ..content.containers import count_rows, library_of, read
from ..content.sketches import sketch_of
from ..following.tracker import Tracker
from ..following.variables import tables_among, values_in_reach
from ..scope import Scope
from .choices import FEWEST_COLUMNS, FEWEST_ROWS, RankedSample, Ranking
from .rankings import choice_by
from .sheets import row_finder
from .statistics import Site, site_of

_MOST_SEARCHES = 8  # A line that correlates something else must not search the variables for ever.


class _Loop:
    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self.places: Dict[bytes, List[int]] = {}  # Equal columns have equal correlations.
        for at, keys in enumerate(ranking.sample.keys):
            self.places.setdefault(keys.tobytes(), []).append(at)

    def take(self, pair: List[Any], score: float) -> bool:
        """False unless one of the pair is a column of this table, and the other the usual one."""
        ranking, rows = self.ranking, self.ranking.sample.rows
        if len(pair[0]) != ranking.sample.length or ranking.scores is None:
            return False
        keys = [read(each).keys(np.arange(1), rows) for each in pair]
        for column, other in (keys, keys[::-1]):
            is_usual = ranking.against is None or np.array_equal(other, ranking.against)
            if is_usual and column.tobytes() in self.places:
                is_itself = np.array_equal(column, other)
                ranking.scores[0, self.places[column.tobytes()]] = np.nan if is_itself else score
                ranking.against = other
                return True
        return False


class Loops:
    def __init__(self) -> None:
        self._by_line: Dict[Site, _Loop] = {}
        self._searches: Dict[Site, int] = {}

    def wants(self, frame: FrameType, pair: List[Any]) -> bool:
        if self._searches.get(site_of(frame), 0) > _MOST_SEARCHES:
            return False
        are_columns = all(library_of(x) in ("numpy", "pandas") and x.ndim == 1 for x in pair)
        return are_columns and len(pair[0]) == len(pair[1]) >= FEWEST_ROWS

    def note(self, scope: Scope, frame: FrameType, pair: List[Any], score: float) -> None:
        site = site_of(frame)
        if site in self._by_line and self._by_line[site].take(pair, score):
            return
        self._by_line.pop(site, None)
        self._searches[site] = self._searches.get(site, 0) + 1
        loop = _start(scope, frame, pair, score)
        if loop is not None:
            self._by_line[site] = loop


def _start(scope: Scope, frame: FrameType, pair: List[Any], score: float) -> Optional[_Loop]:
    """Looks among the program's variables for the table that the column was taken from."""
    tracker: Tracker = scope.shared[Tracker]
    for table in tables_among(list(values_in_reach(frame)), len(pair[0]), FEWEST_COLUMNS):
        is_dense = library_of(table) in ("numpy", "pandas") and table.ndim == 2
        if not is_dense or count_rows(table) != len(pair[0]):
            continue
        step = choice_by("correlation", location=frames.user_location(frame))
        sample = RankedSample(table, None, lambda _: None)
        loop = _Loop(Ranking(step, sample, np.full((1, sample.width), np.nan)))
        if loop.take(pair, score):
            known = tracker.follow_unreceived(table, sketch_of(read(table)), frame)
            step.table, sample.find_rows = known.table, row_finder(known)
            tracker.choices.add(loop.ranking)
            return loop
    return None
