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
from sklearn.semi_supervised import LabelPropagation

X = np.arange(50).reshape(-1, 1)  # Each row holds its own number.
y = np.repeat([0, 1], [40, 10])
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_[:, 0].astype(int).tolist()  # This model keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    seen.append((train_rows, test_rows))
    return 0


def experiment(cv=5):
    cross_val_score(LabelPropagation(), X, y, cv=cv, scoring=spy)
    rare = [int(y[test_rows].sum()) for train_rows, test_rows in seen]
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
