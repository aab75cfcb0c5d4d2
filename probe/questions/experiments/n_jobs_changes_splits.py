"""Does `n_jobs` change the splits?

keywords: parallel workers processes cores joblib multiprocessing reproducible folds
recorder: other folds
source:
    sklearn.model_selection._search.BaseSearchCV.fit: cv.split(
    sklearn.model_selection._search.BaseSearchCV._fit: cv.split(

[no]
answer: With the same seed, a search gives its candidates the same splits at `n_jobs=2` as at
    `n_jobs=1`.
why: The splits are drawn in the calling process, and the workers only receive the row numbers.
unless: A splitter that shuffles with no seed gives other folds on every run, at any `n_jobs`.
advice: If scores move with `n_jobs`, look for an estimator with no integer `random_state`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import zlib

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold

X, y = np.arange(90).reshape(-1, 1), np.ones(90)  # X holds the row numbers.


def spy(model, X, y):  # A worker can only send a score back, so that is a checksum of its rows.
    return zlib.crc32(str([model.X_fit_.tolist(), X.tolist()]).encode())


def checksums(n_jobs, seed=0):
    cv = KFold(3, shuffle=True, random_state=seed)
    search = GridSearchCV(KernelRidge(), {"alpha": [1, 2]}, cv=cv, scoring=spy, n_jobs=n_jobs)
    results = search.fit(X, y).cv_results_
    found = [[int(each) for each in results[f"split{fold}_test_score"]] for fold in range(3)]
    print(f"n_jobs={n_jobs}, checksums by fold and candidate:", found)
    return found


def experiment():
    return checksums(n_jobs=1) != checksums(n_jobs=2)


def control_yes():
    """the same two searches with different seeds"""
    return checksums(n_jobs=1) != checksums(n_jobs=2, seed=1)


def control_no():
    """the same search twice at n_jobs=1"""
    return checksums(n_jobs=1) != checksums(n_jobs=1)
