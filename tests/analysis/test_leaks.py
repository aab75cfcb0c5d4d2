"""Each leak beside its correct twin, and each fix applied."""

import re

import imblearn.pipeline
import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from installed import needs_sklearn
from searches import only, seeded
from sklearn import metrics, model_selection
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)
from sklearn.svm import SVC

import probe

random = np.random.RandomState(0)
X, y = random.normal(size=(90, 6)) + 3, (random.rand(90) < 0.3).astype(int)
GAPS = np.where(random.rand(90, 6) < [0.2, 0, 0, 0, 0, 0], np.nan, X)
TEXTS = [" ".join(f"word{n}" for n in random.randint(40, size=8)) for _ in range(90)]


def findings_of(work, **declared):
    with probe.record(**declared) as recording:
        work()
    assert not recording.log.gaps
    return recording.findings


def serious(work, **declared):
    return [finding.code for finding in findings_of(work, **declared) if finding.level != "note"]


class Centres(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.middle = np.median(X, axis=0)
        return self

    def transform(self, X):
        return X - self.middle


def by_folds(data, target, model):
    cross_val_score(model, data, target, cv=seeded())


def by_holdout(data, target, model):
    train, test, y_train, y_test = train_test_split(data, target, random_state=0)
    model.fit(train, y_train).score(test, y_test)


def by_loop(data, target, model):
    for train, test in seeded().split(data):
        rows = [
            [data[r] for r in side] if isinstance(data, list) else data[side]
            for side in (train, test)
        ]
        model.fit(rows[0], target[train]).score(rows[1], target[test])


STEPS = [
    (StandardScaler(), X, "fitted-on-test-rows"),
    (MinMaxScaler(), X, "fitted-on-test-rows"),
    (PCA(2), X, "fitted-on-test-rows"),
    (SimpleImputer(), GAPS, "fitted-on-test-rows"),
    (TfidfVectorizer(), TEXTS, "fitted-on-test-rows"),
    (Centres(), X, "fitted-on-test-rows"),
    (
        make_column_transformer((StandardScaler(), [0]), remainder="passthrough"),
        X,
        "fitted-on-test-rows",
    ),
    (SelectKBest(k=2), X, "fitted-on-test-labels"),
    (make_pipeline(StandardScaler(), SelectFromModel(Ridge())), X, "fitted-on-test-labels"),
    (SMOTE(random_state=0), X, "resampled-before-split"),
    (RandomOverSampler(random_state=0), X, "resampled-before-split"),
    (RandomUnderSampler(random_state=0), X, "resampled-before-split"),
    (Normalizer(), X, None),
    (PolynomialFeatures(), X, None),
    (OneHotEncoder(handle_unknown="ignore"), X.round(), None),
    (CountVectorizer(), TEXTS, None),
    (SimpleImputer(strategy="constant"), GAPS, None),
    (SimpleImputer(), X, None),
]


@pytest.mark.parametrize("evaluate", [by_folds, by_holdout, by_loop])
@pytest.mark.parametrize(("step", "data", "code"), STEPS, ids=[type(s[0]).__name__ for s in STEPS])
def test_a_step_before_the_split_and_in_a_pipeline(step, data, code, evaluate):
    def leaky():
        is_sampler = hasattr(step, "fit_resample")
        prepared = step.fit_resample(data, y) if is_sampler else (step.fit_transform(data, y), y)
        evaluate(*prepared, Ridge())

    assert serious(leaky) == ([code] if code else [])
    steps = [part for _, part in getattr(step, "steps", [("", step)])]
    assert not serious(lambda: evaluate(data, y, imblearn.pipeline.make_pipeline(*steps, Ridge())))


@pytest.mark.parametrize("make", [StandardScaler, MinMaxScaler, lambda: SelectKBest(k=2)])
def test_a_step_that_each_fold_fits_for_itself(make):
    def work():
        step = make()
        for train, test in seeded().split(X):
            model = Ridge().fit(step.fit_transform(X[train], y[train]), y[train])
            model.score(step.transform(X[test]), y[test])

    assert not serious(work)


def test_resampling_the_training_part_by_hand_is_correct():
    def work():
        for alpha in (1, 2):
            for train, test in seeded().split(X):
                Ridge(alpha).fit(*SMOTE().fit_resample(X[train], y[train])).score(X[test], y[test])

    assert not serious(work)


def test_an_output_that_reaches_no_model():
    def work():
        PCA(2).fit_transform(StandardScaler().fit_transform(X))
        SelectKBest(k=2).fit_transform(X, y)
        SimpleImputer().fit_transform(GAPS)
        complete = ~np.isnan(GAPS[:, 0])
        by_folds(GAPS[complete], y[complete], Ridge())
        by_folds(X.copy(), y, Ridge())

    assert not serious(work)


def test_one_leak_is_one_finding_with_both_lines_and_its_rows():
    def work():
        scaled = pd.DataFrame(StandardScaler().fit_transform(X)).assign(extra=X[:, 0] ** 2)
        train, test, y_train, y_test = train_test_split(scaled.values, y, random_state=0)
        Ridge().fit(train, y_train).score(test, y_test)
        cross_val_score(SVC(), scaled.values, y)

    finding, line = only(findings_of(work)), work.__code__.co_firstlineno
    assert (finding.location, finding.scored_at) == tuple(
        f"test_leaks.py:{line + n}" for n in (1, 3)
    )
    assert len(finding.rows) == 23


def test_a_step_that_is_fitted_again_on_the_test_part():
    def work(line):
        names = dict(
            zip(("X_train", "X_test", "y_train", "y_test"), train_test_split(X, y), strict=True)
        )
        names["step"] = StandardScaler()
        model = Ridge().fit(names["step"].fit_transform(names["X_train"]), names["y_train"])
        exec(line, names)
        model.score(names["X_test"], names["y_test"])

    finding = findings_of(lambda: work("X_test = step.fit_transform(X_test)"))[0]
    assert finding.code == "fitted-on-test-rows"
    assert not serious(lambda: work(finding.fix_code))


def test_a_fix_has_the_steps_settings_and_a_saved_recording_does_not(tmp_path):
    with probe.record() as recording:
        step = SimpleImputer(strategy="median", fill_value=123456.7)
        cross_val_score(Ridge(), step.fit_transform(GAPS), y)
    assert 'SimpleImputer(strategy="median", fill_value=...)' in only(recording.findings).fix_code
    recording.save(tmp_path / "saved")
    assert "SimpleImputer(...)" in only(probe.load(tmp_path / "saved").findings).fix_code


@pytest.mark.parametrize(("fitted", "leaks"), [(65, False), (70, True), (90, True)])
def test_windows_of_a_series_that_was_scaled_by_its_training_period(fitted, leaks):
    def work():
        series = MinMaxScaler().fit(X[:fitted, :1]).transform(X[:, :1])[:, 0]
        windows = np.array([series[at - 5 : at] for at in range(5, 90)])
        Ridge().fit(windows[:60], series[5:65]).score(windows[60:], series[65:])

    assert serious(work) == ["fitted-on-test-rows"] * leaks


def test_a_test_part_that_is_predicted_and_scored_by_numpy_alone():
    def work(predicted):
        scaled = StandardScaler().fit_transform(X)
        train, test, y_train, _ = train_test_split(scaled, y, random_state=0)
        SVC().fit(train, y_train).predict({"test": test, "train": train}[predicted])

    assert serious(lambda: work("test")) == ["fitted-on-test-rows"]
    assert not serious(lambda: work("train"))


def test_variants_that_are_scored_by_numpy_alone():
    def work(final):
        train, test, y_train, y_test = train_test_split(X, y, random_state=0)
        for k in (1, 3, 5):
            (KNeighborsClassifier(k).fit(train, y_train).predict(test) != y_test).mean()
        KNeighborsClassifier(final).fit(train, y_train).score(test, y_test)

    assert serious(lambda: work(3)) == ["chosen-on-test-rows"]
    assert not serious(lambda: work(4))


@pytest.mark.parametrize(("model", "fires"), [(SVC(C=2), True), (None, True), (Ridge(), False)])
def test_a_split_after_a_search_counts_if_it_tests_what_was_tuned(model, fires):
    def work():
        search = GridSearchCV(SVC(), {"C": [1, 2]}, cv=2).fit(X, y)
        train, test, y_train, y_test = train_test_split(X, y, random_state=0)
        (model.fit(train, y_train) if model else search).score(test, y_test)

    assert ("holdout-in-search" in serious(work)) == fires


@pytest.mark.parametrize(("tuned_on", "fires"), [("test", True), ("validation", False)])
def test_a_threshold_that_is_tuned_on_the_test_rows(tuned_on, fires):
    def work():
        rest, test, y_rest, y_test = train_test_split(X, y, random_state=0)
        train, valid, y_train, y_valid = train_test_split(rest, y_rest, random_state=0)
        model = LogisticRegression().fit(train, y_train)
        rows, labels = (test, y_test) if tuned_on == "test" else (valid, y_valid)
        chances = model.predict_proba(rows)[:, 1]
        for threshold in np.sort(chances)[1:-1]:
            metrics.accuracy_score(labels, chances > threshold)
        model.score(test, y_test)

    assert serious(work) == ["chosen-on-test-rows"] * fires


@pytest.mark.parametrize(("columns", "fires"), [(3, True), (6, False)])
def test_a_later_score_on_another_task_does_not_check_the_choice(columns, fires):
    other = np.random.RandomState(1).normal(size=(90, columns))

    def work():
        for neighbours in (1, 3):
            KNeighborsClassifier(neighbours).fit(X[:60], y[:60]).score(X[60:], y[60:])
        SVC().fit(other[:60], y[:60]).score(other[60:], y[60:])

    assert serious(work) == ["chosen-on-test-rows"] * fires


@needs_sklearn("1.3")
@pytest.mark.parametrize(("model", "target"), [(Ridge(), np.arange(90) * 50), (SVC(), y)])
def test_the_fix_for_a_target_mean_encodes_one_column(model, target):
    frame = pd.DataFrame(
        {"size": X[:, 0], "town": np.random.RandomState(0).choice([*"abcdef"], 90)}
    )
    labelled = frame.assign(target=target)

    def leaky():
        rates = labelled.town.map(labelled.groupby("town").target.mean())
        cross_val_score(model, frame.assign(town=rates), target, cv=2)

    names = {**globals(), **vars(sklearn.preprocessing), "model": model, "column": "town"}
    exec(only(findings_of(leaky)).fix_code, names)
    assert not serious(lambda: cross_val_score(names["model"], frame, target, cv=2))
    np.testing.assert_equal(names["encode"].fit_transform(frame, target)[:, 1], X[:, 0])


class TestChoosing:
    def tune(self, models, afterwards=False):
        rest, test, y_rest, y_test = train_test_split(X, y, random_state=0)
        train, valid, y_train, y_valid = train_test_split(rest, y_rest, random_state=0)
        best = max(models, key=lambda model: model.fit(train, y_train).score(valid, y_valid))
        if afterwards:
            best.score(test, y_test)

    def levels(self, *args):
        return [(f.code, f.level) for f in findings_of(lambda: self.tune(*args))]

    def test_one_kind_of_model_tuned_on_a_holdout(self):
        models = [KNeighborsClassifier(k) for k in (1, 3)]
        assert self.levels(models) == [("chosen-on-test-rows", "warning")]
        assert self.levels(models, True) == []

    def test_kinds_of_model_that_are_only_compared(self):
        models = [make_pipeline(StandardScaler(), model) for model in (SVC(), LogisticRegression())]
        assert self.levels(models) == [("chosen-on-test-rows", "note")]

    def test_two_variants_in_a_list_of_other_models_are_only_compared(self):
        models = [SVC(kernel="linear"), SVC(), LogisticRegression()]
        assert self.levels(models) == [("chosen-on-test-rows", "note")]
        assert self.levels([*models, SVC(C=9)]) == [("chosen-on-test-rows", "warning")]

    def test_pipelines_of_other_steps_are_other_kinds_of_model(self):
        models = [make_pipeline(step, SVC()) for step in (PCA(2), StandardScaler(), Normalizer())]
        assert self.levels(models) == [("chosen-on-test-rows", "note")]
        models = [make_pipeline(PCA(n), SVC()) for n in (2, 3)]
        assert self.levels(models) == [("chosen-on-test-rows", "warning")]

    def test_one_model_after_different_transformers_is_only_compared(self):
        def work():
            train, test, y_train, y_test = train_test_split(X, y, random_state=0)
            for last in (PCA(2), MinMaxScaler(), SelectKBest(k=2)):
                step = make_pipeline(StandardScaler(), last).fit(train, y_train)
                SVC().fit(step.transform(train), y_train).score(step.transform(test), y_test)

        assert serious(work) == []

    @pytest.mark.parametrize("errors", [lambda a, b: a != b, lambda a, b: ~(b == a)])
    def test_a_comparison_with_the_labels_is_a_score(self, errors):
        def work():
            train, test, y_train, y_test = train_test_split(X, pd.Series(y), random_state=0)
            for k in (1, 3, 5):
                errors(KNeighborsClassifier(k).fit(train, y_train).predict(test), y_test).mean()

        assert serious(work) == ["chosen-on-test-rows"]

    def test_listing_the_mistakes_on_all_rows_is_no_score(self):
        assert not findings_of(lambda: pd.Series(y) != SVC().fit(X[:60], y[:60]).predict(X))

    def test_a_comparison_of_two_predictions_is_no_score(self):
        def work():
            first, second = (KNeighborsClassifier(k).fit(X[:60], y[:60]) for k in (1, 3))
            (pd.Series(first.predict(X)) == second.predict(X)).mean()

        assert not findings_of(work)


def test_models_that_share_a_holdout_may_train_on_different_rows():
    def work():
        halves = (SVC(), slice(0, 60, 2)), (Ridge(), slice(1, 60, 2)), (SVC(C=9), slice(60))
        for model, rows in halves:
            model.fit(X[rows], y[rows]).score(X[60:], y[60:])

    found = [(finding.code, finding.level) for finding in findings_of(work)]
    assert found == [("compared-on-different-folds", "note")]


def test_a_model_that_trains_on_the_test_rows_is_not_also_on_other_folds():
    def work():
        train, test, y_train, y_test = train_test_split(X, y, random_state=0)
        SVC().fit(train, y_train).score(test, y_test)
        LogisticRegression().fit(X, y).score(test, y_test)

    assert serious(work) == ["train-test-overlap"]


@pytest.mark.filterwarnings("ignore:Scoring failed")
def test_an_error_in_a_named_metric_is_given_as_the_cause():
    words = np.array(["no", "yes"])[y]
    finding = only(findings_of(lambda: cross_val_score(SVC(), X, words, scoring="precision")))
    assert "ValueError" in finding.message


def test_copies_with_one_row_label_are_one_finding():
    def work():
        table = pd.DataFrame(X).assign(label=y)
        table = pd.concat([table, *[table[y == 1]] * 3])
        train, test = train_test_split(table, random_state=0)
        SVC().fit(train[[0, 1, 2]], train["label"]).score(test[[0, 1, 2]], test["label"])

    assert serious(work) == ["duplicate-rows-across-split"]


def test_scored_on_training_rows_and_on_no_others():
    assert (
        only(findings_of(lambda: Ridge().fit(X, y).score(X, y))).code == "scored-on-training-rows"
    )
    model = Ridge()
    assert not findings_of(
        lambda: [
            model.fit(X[:60], y[:60]),
            *(model.score(X[r], y[r]) for r in (slice(60), slice(60, 90), slice(90))),
        ]
    )


def test_a_test_part_that_was_trained_on():
    def work(rows):
        train, test, y_train, y_test = train_test_split(X, y, random_state=0)
        Ridge().fit(*((X, y) if rows == "all" else (train, y_train))).score(test, y_test)

    assert serious(lambda: work("all")) == ["train-test-overlap"]
    assert not serious(lambda: work("train"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scoring": "roc_auc", "cv": KFold(5)}, "test rows are all of one class"),
        ({"param_grid": {"C": [1, -1]}}, "InvalidParameterError|ValueError"),
    ],
)
def test_a_score_that_is_nan_has_its_cause(options, cause):
    def work(**options):
        GridSearchCV(SVC(), **{"param_grid": {"C": [1, 2]}, **options}).fit(X, np.arange(90) >= 45)

    finding = only(findings_of(lambda: work(**options)))
    assert finding.code == "score-is-nan" and re.search(cause, finding.message)
    assert not findings_of(lambda: work(scoring="roc_auc"))


def test_groups_given_anywhere_apply_to_every_split():
    groups = np.arange(90) // 9

    def work(rows):
        cross_val_score(Ridge(), X, y, groups=groups, cv=model_selection.GroupKFold(2))
        Ridge().fit(X[:rows], y[:rows]).score(X[rows:], y[rows:])

    assert serious(lambda: work(60)) == ["group-on-both-sides"]
    assert not serious(lambda: work(63))


@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_groups_that_are_periods_of_time():
    def work(groups):
        cross_val_score(Ridge(), X, y, groups=groups, cv=model_selection.TimeSeriesSplit())

    assert not serious(lambda: work(np.arange(90) // 7))
    assert serious(lambda: work(np.arange(90) % 7)) == ["group-on-both-sides"]


class Untagged(BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])

    def score(self, X, y):
        return 0.0


@pytest.mark.parametrize("model", [SVC(), Untagged()], ids=["tagged", "untagged"])
def test_a_class_that_only_the_test_rows_have(model):
    classes = np.arange(90) // 35

    def work(shuffle):
        parts = train_test_split(X, classes, shuffle=shuffle, random_state=0 if shuffle else None)
        model.fit(parts[0], parts[2]).score(parts[1], parts[3])

    assert serious(lambda: work(False)) == ["class-missing-from-fold"]
    assert serious(lambda: cross_val_score(model, X, classes, cv=KFold(3))) == [
        "class-missing-from-fold"
    ]
    assert not serious(lambda: work(True))


HOLDOUT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
SCORED = "\nmodel.fit(X_train, y_train).score(X_test, y_test)"
FOLDS = "\ncross_val_score(model, X, y, cv=cv)"
LOOP = "\nfor C in 1, 2:\n    cross_val_score(SVC(C=C), X, y, cv=cv)"
PROBABILITIES = (
    "model = LogisticRegression().fit(X_train, y_train); p = model.predict_proba(X_test)\n"
)
THRESHOLDS = "[metrics.f1_score(y_test, p[:, 1] > t) for t in numpy.sort(p[:, 1])[1:-1]]"
UNSORTED = """times = pandas.date_range("2020", periods=90)[::-1]
X, y = pandas.DataFrame(X, times), pandas.Series(y, times)
"""
SORTED = "y = numpy.arange(90) // 35\n"


# A faulty program in three parts, and the fix that replaces its middle one.
@pytest.mark.parametrize(
    ("before", "fault", "after", "declared"),
    [
        ("", "X = StandardScaler().fit_transform(X)", FOLDS, {}),
        ("", "X = SelectKBest(k=2).fit_transform(X, y)", FOLDS, {}),
        ("", "X, y = SMOTE().fit_resample(X, y)", FOLDS, {}),
        ("", "cv = KFold(3, shuffle=True)", LOOP, {}),
        ("", "X = X", FOLDS, {"time": range(90)}),
        ("", HOLDOUT, SCORED, {"time": range(90)}),
        pytest.param(HOLDOUT + PROBABILITIES, THRESHOLDS, "", {}, marks=needs_sklearn("1.5")),
        (UNSORTED, HOLDOUT, SCORED, {}),
        (UNSORTED, "pass", FOLDS, {}),
        ("", "X = make_pipeline(PCA(3), SelectFromModel(Ridge(2))).fit_transform(X, y)", FOLDS, {}),
        ("", FOLDS, "", {"groups": np.arange(90) % 9}),
        (SORTED, "cv = KFold(3)", FOLDS, {}),
        (SORTED, HOLDOUT.replace("random_state=0", "shuffle=False"), SCORED, {}),
        ("X, y = numpy.r_[X, X], numpy.r_[y, y]\n", "pass", FOLDS, {}),
        ("", HOLDOUT + "X_train, y_train = X, y", SCORED, {}),
        ("search = GridSearchCV(model, grid)\n", HOLDOUT + "search.fit(X, y)", "", {}),
        (HOLDOUT, "[SVC(C=C).fit(X_train, y_train).score(X_test, y_test) for C in (1, 2)]", "", {}),
        pytest.param(
            "model = inner = GridSearchCV(SVC(), grid)\n",
            "cross_val_score(model, X, y, groups=groups, cv=GroupKFold(3))",
            "",
            {},
            marks=needs_sklearn("1.4"),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_the_fix_makes_the_finding_go_away(before, fault, after, declared):
    def run(middle):
        names = {**globals(), **vars(model_selection), "numpy": np, "pandas": pd}
        names.update(model=SVC(), cv=seeded(), grid={"C": [1, 2]}, groups=np.arange(90) % 9)
        with sklearn.config_context():
            return findings_of(lambda: exec(before + middle + after, names), **declared)

    finding = run(fault)[0]
    assert finding.level != "note" and finding.fix_code
    assert finding.code not in [each.code for each in run(finding.fix_code)]
