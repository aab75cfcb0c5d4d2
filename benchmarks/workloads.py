"""Jobs to record. `python benchmarks/workloads.py NAME` runs one as a plain script."""

import sys

import numpy as np
from sklearn import datasets
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    cross_val_score,
    train_test_split,
)

FOLDS = KFold(5, shuffle=True, random_state=0)


def floats(rows, columns=10):
    random = np.random.default_rng(0)
    return random.random((rows, columns)), random.random(rows)


def dummy_search(candidates, model=None, **options):
    """Dummies train in no time, so the recorder's share is as large as it can get."""
    grid = {"constant": list(range(candidates))}
    return GridSearchCV(model or DummyRegressor(strategy="constant"), grid, cv=FOLDS, **options)


def search_on(data, candidates, **options):
    return lambda: dummy_search(candidates, **options).fit(*data)


def iris():
    from sklearn.svm import SVC

    data = datasets.load_iris(return_X_y=True)
    return lambda: GridSearchCV(SVC(), {"C": [0.1, 1, 10], "gamma": [0.1, 1]}).fit(*data)


def holdout_then_search():
    X, y = floats(1_000_000)

    def work():
        train, _, labels, _ = train_test_split(X, (y * 3).astype(int), random_state=0)
        GridSearchCV(DummyClassifier(), {"random_state": range(20)}).fit(train, labels)

    return work


def wide_frame():
    import pandas as pd

    X, y = floats(50_000, 200)
    words = np.array([f"value {number}" for number in range(1000)], dtype=object)
    text = pd.DataFrame(words[(X[:, :100] * 1000).astype(int)]).add_prefix("text")
    return search_on((pd.concat([text, pd.DataFrame(X[:, 100:]).add_prefix("x")], axis=1), y), 20)


def sparse_matrix():
    from scipy import sparse

    X = sparse.random_array((200_000, 50_000), density=0.001, format="csr", rng=0)
    return search_on((X, floats(200_000)[1]), 20)


def leave_one_out():
    data = floats(2_000)
    scoring = "neg_mean_absolute_error"
    return lambda: cross_val_score(DummyRegressor(), *data, cv=LeaveOneOut(), scoring=scoring)


def optuna_study():
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    data = floats(1_000)

    def objective(trial):
        model = DummyRegressor(strategy="constant", constant=trial.suggest_float("constant", 0, 1))
        return cross_val_score(model, *data, cv=FOLDS).mean()

    sampler = optuna.samplers.RandomSampler(0)
    return lambda: optuna.create_study(sampler=sampler).optimize(objective, n_trials=1_000)


def nested():
    data = floats(100_000)
    return lambda: cross_val_score(dummy_search(20), *data, cv=FOLDS, n_jobs=2)


# Each makes its data and returns the work to time.
WORKLOADS = {
    "iris": iris,
    "1,000,000 rows": lambda: search_on(floats(1_000_000), 20),
    "1,000,000 rows, n_jobs=2": lambda: search_on(floats(1_000_000), 20, n_jobs=2),
    "1,000,000 rows, holdout first": holdout_then_search,
    "10,000,000 rows": lambda: search_on(floats(10_000_000), 20),
    "1,000 candidates": lambda: search_on(floats(150), 1_000),
    "1,000 candidates, n_jobs=2": lambda: search_on(floats(150), 1_000, n_jobs=2),
    "10,000 candidates": lambda: search_on(floats(150), 10_000),
    "wide frame with strings": wide_frame,
    "sparse matrix": sparse_matrix,
    "LeaveOneOut, 2,000 rows": leave_one_out,
    "optuna, 1,000 trials": optuna_study,
    "nested, n_jobs=2": nested,
}

if __name__ == "__main__":
    WORKLOADS[sys.argv[1]]()()
