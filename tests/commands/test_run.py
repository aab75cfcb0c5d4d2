import json
import os
import re
import signal
import subprocess
import sys
import sysconfig
import textwrap

import pytest
from platforms import windows_lacks

import probe
from probe.cli import main

PRELUDE = """
import numpy as np
from sklearn.dummy import DummyRegressor as Model
from sklearn.model_selection import GridSearchCV, cross_val_score
X = y = np.arange(30.0).reshape(-1, 1)
grid = {"strategy": ["mean", "median"]}
"""
SEARCH = PRELUDE + "GridSearchCV(Model(), grid).fit(X, y)\n"

MIRROR = """
import atexit, os, sys
import beside
print(sys.argv, __name__, __file__, __spec__ and __spec__.name, sys.path[0], sorted(globals()))
print(beside.NAME, sys.stdin.read(), "numpy" in sys.modules, "PROBE" in "".join(os.environ))
print("é", file=sys.stderr)
atexit.register(print, "bye")
"""


def write(folder, name, text, encoding="utf-8"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(textwrap.dedent(text).encode(encoding))
    return name


def assert_as_plain_python(cli, folder, *words):
    plain = subprocess.run(
        [sys.executable, *words], cwd=folder, input="typed", capture_output=True, text=True
    )
    ours = cli("run", *words, input="typed")
    assert ours.stdout == plain.stdout
    assert ours.stderr.partition("split-probe: ")[0] == plain.stderr
    assert ours.returncode == (plain.returncode or 3)


@pytest.mark.parametrize(
    "ending",
    ["", "sys.exit(7)", "sys.exit('why')", "raise KeyError from OSError()", "def broken(:"],
)
def test_a_script_behaves_as_under_python(cli, tmp_path, ending):
    write(tmp_path, "a folder/beside.py", "NAME = 'beside'")
    script = write(tmp_path, "a folder/my script.py", MIRROR + ending)
    assert_as_plain_python(cli, tmp_path, script, "--save", "--s", "-m", "--", "a b")


def test_a_module_behaves_as_under_python(cli, tmp_path):
    write(tmp_path, "beside.py", "NAME = 'beside'")
    write(tmp_path, "tool/__main__.py", MIRROR + "1 / 0")
    assert_as_plain_python(cli, tmp_path, "-m", "tool", "--strict", "--", "x")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("print('é')\r\nprint(1)\r\n", "utf-8-sig"), ("# coding: latin-1\nprint('é')", "latin-1")],
)
def test_files_as_people_save_them(cli, tmp_path, text, encoding):
    assert_as_plain_python(cli, tmp_path, write(tmp_path, "saved.py", text, encoding))


def test_a_traceback_through_a_search_has_none_of_our_frames(cli, tmp_path):
    failing = "GridSearchCV(Model(), {'strategy': ['constant']}, error_score='raise').fit(X, y)"
    assert_as_plain_python(cli, tmp_path, write(tmp_path, "fails.py", PRELUDE + failing))


def test_report_files_and_workers(cli, tmp_path):
    script = PRELUDE + textwrap.dedent("""
        import os, probe
        class Mine(Model):
            pass
        os.chdir("..")
        with probe.record() as own:
            cross_val_score(GridSearchCV(Mine(), grid, cv=3), X, y, cv=2, n_jobs=2)
        print(len(own.runs))
    """)
    done = cli(
        "run", "--full", "--save", "saved", "--json", "out.json", write(tmp_path, "work.py", script)
    )
    assert (done.returncode, done.stdout) == (0, "3\n")
    assert "inner GridSearchCV at work.py:13, number 1 of 2: identical" in done.stderr
    assert "cv=3 became KFold because the estimator isn't a classifier" in done.stderr
    (result,) = json.loads((tmp_path / "out.json").read_text())["results"]
    assert [(run["depth"], run["fits"]) for run in result["runs"]] == [(0, 2), (1, 6), (1, 6)]
    saved = probe.load(tmp_path / "saved")
    assert [run.fingerprint for run in saved.runs] == [run["fingerprint"] for run in result["runs"]]


