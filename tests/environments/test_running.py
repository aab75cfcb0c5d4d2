import os
import signal
import subprocess
import sys
import threading

import pytest
from filelock import FileLock
from platforms import HANG_SECONDS, OWN_CONSOLE, windows_lacks

from probe.environments.processes import run_process, started
from probe.environments.selection import choose, run_each
from probe.errors import ProbeError

# The grandchild holds a lock while it lives, which a zombie that nobody reaps does not.
GRANDCHILD = """
import filelock, sys, time
with filelock.FileLock(sys.argv[1] + ".lock"):
    open(sys.argv[1] + ".started", "w").close()
    time.sleep(600)
"""
CHILD = f"""
import os, subprocess, sys, time
subprocess.Popen([sys.executable, "-c", {GRANDCHILD!r}, sys.argv[1]])
while not os.path.exists(sys.argv[1] + ".started"):
    time.sleep(0.01)
print("started")
time.sleep(float(sys.argv[2]))
"""


def assert_grandchild_ends(name):
    assert name.with_suffix(".started").exists()
    with FileLock(name.with_suffix(".lock"), timeout=HANG_SECONDS):
        pass


def test_the_time_limit_is_kept():
    with pytest.raises(ProbeError, match=r"time limit of 0\.2 s"):
        run_process([sys.executable, "-c", "while True: 0"], variables=os.environ, timeout=0.2)


def test_a_child_that_outlasts_its_block_ends_with_all_that_it_started(tmp_path, wait_for):
    command = [sys.executable, "-c", CHILD, str(tmp_path / "worker"), "600"]
    with started(command, variables=os.environ, foreground=True):
        wait_for((tmp_path / "worker.started").exists)
    assert_grandchild_ends(tmp_path / "worker")


def test_a_worker_left_behind_does_not_hold_up_the_answer(tmp_path):
    command = [sys.executable, "-c", CHILD, str(tmp_path / "worker"), "0"]
    assert run_process(command, variables=os.environ, timeout=HANG_SECONDS).stdout == "started\n"
    assert_grandchild_ends(tmp_path / "worker")


@pytest.mark.parametrize(
    ("name", "parallel"),
    [
        ("SIGINT", True),
        pytest.param("SIGTERM", True, marks=windows_lacks("SIGTERM that a process can handle")),
        pytest.param("SIGHUP", False, marks=windows_lacks("SIGHUP")),
    ],
)
def test_signals_end_every_tree(bare, tmp_path, name, parallel):
    driver = f"""
import glob, os, signal, sys, threading, time
from probe.environments.processes import run_process
from probe.environments.selection import choose, run_each
from probe.environments.signals import termination_interrupts
def work(environment):
    command = [sys.executable, "-c", {CHILD!r}, str(environment.is_own), "600"]
    run_process(command, variables=os.environ, timeout=None)
def send():
    while len(glob.glob("*.started")) < 1 + {parallel}:
        time.sleep(0.01)
    signal.raise_signal(signal.{name})
threading.Thread(target=send, daemon=True).start()
with termination_interrupts():
    run_each(choose(sys.argv[1:]), work, parallel={parallel})
"""
    command = [sys.executable, "-c", driver, sys.executable, bare]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, timeout=HANG_SECONDS, **OWN_CONSOLE
    )
    assert f"Interrupted: {signal.Signals[name]:d}".encode() in done.stderr
    for worker in ["True", "False"][: 1 + parallel]:
        assert_grandchild_ends(tmp_path / worker)


@pytest.mark.parametrize("parallel", [False, True])
def test_one_failure_hides_no_other_outcome(bare, parallel):
    done = []
    choices = choose(["no-such-python", bare, sys.executable])
    outcomes = run_each(choices, lambda e: 1 / e.is_own, parallel=parallel, on_done=done.append)
    assert [(outcome.value, outcome.error) for outcome in outcomes] == [
        (None, "no interpreter or environment at no-such-python"),
        (None, "ZeroDivisionError: division by zero"),
        (1, None),
    ]
    assert set(done) == set(outcomes)


def test_work_overlaps_only_when_asked_to(bare):
    choices, both = choose([bare, sys.executable]), threading.Barrier(2, timeout=HANG_SECONDS)
    assert {o.value for o in run_each(choices, lambda _: both.wait(), parallel=True)} == {0, 1}
    in_turn = run_each(choices, lambda _: threading.get_ident(), parallel=False)
    assert {outcome.value for outcome in in_turn} == {threading.get_ident()}


@pytest.mark.parametrize(
    ("spec", "package", "message"),
    [
        (None, "pandas", "--with needs --sklearn"),
        ("1.5", "--no-deps", "one requirement"),
        ("1.5", "Scikit_Learn==1.2", "with --sklearn, not --with"),
    ],
)
def test_bad_extra_packages(spec, package, message):
    with pytest.raises(ProbeError, match=message):
        choose([], spec, [package])
