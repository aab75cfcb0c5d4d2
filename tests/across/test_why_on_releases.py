"""`probe why` on real changes of scikit-learn."""

import json

import pytest
from known_changes import known_changes

pytestmark = pytest.mark.releases

# Its wheels hold no Cython source, so nothing tells the tree's three compiled modules apart.
KNOWN_MISSES = {"tree_spurious_splits"}
IRIS = "from sklearn.datasets import load_iris\nX, y = load_iris(return_X_y=True)\n"


@pytest.fixture
def why(cli, tmp_path):
    def run(spec, code):
        (tmp_path / "script.py").write_text(code)
        done = cli("why", "--sklearn", spec, "--json", "-", "script.py")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)["results"]

    return run


@pytest.mark.parametrize("change", known_changes(), ids=lambda change: change.path.stem)
def test_the_true_cause_is_among_the_first_three(why, change):
    results = why(change.releases, change.path.read_text("utf-8"))
    rank = change.rank_in(results)
    assert rank and (rank <= 3 or change.path.stem in KNOWN_MISSES)
    for experiment in (each for result in results for each in result["experiments"]):
        if experiment["effect"] == "reproduces":  # No innocent suspect may seem confirmed.
            assert set(experiment["symbols"]) & set(change.cause.split(" or "))


def test_bisection_finds_the_release_and_links_both_tags(why):
    (change,) = (each for each in known_changes() if each.path.stem == "search_weights_its_scores")
    (result,) = why("1.4..1.8", change.path.read_text("utf-8"))
    assert (result["before"], result["after"]) == ("1.6.1", "1.7.0") and result["skipped"]
    assert result["call_path"] == ["GridSearchCV.fit", "GridSearchCV._get_routed_params_for_fit"]
    suspect = result["suspects"][0]
    assert "/blob/1.6.1/" in suspect["before"]["url"] and "/blob/1.7.0/" in suspect["after"]["url"]


@pytest.mark.parametrize(
    ("spec", "code", "symbol"),
    [
        ("0.19.2,0.20.0", "import sklearn.cross_validation", "sklearn.cross_validation"),
        ("1.1.3,1.2.0", "from sklearn.datasets import load_boston", "load_boston"),
        (
            "1.2.2,1.3.0",
            IRIS + "from sklearn.linear_model import *\nSGDClassifier(loss='log').fit(X, y)",
            "BaseSGDClassifier.loss_functions",
        ),
    ],
)
def test_what_a_release_removed_is_named(why, spec, code, symbol):
    (result,) = why(spec, code)
    assert (result["what"], result["suspects"][0]["symbol"]) == (["exception"], symbol)


def test_a_change_of_numpy_has_no_suspects_in_scikit_learn(why):
    (result,) = why("1.4.2,1.5.2", IRIS + "import numpy\nprint(hasattr(numpy, 'NaN'))")
    assert (result["cause"], result["suspects"]) == ("NumPy", [])


def test_the_difference_is_found_inside_a_deeply_nested_model(why):
    code = """
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
bins = make_column_transformer((KBinsDiscretizer(encode="ordinal"), [0, 1, 2]))
cross_val_score(make_pipeline(bins, Ridge()), *make_regression(400, 3, random_state=0), cv=3)
"""
    (result,) = why("1.8.0,1.9.0", code)
    assert result["call_path"][-1] == "KBinsDiscretizer.fit"
    assert result["suspects"][0]["symbol"] == "KBinsDiscretizer(quantile_method=)"


def test_run_shows_a_score_that_changed_on_the_same_folds(cli):
    (change,) = (each for each in known_changes() if each.path.stem == "search_weights_its_scores")
    done = cli("run", "--sklearn", change.releases, "--json", "-", change.path)
    before, after = json.loads(done.stdout)["results"]
    assert done.returncode == 1 and before["scores"][0]["best"] < 0.6 < after["scores"][0]["best"]
    assert (after["comparison"]["folds"], after["comparison"]["scores"]) == ("same", "changed")
    assert "set 1 (0.565)" in done.stderr and "set 2 (0.902)" in done.stderr
