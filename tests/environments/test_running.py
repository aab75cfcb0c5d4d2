import os
import signal
import subprocess
import sys
import threading

import pytest
from filelock import FileLock

from probe.environments.processes import run_process
from probe.environments.selection import choose, run_each
from probe.errors import ProbeError

# The grandchild holds a lock while it lives, which a zombie that nobody reaps does not.
PARENT = """
import fcntl, os, sys, time
lock = open(sys.argv[1], "w")
fcntl.flock(lock, fcntl.LOCK_EX)
if os.fork() == 0:
    open(sys.argv[1] + ".started", "w").close()
    time.sleep(600)
print("forked")
time.sleep(float(sys.argv[2]))
"""


def assert_grandchild_ends(lock):
    with FileLock(lock, timeout=60):
        pass


def test_the_time_limit_ends_the_whole_tree(tmp_path):
    command = [sys.executable, "-S", "-c", PARENT, str(tmp_path / "lock"), "600"]
    with pytest.raises(ProbeError, match=r"time limit of 0\.5 s"):
        run_process(command, variables=os.environ, timeout=0.5)
    assert_grandchild_ends(tmp_path / "lock")


def test_a_worker_left_behind_does_not_hold_up_the_answer(tmp_path):
    command = [sys.executable, "-S", "-c", PARENT, str(tmp_path / "lock"), "0"]
    assert run_process(command, variables=os.environ, timeout=60).stdout == "forked\n"
    assert_grandchild_ends(tmp_path / "lock")


@pytest.mark.parametrize(
    ("number", "parallel"), [(signal.SIGINT, True), (signal.SIGTERM, True), (signal.SIGHUP, False)]
)
def test_signals_end_every_tree(bare, tmp_path, wait_for, number, parallel):
    driver = f"""
import os, signal, sys
from probe.environments.processes import run_process
from probe.environments.selection import choose, run_each
signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs start out ignoring it.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
def work(environment):
    command = [sys.executable, "-c", {PARENT!r}, environment.python.name + ".lock", "600"]
    run_process(command, variables=os.environ, timeout=None)
run_each(choose(sys.argv[1:]), work, parallel={parallel})
"""
    names = ["python", "python3"]
    command = [sys.executable, "-c", driver, *(bare / "bin" / name for name in names)]
    started = names if parallel else names[:1]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: len(list(tmp_path.glob("*.started"))) == len(started))
        process.send_signal(number)
        assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
    for name in started:
        assert_grandchild_ends(tmp_path / f"{name}.lock")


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
    choices, both = choose([bare, sys.executable]), threading.Barrier(2, timeout=60)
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
