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
from sklearn.semi_supervised import LabelPropagation

X = np.arange(50).reshape(-1, 1)  # Each row holds its own number.
y = np.repeat([0, 1], 25)
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_[:, 0].astype(int).tolist()  # This model keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    seen.append((train_rows, test_rows))
    return 0


def experiment(cv=5):
    cross_val_score(LabelPropagation(), X, y, cv=cv, scoring=spy)
    tested = [row for train_rows, test_rows in seen for row in test_rows]
    class_0 = [row for row in tested if y[row] == 0]
    class_1 = [row for row in tested if y[row] == 1]
    print("rows of class 0, in the order tested:", class_0)
    return class_0 != sorted(class_0) or class_1 != sorted(class_1)


def control_yes():
    """a splitter made with shuffle=True"""
    from sklearn.model_selection import StratifiedKFold

    return experiment(StratifiedKFold(5, shuffle=True, random_state=0))


def control_no():
    """a splitter made with shuffle=False"""
    from sklearn.model_selection import KFold

    return experiment(KFold(5, shuffle=False))
