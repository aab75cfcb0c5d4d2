"""Whether data is what an earlier call had must not hang on where in memory it happens to be."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score

import probe
from probe.capture.content import sketches
from probe.capture.content.matching import as_stretch
from probe.capture.following import memory
from probe.capture.following.tracker import Tracker

random = np.random.RandomState(0)
X = random.rand(60, 5)
y = 10 * X[:, 0] + 8 * X[:, 1]
ALIKE = np.zeros((20, 2))


class Lazy:
    pass


def test_a_copy_of_varied_rows_is_the_same_table():
    tracker = Tracker()
    assert tracker.follow(X, None) is tracker.follow(X.copy(), None)
    assert tracker.follow(X, None) is not tracker.follow(X[::-1], None)


@pytest.mark.parametrize(
    "make",
    [ALIKE.copy, ALIKE.tolist, lambda: [Lazy() for _ in range(3)], lambda: [(Lazy(), 1)], Lazy],
    ids=["array", "list", "unread items", "unread pairs", "unread"],
)
def test_other_data_is_known_only_as_the_same_object(make, monkeypatch):
    monkeypatch.setattr(Lazy, "shape", (3,), raising=False)
    tracker, kept = Tracker(), make()
    assert tracker.follow(kept, None) is tracker.follow(kept, None)
    # Each of these is freed at once, so the next is likely to get its address.
    tables = [tracker.follow(make(), None) for _ in range(10)]
    assert len(set(tables)) == 10


def test_a_fold_that_looks_like_the_one_before_keeps_its_own_rows():
    data = np.random.RandomState(1).rand(12, 5)
    data[5] = data[4]
    with probe.record() as recording:
        for train, test in LeaveOneOut().split(data):
            model = DummyRegressor().fit(data[train], y[train])
            predicted = model.predict(data[test])
            mean_absolute_error(y[test], predicted)
    (run,) = recording.runs
    assert [fit.test.tolist() for fit in run.fits] == [[row] for row in range(12)]
    assert not recording.findings


@pytest.mark.parametrize("leaky_first", [True, False])
@pytest.mark.parametrize("used", ["leaky", "fair"])
def test_equal_outputs_of_two_steps_keep_their_own_history(leaky_first, used):
    other = random.rand(60, 5)
    fitted_on = {"leaky": (X, y), "fair": (other, 10 * other[:, 0] + 8 * other[:, 1])}
    outputs = {}
    with probe.record() as recording:
        for name in sorted(fitted_on, reverse=leaky_first):
            outputs[name] = SelectKBest(f_regression, k=2).fit(*fitted_on[name]).transform(X)
        cross_val_score(Ridge(), outputs[used], y, cv=KFold(2))
    assert np.array_equal(*outputs.values())
    assert bool(recording.findings) == (used == "leaky")


def test_the_table_that_folds_are_cut_from_outlasts_them(monkeypatch):
    monkeypatch.setattr(memory, "_MOST_BYTES", 0)
    tracker = Tracker()
    whole = tracker.follow(X, None)
    parts = [tracker.follow(X[start : start + 10], None) for start in range(0, 50, 5)]
    assert {part.source for part in parts} == {whole.source}
    assert len(tracker.remembered()) == 5


def test_slices_are_still_placed_once_their_table_is_indexed(monkeypatch):
    monkeypatch.setattr(sketches, "_SCANS_LIKE_A_SORT", 1)
    data = np.column_stack([np.arange(60) // 3, X])
    whole = sketches.try_sketch(data)
    for start in (1, 2, 31, 55):
        stretch = as_stretch(sketches.try_sketch(data[start : start + 3]), whole)
        assert stretch is None or stretch[0] == start
    assert as_stretch(sketches.try_sketch(data[30:33]), whole).tolist() == [30, 31, 32]
