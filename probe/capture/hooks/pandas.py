"""Hooks the methods of pandas that compute statistics or apply them, for the user's own calls.

These hooks are descriptors, not wrappers, because pandas looks at its callers. It counts its own
frames to find the line that a warning should name, and it counts the references to an object to
warn of `frame[column].fillna(..., inplace=True)`. A descriptor gives pandas and other libraries
the plain method, and only the user's code a watched one.
"""

import functools
import inspect
import sys
import threading
import weakref
from types import FrameType, FunctionType, MethodType, ModuleType
from typing import Any, Callable, Dict, List, Optional, Tuple

from .. import frames, wrapping
from ..by_hand import calls
from ..by_hand.calls import End, PandasCall, Watch
from ..by_hand.statistics import is_pandas
from ..content.keys import Unreadable
from ..following.tracker import Tracker
from ..patches import Patches
from ..scope import Scope, current
from ..steps import OpenStep
from ..wrapping import HookedCall

Observer = Callable[[PandasCall], End]

# Functions of pandas that stand between the user's line and a hooked method. In pandas 1, a
# grouping has its own `__getattribute__`. The others turn `array == column` into `column == array`.
_PASSING_ON = ("__getattribute__", "__array_ufunc__", "array_ufunc")
_ORDERINGS = ("__gt__", "__ge__", "__lt__", "__le__")
_OPERATORS = ("add", "sub", "mul", "truediv")
_ARITHMETIC = (
    *(form.format(name) for name in _OPERATORS for form in ("{}", "__{}__", "__r{}__", "__i{}__")),
    *("subtract", "multiply", "div", "divide", "__pow__", "abs", "round"),
)
_OF_TABLES: Dict[str, Observer] = {
    **dict.fromkeys(calls.KINDS, calls.on_reduction),
    **dict.fromkeys(_ARITHMETIC, calls.on_arithmetic),
    **dict.fromkeys(("fillna", "replace", "where", "mask", "clip"), calls.on_filling),
    **dict.fromkeys(("map", "apply"), calls.on_mapping),
    **dict.fromkeys(("merge", "join"), calls.on_merge),
    "describe": calls.on_description,
}
_OF_FRAMES: Dict[str, Observer] = {
    **dict.fromkeys(("corr", "corrwith"), calls.on_correlation),
    "pivot_table": calls.on_pivot,
}
# `np.mean(column)` calls the column's own method. These turn the column into an array instead.
_OF_NUMPY = {
    **{"nan" + name: name for name in ("mean", "median", "std", "var", "min", "max", "quantile")},
    **dict.fromkeys(("quantile", "percentile", "nanpercentile"), "quantile"),
    "median": "median",
}
_OF_GROUPS: Dict[str, Observer] = {
    **dict.fromkeys((*calls.GROUP_KINDS, "agg", "aggregate", "apply"), calls.on_group_reduction),
    "transform": calls.on_group_transform,
}

# This is text so that its frames get the file name that warnings skip. `held` is a list with the
# method's object. A call in place takes it out, so that pandas counts no reference of ours.
_CALL = """
def call(self, *args, **kwargs):
    end = self._begin(args, kwargs)
    try:
        if kwargs.get("inplace") is True and all(map(str.isidentifier, kwargs)):
            result = spelled_out(len(args), tuple(kwargs))(self._function, self._held, args, kwargs)
        else:
            result = self._function(self._held[0], *args, **kwargs)
    except BaseException as error:
        trace = error.__traceback__
        while trace is not None and trace.tb_frame.f_code.co_filename == HOOK_FILE:
            trace = trace.tb_next
        error.__traceback__ = trace
        del trace
        self._end(end, None, False)
        raise
    self._end(end, result, kwargs.get("inplace"))
    return result
"""


@functools.lru_cache(maxsize=256)
def _spelled_out(count: int, names: Tuple[str, ...]) -> Any:
    """A call without stars, since those would put the object in a tuple: one more reference."""
    words = [f"args[{at}]" for at in range(count)] + [f"{name}=kwargs['{name}']" for name in names]
    text = f"lambda function, held, args, kwargs: function(held.pop(), {', '.join(words)})"
    return eval(compile(text, frames.HOOK_FILE, "eval"), {"__name__": __name__})


def _guarded(scope: Scope, frame: FrameType, function: Any, argument: Any) -> Any:
    try:
        with scope.shared[Tracker].reading():
            return function(argument)
    except Unreadable:
        return None  # No model could be given such data as it is.
    except Exception:
        scope.note_fault(frame)
        return None


def _user_frame(frame: FrameType) -> Optional[FrameType]:
    """Looks past `np.mean(column)`, and past the methods of pandas that only pass a call on."""
    while frames.is_library(frame.f_code.co_filename):
        is_lookup = frame.f_code.co_name in _PASSING_ON
        if frame.f_back is None or not (is_lookup or frames.module_of(frame).startswith("numpy.")):
            return None
        frame = frame.f_back
    return frame


