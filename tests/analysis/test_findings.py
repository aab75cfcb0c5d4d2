"""Each check, where it fires and where it nearly does."""

import numpy as np
import pandas as pd
import pytest
from installed import needs_sklearn
from scipy import sparse
from searches import Batched, Scripted, only, seeded, unseeded
from sklearn.datasets import load_digits, load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    TimeSeriesSplit,
    cross_val_score,
    train_test_split,
)
from sklearn.preprocessing import StandardScaler
from spy import Spy, numbered

import probe

X, y = numbered(60)
GROUPS = np.arange(60) // 6
random = np.random.RandomState
FLOATS = random(0).rand(60, 4)


def found(code, work, **declared):
    with probe.record(**declared) as recording:
        work()
    assert all(finding.fix and "None" not in finding.message for finding in recording.findings)
    return [finding for finding in recording.findings if finding.code == code]


def score(data=X, target=y, model=None, **options):
    return lambda: cross_val_score(model or DummyRegressor(), data, target, **options)


def search(data, target, **options):
    grid = {"strategy": ["mean", "median"]}
    return GridSearchCV(DummyRegressor(), grid, **{"cv": 3, **options}).fit(data, target)


def test_train_test_overlap():
    clean, overlapping = ([0, 1, 2], [3, 4]), ([0, 1, 2, 3], [4, 3])
    finding = only(found("train-test-overlap", score(cv=[clean, overlapping])))
    assert finding.level == "error"
    assert finding.message.endswith(
        "in fold 1, the model is tested on 1 row that it was trained on (rows 3)"
    )
    assert not found("train-test-overlap", score(cv=[clean, ([0, 0, 1], [3, 4])]))


class TestGroups:
    code = "group-on-both-sides"

    def test_declared(self):
        names = [f"patient {group}" for group in GROUPS]
        finding = only(found(self.code, score(cv=KFold(4)), groups=names))
        assert finding.level == "error"
        assert (
            "in fold 0, 1 group had rows in both train and test (test rows 12, 13, 14)"
            in finding.message
        )
        assert not found(self.code, score(cv=KFold(5)), groups=names)

    @pytest.mark.filterwarnings("ignore:The groups parameter")
    def test_given_to_a_splitter_that_ignores_them(self):
        assert "GroupKFold" in only(found(self.code, score(cv=4, groups=GROUPS))).fix
        assert not found(self.code, score(cv=GroupKFold(4), groups=GROUPS))

    @pytest.mark.parametrize("n_jobs", [1, 2])
    @needs_sklearn("1.4")
    def test_an_inner_search_that_never_got_them(self, n_jobs):
        def nested(inner_cv, **options):
            inner = GridSearchCV(Spy(), {"tag": [1, 2]}, cv=inner_cv)
            return score(model=inner, cv=GroupKFold(3), groups=GROUPS, n_jobs=n_jobs, **options)

        finding = only(found(self.code, nested(seeded())))
        assert finding.message.startswith("inner GridSearchCV")
        assert finding.message.endswith("(and in 2 more such runs)")
        assert "inner cv" in finding.fix
        assert not found(self.code, nested(GroupKFold(3), params={"groups": GROUPS}))

    @needs_sklearn("1.4")
    def test_given_only_to_the_inner_search(self):
        inner = GridSearchCV(Spy(), {"tag": [1, 2]}, cv=GroupKFold(2))
        work = score(model=inner, cv=seeded(), params={"groups": GROUPS})
        assert only(found(self.code, work)).run.parent is None

    def test_they_follow_the_rows_through_a_holdout(self):
        def work():
            data, _, target, _ = train_test_split(X, y, random_state=0)
            search(data, target)

        holdout, inner = found(self.code, work, groups=GROUPS)
        assert "in the split" in holdout.message
        assert "GroupShuffleSplit" in holdout.fix
        assert inner.run.name == "GridSearchCV"

    def test_rows_without_a_group_are_not_one_group(self):
        assert not found(self.code, score(cv=2), groups=pd.Series([None] * 59 + ["a"]))
        assert found(self.code, score(cv=2), groups=pd.Series(["b", *[None] * 57, "a", "b"]))

    def test_a_missing_number_is_not_a_group(self):
        assert not found(self.code, score(cv=2), groups=np.full(60, np.nan))

    def test_the_runs_own_groups_outrank_a_declaration_for_another_order(self):
        order = random(0).permutation(60)
        work = score(X[order], y[order], cv=GroupKFold(3), groups=GROUPS[order])
        assert not found(self.code, work, groups=GROUPS)

    def test_a_declaration_that_fits_no_data_is_reported(self):
        with probe.record(groups=GROUPS[:50]) as recording:
            score()()
        assert "could not be matched with the 50 declared" in recording.unchecked[0]


