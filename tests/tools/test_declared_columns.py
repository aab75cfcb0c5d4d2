"""`groups=` and `time=` as the names of columns, wherever the program keeps or drops those."""

import gc
import sys
import warnings
import weakref
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score

import probe

FEATURES = ["a", "b"]
DAYS = pd.date_range("2023-12-01", periods=60)


def visits(library=pd, **columns):
    """Six blocks of ten rows, each block of one patient and in order of time."""
    a, b, y = np.random.default_rng(0).normal(size=(3, 60))
    patients = [f"secret-{number // 10}" for number in range(60)]
    return library.DataFrame({"patient": patients, "a": a, "b": b, "y": y, **columns})


def score(X, cv, **options):
    cross_val_score(DummyRegressor(), X, np.arange(len(X)), cv=cv, **options)


def codes(recording):
    return [finding.code for finding in recording.findings if finding.level == "error"]


def after(change):
    def features():
        frame = visits()
        change(frame)
        return frame

    return features


WAYS = {
    "kept": visits,
    "drop": lambda: visits().drop(columns="patient"),
    "list": lambda: visits()[FEATURES].to_numpy(),
    "series": lambda: visits().a.to_numpy().reshape(-1, 1),
    "loc": lambda: visits().loc[:, FEATURES],
    "iloc": lambda: visits().iloc[:, 1:3],
    "values": lambda: visits().values[:, 1:].astype(float),
    "types": lambda: visits().select_dtypes("number"),
    "dummies": lambda: pd.get_dummies(visits()),
    "pop": after(lambda frame: frame.pop("patient")),
    "del": after(lambda frame: frame.__delitem__("patient")),
    "inplace": after(lambda frame: frame.drop(columns="patient", inplace=True)),
    "index": lambda: visits().set_index("patient").reset_index(drop=True),
    "filtered": lambda: visits()[FEATURES].iloc[::2].to_numpy(),
    "sorted": lambda: visits()[FEATURES].sort_index(ascending=False).to_numpy(),
    "scaled": lambda: visits()[FEATURES].to_numpy() * 3 + 1,
    "polars drop": lambda: visits(pl).drop("patient").to_numpy(),
    "polars select": lambda: visits(pl).select(FEATURES).gather_every(2),
    "pieces": lambda: pd.concat([rows[FEATURES] for _, rows in visits().groupby("patient")]),
}


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("way", WAYS)
def test_groups_are_found_however_the_column_is_lost(way):
    for folds, expected in ((4, ["group-on-both-sides"]), (3, [])):
        with probe.record(groups="patient") as recording:
            score(WAYS[way](), KFold(folds))
        assert codes(recording) == expected
        assert not [gap for gap in recording.unchecked if "matched" in gap]


@pytest.mark.skipif(sys.version_info < (3, 13), reason="earlier Pythons always notice a change")
def test_a_column_is_found_after_a_thousand_changes_to_the_class():
    """As in a long run of `pytest --probe`, where each test places the hooks and removes them."""
    frame = visits()
    for number in range(1100):
        pd.DataFrame.changes = number
        assert frame.changes == number and len(frame.a) == 60
    del pd.DataFrame.changes
    with probe.record(groups="patient") as recording:
        score(WAYS["series"](), KFold(4))
    assert codes(recording) == ["group-on-both-sides"]


def test_a_frame_from_before_the_block_is_found_in_its_variable():
    frame = visits().sample(frac=0.8, random_state=0)
    X = frame[FEATURES].to_numpy()
    with probe.record(groups="patient") as recording:
        score(X, KFold(3))
        score(X, GroupKFold(3), groups=frame.patient)
    assert [finding.run for finding in recording.findings] == recording.runs[:1]


def test_the_named_column_counts_when_the_program_groups_by_another():
    frame = visits(visit=np.arange(60) % 10)
    with probe.record(groups="patient") as recording:
        score(frame[FEATURES], GroupKFold(3), groups=frame.visit)
    assert codes(recording) == ["group-on-both-sides"]


def test_encoding_the_column_later_does_not_merge_groups():
    with probe.record(groups="patient") as recording:
        frame = visits()
        frame["patient"] = frame["patient"].str.len()
        score(frame[FEATURES], KFold(3))
    assert codes(recording) == []


