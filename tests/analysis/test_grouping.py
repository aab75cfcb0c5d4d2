"""Which calls are one search's candidates, and when some of them went unseen."""

import functools
from multiprocessing.pool import ThreadPool

import numpy as np
import pytest
from installed import needs_sklearn
from searches import Batched, both_seeds, only, seeded, unseeded
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.multioutput import ClassifierChain
from spy import Spy, numbered

import probe

X, y = numbered(40)
MODELS = [Spy(tag=1), Spy(tag=2)]


class Steps:
    """An object whose `fit` gets no data that the candidates' rows could be looked up in."""

    def fit(self, steps):
        for step in steps:
            step()


def score(model, data=X, target=y, **options):
    return functools.partial(cross_val_score, model, data, target, **options)


def runs_of(work):
    with probe.record() as recording:
        work() if callable(work) else Steps().fit(work)
    return recording.runs


def verdicts(work):
    return [run.verdict for run in runs_of(work)]


class TestCandidatesThatGetOtherData:
    rich = np.random.RandomState(0).rand(80, 3)
    sorted_y = np.repeat([0, 1], 20)

    def verdict(self, first, second, target):
        return only(verdicts([score(Ridge(1), first, target), score(Ridge(2), second, target)]))

    def test_some_rows_replaced(self):
        replaced = np.vstack([self.rich[:39], self.rich[-1:]])
        assert self.verdict(self.rich[:40], replaced, y) == "different"

    def test_other_columns_of_the_same_rows(self):
        assert self.verdict(self.rich[:40, :2], self.rich[:40, 1:], self.sorted_y) == "identical"

    def test_a_shared_column_of_few_values_proves_nothing(self):
        first, second = (np.column_stack([self.sorted_y, part]) for part in np.split(self.rich, 2))
        assert self.verdict(first, second, self.sorted_y) == "unknown"


@both_seeds
def test_candidates_that_differ_only_inside_a_container(cv, verdict):
    models = [LogisticRegression(class_weight={0: 1, 1: weight}) for weight in (2, 3)]
    assert verdicts([score(model, cv=cv) for model in models]) == [verdict]


@both_seeds
def test_a_search_of_searches(cv, verdict):
    searches = [GridSearchCV(Spy(), {"tag": [tag, tag + 1]}, cv=cv) for tag in (0, 2)]
    outer, *inner = runs_of([lambda search=search: search.fit(X, y) for search in searches])
    assert (outer.verdict, outer.candidates) == (verdict, 4)
    assert [(run.parent, run.verdict) for run in inner] == [(outer, "identical")] * 2


def test_searches_on_other_targets_are_not_rivals():
    search = GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=unseeded())
    steps = [lambda target=target: search.fit(X, target) for target in X.T]
    assert verdicts(steps) == ["identical", "identical"]


@both_seeds
def test_a_search_that_also_scores_on_the_side(cv, verdict):
    class Refines(Batched):
        def _run_search(self, evaluate_candidates):
            evaluate_candidates([{"tag": 1}, {"tag": 2}])
            cross_val_score(Spy(tag=3), X, y, cv=self.cv)

    assert verdicts(lambda: Refines(Spy(), cv=cv).fit(X, y)) == [verdict]


@both_seeds
def test_candidates_in_a_pool_that_is_older_than_the_recording(cv, verdict):
    with ThreadPool(1) as pool:
        assert verdicts([score(MODELS[0], cv=cv), lambda: pool.apply(score(MODELS[1], cv=cv))]) == [
            verdict
        ]


def test_candidates_in_a_hand_written_loop():
    by_hand = [score(model) for model in MODELS] + [lambda: list(unseeded().split(X))]
    assert "no fit was seen on the folds" in only(runs_of(by_hand)).judgement.cause
    handed_on = [lambda model=model: score(model, cv=seeded().split(X))() for model in MODELS]
    assert verdicts(handed_on) == ["identical"]


def test_a_loop_in_a_function_named_after_splits_is_still_a_loop():
    def score_splits():
        return list(unseeded().split(X))

    class Delegates:
        def get_n_splits(self, X=None, y=None, groups=None):
            return 3

        def split(self, X, y=None, groups=None):
            return self.make_folds(X)

        def make_folds(self, X):
            return seeded().split(X)

    assert verdicts([*map(score, MODELS), score_splits]) == ["unknown"]
    assert verdicts([score(model, cv=Delegates()) for model in MODELS]) == ["identical"]


def test_a_search_of_searches_with_one_that_shows_nothing():
    class Silent(Batched):
        def fit(self, X, y):
            return self

    class StepSearch(Steps):
        pass

    searches = [GridSearchCV(Spy(), {"tag": [1, 2]}), Silent(Spy())]
    steps = [lambda search=search: search.fit(X, y) for search in searches]
    assert verdicts(lambda: StepSearch().fit(steps)) == ["identical", "unknown"]


def test_a_search_class_from_the_script_that_shows_nothing():
    def work():
        class Silent(Batched):
            def fit(self, X, y):
                return self

        Silent(Spy()).fit(X, y)

    assert verdicts(work) == ["unknown"]


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ([score(Ridge(random_state=n), cv=seeded(seed=n)) for n in (0, 1)], ["single"] * 2),
        ([score(Ridge(), cv=3), score(Ridge(2), target=X[:, 1], cv=4)], ["single"] * 2),
        (
            [*map(score, MODELS), lambda: cross_val_predict(Spy(), X, y, cv=4)],
            ["identical", "single"],
        ),
        (lambda: ClassifierChain(Spy(), cv=unseeded()).fit(X, np.c_[y, 1 - y, y]), ["single"] * 2),
    ],
    ids=["one model, many seeds", "two targets", "predictions of the winner", "a chain"],
)
def test_calls_that_are_not_rivals(work, expected):
    assert verdicts(work) == expected


@needs_sklearn("1.5")
def test_a_prefit_model_is_not_cross_validated():
    from sklearn.model_selection import TunedThresholdClassifierCV

    tuned = TunedThresholdClassifierCV(LogisticRegression().fit(X, y), cv="prefit", refit=False)
    assert verdicts(lambda: tuned.fit(X, y)) == []


def test_a_block_that_opens_inside_a_search_still_sees_one_run():
    class Overrides(probe.instrument(Batched)):
        def fit(self, X, y):
            return super().fit(X, y)

    search = Overrides(Spy(), cv=unseeded())
    assert verdicts(lambda: search.fit(X, y)) == ["different"]
    assert only(search.recording_.runs).verdict == "different"