class TestTime:
    code = "trained-on-future"
    dates = pd.date_range("2020-01-01", periods=60, tz="UTC")

    def test_declared(self):
        finding = only(found(self.code, score(cv=3), time=self.dates))
        assert finding.level == "error"
        assert "in fold 0, 40 training rows came later" in finding.message
        assert "(rows 20, 21, 22, 23, 24, ...)" in finding.message
        assert not found(self.code, score(cv=TimeSeriesSplit()), time=self.dates)

    def test_a_tie_is_not_the_future(self):
        assert not found(self.code, score(cv=TimeSeriesSplit()), time=np.arange(60) // 7)

    def test_a_missing_date_is_not_the_past(self):
        dates = pd.Series(self.dates).where(np.arange(60) != 55)
        assert not found(self.code, score(cv=TimeSeriesSplit()), time=dates)

    def test_one_late_row_inside_the_test_period(self):
        assert found(self.code, score(cv=[([0, 1, 3], [2, 4])]), time=range(60))

    @pytest.mark.parametrize("place", ["index", "column"])
    def test_dated_rows(self, place):
        frame = pd.DataFrame({"a": X[:, 1], "date": self.dates})
        frame = frame.set_index("date") if place == "index" else frame
        assert found(self.code, score(frame[::-1], cv=TimeSeriesSplit()))
        assert not found(self.code, score(frame, cv=TimeSeriesSplit()))
        assert not found(self.code, score(frame, cv=3))

    def test_the_very_first_row_as_the_test(self):
        assert found(self.code, score(cv=[([1, 2], [0, 3])]), time=range(60))

    def test_test_rows_with_no_date_at_all(self):
        assert not found(self.code, score(cv=[([2, 3], [0, 1])]), time=[np.nan, np.nan, *range(58)])

    def test_a_date_column_is_only_a_guess(self):
        frame = pd.DataFrame({"diagnosed": self.dates[::-1]})
        finding = only(found(self.code, score(frame, cv=TimeSeriesSplit())))
        assert (finding.level, "'diagnosed'" in finding.message) == ("note", True)

    def test_shuffled_folds_on_a_datetime_index(self):
        frame = pd.DataFrame(FLOATS, index=self.dates)
        assert only(found(self.code, score(frame, cv=seeded()))).level == "warning"
        assert not found(self.code, score(frame.reset_index(drop=True), cv=seeded()))

    def test_a_second_date_column_in_no_order(self):
        frame = pd.DataFrame({"due": self.dates[random(0).permutation(60)], "on": self.dates})
        assert not found(self.code, score(frame, cv=TimeSeriesSplit()))


class TestHoldout:
    code = "holdout-in-search"
    train, test, y_train, y_test = train_test_split(X, y, random_state=0)

    @pytest.mark.parametrize(
        "disguise",
        [
            np.copy,
            pd.DataFrame,
            sparse.csr_matrix,
            lambda a: a[::-1].tolist(),
            lambda a: a.astype(object),
        ],
    )
    def test_declared(self, disguise):
        finding = only(found(self.code, lambda: search(disguise(X), y), holdout=self.test))
        assert finding.level == "error"
        assert "it saw 15 rows of the declared holdout" in finding.message
        assert not found(
            self.code, lambda: search(disguise(self.train), self.y_train), holdout=self.test
        )

    def test_one_row_is_enough_where_it_is_certain(self):
        leaky = lambda: search(np.vstack([self.train, self.test[:1]]), y[:46])  # noqa: E731
        assert only(found(self.code, leaky, holdout=self.test)).rows.tolist() == [45]

    @pytest.mark.parametrize("values", [2, 5, 12])
    def test_data_that_repeats_by_chance(self, values):
        data = random(0).randint(values, size=(800, 3))
        assert not found(self.code, lambda: search(data[:600], data[:600, 0]), holdout=data[600:])

    def test_a_leak_shows_through_chance_repeats(self):
        data = random(0).randint(12, size=(800, 3))
        assert found(self.code, lambda: search(data, data[:, 0]), holdout=data[600:])

    def test_rows_that_are_only_tested_count_and_so_do_other_findings(self):
        with probe.record(holdout=sparse.coo_matrix(X[40:])) as recording:
            train_test_split(X)
            score(cv=[(np.arange(20), np.arange(40, 60))])()
        assert [finding.code for finding in recording.findings] == [self.code, "not-repeatable"]
        assert "(rows 40, 41, 42, 43, 44, ... of its data)" in recording.findings[0].message

    def test_the_refit_counts(self):
        folds = [(np.arange(20), np.arange(20, 40))]
        assert found(self.code, lambda: search(X, y, cv=folds), holdout=X[40:])
        assert not found(self.code, lambda: search(X, y, cv=folds, refit=False), holdout=X[40:])

    def test_it_is_found_in_other_columns_and_after_scaling(self):
        assert found(self.code, lambda: search(FLOATS[:, :1], y), holdout=FLOATS[40:])
        scaled = lambda: search(StandardScaler().fit_transform(FLOATS), y)  # noqa: E731
        assert found(self.code, scaled, holdout=FLOATS[40:])

    def test_inferred(self):
        finding = only(
            found(self.code, lambda: [train_test_split(X, random_state=0), search(X, y)])
        )
        assert finding.level == "warning"
        assert "15 rows of the test part of train_test_split" in finding.message

    def test_a_frame_that_was_split_with_its_target(self):
        frame = pd.DataFrame(FLOATS).assign(target=y)

        def work(part):
            train, _ = train_test_split(frame, random_state=0)
            chosen = frame if part == "all" else train
            search(chosen.drop(columns="target"), chosen.target)

        assert "it saw 15 rows" in only(found(self.code, lambda: work("all"))).message
        with probe.record() as recording:
            work("train")
        assert not recording.findings
        assert not recording.unchecked

    def test_another_model_tuned_on_everything_is_not_the_final_fit(self):
        def work():
            search(*train_test_split(X, y, random_state=0)[::2])
            GridSearchCV(Ridge(), {"alpha": [1, 2]}).fit(X, y)

        assert found(self.code, work)

    def test_the_wrong_part_of_a_three_way_split(self):
        def work():
            rest, test = train_test_split(X, random_state=0)
            train, _ = train_test_split(rest, random_state=0)
            search(np.vstack([train, test]), y[:48])

        assert found(self.code, work)

    def test_other_rows_of_the_training_parts_size(self):
        assert found(
            self.code, lambda: (train_test_split(X, random_state=0), search(X[:45], y[:45]))
        )

    def test_a_holdout_whose_every_row_has_a_twin_in_training(self):
        assert not found(self.code, lambda: (train_test_split(y[:, None]), search(y[:, None], y)))

    def test_a_split_and_a_search_inside_one_fit(self):
        class Trainer:
            def fit(self, X, y):
                train_test_split(X, random_state=0)
                search(X, y)

        assert found(self.code, lambda: Trainer().fit(X, y))

    def test_rows_that_are_only_trained_on_count(self):
        assert found(self.code, score(cv=[(np.arange(40, 60), np.arange(20))]), holdout=X[40:])

    def test_one_row_of_a_tiny_holdout_is_no_stray(self):
        assert found(self.code, lambda: search(X[:52], y[:52]), holdout=X[51:])

    def test_data_that_cannot_be_read_is_named(self):
        with probe.record(holdout=X[40:]) as recording:
            search([{"a": row} for row in range(60)], y)
        assert "could not be traced" in recording.unchecked[0]

    def test_a_split_of_other_columns_does_not_end_the_check(self):
        def work():
            train_test_split(FLOATS[:30], random_state=0)
            train_test_split(X, random_state=0)
            search(X, y)

        assert found(self.code, work)

    def test_every_respected_split_frees_its_rows(self):
        with probe.record() as recording:
            train, _ = train_test_split(X, random_state=0)
            train_test_split(X, random_state=1)
            train_test_split(X + 0.5, random_state=0)
            search(train[:40], y[:40])
        assert not recording.findings
        assert not any("holdout" in gap for gap in recording.unchecked)

    def test_a_final_fit_does_not_excuse_a_later_search(self):
        def work():
            search(*train_test_split(X, y, random_state=0)[::2])
            search(X, y)
            GridSearchCV(Ridge(), {"alpha": [1, 2]}).fit(X, y)

        assert only(found(self.code, work)).run.model_names == ["Ridge"]

    def test_two_tests_are_two_workflows(self, monkeypatch):
        def work():
            train_test_split(X, random_state=0)
            score(model=Ridge(), cv=4)()
            monkeypatch.setenv("PYTEST_CURRENT_TEST", "another test (call)")
            search(X, y)

        with probe.record() as recording:
            work()
        assert not recording.findings

    def test_a_search_on_the_test_part(self):
        assert found(self.code, lambda: search(*train_test_split(X, y)[1::2]))

    def test_a_validation_part_is_not_a_holdout(self):
        def work():
            train, validation = train_test_split(X, random_state=0)
            search(np.vstack([train, validation]), y, cv=PredefinedSplit([-1] * 45 + [0] * 15))

        assert not found(self.code, work)

    def test_a_part_of_the_training_rows_after_an_unrelated_split(self):
        def work():
            train, _ = train_test_split(X, random_state=0)
            train_test_split(X, random_state=1)
            search(train[::-1][:40], y[:40])

        assert not found(self.code, work)

    def test_a_split_of_other_data_clears_nothing(self):
        def work():
            train_test_split(X, random_state=0)
            train_test_split(X + 0.5, random_state=0)
            search(X, y)

        assert found(self.code, work)

    @pytest.mark.parametrize("rows", [[1, 2, 3], np.ones(60, dtype=bool), (X, y), "test.csv", []])
    def test_wrong_declarations(self, rows):
        with pytest.raises(probe.BadArgument, match="held-out rows themselves"):
            probe.record(holdout=rows)


class TestComparisons:
    code = "compared-on-different-folds"
    mean, median = DummyRegressor(), DummyRegressor(strategy="median")

    def in_a_loop(self, *steps):
        return found(self.code, lambda: [step() for step in steps])

    def on_two_lines(self, first, second):
        return found(self.code, lambda: (first(), second()))

    def test_two_models_in_a_loop(self):
        finding = only(self.in_a_loop(score(cv=unseeded()), score(model=Ridge(), cv=unseeded())))
        assert (finding.level, finding.run.verdict) == ("warning", "different")
        assert self.in_a_loop(score(cv=3), score(model=self.median, cv=4))
        assert not self.in_a_loop(score(cv=seeded()), score(model=Ridge(), cv=seeded()))

    def test_separate_lines_count_only_where_the_same_folds_were_meant(self):
        finding = only(
            self.on_two_lines(score(cv=seeded()), score(model=Ridge(), cv=seeded(seed=1)))
        )
        assert "scored Ridge on other folds" in finding.message
        assert not self.on_two_lines(score(cv=seeded()), score(model=Ridge(), cv=seeded()))
        assert not self.on_two_lines(score(cv=3), score(model=Ridge(), cv=4))

    def test_a_lone_model_on_other_data_hides_nothing(self):
        assert self.in_a_loop(
            score(FLOATS[:50], y[:50]), score(cv=3), score(model=self.median, cv=4)
        )

    def test_one_model_repeated(self):
        steps = [score(model=DummyClassifier(random_state=s), cv=seeded(seed=s)) for s in (0, 1)]
        assert not self.in_a_loop(*steps)

    def test_paired_repeats(self):
        models = (self.mean, self.median)
        assert not self.in_a_loop(
            *[score(model=m, cv=seeded(seed=s)) for m in models for s in (0, 1)]
        )

    def test_other_data(self):
        assert not self.in_a_loop(score(cv=3), score(FLOATS, FLOATS[:, 0], model=Ridge(), cv=4))
        assert not self.in_a_loop(score(cv=3), score(target=X[:, 1], model=self.median, cv=4))

    def test_a_search_and_its_winner_or_its_nested_version(self):
        tune, tuned = lambda: search(X, y, cv=unseeded()), search(X, y, cv=unseeded())
        assert not self.on_two_lines(tune, score(model=self.median, cv=unseeded()))
        assert not self.on_two_lines(tune, score(model=tuned, cv=unseeded()))
        assert not self.on_two_lines(score(model=tuned, cv=unseeded()), tune)
        assert self.on_two_lines(tune, score(model=Ridge(), cv=unseeded()))


class TestDuplicates:
    code = "duplicate-rows-across-split"

    def oversampled(self, data, extra, **options):
        rows = np.r_[: len(data), :extra]
        data = [data[row] for row in rows] if isinstance(data, list) else data[rows]
        return found(self.code, score(data, rows % 2, **{"cv": seeded(), **options}))

    @pytest.mark.parametrize(
        "data",
        [
            FLOATS,
            load_iris().data,
            load_digits().data,
            [f"a sentence that is long enough to be no accident, {n}" for n in range(60)],
        ],
        ids=["floats", "iris", "digits", "text"],
    )
    def test_oversampling_before_the_split(self, data):
        assert only(self.oversampled(data, len(data) // 2)).level == "warning"
        assert not self.oversampled(data, 2)

    @pytest.mark.parametrize(("extra", "fires"), [(5, False), (6, True)])
    def test_a_stray_few(self, extra, fires):
        findings = self.oversampled(FLOATS, extra, cv=[(np.arange(60), np.arange(60, 60 + extra))])
        assert bool(findings) == fires
        assert not fires or "6 of 6 tested rows had an exact copy" in findings[0].message

    @pytest.mark.parametrize(("others", "fires"), [(594, True), (595, False)])
    def test_one_row_in_a_hundred(self, others, fires):
        split = (np.arange(6), np.arange(6, 12 + others))
        assert bool(self.oversampled(random(0).rand(6 + others, 4), 6, cv=[split])) == fires

    @pytest.mark.parametrize(("originals", "fires"), [(1, False), (2, True)])
    def test_a_few_rows_copied_many_times(self, originals, fires):
        rows = np.r_[:60, np.arange(40) % originals]
        assert bool(found(self.code, score(FLOATS[rows], y[rows], cv=seeded()))) == fires

    def test_copies_that_stay_on_one_side(self):
        assert not found(self.code, score(FLOATS.repeat(2, axis=0), y.repeat(2), cv=3))

    def test_equal_features_with_another_outcome(self):
        assert not found(self.code, score(np.vstack([FLOATS, FLOATS]), np.r_[y, 1 - y], cv=2))

    @pytest.mark.parametrize(
        "data",
        [
            random(0).randint(2, size=(2000, 12)),
            random(0).randint(60, size=(2000, 2)),
            random(0).randint(200, size=(500, 1)) ** np.arange(1, 3),
            np.eye(4)[random(0).randint(4, size=(2000, 6))].reshape(2000, -1),
            random(0).poisson(0.05, size=(2000, 40)),
            [f"word{number}" for number in random(0).randint(300, size=500)],
        ],
        ids=["flags", "small integers", "powers", "one-hot", "counts", "words"],
    )
    def test_natural_duplicates(self, data):
        assert not found(self.code, score(data, np.zeros(len(data)), cv=seeded()))


def test_class_missing_from_fold():
    code, labels = "class-missing-from-fold", np.repeat(["a", "b", "c"], 20)
    finding = only(found(code, score(target=labels, model=Spy(), cv=KFold(3))))
    assert finding.level == "warning"
    assert finding.message.endswith(
        "in fold 0, the test has 1 class that no training row has ('a')"
    )
    assert not found(code, score(target=labels, model=Spy(), cv=KFold(4)))
    assert not found(code, score(target=np.arange(60) // 20, cv=3))


def test_each_candidates_folds_are_checked_for_classes():
    labels, whole, lacking = (
        np.arange(60) % 3,
        (np.arange(30), np.arange(30, 60)),
        ([0, 3], np.arange(30, 60)),
    )
    batched = Batched(Spy(), cv=Scripted([whole], [lacking]))
    finding = only(found("class-missing-from-fold", lambda: batched.fit(X, labels)))
    assert "in fold 0 of candidate 2, the test has 2 classes" in finding.message


@pytest.mark.parametrize(
    ("make_cv", "words"),
    [
        (unseeded, "no seed"),
        (lambda: seeded(seed=random(0)), "RandomState moves on"),
        (lambda: iter([([0, 1], [2, 3])]), "used up"),
        (seeded, None),
        (lambda: 3, None),
        (lambda: [([0, 1], [2, 3])], None),
    ],
)
def test_not_repeatable(make_cv, words):
    findings = found("not-repeatable", score(cv=make_cv()))
    assert [(f.level, words in f.message) for f in findings] == ([("note", True)] if words else [])


def test_the_gravest_finding_comes_first():
    with probe.record(groups=GROUPS) as recording:
        score(cv=unseeded())()
        score(model=Ridge(), cv=unseeded())()
    assert list(dict.fromkeys(f.level for f in recording.findings)) == ["error", "warning", "note"]


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        ({"groups": 7}, "one value for each row"),
        ({"groups": X}, "one value for each row"),
        ({"groups": np.array(["a", 1], dtype=object)}, "cannot be sorted"),
        ({"time": ["9/1/2020", "10/1/2020"]}, "parse it"),
    ],
)
def test_wrong_declarations(declared, words):
    with pytest.raises(probe.BadArgument, match=words):
        probe.record(**declared)


def test_a_declared_holdout_is_found_when_the_whole_table_is_in_no_variable():
    from sklearn.datasets import load_breast_cancer

    def load():
        return load_breast_cancer(return_X_y=True)

    findings = found("holdout-in-search", lambda: search(*load()), holdout=load()[0][::5].copy())
    assert only(findings).rows.tolist() == list(range(0, 569, 5))
