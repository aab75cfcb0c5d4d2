"""A step leaks if it is upstream of an evaluation and learned from that evaluation's test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from probe.analysis.codes import FindingCode, Level
from probe.analysis.findings import fixes
from probe.analysis.findings.finding import Finding, Scene
from probe.analysis.phrases import at, counted
from probe.analysis.rows import Part, are_among, plain
from probe.analysis.runs import Fit, Run
from probe.capture.log import Activity, Array, Step

_CODES = frozenset(
    [
        FindingCode.RESAMPLED_BEFORE_SPLIT,
        FindingCode.FITTED_ON_TEST_LABELS,
        FindingCode.FITTED_ON_TEST_ROWS,
    ]
)


@dataclass
class _Leak:
    step: Step
    run: Run
    scored_by: Activity
    on_test_part: bool  # The step was fitted on the test rows, and on no others.
    rows: list[Array] = field(default_factory=list)
    other_runs: dict[Run, None] = field(default_factory=dict)


def _reports_scores(run: Run) -> bool:
    """Folds such as `LassoCV`'s only tune the model. Nobody reads a result off them."""
    if run.kind == "training rows" or not run.is_scored:
        return False
    return run.pooled_score is not None or any(
        fit.attempt.is_by_hand or fit.score is not None for fit in run.fits
    )


def _learned_ids(step: Step, scene: Scene) -> Array:
    """With `partial_fit`, the rows of the step's whole life."""
    life, seen = [step], {step.id}
    while (earlier := scene.steps.get(life[-1].continues or "")) and earlier.id not in seen:
        life.append(earlier)
        seen.add(earlier.id)
    parts = [scene.index.sure_ids(Part(each.table)) for each in life if each.table]
    return np.concatenate(parts) if parts else np.zeros(0, np.int64)


def _upstream(fit: Fit, scene: Scene) -> list[Step]:
    tables = fit.evaluation.train.table, fit.evaluation.test.table
    steps = (scene.steps.get(name) for name in dict.fromkeys(n for t in tables for n in t.made_by))
    return [step for step in steps if step and step.learns != "nothing"]


class _Search:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.leaks: dict[object, _Leak] = {}
        self._learned: dict[tuple[Run, Step], Array] = {}

    def _rows_learned(self, run: Run, step: Step) -> Array:
        """Which rows of the run's data the step saw, or made up."""
        if (run, step) not in self._learned:
            if len(self._learned) > 16:  # A loop has a new step in each fold.
                self._learned.clear()
            index = self.scene.index
            ids = index.ids(Part(run.table))
            seen = are_among(ids, _learned_ids(step, self.scene))
            if step.learns == "resamples":
                seen |= index.are_invented(ids)
            unsure = index.are_unsure(Part(run.table))
            self._learned[run, step] = seen if unsure is None else seen & ~unsure
        return self._learned[run, step]

    def check(self, fit: Fit) -> None:
        run, split = fit.run, fit.split
        # A comment on one model's line must not hide the same leak into another model.
        comments, lines = (
            self.scene.log.ignore_comments,
            (run.location, fit.attempt.activity.location),
        )
        ignored = _CODES.intersection(code for at in lines for code in comments.get(at or "", ()))
        for step in _upstream(fit, self.scene):
            # One leak is one finding, however many folds and models are downstream of its line.
            key = (step.learns, step.location, step.location or step.id, step.test, ignored)
            known = self.leaks.get(key)
            if known and run in known.other_runs:
                continue
            trained = fit.evaluation.train
            is_own = (
                step.table and trained.rows is None and plain(step.table) is plain(trained.table)
            )
            if is_own and not step.continues:
                continue  # It learned from the model's training rows, as it should.
            seen = self._rows_learned(run, step)
            leaked = split.test[seen[split.test]]
            if split.unsure is not None:
                leaked = leaked[~are_among(leaked, split.unsure)]
            # Rows that the model itself trained on are a graver finding of their own.
            if step.learns != "resamples":
                leaked = leaked[~are_among(leaked, split.train)]
            if len(leaked) and known and known.run is not run:
                known.other_runs[run] = None
            elif len(leaked):
                on_test_part = not seen[split.train].any()
                leak = _Leak(step, run, fit.attempt.activity, on_test_part)
                self.leaks.setdefault(key, leak).rows.append(leaked)


def _name(step: Step) -> str:
    return step.name if step.role == "statistic" else f"the {step.name}"


def _finding(leak: _Leak) -> Finding:
    step, rows = leak.step, np.unique(np.concatenate(leak.rows))
    who, tested = f"{_name(step)}{at(step)}", counted(len(rows), "row")
    scored = f"that a model is scored on{at(leak.scored_by)}"
    fix = "put the step in a pipeline with the model, so that it is fitted on training rows alone"
    code = fixes.into_the_pipeline(step.name)
    if step.role == "statistic":
        fix = "work it out from the training rows alone, or use a transformer in a pipeline"
        code = fixes.STATISTIC_OF_TRAINING_ROWS
    elif leak.on_test_part:
        fix, code = "reuse the step as it was fitted on the training rows", fixes.TRANSFORM_ONLY
    if step.learns == "resamples":
        kind, level = FindingCode.RESAMPLED_BEFORE_SPLIT, Level.ERROR
        message = f"{who} ran before the split, and so saw or made up {tested} {scored}"
        fix = "resample training rows only, with the sampler in imbalanced-learn's pipeline"
        code = fixes.sampler_into_the_pipeline(step.name)
    elif step.learns == "labels":
        kind, level = FindingCode.FITTED_ON_TEST_LABELS, Level.ERROR
        message = f"{who} learned from the labels of {tested} {scored}, so the score is too good"
        if step.role == "statistic" and step.supervised:
            fix = "do not group by the target, which new rows will not have"
            code = fixes.STATISTIC_OF_TRAINING_ROWS
        elif step.role == "statistic":
            fix = "let a TargetEncoder in a pipeline work it out, from the training rows alone"
            code = fixes.into_the_pipeline("TargetEncoder")
    else:
        kind, level = FindingCode.FITTED_ON_TEST_ROWS, Level.WARNING
        again = "was fitted on" if leak.on_test_part else "learned from"
        message = f"{who} {again} {tested} {scored}; the effect is usually small"
    scored_at, others = leak.scored_by.location, tuple(leak.other_runs)
    return Finding(
        kind, level, message, fix, leak.run, step, rows, code, scored_at, other_runs=others
    )


def leaks(scene: Scene) -> Iterator[Finding]:
    search = _Search(scene)
    for run in filter(_reports_scores, scene.runs):
        distinct = {
            (fit.split, fit.evaluation.train.table.made_by, fit.evaluation.test.table.made_by): fit
            for fit in reversed(run.fits)
        }
        for fit in reversed(distinct.values()):
            search.check(fit)
    return map(_finding, search.leaks.values())
