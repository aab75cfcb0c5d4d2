"""Hand-written loops and holdouts are runs like any other."""

import joblib
import numpy as np
import pandas as pd
import pytest
from searches import as_journal, both_seeds, only, seeded, unseeded
from sklearn.base import BaseEstimator
from sklearn.datasets import load_iris
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor
from sklearn.metrics import accuracy_score, f1_score, mean_squared_error, r2_score, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from spy import Spy, fit_and_score, numbered, read_journal

import probe

random = np.random.RandomState(0)
X = random.normal(size=(60, 4))
y = (X[:, 0] + random.normal(size=60) > 0).astype(int)
FOLDS = list(seeded().split(X))


def recorded(work):
    with probe.record() as recording:
        work()
    return recording


def serious(recording):
    return [finding.code for finding in recording.findings if finding.level != "note"]


def test_a_loop_has_the_rows_scores_and_fingerprint_of_cross_val_score():
    with probe.record() as recording:
        for train, test in seeded().split(X):
            Ridge().fit(X[train], y[train]).score(X[test], y[test])
        scores = cross_val_score(Ridge(), X, y, cv=seeded())
    loop, library = recording.runs
    assert (loop.verdict, loop.fingerprint) == ("single", library.fingerprint)
    assert [fit.score for fit in loop.fits] == list(scores)
    assert loop.splitter.text == library.splitter.text


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_masks_against_the_spy(spy, n_jobs):
    data, target = numbered(40)
    masks = [random.permutation(40) < 25 for _ in range(3)]
    jobs = [(Spy(spy.journal, tag), mask) for tag in (1, 2) for mask in masks]
    with probe.record() as recording:
        joblib.Parallel(n_jobs)(joblib.delayed(fit_and_score)(m, data, target, k) for m, k in jobs)
    run = only(recording.runs)
    assert (run.verdict, run.candidates) == ("identical", 2)
    assert as_journal(run) == read_journal(spy.journal)


def test_a_sample_of_a_frame():
    frame = pd.DataFrame(X, index=range(500, 560)).assign(label=y)
    with probe.record() as recording:
        train = frame.sample(frac=0.7, random_state=0)
        test = frame.drop(train.index)
        Ridge().fit(train.drop(columns="label"), train.label).score(test.iloc[:, :4], test.label)
    fit = only(only(recording.runs).fits)
    assert (list(fit.train + 500), list(fit.test + 500)) == (list(train.index), list(test.index))


def test_twin_rows_get_their_own_numbers():
    data, target = load_iris(return_X_y=True)  # Rows 101 and 142 are equal.
    with probe.record() as recording:
        model = Ridge().fit(data[np.arange(150) % 2 == 1], target[1::2])
        model.score(data[np.arange(150) % 2 == 0], target[::2])
    assert only(recording.runs[0].fits).test.tolist() == list(range(0, 150, 2))
    assert not serious(recording)


def test_models_belong_to_the_split_that_they_are_scored_on():
    with probe.record() as recording:
        train, test, y_train, y_test = train_test_split(X, y, random_state=0)
        Ridge().fit(train, y_train).score(test, y_test)
        model = LogisticRegression().fit(train, y_train)
        scores = [model.score(train, y_train), accuracy_score(y_test, model.predict(test))]
        f1_score(y_test, model.predict(test))
        Ridge(5).fit(X, y).predict(X)
    run = only(recording.runs)
    assert (run.name, run.verdict, len(run.fits)) == ("train_test_split", "identical", 2)
    assert run.fits[1].score == scores[1]


@pytest.mark.parametrize(
    "score",
    [
        lambda model, data, truth: roc_auc_score(truth, model.predict_proba(data)[:, 1]),
        lambda model, data, truth: f1_score(truth, model.predict_proba(data)[:, 1] > 0.4),
        lambda model, data, truth: accuracy_score(model.predict(data), truth),
        lambda model, data, truth: r2_score(truth, np.expm1(model.decision_function(data))),
        lambda model, data, truth: accuracy_score(truth, [model.predict([r])[0] for r in data]),
    ],
    ids=["a column", "a threshold", "swapped", "another scale", "row by row"],
)
def test_a_metric_finds_the_prediction_that_it_scores(score):
    recording = recorded(lambda: score(LogisticRegression().fit(X[:40], y[:40]), X[40:], y[40:]))
    assert only(only(recording.runs).fits).test.tolist() == list(range(40, 60))


