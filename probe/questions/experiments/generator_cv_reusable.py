"""Does a generator as `cv` survive a second `fit`?

keywords: iterator iterable exhausted empty split twice again ValueError no fits were performed
source:
    sklearn.model_selection._split._CVIterableWrapper.__init__: self.cv =

[no]
answer: The first `fit` uses up a generator such as `cv=KFold().split(X)`, and the second one fails.
why: Each `fit` reads `cv` afresh, and a generator yields its splits only once.
unless: A list of splits, or the splitter itself, works any number of times.
advice: Pass the splitter itself, or `cv=list(splitter.split(X, y, groups))`.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold

X = np.arange(30).reshape(-1, 1)  # Each row holds its own number.
y = np.ones(30)
seen = []


def spy(model, X_test, y_test):  # A scorer that notes which rows each model got.
    train_rows = model.X_fit_[:, 0].astype(int).tolist()  # KernelRidge keeps its training rows.
    test_rows = X_test[:, 0].tolist()
    if test_rows != train_rows:  # Old releases score the training rows too.
        seen.append((train_rows, test_rows))
    return 0


def experiment(wrap=iter):
    search = GridSearchCV(KernelRidge(), {"alpha": [1]}, cv=wrap(KFold(3).split(X)), scoring=spy)
    search.fit(X, y)
    first = len(seen)
    try:
        search.fit(X, y)
    except (IndexError, ValueError) as error:
        print("the second fit raised", repr(error))
    print("folds scored by the first fit:", first, "and by the second:", len(seen) - first)
    return seen[first:] == seen[:first]


def control_yes():
    """a list of the same splits"""
    return experiment(list)


def control_no():
    """an iterable that empties itself as it is read"""

    class Draining(list):  # type: ignore[type-arg]
        def __iter__(self):
            while self:
                yield self.pop(0)

    return experiment(Draining)


def not_applicable():
    """this release takes no generator as cv, even for one fit"""
    from sklearn.model_selection import check_cv

    try:
        check_cv(KFold(3).split(X)).get_n_splits()
    except TypeError:
        return True
    return False
