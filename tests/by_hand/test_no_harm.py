"""The hooks on pandas change nothing, keep nothing alive, and let no value out."""

import gc
import inspect
import pickle
import sys
import traceback
import warnings
import weakref
import zipfile

import pandas as pd
import pytest
from passengers import passengers, recorded

import probe


def _warnings_and_result(line):
    names = {"df": passengers(), "pd": pd}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exec(compile(f"df['fare'].mean()\n{line}", "program.py", "exec"), names)
    return [(each.category, each.filename, each.lineno) for each in caught], names["df"]


@pytest.mark.parametrize(
    "line",
    [
        "df['age'].fillna(df['age'].mean(), inplace=True)",
        "ages = df['age'].copy(); ages.fillna(ages.mean(), inplace=True); df['age'] = ages",
        "df.loc[df['age'].isna(), 'age'] = df['age'].median()",
        "df['age'] = df[['age']].astype(object).fillna({'age': df['age'].mean()})",
        "df['age'] = df.groupby('deck')['age'].transform(lambda age: age - age.mean())",
    ],
)
def test_results_and_warnings_are_as_without_the_hooks(line):
    plain_warnings, plain_result = _warnings_and_result(line)
    with probe.record():
        our_warnings, our_result = _warnings_and_result(line)
    assert our_warnings == plain_warnings
    pd.testing.assert_frame_equal(our_result, plain_result)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="a traceback is restored by a bare raise")
@pytest.mark.parametrize("in_place", [False, True])
def test_a_traceback_has_no_frame_of_ours(in_place):
    def files():
        ages = passengers()["age"].copy()
        with pytest.raises(TypeError) as raised:
            ages.fillna([1], inplace=in_place)
        return [frame.filename for frame in traceback.extract_tb(raised.tb)]

    plain = files()
    with probe.record():
        assert files() == plain


def test_a_watched_method_passes_for_the_real_one():
    ages, before = passengers()["age"], dict(vars(pd.Series))
    plain = inspect.signature(ages.mean), ages.mean.__doc__, pickle.dumps(ages.mean)
    with probe.record():
        assert (inspect.signature(ages.mean), ages.mean.__doc__, pickle.dumps(ages.mean)) == plain
    assert dict(vars(pd.Series)) == before


def test_no_frame_is_kept_alive():
    gc.disable()
    try:
        with probe.record():
            table = passengers()
            means = table.groupby("deck")["age"].mean()
            filled = table.fillna({"age": table["age"].mean()})
            usual = table["deck"].map(means)
            references = [weakref.ref(each) for each in (table, means, filled, usual)]
            del table, means, filled, usual
            assert [reference() for reference in references] == [None] * 4
    finally:
        gc.enable()


def test_no_statistic_and_no_column_name_is_saved(tmp_path):
    table = passengers().rename(columns={"age": "secret"})
    program = "df['secret'] = df['secret'].fillna(df['secret'].mean())\nholdout(df)"
    mean = table["secret"].mean()
    recording = recorded(program, df=table)
    recording.save(tmp_path / "saved")
    with zipfile.ZipFile(tmp_path / "saved") as archive:
        text = archive.read("recording.json").decode()
    assert "a mean" in text
    assert "secret" not in text
    assert str(mean)[:8] not in text
