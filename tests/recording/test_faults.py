"""An error in the probe's own work never reaches the program, and never turns into a pass.

For each function of `probe/capture`, a program that reaches it runs while its first call raises.
"""

import contextlib
import inspect
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_selection import RFECV, SelectKBest, f_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler

import probe
import probe.capture

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.version_info < (3, 11), reason="code has no qualified name"),
]

random = np.random.RandomState(0)
X, y = random.rand(40, 3), random.rand(40)
CAPTURE = os.path.dirname(probe.capture.__file__)


def shuffled(seed):
    return KFold(2, shuffle=True, random_state=seed)


# Each program has a mistake, so that a fault has something to hide.


def estimators():
    class Mean(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            self.mean_ = y.mean()
            return self

        def predict(self, X):
            return np.full(len(X), self.mean_)

    best = SelectKBest(f_regression, k=2).fit(X, y).transform(X)
    return [model.fit(best[:30], y[:30]).score(best[30:], y[30:]) for model in (Mean(), Ridge())]


def metrics():
    train, test, y_train, y_test = train_test_split(
        StandardScaler().fit_transform(X), y, random_state=0
    )
    return r2_score(y_test, Ridge().fit(train, y_train).predict(test))


def splitters():
    return [
        Ridge(alpha).fit(X[train], y[train]).score(X[test], y[test])
        for alpha in (1, 2)
        for train, test in shuffled(alpha).split(X)
    ]


def frames():
    frame = pd.DataFrame(X).mask(X > 0.9)
    frame = frame.fillna(frame.mean())
    frame[0] = (frame[0] - frame[0].mean()) / frame[0].std()
    frame[3] = pd.Series(y).groupby(np.arange(40) % 10).transform("mean")
    return cross_val_score(Ridge(), frame, y, cv=2).tolist()


def searches():
    search = GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=shuffled(0))
    return search.fit(X, y > 0.5, groups=np.arange(40) // 4).best_score_


def direct_fits():
    return RFECV(Ridge(), cv=[(np.arange(30), np.arange(20, 40))]).fit(X, y).ranking_.tolist()


def score_on_own_folds(alpha):
    return cross_val_score(Ridge(alpha), X, y, cv=shuffled(alpha)).mean()


def threads():
    with ThreadPoolExecutor(1) as pool:
        return list(pool.map(score_on_own_folds, (1, 2)))


def jobs():
    return joblib.Parallel(1)(joblib.delayed(score_on_own_folds)(alpha) for alpha in (1, 2))


def workers():
    return [cross_val_score(Ridge(n), X, y, cv=shuffled(n), n_jobs=2).mean() for n in (1, 2)]


def studies():
    optuna = pytest.importorskip("optuna")
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(lambda trial: score_on_own_folds(trial.suggest_int("a", 1, 9)), n_trials=2)
    trial = study.ask()
    study.tell(trial, score_on_own_folds(trial.suggest_int("a", 1, 9)))
    return [trial.value for trial in study.trials]


def xgboost():
    library, options = pytest.importorskip("xgboost"), {"nthread": 1}
    best = SelectKBest(f_regression, k=2).fit_transform(X, y)
    folds = library.cv(options, library.DMatrix(best, y), 1, nfold=2, as_pandas=False)
    booster = library.train(options, library.DMatrix(best[:30], y[:30]), 1)
    return folds, r2_score(y[30:], booster.predict(library.DMatrix(best[30:])))


def lightgbm():
    library = pytest.importorskip("lightgbm")
    options = {"num_threads": 1, "verbose": -1, "min_data_in_leaf": 2}
    best = SelectKBest(f_regression, k=2).fit_transform(X, y)
    folds = library.cv(options, library.Dataset(best, y), 1, nfold=2, stratified=False)
    booster = library.train(options, library.Dataset(best[:30], y[:30]), 1)
    return folds, r2_score(y[30:], booster.predict(best[30:]))


class Injected(Exception):
    pass


@contextlib.contextmanager
def on_each_call(react):
    """Python lets an exception of a trace function come out of the function that is entered."""

    def trace(frame, event, argument):
        code = frame.f_code
        if code.co_filename.startswith(CAPTURE) and not code.co_flags & inspect.CO_GENERATOR:
            react(code)

    before = sys.gettrace()
    threading.settrace(trace)
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)
        threading.settrace(before)


def name_of(code):
    return f"{os.path.basename(code.co_filename)[:-3]}.{code.co_qualname.replace('<locals>.', '')}"


def recorded(program, react):
    with probe.record() as recording, on_each_call(react):
        result = program()
    return result, recording


def complaints(recording):
    verdicts = {str(run.verdict) for run in recording.runs} - {"identical", "single"}
    return verdicts | {str(each.code) for each in recording.findings if each.level != "note"}


def harm_from_a_fault_in(target, program, expected, faultless):
    """What went wrong, or None."""
    pending = [Injected]

    def fail(code):
        if code is target and pending:
            raise pending.pop()

    try:
        result, recording = recorded(program, fail)
    except Exception:
        return "it reached the program"
    if result != expected:
        return "it changed the result"
    is_admitted = set(recording.unchecked) - set(faultless.unchecked)
    if is_admitted or any(run.verdict == "unknown" for run in recording.runs):
        return None
    # The probe may do without a detail, such as a score, if it still finds all that is wrong.
    lost = complaints(faultless) - complaints(recording)
    return f"it hid {sorted(lost)}" if lost else None


# The guards themselves, which catch the errors of all that they call.
GUARDS = """
    wrapping._Begin.__call__ wrapping.HookedCall.end pandas._Hook.__get__ pandas._guarded
    pandas._WatchedMethod._begin pandas._WatchedMethod._end tasks.observed tasks.Task.__call__
    tasks._outcome tasks.Parcel.deliver splitters._on_split.note
    estimators._hook_new_subclasses.on_subclass
"""
# These run outside the guards. They only store or look up a reference, and read no data.
PLUMBING = """
    scope.current scope.Scope.__enter__ scope.Scope.__exit__ scope.Context.__init__
    scope.Scope.__init__ scope.Shared.__missing__ splitters._on_split.<lambda> tasks.Task.__init__
    tasks.Task._context tasks.Task._fold_fields tasks.unpack pandas._user_frame
    joblib._on_parallel.end joblib._on_parallel.end.<listcomp>
"""
PROGRAMS = [estimators, metrics, splitters, frames, searches, direct_fits, threads, jobs]
PROGRAMS += [studies, xgboost, lightgbm, workers]


@pytest.mark.filterwarnings("ignore")
def test_a_fault_in_any_function_is_contained_and_admitted(monkeypatch):
    """Each function is tried in the first program that reaches it, so the order must be fixed."""
    monkeypatch.delenv("SPLIT_PROBE_DEBUG", raising=False)
    exempt, done, harm = (GUARDS + PLUMBING).split(), set(), []
    for program in PROGRAMS:
        expected, reached = program(), {}
        recorded(program, lambda code: None)  # Imports and caches are no part of the usual work.
        faultless = recorded(program, reached.setdefault)[1]
        assert complaints(faultless) and len(reached) > 50, program.__name__
        harm += [
            f"{program.__name__}: {name_of(code)}, line {code.co_firstlineno}: {found}"
            for code in reached
            if code not in done and name_of(code) not in exempt
            if (found := harm_from_a_fault_in(code, program, expected, faultless))
        ]
        done.update(reached)
    assert not harm, "\n".join(harm)
