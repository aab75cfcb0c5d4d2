"""Does a second call of `evaluate_candidates` reuse unseeded splits?

keywords: custom search subclass BaseSearchCV _run_search batches bayesian BayesSearchCV skopt folds
needs: sklearn.model_selection:GridSearchCV._run_search
recorder: identical
source:
    sklearn.model_selection._search.BaseSearchCV.fit: cv.split(

[no]
answer: A search whose `_run_search` calls `evaluate_candidates` twice scores the two batches on
    different folds if the splitter shuffles with no seed.
why: `cv.split` is called inside `evaluate_candidates`, so each call shuffles anew.
unless: A splitter with an integer seed, or a list of splits, gives every batch the same folds.
advice: Give the splitter an integer `random_state`, or pass `cv=list(cv.split(X, y))`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold

X = np.arange(90).reshape(-1, 1)  # Each row holds its own number.
y = np.ones(90)
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_fit_[:, 0].astype(int).tolist()  # KernelRidge keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    if test_rows != train_rows:  # Old releases score the training rows too.
        seen.append((train_rows, test_rows))
    return 0


class TwoCalls(GridSearchCV):
    def _run_search(self, evaluate_candidates):
        evaluate_candidates([{"alpha": 1}])
        evaluate_candidates([{"alpha": 2}])


def experiment(seed=None, Search=TwoCalls):
    cv = KFold(3, shuffle=True, random_state=seed)
    Search(KernelRidge(), {"alpha": [1, 2]}, cv=cv, scoring=spy).fit(X, y)
    print("first test rows, by call:", seen[0][1][:5], seen[3][1][:5])
    return seen[:3] == seen[3:]  # The first three fits against the last three.


def control_yes():
    """the same search with a seeded splitter"""
    return experiment(seed=0)


def control_no():
    """a search that passes another splitter to its second call"""

    class TwoSplitters(GridSearchCV):
        def _run_search(self, evaluate_candidates):
            for seed in (1, 2):
                evaluate_candidates([{"alpha": seed}], KFold(3, shuffle=True, random_state=seed))

    return experiment(Search=TwoSplitters)
