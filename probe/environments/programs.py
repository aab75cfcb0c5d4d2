"""Runs a user's program in any environment, under the recorder or the tracer."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from probe.environments.interpreter import Environment
from probe.environments.processes import POLL_SECONDS, cancellation
from probe.errors import ProbeError


def check_program(words: Sequence[str]) -> None:
    """Refuse what cannot run before any environment is built for it."""
    if not words or list(words) == ["-m"]:
        raise ProbeError("name a script, a notebook, or a module after -m")
    if words[0] == "-m":
        return
    if not os.path.exists(words[0]):
        raise ProbeError(f"no script or notebook at {words[0]}")
    if words[0].lower().endswith(".ipynb"):
        from probe.remote.notebook import read_cells

        try:
            read_cells(words[0])
        except ValueError as error:
            raise ProbeError(str(error)) from None


def _in_foreground() -> bool:
    with contextlib.suppress(OSError, AttributeError), open("/dev/tty") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return os.name == "nt"


@contextlib.contextmanager
def _signals_passed_to(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    """The program decides what Ctrl-C means, and we stay to report what it had done."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def pass_on(number: int, frame: Any) -> None:
        if number != signal.SIGINT:
            child.send_signal(number)
        elif not _in_foreground():  # A terminal has told the child already.
            # Whoever signalled may have signalled the whole group: give the child time to leave.
            timer = threading.Timer(2, child.send_signal, [number])
            timer.daemon = True
            timer.start()

    previous = {
        number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _wait(child: "subprocess.Popen[bytes]") -> int:
    """A thread gets no signals to pass on, so there it watches for cancellation instead."""
    cancelled = cancellation.get()
    while cancelled and child.poll() is None:
        if cancelled.wait(POLL_SECONDS):
            # A terminal has told the child already; otherwise ask first, then insist.
            for stop in (partial(child.send_signal, signal.SIGINT), child.kill):
                try:
                    child.wait(2)
                except subprocess.TimeoutExpired:
                    stop()
    return child.wait()


@contextlib.contextmanager
def run_under(
    observer: str,
    environment: Environment,
    words: Sequence[str],
    *,
    meanwhile: Callable[[], object] = lambda: None,
    **streams: Any,
) -> Iterator[tuple[int, Path | None]]:
    """Gives the exit status, and the file that the `observer` module handed over, if it did.

    `words` is `[PATH, ARGS...]` or `["-m", MODULE, ARGS...]`. The program inherits our streams.
    """
    first_folder = os.getcwd() if words[0] == "-m" else os.path.dirname(os.path.realpath(words[0]))
    variables = environment.variables() | {"SPLIT_PROBE_USER_FOLDER": first_folder}
    with tempfile.TemporaryDirectory(prefix="split-probe-") as folder:
        result = Path(folder, "result")
        command = environment.command(observer, str(result), *words)
        child = subprocess.Popen(command, env=variables, close_fds=False, **streams)
        with child, _signals_passed_to(child):
            meanwhile()
            code = _wait(child)
        yield code if code >= 0 else 128 - code, result if result.exists() else None
