"""`--measure` gives the score of the program with its leak mended, or says why it cannot."""

import json

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import accuracy_score, mean_absolute_error, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeRegressor

from probe.analysis.evidence import Evidence
from probe.capture.log import Log
from probe.capture.measuring.replays import measure
from probe.capture.scope import current
from probe.capture.session import capturing
from probe.report.measured_scores import measurement_of

RANDOM = np.random.RandomState(0)
X, y = RANDOM.normal(size=(80, 200)), RANDOM.randint(0, 2, 80)
RARE = (np.arange(80) % 4 == 0).astype(int)
FOLDS = KFold(3, shuffle=True, random_state=0)
TRAIN, TEST = train_test_split(np.arange(80), random_state=0)


def leaks_of(program, measures=True):
    with capturing(Log(measures=measures)) as log:
        reported = program()
        if measures:
            measure(log, current().shared)
    assert not log.gaps
    return reported, [finding for finding in Evidence(log).findings if finding.step]


def assert_measured(program, mended, findings=1):
    reported, leaks = leaks_of(program)
    assert [leak.not_measured for leak in leaks] == [""] * findings
    for leak in leaks:
        assert leak.measured.reported == pytest.approx(reported)
        assert leak.measured.without_leak == pytest.approx(mended)
    assert mended != pytest.approx(reported), "the example shows nothing"
    return leaks


def holdout(model, features, target=y):
    train, test, y_train, y_test = train_test_split(features, target, random_state=0)
    return model.fit(train, y_train).score(test, y_test)


def folds(model, features):
    return cross_val_score(model, features, y, cv=FOLDS).mean()


def loop(model, features):
    scores = []
    for train, test in FOLDS.split(features):
        model.fit(features[train], y[train])
        scores.append(mean_absolute_error(y[test], model.predict(features[test])))
    return np.mean(scores)


def search(model, features):
    name = "ridge__alpha" if hasattr(model, "steps") else "alpha"
    return GridSearchCV(model, {name: [0.1, 100]}, cv=FOLDS).fit(features, y).best_score_


def selected():
    return SelectKBest(k=10).fit_transform(X, y)


@pytest.mark.parametrize("scored", [holdout, folds, loop, search])
def test_the_score_without_the_leak_is_a_pipelines(scored):
    mended = scored(make_pipeline(SelectKBest(k=10), Ridge()), X)
    assert_measured(lambda: scored(Ridge(), selected()), mended)


def test_a_chain_of_leaks_is_mended_as_one():
    def program():
        scaled = StandardScaler().fit(X).transform(X)
        chosen = SelectKBest(k=10).fit_transform(scaled, y)
        return folds(Ridge(), chosen)

    mended = folds(make_pipeline(StandardScaler(), SelectKBest(k=10), Ridge()), X)
    first, second = assert_measured(program, mended, findings=2)
    assert first.measured.together_with == (second.location,)


def test_a_correct_step_after_the_leak_is_fitted_again_too():
    def program():
        chosen = selected()
        pca, model = PCA(3), GaussianNB()
        model.fit(pca.fit_transform(chosen[TRAIN]), y[TRAIN])
        return roc_auc_score(y[TEST], model.predict_proba(pca.transform(chosen[TEST]))[:, 1])

    mended = make_pipeline(SelectKBest(k=10), PCA(3), GaussianNB()).fit(X[TRAIN], y[TRAIN])
    assert_measured(program, roc_auc_score(y[TEST], mended.predict_proba(X[TEST])[:, 1]))


def test_a_scaler_fitted_again_on_the_test_part():
    def program():
        model = Ridge().fit(StandardScaler().fit_transform(X[TRAIN]), y[TRAIN])
        return model.score(StandardScaler().fit_transform(X[TEST]), y[TEST])

    assert_measured(program, holdout(make_pipeline(StandardScaler(), Ridge()), X))


def test_a_step_that_made_some_columns_of_a_frame():
    frame = pd.DataFrame(X[:, :4].copy(), columns=list("abcd"))
    frame.loc[::3, "b"] = np.nan

    def program():
        filled = frame.copy()
        filled[["b"]] = SimpleImputer().fit_transform(filled[["b"]])
        filled[["a", "c"]] = filled[["c", "a"]].values
        return holdout(Ridge(), filled)

    assert_measured(program, holdout(make_pipeline(SimpleImputer(), Ridge()), frame))


def test_texts():
    texts = [" ".join(f"w{word}" for word in row.argsort()[:12]) for row in X]
    mended = folds(make_pipeline(TfidfVectorizer(), Ridge()), texts)
    assert_measured(lambda: folds(Ridge(), TfidfVectorizer().fit_transform(texts)), mended)


