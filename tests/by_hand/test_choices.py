"""Columns that the program picks by a ranking, and predictions that it reuses as columns."""

import linecache

import numpy as np
import pandas as pd
import pytest
from passengers import leaks_in, recorded
from scipy.stats import pearsonr
from sklearn import feature_selection
from sklearn.cluster import KMeans
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Lasso
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

ROWS, LABELS = "fitted-on-test-rows", "fitted-on-test-labels"
# The names are not typed out, since this file is part of the program that the probe sees.
STRONG, WEAK = ([f"c{n}" for n in numbers] for numbers in ("1469", "023578"))


def variables():
    random = np.random.RandomState(0)
    X = pd.DataFrame(random.normal(size=(100, 12))).add_prefix("c")
    y = X[STRONG].dot([3, -3, 3, 3]) + random.normal(size=100)
    classes = (KMeans, Lasso, DecisionTreeRegressor, make_pipeline, cross_val_predict)
    names = {each.__name__: each for each in (*classes, pearsonr, permutation_importance)}
    return {**vars(feature_selection), **names, "X": X, "y": y, "STRONG": STRONG, "WEAK": WEAK}


def leaks(program):
    return leaks_in(program, **variables())


# Each sets `best` from the features `a` and the labels `b`.
RANKINGS = {
    "support": "best = a.columns[SelectKBest(f_regression, k=2).fit(a, b).get_support()]",
    "selector's scores": "s = SelectKBest(f_regression, k='all').fit(a, b).scores_; "
    "best = a.columns[s.argsort()[-4:]]",
    "elimination": "best = a.columns[RFE(Ridge(), step=4).fit(a, b).support_]",
    "function": "best = a.columns[f_regression(a, b)[0].argsort()[-4:]]",
    "coefficients": "best = a.columns[Lasso(1).fit(a, b).coef_ != 0]",
    "scaled first": "m = make_pipeline(StandardScaler(), Lasso(1)).fit(a, b); "
    "best = a.columns[m[-1].coef_ != 0]",
    "importances": "i = DecisionTreeRegressor(random_state=0).fit(a, b).feature_importances_; "
    "best = a.columns[i.argsort()[-4:]]",
    "corrwith": "best = a.corrwith(b).abs().nlargest(4).index",
    "with signs": "best = a.corrwith(b).nlargest(3).index",
    "one by one": "best = a.apply(lambda column: abs(column.corr(b))).nlargest(4).index",
    "numpy's": "best = a.columns[np.argsort([np.corrcoef(c, b)[0, 1] for c in a.values.T])[-3:]]",
    "scipy's": "best = a.columns[np.argsort([pearsonr(b, c)[0] for c in a.values.T])[-3:]]",
    "permutations": "p = permutation_importance(Ridge().fit(a[:20], b[:20]), a, b, n_repeats=1, "
    "random_state=0); best = a.columns[p.importances_mean.argsort()[-4:]]",
    "matrix": "best = a.assign(y=b).corr()['y'].abs().nlargest(5).index[1:]",
}
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
FOLDS = "cross_val_score(Ridge(), {}, y, cv=2)"
HOLDOUT = "Ridge().fit(X_train[best], y_train).score(X_test[best], y_test)"


@pytest.mark.parametrize("way", RANKINGS)
def test_a_ranking_of_all_rows_is_a_leak(way):
    program = f"a, b = X, y\n{RANKINGS[way]}\n"
    assert leaks(program + FOLDS.format("X[best].values / 2")) == [(LABELS, 2)]


@pytest.mark.parametrize("way", RANKINGS)
def test_a_ranking_of_the_training_rows_is_none_even_if_one_of_all_rows_agrees(way):
    program = f"{SPLIT}a, b = X_train, y_train\n{RANKINGS[way]}\nX.corrwith(y)\n{HOLDOUT}"
    assert leaks(program) == []


