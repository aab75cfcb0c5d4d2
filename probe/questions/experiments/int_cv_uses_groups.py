"""Does `cv=5` keep each group in one fold when a classifier is given `groups`?

keywords: integer default ignored GroupKFold patient subject leakage GridSearchCV cross_val_score
source:
    sklearn.model_selection._split.check_cv: StratifiedKFold(

[no]
answer: `cv=5` ignores `groups`: rows of one group end up in both the training and the test rows.
why: For a classifier, an integer becomes `StratifiedKFold`, which makes no use of groups.
unless: A group splitter, such as `GroupKFold`, does keep each group on one side.
advice: Pass `cv=GroupKFold(5)` as well as `groups`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.semi_supervised import LabelPropagation  # A classifier that keeps its training rows.

X, seen = np.arange(50).reshape(-1, 1), []  # X holds the row numbers.
y, groups = np.repeat([0, 1], 25), np.arange(50) % 5


def spy(model, X, y):  # A scorer that notes each fit's training and test rows.
    seen.append((model.X_[:, 0].tolist(), X[:, 0].tolist()))
    return 0


def experiment(cv=5):
    cross_val_score(LabelPropagation(), X, y, groups=groups, cv=cv, scoring=spy)
    sides = [[{groups[int(row)] for row in side} for side in fit] for fit in seen]
    shared = [len(train & test) for train, test in sides]
    print("groups on both sides, by fold:", shared)
    return shared == [0] * 5


def control_yes():
    """GroupKFold(5)"""
    from sklearn.model_selection import GroupKFold

    return experiment(GroupKFold(5))


def control_no():
    """a plain KFold(5)"""
    from sklearn.model_selection import KFold

    return experiment(KFold(5))
