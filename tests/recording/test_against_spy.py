"""The recording must equal what an estimator saw, for every kind of input and backend."""

import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from searches import Batched, as_journal, only, seeded, unseeded
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    HalvingRandomSearchCV,
    RandomizedSearchCV,
    cross_val_score,
    learning_curve,
    validation_curve,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from spy import Spy, numbered, read_journal

import probe

X, y = numbered()
GRID = {"tag": [1, 2, 3]}
FOLDS = list(seeded().split(X))
BACKENDS = ["loky", "threading", "multiprocessing"]
forking_is_fine = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@forking_is_fine
@pytest.mark.parametrize("backend", BACKENDS)
def test_backends(spy, backend):
    with joblib.parallel_backend(backend):
        search = GridSearchCV(spy, GRID, cv=unseeded(), n_jobs=2)
        run = only(probe.assert_same_splits(search, X, y).runs)
    assert len(run.fits) == 9
    assert as_journal(run) == read_journal(spy.journal)
    scores = [search.cv_results_[f"split{f.fold}_test_score"][f.candidate] for f in run.fits]
    assert [fit.score for fit in run.fits] == scores


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame(X, index=range(100, 70, -1)),
        sparse.csr_matrix(X),
        sparse.coo_matrix(X),
        [f"{row} some text" for row in range(30)],
        X.tolist(),
    ],
    ids=["frame", "csr", "coo", "text", "lists"],
)
def test_containers(spy, data):
    recording = probe.assert_same_splits(GridSearchCV(spy, GRID, cv=unseeded()), data, list(y))
    assert as_journal(only(recording.runs)) == read_journal(spy.journal)
    assert not any("cannot be read" in gap for gap in recording.unchecked)


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    "make_cv",
    [
        lambda: 3,
        lambda: FOLDS,
        lambda: iter(FOLDS),
        lambda: [(np.isin(range(30), a), np.isin(range(30), b)) for a, b in FOLDS],
        lambda: [(a.tolist(), b.astype(np.uint8)) for a, b in FOLDS],
        lambda: [(a - 30, b) for a, b in FOLDS],
    ],
    ids=["integer", "list", "generator", "masks", "other types", "negative"],
)
def test_forms_of_cv(spy, make_cv, n_jobs):
    search = GridSearchCV(spy, GRID, cv=make_cv(), n_jobs=n_jobs)
    assert as_journal(only(probe.assert_same_splits(search, X, y).runs)) == read_journal(
        spy.journal
    )


def test_precomputed_kernel():
    search = GridSearchCV(SVC(kernel="precomputed"), {"C": [1, 2]}, cv=FOLDS)
    run = only(probe.assert_same_splits(search, X @ X.T, y).runs)
    np.testing.assert_equal(run.as_cv(1), FOLDS)


HALVING = {"cv": seeded(), "factor": 2, "min_resources": 12, "return_train_score": False}


@pytest.mark.parametrize(
    ("make", "verdict"),
    [
        (lambda spy: RandomizedSearchCV(spy, GRID, n_iter=2, cv=unseeded()), "identical"),
        (lambda spy: HalvingGridSearchCV(spy, GRID, **HALVING), "per-round"),
        (lambda spy: HalvingRandomSearchCV(spy, GRID, n_candidates=3, **HALVING), "per-round"),
        (lambda spy: Batched(spy, cv=unseeded()), "different"),
        (lambda spy: Batched(spy, cv=unseeded(), n_jobs=2), "different"),
        (lambda spy: Batched(spy, cv=seeded()), "identical"),
    ],
)
def test_kinds_of_search(spy, make, verdict):
    with probe.record() as recording:
        make(spy).fit(X, y)
    run = only(recording.runs)
    assert run.verdict == verdict
    assert as_journal(run) == read_journal(spy.journal)


