"""Scores of different metrics are never ranked, averaged or put in one range."""

from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score
from sklearn.model_selection import (
    GridSearchCV,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)

from probe.cli import main
from probe.report.details import facts, fold_table
from probe.report.json_results import evidence_result
from probe.report.summary import Summary

random = np.random.RandomState(0)
X = random.normal(size=(40, 3))
y = X.sum(axis=1) + random.normal(size=40)
SQUARED = "neg_mean_squared_error"


def scored_by_hand(metrics):
    A, B, a, b = train_test_split(X, y, random_state=0)
    scores = []
    for alpha, metric in enumerate(metrics):
        scores.append(metric(b, Ridge(10.0**alpha).fit(A, a).predict(B)))
    return scores


@pytest.mark.parametrize("count", [2, 6])
def test_candidates_with_different_metrics_have_no_best(recorded, count):
    metrics = [mean_squared_error, r2_score] * (count // 2)
    recording = recorded(lambda: scored_by_hand(metrics))
    (run,), (line,) = recording.runs, Summary(recording).lines
    assert evidence_result(recording)["runs"][0]["score"] is None
    assert line.score == "mixed metrics" and "best" not in line.remarks[0]
    assert "score" not in dict(facts(run, preview=False))
    assert "score" not in fold_table(run, recording).header


def test_a_few_such_candidates_are_listed_with_their_metrics(recorded):
    metrics = [mean_squared_error, r2_score]
    error, r2 = scored_by_hand(metrics)
    (line,) = Summary(recorded(lambda: scored_by_hand(metrics))).lines
    assert f"mean_squared_error {error:.4g} for" in line.remarks[0]
    assert f"r2 {r2:.4g} for" in line.remarks[0]


def test_candidates_with_one_metric_have_a_best(recorded):
    metrics = [mean_squared_error] * 2
    recording = recorded(lambda: scored_by_hand(metrics))
    (run,) = recording.runs
    assert evidence_result(recording)["runs"][0]["score"] == min(scored_by_hand(metrics))
    assert "score" in dict(facts(run, preview=False))
    assert "score" in fold_table(run, recording).header


@pytest.mark.parametrize(("other", "sizes"), [(SQUARED, [4, 4]), ("r2", [8])])
def test_a_loop_gets_a_line_for_each_metric(recorded, other, sizes):
    def work():
        for scoring in ["r2", other] * 4:
            cross_val_score(Ridge(), X, y, cv=2, scoring=scoring)

    assert [len(group.runs) for group in Summary(recorded(work)).groups] == sizes


def test_a_search_is_shown_by_the_metric_that_picks_its_winner(recorded):
    search = GridSearchCV(Ridge(), {"alpha": [1, 99]}, cv=2, scoring=["r2", SQUARED], refit=SQUARED)
    recording = recorded(lambda: search.fit(X, y))
    assert Summary(recording).lines[0].score == f"best {SQUARED} {search.best_score_:.4g}"
    first_fold = search.cv_results_[f"split0_test_{SQUARED}"].mean()
    assert fold_table(recording.runs[0], recording).rows[0][-1].startswith(f"{first_fold:.4g} ")


@pytest.mark.parametrize(("metric", "is_said"), [(r2_score, True), (mean_absolute_error, False)])
def test_pooling_explains_a_gap_only_between_scores_of_one_metric(recorded, metric, is_said):
    def work():
        metric(y, cross_val_predict(Ridge(), X, y, cv=2))
        cross_val_score(Ridge(), X, y, cv=2, scoring="r2")

    kinds = [relation.kind for relation in recorded(work).relations]
    assert kinds == ["same-folds"] + ["pooled-against-mean"] * is_said


@pytest.mark.parametrize("other", ["r2", None, SQUARED])
def test_diff_says_when_two_scores_are_of_different_metrics(recorded, tmp_path, capsys, other):
    for name, scoring in ("a", "r2"), ("b", other):
        work = partial(cross_val_score, Ridge(), X, y, cv=2, scoring=scoring)
        recorded(work).save(tmp_path / name)
    assert main(["diff", str(tmp_path / "a"), str(tmp_path / "b")]) == 0
    assert ("the metrics differ: r2 in A" in capsys.readouterr().out) == (other == SQUARED)
