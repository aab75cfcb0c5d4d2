import os
import sys
import sysconfig
from pathlib import Path

import pytest
from platforms import PYTHON, SCRIPTS, site_packages, windows_lacks

from probe.environments.interpreter import BOOT, Environment, default_environment, from_path
from probe.errors import ProbeError


def test_a_folder_or_its_interpreter_name_the_same_environment(bare):
    assert from_path(bare).python == from_path(bare / PYTHON).python == bare / PYTHON
    assert site_packages(bare) in from_path(bare).search_paths()


def test_an_interpreter_needs_no_extension(bare):
    assert from_path(bare / SCRIPTS / "python").python == bare / PYTHON


def test_probe_is_imported_from_beside_the_users_script(bare, monkeypatch):
    """As for a script in the top folder of a clone, run where probe is not installed."""
    monkeypatch.setenv("SPLIT_PROBE_USER_FOLDER", str(BOOT.parents[2]))
    with pytest.raises(ProbeError, match=r"No module named 'probe\.no_such_experiment'"):
        from_path(bare).call("no_such_experiment")


def test_an_environment_that_shares_our_binary_is_not_our_own(bare):
    assert from_path(sys.executable).is_own
    assert not from_path(bare).is_own


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "no interpreter or environment at"),
        (".", "holds no interpreter"),
        ("notes.txt", r"cannot run .*notes\.txt: \w"),
        pytest.param("quiet", "not a Python interpreter", marks=windows_lacks("#! scripts")),
        pytest.param("crashing", "killed by signal 9", marks=windows_lacks("#! scripts")),
    ],
)
def test_unusable_paths(tmp_path, name, message):
    (tmp_path / "notes.txt").touch()
    for script, body in {"quiet": "", "crashing": "kill -9 $$"}.items():
        (tmp_path / script).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / script).chmod(0o755)
    with pytest.raises(ProbeError, match=message):
        from_path(tmp_path / name).search_paths()


def test_a_failed_call_names_its_exception(bare):
    with pytest.raises(ProbeError, match=r"^ModuleNotFoundError: .*no_such_experiment"):
        from_path(bare).call("no_such_experiment")


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_active_environment_is_the_default_only_with_sklearn(bare, monkeypatch, variable):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv(variable, str(bare))
    assert default_environment().is_own
    (site_packages(bare) / "sklearn").mkdir()
    assert default_environment() == Environment(bare / PYTHON, "the active environment (bare)")


def test_our_packages_do_not_leak_but_the_users_modules_arrive(
    bare, tmp_path, monkeypatch, evaluate
):
    (tmp_path / "mine.py").touch()
    monkeypatch.setenv("PYTHONPATH", f"{sysconfig.get_path('purelib')}{os.pathsep}{tmp_path}")
    code = "from importlib.util import find_spec as f; print(bool(f('rich')), bool(f('mine')))"
    assert evaluate(from_path(bare), code) == "False True"


def test_pythonpath_cannot_hide_a_chosen_release(bare, tmp_path, monkeypatch):
    (tmp_path / "sklearn").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert tmp_path in from_path(bare).search_paths()
    assert tmp_path not in Environment(bare / PYTHON, "1.5.2", built=True).search_paths()


def test_nothing_is_written_to_the_users_environment(bare, monkeypatch, evaluate):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    (site_packages(bare) / "theirs.py").touch()
    evaluate(from_path(bare), "import theirs")
    assert not list(bare.rglob("*.pyc"))


@pytest.mark.parametrize(
    ("ours", "theirs"), [("module://matplotlib_inline.backend_inline", "agg"), ("svg", "svg")]
)
def test_jupyters_plotting_backend_stays_behind(bare, monkeypatch, ours, theirs):
    monkeypatch.setenv("MPLBACKEND", ours)
    assert from_path(bare).variables()["MPLBACKEND"] == theirs


def test_a_scripts_own_python_commands_stay_in_the_environment(bare, evaluate):
    found = evaluate(from_path(bare), "import shutil; print(shutil.which('python'))")
    assert Path(found) == bare / PYTHON


@pytest.mark.parametrize("is_conda", [True, False])
def test_conda_for_windows_finds_its_libraries_without_being_activated(tmp_path, is_conda):
    base, made_from_it = tmp_path / "base", tmp_path / "made from it"
    (base / ("conda-meta" if is_conda else "Lib")).mkdir(parents=True)
    made_from_it.mkdir()
    (made_from_it / "pyvenv.cfg").write_text(f"home = {base}\n", "utf-8")
    for python in (base / "python.exe", made_from_it / "Scripts/python.exe"):
        search_path = Environment(python, "conda").variables()["PATH"].split(os.pathsep)
        assert (str(base / "Library/bin") in search_path) == is_conda
