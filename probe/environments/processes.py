"""Runs a child to its end, or ends it together with everything that it started."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path

from probe.errors import ProbeError

POLL_SECONDS = 0.1

# Ctrl-C reaches the main thread alone, so threads that wait for children watch this event.
cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


def stop_if_cancelled() -> None:
    event = cancellation.get()
    if event and event.is_set():
        raise KeyboardInterrupt


@contextlib.contextmanager
def termination_interrupts() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C: neither reaches a child in its own session."""
    with contextlib.ExitStack() as undo:
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is signal.SIG_DFL:
                    signal.signal(number, signal.default_int_handler)
                    undo.callback(signal.signal, number, signal.SIG_DFL)
        yield


def run_process(
    command: Sequence[str],
    *,
    variables: Mapping[str, str],
    timeout: float | None,
    folder: Path | None = None,
) -> subprocess.CompletedProcess[str]:
    """Like `subprocess.run` with captured text, but no descendant outlives the call."""
    stop_if_cancelled()
    try:
        process = subprocess.Popen(
            command,
            env=variables,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise ProbeError(f"cannot run {command[0]}: {error.strerror}") from error
    with process, termination_interrupts():
        try:
            output, errors = _wait(process, timeout)
        except BaseException:
            _kill_tree(process)
            raise
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _wait(process: subprocess.Popen[str], timeout: float | None) -> tuple[str, str]:
    started = time.monotonic()
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=POLL_SECONDS)
        stop_if_cancelled()
        if timeout is not None and time.monotonic() - started > timeout:
            raise ProbeError(f"stopped at the time limit of {timeout:g} s")
        if process.poll() is not None:
            _kill_tree(process)  # It has ended, and a worker that it left holds the pipes open.


def _kill_tree(process: subprocess.Popen[str]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # Already gone.
            os.killpg(process.pid, signal.SIGKILL)


def describe_exit(status: int) -> str:
    if status < 0:
        return f"killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exit status {status}"
