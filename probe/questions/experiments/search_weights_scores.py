"""Does a search weight its scores by the `sample_weight` that is given to `fit`?

keywords: GridSearchCV RandomizedSearchCV weights weighted scorer scoring metric passed used
    validation test fit_params metadata routing
source:
    sklearn.model_selection._search.BaseSearchCV._get_routed_params_for_fit: score["sample_weight"]
    sklearn.model_selection._validation._fit_and_score: _score(estimator, X_test

[yes]
answer: The `sample_weight` of a search's `fit` weights the test scores as well as the training.
why: The search passes the weights on to its scorer, if the scorer takes them.
unless: A scorer of your own that has no `sample_weight` parameter gets none. With metadata routing
    switched on, the scorer has to ask for them.
advice: Expect another `best_score_`, and perhaps another winner, than before release 1.7.

[no]
answer: The `sample_weight` of a search's `fit` weights only the training. The test scores count
    each row once.
why: The weights go to the model's `fit`, and the scorer is called without them.
unless: From release 1.4 on, metadata routing can pass them to a scorer that asks for them.
advice: Upgrade to 1.7 or later, or write a scorer that looks up the weights of its rows.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV

X = np.zeros((12, 1))
y = np.array([0, 1] * 6)
weights = np.where(y == 1, 9.0, 1.0)


def experiment(scoring="accuracy"):
    # Always predicting 1 is right for half of the rows, which carry nine tenths of the weight.
    always_one = DummyClassifier(strategy="constant")
    search = GridSearchCV(always_one, {"constant": [1]}, scoring=scoring, cv=3)
    score = round(float(search.fit(X, y, sample_weight=weights).best_score_), 6)
    print("best_score_:", score, "(0.5 without the weights, 0.9 with them)")
    assert score in (0.5, 0.9)
    return score == 0.9


def control_yes():
    """a scorer that applies the weights itself"""
    return experiment(lambda model, X, y: model.score(X, y, np.where(y == 1, 9.0, 1.0)))


def control_no():
    """a scorer that takes no weights"""
    return experiment(lambda model, X, y: model.score(X, y))


def not_applicable():
    """in this release, a search's fit takes no sample_weight"""
    from inspect import signature

    return list(signature(GridSearchCV.fit).parameters) == ["self", "X", "y", "groups"]
