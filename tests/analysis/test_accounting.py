"""A home-made search is `identical` only if all that it did is accounted for."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score

import probe

random = np.random.RandomState(0)
X = random.normal(size=(60, 3))
y = X[:, 0] + random.normal(size=60)
FOLDS = list(KFold(3).split(X))


def shuffled(seed):
    return KFold(3, shuffle=True, random_state=seed)


class Search:
    """Compares two candidates on equal folds, and then does something more."""

    def __init__(self, afterwards):
        self.afterwards = afterwards

    def fit(self, X, y):
        for alpha in (1, 2):
            cross_val_score(Ridge(alpha), X, y, cv=FOLDS)
        self.afterwards()


class Part:
    def fit(self, rows, alpha=3):
        Ridge(alpha).fit(X[rows], y[rows])


def predicting(*folds):
    for alpha, (train, test) in enumerate(folds, 3):
        Ridge(alpha).fit(X[train], y[train]).predict(X[test])


def out_of_fold(*seeds):
    for alpha, seed in enumerate(seeds, 3):
        cross_val_predict(Ridge(alpha), X, y, cv=shuffled(seed))


PASSES, UNSCORED = ("identical", None), ("unknown", "scores-missed")
AFTERWARDS = {
    "a refit": (lambda: Ridge().fit(X, y), PASSES),
    "a model of each fold": (lambda: [Part().fit(train) for train, _ in FOLDS], PASSES),
    "a model of other rows": (lambda: Ridge(3).fit(X[:30], y[:30]), UNSCORED),
    "one before a harmless one": (
        lambda: [Part().fit(r) for r in (range(30), FOLDS[0][0])],
        UNSCORED,
    ),
    "two predictions of one fold": (lambda: predicting(FOLDS[0], FOLDS[0]), PASSES),
    "two predictions of two folds": (lambda: predicting(FOLDS[0], FOLDS[1]), UNSCORED),
    "predictions on equal folds": (lambda: out_of_fold(0, 0), PASSES),
    "predictions on other folds": (lambda: out_of_fold(0, 1), UNSCORED),
    "a split with no fit": (lambda: list(shuffled(0).split(X)), ("unknown", "fits-missed")),
    "the winner again": (lambda: cross_val_score(Ridge(2), X, y, cv=shuffled(0)), PASSES),
    "another model": (lambda: cross_val_score(Ridge(3), X, y, cv=shuffled(0)), ("different", None)),
    "both again": (
        lambda: [cross_val_score(Ridge(alpha), X, y, cv=shuffled(alpha)) for alpha in (1, 2)],
        ("different", None),
    ),
}


@pytest.mark.parametrize("work", AFTERWARDS)
def test_what_a_search_does_after_its_candidates(work):
    afterwards, expected = AFTERWARDS[work]
    with probe.record() as recording:
        Search(afterwards).fit(X, y)
    run = recording.runs[0]
    assert (run.name, run.verdict, run.reason) == ("Search", *expected)


@pytest.mark.parametrize(("alphas", "is_doubted"), [((1, 2), True), ((1, 1), False)])
def test_other_models_on_data_that_cannot_be_traced_may_be_rivals(alphas, is_doubted):
    tables = (X, y), (np.cos(9 * X[:20]), y[:20])
    with probe.record() as recording:
        for alpha, (data, target) in zip(alphas, tables, strict=True):
            cross_val_score(Ridge(alpha), data, target, cv=3)
    assert any("are rivals" in line for line in recording.unchecked) == is_doubted


@pytest.mark.parametrize(("fold_by_fold", "verdict"), [(True, "identical"), (False, "different")])
def test_fewer_folds_are_an_early_stop_only_where_the_program_could_stop(fold_by_fold, verdict):
    with probe.record() as recording:
        for alpha, folds in ((1, FOLDS), (2, FOLDS[:2])):
            for some in [[fold] for fold in folds] if fold_by_fold else [folds]:
                cross_val_score(Ridge(alpha), X, y, cv=some)
    (run,) = recording.runs
    assert (run.verdict, run.judgement.stopped_early) == (verdict, int(fold_by_fold))


@pytest.mark.parametrize(("sizes", "verdict"), [((20, 20), "unknown"), ((20, 25), "different")])
def test_lost_rows_leave_no_doubt_about_a_fold_of_another_size(sizes, verdict):
    with probe.record() as recording:
        for alpha, data, size in zip((1, 2), (X, np.cos(9 * X)), sizes, strict=True):
            folds = [FOLDS[0], (np.arange(60 - size), np.arange(60 - size, 60))]
            cross_val_score(Ridge(alpha), data, y, cv=folds)
    assert [run.verdict for run in recording.runs] == [verdict]
