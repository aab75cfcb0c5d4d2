"""Published releases, installed in the user's cache with the Pythons that they need."""

import json
import subprocess
from pathlib import Path

import pytest

from probe.environments.releases import parse_spec
from probe.environments.selection import choose

pytestmark = pytest.mark.releases

REPOSITORY = Path(__file__).parents[2]
DATA = """
import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import *
X, y, model = np.arange(400.0).reshape(200, 2), np.arange(200) % 3 // 2, DummyClassifier()
"""


def environment_of(version, *extras):
    return choose([], version, extras)[0].prepare()


@pytest.fixture
def run(cli, tmp_path):
    def run_script(code, *options):
        (tmp_path / "script.py").write_text(DATA + code)
        done = cli("run", "--json", "out.json", *options, "script.py")
        return done, json.loads((tmp_path / "out.json").read_text())["results"]

    return run_script


@pytest.mark.parametrize("version", parse_spec("0.18.0,0.18.1,minors"))
def test_the_recorder_agrees_with_the_spy(version, tmp_path):
    environment = environment_of(version)
    command = [environment.python, REPOSITORY / "tests/support/spy_check.py", REPOSITORY]
    done = subprocess.run(
        command, env=environment.variables(), cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_only_the_first_release_gave_candidates_their_own_folds(cli):
    done = cli("--sklearn", "all", "--json", "-")
    answers = [result["answer"] for result in json.loads(done.stdout)["results"]]
    assert len(answers) >= len(parse_spec("all"))
    assert answers == ["no"] + ["yes"] * (len(answers) - 1)


@pytest.mark.parametrize("version", ["0.18.2", "0.24.2", "1.10.0"])
def test_workers_are_recorded_in_a_foreign_environment_and_nothing_leaks(run, version):
    folder = environment_of(version).python.parent.parent
    before = set(folder.rglob("*"))
    code = """
import importlib.util, os
parent = os.getpid()
def score(estimator, X, y):
    assert os.getpid() != parent
    assert not any(map(importlib.util.find_spec, ["probe", "rich", "uv", "hypothesis"]))
    return 1.0
grid = {"strategy": ["prior", "uniform"]}
GridSearchCV(model, grid, scoring=score, cv=3, n_jobs=2, error_score="raise").fit(X, y)
"""
    done, (result,) = run(code, "--python", folder)
    assert done.returncode == 0, done.stderr
    assert result["environment"]["sklearn"] == version
    assert [(r["verdict"], r["fits"]) for r in result["runs"]] == [("identical", 6)]
    assert set(folder.rglob("*")) == before


def causes(results):
    return [[change["cause"] for change in r["comparison"]["changes"]] for r in results[1:]]


def test_group_folds_follow_numpy_not_scikit_learn(run, evaluate):
    # Whether NumPy's sort breaks these ties differently depends on the processor.
    ties = "import numpy; print(numpy.argsort(numpy.full(100, 2)).tolist())"
    orders = {evaluate(environment_of(version), ties) for version in ("1.3.2", "1.4.0")}
    code = "cross_val_score(model, X, y, groups=np.arange(200) // 2, cv=GroupKFold(5))"
    _, results = run(code, "--sklearn", "1.3.2,1.4.0")
    assert causes(results) == [["NumPy"] if len(orders) == 2 else []]


def test_stratified_folds_changed_twice(run):
    code = "cross_val_score(model, X, y, cv=StratifiedKFold(3, shuffle=True, random_state=0))"
    done, results = run(code, "--sklearn", "0.20.2..0.22.0", "--parallel")
    assert done.returncode == 1
    assert causes(results) == [[], ["scikit-learn"], [], [], [], [], ["scikit-learn"]]
    assert "0.20.4 to 0.21.3" in done.stderr


def test_an_unseeded_script_is_not_repeatable_rather_than_changed(run):
    done, results = run(
        "cross_val_score(model, X, y, cv=KFold(3, shuffle=True))", "--sklearn", "1.3,1.4"
    )
    assert results[1]["comparison"]["outcome"] == "not repeatable"
    assert "changed" not in done.stderr


def test_with_moves_to_a_python_that_the_package_supports(evaluate):
    environment = environment_of("1.5.2", "numpy==2.1.3", "pandas")
    assert (
        evaluate(environment, "import sklearn, pandas, numpy; print(numpy.__version__)") == "2.1.3"
    )
