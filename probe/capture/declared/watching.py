"""Who is looking for a declared column. This file needs no NumPy, which may not be loaded yet."""

import contextlib
from types import FrameType
from typing import TYPE_CHECKING, Any, Dict, Iterator, List, Optional, Tuple

from ..log import Column, Log
from ..scope import Scope

if TYPE_CHECKING:
    from .finder import ColumnFinder


def columns_named(groups: Optional[str], time: Optional[str]) -> Tuple[Column, ...]:
    named = (("groups", groups), ("times", time))
    return tuple(Column(field=field, name=name) for field, name in named if name is not None)


class Watchers:
    """The logs that declare a column. Nested blocks can each declare their own."""

    def __init__(self) -> None:
        self._by_log: Dict[Log, Optional[ColumnFinder]] = {}

    @contextlib.contextmanager
    def including(self, log: Log) -> Iterator[None]:
        self._by_log[log] = None
        try:
            yield
        finally:
            del self._by_log[log]

    def finders(self, scope: Scope) -> List["ColumnFinder"]:
        found = []
        for log, finder in list(self._by_log.items()):
            if finder is None:
                from ..following.tracker import Tracker
                from .finder import ColumnFinder

                finder = self._by_log[log] = ColumnFinder(log, scope.shared[Tracker])
            found.append(finder)
        return found


def look_for_columns(scope: Scope, data: Any, frame: Optional[FrameType]) -> None:
    """Run before `data` is followed, so that its rows can be traced to a frame with the column."""
    if Watchers in scope.shared:
        for finder in scope.shared[Watchers].finders(scope):
            finder.catch_up(data, frame)
