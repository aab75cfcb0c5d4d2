"""Does `SequentialFeatureSelector` reuse unseeded splits?

keywords: feature selection forward backward subsets SFS folds shuffle
needs: sklearn.feature_selection:SequentialFeatureSelector
recorder: same folds
source:
    sklearn.feature_selection.SequentialFeatureSelector: cross_val_score(

[no]
answer: If the splitter shuffles with no seed, `SequentialFeatureSelector` scores each subset of
    features on different folds, so luck takes part in the choice.
why: It calls `cross_val_score` once for each subset, and each call splits again.
unless: The default `cv=5` does not shuffle, and a splitter with an integer seed repeats its folds.
advice: Give the splitter an integer `random_state`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold

X = np.arange(90).reshape(-1, 1) + np.array([0, 100, 200])  # Each value ends in its row's number.
y = np.ones(90)
seen = []


def spy(model, X, y):  # A scorer that notes each fit's training and test rows.
    seen.append(((model.X_fit_[:, 0] % 100).tolist(), (X[:, 0] % 100).tolist()))
    return 0


def folds_agree():
    print("first test rows, by subset:", [test[:4] for _, test in seen[::3]])
    return seen == seen[:3] * 3  # Did the first subset's three folds repeat for all three subsets?


def experiment(seed=None):
    cv = KFold(3, shuffle=True, random_state=seed)
    SequentialFeatureSelector(KernelRidge(), n_features_to_select=1, cv=cv, scoring=spy).fit(X, y)
    return folds_agree()


def control_yes():
    """the same selector with a seeded splitter"""
    return experiment(seed=0)


def control_no():
    """a loop that scores three models, each with another seed"""
    from sklearn.model_selection import cross_val_score

    for seed in range(3):
        cv = KFold(3, shuffle=True, random_state=seed)
        cross_val_score(KernelRidge(alpha=1 + seed), X, y, cv=cv, scoring=spy)
    return folds_agree()
