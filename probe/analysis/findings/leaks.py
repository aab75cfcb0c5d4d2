"""A step leaks if it is upstream of an evaluation and learned from that evaluation's test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from probe.analysis.codes import FindingCode, Level
from probe.analysis.findings import fixes
from probe.analysis.findings.finding import Finding, Scene
from probe.analysis.phrases import at, counted
from probe.analysis.rows import Part, are_among, as_array, plain
from probe.analysis.runs import Run
from probe.analysis.splits import Split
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


class _Use(NamedTuple):
    """A model that was trained on one side of a split and tried on the other."""

    run: Run
    split: Split
    train: Part
    test: Part
    scored_by: Activity


def _scored_uses(run: Run) -> Iterator[_Use]:
    """One for each split and each way to prepare its rows."""
    seen = set()
    for fit in run.fits if _reports_scores(run) else ():
        train, test = fit.evaluation.train, fit.evaluation.test
        if (key := (fit.split, train.table.made_by, test.table.made_by)) not in seen:
            seen.add(key)
            yield _Use(run, fit.split, train, test, fit.attempt.activity)


def _unscored_uses(scene: Scene) -> Iterator[_Use]:
    """Models that predicted a holdout's test part, and whose score nobody saw.

    NumPy's `(predicted == y_test).mean()` cannot be observed, but a test part has no other purpose.
    """
    scored, index = scene.scorings, scene.index
    models = [
        (step, Part(step.table), Part(step.predicted))
        for step in scene.steps.values()
        if step.supervised and step.table and step.predicted and step.id not in scored
        if step.table.made_by or step.predicted.made_by
    ]
    runs = [run for run in scene.runs if run.kind == "holdout" and run.fits] if models else []
    by_test_part = {index.key_of_set(Part(r.table, r.fits[0].split.test)): r for r in runs}
    for model, train, test in models if runs else ():
        run = by_test_part.get(index.key_of_set(test))
        if run and not index.are_in(test, train).all():
            yield _Use(run, run.fits[0].split, train, test, model)


def _upstream(use: _Use, scene: Scene) -> list[Step]:
    names = dict.fromkeys([*use.train.table.made_by, *use.test.table.made_by])
    return [step for step in map(scene.steps.get, names) if step and step.learns != "nothing"]


def _mixed_with_training_rows(rows: Array, step: Step, use: _Use, scene: Scene) -> Array:
    """Which of these test rows are in a group that has training rows too.

    Where a group stays whole, such as a patient, its statistic could be worked out for a new one.
    """
    assert step.table is not None and step.groups is not None
    places = scene.index.find(Part(use.run.table), step.table)
    groups = step.groups if places is None else np.append(step.groups, [-1])[as_array(places)]
    trained = groups[use.split.train]
    if (trained >= 0).any():
        return np.isin(groups[rows], trained)
    # It was worked out from the test part alone. Only the split's own groups can vouch for that.
    given = scene.labels.of(use.run, "groups")
    if given is None:
        return np.ones(len(rows), dtype=bool)
    pairs = np.unique(np.array([groups[rows], given[rows]]), axis=1)
    is_nested = pairs.shape[1] == len(np.unique(pairs[0]))
    return np.isin(given[rows], given[use.split.train]) | (not is_nested)


def _are_first_windows(rows: Array, step: Step, use: _Use) -> bool:
    """Whether these are the first test rows of a series that was cut into windows.

    Each window is traced to its earliest value, and those of the first few lie in the training
    period. A step that learned from no later rows has seen nothing but the past.
    """
    width, test = use.test.table.columns or 0, use.split.test
    is_widened = step.table is not None and (step.table.columns or width) < width
    return (
        is_widened
        and len(rows) <= min(width, len(test) - 1)
        and np.array_equal(rows, test[0] + np.arange(len(rows)))
    )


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

    def _leaked_rows(self, step: Step, use: _Use) -> Array:
        split = use.split
        leaked = split.test[self._rows_learned(use.run, step)[split.test]]
        if split.unsure is not None:
            leaked = leaked[~are_among(leaked, split.unsure)]
        if step.learns == "resamples" or not len(leaked):
            return leaked
        # Rows that the model itself trained on are a graver finding of their own.
        leaked = leaked[~are_among(leaked, split.train)]
        if step.groups is not None and step.learns == "features" and len(leaked):
            return leaked[_mixed_with_training_rows(leaked, step, use, self.scene)]
        return leaked[:0] if _are_first_windows(leaked, step, use) else leaked

    def check(self, use: _Use) -> None:
        run, trained = use.run, use.train
        # A comment on one model's line must not hide the same leak into another model.
        comments, lines = self.scene.log.ignore_comments, (run.location, use.scored_by.location)
        ignored = _CODES.intersection(code for at in lines for code in comments.get(at or "", ()))
        for step in _upstream(use, self.scene):
            # One leak is one finding, however many folds and models are downstream of its line.
            key = (step.learns, step.location, step.location or step.id, step.test, ignored)
            known = self.leaks.get(key)
            if known and run in known.other_runs:
                continue
            is_own = (
                step.table and trained.rows is None and plain(step.table) is plain(trained.table)
            )
            if is_own and not step.continues:
                continue  # It learned from the model's training rows, as it should.
            leaked = self._leaked_rows(step, use)
            if len(leaked) and known and known.run is not run:
                known.other_runs[run] = None
            elif len(leaked):
                on_test_part = not self._rows_learned(run, step)[use.split.train].any()
                leak = _Leak(step, run, use.scored_by, on_test_part)
                self.leaks.setdefault(key, leak).rows.append(leaked)


def _fix(leak: _Leak) -> tuple[str, str]:
    """In words, and as code."""
    step = leak.step
    call = step.as_code or f"{step.name}(...)"
    for_classes = any(a.model.classifies or a.table.class_names for a in leak.run.attempts)
    if step.learns == "resamples":
        words = "resample training rows only, with the sampler in imbalanced-learn's pipeline"
        return words, fixes.sampler_into_the_pipeline(call)
    if step.role == "choice":
        words = "let a selector in a pipeline pick the columns, from the training rows alone"
        selector = fixes.selector(leak.run.table.columns, for_classes)
        return words, fixes.into_the_pipeline(step.as_code or selector)
    if step.is_reused:
        if step.supervised:
            return "use predictions for rows that the first model has not seen", fixes.OUT_OF_FOLD
        return "fit it on the training rows alone, and predict the others", fixes.PREDICT_ONLY
    if step.role == "statistic" and step.learns == "labels" and not step.supervised:
        words = "let a TargetEncoder in a pipeline work it out, from the training rows alone"
        return words, fixes.target_encoder(for_classes)
    if step.role == "statistic":
        words = "work it out from the training rows alone, or use a transformer in a pipeline"
        by_class = "do not group by the target, which new rows will not have"
        return by_class if step.supervised else words, fixes.STATISTIC_OF_TRAINING_ROWS
    if leak.on_test_part:
        return "reuse the step as it was fitted on the training rows", fixes.TRANSFORM_ONLY
    words = "put the step in a pipeline with the model, so that it is fitted on training rows alone"
    return words, fixes.into_the_pipeline(call)


def _finding(leak: _Leak) -> Finding:
    step, rows = leak.step, np.unique(np.concatenate(leak.rows))
    name = step.name if step.role in ("statistic", "choice") else f"the {step.name}"
    who, tested = f"{name}{at(step)}", counted(len(rows), "row")
    scored = f"that a model is scored on{at(leak.scored_by)}"
    if isinstance(leak.scored_by, Step):
        scored = f"that the {leak.scored_by.name}{at(leak.scored_by)} is tested on"
    if step.learns == "resamples":
        kind, level = FindingCode.RESAMPLED_BEFORE_SPLIT, Level.ERROR
        message = f"{who} ran before the split, and so saw or made up {tested} {scored}"
    elif step.learns == "labels":
        kind, level = FindingCode.FITTED_ON_TEST_LABELS, Level.ERROR
        message = f"{who} learned from the labels of {tested} {scored}, so the score is too good"
    else:
        kind, level = FindingCode.FITTED_ON_TEST_ROWS, Level.WARNING
        again = "was fitted on" if leak.on_test_part else "learned from"
        message = f"{who} {again} {tested} {scored}; the effect is usually small"
    (fix, code), scored_at, others = _fix(leak), leak.scored_by.location, tuple(leak.other_runs)
    return Finding(
        kind, level, message, fix, leak.run, step, rows, code, scored_at, other_runs=others
    )


def leaks(scene: Scene) -> Iterator[Finding]:
    search = _Search(scene)
    for use in chain(*map(_scored_uses, scene.runs), _unscored_uses(scene)):
        search.check(use)
    return map(_finding, search.leaks.values())
