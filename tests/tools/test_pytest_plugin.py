"""`pytest --probe`, run on small test suites, and `assert_no_findings`."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler

import probe

SUITE = """
import unittest
import numpy as np, pytest
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler

X, y = np.random.default_rng(0).normal(size=(40, 6)), np.random.default_rng(1).normal(size=40)

@pytest.fixture
def selected():
    return SelectKBest(f_regression, k=2).fit_transform(X, y)

def test_leak(selected):
    cross_val_score(Ridge(), selected, y)

def test_clean(probe_recording):
    cross_val_score(Ridge(), X, y)
    assert [run.name for run in probe_recording.runs] == ["cross_val_score"]

def test_warning():
    cross_val_score(Ridge(), StandardScaler().fit_transform(X), y)

@pytest.mark.probe_ignore("fitted-on-test-labels")
def test_marked(selected):
    cross_val_score(Ridge(), selected, y)

@pytest.mark.probe_ignore("fitted-on-test-rows")
def test_marked_otherwise(selected):
    cross_val_score(Ridge(), selected, y)

@pytest.mark.probe_ignore("fitted-on-labels")
def test_misspelt():
    pass

def test_own_failure(selected):
    cross_val_score(Ridge(), selected, y)
    assert 1 == 2

def test_frame():
    import pandas as pd
    visits = pd.DataFrame(X).assign(patient=np.arange(40) % 8)
    cross_val_score(Ridge(), visits.drop(columns="patient"), y)

class TestOld(unittest.TestCase):
    def test_unittest(self):
        cross_val_score(Ridge(), SelectKBest(f_regression, k=2).fit_transform(X, y), y)
"""
FAILING = {"leak", "marked_otherwise", "misspelt", "own_failure", "unittest"}


@pytest.fixture
def run_pytest(tmp_path):
    def run(*words, suite=SUITE, table=""):
        (tmp_path / "test_it.py").write_text(suite)
        (tmp_path / "pyproject.toml").write_text(
            f"[tool.pytest.ini_options]\n[tool.probe]\n{table}"
        )
        command = [sys.executable, "-m", "pytest", "-p", "pytest_split_probe", "--strict-markers"]
        done = subprocess.run(
            [*command, "--junitxml=junit.xml", *words], cwd=tmp_path, capture_output=True, text=True
        )
        junit = tmp_path / "junit.xml"
        cases = ElementTree.parse(junit).iter("testcase") if junit.exists() else ()
        done.failures = {
            case.get("name").removeprefix("test_"): failure.text
            for case in cases
            for failure in [*case.iter("failure"), *case.iter("error")]
        }
        return done

    return run


@pytest.mark.parametrize("words", [[], pytest.param(["-n", "2"], marks=pytest.mark.slow)])
def test_errors_fail_their_tests_and_warnings_are_listed(run_pytest, words):
    done = run_pytest("--probe", *words)
    assert (done.returncode, set(done.failures)) == (1, FAILING)
    assert "error[fitted-on-test-labels]" in done.failures["leak"]
    assert "return SelectKBest(f_regression, k=2)" in done.failures["leak"]
    assert "traceback" not in done.failures["leak"].lower()
    assert "did you mean 'fitted-on-test-labels'?" in done.failures["misspelt"]
    assert "assert 1 == 2" in done.failures["own_failure"]
    summary = done.stdout.partition("= split-probe =")[2]
    assert "test_it.py::test_warning" in summary
    assert "warning[fitted-on-test-rows]" in summary
    assert "7 runs in 7 tests; 3 failed the check" in summary


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "table", "failing"),
    [
        ([], "", {"own_failure"}),
        (["--probe-strict"], "", FAILING | {"warning"}),
        (["--probe-groups", "patient"], "", FAILING | {"frame"}),
        (
            ["--probe"],
            'strict = true\ngroups = "patient"\nignore = ["fitted-on-test-labels"]',
            {"misspelt", "own_failure", "warning", "frame"},
        ),
    ],
)
def test_options_choose_what_fails(run_pytest, words, table, failing):
    assert set(run_pytest(*words, table=table).failures) == failing


@pytest.mark.slow
def test_wrong_options_are_explained(run_pytest):
    done = run_pytest("--probe-groups", "patent", "-k", "frame or clean")
    assert (done.returncode, done.failures) == (pytest.ExitCode.USAGE_ERROR, {})
    assert "did you mean 'patient'?" in done.stdout
    done = run_pytest("--probe", table="strickt = true")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "has no option 'strickt'" in done.stderr
    assert "Traceback" not in done.stderr


SHARING = (
    SUITE.partition("@pytest.fixture")[0]
    + """
from sklearn.model_selection import train_test_split

@pytest.fixture(scope="module", params=["leaky", "raw"])
def data(request):
    return SelectKBest(f_regression, k=2).fit_transform(X, y) if request.param == "leaky" else X

