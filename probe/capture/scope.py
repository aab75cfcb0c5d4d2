"""Who is recording in this thread, and where in a search the thread is."""

import threading
from typing import TYPE_CHECKING, Any, Dict, List, Optional, Tuple

from .log import Activity, Call, FitPosition, Log, Search

if TYPE_CHECKING:
    from .searches import OpenSearch


class Recorder:
    """One `record()` block. Threads can outlive it, so it is closed rather than forgotten."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.open = True


class Scope:
    """The context of a stretch of the call stack. Use it as a context manager, once."""

    def __init__(
        self,
        recorders: Tuple[Recorder, ...],
        pool: Dict[Any, Any],
        search: "Optional[OpenSearch]" = None,
        within: Optional[FitPosition] = None,
        base_frame: int = 0,
    ) -> None:
        self.recorders = recorders
        self.pool = pool
        self.search = search
        self.within = within
        self.base_frame = base_frame  # The id of the frame where a look up the stack must stop.
        self.stack_searches: List[OpenSearch] = []
        self.checked_cv: Optional[Tuple[Any, Any, bool]] = None

    def inner(
        self, search: "Optional[OpenSearch]", within: Optional[FitPosition], base_frame: int = 0
    ) -> "Scope":
        return Scope(self.recorders, self.pool, search, within, base_frame)

    @property
    def logs(self) -> List[Log]:
        return [recorder.log for recorder in self.recorders if recorder.open]

    def add(self, activity: Activity) -> None:
        for log in self.logs:
            if isinstance(activity, Call):
                log.calls.append(activity)
            elif isinstance(activity, Search):
                log.searches.append(activity)

    def note_unseen(self, text: str) -> None:
        for log in self.logs:
            if text not in log.unseen:
                log.unseen.append(text)

    def __enter__(self) -> "Scope":
        self._outer = getattr(_thread, "scope", None)
        _thread.scope = self
        return self

    def __exit__(self, *error: object) -> None:
        _thread.scope, self._outer = self._outer, None
        while self.stack_searches:
            self.stack_searches.pop().settle()


_thread = threading.local()


def current() -> Optional[Scope]:
    """This thread's scope, if anyone is still recording it."""
    scope: Optional[Scope] = getattr(_thread, "scope", None)
    if scope is not None and any(recorder.open for recorder in scope.recorders):
        return scope
    return None
