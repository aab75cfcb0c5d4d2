"""Does the order of the rows change the folds, even with a seeded shuffle?

keywords: sort sorted sorting reorder reversed dataframe KFold random_state seed different results
    scores samples position
source:
    sklearn.model_selection._split.KFold._iter_test_indices: np.arange(n_samples)

[yes]
answer: The same rows in another order fall into other folds, even with `shuffle=True` and the
    same `random_state`.
why: The splitter shuffles and cuts the positions 0, 1, 2 and so on. It never looks at what a row
    holds.
unless: Folds that are tied to the rows themselves, as by `PredefinedSplit` with a fold number for
    each row, move with them.
advice: Sort the rows by a unique key before you split, or store each row's fold with the data.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold, cross_val_score

rows = np.arange(9)  # Each row holds its own number.


def folds_of(order, cv):
    folds = []

    def note_rows(model, X_test, y_test):  # A scorer that notes which rows it is given.
        folds.append(sorted(X_test[:, 0].tolist()))
        return 0

    cross_val_score(DummyRegressor(), order.reshape(-1, 1), order, cv=cv, scoring=note_rows)
    print("rows in the order", order.tolist(), "give the test folds", sorted(folds))
    return sorted(folds)


def experiment():
    cv = KFold(3, shuffle=True, random_state=0)
    return folds_of(rows, cv) != folds_of(rows[::-1], cv)


def control_yes():
    """no shuffle, and the first row moved to the end"""
    return folds_of(rows, KFold(3)) != folds_of(np.roll(rows, -1), KFold(3))


def control_no():
    """a PredefinedSplit whose fold numbers move with the rows"""
    from sklearn.model_selection import PredefinedSplit

    forwards, backwards = (folds_of(o, PredefinedSplit(o % 3)) for o in (rows, rows[::-1]))
    return forwards != backwards
