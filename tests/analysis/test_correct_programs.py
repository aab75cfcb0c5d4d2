"""False alarms are faults: none of these may get an error, a warning or `unknown`."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from installed import needs_sklearn
from sklearn import datasets, ensemble
from sklearn import model_selection as selection
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LassoCV, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import probe

X, y = datasets.load_iris(return_X_y=True)
DIABETES = datasets.load_diabetes(return_X_y=True)
GRID = {"C": [1, 10]}


def tune_score_then_fit_on_everything():
    train, test, y_train, y_test = train_test_split(X, y, stratify=y)
    search = GridSearchCV(SVC(), GRID).fit(train, y_train)
    search.score(test, y_test)
    search.best_estimator_.fit(X, y)
    search.fit(X, y)


def repeated_holdouts():
    for seed in range(4):
        train, _, y_train, _ = train_test_split(X, y, random_state=seed)
        GridSearchCV(SVC(), GRID, cv=3).fit(train, y_train)


def three_way_split():
    rest, _, y_rest, _ = train_test_split(X, y, random_state=0)
    train, _, y_train, _ = train_test_split(rest, y_rest, random_state=0)
    GridSearchCV(SVC(), GRID).fit(train, y_train)
    GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1e-3]}).fit(rest, y_rest)


def a_tutorial_that_shows_both_ways():
    train_test_split(X, y, random_state=0)
    for model in (SVC(), GaussianNB()):
        cross_val_score(model, X, y)
    selection.cross_val_predict(SVC(C=3), X, y, cv=10)


def nested_against_plain():
    search = GridSearchCV(SVC(), GRID, cv=selection.KFold(3, shuffle=True, random_state=0))
    cross_val_score(search.fit(X, y), X, y, cv=4)


def halving_on_many_classes():
    data, target = datasets.load_digits(return_X_y=True)
    grid = {"var_smoothing": [1e-3, 1e-2, 0.1, 1]}
    selection.HalvingGridSearchCV(
        GaussianNB(), grid, min_resources=20, factor=4, random_state=0, cv=2
    ).fit(data, target)


def curves_on_sorted_classes():
    selection.learning_curve(GaussianNB(), X, y)
    selection.validation_curve(SVC(), X, y, param_name="C", param_range=[1, 2])


def categories_with_few_values():
    choices = np.random.RandomState(0).choice(list("abc"), (400, 4))
    frame = pd.DataFrame(choices, columns=list("wxyz"))
    train, _, y_train, _ = train_test_split(frame, frame.w == "a", random_state=0)
    model = make_pipeline(make_column_transformer((OneHotEncoder(), list("xyz"))), SVC())
    GridSearchCV(model, {"svc__C": [1, 2]}).fit(train, y_train)


def text_and_dictionaries():
    texts = ["thanks" if row % 5 == 0 else f"message {row} of many" for row in range(150)]
    cross_val_score(make_pipeline(CountVectorizer(), MultinomialNB()), texts, y)
    cross_val_score(
        make_pipeline(DictVectorizer(), MultinomialNB()), [{"a": row[0]} for row in X], y
    )


def a_time_series():
    frame = pd.DataFrame(DIABETES[0], index=pd.date_range("2020", periods=442))
    train, _, y_train, _ = train_test_split(frame, DIABETES[1], shuffle=False)
    GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=selection.TimeSeriesSplit()).fit(train, y_train)


def groups_routed_to_the_inner_search():
    inner = GridSearchCV(SVC(), GRID, cv=selection.GroupKFold(2))
    with sklearn.config_context(enable_metadata_routing=True):
        groups = {"groups": np.arange(150) % 10}
        cross_val_score(inner, X, y, cv=selection.GroupKFold(3), params=groups)


def stacking_and_early_stopping():
    boosted = ensemble.GradientBoostingRegressor(n_estimators=3, n_iter_no_change=1)
    stack = ensemble.StackingRegressor([("a", boosted), ("b", Ridge())], cv=2)
    cross_val_score(stack, *DIABETES, cv=2)


def selection_inside_a_pipeline():
    selector = SequentialFeatureSelector(RidgeClassifier(), n_features_to_select=1, cv=2)
    cross_val_score(make_pipeline(StandardScaler(), selector, SVC()), X, y, cv=2)
    cross_val_score(LassoCV(cv=2), *DIABETES, cv=2)


def no_targets():
    GridSearchCV(KMeans(n_init=1), {"n_clusters": [2, 3]}, cv=2).fit(X)
    SequentialFeatureSelector(KMeans(2, n_init=1), n_features_to_select=1, cv=2).fit(X)


def leave_one_out_with_twin_rows():
    cross_val_score(GaussianNB(), X[50:], y[50:], cv=selection.LeaveOneOut())


@pytest.mark.parametrize(
    "program",
    [
        tune_score_then_fit_on_everything,
        repeated_holdouts,
        three_way_split,
        a_tutorial_that_shows_both_ways,
        nested_against_plain,
        halving_on_many_classes,
        curves_on_sorted_classes,
        categories_with_few_values,
        text_and_dictionaries,
        a_time_series,
        pytest.param(groups_routed_to_the_inner_search, marks=needs_sklearn("1.4")),
        stacking_and_early_stopping,
        selection_inside_a_pipeline,
        no_targets,
        leave_one_out_with_twin_rows,
    ],
)
def test_no_false_alarm(program, capsys):
    with probe.record() as recording:
        program()
    assert [finding.message for finding in recording.findings if finding.level != "note"] == []
    assert {run.verdict for run in recording.runs} <= {"identical", "per-round", "single"}
    recording.show(full=True)
    report = capsys.readouterr().out
    assert "fingerprint" in report
