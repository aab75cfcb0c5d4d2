"""Does `cv=5` shuffle the rows for a classifier?

keywords: integer default random order sorted GridSearchCV cross_val_score shuffling folds
source:
    sklearn.model_selection._split.check_cv: StratifiedKFold(

[no]
answer: `cv=5` does not shuffle: the rows of each class go to the folds in their given order.
why: For a classifier, an integer becomes `StratifiedKFold`, which does not shuffle unless told to.
unless: A splitter made with `shuffle=True` does, and so does `train_test_split` by default.
advice: If the order means nothing, pass `cv=StratifiedKFold(5, shuffle=True, random_state=0)`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.semi_supervised import LabelPropagation  # A classifier that keeps its training rows.

X, seen = np.arange(50).reshape(-1, 1), []  # X holds the row numbers.
y = np.repeat([0, 1], 25)


def spy(model, X, y):  # A scorer that notes each fit's training and test rows.
    seen.append((model.X_[:, 0].tolist(), X[:, 0].tolist()))
    return 0


def experiment(cv=5):
    cross_val_score(LabelPropagation(), X, y, cv=cv, scoring=spy)
    tested = [[int(row) for _, test in seen for row in test if y[int(row)] == c] for c in (0, 1)]
    print("rows of class 0, in the order tested:", tested[0])
    return any(rows != sorted(rows) for rows in tested)


def control_yes():
    """a splitter made with shuffle=True"""
    from sklearn.model_selection import StratifiedKFold

    return experiment(StratifiedKFold(5, shuffle=True, random_state=0))


def control_no():
    """a splitter made with shuffle=False"""
    from sklearn.model_selection import KFold

    return experiment(KFold(5, shuffle=False))