def test_duplicate_candidates_stay_apart():
    run = only(probe.assert_same_splits(GridSearchCV(Spy(), {"tag": [1, 1]}, cv=2), X, y).runs)
    assert [(fit.candidate, fit.fold) for fit in run.fits] == [(0, 0), (0, 1), (1, 0), (1, 1)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_failing_candidate_is_recorded(n_jobs):
    search = GridSearchCV(Spy(), {"fail": [False, True]}, cv=2, n_jobs=n_jobs)
    run = only(probe.assert_same_splits(search, X, y).runs)
    assert [fit.failed for fit in run.fits] == [False, False, True, True]


def test_validation_curve(spy):
    with probe.record() as recording:
        validation_curve(spy, X, y, param_name="tag", param_range=[4, 5], cv=unseeded())
    run = only(recording.runs)
    assert (run.verdict, run.candidates) == ("identical", 2)
    assert as_journal(run) == read_journal(spy.journal)


def test_learning_curve(spy):
    with probe.record() as recording:
        learning_curve(spy, X, y, train_sizes=[5, 20], cv=unseeded())
    run = only(recording.runs)
    assert run.verdict == "single"
    assert {(fit.round, len(fit.train)) for fit in run.fits} == {(0, 5), (1, 20)}
    assert as_journal(run) == read_journal(spy.journal)


@forking_is_fine
@pytest.mark.parametrize("backend", ["sequential", *BACKENDS])
def test_nested_runs_count_outer_rows(spy, backend):
    inner = GridSearchCV(spy, GRID, cv=unseeded(2), n_jobs=2)
    with probe.record() as recording, joblib.parallel_backend(backend):
        cross_val_score(inner, X, y, cv=unseeded(), n_jobs=2, scoring="accuracy")
    outer, *children = recording.runs
    assert [child.parent for child in children] == [outer] * 3
    assert sorted(row for c in children for row in as_journal(c)) == read_journal(spy.journal)
    for fit, child in zip(outer.fits, children, strict=True):
        assert sorted(np.concatenate(child.as_cv()[0])) == sorted(fit.train)
    recording.assert_same_splits()


def test_three_levels_and_the_refit(spy):
    inner = GridSearchCV(spy, {"tag": [1, 2]}, cv=unseeded(2))
    middle = GridSearchCV(inner, {"refit": [True]}, cv=unseeded(2), scoring="accuracy")
    with probe.record() as recording:
        cross_val_score(middle, X, y, cv=unseeded(2), scoring="accuracy")
    assert [run.depth for run in recording.runs] == [0, 1, 2, 2, 2, 1, 2, 2, 2]
    deepest = [row for run in recording.runs if run.depth == 2 for row in as_journal(run)]
    assert sorted(deepest) == read_journal(spy.journal)


def test_inner_rows_are_traced_through_a_transformer():
    model = make_pipeline(StandardScaler(), GridSearchCV(SVC(), {"C": [1, 2]}, cv=2))
    with probe.record() as recording:
        cross_val_score(model, X, y, cv=FOLDS)
    assert sorted(np.concatenate(recording.runs[1].as_cv()[0])) == sorted(FOLDS[0][0])


def test_inner_rows_that_cannot_be_traced_are_admitted():
    class Scrambles(Spy):
        def fit(self, X, y):
            GridSearchCV(Spy(), GRID, cv=2).fit(X * 2, np.sort(y))
            return super().fit(X, y)

    with probe.record() as recording:
        cross_val_score(Scrambles(), X, y, cv=FOLDS)
    assert any("which outer rows" in gap for gap in recording.unchecked)


def test_indices_are_read_only_integers():
    fit = probe.assert_same_splits(GridSearchCV(Spy(), GRID), X, y).runs[0].fits[0]
    assert fit.train.dtype.kind == "i"
    with pytest.raises(ValueError, match="read-only"):
        fit.train[0] = 1


def test_long_arrays_that_differ_in_one_place_are_not_merged():
    big_X, big_y = numbered(10_000)
    train, test = np.arange(9_000), np.arange(9_000, 10_000)
    changed = train.copy()
    changed[4_001] = 9_000
    with probe.record() as recording:
        cross_val_score(Spy(), big_X, big_y, cv=[(train, test), (changed, test), (train + 0, test)])
    first, second, third = recording.runs[0].fits
    assert second.train[4_001] == 9_000
    assert first.split is third.split


@pytest.mark.slow
def test_the_check_for_old_releases_passes_here():
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, root / "tests/support/spy_check.py", root])
    assert done.returncode == 0
