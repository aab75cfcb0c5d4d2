"""`python spy_check.py REPOSITORY`: the recorder against the spy, in an interpreter of any age."""

import importlib
import os
import sys
import tempfile
import warnings

import numpy as np
from sklearn import model_selection as selection
from sklearn.feature_selection import RFECV
from sklearn.linear_model import ElasticNetCV, LarsCV, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.metrics import mean_squared_error
from sklearn.model_selection._search import Parallel, delayed
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from spy import Spy, fit_and_score, numbered, read_journal


def ours(name):
    return importlib.import_module("_split_probe." + name)


def capture(work):
    with ours("capture.session").capturing(ours("capture.log").Log()) as log:
        work()
    for activity in log.activities():
        assert activity.problem is None, (activity.name, activity.problem)
    assert not log.gaps, log.gaps[0].name
    return log


def recorded(call, outer=None):
    rows = np.arange(call.table.rows) if outer is None else outer
    for fit in call.fits:
        tag = call.params[fit.candidate].get("tag", 0)
        yield [tag, rows[fit.train.array].tolist(), rows[fit.test.array].tolist()]


def check_searches(folder, jobs):
    X, y = numbered()
    cv, tags = selection.KFold(3, shuffle=True), [1, 2, 3]
    options = {"cv": cv, "n_jobs": jobs}
    programs = {
        "grid": lambda spy: selection.GridSearchCV(spy, {"tag": tags}, **options).fit(X, y),
        "random": lambda spy: selection.RandomizedSearchCV(
            spy, {"tag": tags}, n_iter=2, **options
        ).fit(X, y),
        "score": lambda spy: selection.cross_val_score(spy, X, y, cv=cv, n_jobs=jobs),
    }
    for name, program in programs.items():
        spy = Spy(os.path.join(folder, name + str(jobs)))
        log = capture(lambda: program(spy))  # noqa: B023
        (call,) = log.calls
        assert sorted(recorded(call)) == read_journal(spy.journal), name
        assert all(fit.score is not None for fit in call.fits)
        assert call.table.readable
        assert call.table.class_names == ["0", "1"]
        ours("storage.writing").write_log(log, os.path.join(folder, "log"))


def check_nested(folder, jobs):
    X, y = numbered()
    spy = Spy(os.path.join(folder, "nested" + str(jobs)))
    inner = selection.GridSearchCV(spy, {"tag": [1, 2]}, cv=2)
    log = capture(
        lambda: selection.cross_val_score(inner, X, y, cv=3, n_jobs=jobs, scoring="accuracy")
    )
    (outer,) = [call for call in log.calls if call.within is None]
    seen = []
    for call in log.calls:
        if call is not outer:
            seen += recorded(call, outer.fits[call.within[1]].train.array)
    assert sorted(seen) == read_journal(spy.journal)


def check_paths(jobs):
    X, y = numbered()
    cv = selection.KFold(3, shuffle=True, random_state=0)
    folds = [[train.tolist(), test.tolist()] for train, test in cv.split(X)]
    models = [
        RidgeCV(cv=cv),
        RFECV(Ridge(), cv=cv, n_jobs=jobs),
        ElasticNetCV(l1_ratio=[0.5, 1.0], cv=cv, n_jobs=jobs),
        LogisticRegressionCV(cv=cv, n_jobs=jobs),
        LarsCV(cv=cv, n_jobs=jobs),
    ]
    for model in models:
        log = capture(lambda: model.fit(X, y))  # noqa: B023
        assert log.steps[0].name == type(model).__name__
        (batch,) = [call for call in log.calls if call.kind != "splitting"]
        assert batch.fits
        for fit in batch.fits:
            assert [fit.train.array.tolist(), fit.test.array.tolist()] == folds[fit.fold], model


def row_numbers(table):
    if not table.origins:
        return np.arange(table.rows)
    origin, positions = table.origins[0]
    return row_numbers(origin)[slice(None) if positions is None else positions.array]


def check_by_hand(folder, jobs):
    X, y = numbered()
    spy = Spy(os.path.join(folder, "by hand" + str(jobs)))

    def work():
        masks = [np.random.permutation(30) < 20 for _ in range(3)]
        Parallel(jobs)(delayed(fit_and_score)(spy, X, y, mask) for mask in masks)
        model = make_pipeline(StandardScaler(), Ridge()).fit(X[masks[0]], y[masks[0]])
        mean_squared_error(y[~masks[0]], model.predict(X[~masks[0]]))

    log = capture(work)
    steps = {step.id: step for step in log.steps}
    seen = [
        [0, row_numbers(steps[each.fitted].table).tolist(), row_numbers(each.table).tolist()]
        for each in log.scorings
    ]
    assert sorted(seen[:3]) == read_journal(spy.journal)
    assert seen[3] in seen[:3]


def check_holdout():
    X, _ = numbered()
    parts = []
    (call,) = capture(lambda: parts.extend(selection.train_test_split(X))).calls
    assert list(recorded(call)) == [[0, parts[0][:, 0].tolist(), parts[1][:, 0].tolist()]]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.path.append(os.path.join(sys.argv[1], "probe", "remote", "alias"))
    with tempfile.TemporaryDirectory() as scratch:
        for n_jobs in (1, 2):
            check_searches(scratch, n_jobs)
            check_nested(scratch, n_jobs)
            check_paths(n_jobs)
            check_by_hand(scratch, n_jobs)
    check_holdout()
    print("the recorder agrees with the spy")
