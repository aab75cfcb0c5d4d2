"""Is the winner of a halving search always ranked first in `cv_results_`?

keywords: HalvingGridSearchCV HalvingRandomSearchCV successive rank_test_score rank best_params_
    best_index_ best_score_ highest mean_test_score match top
needs: sklearn.model_selection._search_successive_halving
source:
    sklearn.model_selection._search_successive_halving._trim_cv_results_to_last_iter: rankdata(
    sklearn.model_selection._search_successive_halving._select_best_index: last_iter
    sklearn.model_selection._search_successive_halving._refit_callable: last_iter

[yes]
answer: The winner of a halving search has rank 1 in `cv_results_`.
why: `cv_results_` holds only the last round, and the ranks are those within that round.
unless: Earlier releases ranked all the rounds together, where an early round could come first.
advice: For the earlier rounds, read `all_cv_results_`, which has no ranks.

[no]
answer: The winner of a halving search need not have rank 1 in `cv_results_`.
why: The winner is the best of the last round, but `rank_test_score` ranks all the rounds together.
    An early round, on few rows, can score higher by chance.
unless: If scores only rise from round to round, the two agree.
advice: Use `best_params_` or `best_index_`, and compare ranks only within one `iter`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated, misc"
import numpy as np
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Ridge
from sklearn.model_selection import HalvingGridSearchCV

X = np.arange(120).reshape(-1, 1)
y = np.arange(120)


def lucky_on_few_rows(model, X_test, y_test):  # A made-up score that is higher in early rounds.
    return model.alpha - len(X_test)


def run_search(scorer):
    grid = {"alpha": [1, 2, 3, 4, 5, 6]}
    search = HalvingGridSearchCV(Ridge(), grid, scoring=scorer, cv=3, factor=2, random_state=0)
    search.fit(X, y)
    print("round of each row of cv_results_:", [int(each) for each in search.cv_results_["iter"]])
    print("its rank:", search.cv_results_["rank_test_score"].tolist())
    return search


def experiment(scorer=lucky_on_few_rows):
    search = run_search(scorer)
    rank = int(search.cv_results_["rank_test_score"][search.best_index_])
    print("the winner's rank:", rank)
    return rank == 1


def control_yes():
    """a score that rises with the number of rows"""
    return experiment(lambda model, X_test, y_test: model.alpha + len(X_test))


def control_no():
    """the worst candidate in place of the winner"""
    results = run_search(lucky_on_few_rows).cv_results_
    return int(results["rank_test_score"][np.argmin(results["mean_test_score"])]) == 1
