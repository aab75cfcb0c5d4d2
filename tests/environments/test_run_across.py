"""`probe run` in two environments that need no download: ours, and a twin with our packages."""

import json
import signal
import subprocess
import sys
import sysconfig

import pytest
from filelock import FileLock
from platforms import HANG_SECONDS, site_packages

import probe

SCRIPT = """
import os, sys
import numpy as np
from sklearn.model_selection import train_test_split
in_twin = sys.prefix.endswith("bare")
print("hello from the script")
train_test_split(np.arange(100), random_state={seed})
{then}
"""


@pytest.fixture
def both(bare):
    (site_packages(bare) / "ours.pth").write_text(sysconfig.get_path("purelib"))
    return ["--python", sys.executable, "--python", str(bare)]


@pytest.fixture
def across(both, cli, tmp_path):
    def run(*options, seed="0", then=""):
        (tmp_path / "script.py").write_text(SCRIPT.format(seed=seed, then=then))
        done = cli("run", *both, "--json", "-", *options, "script.py")
        return done, json.loads(done.stdout)["results"]

    return run


def test_same_folds_and_one_unusable_environment(across, tmp_path):
    done, results = across("--python", "missing", "--parallel", "--save", "run.probe")
    assert done.returncode == 2
    assert done.stderr.count("hello from the script") == 2
    assert "the same, index for index, in 2 of 3 environments" in done.stderr
    assert results[1]["comparison"]["outcome"] == "same"
    assert results[2]["error"] == "no interpreter or environment at missing"
    for number, result in enumerate(results[:2], 1):
        saved = probe.load(tmp_path / f"run-python{number}.probe")
        assert saved.runs[0].fingerprint == result["runs"][0]["fingerprint"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "seed", "outcome", "status", "runs"),
    [
        ((), "0", "same", 0, 2),
        ((), "None", "not repeatable", 0, 3),
        ((), "int(in_twin)", "changed", 1, 4),
        (("--no-controls",), "None", "differs", 1, 2),
    ],
)
def test_outcomes(across, tmp_path, options, seed, outcome, status, runs):
    done, results = across(*options, seed=seed, then="open('runs', 'a').write('x')")
    assert (results[1]["comparison"]["outcome"], done.returncode) == (outcome, status)
    assert ("changed" in done.stderr) == (outcome == "changed")
    assert (tmp_path / "runs").read_text() == "x" * runs


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [("sys.exit(7)", 7), ("os._exit(0)", 3)])
def test_a_script_that_ends_badly_in_one_is_no_pass(across, ending, status):
    done, _ = across(then=f"if in_twin: {ending}")
    assert done.returncode == status
    assert ("No verdict" if status == 3 else "The exit status changed") in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--parallel"]])
def test_ctrl_c_ends_the_whole_command(both, tmp_path, wait_for, options):
    (tmp_path / "script.py").write_text(
        "import os, time, filelock\n"
        "with filelock.FileLock(f'{os.getpid()}.lock'):\n"
        "    open(f'{os.getpid()}.started', 'w').close()\n"
        "    time.sleep(600)\n"
    )
    with subprocess.Popen(
        [sys.executable, "-m", "probe", "run", *both, *options, "script.py"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(lambda: len(list(tmp_path.glob("*.started"))) == 1 + len(options))
        process.send_signal(signal.SIGINT)
        assert process.wait(HANG_SECONDS) == 130
    started = list(tmp_path.glob("*.started"))
    assert len(started) == 1 + len(options)
    for mark in started:
        with FileLock(mark.with_suffix(".lock"), timeout=0):
            pass
