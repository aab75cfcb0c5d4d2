"""What differs between Windows and other systems, for tests that run on both."""

import os
import subprocess
import sys

import pytest

WINDOWS = sys.platform == "win32"
SCRIPTS = "Scripts" if WINDOWS else "bin"
PYTHON = os.path.join(SCRIPTS, "python.exe" if WINDOWS else "python")
# A limit on a wait is only there to end a hang. Under Wine on a busy computer, merely importing
# scikit-learn has taken half a minute. Stay below the 600 s that the tests' programs sleep for.
HANG_SECONDS = 300


def windows_lacks(what):
    """Skips a test on Windows. Use it only for what the system itself does not have."""
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {what}")


def site_packages(environment):
    return next(environment.glob("Lib/site-packages" if WINDOWS else "lib/*/site-packages"))


def _usual_signals():
    import signal

    for number in (signal.SIGINT, signal.SIGHUP):  # A background job starts out ignoring them.
        signal.signal(number, signal.SIG_DFL)


# Options of `subprocess`, and a statement for the process that they start. With the options, the
# statement sends Ctrl-C to that process and its relatives, as a keyboard would, but not to pytest.
if WINDOWS:
    OWN_CONSOLE = {"creationflags": subprocess.CREATE_NO_WINDOW}
    PRESS_CTRL_C = "import os, signal; os.kill(0, signal.CTRL_C_EVENT)"
else:
    OWN_CONSOLE = {"start_new_session": True, "preexec_fn": _usual_signals}
    PRESS_CTRL_C = "import os, signal; os.killpg(0, signal.SIGINT)"
# In short sleeps, since a long one misses a signal that arrives just as it begins.
AWAIT_CTRL_C = "import time; [time.sleep(0.1) for _ in range(6000)]"
