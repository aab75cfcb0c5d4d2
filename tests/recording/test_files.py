import json
import os
import pickle
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from searches import as_journal, seeded
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler
from spy import Spy, numbered

import probe
from probe.report.json_results import evidence_result
from probe.storage import writing as storage

SAMPLE = Path(__file__).with_name("format-1") / "declared.probe"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("recording.json")), archive.read("arrays.bin")


def write(path, manifest, arrays):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("recording.json", json.dumps(manifest))
        archive.writestr("arrays.bin", arrays)
    return path


# What release 0.1.0 showed for each of the samples that it saved.
SHOWN = json.loads(SAMPLE.with_name("expected.json").read_text())


@pytest.mark.parametrize("name", SHOWN)
def test_format_1_opens_with_the_same_runs(name, tmp_path):
    recording = probe.load(SAMPLE.with_stem(name))
    recording.save(tmp_path / "again")
    for opened in (recording, probe.load(tmp_path / "again")):
        runs = [
            [r.name, r.depth, r.verdict, r.candidates, len(r.fits), r.fingerprint]
            for r in opened.runs
        ]
        guessed = ["SequentialFeatureSelector", *(["HomeMade", "Study"] * (name == "guesses"))]
        shown = SHOWN[name]["runs"]
        assert runs == [[*r[:2], "unknown", *r[3:]] if r[0] in guessed else r for r in shown]
        # Models on separate lines are no longer taken to be compared.
        kept = set(SHOWN[name]["findings"]) - {"compared-on-different-folds"}
        kept -= {"splits-differ"} if name == "tools" else set()
        assert kept <= {finding.code for finding in opened.findings}


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 cannot read the arrays of NumPy 2")
def test_a_recording_that_was_pickled_before_format_2():
    recording = pickle.loads(SAMPLE.with_name("instrumented.pickle").read_bytes())
    assert [(run.verdict, run.fingerprint) for run in recording.runs] == [
        ("single", "8a390a3432e81ae4"),
        ("identical", "2107c0cc20b46b07"),
        ("identical", "21420ede95d85d4c"),
        ("identical", "8a390a3432e81ae4"),
    ]


def test_saving_loses_nothing(tmp_path):
    X, y = numbered()
    with probe.record(groups=y, time=range(30), holdout=X[:9]) as recording:
        inner = GridSearchCV(DummyRegressor(), {"strategy": ["mean", "median"]}, cv=2)
        cross_val_score(inner, X, y, cv=seeded())
        cross_val_score(DummyRegressor(), X, y)
    assert len(recording.findings) > 4
    for _ in range(2):
        recording.save(tmp_path / "saved")
        loaded = probe.load(tmp_path / "saved")
        assert evidence_result(loaded) == evidence_result(recording)
        assert list(map(as_journal, loaded.runs)) == list(map(as_journal, recording.runs))
        recording = loaded


def test_no_data_leaves(tmp_path):
    frame = pd.DataFrame(
        {"secret column": ["secret text", "other"] * 10, "pay": np.arange(20.0) + 4242.5}
    )
    with probe.record(groups=["secret group", "b"] * 10) as recording:
        GridSearchCV(DummyRegressor(strategy="constant"), {"constant": [frame.pay.values[:1]]}).fit(
            frame, frame.pay
        )
        train_test_split(frame, stratify=["secret person", "b"] * 10)
    recording.save(tmp_path / "saved")
    manifest, arrays = members(tmp_path / "saved")
    for text in (json.dumps(manifest), recording._repr_html_()):
        assert "secret" not in text
        assert "4242.5" not in text
        assert os.getcwd() not in text
    assert {width for width, _ in manifest["arrays"]} == {4}
    assert np.abs(np.frombuffer(arrays, "<i4")).max() <= 20  # Row numbers, and no digest.


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "saved"
    path.write_text("old")

    def full_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "writestr", full_disk)
    with pytest.raises(probe.ProbeError, match="No space left"):
        probe.load(SAMPLE).save(path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("saved", "old")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a split-probe recording"),
        (b"\x80\x04pickle", "not a split-probe recording"),
        (b"PK\x05\x06" + bytes(18), "not a split-probe recording"),
        (SAMPLE.read_bytes()[:-40], "truncated or damaged"),
    ],
    ids=["empty", "pickle", "other zip", "truncated"],
)
def test_files_that_are_no_recording(tmp_path, content, words):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(probe.RecordingFileError, match=words):
        probe.load(tmp_path / "bad")


def test_a_newer_format(tmp_path):
    with pytest.raises(probe.RecordingFileError, match=r"format 3.*upgrade"):
        probe.load(write(tmp_path / "new", {"split-probe": 3}, b""))


def test_a_small_file_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    size = len(members(SAMPLE)[1])
    monkeypatch.setitem(storage.SIZE_LIMITS, "arrays.bin", size)
    recording = probe.load(SAMPLE)
    attempts = {size - 1: lambda: probe.load(SAMPLE), 8: lambda: recording.save(tmp_path / "big")}
    for limit, attempt in attempts.items():
        monkeypatch.setitem(storage.SIZE_LIMITS, "arrays.bin", limit)
        with pytest.raises(probe.RecordingFileError, match="the limit is"):
            attempt()


def opens_or_is_refused(path):
    try:
        recording = probe.load(path)
    except probe.RecordingFileError:
        return False
    assert "split-probe" in recording._repr_html_()
    json.dumps(evidence_result(recording))
    return True


def test_fuzzed_bytes(tmp_path):
    chance, outcomes = random.Random(0), set()
    for _ in range(300):
        content = bytearray(SAMPLE.read_bytes())
        place = chance.choice([chance.randrange(len(content)), -chance.randrange(1, 150)])
        content[place] = chance.randrange(256)
        (tmp_path / "fuzzed").write_bytes(content)
        outcomes.add(opens_or_is_refused(tmp_path / "fuzzed"))
    assert outcomes == {True, False}


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    3,
    10**12,
    0.5,
    "",
    "search",
    "holdout",
    "\x1b",
    [],
    {},
    [1],
    "gone",
]


@pytest.fixture(scope="module", params=[1, 2])
def sample(request, tmp_path_factory):
    if request.param == 1:
        return SAMPLE
    X, y = numbered(12)
    with probe.record(groups=y, holdout=X[:3]) as recording:
        scaled = StandardScaler().fit_transform(X)
        cross_val_score(GridSearchCV(Spy(), {"tag": [1, 2]}, cv=2), scaled, y, cv=2)
        train, test, y_train, y_test = train_test_split(scaled, y, random_state=0)
        [Spy(tag=tag).fit(train, y_train).score(test, y_test) for tag in (1, 2)]
    recording.save(path := tmp_path_factory.mktemp("sample") / "saved")
    return path


@settings(max_examples=150)
@given(st.randoms(use_true_random=True))
def test_fuzzed_manifests(tmp_path_factory, sample, chance):
    manifest, arrays = members(sample)
    holder, key = chance.choice(list(places(manifest)))
    holder[key] = chance.choice(ODD_VALUES)
    if holder[key] == "gone":
        del holder[key]
    opens_or_is_refused(write(tmp_path_factory.getbasetemp() / "fuzzed", manifest, arrays))
