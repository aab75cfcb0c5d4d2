"""How the probed process gives its result to `probe`, however the program ends.

Both processes use this class. Beside the result are two small files:

- `.pending` exists until the result starts to be written. If it is still there in the end, the
  program was killed or left through `os._exit`.
- `.failure` says why the result could not be written.
"""

import atexit
import contextlib
import faulthandler
import json
import os
import signal
import sys
from typing import Any, Callable, List, Optional

from ..errors import ProbeError
from ..storage.files import written_whole

# Holds the names for `--groups` and `--time`, as a JSON list. The program never sees it.
COLUMNS_VARIABLE = "SPLIT_PROBE_COLUMNS"
MEASURE_VARIABLE = "SPLIT_PROBE_MEASURE"
# Programs have no use for SIGURG, and one that has lost our handler ignores it.
NUDGE: int = getattr(signal, "SIGURG", 0)

Writer = Callable[[Optional[str]], None]
"""Writes the result. It is given the name of the signal that ends the program, if one does."""


class Handover:
    def __init__(self, destination: str) -> None:
        self._destination = destination
        self._pending = destination + ".pending"
        self._failure = destination + ".failure"

    # In `probe`.

    def prepare(self) -> None:
        open(self._pending, "xb").close()

    def signal_is_waiting(self) -> bool:
        """Whether a signal should have ended the program, but compiled code is holding it up."""
        with contextlib.suppress(OSError):
            return os.path.getsize(self._pending) > 0
        return False

    def is_writing(self) -> bool:
        """Whether the program has ended, and its result is on the way."""
        others = (self._pending, self._destination, self._failure)
        folder = os.path.dirname(self._pending)  # The program may have removed it.
        return os.path.isdir(folder) and not any(map(os.path.exists, others))

    def failure(self) -> Optional[str]:
        """Why the result is missing, if the program lived to write it."""
        if os.path.exists(self._destination) or os.path.exists(self._pending):
            return None
        reason = ""
        with contextlib.suppress(OSError), open(self._failure, encoding="utf-8") as file:
            reason = file.read()
        return reason or "the folder is full or was emptied, or the writing was cut short"

    # In the probed process.

    def at_the_end(self, write: Writer) -> None:
        """Call `write` once: when the interpreter exits, or when SIGTERM or SIGHUP would end it."""
        process = os.getpid()
        watched: List[int] = []

        def hand_over(signal_name: Optional[str] = None) -> None:
            if os.getpid() == process:  # A forked child inherits exit handlers.
                for number in (signal.SIGINT, *watched):  # A repeated one must not cost the result.
                    signal.signal(number, signal.SIG_IGN)
                self._write(write, signal_name)

        def on_signal(number: int, frame: Any) -> None:
            # Some libraries put their own handler in its place, and then call the old one too.
            if signal.getsignal(number) is on_signal:
                hand_over(signal.Signals(number).name)
                signal.signal(number, signal.SIG_DFL)
                os.kill(os.getpid(), number)

        def stop_watching() -> None:
            for number in watched:
                if signal.getsignal(number) is on_signal:
                    signal.signal(number, signal.SIG_DFL)

        # Registered first, so it runs last: after the program's threads and its own exit handlers.
        atexit.register(hand_over)
        watched += self._watch(on_signal)
        # A pool ends its forked workers with SIGTERM, and they must not put that off.
        if hasattr(os, "register_at_fork"):  # Not on Windows or Python 3.6.
            os.register_at_fork(after_in_child=stop_watching)

    def json_at_the_end(self, result: Callable[[], object]) -> None:
        """Like `at_the_end`, for a result that is plain data."""

        def write(signal_name: Optional[str]) -> None:
            text = json.dumps(result())
            with written_whole(self._destination) as file:
                file.write(text.encode("ascii"))

        self.at_the_end(write)

    def _watch(self, handler: Callable[[int, Any], None]) -> List[int]:
        """Handle the signals that would end the process unannounced, and say which those are."""
        if sys.platform == "win32":
            return []
        numbers = (signal.SIGTERM, signal.SIGHUP)
        fatal: List[int] = [n for n in numbers if signal.getsignal(n) is signal.SIG_DFL]
        pending = os.open(self._pending, os.O_WRONLY)
        for number in fatal:
            signal.signal(number, handler)
            # Python runs a handler only between bytecodes, and one compiled fit can take hours.
            # faulthandler writes to the file at once, which is what `signal_is_waiting` sees.
            # A program that sets a handler of its own replaces both, and is never hurried.
            faulthandler.register(number, file=pending, all_threads=False, chain=True)
            signal.siginterrupt(number, True)  # Or a program that waits for input would go on.
        self._let_nudges_interrupt_compiled_code()
        return fatal

    def _let_nudges_interrupt_compiled_code(self) -> None:
        """Make `NUDGE` enter the interpreter at once, which then runs the handler that is waiting.

        Running Python inside a signal's handler is unsafe, and can hang. So it is a last resort:
        `probe` nudges only a program that it would otherwise have to kill.
        """
        if sys.platform == "win32":
            return
        with contextlib.suppress(ImportError, OSError, MemoryError):  # No ctypes, or no callbacks.
            import ctypes

            callback = ctypes.CFUNCTYPE(None, ctypes.c_int)(_enter_python)
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(callback))  # C keeps it for ever.
            ctypes.CDLL(None).signal(NUDGE, callback)

    def _write(self, write: Writer, signal_name: Optional[str]) -> None:
        with contextlib.suppress(OSError):
            os.remove(self._pending)
        try:
            write(signal_name)
        except Exception as error:
            with contextlib.suppress(OSError), open(self._failure, "w", encoding="utf-8") as file:
                file.write(_reason(error))


def _enter_python(number: int) -> None:
    """Python runs waiting signal handlers on entering a function, or at the latest in a loop."""
    for _ in range(2):
        pass


def _reason(error: BaseException) -> str:
    """In the system's own words where there are any: the file's name means nothing to a user."""
    cause = error.__context__ if isinstance(error.__context__, OSError) else error
    if isinstance(cause, OSError) and cause.strerror:
        return cause.strerror
    return str(error) if isinstance(error, ProbeError) else repr(error)