def test_a_script_that_is_itself_named_probe(cli, tmp_path):
    script = PRELUDE + "print('once')\nGridSearchCV(Model(), grid, n_jobs=2).fit(X, y)"
    done = cli("run", write(tmp_path, "probe.py", script))
    assert (done.returncode, done.stdout) == (0, "once\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "status", "words"),
    [
        ("raise SystemExit(9)", 9, "identical"),
        ("import os; os._exit(0)", 3, "without handing over"),
        ("import os; os.kill(os.getpid(), 9)", 137, "without handing over"),
        ("cross_val_score(Model(), X, y, cv=[([0, 1], [1, 2])])", 1, "train-test-overlap"),
    ],
)
def test_how_a_script_ends(cli, tmp_path, ending, status, words):
    done = cli("run", write(tmp_path, "ends.py", SEARCH + ending))
    assert done.returncode == status
    assert words in done.stderr


@pytest.mark.slow
@windows_lacks("way to send Ctrl-C to another console")
@pytest.mark.parametrize("send", ["killpg", "kill"])
def test_ctrl_c_during_a_fit(tmp_path, send):
    script = PRELUDE + textwrap.dedent("""
        import time
        class Slow(Model):
            def fit(self, X, y):
                if self.strategy == "median":
                    print("fitting", flush=True)
                    time.sleep(60)
                return super().fit(X, y)
        GridSearchCV(Slow(), grid).fit(X, y)
    """)
    command = [os.path.join(sysconfig.get_path("scripts"), "probe"), "run", "--save", "saved"]
    with subprocess.Popen(
        [*command, write(tmp_path, "slow.py", script)],
        cwd=tmp_path,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == "fitting\n"
        getattr(os, send)(process.pid, signal.SIGINT)
        report = process.communicate(timeout=40)[1]
    assert process.returncode == 130
    assert "did not finish" in " ".join(report.split())
    assert probe.load(tmp_path / "saved").runs[0].verdict == "unknown"


@pytest.mark.slow
@pytest.mark.parametrize(
    "tool", [["pytest", "-q"], ["coverage", "run"], ["pdb", "-c", "continue", "-c", "quit"]]
)
def test_under_other_tools(cli, tmp_path, tool):
    script = write(tmp_path, "test_it.py", SEARCH + "def test_nothing(): assert X.size")
    done = cli("run", "-m", *tool, script, input="")
    assert done.returncode == 0
    assert re.search(r"test_it.py:7\b.*  GridSearchCV", done.stderr)


@pytest.mark.parametrize("name", ["train.py", "book.ipynb"])
def test_a_program_with_no_command_is_pointed_to_run(name, capsys):
    assert main([name]) == 2
    assert f"probe run {name}" in capsys.readouterr().err


def notebook(*sources):
    cells = [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *cells]})


def test_a_notebook_with_magics(cli, tmp_path):
    cells = notebook(
        "%matplotlib inline\n!echo shell",
        PRELUDE,
        "%%time\ns = GridSearchCV(Model(), grid).fit(X, y)",
        "1 / 0",
        "print('never')",
    )
    done = cli("run", write(tmp_path, "book.ipynb", cells, "utf-8-sig"))
    assert done.returncode == 1
    assert "shell" in done.stdout
    assert "never" not in done.stdout
    assert "book.ipynb In[3]:2  GridSearchCV" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "name a script"),
        (["missing.py"], "no script or notebook at missing.py"),
        (["broken.ipynb"], "not a Jupyter notebook"),
        (["--save", "fine.py", "fine.py"], "already uses that file"),
        (["--save", "no/folder", "fine.py"], "missing or read-only"),
        (["--ignore", "not-repeatible", "fine.py"], "did you mean 'not-repeatable'"),
    ],
)
def test_wrong_calls_run_nothing(cli, tmp_path, words, cause):
    write(tmp_path, "broken.ipynb", "{")
    write(tmp_path, "fine.py", "print('ran')")
    done = cli("run", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
