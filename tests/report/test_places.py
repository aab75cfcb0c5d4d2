import os
import pickle
import runpy
import subprocess
import sys
import zipfile

import pytest
from joblib import Parallel, delayed

import probe
from probe.report.source_lines import SourceLines
from probe.storage.reading import read_log
from probe.storage.writing import write_log

SCRIPT = """\
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score
def work():
    cross_val_score(DummyClassifier(), *load_iris(return_X_y=True), cv=2)  # mine
"""
LINE = SCRIPT.splitlines()[4]


def script_in(folder):
    folder.mkdir(exist_ok=True)
    (folder / "train.py").write_text(SCRIPT)
    return runpy.run_path(str(folder / "train.py"))["work"]


@pytest.fixture
def recording(tmp_path):
    work = script_in(tmp_path / "client")
    with probe.record() as recording:
        work()
    return recording


def test_a_live_recording_knows_its_lines_and_its_test(recording):
    (run,) = recording.runs
    assert run.location == "train.py:5"
    assert run.owner.test_name == "test_a_live_recording_knows_its_lines_and_its_test"
    assert SourceLines(recording.log).at(run.location) == LINE


def test_neither_folders_nor_lines_are_saved(recording, tmp_path):
    recording.save(tmp_path / "saved")
    manifest = zipfile.ZipFile(tmp_path / "saved").read("recording.json")
    assert b"train.py:5" in manifest
    assert b"client" not in manifest
    assert b"mine" not in manifest
    assert pickle.loads(pickle.dumps(recording)).log.files == {}


def test_a_saved_recording_quotes_only_the_very_same_file(recording, tmp_path, monkeypatch):
    recording.save(tmp_path / "saved")
    log = read_log(tmp_path / "saved")
    assert SourceLines(log).at("train.py:5") is None
    monkeypatch.chdir(tmp_path / "client")
    assert SourceLines(log).at("train.py:5") == LINE
    (tmp_path / "client" / "train.py").write_text("# A new first line.\n" + SCRIPT)
    assert SourceLines(log).at("train.py:5") is None


def test_only_our_own_handover_may_name_a_file(recording, tmp_path):
    write_log(recording.log, tmp_path / "handover", portable=False)
    assert SourceLines(read_log(tmp_path / "handover", portable=False)).at("train.py:5") == LINE
    assert SourceLines(read_log(tmp_path / "handover")).at("train.py:5") is None


def test_two_files_of_one_name_are_not_mixed_up(tmp_path):
    works = [script_in(tmp_path / name) for name in "ab"]
    with probe.record() as recording:
        for work in works:
            work()
    assert SourceLines(recording.log).at("train.py:5") is None


@pytest.mark.slow
def test_a_function_that_ran_in_a_worker_has_its_real_file(tmp_path):
    work = script_in(tmp_path)
    with probe.record() as recording:
        Parallel(2)(delayed(work)() for _ in range(2))
    assert {run.location for run in recording.runs} == {"train.py:5"}
    assert os.path.samefile(recording.log.files["train.py:5"], tmp_path / "train.py")


@pytest.mark.slow
def test_a_cell_of_a_running_ipython_is_named_by_its_number(tmp_path):
    cells = [
        "import probe, joblib\nfrom probe.report.source_lines import SourceLines",
        SCRIPT,
        "with probe.record() as here: work()",
        "with probe.record() as away: joblib.Parallel(2)([joblib.delayed(work)()])",
        "for r in here, away: print(r.runs[0].location, SourceLines(r.log).at(r.runs[0].location))",
    ]
    program = (
        "from IPython import InteractiveShell\n"
        f"for cell in {cells!r}: InteractiveShell.instance().run_cell(cell, store_history=True)"
    )
    env = {**os.environ, "IPYTHONDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=env)
    assert done.stdout.splitlines()[-2:] == [f"In[2]:5 {LINE}"] * 2
