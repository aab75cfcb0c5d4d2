"""Runs a user's program in any environment, under the recorder or the tracer."""

import contextlib
import os
import re
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from probe.environments.interpreter import Environment
from probe.environments.processes import Child, end_all, family_of, started, while_running
from probe.environments.signals import signals_held
from probe.errors import ProbeError
from probe.remote.handover import NUDGE, Handover

# A SIGINT that did not come from the keyboard may have reached the program too, or only us. It is
# passed on after this long, by when a program that had it already has ended.
_SECONDS_BEFORE_REPEATING_CTRL_C = 2
# How long a program gets to stop after a signal, before it is killed. That is half the time that
# `docker stop` allows, which leaves the rest for saving and for the report.
_SECONDS_OF_GRACE = 5
# Most compiled calls return within this long, and then the program can save without being nudged.
_SECONDS_BEFORE_NUDGING = 2


def _advice_for_command(words: Sequence[str]) -> str:
    """People often type the command that they would run without the probe."""
    name, rest = words[0], words[1:]
    if re.fullmatch(r"(py|python[\d.]*)(\.exe)?", name):
        return f". Leave `{name}` out" + (f", and write only `{' '.join(rest)}`" if rest else "")
    if not name.isidentifier():
        return ""
    plugin = ", or use `pytest --probe` to fail the tests that leak" if name == "pytest" else ""
    return f". If it is a module, write `-m {name}`{plugin}"


def check_program(words: Sequence[str]) -> None:
    """Refuse what cannot run before any environment is built for it."""
    if not words or list(words) == ["-m"]:
        raise ProbeError("name a script, a notebook, or a module after -m")
    if words[0] == "-m":
        return
    if not os.path.exists(words[0]):
        raise ProbeError(f"no script or notebook at {words[0]}{_advice_for_command(words)}")
    if words[0].lower().endswith(".ipynb"):
        from probe.remote.cells import read_cells

        read_cells(words[0])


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
    It decides what a signal means, and we stay to report what it had done.
    """
    first_folder = os.getcwd() if words[0] == "-m" else os.path.dirname(os.path.realpath(words[0]))
    variables = environment.variables() | {"SPLIT_PROBE_USER_FOLDER": first_folder}
    with tempfile.TemporaryDirectory(prefix="split-probe-", ignore_cleanup_errors=True) as folder:
        result = Path(folder, "result")
        handover = Handover(str(result))
        handover.prepare()
        command = environment.command(observer, str(result), *words)
        with (
            signals_held() as signals,
            started(command, variables=variables, foreground=True, **streams) as child,
        ):
            meanwhile()
            _attend(child, signals, handover)
        if signals:
            _silence_closed_terminal()
        status = child.returncode if child.returncode >= 0 else 128 - child.returncode
        if failure := handover.failure():
            raise ProbeError(
                f"the program ended with status {status}, but its recording could not be written "
                f"to {tempfile.gettempdir()}: {failure}. TMPDIR chooses that folder."
            )
        yield status, result if result.exists() else None


def _attend(child: Child, signals: list[int], handover: Handover) -> None:
    """Wait for the program, and pass on each signal that is added to `signals` meanwhile."""
    # Of programs that run side by side, none has the keyboard or shows what it is waiting for.
    unattended = threading.current_thread() is not threading.main_thread()
    family = []
    passed_on = 0
    repeat_ctrl_c_at = nudge_at = give_up_at = float("inf")
    for now in while_running(child):
        for number in signals[passed_on:]:
            passed_on += 1
            if number != signal.SIGINT:
                family += family_of(child)
                child.send_signal(number)
            elif not _terminal_sends_ctrl_c():
                repeat_ctrl_c_at = min(repeat_ctrl_c_at, now + _SECONDS_BEFORE_REPEATING_CTRL_C)
        if now >= repeat_ctrl_c_at:
            repeat_ctrl_c_at = float("inf")
            child.send_signal(signal.SIGINT)
        if handover.signal_is_waiting():
            nudge_at = min(nudge_at, now + _SECONDS_BEFORE_NUDGING)
            if now >= nudge_at:
                nudge_at = float("inf")
                child.send_signal(NUDGE)
        if handover.signal_is_waiting() or (unattended and signals):
            give_up_at = min(give_up_at, now + _SECONDS_OF_GRACE)
            if now >= give_up_at and not handover.is_writing():
                family += family_of(child)
                child.kill()
    if family:
        end_all(family)


def _terminal_sends_ctrl_c() -> bool:
    """Whether a Ctrl-C that reached us has reached the program too."""
    if sys.platform == "win32":
        return True  # A console tells every process that is attached to it.
    with contextlib.suppress(OSError), open("/dev/tty") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _silence_closed_terminal() -> None:
    """Printing to a closed terminal fails, and must not keep the report's files from being made."""
    for descriptor in (1, 2):
        try:
            os.write(descriptor, b"")
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
