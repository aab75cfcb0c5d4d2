"""The reasoning about controls, on real recordings that carry the versions under test."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold, cross_val_score

import probe
from probe.across.controls import compare
from probe.across.result_parts import kinds_of
from probe.across.trials import Failure, Trial
from probe.environments.selection import Choice

OLD_NUMPY, NEW_NUMPY = "1.24.4", "1.26.4"
NEW_CROSSED, OLD_CROSSED = f"1.4.0 with NumPy {OLD_NUMPY}", f"1.3.2 with NumPy {NEW_NUMPY}"


def trial(label, seed, numpy, *, other_seed=0, python="3.9.1", sklearn=None):
    X, score = np.arange(24.0).reshape(-1, 1), functools.partial(cross_val_score, DummyRegressor())
    with probe.record() as recording:
        score(X, X[:, 0], cv=KFold(2, shuffle=True, random_state=seed))
        score(X, X[:, 0], cv=KFold(2, shuffle=True, random_state=other_seed))
    release = sklearn or label.split()[0]
    recording.log.environment = {"python": python, "sklearn": release, "numpy": numpy}
    return Trial(Choice(label, release), evidence=recording)


def conclude(trials, controls=()):
    """Unless `controls` has another, a second run repeats the first and a crossing fails."""
    known, asked = {t.choice.label: t for t in (*trials, *controls)}, []

    def run_control(choice):
        asked.append(choice.label)
        return known.get(choice.label) or Trial(choice, error="no solution")

    return compare(trials, run_control), asked


@pytest.fixture(scope="module")
def pair():
    return [trial("1.3.2", 1, OLD_NUMPY), trial("1.4.0", 2, NEW_NUMPY)]


def test_equal_folds_need_no_control():
    comparison, asked = conclude([trial("1.3.2", 1, OLD_NUMPY), trial("1.4.0", 1, NEW_NUMPY)])
    assert (comparison.changes, comparison.unrepeatable, asked) == ([], {}, [])


@pytest.mark.parametrize(
    ("label", "seed", "cause"),
    [
        (NEW_CROSSED, 1, "NumPy"),
        (NEW_CROSSED, 2, "scikit-learn"),
        (NEW_CROSSED, 3, "could not separate"),
        (OLD_CROSSED, 1, "scikit-learn"),
        (OLD_CROSSED, 2, "NumPy"),
        ("1.0.0 never asked for", 1, "could not separate"),
    ],
)
def test_the_crossed_run_decides(pair, label, seed, cause):
    comparison, asked = conclude(pair, [trial(label, seed, label.split()[-1])])
    assert [(len(change.titles), change.cause) for change in comparison.changes] == [(1, cause)]
    assert len(asked) == len(set(asked))


def test_each_run_gets_its_own_cause():
    trials = [trial("1.3.2", 1, OLD_NUMPY), trial("1.4.0", 2, NEW_NUMPY, other_seed=5)]
    comparison, _ = conclude(trials, [trial(NEW_CROSSED, 1, OLD_NUMPY, other_seed=5)])
    assert [change.cause for change in comparison.changes] == ["NumPy", "scikit-learn"]


@pytest.mark.parametrize(
    ("sklearn", "cause"), [("1.4.0", "scikit-learn"), ("1.3.2", "could not separate")]
)
def test_with_one_numpy_no_crossing_is_needed(pair, sklearn, cause):
    after = trial("other", 2, OLD_NUMPY, sklearn=sklearn, python="3.10.0")
    comparison, asked = conclude([pair[0], after])
    (change,) = comparison.changes
    assert (change.cause, asked) == (cause, ["1.3.2", "other"])
    assert ("Python was not held fixed (3.9 and 3.10)" in change.grounds) == (sklearn == "1.4.0")


@pytest.mark.parametrize("again", [("1.3.2", 9, OLD_NUMPY), ("1.4.0", 9, NEW_NUMPY)])
def test_chance_on_either_side_is_not_a_change(pair, again):
    comparison, _ = conclude(pair, [trial(*again)])
    assert (comparison.changes, kinds_of(comparison.unrepeatable)) == ([], ["folds", "scores"])


def test_an_unseeded_run_does_not_hide_a_change_in_a_seeded_one():
    trials = [trial("1.3.2", 1, OLD_NUMPY), trial("1.4.0", 2, OLD_NUMPY, other_seed=5)]
    comparison, _ = conclude(trials, [trial("1.3.2", 1, OLD_NUMPY, other_seed=6)])
    assert [change.cause for change in comparison.changes] == ["scikit-learn"]
    assert len({part.run for part in comparison.unrepeatable}) == 1


def test_nothing_is_blamed_if_the_second_run_fails(pair):
    comparison, _ = conclude(pair, [Trial(pair[1].choice, status=1)])
    assert [change.cause for change in comparison.changes] == [None]


def failing(trial, *failure, **more):
    return replace(trial, status=1, failure=Failure(*failure, **more))


def test_of_a_failed_run_only_the_exception_is_compared(pair):
    after = failing(trial("1.4.0", 2, OLD_NUMPY), "TypeError", "script.py:3", "unexpected keyword")
    (change,) = conclude([pair[0], after])[0].changes
    assert (kinds_of(change.parts), change.cause) == (["exception"], "scikit-learn")


def test_a_failure_that_does_not_repeat_is_no_change(pair):
    after = failing(pair[1], "OSError", "script.py:3", "no connection")
    comparison, _ = conclude([pair[0], after], [pair[1]])
    assert (comparison.changes, kinds_of(comparison.unrepeatable)) == ([], ["exception"])


@pytest.mark.parametrize(
    ("error", "module", "compared"),
    [
        ("ModuleNotFoundError", "pandas", False),
        ("SyntaxError", None, False),
        ("ModuleNotFoundError", "sklearn.cross_validation", True),
    ],
)
def test_what_an_environment_lacks_is_not_blamed_on_its_release(pair, error, module, compared):
    after = failing(pair[1], error, "script.py:1", "", missing_module=module)
    comparison, _ = conclude([pair[0], after])
    assert (after in comparison.compared, bool(comparison.changes)) == (compared, compared)
