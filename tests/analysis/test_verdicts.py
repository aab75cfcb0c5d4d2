import numpy as np
import pytest
from searches import Batched, HomeMade, Scripted, only, seeded, unseeded
from sklearn.linear_model import LassoCV
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from spy import Spy, numbered

import probe
from probe.analysis.scores import best_candidate
from probe.capture.settings import model_fields

X, y = numbered(6)
FOLDS = [([0, 1, 2], [3, 4, 5]), ([3, 4, 5], [0, 1, 2])]
OTHER = [FOLDS[0], ([2, 4, 5], [0, 1, 3])]
SHUFFLED = [FOLDS[0], ([5, 4, 3], [0, 1, 2])]


def recorded(search, rows=6):
    with probe.record() as recording:
        search.fit(*numbered(rows))
    return recording


def message(recording, **options):
    with pytest.raises(AssertionError) as failure:
        recording.assert_same_splits(**options)
    return str(failure.value)


@pytest.mark.parametrize(
    ("second", "verdict", "evidence"),
    [
        (OTHER, "different", "fold 1, test: 1 row only in candidate 2 (3)"),
        (
            [FOLDS[0], ([3, 4, 5, 5], [0, 1, 2])],
            "different",
            "train: 1 row only in candidate 2 (5)",
        ),
        ([([2, 1, 0], [3, 4, 5]), OTHER[1]], "different", "fold 1, test: 1 row only"),
        ([FOLDS[0], FOLDS[0]], "different", "3 rows only in candidate 0 (0, 1, 2)"),
        (SHUFFLED, "reordered", "fold 1, train: the same rows in another order"),
        ([FOLDS[0], ([3, 4, 5], [2, 1, 0])], "reordered", "fold 1, test: the same rows in another"),
        (FOLDS[::-1], "reordered", "the same folds come in another order"),
    ],
)
def test_a_second_call_that_differs(second, verdict, evidence):
    recording = recorded(Batched(Spy(), cv=Scripted(FOLDS, second)))
    assert only(recording.runs).verdict == verdict
    assert evidence in message(recording, per_round=True)
    assert ("splits-differ" in [f.code for f in recording.findings]) == (verdict == "different")


def test_a_second_call_that_repeats_itself():
    recording = recorded(
        Batched(Spy(), cv=Scripted(FOLDS, [tuple(map(np.int8, f)) for f in FOLDS]))
    )
    recording.assert_same_splits()
    assert only(recording.runs).judgement.cause == ""


def test_only_the_last_candidate_differs():
    search = Batched(Spy(), [[0, 1], [2], [3]], cv=Scripted(FOLDS, FOLDS, OTHER))
    assert only(recorded(search).runs).judgement.witness[:2] == (0, 3)


def test_the_boundary_between_train_and_test_counts():
    moved = [([0, 1], [2, 3, 4, 5]), FOLDS[1]]
    assert only(recorded(Batched(Spy(), cv=Scripted(FOLDS, moved))).runs).verdict == "different"


def test_rounds_that_the_search_asks_for():
    recording = recorded(Batched(Spy(), cv=2, splitters=[Scripted(FOLDS), Scripted(OTHER)]))
    assert "per-round" in message(recording)
    assert "by design\n  fix: compare scores only inside a round" in message(recording)
    recording.assert_same_splits(per_round=True)


def test_passing_the_same_splitter_again_is_not_asking():
    splitter = Scripted(FOLDS, OTHER)
    assert (
        only(recorded(Batched(Spy(), cv=2, splitters=[splitter] * 2)).runs).verdict == "different"
    )


def test_rounds_of_one_candidate_compare_nothing():
    search = Batched(Spy(), [[0], [1]], cv=2, splitters=[Scripted(FOLDS), Scripted(OTHER)])
    assert "gave these candidates different splitters" in message(recorded(search), per_round=True)


def test_the_witness_is_a_pair_that_should_have_been_alike():
    drifting = Scripted(OTHER, [FOLDS[1], FOLDS[1]])
    search = Batched(Spy(), [[0, 1], [2], [3]], cv=2, splitters=[Scripted(FOLDS), *[drifting] * 2])
    assert only(recorded(search).runs).judgement.witness[:2] == (2, 3)


def test_the_whole_message():
    recording = recorded(Batched(Spy(), cv=Scripted(FOLDS, OTHER)))
    assert message(recording).splitlines() == [
        f"{recording.runs[0].title}: different: the candidates were not scored on the same splits",
        "  candidate 0 (tag=0) against candidate 2 (tag=2)",
        "  fold 1, test: 1 row only in candidate 0 (2)",
        "  fold 1, test: 1 row only in candidate 2 (3)",
        "  cause: split() is called again for each batch of candidates, "
        "and Scripted() did not repeat itself",
        "  fix: split once and pass the list: cv=list(cv.split(X, y, groups))",
    ]


