"""The probed side of a run that is to be compared with others: `trial LOG_FILE PROGRAM...`.

It records as `runner` does, and also hands over the exception that ended the program, if any.
"""

import atexit
import json
import os
import sys
import traceback
from typing import Any, Dict, List, Optional

from ..capture import places
from . import runner

EXCEPTION_SUFFIX = ".exception"


def _users_line(error: BaseException) -> Optional[str]:
    """The innermost line of the program's main file, without folders, which can name a person."""
    location = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":
            location = f"{places.name_of(frame.f_code.co_filename)}:{line}"
    return location


def _describe(error: BaseException) -> Dict[str, Any]:
    # The last line of a traceback is safe to make even if the exception's `__str__` is broken.
    text = "".join(traceback.format_exception_only(type(error), error)).partition(": ")[2]
    names = [frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)]
    return {
        "type": type(error).__name__,
        "location": _users_line(error),
        "message": text.strip().partition("\n")[0][:300],
        "raised_in": "".join(names[-1:]),
        "missing_module": error.name if isinstance(error, ModuleNotFoundError) else None,
    }


def main(words: List[str]) -> None:
    destination, process = words[0] + EXCEPTION_SUFFIX, os.getpid()

    def hand_over() -> None:
        error = getattr(sys, "last_value", None)  # Where Python keeps an uncaught exception.
        if error is not None and os.getpid() == process:  # A forked child inherits exit handlers.
            with open(destination, "w", encoding="ascii") as file:
                json.dump(_describe(error), file)

    atexit.register(hand_over)
    runner.main(words)
