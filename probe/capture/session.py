"""Starts and ends a capture."""

import contextlib
import sys
from typing import Dict, Iterator

from .install import hooks_installed
from .log import Log
from .scope import Recorder, Scope, current


def environment() -> Dict[str, str]:
    """The versions that are loaded in this interpreter."""
    found = {"python": "{}.{}.{}".format(*sys.version_info)}
    for name in ("sklearn", "numpy"):
        found[name] = str(getattr(sys.modules.get(name), "__version__", "not imported"))
    if found["sklearn"] == "0.18":
        found["sklearn"] = "0.18.0"  # So that it cannot be read as "any 0.18".
    return found


@contextlib.contextmanager
def capturing(log: Log) -> Iterator[Log]:
    """Add to `log` what this thread does in the block, and what it hands to others."""
    recorder = Recorder(log)
    outer = None if log.preview else current()  # A preview is no part of the real work around it.
    scope = Scope((recorder,), {})
    if outer is not None:
        recorders = (*outer.recorders, recorder)
        scope = Scope(recorders, outer.pool, outer.search, outer.within, outer.base_frame)
    log.environment = environment()
    try:
        with hooks_installed(), scope:
            yield log
    finally:
        recorder.open = False
        log.environment = environment()
        if outer is None:
            scope.pool.clear()  # Threads that outlive the block still hold the scope.
