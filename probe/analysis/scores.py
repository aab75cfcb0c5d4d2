"""Sums up a run's scores."""

from collections import defaultdict
from typing import NamedTuple

from probe.analysis.codes import Verdict
from probe.analysis.runs import Run
from probe.capture.log import Scoring


class Best(NamedTuple):
    candidate: int
    scores: list[float]
    mean: float


def lower_is_better(run: Run) -> bool:
    """Scorers turn errors round, but a metric that the program calls itself does not."""
    first = run.attempts[0].activity if run.attempts else None
    as_given = (
        isinstance(first, Scoring) or run.pooled_score is not None or run.name.endswith(".cv")
    )
    errors = ("error", "loss", "deviance", "rmse", "mae", "l1", "l2")
    return as_given and (run.metric or "").endswith(errors)


def candidate_scores(run: Run) -> list[Best]:
    """The candidates that have a score on every fold. Of several rounds, the last one counts."""
    growing = run.verdict == Verdict.PER_ROUND or run.kind == "curve"
    counted = 0 if run.name == "permutation_test_score" else None  # The others have false labels.
    if growing:
        counted = max((fit.round for fit in run.fits), default=0)
    scores: dict[int, dict[int, float | None]] = defaultdict(dict)
    for fit in run.fits:
        if counted in (None, fit.round):
            pooled = getattr(fit.attempt.activity, "pooled_score", None)
            options = pooled, fit.evaluation.ranking_score, fit.score
            scores[fit.candidate][fit.fold] = next(
                (each for each in options if each is not None), None
            )
    furthest = max(map(len, scores.values()), default=0) if run.judgement.stopped_early else 0
    complete = []
    for candidate, folds in scores.items():
        known = [score for score in folds.values() if score is not None]
        if len(known) == len(folds) >= furthest:
            known = known if run.pooled_score is None else known[:1]
            complete.append(Best(candidate, known, sum(known) / len(known)))
    return complete


def has_one_metric(run: Run) -> bool:
    """Whether its scores can be compared. A loop may score each model in another way."""
    return len({attempt.activity.metric or "score" for attempt in run.attempts}) < 2


def best_candidate(run: Run) -> Best | None:
    if len(run.params) > 1 and not has_one_metric(run):
        return None
    choose = min if lower_is_better(run) else max
    return choose(candidate_scores(run), key=lambda best: best.mean, default=None)