@pytest.mark.parametrize(
    ("declared", "train", "test", "expected"),
    [
        ({"groups": "patient"}, slice(0, 40), slice(40, 60), []),
        ({"groups": "patient"}, slice(0, 55), slice(55, 60), ["group-on-both-sides"]),
        ({"time": "day"}, slice(0, 50), slice(50, 60), []),
        ({"time": "day"}, slice(10, 60), slice(0, 10), ["trained-on-future"]),
    ],
)
def test_two_files_share_one_numbering(tmp_path, declared, train, test, expected):
    for name, rows in (("train", train), ("test", test)):
        visits(day=DAYS)[rows].to_csv(tmp_path / name, index=False)
    with probe.record(**declared) as recording:
        train, test = (pd.read_csv(tmp_path / name)[["a", "b", "y"]] for name in ("train", "test"))
        DummyRegressor().fit(train[FEATURES], train.y).score(test[FEATURES], test.y)
    recording.save(tmp_path / "saved")
    assert codes(recording) == codes(probe.load(tmp_path / "saved")) == expected
    assert not [gap for gap in recording.unchecked if "matched" in gap]
    with zipfile.ZipFile(tmp_path / "saved") as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())


TIMES = {
    "dates": DAYS,
    "zoned": DAYS.tz_localize("Asia/Tokyo"),
    "periods": DAYS.to_period("D"),
    "objects": DAYS.date,
    "numbers": np.arange(60) // 2,
    "numbers as text": [str(number) for number in range(60)],
    "categories": pd.Categorical(DAYS.strftime("%m/%d/%Y")),
    "gaps": [" ", None, *DAYS.strftime("%Y-%m-%d")[2:]],
    **{
        layout: DAYS.strftime(layout)
        for layout in ("%d.%m.%Y %H:%M", "%m/%d/%Y", "%b %d, %Y", "%Y-%m-%dT%H:%M:%SZ")
    },
}


@pytest.mark.parametrize(
    ("library", "times"),
    [*((pd, kind) for kind in TIMES), (pl, "dates"), (pl, "%m/%d/%Y")],
    ids=lambda each: getattr(each, "__name__", each),
)
def test_time_is_read_in_any_form(library, times):
    with probe.record(time="day") as recording:
        X = visits(library, day=TIMES[times] if library is pd else list(TIMES[times]))[FEATURES]
        score(X, TimeSeriesSplit(3))
        score(X, KFold(3))
    assert [(f.code, f.run) for f in recording.findings] == [
        ("trained-on-future", recording.runs[1])
    ]


AMBIGUOUS = [f"{1 + number % 12:02}/{1 + number // 12:02}/2024" for number in range(60)]


@pytest.mark.parametrize(
    ("declared", "day", "message"),
    [
        ({"groups": "Patients"}, DAYS, r"has a column 'Patients' \(did you mean 'patient'\?\)"),
        ({"time": "day"}, AMBIGUOUS, "whether the day, the month or the year comes first"),
        ({"time": "patient"}, DAYS, "'patient' cannot be used: it holds text that is not dates"),
        ({"groups": "day"}, [[1]] * 60, "its values cannot be compared"),
    ],
)
def test_a_column_of_no_use_is_explained(declared, day, message):
    with pytest.raises(probe.BadArgument, match=message), probe.record(**declared):
        score(visits(day=day)[FEATURES], KFold(3))


def test_ambiguous_dates_count_once_the_program_has_parsed_them():
    with probe.record(time="day") as recording:
        frame = visits(day=AMBIGUOUS)
        frame["day"] = pd.to_datetime(frame["day"], format="%m/%d/%Y")
        score(frame[FEATURES], TimeSeriesSplit(3))
    assert codes(recording) == ["trained-on-future"]


def test_rows_that_are_in_no_frame_with_the_column_are_not_passed():
    other = np.random.default_rng(1).normal(size=(20, 2))
    with probe.record(groups="patient") as recording:
        score(np.vstack([visits()[FEATURES], other]), KFold(4))
        score(other[:, ::-1] ** 2, KFold(4))
    first, second = (gap for gap in recording.unchecked if gap.startswith("groups in"))
    assert "20 of its 80 rows could not be matched" in first
    assert ": its 20 rows could not be matched" in second


def test_pandas_is_hooked_only_for_a_declaration_and_behaves_as_ever():
    def chained_assignment():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            visits()["a"][0] = 1
        return [(each.category, each.filename, each.lineno) for each in caught]

    before, warned = dict(vars(pd.DataFrame)), chained_assignment()
    with probe.record():
        assert pd.DataFrame.drop is before["drop"]
    with probe.record(groups="patient"):
        assert pd.DataFrame.drop is not before["drop"]
        assert chained_assignment() == warned
        frame = visits()
        alive = weakref.ref(frame)
        frame = frame.drop(columns="patient")
        gc.collect(0)
        assert alive() is None
    assert dict(vars(pd.DataFrame)) == before
