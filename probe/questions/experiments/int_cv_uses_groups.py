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
from sklearn.semi_supervised import LabelPropagation

X = np.arange(50).reshape(-1, 1)  # Each row holds its own number.
y = np.repeat([0, 1], 25)
groups = np.arange(50) % 5
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_[:, 0].astype(int).tolist()  # This model keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    seen.append((train_rows, test_rows))
    return 0


def experiment(cv=5):
    cross_val_score(LabelPropagation(), X, y, groups=groups, cv=cv, scoring=spy)
    shared = [len(set(groups[train]) & set(groups[test])) for train, test in seen]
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
