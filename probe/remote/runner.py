"""The probed side of `probe run`: `runner LOG_FILE PROGRAM...`."""

import atexit
import contextlib
import os
import sys
from typing import List

from ..capture.log import Log
from ..capture.session import capturing
from .program import run_program


def main(words: List[str]) -> None:
    destination, process = words[0], os.getpid()
    stack = contextlib.ExitStack()
    log = stack.enter_context(capturing(Log()))

    def hand_over() -> None:
        if os.getpid() != process:  # A forked child inherits exit handlers.
            return
        stack.close()
        from ..errors import ProbeError
        from ..storage.writing import write_log

        try:
            write_log(log, destination, portable=False)
        except ProbeError as error:
            print(f"probe: {error}", file=sys.stderr)

    # Registered first, so it runs last: after the program's threads and its own exit handlers.
    atexit.register(hand_over)
    sys.exit(run_program(words[1:]))
