"""Who is recording in this thread, and where in the program the thread is."""

import contextlib
import os
import sys
import threading
import traceback
from types import FrameType
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple

from . import frames, places
from .log import Activity, Call, FitPosition, Gap, Log, Step


class Recorder:
    """One `record()` block. Threads can outlive it, so it is closed rather than forgotten."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.open = True
        self.known: Set[str] = set()


class Shared(Dict[Any, Any]):
    """What nested blocks and all their threads have in common: one object of each class asked for.

    Each is made on first use, because most need NumPy, which the program may not have loaded yet.
    """

    def __missing__(self, kind: type) -> Any:
        return self.setdefault(kind, kind())


class Context:
    """The step, fold and trial that enclose the running code. A hooked call may start a new one."""

    parent: Optional[str] = None  # The id of the step around it.
    within: Optional[FitPosition] = None
    trial: Optional[int] = None
    place = ""
    location: Optional[str] = None  # Used where the stack has no line of the user's.
    concurrent = False
    base_frame = 0  # The id of the frame at which a look up the stack must stop.
    owner: Any = None  # The object whose method is running.
    function = ""  # The function of scikit-learn's that handed this work on, if any.
    in_open_trial = False  # Between a study's `ask` and `tell`, all work belongs to the trial.
    checked_cv: Any = None  # See `splitter_text.describe_splitter`.

    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)

    def step_id(self, scope: "Scope") -> Optional[str]:
        """The step that activities in this context belong to."""
        return self.parent


class Scope:
    """One thread's part in a recording. Use it as a context manager, once."""

    def __init__(self, recorders: Tuple[Recorder, ...], shared: Shared, context: Context) -> None:
        self.recorders = recorders
        self.shared = shared
        self.context = context

    def add(self, activity: Activity) -> None:
        for recorder in self.recorders:
            if recorder.open and activity.id not in recorder.known:
                recorder.known.add(activity.id)
                log = recorder.log
                lists: Dict[type, List[Any]] = {Step: log.steps, Call: log.calls, Gap: log.gaps}
                lists.get(type(activity), log.scorings).append(activity)
                places.note_file(log, activity.location)

    def note_gap(self, kind: str, text: str, frame: FrameType) -> None:
        gap = Gap(name=text, kind=kind, problem=None, **self.whereabouts(frame))
        gap.id = f"{text} {gap.place} {gap.parent} {gap.trial} {gap.test}"  # Once, even in a loop.
        self.add(gap)

    def note_fault(self, frame: FrameType) -> None:
        """The probe's own trouble must end in `unknown`, never in the user's program."""
        if os.environ.get("SPLIT_PROBE_DEBUG"):
            traceback.print_exc()
        error = type(sys.exc_info()[1]).__name__
        self.note_gap("fault", f"a call that the probe could not read ({error})", frame)

    def whereabouts(self, frame: FrameType, owner: Any = None) -> Dict[str, Any]:
        """The fields of an `Activity` that starts at `frame`, in a method of `owner` if given."""
        context = self.context
        position = frames.position_of(frame, context.base_frame, context.place)
        fields = {
            "parent": context.step_id(self),
            "within": context.within,
            "trial": context.trial,
            "concurrent": context.concurrent,
        }
        owners = [context.owner, owner]
        for fitting in () if context.in_open_trial else position.fitting:
            fields.update(self._unhooked_fit(fitting, owners, fields))
        location = frames.user_location(frame) or context.location
        return {**fields, "place": position.place, "location": location}

    def _unhooked_fit(
        self, frame: FrameType, owners: List[Any], around: Dict[str, Any]
    ) -> Dict[str, Any]:
        """Any object's `fit` is a step. One that has no hook is noticed here, on the stack."""
        step = frames.tag_of(frame)
        owner = frames.variables_of(frame).get(frame.f_code.co_varnames[0])
        is_method = hasattr(type(owner), frame.f_code.co_name)
        if not is_method or any(owner is known for known in owners):
            return {}
        owners.append(owner)
        if step is None:
            caller, context = frame.f_back or frame, self.context
            step = Step(
                name=type(owner).__name__,
                location=frames.user_location(caller) or context.location,
                place=frames.position_of(caller, context.base_frame, context.place).place,
                has_cv=hasattr(type(owner), "get_params")
                and "cv" in getattr(owner, "__dict__", ()),
                problem=None,
                **around,
            )
            frames.Tag(frame, step)
        self.add(step)
        return {"parent": step.id}

    def carried(self, frame: FrameType) -> Dict[str, Any]:
        """The fields of a `Context` for work that `frame` hands to another thread or process."""
        function = frames.library_function(frame)
        return {**self.whereabouts(frame), "concurrent": True, "function": function}

    def __enter__(self) -> "Scope":
        self._outer = getattr(_thread, "scope", None)
        _thread.scope = self
        return self

    def __exit__(self, *error: object) -> None:
        if getattr(_thread, "scope", None) is self:  # Not so if coroutines leave out of order.
            _thread.scope = self._outer
        self._outer = None


_thread = threading.local()


@contextlib.contextmanager
def faults_noted() -> Iterator[None]:
    """For our work inside the program's `import` or `class` statement, where no hook guards it."""
    try:
        yield
    except Exception:
        scope = current()
        if scope is None:
            raise  # With no log to note the gap in, going on could end in a pass.
        scope.note_fault(sys._getframe())


def current() -> Optional[Scope]:
    """This thread's scope, if anyone is still recording it."""
    scope: Optional[Scope] = getattr(_thread, "scope", None)
    if scope is not None:
        for recorder in scope.recorders:
            if recorder.open:
                return scope
    return None
