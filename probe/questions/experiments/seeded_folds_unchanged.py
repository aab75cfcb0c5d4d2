"""For each splitter, does a seed give the folds that it gave in the previous release?

keywords: upgrade version reproducible random_state changed results StratifiedKFold GroupKFold
source:
    sklearn.model_selection._split.{changed}: class
    sklearn.model_selection._split.KFold._iter_test_indices: check_random_state(

[yes]
answer: On this test's data, whose groups differ in size, each seeded splitter gives the folds that
    it gave in the release before.
why: Each splitter still draws from its `RandomState` and deals out the rows as it did.
unless: Other data or settings may tell releases apart. With groups of equal size, `GroupKFold`
    follows NumPy's sort order before 1.9, so its folds can change in 1.9 or with NumPy.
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
settings = ({}, {"shuffle": True}, {"train_size": 0.5}, {"train_size": 0.5, "test_size": 0.25})


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_fit_[:, 0].astype(int).tolist()  # KernelRidge keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    seen.append((train_rows, test_rows))
    return 0


def fingerprint(cv):
    seen.clear()
    model_selection.cross_val_score(KernelRidge(), X, y, groups=groups, cv=cv, scoring=spy)
    return format(zlib.crc32(str([[list(map(int, s)) for s in f] for f in seen]).encode()), "08x")


def experiment():
    found, public = {}, {k: v for k, v in vars(model_selection).items() if "Base" not in k}
    for name, Splitter in sorted(public.items()):
        accepts = set(signature(Splitter).parameters if name.endswith(("KFold", "Split")) else ())
        for options in settings:
            if accepts >= {"n_splits", *options}:
                shuffles = "random_state" in accepts and "shuffle" not in accepts - set(options)
                cv = Splitter(n_splits=3, **options, **({"random_state": 0} if shuffles else {}))
                found[f"{name}({', '.join(options)})"] = fingerprint(cv)
    print(found)
    return found


def _seeds_agree(*seeds):
    splitters = [model_selection.KFold(3, shuffle=True, random_state=seed) for seed in seeds]
    return len(set(map(fingerprint, splitters))) == 1


def control_yes():
    """one splitter twice with the same seed"""
    return _seeds_agree(0, 0)


def control_no():
    """one splitter with two seeds"""
    return _seeds_agree(0, 1)
