"""Does every round of a halving search use the same rows?

keywords: HalvingGridSearchCV HalvingRandomSearchCV successive iterations subsample resource folds
needs: sklearn.model_selection._search_successive_halving
recorder: identical
source:
    sklearn.model_selection._search_successive_halving._run_search: _SubsampleMetaSplitter(

[no]
answer: By default, each round of a halving search takes a larger sample of every fold's training
    and test rows, so scores from different rounds are not comparable.
why: With `resource="n_samples"`, each round wraps the splitter in a subsampler of its own size.
unless: If `resource` names a parameter, such as `n_estimators`, every round gets the whole folds.
advice: Compare candidates only within one `iter` of `cv_results_`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import HalvingGridSearchCV

X = np.arange(120).reshape(-1, 1)  # Each row holds its own number.
y = np.ones(120)
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_fit_[:, 0].astype(int).tolist()  # KernelRidge keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    seen.append((train_rows, test_rows))
    return 0


def experiment(**resource):
    options = {"cv": 3, "factor": 2, "random_state": 0, "return_train_score": False, **resource}
    search = HalvingGridSearchCV(KernelRidge(), {"alpha": [1, 2, 3, 4]}, scoring=spy, **options)
    search.fit(X, y)
    print("candidates by round:", search.n_candidates_)
    print("training rows in fold 0, by candidate:", [len(train) for train, _ in seen[::3]])
    return seen == seen[:3] * sum(search.n_candidates_)  # Did the first three folds only repeat?


def control_yes():
    """the same search with a parameter as its resource"""
    return experiment(resource="degree", min_resources=1, max_resources=4)


def control_no():
    """the same search, told to grow the number of rows"""
    return experiment(resource="n_samples", min_resources=30)