def test_a_metric_of_something_else_is_no_evaluation():
    with probe.record() as recording:
        Ridge().fit(X[:40], y[:40]).predict(X[40:])
        mean_squared_error(y[40:], random.rand(20))
    assert not recording.runs
    assert "no known prediction" in only(recording.unchecked)


@pytest.mark.parametrize("cv", [seeded(), LeaveOneOut()], ids=["folds", "one row each"])
def test_out_of_fold_predictions_that_are_scored_together(cv):
    with probe.record() as recording:
        predicted = np.zeros(60)
        for train, test in cv.split(X):
            predicted[test] = Ridge().fit(X[train], y[train]).predict(X[test])
        score = r2_score(y, predicted)
    run = only(recording.runs)
    np.testing.assert_equal(run.as_cv(), list(cv.split(X)))
    assert run.pooled_score == score


@both_seeds
def test_columns_that_each_fold_chooses_make_no_new_candidates(cv, verdict):
    with probe.record() as recording:
        for alpha in (1, 2):
            for number, (train, test) in enumerate(cv.split(X)):
                kept = [number, 3]
                Ridge(alpha).fit(X[train][:, kept], y[train]).score(X[test][:, kept], y[test])
    assert (only(recording.runs).verdict, recording.runs[0].candidates) == (verdict, 2)


@both_seeds
@pytest.mark.parametrize("features", [lambda n: X[:, n : n + 2], lambda n: X ** (1 + 2 * n)])
def test_one_model_on_other_columns_is_a_rival(cv, verdict, features):
    recording = recorded(lambda: [cross_val_score(Ridge(), features(n), y, cv=cv) for n in (0, 1)])
    assert only(recording.runs).verdict == verdict


def test_nested_folds_by_hand_are_correct():
    with probe.record() as recording:
        for number, (train, test) in enumerate(seeded().split(X)):
            alphas = [number + 1, number + 10]
            best = max(alphas, key=lambda a: cross_val_score(Ridge(a), X[train], y[train]).mean())
            Ridge(best).fit(X[train], y[train]).score(X[test], y[test])
    assert sorted(run.verdict for run in recording.runs) == ["identical"] * 3 + ["single"]
    assert not serious(recording)


def test_a_candidate_for_each_fold_is_no_comparison():
    with probe.record() as recording:
        for alpha, (train, test) in zip((1, 2, 3), seeded().split(X), strict=True):
            Ridge(alpha).fit(X[train], y[train]).score(X[test], y[test])
    assert serious(recording) == ["compared-on-different-folds"]


def test_partial_fit_adds_to_one_life():
    with probe.record() as recording:
        model = SGDRegressor()
        for start in (0, 20):
            model.partial_fit(X[start : start + 20], y[start : start + 20])
        model.score(X[40:], y[40:])
    assert only(recording.runs[0].fits).train.tolist() == list(range(40))


def test_a_transformer_that_moves_rows_is_not_taken_on_trust():
    with probe.record() as recording:
        turned = FunctionTransformer(lambda data: data[::-1].copy()).fit_transform(X)
        for alpha, (data, target) in enumerate([(X, y), (turned, y[::-1])], 1):
            cross_val_score(Ridge(alpha), data, target, cv=3)
    assert only(recording.runs).verdict == "reordered"


def test_rows_that_are_lost_give_unknown_with_the_line_and_the_reason():
    with probe.record() as recording:
        for alpha in (1, 2):
            cross_val_score(Ridge(alpha), X @ random.rand(4, 4), y, cv=KFold(3))
    run = only(recording.runs)
    assert run.verdict == "unknown"
    assert f"lost at {run.location}: no varied column" in run.judgement.cause


def test_a_row_number_in_a_column_proves_nothing():
    def sample(seed):
        rows = np.random.RandomState(seed).permutation(60)[:40]
        return np.c_[np.arange(40), np.sin(X[rows] * 9)], np.arange(40) % 2

    recording = recorded(lambda: [cross_val_score(Ridge(n), *sample(n)) for n in (1, 2)])
    assert only(recording.runs).verdict != "identical"


