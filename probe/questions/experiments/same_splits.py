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
X = np.column_stack([np.arange(len(X)), X])  # Each row carries its number.
grid, seen = {"alpha": [0.01, 0.1, 1, 10]}, []


def spy(model, X, y):  # A scorer that notes each fit's training and test rows.
    if len(X) != len(model.X_fit_):  # Old releases score the training rows too.
        seen.append((model.alpha, model.X_fit_[:, 0].tolist(), X[:, 0].tolist()))
    return model.score(X, y)


def shares_splits(Search, seed, **options):
    seen.clear()
    cv = KFold(3, shuffle=True, random_state=seed)
    Search(KernelRidge(), grid, cv=cv, scoring=spy, **options).fit(X, y)
    folds = [[fit[1:] for fit in seen if fit[0] == alpha] for alpha in grid["alpha"]]
    print(Search.__name__, "first test rows, by candidate:", [f[0][1][:3] for f in folds])
    return all(each == folds[0] for each in folds)


def experiment(seed=None):
    same = [shares_splits(GridSearchCV, seed), shares_splits(RandomizedSearchCV, seed, n_iter=4)]
    return all(same)


def control_yes():
    """the same searches with a seeded splitter"""
    return experiment(seed=0)


def control_no():
    """a loop of cross_val_score, one call per candidate"""
    from sklearn.model_selection import cross_val_score

    class LoopSearch:
        def __init__(self, model, grid, cv, scoring):
            self.cv, self.scoring = cv, scoring

        def fit(self, X, y):
            for alpha in grid["alpha"]:
                cross_val_score(KernelRidge(alpha=alpha), X, y, cv=self.cv, scoring=self.scoring)

    return shares_splits(LoopSearch, seed=None)
