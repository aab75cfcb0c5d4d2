"""A program that is stopped, or cannot write, loses nothing silently and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest
from platforms import AWAIT_CTRL_C, HANG_SECONDS, OWN_CONSOLE, PRESS_CTRL_C, windows_lacks

import probe
from probe.storage.reading import read_log

SEARCH = """
import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV
X = y = np.arange(30.0).reshape(-1, 1)
GridSearchCV(DummyRegressor(), {{"strategy": ["mean", "median"]}}, n_jobs={jobs}).fit(X, y)
"""
READY = "print('ready', flush=True)\n"
STAYS = "signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)"
SAVES_SLOWLY = "move = os.replace; os.replace = lambda *a: (time.sleep(7), move(*a)); raise"
needs_signals = windows_lacks("SIGTERM or SIGHUP that a process can handle")


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"


@pytest.fixture
def start(tmp_path, temporary):
    """Starts `probe run --save saved` on a script."""
    running = []

    def run(script, *options, **overrides):
        (tmp_path / "script.py").write_text(
            "import os, signal, sys, time\n" + textwrap.dedent(script)
        )
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [sys.executable, "-m", "probe", "run", "--save", "saved", *options, "script.py"],
            cwd=tmp_path,
            env={**os.environ, "TMPDIR": str(temporary)},
            text=True,
            **{**pipes, **OWN_CONSOLE, **overrides},
        )
        running.append(process)
        return process

    yield run
    for process in running:
        with process:
            process.kill()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def writer_is_alive(mark):
    """`mark` is named for a process. Windows soon gives that number to a younger one."""
    try:
        return psutil.Process(int(mark.stem)).create_time() <= mark.stat().st_mtime
    except psutil.Error:
        return False


@needs_signals
@pytest.mark.parametrize(
    ("name", "send"),
    [("SIGTERM", "kill"), pytest.param("SIGHUP", "killpg", marks=pytest.mark.slow)],
)
def test_a_signal_keeps_the_recording_and_leaves_nothing(start, tmp_path, temporary, name, send):
    helper = "import subprocess; subprocess.Popen(['sleep', '600'])\n"
    process = start(SEARCH.format(jobs=2) + helper + READY + "input()")
    assert process.stdout.readline() == "ready\n"
    family = psutil.Process(process.pid).children(recursive=True)
    assert len(family) >= 4
    getattr(os, send)(process.pid, signal.Signals[name])
    assert process.wait(HANG_SECONDS) == 128 + signal.Signals[name]
    assert [run.verdict for run in probe.load(tmp_path / "saved").runs] == ["identical"]
    assert read_log(tmp_path / "saved").crash == name
    process.communicate(timeout=HANG_SECONDS)
    assert not any(map(is_alive, family))
    assert not any(temporary.iterdir())


@needs_signals
def test_no_finally_block_runs_and_none_can_swallow_the_signal(start):
    process = start(f"try:\n    {READY}    time.sleep(600)\nfinally:\n    print('finally')")
    assert process.stdout.readline() == "ready\n"
    process.terminate()
    assert (process.communicate(timeout=HANG_SECONDS)[0], process.returncode) == ("", 143)


@needs_signals
@pytest.mark.parametrize("seconds", [0, pytest.param(7, marks=pytest.mark.slow)])
def test_a_program_with_its_own_handler_decides_and_is_not_hurried(start, tmp_path, seconds):
    process = start(f"""
        def handler(*args):
            if callable(previous):
                previous(*args)
            time.sleep({seconds})
            sys.exit(9)
        previous = signal.signal(signal.SIGTERM, handler)
        {READY}
        time.sleep(600)
    """)
    assert process.stdout.readline() == "ready\n"
    process.terminate()
    assert process.wait(HANG_SECONDS) == 9
    assert read_log(tmp_path / "saved").crash is None


@needs_signals
@pytest.mark.slow
@pytest.mark.parametrize(
    "endless",  # The first call releases the interpreter's lock, and the second holds it.
    ["hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)", "any(itertools.repeat(0))"],
)
def test_a_signal_in_compiled_code_keeps_the_recording(start, temporary, wait_for, endless):
    process = start(f"import hashlib, itertools\n{SEARCH.format(jobs=1)}{READY}{endless}")
    assert process.stdout.readline() == "ready\n"
    (program,) = psutil.Process(process.pid).children()
    used = program.cpu_times().user
    wait_for(lambda: program.cpu_times().user > used + 0.1)
    process.terminate()
    process.communicate(timeout=HANG_SECONDS)
    assert process.returncode == 143
    assert probe.load(temporary.parent / "saved").runs[0].verdict == "identical"
    assert not is_alive(program) and not any(temporary.iterdir())


@needs_signals
def test_under_nohup_a_hangup_is_ignored(start):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    process = start(READY + "print(input())", preexec_fn=nohup)
    assert process.stdout.readline() == "ready\n"
    os.killpg(process.pid, signal.SIGHUP)
    assert process.communicate("still here\n", timeout=HANG_SECONDS)[0] == "still here\n"


@needs_signals
def test_a_closed_terminal_costs_no_file(start, tmp_path):
    keyboard, screen = os.openpty()
    process = start(READY + "time.sleep(600)", "--json", "out.json", stderr=screen)
    assert process.stdout.readline() == "ready\n"
    os.close(screen)
    os.close(keyboard)
    os.killpg(process.pid, signal.SIGHUP)
    assert process.wait(HANG_SECONDS) == 129
    assert (tmp_path / "saved").exists() and (tmp_path / "out.json").exists()


@windows_lacks("fork")
def test_a_forked_worker_dies_of_sigterm_as_usual(start):
    script = """
        if os.fork() == 0:
            print(signal.getsignal(signal.SIGTERM) is signal.SIG_DFL, flush=True)
            os.kill(os.getpid(), signal.SIGTERM)
        print(os.wait()[1])
    """
    assert start(script).communicate(timeout=HANG_SECONDS)[0] == "True\n15\n"


def test_ctrl_c_keeps_the_recording(start, tmp_path, temporary):
    process = start(SEARCH.format(jobs=1) + f"{PRESS_CTRL_C}\n{AWAIT_CTRL_C}")
    process.communicate(timeout=HANG_SECONDS)
    assert process.returncode == 130
    assert [run.verdict for run in probe.load(tmp_path / "saved").runs] == ["identical"]
    assert not any(temporary.iterdir())


@pytest.mark.parametrize(
    "then", ["raise", *(pytest.param(t, marks=pytest.mark.slow) for t in (STAYS, SAVES_SLOWLY))]
)
def test_ctrl_c_ends_programs_that_run_side_by_side(start, bare, tmp_path, temporary, then):
    script = f"""
        import glob
        try:
            open(f"{{os.getpid()}}.started", "w").close()
            while len(glob.glob("*.started")) < 2:
                time.sleep(0.01)
            if sys.prefix.endswith("bare"):
                {PRESS_CTRL_C}
            {AWAIT_CTRL_C}
        except KeyboardInterrupt:
            {then}
    """
    process = start(script, "--parallel", "--python", sys.executable, "--python", bare)
    assert process.communicate(timeout=HANG_SECONDS)[1].endswith("probe: interrupted\n")
    assert process.returncode == 130
    assert len(list(tmp_path.glob("saved-*"))) == (0 if then == STAYS else 2)
    assert not any(map(writer_is_alive, tmp_path.glob("*.started")))
    assert not any(temporary.iterdir())


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        pytest.param(
            "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))",
            2,
            "its recording could not be written to {temporary}: File too large",
            marks=windows_lacks("limit on the size of a process's files"),
            id="no room",
        ),
        pytest.param(
            "import glob, shutil; shutil.rmtree(*glob.glob(os.environ['TMPDIR'] + '/split-*'))",
            2,
            "its recording could not be written to {temporary}: the folder is full or was emptied",
            id="emptied",
        ),
        pytest.param("os._exit(0)", 3, "without handing over", id="never tried"),
    ],
)
def test_a_failed_write_is_told_from_a_sudden_exit(start, temporary, script, status, said):
    process = start(script)
    (line,) = process.communicate(timeout=HANG_SECONDS)[1].splitlines()
    assert said.format(temporary=temporary) in line
    assert process.returncode == status
