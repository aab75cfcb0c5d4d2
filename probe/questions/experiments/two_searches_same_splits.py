"""Do two searches that share a splitter holding a `RandomState` get the same folds?

keywords: compare models instance generator random_state seed reproducible repeat second splits
recorder: same folds
source:
    sklearn.model_selection._split.KFold._iter_test_indices: check_random_state(

[no]
answer: A splitter that holds a `RandomState` instance gives each search different folds, although
    the instance was seeded.
why: Each `split` draws from the same instance, which has moved on since the last one.
unless: With an integer as `random_state`, each `split` starts again from that seed.
advice: To compare models on the same folds, pass an integer as `random_state`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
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


def same_folds(first_cv, second_cv):
    GridSearchCV(KernelRidge(), {"alpha": [1]}, cv=first_cv, scoring=spy).fit(X, y)
    GridSearchCV(KernelRidge(), {"alpha": [2]}, cv=second_cv, scoring=spy).fit(X, y)
    print("first test rows, by search:", seen[0][1][:5], seen[3][1][:5])
    return seen[:3] == seen[3:]  # The first three fits against the last three.


def experiment():
    cv = KFold(3, shuffle=True, random_state=np.random.RandomState(0))
    return same_folds(cv, cv)


def control_yes():
    """a shared splitter with an integer seed"""
    cv = KFold(3, shuffle=True, random_state=0)
    return same_folds(cv, cv)


def control_no():
    """two splitters with different seeds"""
    return same_folds(*(KFold(3, shuffle=True, random_state=seed) for seed in (0, 1)))
