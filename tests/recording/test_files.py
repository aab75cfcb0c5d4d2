import json
import os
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
from spy import numbered

import probe
from probe.report.results import evidence_result
from probe.storage import writing as storage

SAMPLE = Path(__file__).with_name("format-1.probe")


def members(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("recording.json")), archive.read("arrays.bin")


def write(path, manifest, arrays):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("recording.json", json.dumps(manifest))
        archive.writestr("arrays.bin", arrays)
    return path


def test_the_format_1_sample_opens_whole():
    recording = probe.load(SAMPLE)
    expected = json.loads(SAMPLE.with_suffix(".json").read_text())
    runs = [[r.name, r.depth, r.verdict, len(r.fits), r.fingerprint] for r in recording.runs]
    assert runs == expected["runs"]
    assert [finding.code for finding in recording.findings] == expected["findings"]
    assert recording.runs[2].fits[-1].test.tolist() == expected["last_inner_test"]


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
    with pytest.raises(probe.RecordingFileError, match=r"format 2.*upgrade"):
        probe.load(write(tmp_path / "new", {"split-probe": 2}, b""))


def test_a_small_file_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    size = len(members(SAMPLE)[1])
    monkeypatch.setitem(storage.SIZE_LIMITS, "arrays.bin", size)
    recording = probe.load(SAMPLE)
    monkeypatch.setitem(storage.SIZE_LIMITS, "arrays.bin", size - 1)
    for attempt in (lambda: probe.load(SAMPLE), lambda: recording.save(tmp_path / "big")):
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


@settings(max_examples=250)
@given(st.randoms(use_true_random=True))
def test_fuzzed_manifests(tmp_path_factory, chance):
    manifest, arrays = members(SAMPLE)
    holder, key = chance.choice(list(places(manifest)))
    holder[key] = chance.choice(ODD_VALUES)
    if holder[key] == "gone":
        del holder[key]
    opens_or_is_refused(write(tmp_path_factory.getbasetemp() / "fuzzed", manifest, arrays))
