"""The probe changes nothing, cleans up, and never passes on missing evidence."""

import functools
import os
import pickle
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from searches import Batched, as_journal, only, unseeded
from sklearn.base import BaseEstimator
from sklearn.feature_selection import _rfe
from sklearn.model_selection import GridSearchCV, KFold, _search, _split, cross_val_score
from spy import Spy, numbered, read_journal

import probe

X, y = numbered()
GRID = {"tag": [1, 2]}


def hook_sites():
    owners = [
        joblib.Parallel,
        threading.Thread,
        ThreadPoolExecutor,
        BaseEstimator,
        _split._BaseKFold,
    ]
    owners += [_search.BaseSearchCV, _search, _split, _rfe, _rfe.RFECV]
    functions = [{k: v for k, v in vars(o).items() if hasattr(v, "__get__")} for o in owners]
    return functions, list(sys.meta_path)


class Stops(Spy):
    def fit(self, X, y):
        if self.tag == "interrupt":
            raise KeyboardInterrupt
        if self.tag == "die":
            os._exit(1)
        if self.tag == "warn":
            warnings.warn("from the model", stacklevel=2)
        return super().fit(X, y)

    def score(self, X, y):
        return 0.0


def test_hooks_are_placed_and_removed():
    before = hook_sites()
    with probe.record():
        assert hook_sites() != before
    assert hook_sites() == before


def test_workers_are_left_clean():
    GridSearchCV(Spy(), GRID, n_jobs=2).fit(X, y)

    def is_hooked():
        return "hook" in joblib.Parallel.__call__.__code__.co_filename

    def ask_workers():
        return joblib.Parallel(2, batch_size=3)(joblib.delayed(is_hooked)() for _ in range(20))

    with probe.record():
        assert all(ask_workers())
    assert not any(ask_workers())


def test_ctrl_c_keeps_what_was_recorded():
    before = hook_sites()
    with pytest.raises(KeyboardInterrupt), probe.record() as recording:
        GridSearchCV(Stops(), {"tag": [1, 2, "interrupt"]}, cv=2).fit(X, y)
    assert hook_sites() == before
    run = only(recording.runs)
    assert (run.verdict, len(run.fits)) == ("unknown", 5)
    with pytest.raises(probe.SplitsNotIdentical, match="seen: 5 of 6 fits"):
        recording.assert_same_splits()


@pytest.mark.slow
def test_a_killed_worker_gives_unknown_and_keeps_finished_fits():
    search = GridSearchCV(Stops(), {"tag": [*range(20), "die"]}, cv=2, n_jobs=2)
    with pytest.raises(Exception, match="worker"), probe.record() as recording:
        search.fit(X, y)
    assert only(recording.runs).verdict == "unknown"
    assert 0 < len(recording.runs[0].fits) <= 40


def test_a_search_that_stops_between_batches_is_unknown():
    class GivesUp(Batched):
        def _run_search(self, evaluate_candidates):
            evaluate_candidates([{"tag": 1}, {"tag": 2}])
            raise RuntimeError

    with pytest.raises(RuntimeError), probe.record() as recording:
        GivesUp(Spy()).fit(X, y)
    assert only(recording.runs).verdict == "unknown"


def test_a_fit_method_bound_before_the_recording_is_still_one_run():
    fit = Batched(Spy(), cv=unseeded()).fit
    with probe.record() as recording:
        fit(X, y)
    assert only(recording.runs).verdict == "different"


def test_someone_elses_wrapper_around_the_fit_function_is_not_trusted(monkeypatch):
    original = _search._fit_and_score

    @functools.wraps(original)
    def meddles(*args, train, **kwargs):
        return original(*args, train=np.random.permutation(train), **kwargs)

    monkeypatch.setattr(_search, "_fit_and_score", meddles)
    with pytest.raises(probe.SplitsNotIdentical, match="unknown"):
        probe.assert_same_splits(GridSearchCV(Spy(), GRID), X, y)


def test_indices_changed_in_place_between_candidates_are_caught():
    folds = list(KFold(2).split(X))

    def scorer(model, X_test, y_test):
        folds[0][0][:2] = (
            folds[0][0][1::-1].copy() if model.tag == 1 and X_test[0, 0] else folds[0][0][:2]
        )
        return 0.0

    with pytest.raises(probe.SplitsNotIdentical, match="changed between two fits"):
        probe.assert_same_splits(GridSearchCV(Spy(), GRID, cv=folds, scoring=scorer), X, y)


