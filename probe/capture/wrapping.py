"""The one function that stands in for every hooked one, and what it tells its observer.

A hook adds a single frame to the stack. Warnings skip it, and tracebacks lose it on the way out.
"""

import builtins
import contextlib
import functools
import sys
from types import CodeType, FrameType, FunctionType
from typing import Any, Callable, Dict, Optional, Tuple

from .frames import HOOK_FILE
from .scope import Context, Scope, Shared, current


class HookedCall:
    """One hooked call. An observer may replace `function` or `args`, and later `result`."""

    __slots__ = (
        "args",
        "context",
        "error",
        "frame",
        "function",
        "kwargs",
        "result",
        "scope",
        "then",
    )

    args: Tuple[Any, ...]
    kwargs: Dict[str, Any]
    frame: FrameType  # The hook's own.
    function: Any
    scope: Scope
    context: Context  # As it was before the call. It is restored afterwards.
    then: "Callable[[], None]"
    result: Any
    error: Optional[BaseException]

    def argument(self, place: int, *names: str) -> Any:
        if len(self.args) > place:
            return self.args[place]
        return next((self.kwargs[name] for name in names if name in self.kwargs), None)

    @property
    def caller(self) -> FrameType:
        return self.frame.f_back or self.frame

    def end(self, result: Any, error: Optional[BaseException]) -> Any:
        self.result, self.error = result, error
        self.scope.context = self.context
        try:
            self.then()
        except Exception:
            self.scope.note_fault(self.frame)
        result = self.result
        # A cycle through these would keep the user's data alive until the next collection.
        del self.frame, self.function, self.args, self.kwargs, self.then, self.result, self.error
        return result


# Runs before the call. If it wants to see the call end, it returns what to run then.
Observer = Callable[[HookedCall], Optional[Callable[[], None]]]


def drop_own_frame(error: BaseException) -> None:
    """For an `except` block that ends in a bare `raise`: take its frame out of the traceback."""
    trace = error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
    if sys.version_info < (3, 11):
        # Here `raise` uses the interpreter's own copy of the traceback, which only C can replace.
        with contextlib.suppress(ImportError, AttributeError):
            import ctypes

            parts = [ctypes.py_object(part) for part in (type(error), error, trace)]
            for part in parts:
                ctypes.pythonapi.Py_IncRef(part)  # The next call takes over one reference to each.
            ctypes.pythonapi.PyErr_SetExcInfo(*parts)


class _Begin:
    """A hook's only link to this package: it runs the observer, and keeps its errors in."""

    drop_own_frame = staticmethod(drop_own_frame)

    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.always = getattr(observer, "runs_outside_recordings", False)

    def __reduce__(self) -> Tuple[Any, ...]:
        return type(None), ()  # If some pickler copies a hook, the copy must not need us.

    def __call__(self, original: Any, args: Any, kwargs: Any) -> Optional[HookedCall]:
        scope = current()
        if scope is None:
            if not self.always:
                return None
            scope = Scope((), Shared(), Context())
        call = HookedCall()
        call.scope, call.context, call.frame = scope, scope.context, sys._getframe(1)
        call.function, call.args, call.kwargs = original, args, kwargs
        try:
            then = self.observer(call)
        except Exception:
            scope.context, then = call.context, None
            scope.note_fault(call.frame)
        if then is None:
            del call.frame
            return None
        call.then = then
        return call


# This is text because a hook that takes over an existing function needs exactly as many closure
# variables as that function has. They are declared, and never used.
_HOOK = """
def outer({unused}):
    def hook(*args, _original=None, _begin=None, **kwargs):
        call = _begin and _begin(_original, args, kwargs)
        try:
            result = call.function(*call.args, **kwargs) if call else _original(*args, **kwargs)
        except BaseException as error:
            if call:
                call.end(None, error)
            if _begin:
                _begin.drop_own_frame(error)
            raise
        return call.end(result, None) if call else result
        [{unused}]
    return hook
"""


@functools.lru_cache(maxsize=None)
def _hook_code(closure_variables: int) -> CodeType:
    names = [f"unused{number}" for number in range(closure_variables)]
    namespace: Dict[str, Any] = {}
    exec(compile(_HOOK.format(unused=", ".join(names)), HOOK_FILE, "exec"), namespace)
    code: CodeType = namespace["outer"](*names).__code__
    return code


_HOOK_GLOBALS = {"__name__": __name__, "__builtins__": builtins}


def is_hook(function: Any, observer: Optional[Observer] = None) -> bool:
    if type(function) is not FunctionType or function.__code__.co_filename != HOOK_FILE:
        return False
    begin = (function.__kwdefaults__ or {}).get("_begin")
    return observer is None or getattr(begin, "observer", None) is observer


def hooked(original: Any, observer: Observer) -> Any:
    """A plain function with the name and signature of `original`, which scikit-learn reads."""
    hook = FunctionType(_hook_code(0), _HOOK_GLOBALS)
    hook.__kwdefaults__ = {"_original": original, "_begin": _Begin(observer)}
    return functools.update_wrapper(hook, original)


def hook_in_place(function: Any, observer: Observer) -> Callable[[], None]:
    """Turn `function` itself into a hook. Returns what turns it back."""
    code, defaults, keywords = function.__code__, function.__defaults__, function.__kwdefaults__
    original = FunctionType(code, function.__globals__, None, defaults, function.__closure__)
    original.__kwdefaults__, original.__qualname__ = keywords, function.__qualname__
    original.__annotations__ = function.__annotations__
    was_wrapper = hasattr(function, "__wrapped__")
    if not was_wrapper:
        function.__wrapped__ = original
    # In this order, a thread that calls it meanwhile always finds a working function.
    function.__kwdefaults__ = {
        **(keywords or {}),
        "_original": original,
        "_begin": _Begin(observer),
    }
    function.__code__ = _hook_code(len(code.co_freevars))
    function.__defaults__ = None

    def undo() -> None:
        function.__defaults__, function.__code__ = defaults, code
        function.__kwdefaults__ = keywords
        if not was_wrapper:
            del function.__wrapped__

    return undo
