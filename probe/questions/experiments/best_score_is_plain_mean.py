"""Does `best_score_` equal the mean of `cross_val_score` on the same unequal folds?

keywords: iid weighted average mean_test_score differs mismatch different scores GridSearchCV
source:
    sklearn.model_selection._search.BaseSearchCV._format_results: np.average(array, axis=1
    sklearn.model_selection._search.BaseSearchCV.fit: np.average(array, axis=1
    sklearn.model_selection._search.BaseSearchCV._fit: np.average(array, axis=1

[yes]
answer: `best_score_` is the plain mean of the folds' scores, as `cross_val_score(...).mean()` is,
    even if the folds differ in size.
why: The search averages the scores with no weights.
unless: The two differ if their folds do (an unseeded shuffle), or if the model has no fixed seed.
advice: To compare them, give both the same splitter with an integer `random_state`.

[no]
answer: `best_score_` weights each fold by its number of test rows, so on unequal folds it differs
    from `cross_val_score(...).mean()`.
why: `iid` is true by default, which makes the folds' sizes the weights of the average.
unless: With `iid=False`, or with folds of equal size, the two agree.
advice: Pass `iid=False` to the search.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, cross_val_score

X, y = np.arange(10).reshape(-1, 1), np.ones(10)  # Three folds have 4, 3 and 3 rows.


def mean_row(model, X, y):  # A score that differs from fold to fold.
    return X.mean()


def experiment(rows=10, weights=None):
    data, options = (X[:rows], y[:rows]), {"cv": 3, "scoring": mean_row}
    search = GridSearchCV(KernelRidge(), {"alpha": [1]}, **options).fit(*data)
    scores = cross_val_score(KernelRidge(alpha=1), *data, **options)
    mean = np.average(scores, weights=weights)
    print("scores:", scores.tolist(), "mean:", mean, "best_score_:", search.best_score_)
    assert np.isfinite([mean, search.best_score_]).all(), "a fit failed"
    return bool(np.isclose(search.best_score_, mean))


def control_yes():
    """folds of equal size"""
    return experiment(rows=9)


def control_no():
    """a mean that weights the last fold most"""
    return experiment(weights=[1, 1, 4])
