"""What counts as a difference between two trials, and how it is put into words."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score

import probe
from probe.across.controls import compare
from probe.across.result_parts import TOLERANCE, differing, kinds_of
from probe.across.trials import Failure, Trial
from probe.across.views.change_sentences import details
from probe.across.views.run_json import trial_result
from probe.across.views.why_sentences import conclusions
from probe.across.why.bisection import survey
from probe.environments.selection import Choice, choose

X, y = np.arange(24.0).reshape(-1, 1), np.array(["common"] * 18 + ["secret"] * 6)


def trial(release, *, score=0.5, cv=3, printed=None):
    with probe.record() as recording:
        cross_val_score(DummyClassifier(), X, y, cv=cv, scoring=lambda *_: score)
    recording.log.environment = {"python": "3.9.1", "sklearn": release, "numpy": "1.26.4"}
    return Trial(Choice(release, release), evidence=recording, printed=printed)


@pytest.mark.parametrize(("score", "kinds"), [(0.5001, ["scores"]), (0.5 + 1e-12, [])])
def test_scores_differ_beyond_rounding(score, kinds):
    assert kinds_of(differing(trial("1.0.0"), trial("1.1.0", score=score))) == kinds


@pytest.mark.parametrize(
    ("before", "after", "differs"),
    [
        ("accuracy 0.91", "accuracy 0.92", True),
        ("accuracy 0.91", "recall 0.91", True),
        ("accuracy 1.0", "accuracy 1.1", True),
        ("rows 10000001", "rows 10000002", True),
        ("0.5", "nan", True),
        ("0.5", "-0.5", True),
        ("0.30000000000000004", "0.3", False),
        ("[ 0.5  1. ]", "[0.5 1.0]", False),
        ("(0.5, True)", "(np.float64(0.5), np.True_)", False),
        ("scikit-learn 1.0", "scikit-learn 1.1.0", False),
        ("total time= 0.1s", "total time= 2.3s", False),
        ("<Model at 0x7f00aa11>", "<Model at 0x7f99bb22>", False),
    ],
)
def test_printed_lines_differ_in_more_than_their_form(before, after, differs):
    pair = trial("1.0.0", printed=["same", before]), trial("1.1.0", printed=["same", after])
    assert [part.line for part in differing(*pair)] == [2] * differs


@pytest.mark.parametrize(
    ("failure", "differs"),
    [
        (("ValueError", "a.py:3", "in other words"), False),
        (("TypeError", "a.py:3", "words"), True),
        (("ValueError", "a.py:9", "words"), True),
    ],
)
def test_an_exception_differs_by_its_type_and_place(failure, differs):
    def failing(*fields):
        return Trial(Choice("any"), 1, trial("1.0.0").evidence, failure=Failure(*fields))

    assert bool(differing(failing("ValueError", "a.py:3", "words"), failing(*failure))) == differs


def test_other_folds_are_described_without_naming_a_class():
    pair = trial("1.0.0", cv=KFold(3)), trial("1.1.0", cv=StratifiedKFold(2), score=0.75)
    (change,) = compare(pair, None).changes
    (text,) = details(change, TOLERANCE)
    assert "from [8, 8, 8] to [12, 12]" in text and "from 0.500 to 0.750" in text
    assert "from [0.0%, 0.0%, 75.0%] to [25.0%, 25.0%]" in text and "secret" not in text


def test_the_json_tells_folds_from_scores():
    pair = trial("1.0.0"), trial("1.1.0", score=0.75)
    comparison = compare(pair, {each.choice: each for each in pair}.get)
    result = trial_result(pair[1], comparison, ())
    outcomes = [result["comparison"][key] for key in ("outcome", "folds", "scores", "exception")]
    assert outcomes == ["changed", "same", "changed", "same"]
    assert result["scores"][0]["fits"] == [0.75] * 3


def bisect(score_of, *, every=False, broken=()):
    def run(choice):
        if choice.label in broken:
            return Trial(choice, error="does not build")
        return trial(choice.label, score=score_of(choice.label))

    found = survey(choose([], "1.0..1.5.2"), run, run, tolerance=TOLERANCE, every=every)
    return found, [(c.before.label, c.after.label) for c in found.comparison.changes]


def test_bisection_finds_each_change_without_running_every_release():
    found, changes = bisect(lambda release: (release >= "1.1.2") + (release >= "1.5.0"))
    assert changes == [("1.1.1", "1.1.2"), ("1.4.2", "1.5.0")] and found.skipped >= 8


@pytest.mark.parametrize(("every", "count"), [(False, 0), (True, 2)])
def test_a_change_that_was_undone_needs_every_release(every, count):
    found, changes = bisect(lambda release: float(release == "1.2.1"), every=every)
    assert (len(changes), bool(found.skipped)) == (count, not every)


def test_bisection_steps_around_releases_that_do_not_build():
    _, changes = bisect(lambda release: float(release >= "1.3.0"), broken=("1.0.0", "1.3.0"))
    assert changes == [("1.2.2", "1.3.1")]


def test_a_result_that_never_repeats_is_not_bisected():
    found, changes = bisect(lambda release, luck=iter(range(99)): next(luck))  # noqa: B008
    assert (changes, len(found.trials)) == ([], 3) and found.comparison.unrepeatable


@pytest.mark.parametrize("scores", [[0, 0, 1], [0, 0, 0, 1]])
def test_ends_that_agree_by_chance_are_run_again(scores):
    luck = iter(scores)
    found, changes = bisect(lambda release: next(luck))
    assert (changes, found.outcome) == ([], "not repeatable")


def test_no_change_claims_only_the_second_runs_that_were_compared():
    found, _ = bisect(lambda release: 0.5)
    assert "A second run in 1.0.0 and 1.5.2 agreed." in next(conclusions(found))
    found = survey(
        choose([], "1.0.0,1.5.2"),
        lambda choice: trial(choice.label),
        lambda choice: Trial(choice, error="does not build"),
        tolerance=TOLERANCE,
    )
    assert "No second run could be compared." in next(conclusions(found))
