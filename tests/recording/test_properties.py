import copy
import inspect
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from searches import Batched, Scripted, as_journal, only
from sklearn import model_selection
from sklearn.model_selection import GridSearchCV
from spy import Spy, read_journal

import probe
from probe.strategies import SPLITTERS, cases, seeds, splitters

GRID = {"tag": [1, 2]}


def scores(search):
    return [value.tolist() for key, value in search.cv_results_.items() if key.startswith("split")]


def test_strategies_cover_every_splitter():
    public = [getattr(model_selection, n) for n in model_selection.__all__ if "Halving" not in n]
    found = {
        cls.__name__
        for cls in public
        if hasattr(cls, "split") and not inspect.isabstract(cls) and "Base" not in cls.__name__
    }
    assert found == set(SPLITTERS)


@pytest.mark.parametrize("name", SPLITTERS)
@settings(max_examples=8)
@given(data=st.data())
def test_one_batch_is_identical_and_equals_the_spy(name, data):
    case = data.draw(cases(names=[name]))
    with tempfile.TemporaryDirectory() as folder:
        spy = Spy(str(Path(folder, "journal")))
        search = GridSearchCV(spy, GRID, cv=case.cv)
        run = only(probe.assert_same_splits(search, case.X, case.y, groups=case.groups).runs)
        assert as_journal(run) == read_journal(spy.journal)


@given(cases(), st.sampled_from(["train", "test"]), st.data())
def test_one_changed_index_is_caught_and_named(case, side, data):
    folds = list(case.cv.split(case.X, case.y, case.groups))[:4]
    fold = data.draw(st.integers(0, len(folds) - 1))
    changed = copy.deepcopy(folds)
    indices = changed[fold][side == "test"]
    place = data.draw(st.integers(0, len(indices) - 1))
    old = indices[place]
    indices[place] = new = (old + data.draw(st.integers(1, len(case.y) - 1))) % len(case.y)
    with pytest.raises(probe.SplitsNotIdentical) as failure:
        probe.assert_same_splits(Batched(Spy(), cv=Scripted(folds, changed)), case.X, case.y)
    assert f"fold {fold}, {side}: 1 row only in candidate 0 ({old})" in str(failure.value)
    assert f"fold {fold}, {side}: 1 row only in candidate 2 ({new})" in str(failure.value)


@given(cases())
def test_replaying_the_folds_reproduces_the_scores(case):
    search = GridSearchCV(Spy(), GRID, cv=case.cv)
    run = probe.assert_same_splits(search, case.X, case.y, groups=case.groups).runs[0]
    replay = GridSearchCV(Spy(), GRID, cv=run.as_cv()).fit(case.X, case.y)
    assert scores(replay) == scores(search)


@given(cases())
def test_recording_changes_no_result_and_no_random_state(case):
    def outcome(search_class):
        np.random.seed(5)
        cv = copy.deepcopy(case.cv)
        search = search_class(Spy(), GRID, cv=cv).fit(case.X, case.y, groups=case.groups)
        own = getattr(cv, "random_state", None)
        return scores(search), np.random.rand(), own.rand() if hasattr(own, "rand") else own

    assert outcome(probe.instrument(GridSearchCV)) == outcome(GridSearchCV)


@given(splitters(names=["ShuffleSplit"], seed_kinds=["RandomState"]))
def test_a_strategy_gives_the_seed_asked_for(cv):
    assert isinstance(cv.random_state, np.random.RandomState)


def test_an_unknown_seed_kind_is_refused():
    with pytest.raises(probe.BadArgument, match="RandomState"):
        seeds(["int"])
