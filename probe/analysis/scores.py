"""Sums up a run's scores."""

from collections import defaultdict
from typing import NamedTuple

from probe.analysis.runs import Run


class Best(NamedTuple):
    candidate: int
    scores: list[float]
    mean: float


def best_candidate(run: Run) -> Best | None:
    """Where rounds use more and more rows, only the last one counts."""
    growing = run.verdict == "per-round" or run.kind == "curve"
    last = max((fit.round for fit in run.fits), default=0)
    scores = defaultdict(list)
    for fit in run.fits:
        if fit.round == last or not growing:
            scores[fit.candidate].append(fit.score)
    complete = []
    for candidate, folds in scores.items():
        known = [score for score in folds if score is not None]
        if len(known) == len(folds):
            complete.append(Best(candidate, known, sum(known) / len(known)))
    return max(complete, key=lambda best: best.mean, default=None)
