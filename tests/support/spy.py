"""An estimator that reads row numbers out of X. It shares no code with the recorder.

It runs on every release, so it keeps to Python 3.6. It writes to a file, so that workers can too.
"""

import contextlib
import json
import os

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


def row_ids(X):
    if hasattr(X, "toarray"):
        X = X.toarray()
    if isinstance(X, list) and isinstance(X[0], str):
        return [int(text.split()[0]) for text in X]
    return [int(value) for value in np.asarray(X)[:, 0]]


def numbered(rows=30, classes=2):
    """Data whose first column is the row number."""
    y = np.arange(rows) % classes
    return np.column_stack([np.arange(rows), y + np.sin(np.arange(rows))]), y


def append(path, line):
    """Workers take turns by making a folder: on Windows, two appends can overwrite each other."""
    turn = f"{path}.turn"
    while True:
        with contextlib.suppress(FileExistsError, PermissionError):
            os.mkdir(turn)
            break
    try:
        with open(path, "a") as file:
            file.write(line)
    finally:
        os.rmdir(turn)


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, journal=None, tag=0, fail=False):
        self.journal = journal
        self.tag = tag
        self.fail = fail

    def fit(self, X, y):
        if self.fail:
            raise RuntimeError("this candidate fails")
        self.classes_ = np.unique(y)
        self.trained_ = row_ids(X)
        return self

    def predict(self, X):
        return np.full(len(row_ids(X)), self.classes_[0])

    def score(self, X, y):
        tested = row_ids(X)
        if self.journal and tested != self.trained_:  # Some tools score the training rows too.
            append(self.journal, json.dumps([self.tag, self.trained_, tested]) + "\n")
        # Depends on every row and on their order, so that equal scores mean equal splits.
        return float(
            np.sin(
                np.dot(np.arange(1, len(tested + self.trained_) + 1), tested + self.trained_)
                + self.tag
            )
        )


def read_journal(path):
    """Sorted [tag, train, test] lists."""
    with open(str(path)) as journal:
        return sorted(json.loads(line) for line in journal)


def fit_and_score(model, X, y, mask):
    """One fold by hand, in a function that a worker can import."""
    return model.fit(X[mask], y[mask]).score(X[~mask], y[~mask])
