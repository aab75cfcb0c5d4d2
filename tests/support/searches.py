"""Searches and splitters that tests build on. Importable, so that workers can unpickle them."""

import pytest
from sklearn.model_selection import KFold, cross_val_score
from sklearn.model_selection._search import BaseSearchCV


def unseeded(n_splits=3):
    return KFold(n_splits, shuffle=True)


def seeded(n_splits=3, seed=0):
    return KFold(n_splits, shuffle=True, random_state=seed)


both_seeds = pytest.mark.parametrize(
    ("cv", "verdict"), [(unseeded(), "different"), (seeded(), "identical")]
)


class Batched(BaseSearchCV):
    """Calls `evaluate_candidates` once per batch of tags, with that batch's splitter if given."""

    def __init__(self, estimator, batches=((0, 1), (2, 3)), cv=3, splitters=None, n_jobs=None):
        super().__init__(estimator, cv=cv, n_jobs=n_jobs, return_train_score=False)
        self.batches = batches
        self.splitters = splitters

    def _run_search(self, evaluate_candidates):
        for number, tags in enumerate(self.batches):
            options = {"cv": self.splitters[number]} if self.splitters else {}
            evaluate_candidates([{"tag": tag} for tag in tags], **options)


class Scripted:
    """Yields the next list of folds on each call of `split`."""

    def __init__(self, *calls):
        self.calls = list(calls)
        self.made = 0

    def get_n_splits(self, X=None, y=None, groups=None):
        return len(self.calls[0])

    def split(self, X=None, y=None, groups=None):
        self.made += 1
        return iter(self.calls[min(self.made, len(self.calls)) - 1])


class HomeMade:
    """A search from a library that has never heard of `BaseEstimator`."""

    def __init__(self, models, cv, prepare=None):
        self.models = models
        self.cv = cv
        self.prepare = prepare

    def fit(self, X, y=None):
        for model in self.models:
            data = self.prepare(X, y) if self.prepare else (X, y)
            cross_val_score(model, *data, cv=self.cv)
        return self


def only(items):
    (item,) = items
    return item


def as_journal(run):
    return sorted(
        [fit.params.get("tag", 0), fit.train.tolist(), fit.test.tolist()] for fit in run.fits
    )