@both_seeds
def test_settings_that_are_kept_under_other_names(cv, verdict):
    class Wrapper(BaseEstimator):
        def __init__(self, **options):
            self.options = options

        def fit(self, X, y):
            self.model, self.rows = Ridge(**self.options).fit(X, y), len(X)
            return self

        def predict(self, X):
            return self.model.predict(X)

    with probe.record() as recording:
        for alpha in (1, 2):
            model = Wrapper(alpha=alpha)
            for train, test in cv.split(X[:59]):
                r2_score(y[test], model.fit(X[train], y[train]).predict(X[test]))
    assert (only(recording.runs).verdict, recording.runs[0].candidates) == (verdict, 2)


class TestFitsThatNothingIsSeenToScore:
    def loop(self, cv):
        for alpha in (1, 2):
            for train, test in cv.split(X):
                np.abs(Ridge(alpha).fit(X[train], y[train]).predict(X[test]) - y[test]).mean()

    def predictions(self, cv):
        for alpha in (1, 2):
            np.abs(cross_val_predict(Ridge(alpha), X, y, cv=cv) - y).mean()

    def without_an_estimator(self, cv):
        for degree in (1, 2):
            for train, _ in cv.split(X):
                np.polyfit(X[train, 0], y[train], degree)

    def test_splits_that_are_made_first_and_used_later_are_accounted_for(self):
        with probe.record() as recording:
            for folds in [list(unseeded().split(X)) for _ in range(2)]:
                cross_val_score(Ridge(), X, y, cv=folds)
        assert recording.unchecked == []

    @pytest.mark.parametrize("by_hand", [loop, predictions, without_an_estimator])
    def test_the_assertion_does_not_pass_over_them(self, by_hand):
        def check(cv):
            with probe.record() as recording:
                GridSearchCV(Ridge(), {"alpha": [1, 2]}).fit(X, y)
                by_hand(self, cv)
            recording.assert_same_splits()

        check(seeded())
        with pytest.raises(probe.SplitsNotIdentical, match="missed"):
            check(unseeded())

    @pytest.mark.parametrize(("rows", "verdict"), [(45, "unknown"), (60, "identical")])
    def test_inside_a_search_only_a_refit_is_accounted_for(self, rows, verdict):
        class Tuner:
            def fit(self, X, y):
                [cross_val_score(Ridge(alpha), X, y) for alpha in (1, 2)]
                Ridge(3).fit(X[:rows], y[:rows])

        run = only(recorded(lambda: Tuner().fit(X, y)).runs)
        assert (run.verdict, run.refit is not None) == (verdict, verdict == "identical")


def test_a_candidate_that_stops_early_is_compared_as_far_as_it_got():
    def search(last_folds):
        for alpha, folds in ((1, FOLDS), (2, last_folds)):
            for train, test in folds:
                Ridge(alpha).fit(X[train], y[train]).score(X[test], y[test])

    run = only(recorded(lambda: search(FOLDS[:1])).runs)
    assert (run.verdict, run.judgement.stopped_early, len(run.fold_sets)) == ("identical", 1, 1)
    assert only(recorded(lambda: search(FOLDS[1:2])).runs).verdict == "different"


@pytest.mark.parametrize("seed", [0, None])
def test_a_sampler_in_a_pipeline(seed):
    from imblearn.pipeline import make_pipeline
    from imblearn.under_sampling import RandomUnderSampler

    steps = StandardScaler(), RandomUnderSampler(sampling_strategy={0: 9, 1: 9}, random_state=seed)
    search = GridSearchCV(make_pipeline(*steps, SelectKBest(), Ridge()), {"selectkbest__k": [1, 2]})
    recording = recorded(lambda: search.fit(X, y))
    run = only(recording.runs)
    assert (run.verdict, run.same_resampled_rows) == ("identical", seed == 0)
    assert not serious(recording)


def test_inner_folds_of_a_target_encoder_get_every_check():
    encoders = pytest.importorskip("sklearn.preprocessing._target_encoder")
    from sklearn.model_selection import GroupKFold
    from sklearn.pipeline import make_pipeline

    groups, model = np.arange(60) // 5, make_pipeline(encoders.TargetEncoder(), Ridge())
    codes = random.randint(20, size=(60, 2))
    recording = recorded(
        lambda: cross_val_score(model, codes, X[:, 0], groups=groups, cv=GroupKFold(2))
    )
    assert [run.name for run in recording.runs] == ["cross_val_score", *["TargetEncoder"] * 2]
    assert serious(recording) == ["group-on-both-sides"]


