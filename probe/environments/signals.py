"""What Ctrl-C, `kill` and a closed terminal mean to the `probe` process itself.

Normally each of them raises `Interrupted`, so that folders and child processes are cleared away.
While a user's program or several threads run, signals are held in a list instead, and whoever is
waiting reads that list.
"""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar

if sys.platform == "win32":  # It ends a process without telling it, so there is only Ctrl-C.
    TERMINATIONS: Sequence[int] = ()
else:
    TERMINATIONS: Sequence[int] = (signal.SIGTERM, signal.SIGHUP)
STOP_SIGNALS: Sequence[int] = (signal.SIGINT, *TERMINATIONS)

_held: ContextVar[list[int] | None] = ContextVar("held", default=None)


class Interrupted(KeyboardInterrupt):
    """A signal asked the whole command to stop."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextlib.contextmanager
def _handled_by(handler: Callable[[int], None], numbers: Sequence[int]) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                if signal.getsignal(number) is not signal.SIG_IGN:  # Ignored, as under nohup.
                    previous = signal.signal(number, lambda received, _: handler(received))
                    undo.callback(signal.signal, number, previous)
        yield


def termination_interrupts() -> contextlib.AbstractContextManager[None]:
    """Treat `kill` and a closed terminal like Ctrl-C, which lets `finally` blocks run."""
    raised = False

    def interrupt(number: int) -> None:
        nonlocal raised
        if not raised:  # `timeout` signals twice, and the second must not cut the cleaning short.
            raised = True
            raise Interrupted(number)

    return _handled_by(interrupt, TERMINATIONS)


@contextlib.contextmanager
def signals_held() -> Iterator[list[int]]:
    """Collect signals in a list rather than raise.

    Only the main thread receives signals. Another thread sees the list if it runs in a copy of
    this context.
    """
    if (outer := _held.get()) is not None:
        yield outer
        return
    received: list[int] = []
    token = _held.set(received)
    try:
        with _handled_by(received.append, STOP_SIGNALS):
            yield received
    finally:
        _held.reset(token)


def stop_if_signalled() -> None:
    """Raise for a signal that is being held. Every loop that waits calls this."""
    if received := _held.get():
        raise Interrupted(received[0])