@pytest.mark.parametrize(
    "program",
    [
        "X.corrwith(y)\n" + FOLDS.format("X"),
        "X.corrwith(y)\n" + FOLDS.format("X[STRONG[1:] + ['c0']]"),
        "X = X[STRONG + WEAK[:4]]\nX.corrwith(y)\n" + FOLDS.format("X.iloc[:, :4]"),
        "X.corrwith(y)\nfor name in X:\n    " + FOLDS.format("X[[name]]"),
        "best = X.corrwith(X.c0 + X.c5).nlargest(2).index\n" + FOLDS.format("X[best]"),
        "DecisionTreeRegressor().fit(X, y)\n" + FOLDS.format("X[STRONG]"),
    ],
    ids=["all", "others", "a slice", "each alone", "not with the target", "importances not read"],
)
def test_a_ranking_that_picked_nothing(program):
    assert leaks(program) == []


@pytest.mark.parametrize(
    "columns",
    [f"X[{STRONG}]", f"X.drop(columns={WEAK})"],
)
def test_columns_that_are_typed_out_were_not_picked_by_a_ranking(columns, monkeypatch):
    program = "X = X.iloc[:, :10]\nX.corrwith(y)\n" + FOLDS.format(columns)
    assert leaks(program) == [(LABELS, 2)]  # Its source is nowhere to be read.
    monkeypatch.setitem(linecache.cache, "program.py", (0, None, [program], "program.py"))
    assert leaks(program) == []


def test_after_a_split_only_a_choice_that_was_made_before_it_counts():
    ranking = "best = X.corrwith(y).nlargest(2).index\n"
    assert leaks(ranking + SPLIT + HOLDOUT) == [(LABELS, 1)]
    unseen = "best = X.columns[(y_train.values @ X_train.values).argsort()[-2:]]\n"
    unseen += "assert set(best) == set(scores.nlargest(2).index)\n"
    assert leaks("scores = X.corrwith(y)\n" + SPLIT + unseen + HOLDOUT) == []


def test_the_choice_shows_through_a_scaler_and_the_fix_names_the_selector():
    program = f"""a, b = X, y
{RANKINGS["support"]}
X = X[best]
{SPLIT}scaler = StandardScaler().fit(X_train)
Ridge().fit(scaler.transform(X_train), y_train).score(scaler.transform(X_test), y_test)"""
    (finding,) = recorded(program, **variables()).findings
    assert (finding.code, len(finding.rows), finding.can_be_measured) == (LABELS, 25, False)
    assert "make_pipeline(SelectKBest(score_func=f_regression, k=2), model)" in finding.fix_code


def test_the_fix_for_a_correlation_removes_the_leak():
    (finding,) = recorded(
        f"a, b = X, y\n{RANKINGS['corrwith']}\n" + FOLDS.format("X[best]"), **variables()
    ).findings
    assert "SelectKBest(f_regression, k=4)" in finding.fix_code
    assert leaks(f"model = Ridge()\n{finding.fix_code}\ncross_val_score(model, X, y, cv=2)") == []


def test_a_selectors_output_that_is_partly_rescaled():
    program = "Z = SelectKBest(f_regression, k=4).fit_transform(X, y)\nZ[:, :2] /= 10\n"
    assert leaks(program + FOLDS.format("Z")) == [(LABELS, 1)]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("KMeans(3, n_init=1, random_state=0).fit_predict(X)", [(ROWS, 1)]),
        ("KMeans(3, n_init=1, random_state=0).fit(X).labels_", [(ROWS, 1)]),
        ("Ridge().fit(X, y).predict(X)", [(LABELS, 1)]),
        ("cross_val_predict(Ridge(), X, y, cv=2)", []),
    ],
)
def test_predictions_as_a_feature(column, expected):
    assert leaks(f"new = {column}\n" + FOLDS.format("X.assign(new=new)")) == expected
    assert leaks(f"new = {column}\n" + FOLDS.format("X.assign(new=y.abs())")) == []


def test_a_faultless_prediction_is_not_mistaken_for_the_target_column():
    program = "DecisionTreeRegressor().fit(X, y).predict(X)\n" + FOLDS.format("X.assign(y=y)")
    assert leaks(program) == []
