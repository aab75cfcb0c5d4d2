"""Which evaluations count as one candidate, and which as rivals."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from searches import only
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import ElasticNetCV, Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import probe
from probe.analysis.scores import candidate_scores

random = np.random.RandomState(0)
X = random.normal(size=(90, 4))
amount = X[:, 0] + random.normal(size=90)
y = (amount > 0.7).astype(int)
SEEDS = pytest.mark.parametrize(
    ("seeds", "verdict"), [((0, 0), "identical"), ((0, 1), "different")]
)


def folds(seed):
    return KFold(3, shuffle=True, random_state=seed)


def outcome(recording):
    run = only(recording.runs)
    return run.verdict, run.candidates


def passes(recording):
    try:
        recording.assert_same_splits()
    except probe.SplitsNotIdentical:
        return False
    return True


@pytest.mark.parametrize(("seeds", "level"), [((0, 0), "note"), ((0, 1), "warning")])
def test_samplers_make_rivals_and_may_change_their_training_rows(seeds, level):
    samplers = RandomOverSampler(random_state=0), RandomUnderSampler(random_state=0)
    with probe.record() as recording:
        for sampler, seed in zip(samplers, seeds, strict=True):
            for train, test in folds(seed).split(X):
                sampled = sampler.fit_resample(X[train], y[train])
                for strategy in ("prior", "uniform"):
                    DummyClassifier(strategy=strategy).fit(*sampled).score(X[test], y[test])
    assert outcome(recording) == ("different", 4)
    assert [(f.code, f.level) for f in recording.findings] == [
        ("compared-on-different-folds", level)
    ]


def test_one_sampler_in_every_fold_is_one_candidate():
    with probe.record() as recording:
        for train, test in folds(0).split(X):
            sampled = RandomOverSampler().fit_resample(X[train], y[train])
            DummyClassifier().fit(*sampled).score(X[test], y[test])
    assert outcome(recording) == ("single", 1)


@SEEDS
def test_columns_that_each_fold_makes_for_itself_make_no_rivals(seeds, verdict):
    frame = pd.DataFrame(X, columns=list("abcd")).assign(shop=[f"s{n % 60}" for n in range(90)])
    with probe.record() as recording:
        for alpha, seed in zip((1, 2), seeds, strict=True):
            for train, test in folds(seed).split(frame):
                seen = pd.get_dummies(frame.iloc[train])
                unseen = pd.get_dummies(frame.iloc[test]).reindex(
                    columns=seen.columns, fill_value=0
                )
                Ridge(alpha).fit(seen, amount[train]).score(unseen, amount[test])
    assert outcome(recording) == (verdict, 2)


@SEEDS
def test_a_setting_of_the_fold_does_not_hide_the_real_one(seeds, verdict):
    with probe.record() as recording:
        for intercept, seed in zip((True, False), seeds, strict=True):
            for train, test in folds(seed).split(X):
                model = Ridge(amount[train].std(), fit_intercept=intercept)
                model.fit(X[train], amount[train]).score(X[test], amount[test])
    assert outcome(recording) == (verdict, 2)
    assert not passes(recording)


@pytest.mark.parametrize(
    ("alpha", "expected"),
    [
        (lambda end: end / 7, ("identical", None)),
        (lambda end: end // 10, ("unknown", "candidates-unclear")),
    ],
    ids=["computed", "could be typed"],
)
def test_a_setting_that_grows_with_the_window(alpha, expected):
    with probe.record() as recording:
        for end in (30, 50, 70):
            for intercept in (True, False):
                model = Ridge(alpha(end), fit_intercept=intercept).fit(X[:end], amount[:end])
                model.score(X[end : end + 20], amount[end : end + 20])
    run = only(recording.runs)
    assert (run.verdict, run.reason, run.candidates) == (*expected, 2)


@SEEDS
def test_a_loop_over_estimators_with_folds_of_their_own(seeds, verdict):
    with probe.record() as recording:
        for positive, seed in zip((True, False), seeds, strict=True):
            ElasticNetCV(alphas=[0.1, 1], positive=positive, cv=folds(seed)).fit(X, amount)
    assert recording.runs[0].verdict == verdict
    assert passes(recording) == (verdict == "identical")


class Tuner:
    def __init__(self, alphas):
        self.alphas = alphas

    def fit(self, X, y):
        for alpha in self.alphas:
            cross_val_score(Ridge(alpha), X, y, cv=2)


class Wrapper(BaseEstimator):
    def __init__(self, **options):
        self.options = options

    def get_params(self, deep=True):
        return self.options

    def fit(self, X, y):
        return self

    def score(self, X, y):
        return 0.0


@SEEDS
def test_settings_that_a_wrapper_keeps_in_a_dictionary(seeds, verdict):
    with probe.record() as recording:
        for depth, seed in zip((1, 2), seeds, strict=True):
            cross_val_score(Wrapper(depth=depth), X, y, cv=folds(seed))
    assert outcome(recording) == (verdict, 2)


@pytest.mark.parametrize(("shuffle", "candidates"), [(np.flip, 4), (np.copy, 1)])
def test_a_column_that_is_shuffled_after_the_split_makes_a_rival(shuffle, candidates):
    frame = pd.DataFrame(X, columns=list("abcd"))
    with probe.record() as recording:
        train, test, known, hidden = train_test_split(frame, amount, random_state=0)
        for name in frame:
            changed = train.assign(**{name: shuffle(train[name].to_numpy())})
            Ridge().fit(changed, known).score(test, hidden)
    assert only(recording.runs).candidates == candidates


def test_lost_rows_of_one_rival_do_not_merge_the_others():
    with probe.record() as recording:
        scores = [
            cross_val_score(Ridge(), change(X), amount, cv=folds(0)).mean()
            for change in (np.tanh, np.cos, np.exp)
        ]
    shown = [each.mean for run in recording.runs for each in candidate_scores(run)]
    assert sorted(shown) == pytest.approx(sorted(scores))


@pytest.mark.parametrize("seed", [0, 1])
def test_the_same_labels_on_rewritten_rows_and_another_split_do_not_pass(seed):
    with probe.record() as recording:
        for data, state in ((X, 0), (np.cos(9 * X), seed)):
            train, test, known, hidden = train_test_split(data, amount, random_state=state)
            for model in (Ridge(), DummyRegressor()):
                model.fit(train, known).score(test, hidden)
    assert passes(recording) == (seed == 0)


def windows(length, ahead=0):
    stretches = np.lib.stride_tricks.sliding_window_view(amount.cumsum(), length + 2)
    return stretches[:, :length], stretches[:, length + ahead]


@pytest.mark.parametrize(
    ("tables", "passing"),
    [
        ([windows(3), windows(8)], False),
        ([windows(3), windows(3, ahead=1)], True),
        ([(X, amount), (random.normal(size=(70, 4)), random.normal(size=70))], True),
    ],
    ids=["two lengths", "two horizons", "two data sets"],
)
def test_windows_of_two_lengths_may_be_rivals(tables, passing):
    with probe.record() as recording:
        for data, target in tables:
            for model in (Ridge(), DummyRegressor()):
                cross_val_score(model, data, target, cv=3)
    assert passes(recording) == passing


@pytest.mark.parametrize(
    ("lengths", "expected"), [((3, 9), ("unknown", 4)), ((3, 3), ("identical", 2))]
)
def test_a_column_of_one_name_with_other_values_and_rows(lengths, expected):
    frame = pd.DataFrame({"a": X[:, 1], "amount": amount})
    with probe.record() as recording:
        for length in lengths:
            rolled = frame.assign(trend=frame.amount.shift().rolling(length).sum()).dropna()
            for model in (Ridge(), DummyRegressor()):
                cross_val_score(model, rolled[["a", "trend"]], rolled.amount, cv=3)
    assert outcome(recording) == expected


def test_one_model_on_samples_of_unchanged_data_is_only_scored_again():
    frame = pd.DataFrame(X).assign(amount=amount)
    with probe.record() as recording:
        for seed in (0, 1):
            sample = frame.sample(70, random_state=seed)
            cross_val_score(Ridge(), sample.drop(columns="amount"), sample.amount, cv=3)
    assert [run.verdict for run in recording.runs] == ["single", "single"]


@pytest.mark.parametrize("seed", [0, 1])
def test_rows_are_followed_when_every_column_is_capped(seed):
    splits = list(folds(seed).split(X))
    with probe.record() as recording:
        for cap in (0.8, 1.5):
            for train, test in folds(seed).split(X):
                model = Ridge().fit(X[train].clip(-cap, cap), amount[train])
                model.score(X[test].clip(-cap, cap), amount[test])
    assert (outcome(recording), recording.findings) == (("identical", 2), [])
    np.testing.assert_equal(recording.runs[0].as_cv(1), splits)


@pytest.mark.parametrize(("is_nested", "passing"), [(True, True), (False, False)])
def test_searches_that_try_other_points_in_each_outer_fold(is_nested, passing):
    with probe.record() as recording:
        for number, (train, test) in enumerate(folds(0).split(X)):
            Tuner([number + 1, number + 10]).fit(X[train], amount[train])
            if is_nested:
                Ridge().fit(X[train], amount[train]).score(X[test], amount[test])
    assert passes(recording) == passing


@pytest.mark.parametrize(
    ("functions", "verdicts"),
    [
        ([lambda data: data**2, lambda data: data**3], ["different"]),
        ([lambda data: data**2] * 2, ["single", "single"]),
    ],
)
def test_lambdas_on_one_line_are_told_apart_by_their_bodies(functions, verdicts):
    with probe.record() as recording:
        for seed, function in enumerate(functions):
            model = make_pipeline(FunctionTransformer(function), Ridge())
            cross_val_score(model, X, amount, cv=folds(seed))
    assert [run.verdict for run in recording.runs] == verdicts
