"""What the full report adds about each run, before it is drawn in a terminal or on a page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from probe.analysis.assertion import witness_lines
from probe.analysis.codes import Verdict
from probe.analysis.evidence import Evidence
from probe.analysis.phrases import a_few, counted, params_text
from probe.analysis.runs import Fit, Run
from probe.analysis.scores import best_candidate, has_one_metric
from probe.analysis.verdicts import MEANINGS
from probe.capture.log import Array
from probe.report.run_groups import RunGroup
from probe.report.run_lines import sampler_remark

MOST_FOLDS = 12  # Ten-fold cross-validation is shown whole, and leave-one-out is not.

# A splitter that draws nothing at random has no entry, and gets no line.
_SEEDS = {
    "integer": "an integer, so the next run gets the same rows",
    "none": "none (draws from NumPy's global state)",
    "RandomState": "a RandomState, which moves on with each use",
    "subsample": "the rounds' subsamples have no integer seed",
    "generator": "not known (a one-shot generator)",
}

Item = TypeVar("Item")


def ends(items: Sequence[Item], most: int) -> tuple[list[Item], int]:
    """The first items and the last one, and how many were left out between them."""
    if len(items) <= most:
        return list(items), 0
    return [*items[: most - 2], items[-1]], len(items) - most + 1


def heading(group: RunGroup) -> str:
    run, count = group.example, len(group.runs)
    which = f", number {group.runs.index(run) + 1:,} of {count:,}" if count > 1 else ""
    return f"{'inner ' if run.parent else ''}{run.title}{which}"


def _spread(scores: Sequence[float]) -> str:
    mean = f"{np.mean(scores):.4g}"
    return f"{mean} ± {np.std(scores):.2g}" if len(scores) > 1 else mean


def _scores(fits: Sequence[Fit]) -> list[float]:
    """By the metric that the report names: of several, the one that picks the winner."""
    ranking = (fit.evaluation.ranking_score for fit in fits)
    scores = (fit.score if each is None else each for fit, each in zip(fits, ranking, strict=True))
    return [score for score in scores if score is not None]


def _best(run: Run) -> str:
    best, metric = best_candidate(run), run.metric
    if best is None:
        return ""
    text = f"{metric + ' ' if metric else ''}{_spread(best.scores)}"
    text += " over the folds" if len(best.scores) > 1 else ""
    if len(run.params) > 1:
        settings = params_text(run.params[best.candidate])
        text += f", best for candidate {best.candidate}" + (f" ({settings})" if settings else "")
    return text


def _fits_line(run: Run) -> str:
    text = f"{len(run.fits):,} seen of {run.expected_fits:,} expected"
    if run.candidates > 1:
        text += f", for {counted(run.candidates, 'candidate')}"
    failed = sum(fit.failed for fit in run.fits)
    return f"{text}; {failed:,} failed" if failed else text


def _refit_line(run: Run) -> str:
    return (
        f"the chosen model was then trained on {counted(run.refit.rows, 'row')}"
        if run.refit
        else ""
    )


def facts(run: Run, *, preview: bool) -> list[tuple[str, str]]:
    """Labelled lines about one run."""
    judgement, splitter = run.judgement, run.splitter
    holdout = run.kind == "holdout" and run.candidates < 2
    lines = [("verdict", "" if run.verdict == Verdict.SINGLE else MEANINGS[run.verdict])]
    if run.verdict != Verdict.PER_ROUND:  # There the fold table shows how the rounds differ.
        lines += [("" if n else "witness", line) for n, line in enumerate(witness_lines(run))]
    lines += [("cause", judgement.cause), ("fix", judgement.fix)]
    if run.attempts:
        reason = f"; {splitter.reason}" if splitter.reason else ""
        subsampled = ", subsampled per round" if splitter.subsampled else ""
        lines += [
            ("model", ", ".join(run.model_names)),
            ("splitter", splitter.text + subsampled + reason),
            ("seed", _SEEDS.get(splitter.seed, "")),
            ("fits", "" if holdout else _fits_line(run)),
        ]
    if run.fits and not preview:
        lines += [
            ("score", _best(run)),
            ("refit", _refit_line(run)),
            ("sampler", sampler_remark([run])),
        ]
    lines.append(("fingerprint", run.fingerprint or ""))
    return [(label, text) for label, text in lines if text]


def shown_folds(run: Run) -> list[list[Fit]]:
    """The fits that each row of the fold table sums up.

    If the candidates got different folds, the table shows those of the first candidate.
    """
    by_round = run.verdict == Verdict.PER_ROUND or run.kind == "curve"
    first = run.by_candidate[0] if run.fits else None
    rows = defaultdict(list)
    for fit in run.fits:
        if by_round:
            rows[fit.round, fit.fold].append(fit)
        elif first and fit.fold < len(first.folds) and fit.split.key == first.folds[fit.fold].key:
            rows[0, fit.fold].append(fit)
    return [rows[key] for key in sorted(rows)]


def _class_counts(classes: Array, count: int) -> str:
    """The rows of each class or, if those would not fit a column, how many classes are present."""
    counts = np.bincount(classes[classes >= 0], minlength=count)
    if count <= 5:
        return "/".join(map(str, counts))
    return f"{np.count_nonzero(counts)} of {count}"


@dataclass
class FoldTable:
    header: list[str]
    rows: list[list[str]]
    caption: str


def fold_table(run: Run, evidence: Evidence) -> FoldTable | None:
    folds = shown_folds(run)
    if not folds:
        return None
    by_round = len({fits[0].round for fits in folds}) > 1
    # Every round should appear, even if not every fold of it can.
    if by_round and len(folds) > 2 * MOST_FOLDS:
        folds = [fits for fits in folds if fits[0].fold < 2]
    shown, left_out = ends(folds, 2 * MOST_FOLDS if by_round else MOST_FOLDS)
    names, classes = run.table.class_names, run.table.targets
    groups = evidence.labels.of(run, "groups")
    has_mean = has_one_metric(run)  # A mean of an accuracy and a squared error says nothing.
    rows = []
    for fits in shown:
        fit = fits[0]
        sides = {"train": fit.split.train, "test": fit.split.test}
        row = {"size" if run.kind == "curve" else "round": str(fit.round)} if by_round else {}
        row["fold"] = str(fit.fold)
        row.update({side: f"{len(indices):,}" for side, indices in sides.items()})
        if names is not None and classes is not None:
            for side, indices in sides.items():
                row[f"{side} classes"] = _class_counts(classes[indices], len(names))
        if groups is not None:
            row["groups"] = " | ".join(f"{len(np.unique(groups[i])):,}" for i in sides.values())
        row["score"] = _spread(_scores(fits)) if has_mean and _scores(fits) else ""
        rows.append(row)
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    cells = [[row[name] for name in header] for row in rows]
    if left_out:
        cells.insert(-1, ["..."] * len(header))
    notes = [f"classes: {a_few(names)}"] if names else []
    notes += ["groups: train | test"] if groups is not None else []
    notes += (
        ["score: mean ± spread over candidates"] if len(shown[0]) > 1 and "score" in header else []
    )
    if not by_round and run.verdict in (Verdict.DIFFERENT, Verdict.REORDERED):
        notes.append(f"the folds of candidate {shown[0][0].candidate}")
    return FoldTable(header, cells, "; ".join(notes))
