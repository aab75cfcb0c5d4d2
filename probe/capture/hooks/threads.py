"""Carries a recording into threads, and notes processes that it cannot follow."""

from types import FrameType, ModuleType
from typing import Any, Callable, Optional

from .. import frames
from ..patches import Patches
from ..scope import Context, Scope
from ..wrapping import HookedCall, hooked

_PLUMBING = ("multiprocessing", "concurrent", "threading", "probe", "_split_probe")
_FOLLOWED = ("joblib", "loky", "sklearn", "distributed")  # joblib's jobs report back themselves.


def _carrying(function: Any, call: HookedCall, afterwards: Callable[[], Any] = list) -> Any:
    """`function`, to be run in another thread as if it ran here."""
    recorders, shared = call.scope.recorders, call.scope.shared
    # With nobody recording here, a pool's thread must not fall back on its creator's scope.
    fields = call.scope.carried(call.caller) if recorders else {}

    def enter(running: HookedCall) -> Callable[[], None]:
        afterwards()
        scope = Scope(recorders, shared, Context(base_frame=id(running.frame), **fields))
        return scope.__enter__().__exit__

    enter.runs_outside_recordings = True  # type: ignore[attr-defined]
    return hooked(function, enter)


def _on_thread_start(call: HookedCall) -> None:
    fields = vars(call.args[0])
    # The hook refers back to the thread, so it is removed as soon as it runs.
    fields["run"] = _carrying(call.args[0].run, call, lambda: fields.pop("run", None))


def _starter(caller: FrameType) -> str:
    """The package that asked for a process. A pool's own thread has none, and is no new gap."""
    packages = (frames.module_of(frame).split(".")[0] for frame in frames.outward(caller))
    return next((package for package in packages if package not in _PLUMBING), "joblib")


def _on_process_work(call: HookedCall) -> None:
    if _starter(call.caller) not in _FOLLOWED:
        call.scope.note_gap("processes", "processes that joblib did not start", call.caller)


def _on_submit(call: HookedCall) -> Optional[Callable[[], None]]:
    """For the methods of pools whose first argument is the function to run."""
    kinds = {cls.__name__ for cls in type(call.args[0]).__mro__}
    if kinds.isdisjoint(["ThreadPool", "ThreadPoolExecutor"]) or "InterpreterPoolExecutor" in kinds:
        if call.scope.recorders:
            _on_process_work(call)
    elif len(call.args) > 1 and not frames.module_of(call.caller).startswith("joblib."):
        call.args = (call.args[0], _carrying(call.args[1], call), *call.args[2:])
        return lambda: None
    return None


_on_submit.runs_outside_recordings = True  # type: ignore[attr-defined]


def place(patches: Patches, module: ModuleType) -> None:
    patches.method(vars(module).get("Thread"), "start", _on_thread_start)
    patches.method(vars(module).get("BaseProcess"), "start", _on_process_work)
    patches.method(vars(module).get("ThreadPoolExecutor"), "submit", _on_submit)
    patches.method(vars(module).get("ProcessPoolExecutor"), "submit", _on_submit)
    for name in ("apply_async", "_map_async", "imap", "imap_unordered"):
        patches.method(vars(module).get("Pool"), name, _on_submit)
