import pytest
from searches import Batched, Scripted, only
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from spy import Spy, numbered

import probe
from probe.analysis.codes import Problem, Reason
from probe.analysis.two_recordings import diff_runs, overall

X, y = numbered(6)
FOLDS = [([0, 1, 2], [3, 4, 5]), ([3, 4, 5], [0, 1, 2])]
OTHER = [FOLDS[0], ([2, 4, 5], [0, 1, 3])]


def runs(*steps):
    with probe.record() as recording:
        for step in steps:
            step() if callable(step) else cross_val_score(Spy(), X, y, cv=step)
    return recording.runs


@pytest.mark.parametrize(
    ("second", "outcome", "detail"),
    [
        (lambda: GridSearchCV(Spy(), {"tag": [1, 2]}, cv=FOLDS).fit(X, y), "same order", None),
        (FOLDS[::-1], "same rows", "the same folds come in another order"),
        (OTHER, "different rows", "fold 1, test: 1 row only in B (3)"),
        (FOLDS[:1], "different rows", "only one of A and B has a fold 1"),
        (
            lambda: Batched(Spy(), cv=Scripted(FOLDS, OTHER)).fit(X, y),
            "different rows",
            "A has 1 set of folds and B has 2",
        ),
    ],
)
def test_outcomes(second, outcome, detail):
    diffs = diff_runs(runs(FOLDS), runs(second))
    assert overall(diffs) == outcome
    assert detail in only(diffs).details if detail else not only(diffs).details


def test_an_extra_run_does_not_shift_the_pairs():
    diffs = diff_runs(runs(FOLDS, OTHER), runs(lambda: train_test_split(X), FOLDS, OTHER))
    assert [diff.outcome for diff in diffs] == ["different rows", "same order", "same order"]
    assert diffs[0].details == ["only in B"]


def test_missing_fits_and_empty_recordings_are_unknown():
    broken = runs(FOLDS)
    broken[0].problem = Problem(Reason.UNFINISHED, "it did not finish")
    assert overall(diff_runs(runs(FOLDS), broken)) == "unknown"
    assert overall(diff_runs([], [])) == overall(diff_runs(runs(FOLDS), [])) == "unknown"


def test_the_same_indices_into_shuffled_data():
    shuffled = runs(lambda: cross_val_score(Spy(), X[::-1], y[::-1], cv=FOLDS))
    assert overall(diff_runs(runs(FOLDS), shuffled)) == "different rows"


def test_other_data_is_noticed():
    assert only(diff_runs(runs(FOLDS), runs(FOLDS))).same_data
    shifted = runs(lambda: cross_val_score(Spy(), X + 1, y, cv=FOLDS))
    assert only(diff_runs(runs(FOLDS), shifted)).same_data is False
    assert overall(diff_runs(runs(FOLDS), shifted)) == "same order"
