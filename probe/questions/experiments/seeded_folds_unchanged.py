"""For each splitter, does a seed give the folds that it gave in the previous release?

keywords: upgrade version reproducible random_state changed results StratifiedKFold GroupKFold
source:
    sklearn.model_selection._split.{changed}: class
    sklearn.model_selection._split.KFold._iter_test_indices: check_random_state(

[yes]
answer: On this test's data, each seeded splitter gives the folds that it gave in the release
    before.
why: Each splitter still draws from its `RandomState` and deals out the rows as it did.
unless: Other data may tell releases apart, and so may NumPy: `GroupKFold` with groups of equal size
    depended on its sort order until 1.9.
advice: To keep folds for good, save their row numbers and pass that list as `cv`.

[no]
answer: On this test's data, the same seed gives other folds than in the release before, for at
    least one splitter.
why: A seed fixes the random numbers, but not how a splitter turns them into folds.
unless: The other splitters gave the same folds on this data. NumPy's version may have changed
    between the two measurements as well.
advice: To keep folds for good, save their row numbers and pass that list as `cv`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import zlib
from inspect import signature

import numpy as np
from sklearn import model_selection
from sklearn.kernel_ridge import KernelRidge

groups = np.repeat(np.arange(12), np.arange(2, 14))  # Unequal, so that no sort has ties to break.
X, y, seen = np.arange(90).reshape(-1, 1), np.arange(90) ** 2 % 7 // 2, []


def spy(model, X, y):  # A scorer that notes each fit's training and test rows.
    seen.append((model.X_fit_[:, 0].tolist(), X[:, 0].tolist()))
    return 0


def fingerprint(cv):
    seen.clear()
    model_selection.cross_val_score(KernelRidge(), X, y, groups=groups, cv=cv, scoring=spy)
    return format(zlib.crc32(str([[list(map(int, s)) for s in f] for f in seen]).encode()), "08x")


def experiment(seed=0):
    found = {}
    for name, Splitter in sorted(vars(model_selection).items()):
        accepts = signature(Splitter).parameters if name.endswith(("KFold", "Split")) else {}
        if "n_splits" in accepts and not name.startswith("Base"):
            wanted = {"n_splits": 3, "n_repeats": 2, "shuffle": True, "random_state": seed}
            options = {key: value for key, value in wanted.items() if key in accepts}
            if "random_state" in accepts:
                found[name + " seeded"] = fingerprint(Splitter(**options))
            if "shuffle" in accepts or "random_state" not in accepts:
                found[name + " unshuffled"] = fingerprint(Splitter(3))
    print(found)
    return found


def control_yes():
    """the same seed twice"""
    return experiment() == experiment()


def control_no():
    """another seed"""
    return experiment() == experiment(seed=1)
