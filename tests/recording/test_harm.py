"""Nothing private leaves, and the program behaves as it does without the probe."""

import gc
import io
import json
import logging
import pickle
import struct
import sys
import threading
import traceback
import warnings
import weakref
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.stats import uniform
from searches import only
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    RandomizedSearchCV,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import probe
from probe.report.json_results import evidence_result
from probe.report.recording_citation import recording_citation

random = np.random.RandomState(0)
X, y = random.rand(40, 3), random.rand(40)
PAY = (random.rand(40) * 9e4 + 1e4).round()


class Remote(TransformerMixin, BaseEstimator):
    def __init__(self, api_key=None, column=None, limit=None):
        self.api_key, self.column, self.limit = api_key, column, limit

    def fit(self, X, y=None):
        self.top, self.fitted_ = float(np.asarray(X).max()), True
        return self

    def transform(self, X):
        return X


def everything_in(recording, tmp_path):
    recording.save(tmp_path / "saved")
    with zipfile.ZipFile(tmp_path / "saved") as archive:
        manifest, arrays = archive.read("recording.json"), archive.read("arrays.bin")
    views = [json.dumps(evidence_result(recording)), recording._repr_html_()]
    return "\n".join([manifest.decode(), *views, recording_citation(recording)]), arrays


def test_marked_values_reach_no_output(tmp_path):
    frame = pd.DataFrame(
        {"salary": PAY, "MARKED column": X[:, 0]}, index=[f"MARKED {n}" for n in range(40)]
    )
    remote = Remote("MARKED-key", limit=PAY.max())
    with probe.record(groups=[f"MARKED {n % 7}" for n in range(40)]) as recording:
        cross_val_score(LogisticRegression(), X, PAY > 5e4, cv=2)
        columns = make_column_transformer((remote, ("MARKED column",)))
        cross_val_score(make_pipeline(columns, Ridge()), frame, PAY, cv=2)
        grid = {"remote__api_key": ["MARKED/a", "db://MARKED"], "remote__column": ["salary"]}
        GridSearchCV(make_pipeline(remote.fit(frame), Ridge()), grid, cv=KFold(2)).fit(frame, PAY)
        for pay in PAY[:2]:
            cross_val_score(DummyRegressor(strategy="constant", constant=pay), X, PAY)
        train, test, y_train, y_test = train_test_split(frame, PAY)
        for key in ("MARKED one", "MARKED two"):
            model = make_pipeline(Remote(key, limit=PAY.max()), Ridge()).fit(train, y_train)
            r2_score(y_test, model.predict(test))
    text, arrays = everything_in(recording, tmp_path)
    assert "MARKED" not in text and "salary" not in text
    assert not [pay for pay in PAY if f"{pay}" in text or f'"{pay:.0f}"' in text]
    assert np.abs(np.frombuffer(arrays, "<i4")).max() <= 40  # Row numbers, and no digest.
    assert recording.runs[-1].candidates == 2  # The keys still tell the candidates apart.


def test_option_words_are_kept():
    with probe.record() as recording:
        [cross_val_score(Ridge(solver=solver), X, y) for solver in ("svd", "lsqr")]
    assert only(recording.runs).params == [{"solver": "svd"}, {"solver": "lsqr"}]


def test_a_pickled_recording_is_a_saved_one():
    search = probe.instrument(GridSearchCV)(Ridge(), {"alpha": [1, 2]}).fit(PAY[:, None], y)
    pickled = pickle.dumps(search.recording_)
    with zipfile.ZipFile(io.BytesIO(pickled[pickled.index(b"PK") :])) as archive:
        assert np.abs(np.frombuffer(archive.read("arrays.bin"), "<i4")).max() <= 40
    assert not [pay for pay in PAY for form in "fd" if struct.pack(form, pay) in pickled]
    assert pickle.loads(pickled).runs[0].fingerprint == search.recording_.runs[0].fingerprint


