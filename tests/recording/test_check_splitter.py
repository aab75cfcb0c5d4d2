import itertools

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, StratifiedKFold

import probe


class Halves:
    def __init__(self, spoil=lambda train, test: (train, test), promised=2):
        self.spoil = spoil
        self.promised = promised

    def get_n_splits(self, X=None, y=None, groups=None):
        return self.promised

    def split(self, X, y=None, groups=None):
        first, second = np.array_split(np.arange(len(X)), 2)
        yield self.spoil(first, second)
        yield self.spoil(second, first)


class ReusesItsArrays(Halves):
    def split(self, X, y=None, groups=None):
        order = np.arange(len(X))
        for _ in range(2):
            order[:] = np.roll(order, 1)
            yield order[1:], order[:1]


@pytest.mark.parametrize(
    ("cv", "repeatable"),
    [
        (Halves(), True),
        (GroupKFold(3), True),
        (StratifiedKFold(10), True),
        (KFold(shuffle=True), False),
        (KFold(shuffle=True, random_state=np.random.RandomState(0)), False),
    ],
)
def test_sound_splitters_pass(cv, repeatable):
    report = probe.check_splitter(cv, examples=25)
    assert report.repeatable is repeatable
    assert report.datasets > 0


@pytest.mark.parametrize(
    ("cv", "words"),
    [
        (Halves(promised=3), "says 3, but split yields 2"),
        (Halves(promised=1), "yields more"),
        (Halves(lambda train, test: (train + 1, test)), "overlap"),
        (Halves(lambda train, test: (train + 100, test)), "out of range"),
        (Halves(lambda train, test: (train * 1.0, test)), "neither integer"),
        (Halves(lambda train, test: 1 / 0), "ZeroDivisionError"),
        (ReusesItsArrays(), "yield new arrays"),
        (KFold(1000), "accepted none"),
    ],
)
def test_faults_are_named(cv, words):
    with pytest.raises(probe.SplitterFault, match=words):
        probe.check_splitter(cv, examples=25)


def test_folds_that_coincide_by_chance_are_no_fault():
    class Lucky(Halves):
        """Like an unseeded shuffle of few rows, it sometimes draws one split twice."""

        calls = itertools.count()

        def split(self, X, y=None, groups=None):
            folds = list(super().split(X))
            return folds if next(self.calls) % 3 == 0 else folds[:1] * 2

    assert not probe.check_splitter(Lucky(), np.zeros((4, 1)), np.arange(4)).repeatable


def test_the_counter_example_is_shrunk():
    def overlaps_when_uneven(train, test):
        return (train, test) if len(train) == len(test) else (train, train[:1])

    with pytest.raises(probe.SplitterFault, match="counter-example: 5 rows"):
        probe.check_splitter(Halves(overlaps_when_uneven))


def test_with_the_authors_own_data():
    cv = PredefinedSplit([0, 1] * 50)
    assert probe.check_splitter(cv, np.zeros((100, 1)), np.arange(100)).datasets == 1
    assert probe.check_splitter(cv, np.zeros((100, 1))).repeatable


def test_the_splitters_random_state_is_left_alone():
    state = np.random.RandomState(0)
    probe.check_splitter(KFold(2, shuffle=True, random_state=state), examples=5)
    assert state.rand() == np.random.RandomState(0).rand()
