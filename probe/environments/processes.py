"""The one way to run a child process, so that none is left behind when a command stops."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from probe.environments.signals import stop_if_signalled
from probe.environments.windows_job import CREATE_SUSPENDED, resumed_in_job
from probe.errors import ProbeError

if TYPE_CHECKING:
    import psutil

Child = subprocess.Popen[bytes]

# How often a wait looks for a signal: soon enough that Ctrl-C seems to act at once.
POLL_SECONDS = 0.1
# Long enough for joblib's helper process to remove the workers' shared memory.
_SECONDS_TO_LEAVE = 2.0


@contextlib.contextmanager
def started(
    command: Sequence[str],
    *,
    variables: Mapping[str, str],
    folder: Path | None = None,
    foreground: bool = False,
    **streams: Any,
) -> Iterator[Child]:
    """A running child. If it outlasts the block it is ended, with all that it started.

    A user's program runs in the `foreground`: it shares our terminal and open files, as it would
    share the shell's. Any other child gets a session of its own, or on Windows a job, so that its
    workers end with it even if it crashes.
    """
    stop_if_signalled()
    on_windows = sys.platform == "win32"
    try:
        child: Child = subprocess.Popen(
            command,
            env=variables,
            cwd=folder,
            start_new_session=not foreground,
            # On Windows, children that start together would inherit each other's streams.
            close_fds=not foreground or on_windows,
            creationflags=CREATE_SUSPENDED if on_windows and not foreground else 0,
            **streams,
        )
    except OSError as error:
        raise ProbeError(f"cannot run {command[0]}: {error.strerror}") from error
    with child, contextlib.ExitStack() as job:
        try:
            if on_windows and not foreground:
                job.enter_context(resumed_in_job(child.pid))
            yield child
        finally:
            if child.poll() is None:
                end_all(family_of(child))
            if not foreground and sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError, PermissionError):  # None is left.
                    os.killpg(child.pid, signal.SIGKILL)


def while_running(child: Child) -> Iterator[float]:
    """Yields the seconds that have passed, ten times a second, until the child ends."""
    # `wait` with a timeout sleeps between looks, and would notice the end up to 50 ms late.
    waiter = threading.Thread(target=child.wait, daemon=True)
    start = time.monotonic()
    waiter.start()
    while True:
        waiter.join(POLL_SECONDS)
        if not waiter.is_alive():
            return
        yield time.monotonic() - start


def family_of(child: Child) -> list["psutil.Process"]:
    """The child and its descendants. Ask while it lives: orphans cannot be traced back to it."""
    import psutil

    with contextlib.suppress(psutil.Error):
        process = psutil.Process(child.pid)
        return [process, *process.children(recursive=True)]
    return []


def end_all(processes: Sequence["psutil.Process"]) -> None:
    """Ask the processes to end, and kill those that do not."""
    import psutil

    def is_alive(process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with contextlib.suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + _SECONDS_TO_LEAVE
        while any(map(is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS / 10)


def run_process(
    command: Sequence[str],
    *,
    variables: Mapping[str, str],
    timeout: float | None,
    folder: Path | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run a child to its end with no input, and return what it printed."""
    # Files rather than pipes, which a worker that outlives the child would hold open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
        with started(command, variables=variables, folder=folder, **streams) as child:
            for seconds in while_running(child):
                stop_if_signalled()
                if timeout is not None and seconds > timeout:
                    raise ProbeError(f"stopped at the time limit of {timeout:g} s")
        return subprocess.CompletedProcess(command, child.returncode, _text(output), _text(errors))


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8", "replace").replace("\r\n", "\n")


def describe_exit(status: int) -> str:
    if status < 0:
        return f"killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exit status {status}"
