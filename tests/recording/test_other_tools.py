"""Tools beyond the searches, and searches beyond scikit-learn."""

import multiprocessing

import numpy as np
import pytest
from searches import HomeMade, as_journal, only, seeded, unseeded
from sklearn import linear_model as linear
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.model_selection import (
    GridSearchCV,
    cross_val_predict,
    cross_val_score,
    cross_validate,
    permutation_test_score,
    train_test_split,
)
from sklearn.model_selection._search import BaseSearchCV
from spy import Spy, numbered

import probe

X, y = numbered()
WIDE = np.column_stack([X, np.random.RandomState(0).rand(30, 5)])
MODELS = [Spy(tag=1), Spy(tag=2)]


def recorded(fit, *data):
    with probe.record() as recording:
        fit(*(data or (X, y)))
    return recording


@pytest.mark.parametrize("function", [cross_validate, cross_val_score, cross_val_predict])
def test_plain_cross_validation(function):
    run = only(recorded(lambda *data: function(Spy(), *data, cv=seeded())).runs)
    assert (run.name, run.verdict) == (function.__name__, "single")
    assert run.location.startswith("test_other_tools.py:")
    np.testing.assert_equal(run.as_cv(), list(seeded().split(X)))


def test_train_test_split():
    with probe.record() as recording:
        train, test, _, _ = train_test_split(X, y)
    assert as_journal(only(recording.runs)) == [[0, list(train[:, 0]), list(test[:, 0])]]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "fits"),
    [
        (linear.RidgeCV(), 9),
        (linear.RidgeClassifierCV(), 9),
        (linear.LassoCV(), 3),
        (linear.ElasticNetCV(l1_ratio=[0.5, 0.5], n_jobs=2), 6),
        (linear.LogisticRegressionCV(), 3),
        (linear.LassoLarsCV(), 3),
        (linear.OrthogonalMatchingPursuitCV(n_jobs=2), 3),
        (RFECV(linear.Ridge()), 3),
        (RFECV(linear.Ridge(), n_jobs=2), 3),
    ],
    ids=str,
)
def test_models_that_tune_themselves(model, fits):
    run = only(recorded(lambda X, y: model.set_params(cv=seeded()).fit(X, y), WIDE, y).runs)
    assert (run.name, run.verdict, len(run.fits)) == (type(model).__name__, "identical", fits)
    np.testing.assert_equal(run.as_cv(), list(seeded().split(X)))


def test_calibration_compares_nothing():
    run = only(recorded(CalibratedClassifierCV(linear.LogisticRegression(), cv=3).fit).runs)
    assert (run.name, run.verdict) == ("CalibratedClassifierCV", "single")


@pytest.mark.parametrize(("cv", "verdict"), [(unseeded(), "different"), (seeded(), "identical")])
def test_feature_selection_and_home_made_searches_are_one_run(cv, verdict):
    selector = SequentialFeatureSelector(linear.Ridge(), n_features_to_select=1, cv=cv)
    home_made = HomeMade(MODELS, cv)
    recording = recorded(lambda X, y: [each.fit(X, y) for each in (selector, home_made, home_made)])
    assert [(run.name, run.verdict, run.candidates) for run in recording.runs] == [
        ("SequentialFeatureSelector", verdict, 2),
        ("HomeMade", verdict, 2),
        ("HomeMade", verdict, 2),
    ]
    assert recording.runs[1].fits[-1].params == {"tag": 2}


def test_equal_indices_into_shuffled_data_are_not_identical(spy):
    def shuffle_in_place(X, y):
        order = np.random.permutation(30)
        X[:], y[:] = X[order], y[order]
        return X, y

    search = HomeMade(MODELS, 3, shuffle_in_place)
    assert only(recorded(search.fit, X.copy(), y.copy()).runs).verdict == "different"


def test_data_that_cannot_be_matched_gives_unknown():
    def rewrite(X, y):
        return X + np.random.rand(), np.random.permutation(y)

    run = only(recorded(HomeMade(MODELS, 3, rewrite).fit).runs)
    assert run.verdict == "unknown"
    assert "rows were lost at searches.py" in run.judgement.cause


def test_features_that_were_shifted_by_hand_are_the_same_rows():
    search = HomeMade(MODELS, 3, lambda X, y: (X + np.random.rand(), y))
    assert only(recorded(search.fit, WIDE, y).runs).verdict == "identical"


def test_a_home_made_search_that_raises_is_unknown():
    with pytest.raises(Exception, match="estimator"), probe.record() as recording:
        HomeMade([*MODELS, None], 3).fit(X, y)
    assert only(recording.runs).verdict == "unknown"


def test_a_home_made_search_is_judged_inside_the_block_too():
    with probe.record() as recording:
        HomeMade(MODELS, 3).fit(X, y)
        assert only(recording.runs).verdict == "identical"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_search_that_starts_its_own_processes_is_unknown():
    def spawn(X, y):
        process = multiprocessing.Process(target=int)
        process.start()
        process.join()
        return X, y

    assert (
        "joblib did not start"
        in only(recorded(HomeMade(MODELS, 3, spawn).fit).runs).judgement.cause
    )


def test_a_models_private_split_is_not_the_holdout():
    class StopsEarly(Spy):
        def fit(self, X, y):
            return super().fit(*train_test_split(X, y, random_state=0)[::2])

    def work(X, y):
        GridSearchCV(StopsEarly(), {"tag": [1, 2]}).fit(X, y).best_estimator_.fit(X, y)

    assert recorded(work).findings == []


def test_repeating_one_model_is_not_a_search():
    recording = recorded(HomeMade([Spy(), Spy()], unseeded()).fit)
    assert [run.verdict for run in recording.runs] == ["single", "single"]


def test_a_search_with_a_loop_of_its_own_is_unknown():
    class OwnLoop(BaseSearchCV):
        def __init__(self, estimator):
            super().__init__(estimator)

        def fit(self, X, y):
            return self

    with pytest.raises(probe.SplitsNotIdentical, match="none of its fits"):
        probe.assert_same_splits(OwnLoop(Spy()), X, y)


def test_a_search_that_reports_more_than_was_seen_is_unknown():
    class HalfHiddenSearch(BaseEstimator):
        def __init__(self, reported):
            self.reported = reported

        def fit(self, X, y):
            for model in MODELS:
                cross_val_score(model, X, y)
            self.cv_results_ = {"params": [{"tag": tag} for tag in range(self.reported)]}

    assert only(recorded(lambda *data: HalfHiddenSearch(3).fit(*data)).runs).verdict == "unknown"
    assert only(recorded(lambda *data: HalfHiddenSearch(2).fit(*data)).runs).verdict == "identical"


def test_ridge_without_folds_is_correct_code():
    run = only(recorded(lambda X, y: linear.RidgeCV().fit(X, y)).runs)
    assert (run.verdict, run.fits) == ("single", [])
    search = GridSearchCV(linear.RidgeCV(), {"fit_intercept": [True, False]})
    assert only(probe.assert_same_splits(search, X, y).runs).name == "GridSearchCV"


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_permutation_test_is_one_run_with_a_round_for_each_permutation(n_jobs):
    options = {"cv": seeded(), "n_permutations": 2, "n_jobs": n_jobs}
    run = only(
        recorded(lambda *data: permutation_test_score(Spy(), *data, **options), WIDE, y).runs
    )
    assert (run.name, run.verdict, len(run.fits)) == ("permutation_test_score", "single", 9)
    assert {fit.round for fit in run.fits} == {0, 1, 2}
    np.testing.assert_equal(run.as_cv(), list(seeded().split(X)))