def test_nothing_outlives_its_last_use():
    class Tuner:
        def fit(self, data, target):
            part = data[:30].copy()
            alive = weakref.ref(part)
            cross_val_score(Ridge(), part, target[:30], cv=2)
            del part
            assert alive() is None
            model = make_pipeline(StandardScaler(), Ridge()).fit(data[:30], target[:30])
            r2_score(target[30:], model.predict(data[30:]))
            return weakref.ref(model), weakref.ref(self)

    gc.disable()  # So that only counting references frees them, as it would without the probe.
    try:
        with probe.record() as recording:
            data = X.copy()
            alive = [weakref.ref(data), *Tuner().fit(data, y)]
            del data
            assert [each() for each in alive] == [None] * 3
    finally:
        gc.enable()
    assert recording.runs


def test_an_array_can_still_be_resized():
    with probe.record():
        data = X.copy()
        Ridge().fit(data, y).score(data, y)
        data.resize((10, 3))
    assert data.shape == (10, 3)


def test_lazy_items_are_not_read():
    read = []

    class Lazy:
        def __len__(self):
            return read.append("len") or 5

        def __getitem__(self, position):
            read.append(position)
            raise IndexError

        def __array__(self, *args, **kwargs):
            read.append("array")

    with probe.record() as recording:
        train_test_split([Lazy() for _ in range(10)], random_state=0)
        train_test_split([[Lazy(), 1] for _ in range(10)], random_state=0)
    assert (read, len(recording.runs)) == ([], 2)


class Warns(BaseEstimator):
    def fit(self, X, y):
        warnings.warn("from the model", stacklevel=2)
        return self


def test_a_warning_names_the_callers_line():
    with probe.record(), pytest.warns(UserWarning) as caught:
        Warns().fit(X, y)
        line = sys._getframe().f_lineno - 1
    assert (caught[0].filename, caught[0].lineno) == (__file__, line)


def test_tracebacks_have_none_of_our_frames(caplog, monkeypatch):
    def fail():
        cross_val_score(Ridge(), X, np.full(40, np.nan), error_score="raise")

    def files():
        try:
            fail()
        except ValueError:
            logging.exception("it failed")
        monkeypatch.setattr(threading, "excepthook", hooked.append)
        thread = threading.Thread(target=fail)
        thread.start()
        thread.join()
        traces = caplog.records[-1].exc_info[2], hooked.pop().exc_traceback
        return [[frame.filename for frame in traceback.extract_tb(trace)] for trace in traces]

    hooked = []
    with probe.record():
        recorded = files()
    assert recorded == files()


def test_a_class_that_is_pickled_by_value_carries_no_hook():
    from joblib.externals.loky.backend.reduction import dumps

    with probe.record():

        class Mine(TransformerMixin, BaseEstimator):
            def fit(self, X, y=None):
                return self

            def transform(self, X):
                return X

        assert type(vars(Mine)["fit"]).__name__ == "function"
        pickled = bytes(dumps([Mine, Mine().fit]))
    assert b"probe" not in pickled.replace(__file__.encode(), b"")
    assert "hook" not in Mine.transform.__code__.co_filename + Mine.fit.__code__.co_filename


def test_trouble_in_a_hook_ends_in_unknown_and_not_in_the_program(monkeypatch):
    from probe.capture.following import tracker

    monkeypatch.delenv("SPLIT_PROBE_DEBUG", raising=False)
    with probe.record() as recording:
        GridSearchCV(Ridge(), {"alpha": [1, 2]}).fit(X, y)
        monkeypatch.setattr(tracker, "sketch_of", lambda *args: 1 / 0)
        score = Ridge().fit(X[:30], y[:30]).score(X[30:], y[30:])
    assert score == Ridge().fit(X[:30], y[:30]).score(X[30:], y[30:])
    with pytest.raises(probe.SplitsNotIdentical, match="could not read"):
        recording.assert_same_splits()


@pytest.mark.skipif(sys.version_info < (3, 14), reason="it is new in Python 3.14")
def test_a_pool_of_interpreters_works_and_is_named_as_unseen():
    from concurrent.futures import InterpreterPoolExecutor

    with probe.record() as recording, InterpreterPoolExecutor(1) as pool:
        assert pool.submit(abs, -2).result() == 2
    assert "joblib did not start" in only(recording.unchecked)


