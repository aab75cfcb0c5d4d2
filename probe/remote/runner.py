"""The probed side of `probe run`: `runner LOG_FILE PROGRAM...`."""

import contextlib
import json
import os
import sys
from typing import List, Optional

from ..capture.declared.watching import columns_named
from ..capture.log import Log
from ..capture.scope import current
from ..capture.session import capturing
from .handover import COLUMNS_VARIABLE, MEASURE_VARIABLE, Handover
from .program import run_program


def _empty_caches() -> None:
    """They hold the program's classes, and through their methods all its global variables.

    Python would then never finalise those, and a file that was left open would lose its last lines.
    """
    package = __name__.partition(".")[0] + ".capture."
    for name, module in list(sys.modules.items()):
        if name.startswith(package):
            for value in vars(module).values():
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()


def main(words: List[str]) -> None:
    destination = words[0]
    stack = contextlib.ExitStack()
    names = json.loads(os.environ.pop(COLUMNS_VARIABLE, "[null, null]"))
    log = stack.enter_context(capturing(Log(columns=columns_named(*names))))
    log.measures, scope, process = (
        bool(os.environ.pop(MEASURE_VARIABLE, "")),
        current(),
        os.getpid(),
    )

    def note_crash(name: str) -> None:
        log.crash = name

    def write(signal_name: Optional[str]) -> None:
        from ..storage.writing import write_log

        log.crash = log.crash or signal_name
        stack.close()
        write_log(log, destination, portable=False)
        _empty_caches()

    Handover(destination).at_the_end(write)
    status = run_program(words[1:], on_crash=note_crash)
    if log.measures and scope and log.steps and os.getpid() == process:  # Not in a forked child.
        from ..capture.measuring.replays import measure

        measure(log, scope.shared)
    sys.exit(status)
