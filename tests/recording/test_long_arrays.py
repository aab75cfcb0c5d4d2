"""Long arrays of row numbers: on disk while they wait, and packed in a saved recording."""

import gc
import io
import os
import pickle
import tempfile
import tracemalloc
import zipfile

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV, ShuffleSplit, cross_val_score

import probe
from probe.capture import spilling
from probe.storage.packing import pack, unpack

random = np.random.RandomState(0)
X, y = random.rand(3000, 2), random.rand(3000)


@pytest.fixture
def no_room(monkeypatch, tmp_path):
    monkeypatch.setattr(spilling, "BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def searched(cv):
    with probe.record() as recording:
        GridSearchCV(DummyRegressor(), {"strategy": ["mean", "median"]}, cv=cv).fit(X, y)
    return recording


def assert_has_the_splits(recording, cv):
    (run,) = recording.runs
    assert run.verdict == "identical"
    splits = list(cv.split(X))
    for fit in run.fits:
        assert np.array_equal(fit.train, splits[fit.fold][0])
        assert np.array_equal(fit.test, splits[fit.fold][1])


def test_spilled_splits_come_back_exactly_and_leave_no_file(no_room, tmp_path):
    cv = ShuffleSplit(3, test_size=0.5, random_state=0)
    recording = searched(cv)
    assert_has_the_splits(recording, cv)
    assert_has_the_splits(pickle.loads(pickle.dumps(recording)), cv)
    del recording
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_spilled_splits_that_differ_in_two_rows_stay_apart(no_room):
    train = random.permutation(2000)
    swapped = train[[0, 2, 1, *range(3, 2000)]]
    with probe.record() as recording:
        for strategy, rows in (("mean", train), ("median", swapped)):
            cv = [(rows, np.arange(2000, 3000))]
            cross_val_score(DummyRegressor(strategy=strategy), X, y, cv=cv)
    first, second = (fit.train for run in recording.runs for fit in run.fits)
    assert (first.tolist(), second.tolist()) == (train.tolist(), swapped.tolist())


def test_splits_stay_in_memory_if_no_file_can_be_made(no_room, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    cv = ShuffleSplit(2, random_state=0)
    assert_has_the_splits(searched(cv), cv)


def test_spilled_rows_take_no_memory(no_room):
    spill = spilling.Spill()
    tracemalloc.start()
    try:
        kept = [spill.keep(np.arange(start, start + 100_000)) for start in range(20)]
        assert [rows.array[0] for rows in kept] == list(range(20))
        assert tracemalloc.get_traced_memory()[0] < 400_000
    finally:
        tracemalloc.stop()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_rows_alone(no_room):
    spill, (waiting, go) = spilling.Spill(), os.pipe()
    before = spill.keep(np.arange(1000))
    child = os.fork()
    if not child:
        os.read(waiting, 1)
        os._exit(int(spill.keep(np.full(1000, 7)).array[0] + before.array[5]))
    after = spill.keep(np.full(1000, 3))
    os.write(go, b".")
    assert os.WEXITSTATUS(os.waitpid(child, 0)[1]) == 12
    assert set(after.array) == {3}


@pytest.mark.parametrize("bits", [0, 1, 7, 8, 9, 16, 17, 24, 25, 31])
@pytest.mark.parametrize("arrange", [np.copy, np.sort, lambda values: np.sort(values)[::-1]])
def test_packing_is_exact(bits, arrange):
    values = arrange((random.randint(2**bits, size=1001, dtype=np.int64) - 1).astype(np.int32))
    packing, pieces = pack(values)
    content = b"".join(piece.tobytes() for piece in pieces)
    assert len(content) == packing.size <= 126 * bits
    assert np.array_equal(unpack(packing, io.BytesIO(content).read), values)


def test_missing_packed_arrays_are_damage(tmp_path):
    searched(ShuffleSplit(2, random_state=0)).save(tmp_path / "whole")
    with (
        zipfile.ZipFile(tmp_path / "whole") as whole,
        zipfile.ZipFile(tmp_path / "cut", "w") as cut,
    ):
        for name in ("recording.json", "arrays.bin"):
            cut.writestr(name, whole.read(name))
    with pytest.raises(probe.RecordingFileError, match="damaged"):
        probe.load(tmp_path / "cut")