CATEGORIES = pd.DataFrame(random.choice(list("abc"), (60, 4)), columns=list("pqrs"))
FEW_VALUES = pd.DataFrame({"kind": random.randint(3, size=60), "age": random.randint(70, size=60)})
FEW_VALUES["age"] = FEW_VALUES["age"].mask(random.rand(60) < 0.2)


@both_seeds
@pytest.mark.parametrize(
    "features",
    [
        lambda n: pd.get_dummies(CATEGORIES) if n else CATEGORIES.rank(method="dense"),
        lambda n: FEW_VALUES.fillna(n),
    ],
    ids=["recoded", "filled"],
)
def test_rows_are_followed_where_no_column_stays_as_it_was(cv, verdict, features):
    recording = recorded(lambda: [cross_val_score(Ridge(), features(n), y, cv=cv) for n in (0, 1)])
    assert only(recording.runs).verdict == verdict


@pytest.mark.parametrize(
    ("cv", "verdicts"), [(unseeded(), ["unknown"]), (seeded(), ["single"] * 2)]
)
def test_lost_features_for_the_same_labels_do_not_hide_other_folds(cv, verdicts):
    def work():
        for _ in range(2):
            cross_val_score(Ridge(), X @ random.rand(4, 4), y, cv=cv)

    assert [run.verdict for run in recorded(work).runs] == verdicts


def test_windows_of_other_lengths_are_not_passed_over():
    series = random.rand(80)
    with probe.record() as recording:
        for length, alpha in [(4, 1), (4, 2), (9, 3)]:
            windows = np.array([series[end - length : end] for end in range(length, 80)])
            cross_val_score(Ridge(alpha), windows, series[length:], cv=3)
    with pytest.raises(probe.SplitsNotIdentical):
        recording.assert_same_splits()


def test_a_weight_that_each_fold_works_out_is_no_rival():
    with probe.record() as recording:
        for train, test in seeded().split(X):
            model = LogisticRegression(class_weight={0: 1, 1: 1 / y[train].mean()})
            model.fit(X[train], y[train]).score(X[test], y[test])
    assert (only(recording.runs).verdict, serious(recording)) == ("single", [])
    assert "other settings in each fold" in only(recording.unchecked)


@both_seeds
def test_a_value_that_a_function_captures_is_a_setting(cv, verdict):
    from sklearn.pipeline import make_pipeline

    def model(power):
        return make_pipeline(FunctionTransformer(lambda data: data**power), Ridge())

    recording = recorded(lambda: [cross_val_score(model(power), X, y, cv=cv) for power in (1, 2)])
    assert only(recording.runs).verdict == verdict


@pytest.mark.parametrize("tests", [[X[40:]] * 2, [X[40:], X[40:].copy()]], ids=["shared", "apart"])
def test_a_blend_scores_its_members(tests):
    with probe.record() as recording:
        models = [Ridge(alpha).fit(X[:40], y[:40]) for alpha in (1, 90)]
        predictions = [model.predict(test) for model, test in zip(models, tests, strict=True)]
        r2_score(y[40:], np.mean(predictions, axis=0))
    run = only(recording.runs)
    assert (run.verdict, run.candidates, recording.unchecked) == ("identical", 2, [])


def test_a_prediction_of_other_rows_is_no_member_of_a_blend():
    with probe.record() as recording:
        models = [Ridge(alpha).fit(X[:40], y[:40]) for alpha in (1, 90, 5)]
        predictions = [model.predict(X[40:]) for model in models[:2]]
        models[2].predict(X[:20])
        r2_score(y[40:], np.mean(predictions, axis=0))
    assert only(recording.runs).candidates == 2


@pytest.mark.parametrize(("seed", "codes"), [(0, []), (1, ["compared-on-different-folds"])])
def test_two_holdouts_that_differ_only_in_the_seed(seed, codes):
    with probe.record() as recording:
        train, test, y_train, y_test = train_test_split(X, y, random_state=0)
        Ridge().fit(train, y_train).score(test, y_test)
        train, test, y_train, y_test = train_test_split(X, y, random_state=seed)
        LogisticRegression().fit(train, y_train).score(test, y_test)
    assert serious(recording) == codes