class _WatchedMethod:
    """Stands in for a bound method."""

    def __init__(self, hook: "_Hook", owner: Any) -> None:
        self._hook, self._function = hook, hook.function
        self._held: List[Any] = [owner]

    def _begin(self, args: Any, kwargs: Any) -> End:
        scope, frame, hook = current(), _user_frame(sys._getframe(2)), self._hook
        self._owner = weakref.ref(self._held[0]) if kwargs.get("inplace") else None
        if scope is None or frame is None:
            return None
        call = PandasCall(scope, frame, hook.name, self._held[0], args, kwargs)
        return _guarded(scope, frame, hook.observer, call)  # type: ignore[no-any-return]

    def _end(self, end: End, result: Any, in_place: Any) -> None:
        owner, scope = self._owner and self._owner(), current()
        if not self._held:
            self._held.append(owner)
        if end is not None and scope is not None:
            _guarded(scope, sys._getframe(2), end, owner if in_place else result)

    def _plain(self) -> Any:
        return MethodType(self._function, self._held[0])

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plain(), name)

    def __reduce__(self) -> Any:
        return self._plain().__reduce__()

    def __repr__(self) -> str:
        return repr(self._plain())

    __doc__ = property(lambda self: self._function.__doc__)
    __signature__ = property(lambda self: inspect.signature(self._plain()))


_namespace: Dict[str, Any] = {
    "__name__": __name__,
    "spelled_out": _spelled_out,
    "HOOK_FILE": frames.HOOK_FILE,
}
exec(compile(_CALL, frames.HOOK_FILE, "exec"), _namespace)
_WatchedMethod.__call__ = _namespace["call"]  # type: ignore[method-assign]


def _is_worth_watching(scope: Scope, name: str, owner: Any, frame: FrameType) -> bool:
    if isinstance(scope.context, OpenStep):
        return False  # What an estimator computes is part of its own step.
    watch: Watch = scope.shared[Watch]
    site = frame.f_code, frame.f_lineno
    if watch.idle_calls[site] >= calls.MOST_IDLE_CALLS:
        return False
    kinds = watch.piecewise.get(threading.get_ident())
    if kinds is not None:
        calls.note_piece(kinds, name, owner, frame)
        return False
    watch.idle_calls[site] += 1
    return True


class _Hook:
    def __init__(self, name: str, function: Any, observer: Observer) -> None:
        self.name, self.function, self.observer = name, function, observer

    def __get__(self, owner: Any, cls: Any = None) -> Any:
        if owner is None:
            return self.function
        scope = current()
        try:
            frame = _user_frame(sys._getframe(1))
            if frame and scope and _is_worth_watching(scope, self.name, owner, frame):
                return _WatchedMethod(self, owner)
        except Exception:
            if scope:
                scope.note_fault(sys._getframe(1))
        return MethodType(self.function, owner)


@functools.lru_cache(maxsize=None)
def _function_observer(name: str, observer: Observer) -> wrapping.Observer:
    """Treats a function as a method of its first argument, if that is a column or a frame."""

    def observe(call: HookedCall) -> Optional[Callable[[], None]]:
        scope, data = call.scope, call.argument(0, "left", "data", "x", "a")
        frame = frames.caller_of_numpy(call.frame)
        if not is_pandas(data) or frames.is_library(frame.f_code.co_filename):
            return None
        if not _is_worth_watching(scope, name, data, frame):
            return None
        as_method = PandasCall(scope, frame, name, data, call.args[1:], call.kwargs)
        end = _guarded(scope, frame, observer, as_method)
        return (lambda: _guarded(scope, frame, end, call.result)) if end else None

    return observe


def place(patches: Patches, module: ModuleType) -> None:
    groups, indexers = module.core.groupby, module.core.indexing
    for cls, observers in (
        (module.Series, {**_OF_TABLES, "corr": calls.on_pair_correlation}),
        (module.Series, dict.fromkeys(("__eq__", "__ne__"), calls.on_comparison)),
        (module.Series, dict.fromkeys(("isna", "isnull", "notna", "notnull"), calls.on_gaps)),
        (module.Series, dict.fromkeys(_ORDERINGS, calls.on_threshold)),
        (module.DataFrame, {**_OF_TABLES, **_OF_FRAMES}),
        (getattr(groups, "SeriesGroupBy", None), _OF_GROUPS),
        (getattr(groups, "DataFrameGroupBy", None), _OF_GROUPS),
        (getattr(indexers, "_LocIndexer", None), {"__setitem__": calls.on_assignment}),
    ):
        for name, observer in observers.items():
            function = getattr(cls, name, None)
            if isinstance(function, FunctionType):
                patches.replace(cls, name, _Hook(name, function, observer))
    for name, observer in (
        ("merge", calls.on_merge),
        ("pivot_table", calls.on_pivot),
        ("qcut", calls.on_quantile_bands),
    ):
        patches.method(module, name, _function_observer(name, observer))
    for name, kind in _OF_NUMPY.items():
        # What NumPy exports only dispatches to this function, and may be written in C.
        dispatcher = getattr(sys.modules["numpy"], name, None)
        patches.function(dispatcher, "__wrapped__", _function_observer(kind, calls.on_numpy))
