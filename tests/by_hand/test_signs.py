"""Statistics from NumPy and polars, which only the data itself gives away."""

import itertools

import numpy as np
import polars as pl
import pytest
from passengers import leaks_in
from sklearn.datasets import load_diabetes

from probe.capture.by_hand import signs

RANDOM = np.random.RandomState(0)
RAW = RANDOM.gamma(2, 3, size=(120, 3)).round(1)
DATA = {
    "X": RAW,
    "y": (RANDOM.rand(120) < 0.4).astype(int),
    "gaps": np.where(RANDOM.rand(120, 3) < [0.2, 0, 0], np.nan, RAW),
    "town": RANDOM.randint(0, 7, 120),
    "a": np.arange(120) % 4 > 0,
    "design": np.array(list(itertools.product(np.linspace(-1, 1, 9), [-1, 1], [-1, 1]))),
    "pl": pl,
    "load_diabetes": load_diabetes,
}
DATA["fine"] = DATA["gaps"] + RANDOM.rand(120, 3)
DATA["fine"][0, 1] = 50  # An extreme among the test rows.
FOLDS = "cross_val_score(Ridge(), Z, y, cv=3)"
BY_MASK = "Ridge().fit(Z[a], y[a]).score(Z[~a], y[~a])"
# `s` picks the rows that the statistic is taken from.
STATISTICS = {
    "Z = (X - X[s].mean(0)) / X[s].std(0)": "fitted-on-test-rows",
    "Z = np.where(np.isnan(gaps), np.nanmean(gaps[s], 0), gaps)": "fitted-on-test-rows",
    "Z = np.where(np.isnan(fine), np.nanmedian(fine[s], 0), fine)": "fitted-on-test-rows",
    "Z = (fine[:, 1:] - fine[s, 1:].min(0)) / np.ptp(fine[s, 1:], 0)": "fitted-on-test-rows",
    "Z = np.c_[X, [y[s][town[s] == t].mean() for t in town]]": "fitted-on-test-labels",
}


@pytest.mark.parametrize("scoring", [FOLDS, BY_MASK])
@pytest.mark.parametrize("line", STATISTICS)
def test_a_statistic_of_all_rows_shows(line, scoring):
    assert leaks_in(f"{line}\n{scoring}", s=slice(None), **DATA) == [(STATISTICS[line], 2)]


@pytest.mark.parametrize("line", STATISTICS)
def test_one_of_the_training_rows_does_not(line):
    assert leaks_in(f"{line}\n{BY_MASK}", s=DATA["a"], **DATA) == []


@pytest.mark.parametrize(
    ("column", "code"),
    [
        ("(pl.col('x') - pl.col('x').mean()) / pl.col('x').std()", "fitted-on-test-rows"),
        ("pl.col('gaps').fill_null(strategy='mean')", "fitted-on-test-rows"),
        ("pl.col('fine').fill_null(pl.col('fine').median())", "fitted-on-test-rows"),
        ("pl.col('y').mean().over('town')", "fitted-on-test-labels"),
    ],
)
def test_polars(column, code):
    program = f"""columns = dict(x=X[:, 0], gaps=gaps[:, 0], fine=fine[:, 0], town=town, y=y)
Z = pl.DataFrame(columns).fill_nan(None).select('town', made={column})
{FOLDS}"""
    assert leaks_in(program, **DATA) == [(code, 3)]


def test_one_leak_is_one_finding():
    program = f"Z = (X - X.mean(0)) / X.std(0)\n{FOLDS.replace('Z', 'Z[:, :2]')}\n{FOLDS}"
    assert len(leaks_in(program, **DATA)) == 1
    program = f"Z = StandardScaler().fit_transform(X)[:, :2]\n{FOLDS}"
    assert leaks_in(program, **DATA) == [("fitted-on-test-rows", 1)]


@pytest.mark.parametrize(
    "line",
    [
        "Z, y = load_diabetes(return_X_y=True)",
        "Z = design / design.std(0); y = Z.sum(1)",
        "Z = design / 7; y = Z.sum(1)",
        "Z = np.vstack([(part - part.mean(0)) / part.std(0) for part in np.split(X, 3)])",
        "Z = np.linspace(0, 1, 120)[:, None] ** [1, 2, 3]",
        "Z = (X / 9).clip(0.2, 1.2) - 0.2",
        "Z = np.where(np.isnan(fine), 5.5, fine)",
        "plotted, Z = (X - X.mean(0)) / X.std(0), X",
        "Z = np.c_[X, np.resize([1, 3, 3, 0, 8, 3], 120) / 7]",
    ],
)
def test_data_that_only_looks_like_it_stays_quiet(line):
    assert leaks_in(f"{line}\n{FOLDS}", **DATA) == []


def test_a_long_column_holds_its_own_mean_only_by_rounding():
    random = np.random.RandomState(0)
    values = random.normal(1000, 1, 100000).astype(np.float32).astype(float)
    assert np.count_nonzero(np.abs(values - values.mean()) < 1e-4) >= 3
    assert signs.rows_filled_with_mean(values, values.mean()) is None
    values[:20000] = values[20000:].mean()
    assert len(signs.rows_filled_with_mean(values, values.mean())) >= 20000