@pytest.fixture(scope="module")
def fitted_on_all():
    return Ridge().fit(X, y), train_test_split(X, y, random_state=0)

@pytest.fixture(scope="session")
def visits():
    import pandas as pd
    other = np.random.default_rng(2).normal(size=(40, 3))
    return pd.DataFrame(other).assign(patient=np.arange(40) % 8).drop(columns="patient")

def test_first(data, fitted_on_all, visits):
    pass

def test_score(data):
    cross_val_score(Ridge(), data, y)

def test_unrelated():
    cross_val_score(Ridge(), X, y)

def test_model(fitted_on_all):
    model, (_, X_test, _, y_test) = fitted_on_all
    model.score(X_test, y_test)

def test_refit(fitted_on_all):
    model, (X_train, _, y_train, _) = fitted_on_all
    model.fit(X_train, y_train)

def test_model_after_refit(fitted_on_all):
    test_model(fitted_on_all)

def test_groups(visits):
    cross_val_score(Ridge(), visits, y)
"""
)


@pytest.mark.slow
def test_a_shared_fixture_counts_for_every_test_that_uses_it(run_pytest):
    failures = run_pytest("--probe-groups", "patient", suite=SHARING).failures
    assert set(failures) == {"score[leaky]", "model", "groups"}
    assert "error[fitted-on-test-labels]" in failures["score[leaky]"]
    assert "error[train-test-overlap]" in failures["model"]
    assert "error[group-on-both-sides]" in failures["groups"]


@pytest.mark.slow
def test_what_runs_on_import_counts_for_the_tests_that_build_on_it(run_pytest, tmp_path):
    start = SUITE.partition("@pytest.fixture")[0] + (
        "def select(k, X=X, y=y): return SelectKBest(f_regression, k=k).fit_transform(X, y)\n"
        "def score(X, y=y): return cross_val_score(Ridge(), X, y)\n"
    )
    files = {
        "prepared": "X, y = X[:30] * 2, y[:30]\nbest = select(3, X, y)",
        "test_a": "import prepared\ndef test_raw(): score(prepared.X, prepared.y)",
        "test_b": "from prepared import best, y\ndef test_helper(): score(best, y)",
        "test_c": "best = select(2)\ndef test_top(): score(best)\ndef test_beside(): score(X)",
        "test_d": "scores = score(select(1))\ndef test_scored_on_import(): assert len(scores)",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(start + text)
    failures = run_pytest("--probe", suite="def test_other_module(): pass").failures
    assert set(failures) == {"helper", "top", "scored_on_import"}
    assert all("error[fitted-on-test-labels]" in text for text in failures.values())


def test_without_the_option_nothing_is_imported(run_pytest, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # Other plugins import NumPy.
    (tmp_path / "probe.py").write_text("OWN = True")
    suite = """
def test_light():
    import sys
    assert "pytest_split_probe" in sys.modules
    assert not {"probe", "numpy", "sklearn", "rich"} & set(sys.modules)
    from probe import OWN
"""
    done = run_pytest(suite=suite)
    assert done.returncode == 0, done.stdout
    assert "split-probe =" not in done.stdout


def scored(prepare):
    X, y = np.random.default_rng(0).normal(size=(40, 6)), np.random.default_rng(1).normal(size=40)
    with probe.record() as recording:
        cross_val_score(Ridge(), prepare(X, y), y, cv=2)
    return recording


def test_the_assertion_raises_on_errors():
    leaky = scored(SelectKBest(f_regression, k=2).fit_transform)
    with pytest.raises(AssertionError, match=r"error\[fitted-on-test-labels\]"):
        leaky.assert_no_findings()
    leaky.assert_no_findings(ignore=["fitted-on-test-labels"])
    with pytest.raises(probe.BadArgument, match="'leak' is not the code"):
        leaky.assert_no_findings(ignore=["leak"])


def test_only_the_strict_assertion_raises_on_warnings():
    scaled = scored(StandardScaler().fit_transform)
    scaled.assert_no_findings()
    with pytest.raises(probe.FindingsFound, match=r"warning\[fitted-on-test-rows\]"):
        scaled.assert_no_findings(strict=True)
    scored(lambda X, y: X).assert_no_findings(strict=True)


def test_the_assertion_does_not_pass_on_no_evidence():
    class Blind(Ridge):
        def __init__(self, cv=3):
            self.cv = cv

        def fit(self, X, y):
            return self

    with probe.record() as recording:
        with pytest.raises(probe.FindingsFound, match="no evidence"):
            recording.assert_no_findings()
        probe.instrument(Blind)().fit(np.eye(4), range(4))
    with pytest.raises(probe.FindingsFound, match="no verdict"):
        recording.assert_no_findings(strict=True)