def shown_settings(program):
    with probe.record() as recording:
        program()
    return [value for params in recording.runs[0].params for value in params.values()]


def search_over(model, name, values):
    return lambda: GridSearchCV(model, {name: values}, cv=2).fit(X, y)


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        (Ridge(), "alpha", [PAY.max(), X.var()]),
        (DummyRegressor(strategy="constant"), "constant", [52000, 37, 0.42]),
        (make_pipeline(Remote(), Ridge()), "remote__limit", [*np.quantile(PAY, [0.1, 0.9]), 54]),
        (make_pipeline(Remote(), Ridge()), "remote__limit", [(0, 61234), (0, 71234)]),
        (make_pipeline(Remote(), Ridge()), "remote__column", ["smith", "jones"]),
    ],
)
def test_settings_that_may_come_from_the_data_are_tagged(model, name, values):
    in_a_loop = lambda: [  # noqa: E731
        cross_val_score(clone(model).set_params(**{name: value}), X, y, cv=2) for value in values
    ]
    for program in (search_over(model, name, values), in_a_loop):
        shown = shown_settings(program)
        assert len(set(shown)) == len(values) and all("#" in str(each) for each in shown)


class Paced(Ridge):
    def __init__(self, pace="slow"):
        super().__init__()
        self.pace = pace

    def fit(self, X, y):
        self.is_fast_ = self.pace == "fast"
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        (Ridge(), "alpha", [*np.logspace(-3, 3, 8), 2.0**-7, 0.1 + 0.2, 0.12, 2500]),
        (Ridge(), "alpha", [*np.linspace(0.1, 1, 8), 0.115]),
        (Ridge(), "max_iter", [37, 255, 1250]),
        (make_pipeline(Remote(), Ridge()), "remote__limit", [0, 17, 0.25, 300, 1e-4]),
        (make_pipeline(Remote(), Ridge()), "ridge__solver", ["svd", "lsqr"]),
        (Paced(), "pace", ["slow", "fast"]),
    ],
)
def test_settings_that_a_person_chose_are_shown(model, name, values):
    assert shown_settings(search_over(model, name, values)) == values


@pytest.mark.parametrize(("width", "is_shown"), [(10, True), (PAY.std(), False)])
def test_a_draw_is_shown_only_from_between_round_bounds(width, is_shown):
    search = RandomizedSearchCV(Ridge(), {"alpha": uniform(0, width)}, n_iter=2, random_state=0)
    shown = shown_settings(lambda: search.fit(X, y))
    assert (shown == list(search.cv_results_["param_alpha"])) == is_shown


@pytest.mark.slow
@pytest.mark.parametrize(("highest", "is_shown"), [(10, True), (PAY.max(), False)])
def test_so_is_a_draw_of_optunas(highest, is_shown):
    optuna = pytest.importorskip("optuna")
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))

    def objective(trial):
        return cross_val_score(Ridge(trial.suggest_float("alpha", 0, highest)), X, y).mean()

    shown = shown_settings(lambda: study.optimize(objective, n_trials=2))
    assert (shown == [trial.params["alpha"] for trial in study.trials]) == is_shown


def test_step_names_and_own_splitters_give_nothing_away(tmp_path):
    class UpTo(KFold):
        def __init__(self, n_splits=2, pay=0):
            super().__init__(n_splits)
            self.pay = pay

    columns = ColumnTransformer([("scale_salary", StandardScaler(), ["salary"])])
    grid = {"columntransformer__scale_salary__with_mean": [True, False]}
    search = GridSearchCV(make_pipeline(columns, Ridge()), grid, cv=UpTo(pay=61234))
    with probe.record() as recording:
        search.fit(pd.DataFrame({"salary": PAY}), y)
    text = everything_in(recording, tmp_path)[0]
    assert "salary" not in text and "=61234" not in text
    assert "with_mean" in text and "UpTo(n_splits=2" in text
    assert only(recording.runs).verdict == "identical"
