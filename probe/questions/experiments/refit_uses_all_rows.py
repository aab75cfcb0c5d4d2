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

X = np.arange(10).reshape(-1, 1)  # Each row holds its own number.
y = np.ones(10)
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_fit_[:, 0].astype(int).tolist()  # KernelRidge keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    if test_rows != train_rows:  # Old releases score the training rows too.
        seen.append((train_rows, test_rows))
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
