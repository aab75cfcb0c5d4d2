"""Do grid and randomized search give every candidate the same splits, even unseeded?

keywords: GridSearchCV RandomizedSearchCV folds parameters combination fair random_state seed
recorder: identical
source:
    sklearn.model_selection._search.BaseSearchCV.fit: cv.split(
    sklearn.model_selection._search.BaseSearchCV._fit: cv.split(

[yes]
answer: Within one `fit`, `GridSearchCV` and `RandomizedSearchCV` score every candidate on the
    same splits, even if the splitter shuffles with no seed.
why: The search calls `cv.split` once and pairs each split with every candidate.
unless: A second `fit`, another search, or a search that works in batches (a custom `_run_search`)
    calls `split` again, and an unseeded splitter then gives other folds.
advice: To get the same folds next time too, give the splitter an integer `random_state`.

[no]
answer: If the splitter shuffles with no seed, each candidate is scored on splits of its own.
why: The search calls `cv.split` again for each candidate.
unless: A splitter that has an integer seed, or does not shuffle, repeats its folds.
advice: Upgrade, or give the splitter an integer `random_state`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV

X, y = load_diabetes(return_X_y=True)
X = np.column_stack([np.arange(len(X)), X])  # A first column with each row's number.
grid = {"alpha": [0.01, 0.1, 1, 10]}
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_fit_[:, 0].astype(int).tolist()  # KernelRidge keeps its training rows.
    test_rows = X_test[:, 0].astype(int).tolist()
    if test_rows != train_rows:  # Old releases score the training rows too.
        seen.append((model.alpha, train_rows, test_rows))
    return model.score(X_test, y_test)


def shares_splits(search):
    seen.clear()
    search.fit(X, y)
    splits = {alpha: [] for alpha in grid["alpha"]}
    for alpha, train_rows, test_rows in seen:
        splits[alpha].append((train_rows, test_rows))
    return all(each == splits[1] for each in splits.values())


def experiment(seed=None):
    cv = KFold(3, shuffle=True, random_state=seed)  # With no seed, each shuffle is another.
    in_grid = shares_splits(GridSearchCV(KernelRidge(), grid, cv=cv, scoring=spy))
    in_random = shares_splits(RandomizedSearchCV(KernelRidge(), grid, n_iter=4, cv=cv, scoring=spy))
    print("same splits in the grid search:", in_grid, "and in the randomized search:", in_random)
    return in_grid and in_random


def control_yes():
    """the same searches with a seeded splitter"""
    return experiment(seed=0)


def control_no():
    """a loop of cross_val_score, one call per candidate"""
    from sklearn.model_selection import cross_val_score

    class LoopSearch:
        def fit(self, X, y):
            cv = KFold(3, shuffle=True)
            for alpha in grid["alpha"]:
                cross_val_score(KernelRidge(alpha=alpha), X, y, cv=cv, scoring=spy)

    same = shares_splits(LoopSearch())
    print("same splits in the loop:", same)
    return same
