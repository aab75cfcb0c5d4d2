"""Is `best_estimator_` trained on all the rows, validation rows included?

keywords: refit retrain final model whole entire data set GridSearchCV PredefinedSplit holdout
source:
    sklearn.model_selection._search.BaseSearchCV.fit: best_estimator_.fit(X, y
    sklearn.model_selection._search.BaseSearchCV.fit: best_estimator.fit(X, y
    sklearn.model_selection._search.BaseSearchCV._fit: best_estimator.fit(X, y

[yes]
answer: `best_estimator_` is trained on every row given to `fit`, even rows that the search only
    ever used for validation.
why: After choosing the parameters, the search fits a new model on the whole of `X` and `y`.
unless: With `refit=False` there is no final fit, and no `best_estimator_`.
advice: Measure the final model on rows that were never given to `fit`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, PredefinedSplit

X, y, seen = np.arange(10).reshape(-1, 1), np.ones(10), []  # X holds the row numbers.


def spy(model, X, y):  # A scorer that notes each fit's training and test rows.
    if len(X) != len(model.X_fit_):  # Old releases score the training rows too.
        seen.append((model.X_fit_[:, 0].tolist(), X[:, 0].tolist()))
    return 0


def experiment(final_model=lambda search: search.best_estimator_):
    cv = PredefinedSplit([-1] * 7 + [0] * 3)  # The last three rows are only for validation.
    search = GridSearchCV(KernelRidge(), {"alpha": [1, 2]}, cv=cv, scoring=spy).fit(X, y)
    trained_on = final_model(search).X_fit_[:, 0].tolist()
    print("validation rows:", seen[0][1])
    print("the final model was trained on:", trained_on)
    return sorted(trained_on) == list(range(10))


def control_yes():
    """a model fitted on all the rows"""
    return experiment(lambda search: KernelRidge().fit(X, y))


def control_no():
    """a model fitted on the training rows alone"""
    return experiment(lambda search: KernelRidge().fit(X[:7], y[:7]))
