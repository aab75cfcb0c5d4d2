"""Reads the call stack. No frame is kept, since a frame keeps all its variables alive."""

import functools
import inspect
import os
import sys
import zlib
from types import FrameType
from typing import Any, Dict, Iterable, Iterator, List, NamedTuple, Optional

from .places import location_of

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
# Python skips the frames of a file whose name has these two words when it looks for the line that
# a warning should name. So with this name, warnings name the same line as without the hooks.
HOOK_FILE = "<split-probe hook, as invisible as importlib._bootstrap>"
_LIBRARY_FOLDERS = (
    PACKAGE_FOLDER,
    os.path.dirname(functools.__file__) + os.sep,
    "<frozen ",
    HOOK_FILE,
)
_OUR_PACKAGES = ("probe.capture.", "probe.remote.", "_split_probe.")
# Their estimators hand on the rows that they get, so what they call need not be read again.
_PLAIN_LIBRARIES = ("sklearn.", "imblearn.", "xgboost.", "lightgbm.")
_FITTING_METHODS = frozenset(["fit", "fit_transform", "fit_predict", "fit_resample"])


def outward(frame: Optional[FrameType], stop_at: int = 0) -> Iterator[FrameType]:
    while frame is not None and id(frame) != stop_at:
        yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_ours(frame: FrameType) -> bool:
    """Also true of a second copy of this package, which `boot` can put beside the user's."""
    return frame.f_code.co_filename == HOOK_FILE or module_of(frame).startswith(_OUR_PACKAGES)


def is_plain_library(module: str) -> bool:
    return module.startswith(_PLAIN_LIBRARIES) and ".tests." not in module


@functools.lru_cache(maxsize=None)
def is_library(filename: str) -> bool:
    return filename.startswith(_LIBRARY_FOLDERS) or "-packages" + os.sep in filename


def caller_of(hook: FrameType) -> FrameType:
    """Who made a hooked call, looking past other hooks and scikit-learn's decorators."""
    frame = hook
    while frame.f_back is not None and (
        is_ours(frame) or module_of(frame).startswith("sklearn.utils.")
    ):
        frame = frame.f_back
    return frame


def caller_of_numpy(hook: FrameType) -> FrameType:
    """Who called a hooked function. Until 1.24, NumPy has a frame of its own in between."""
    frame = hook.f_back or hook
    is_dispatch = frame.f_code.co_filename == "<__array_function__ internals>"
    return frame.f_back or frame if is_dispatch else frame


def variables_of(frame: FrameType) -> Dict[str, Any]:
    code, shared = frame.f_code, frame.f_locals
    variables = dict(shared)
    # Before Python 3.13, `f_locals` is a copy that stays on the frame and would keep deleted
    # variables alive. It is emptied, unless the program holds it too, as a result of `locals()`.
    if type(shared) is dict and code.co_flags & inspect.CO_OPTIMIZED:  # noqa: SIM102
        if sys.getrefcount(shared) <= 3 and sys.gettrace() is None:
            for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
                shared.pop(name, None)
    return variables


def user_frames(frame: Optional[FrameType]) -> Iterable[FrameType]:
    return (each for each in outward(frame) if not is_library(each.f_code.co_filename))


def user_location(frame: Optional[FrameType]) -> Optional[str]:
    """The innermost line of the user's own code."""
    return next(map(location_of, user_frames(frame)), None)


class Position(NamedTuple):
    place: str  # Equal where every frame stands at the same instruction.
    fitting: List[FrameType]  # The frames of methods such as `fit`, outermost first.


def position_of(start: FrameType, stop_at: int, outer_place: str) -> Position:
    """Reads the stack from `start` out to the frame with the id `stop_at`."""
    lines: List[Any] = [outer_place]
    fitting = []
    for frame in outward(start, stop_at):
        code = frame.f_code
        if code.co_name in _FITTING_METHODS and code.co_argcount:
            fitting.append(frame)
        if not is_library(code.co_filename):
            lines += (code.co_filename, _instruction(frame))
    place = f"{zlib.crc32(repr(lines).encode()):08x}" if len(lines) > 1 else outer_place
    return Position(place, fitting[::-1])


def _instruction(frame: FrameType) -> Any:
    """Tells two calls on one line apart."""
    if not hasattr(frame.f_code, "co_positions"):
        return frame.f_lineno, frame.f_lasti
    # Since Python 3.11 a call moves to another instruction once it has run a few times.
    return _span(frame.f_code, frame.f_lasti)


@functools.lru_cache(maxsize=4096)
def _span(code: Any, offset: int) -> Any:
    return next((at for step, at in enumerate(code.co_positions()) if step == offset // 2), None)


def library_function(start: FrameType) -> str:
    """The name of the library function that the user's code called, if `start` is inside one."""
    name = ""
    for frame in outward(start):
        if not is_library(frame.f_code.co_filename):
            break
        if module_of(frame).startswith("sklearn.model_selection._validation"):
            name = frame.f_code.co_name
        elif not (is_ours(frame) or module_of(frame).startswith(("sklearn.", "joblib."))):
            break
    return name


class Tag:
    """Marks one call of a function, since a later call may get a frame with the same id.

    It sits in the frame's slot for a trace function and so ends with the frame. The slot is unused
    unless a debugger or a coverage tool is running, and then the tag passes their events on.
    """

    def __init__(self, frame: FrameType, value: Any) -> None:
        self.value = value
        self._tracer: Any = frame.f_trace
        frame.f_trace = self

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "Tag":
        if self._tracer is not None:
            self._tracer = self._tracer(frame, event, argument) or self._tracer
        return self


def tag_of(frame: FrameType) -> Any:
    return frame.f_trace.value if isinstance(frame.f_trace, Tag) else None
