"""Is a pipeline's transformer refitted in each fold, on that fold's training rows alone?

keywords: scaler StandardScaler scale preprocessing imputer PCA leak leakage make_pipeline step
    cross_val_score GridSearchCV cross-validation fitted separately inside test
source:
    sklearn.model_selection._validation.cross_validate: clone(estimator)
    sklearn.model_selection._validation.cross_val_score: clone(estimator)

[yes]
answer: A transformer inside a pipeline is fitted anew in each fold, and only on that fold's
    training rows.
why: Each fold gets an unfitted clone of the whole pipeline, and fits it on its training rows.
unless: A transformer that you fit before cross-validating has seen the test rows of every fold.
advice: Put each step that learns from the data inside the pipeline, and pass it the raw rows.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X = np.arange(6.0).reshape(-1, 1)  # Each row holds its own number.
y = np.arange(6.0)
fitted_on = []


class WatchedScaler(StandardScaler):  # It notes which rows it is fitted on.
    def fit(self, X, y=None):
        fitted_on.append([int(row) for row in X[:, 0]])
        return super().fit(X)


def fitted_once_per_fold():
    training_rows = [train.tolist() for train, test in KFold(3).split(X)]
    print("training rows, by fold:  ", training_rows)
    print("the scaler was fitted on:", fitted_on)
    return fitted_on == training_rows


def experiment():
    fitted_on.clear()
    cross_val_score(make_pipeline(WatchedScaler(), Ridge()), X, y, cv=KFold(3))
    return fitted_once_per_fold()


def control_yes():
    """a loop that fits a scaler on each fold's training rows"""
    fitted_on.clear()
    for train, _ in KFold(3).split(X):
        WatchedScaler().fit(X[train])
    return fitted_once_per_fold()


def control_no():
    """a scaler that is fitted before cross-validating"""
    fitted_on.clear()
    cross_val_score(Ridge(), WatchedScaler().fit_transform(X), y, cv=KFold(3))
    return fitted_once_per_fold()
