"""The probed side of `probe trace`: `tracer RESULT_FILE PROGRAM...`.

It listens with `sys.setprofile`, which leaves `sys.settrace` to coverage tools and debuggers.
"""

import contextlib
import dis
import inspect
import sys
from types import CodeType, FrameType, GeneratorType
from typing import Any, Dict, List, Optional, Set, Tuple

from ..capture import frames, places
from .handover import Handover
from .program import run_program

# A method's name, the role it then plays, and what its object must have for that to be so.
_ROLES = {
    "fit": ("fit", "get_params"),
    "partial_fit": ("fit", "get_params"),
    "split": ("split", "get_n_splits"),
}
_HANDING_OVER = ("start", "submit", "apply_async", "map", "_map_async", "imap", "imap_unordered")
_WORKER_MODULES = (
    "threading",
    "concurrent.",
    "multiprocessing.",
    "distributed.",
    "joblib._dask",
    "joblib.externals.loky.",
    "sklearn.externals.joblib.externals.loky.",
)
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_TAKES_ANYTHING = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


class CallTally:
    """All the calls of one function that were reached along one path."""

    __slots__ = ("callees", "code", "count", "module", "owner", "parent", "role")

    def __init__(self, frame: FrameType, parent: Optional["CallTally"], owner: str) -> None:
        self.code = frame.f_code
        self.module = frames.module_of(frame)
        self.parent = parent
        self.owner = owner
        self.count = 0
        self.callees: Dict[Tuple[int, str], CallTally] = {}
        self.role = _ROLES[self.code.co_name][0] if owner else ""
        if self.code.co_name in _HANDING_OVER and self.module.startswith(_WORKER_MODULES):
            self.role = "hand-over"


class Tracer:
    """Counts the calls of the thread that enters it."""

    def __init__(self) -> None:
        self.calls = [CallTally(sys._getframe(), None, "")]  # Each comes after its caller.
        self.complete = True
        # By address: holding frames would keep the program's objects alive. An address is only
        # reused by a frame that has just started, and that overwrites the entry.
        self._running: Dict[int, CallTally] = {}
        # A generator starts under whoever reads it, but belongs to the `split` that returned it.
        self._makers: Dict[Tuple[int, CodeType], CallTally] = {}
        self._entry_offsets: Dict[CodeType, int] = {}

    def __enter__(self) -> "Tracer":
        if sys.getprofile() is None:
            sys.setprofile(self._on_event)
        return self

    def __exit__(self, *error: Any) -> None:
        self.complete = sys.getprofile() == self._on_event
        if self.complete:
            sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "call":
            self._on_call(frame)
        elif event == "return" and type(argument) is GeneratorType:
            maker = self._running.get(id(frame))
            if maker and maker.role == "split":
                self._makers[id(argument.gi_frame), argument.gi_code] = maker

    def _on_call(self, frame: FrameType) -> None:
        code = frame.f_code
        caller = self._running.get(id(frame.f_back), self.calls[0])
        if code.co_flags & _RESUMABLE:
            if frame.f_lasti > self._entry_offset(code):
                return
            caller = self._makers.pop((id(frame), code), caller)
        owner = _owner(frame) if code.co_name in _ROLES else ""
        call = caller.callees.get((id(code), owner))
        if call is None:
            call = caller.callees[id(code), owner] = CallTally(frame, caller, owner)
            self.calls.append(call)
        call.count += 1
        self._running[id(frame)] = call

    def _entry_offset(self, code: CodeType) -> int:
        """Where a generator stands when it first runs. Any later offset means it is resuming."""
        if code not in self._entry_offsets:
            resumes = (i.offset for i in dis.get_instructions(code) if i.opname == "RESUME")
            self._entry_offsets[code] = next(resumes, -1)  # Before 3.11 there is no RESUME.
        return self._entry_offsets[code]

    def rows(self) -> List[Dict[str, Any]]:
        """The calls, each naming its caller by position. Imports that fit nothing are left out."""
        leads_to_model: Set[Optional[CallTally]] = set()
        for call in reversed(self.calls):
            if call.owner or call in leads_to_model:
                leads_to_model.update((call, call.parent))
        positions: Dict[Optional[CallTally], int] = {None: -1}
        rows: List[Dict[str, Any]] = []
        for call in self.calls:
            importing = call.code.co_filename.startswith("<frozen importlib")
            if call.parent in positions and (call in leads_to_model or not importing):
                positions[call] = len(rows)
                rows.append(_row(call, positions[call.parent]))
        return rows


def _owner(frame: FrameType) -> str:
    """The class of the estimator or splitter whose method this is, if it is one."""
    code = frame.f_code
    cls = type(frame.f_locals.get(code.co_varnames[0])) if code.co_argcount else object
    return cls.__name__ if hasattr(cls, _ROLES[code.co_name][1]) else ""


def _row(call: CallTally, parent: int) -> Dict[str, Any]:
    filename = call.code.co_filename
    return {
        "parent": parent,
        "name": call.code.co_name,
        "module": call.module,
        "file": places.source_names.get(filename, filename),
        "line": call.code.co_firstlineno,
        "times": call.count,
        "role": call.role,
        "owner": call.owner,
        "takes_anything": call.code.co_flags & _TAKES_ANYTHING == _TAKES_ANYTHING,
    }


def main(words: List[str]) -> None:
    tracer, tracing = Tracer(), contextlib.ExitStack()

    def result() -> Dict[str, Any]:
        tracing.close()  # It is still open if a signal ends the program.
        return {
            "python": "{}.{}.{}".format(*sys.version_info),
            "sklearn": getattr(sys.modules.get("sklearn"), "__version__", None),
            "complete": tracer.complete,
            "calls": tracer.rows(),
        }

    Handover(words[0]).json_at_the_end(result)
    with tracing:
        tracing.enter_context(tracer)
        status = run_program(words[1:])
    sys.exit(status)