@pytest.mark.parametrize(
    ("search", "cause", "fix"),
    [
        (Batched(Spy(), cv=unseeded()), "batch of candidates, and KFold", "integer seed"),
        (HomeMade([Spy(), Spy(tag=1)], unseeded()), "each candidate, and KFold", "integer seed"),
        (Batched(Spy(), cv=seeded(seed=np.random.RandomState(0))), "moves on", "integer seed"),
        (
            HomeMade([Spy(), Spy(tag=1)], KFold(), lambda X, y: (np.random.permutation(X), y)),
            "reordered, sampled or changed",
            "prepare the data once",
        ),
    ],
)
def test_causes(search, cause, fix):
    judgement = only(recorded(search, rows=40).runs).judgement
    assert cause in judgement.cause
    assert fix in judgement.fix


def test_the_finding_carries_the_witness():
    recording = recorded(Batched(Spy(), cv=Scripted(FOLDS, OTHER)))
    finding, run = only(recording.findings), only(recording.runs)
    assert finding.message == (
        f"{run.title}: candidate 0 (tag=0) against candidate 2 (tag=2); "
        f"fold 1, test: 1 row only in candidate 0 (2); {run.judgement.cause}"
    )
    assert finding.fix == run.judgement.fix


def test_candidates_with_splitters_of_their_own():
    class Search:
        def fit(self, X, y):
            for folds in (2, 3):
                cross_val_score(Spy(tag=folds), X, y, cv=folds)

    assert "candidate 0 (tag=2) against candidate 1 (tag=3)\n" in message(recorded(Search()))
    assert "gave these candidates different splitters" in message(recorded(Search()))


def test_a_path_of_candidates_says_what_identical_rests_on():
    assert "whole path" in only(recorded(LassoCV(cv=2), rows=20).runs).judgement.cause


def test_no_evidence_never_passes():
    with probe.record() as nothing:
        pass
    assert "no fits were recorded" in message(nothing)
    assert "at least two candidates" in message(recorded(GridSearchCV(Spy(), {"tag": [1]}, cv=2)))


@pytest.mark.parametrize(("second", "differ"), [(FOLDS[::-1], True), (FOLDS, False)])
def test_missing_fits_outrank_everything(second, differ):
    recording = recorded(Batched(Spy(), cv=Scripted(FOLDS, second)))
    recording.log.calls[1].fits[-1] = None
    run = only(recording.runs)
    assert run.verdict == "unknown"
    assert message(recording).splitlines()[1:] == [
        "  seen: 7 of 8 fits",
        f"  cause: {run.judgement.cause}",
    ]
    assert "never reported back" in run.judgement.cause
    assert ("already differ" in run.judgement.cause) == differ


def test_every_run_must_pass_and_single_ones_are_skipped():
    with probe.record() as recording:
        cross_val_score(Spy(), X, y, cv=2)
        GridSearchCV(Spy(), {"tag": [1, 2]}, cv=2).fit(X, y)
        recording.assert_same_splits()
        for _ in range(2):
            Batched(Spy(), cv=Scripted(FOLDS, OTHER)).fit(X, y)
    assert message(recording).endswith("1 more run failed too")


def test_fingerprints_follow_the_folds_alone():
    with probe.record() as recording:
        cross_val_score(Spy(), X, y, cv=FOLDS)
        GridSearchCV(Spy(), {"tag": [1, 2]}, cv=np.array(FOLDS, dtype=np.uint8)).fit(X * 2, y)
        cross_val_score(Spy(), X, y, cv=SHUFFLED)
    first, second, third = (run.fingerprint for run in recording.runs)
    assert first == second != third
    assert first == "75e24a6efeac6ff5"  # Quoted in public, so it may never change.


def test_as_cv_of_a_candidate_that_is_not_there():
    with pytest.raises(IndexError, match="candidate 9"):
        recorded(Batched(Spy(), cv=2)).runs[0].as_cv(9)


def test_the_best_candidate_is_the_one_that_the_search_picks():
    scoring = {"up": lambda model, X, y: model.tag, "down": lambda model, X, y: -model.tag}
    search = GridSearchCV(Spy(), {"tag": [1, 2]}, cv=2, scoring=scoring, refit="down")
    run = only(recorded(search).runs)
    assert (run.metric, best_candidate(run).candidate) == ("down", search.best_index_)
    assert run.fits[0].score == 1


def test_numpys_functions_are_told_apart():
    keys = {model_fields(Spy(tag=f))["model_key"] for f in (np.sqrt, np.log1p, np.mean, np.median)}
    assert len(keys) == 4