def test_a_model_without_a_seed_draws_the_same_numbers():
    reported, (leak,) = leaks_of(lambda: folds(ExtraTreeRegressor(), selected()))
    assert leak.measured.reported == reported


@pytest.mark.parametrize("sampler", [SMOTE, RandomOverSampler])
def test_a_sampler_gets_the_real_training_rows_and_the_model_the_real_test_rows(sampler):
    def program():
        return holdout(KNeighborsClassifier(1), *sampler(random_state=0).fit_resample(X, RARE))

    sides = train_test_split(np.arange(120), random_state=0)
    train, test = (np.sort(rows[rows < 80]) for rows in sides)
    resampled = sampler(random_state=0).fit_resample(X[train], RARE[train])
    assert_measured(program, KNeighborsClassifier(1).fit(*resampled).score(X[test], RARE[test]))


def test_the_rows_that_a_sampler_dropped_are_tested_again():
    sizes = []

    def counting(model, features, target):
        sizes.append(len(target))
        return model.score(features, target)

    def program():
        resampled = RandomUnderSampler(random_state=0).fit_resample(X, RARE)
        cross_val_score(RidgeClassifier(), *resampled, cv=2, scoring=counting)

    _, (leak,) = leaks_of(program)
    assert leak.measured
    assert (sum(sizes[:2]), sum(sizes[-2:])) == (40, 80)


class Restless(Ridge):
    def predict(self, X):
        return super().predict(X) + np.random.default_rng().normal(size=len(X))


class Interrupted(Ridge):
    def fit(self, X, y):
        if current() is None:  # Only a replay runs outside the recording.
            raise KeyboardInterrupt
        return super().fit(X, y)


def thresholded():
    chosen = selected()
    accuracy_score(y[TEST], Ridge().fit(chosen[TRAIN], y[TRAIN]).predict(chosen[TEST]) > 0.5)


def weighted():
    chosen = selected()
    Ridge().fit(chosen[TRAIN], y[TRAIN], sample_weight=1 + y[TRAIN]).score(chosen[TEST], y[TEST])


def pooled():
    accuracy_score(y, cross_val_predict(RidgeClassifier(), selected(), y, cv=FOLDS))


def by_hand():
    frame = pd.DataFrame(X[:, :3])
    holdout(Ridge(), frame - frame.mean())


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        (lambda: holdout(Restless(), selected()), "gives another score"),
        (lambda: holdout(Ridge(), selected() * 2), "changed the step's output"),
        (lambda: holdout(Interrupted(), selected()), "was interrupted"),
        (thresholded, "changed the predictions"),
        (weighted, "such as weights"),
        (pooled, "several models' predictions"),
        (by_hand, "computed by hand"),
    ],
)
def test_a_replay_that_cannot_be_faithful_says_why(program, reason):
    _, (leak,) = leaks_of(program)
    assert leak.measured is None
    assert reason in measurement_of(leak)


def test_the_option_is_offered_only_where_it_would_work():
    _, (leak,) = leaks_of(lambda: folds(Ridge(), selected()), measures=False)
    assert "--measure" in measurement_of(leak)
    for program in (pooled, by_hand):
        _, (leak,) = leaks_of(program, measures=False)
        assert measurement_of(leak) == ""


def test_a_correct_program_is_not_replayed(capsys):
    assert leaks_of(lambda: holdout(make_pipeline(SelectKBest(), Ridge()), X))[1] == []
    assert capsys.readouterr().err == ""


@pytest.mark.slow
def test_the_command_measures_and_the_saved_recording_keeps_the_scores(cli, tmp_path):
    (tmp_path / "noise.py").write_text(
        """
import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
random = np.random.RandomState(0)
X, y = random.normal(size=(160, 2000)), random.randint(0, 2, 160)
print(cross_val_score(LogisticRegression(), SelectKBest(k=25).fit_transform(X, y), y).mean())
"""
    )
    ran = cli("run", "--measure", "--save", "noise.probe", "--html", "noise.html", "noise.py")
    assert "measuring the score at noise.py:8" in ran.stderr
    assert "as reported" in ran.stderr
    assert "as reported" in (tmp_path / "noise.html").read_text("utf-8")
    shown = json.loads(cli("show", "--json", "-", "noise.probe").stdout)
    measured = shown["results"][0]["findings"][0]["measured"]
    assert measured["reported"] == pytest.approx(float(ran.stdout))
    assert measured["without_leak"] < 0.6 < 0.8 < measured["reported"]


def test_a_score_that_is_made_by_comparing_says_so():
    def program():
        best = SelectKBest(k=5).fit_transform(X, y)
        predicted = RidgeClassifier().fit(best[TRAIN], y[TRAIN]).predict(best[TEST])
        return (pd.Series(y[TEST]) == predicted).mean()

    (leak,) = leaks_of(program)[1]
    assert "works out the score itself" in leak.not_measured
