"""Who is recording in this thread, and where in a search the thread is."""

import threading
from typing import TYPE_CHECKING, Any, Dict, List, Optional, Set, Tuple

from .log import Activity, Call, FitPosition, Log, Search

if TYPE_CHECKING:
    from .searches import OpenSearch


class Recorder:
    """One `record()` block. Threads can outlive it, so it is closed rather than forgotten."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.open = True
        self.known: Set[str] = set()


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

    def add(self, activity: Activity) -> None:
        for recorder in self.recorders:
            if recorder.open and activity.id not in recorder.known:
                recorder.known.add(activity.id)
                if isinstance(activity, Call):
                    recorder.log.calls.append(activity)
                elif isinstance(activity, Search):
                    recorder.log.searches.append(activity)

    def note_unseen(self, text: str) -> None:
        for recorder in self.recorders:
            if recorder.open and text not in recorder.log.unseen:
                recorder.log.unseen.append(text)

    def __enter__(self) -> "Scope":
        self._outer = getattr(_thread, "scope", None)
        _thread.scope = self
        return self

    def __exit__(self, *error: object) -> None:
        if getattr(_thread, "scope", None) is self:  # Not so if coroutines leave out of order.
            _thread.scope = self._outer
        self._outer = None
        while self.stack_searches:
            self.stack_searches.pop().settle()


_thread = threading.local()


def current() -> Optional[Scope]:
    """This thread's scope, if anyone is still recording it."""
    scope: Optional[Scope] = getattr(_thread, "scope", None)
    if scope is not None and any(recorder.open for recorder in scope.recorders):
        return scope
    return None
