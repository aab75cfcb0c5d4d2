"""Is `best_estimator_` the model of the best split?

keywords: fold highest score keep kept return pick choose winner GridSearchCV which one
source:
    sklearn.model_selection._search.BaseSearchCV.fit: best_estimator_.fit(X, y
    sklearn.model_selection._search.BaseSearchCV.fit: best_estimator.fit(X, y
    sklearn.model_selection._search.BaseSearchCV._fit: best_estimator.fit(X, y

[no]
answer: `best_estimator_` is none of the models that were trained on the splits. It is a new model,
    with the parameters whose mean score was best.
why: The search keeps only the scores of each split's model, and then fits once more on all rows.
unless: With `refit=False` there is no `best_estimator_` at all.
advice: Do not pick the best split's model: its score mostly shows that its test rows were easy.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

X, y = load_diabetes(return_X_y=True)
split_models = []


def note_model(model, X_test, y_test):  # A scorer that keeps the model of each split.
    if model not in split_models:  # Old releases score each model twice.
        split_models.append(model)
    return model.score(X_test, y_test)


def run_search():
    split_models.clear()
    grid = {"alpha": [0.1, 1]}
    return GridSearchCV(Ridge(), grid, cv=3, scoring=note_model).fit(X, y)


def is_a_split_model(model):
    print("first coefficient, by split:", [round(float(m.coef_[0]), 1) for m in split_models])
    print("and of the final model:", round(float(model.coef_[0]), 1))
    return any((model.coef_ == other.coef_).all() for other in split_models)


def experiment():
    return is_a_split_model(run_search().best_estimator_)


def control_yes():
    """a model that is trained again on the first split's rows"""
    from sklearn.model_selection import KFold

    train, _ = next(KFold(3).split(X))
    return is_a_split_model(Ridge(**run_search().best_params_).fit(X[train], y[train]))


def control_no():
    """a model that is trained on all the rows"""
    return is_a_split_model(Ridge(**run_search().best_params_).fit(X, y))
