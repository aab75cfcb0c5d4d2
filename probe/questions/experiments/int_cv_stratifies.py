"""Does `cv=5` keep the classes' proportions in each fold for a classifier?

keywords: integer default stratified stratify StratifiedKFold imbalanced GridSearchCV
source:
    sklearn.model_selection._split.check_cv: StratifiedKFold(

[yes]
answer: For a classifier, `cv=5` is stratified: each fold has about the same share of each class.
why: An integer becomes `StratifiedKFold` for a classifier whose `y` is binary or multiclass.
unless: A regressor, or a multilabel `y`, gets a plain `KFold`.
advice: Pass `cv=StratifiedKFold(5)` if you want it whatever the estimator is.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.semi_supervised import LabelPropagation  # A classifier that keeps its training rows.

X, seen = np.arange(50).reshape(-1, 1), []  # X holds the row numbers.
y = np.repeat([0, 1], [40, 10])


def spy(model, X, y):  # A scorer that notes each fit's training and test rows.
    seen.append((model.X_[:, 0].tolist(), X[:, 0].tolist()))
    return 0


def experiment(cv=5):
    cross_val_score(LabelPropagation(), X, y, cv=cv, scoring=spy)
    rare = [sum(int(y[int(row)]) for row in test) for _, test in seen]
    print("rows of the rare class, by test fold:", rare)
    return rare == [2] * 5


def control_yes():
    """StratifiedKFold(5)"""
    from sklearn.model_selection import StratifiedKFold

    return experiment(StratifiedKFold(5))


def control_no():
    """a plain KFold(5)"""
    from sklearn.model_selection import KFold

    return experiment(KFold(5))