def test_a_worker_that_got_other_rows_gives_unknown():
    class Drifts(list):
        def __reduce__(self):
            return list, (self[1:],)

    folds = [(Drifts(train), test) for train, test in KFold(2).split(X)]
    with pytest.raises(probe.SplitsNotIdentical, match="on their way to a worker"):
        probe.assert_same_splits(GridSearchCV(Spy(), GRID, cv=folds, n_jobs=2), X, y)


def test_warnings_are_the_same():
    def caught():
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            GridSearchCV(Stops(), {"tag": [1, "warn"]}, cv=2).fit(X, y)
        return [(str(each.message), each.filename, each.lineno) for each in seen]

    with probe.record():
        recorded = caught()
    assert recorded == caught() != []


def test_no_hook_ends_up_in_a_pickle():
    cloudpickle = pytest.importorskip("cloudpickle")

    with probe.record():

        class Mine(Batched):
            def fit(self, X, y):
                return self

        pickled = cloudpickle.dumps(Mine(Spy())) + pickle.dumps(_search.check_cv)
    assert b"probe.capture" not in pickled


def test_blocks_that_end_out_of_order():
    first, second = probe.record(), probe.record()
    first.__enter__()
    with second as recording:
        first.__exit__(None, None, None)
        cross_val_score(Spy(), X, y)
    assert len(recording.runs) == 1


def test_nested_blocks():
    with probe.record() as outer:
        cross_val_score(Spy(), X, y)
        assert len(outer.runs) == 1
        with probe.record() as inner:
            GridSearchCV(Spy(), GRID).fit(X, y)
        cross_val_score(Spy(), X, y)
    cross_val_score(Spy(), X, y)
    assert [run.name for run in outer.runs] == [
        "cross_val_score",
        "GridSearchCV",
        "cross_val_score",
    ]
    assert [run.name for run in inner.runs] == ["GridSearchCV"]


def test_two_threads_do_not_mix(tmp_path):
    together = threading.Barrier(2, timeout=60)

    def work(name):
        spy = Spy(str(tmp_path / name))
        with probe.record() as recording:
            together.wait()
            GridSearchCV(spy, {"tag": list(range(10))}, cv=unseeded()).fit(X, y)
            together.wait()
        return as_journal(only(recording.runs)) == read_journal(spy.journal)

    with warnings.catch_warnings(), ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, "ab")) == [True, True]


def test_work_handed_to_threads_is_recorded_and_strangers_are_not():
    go = threading.Event()
    stranger = threading.Thread(target=lambda: go.wait() and cross_val_score(Spy(), X, y, cv=4))
    stranger.start()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        with probe.record() as recording:
            pool.submit(cross_val_score, Spy(), X, y, cv=2).result()
            child = threading.Thread(target=cross_val_score, args=(Spy(), X, y), kwargs={"cv": 3})
            child.start()
            child.join()
            go.set()
            stranger.join()
    assert [len(run.fits) for run in recording.runs] == [2, 3]


@pytest.mark.parametrize("return_as", ["list", "generator"])
def test_the_users_own_joblib_calls(return_as):
    jobs = [joblib.delayed(cross_val_score)(Spy(), X, y, cv=folds) for folds in (2, 3)]
    with probe.record() as recording:
        results = list(joblib.Parallel(2, return_as=return_as)(jobs))
    assert [len(scores) for scores in results] == [2, 3]
    assert sorted(len(run.fits) for run in recording.runs) == [2, 3]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_other_processes_are_named_as_unseen():
    import multiprocessing

    with probe.record() as foreign:
        process = multiprocessing.Process(target=int)
        process.start()
        process.join()
    with probe.record() as joblibs, joblib.parallel_backend("multiprocessing"):
        cross_val_score(Spy(), X, y, n_jobs=2)
    assert "processes that joblib did not start at test_isolation.py" in foreign.unchecked[0]
    assert not any("processes" in gap for gap in joblibs.unchecked)


def test_data_is_not_kept_alive():
    import gc
    import weakref

    data = X.copy()
    alive = weakref.ref(data)
    with probe.record() as recording:
        GridSearchCV(Spy(), GRID).fit(data, y)
        del data
        gc.collect()
        assert alive() is None
    assert recording.runs
