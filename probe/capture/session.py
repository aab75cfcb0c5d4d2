"""Starts and ends a capture."""

import contextlib
import sys
import traceback
from typing import Dict, Iterator

from . import frames
from .declared.watching import Watchers
from .hooks.install import add_column_hooks, hooks_installed
from .log import Log
from .scope import Context, Recorder, Scope, Shared, current


def environment() -> Dict[str, str]:
    """The versions that are loaded in this interpreter."""
    found = {"python": "{}.{}.{}".format(*sys.version_info)}
    for name in ("sklearn", "numpy"):
        found[name] = str(getattr(sys.modules.get(name), "__version__", "not imported"))
    if found["sklearn"] == "0.18":
        found["sklearn"] = "0.18.0"  # So that it cannot be read as "any 0.18".
    return found


def note_unfinished(error: BaseException) -> None:
    """Mark each `fit` that `error` cut short. One without a hook is found only in the traceback."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        step = frames.tag_of(frame)
        if step is not None:
            step.problem = "it did not finish"


@contextlib.contextmanager
def finding_columns(log: Log) -> Iterator[None]:
    """Inside a capture: look for the columns that `log` declares, if it declares any."""
    scope = current()
    with contextlib.ExitStack() as stack:
        if log.columns and scope is not None:
            add_column_hooks()
            stack.enter_context(scope.shared[Watchers].including(log))
        yield


@contextlib.contextmanager
def capturing(log: Log) -> Iterator[Log]:
    """Add to `log` what this thread does in the block, and what it hands to others."""
    recorder = Recorder(log)
    outer = None if log.preview else current()  # A preview is no part of the real work around it.
    scope = Scope((recorder,), Shared(), Context())
    if outer is not None:
        scope = Scope((*outer.recorders, recorder), outer.shared, outer.context)
    log.environment = environment()
    try:
        with hooks_installed(), scope, finding_columns(log):
            yield log
    except BaseException as error:
        note_unfinished(error)
        raise
    finally:
        recorder.open = False
        log.environment = environment()
        if outer is None:
            scope.shared.clear()  # Threads that outlive the block still hold the scope.
