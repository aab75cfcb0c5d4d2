import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)

random = np.random.RandomState(0)
X, y = random.normal(size=(40, 3)), random.normal(size=40)
FOLDS = list(KFold(2, shuffle=True, random_state=0).split(X))


def related(recording):
    place = recording.runs.index
    return [(r.kind.value, place(r.run), r.other and place(r.other)) for r in recording.relations]


@pytest.mark.parametrize(
    ("second", "kind", "sentence"),
    [
        (FOLDS, "same-folds", "Run 2 got the same folds as run 1."),
        ([(a[::-1], b) for a, b in FOLDS], "same-rows-in-another-order", "in another order"),
        (FOLDS[::-1], "same-rows-in-another-order", "in another order"),
        ([(a[1:], b) for a, b in FOLDS], "same-test-rows", "but other training rows"),
        (KFold(2), "other-folds", "Run 2 had the same data as run 1, but different folds."),
    ],
)
def test_two_runs_on_one_table(recorded, shown, second, kind, sentence):
    def work():
        cross_val_score(Ridge(), X, y, cv=FOLDS)
        cross_val_score(Ridge(), X, y, cv=second)

    recording = recorded(work)
    assert related(recording) == [(kind, 1, 0)]
    assert sentence in shown(recording)


def test_equal_indices_are_the_same_folds_only_of_the_same_rows(recorded):
    own = np.random.RandomState(1)
    order, other = own.permutation(40), own.normal(size=(40, 3))

    def work():
        cross_val_score(Ridge(), X, y, cv=2)
        cross_val_score(Ridge(), X[order], y[order], cv=2)
        cross_val_score(Ridge(), other, y, cv=2)
        cross_val_score(Ridge(), X[:, :2], y, cv=2)

    assert related(recorded(work)) == [("data-in-another-order", 1, 0), ("same-folds", 3, 0)]


def test_a_run_that_repeats_one_turn_of_a_loop(recorded, shown):
    def work():
        for seed in range(4):
            cross_val_score(Ridge(), X, y, cv=KFold(2, shuffle=True, random_state=seed))
        cross_val_score(Ridge(), X, y, cv=FOLDS)

    assert "Run 2 got the same folds as one of the runs listed under 1." in shown(recorded(work))


def test_a_run_on_a_part_of_a_split(recorded, shown):
    def work():
        A, B, a, b = train_test_split(X, y, test_size=12, random_state=0)
        cross_val_score(Ridge(), B, b, cv=2)
        cross_val_score(Ridge(), A, a, cv=2)
        cross_val_score(Ridge(), X[:12], y[:12], cv=2)

    recording = recorded(work)
    assert related(recording) == [("on-test-part", 1, 0), ("on-training-part", 2, 0)]
    assert "Run 2 used only the 12 rows that run 1 set aside as its test part." in shown(recording)


@pytest.mark.parametrize("folds", [4, 5])
def test_a_pooled_score_against_a_mean_on_the_same_folds(recorded, shown, folds):
    scores = []

    def work():
        scores.append(r2_score(y, cross_val_predict(Ridge(), X, y, cv=4)))
        scores.append(cross_val_score(Ridge(), X, y, cv=folds).mean())

    report = shown(recorded(work))
    assert f"pooled r2 {scores[0]:.4g}" in report
    assert f"mean {scores[1]:.4g}" in report
    said = "Run 1 gives one pooled score of all predictions, and run 2 a mean" in report
    assert said == (folds == 4)


@pytest.mark.parametrize(
    ("model", "target", "cv", "is_said"),
    [
        (Ridge(), np.sort(y), KFold(4), True),
        (Ridge(), np.sort(y)[::-1], KFold(4), True),
        (DummyClassifier(), np.sort(y) > 0, KFold(4), True),
        (Ridge(), y, KFold(4), False),
        (DummyClassifier(), y > 0, KFold(4), False),
        (Ridge(), np.sort(y), KFold(4, shuffle=True, random_state=0), False),
        (Ridge(), np.sort(y), TimeSeriesSplit(3), False),
        (DummyClassifier(), np.sort(y) > 0, StratifiedKFold(4), False),
    ],
)
def test_unshuffled_folds_on_rows_sorted_by_target(recorded, model, target, cv, is_said):
    recording = recorded(lambda: cross_val_score(model, X, target, cv=cv))
    assert related(recording) == [("sorted-by-target", 0, None)] * is_said
