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
from searches import only
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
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


@pytest.mark.skipif(sys.version_info < (3, 11), reason="older Pythons keep their own traceback")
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
