"""Was a score reported on the rows that picked the model, or that trained it?"""

from collections.abc import Hashable, Iterator

import numpy as np

from probe.analysis.codes import FindingCode, Level
from probe.analysis.evaluations import Attempt
from probe.analysis.findings import fixes
from probe.analysis.findings.finding import Finding, Scene
from probe.analysis.grouping import grouped
from probe.analysis.phrases import at, counted
from probe.analysis.rivals import count_rivals
from probe.analysis.rows import Part, are_among, plain, root_of
from probe.analysis.runs import Fit, Run
from probe.capture.log import Array, Table

_CODE = FindingCode.CHOSEN_ON_TEST_ROWS
# Two variants on separate lines are a comparison, such as before and after. More are a search.
_FEWEST_TRIED_BY_LINE = 3
# Fewer scores may be those of each class, or each way to average them.
_FEWEST_THRESHOLDS = 5
_TUNE_BY_FOLDS = "choose by cross-validation on the training rows, and score on the test rows once"


def _is_checked_afterwards(run: Run, used: Array, after: float, scene: Scene) -> bool:
    """Whether some model is later scored on rows that had no part in the choice."""
    for other in scene.runs:
        later = other.attempts and other.attempts[-1].activity.started > after
        if later and other.is_scored and other.kind != "training rows":
            if other.owner.test != run.owner.test:
                continue
            for fit in other.distinct_fits[-3:]:
                tested = scene.index.sure_ids(fit.evaluation.test)
                is_fresh = fit.attempt.is_by_hand and not are_among(tested, used).any()
                if is_fresh and not _is_another_task(fit.attempt.table, run.attempts[0].table):
                    return True
    return False


def _is_another_task(ours: Table, theirs: Table) -> bool:
    """Rows that were lost also look like other data, so the columns must differ as well."""
    return root_of(ours) is not root_of(theirs) and ours.columns != theirs.columns


def _kind(attempt: Attempt, scene: Scene) -> Hashable:
    """The classes that a model is made of, with those of the steps that prepared its columns."""
    classes = set()
    for step in [attempt.model, *filter(None, map(scene.steps.get, attempt.table.made_by))]:
        settings = step.model or {}
        parts = {name.rpartition("__")[0] for name in settings} & settings.keys()
        classes |= {step.model_kind, *(str(settings[name]) for name in parts)}
    return frozenset(classes)


def _is_tuned_by_hand(alike: list[Attempt], everyone: list[Attempt]) -> bool:
    """Two variants are tuning only if they have a loop to themselves, unlike a list of models."""
    ours = set(alike)
    loops = grouped(everyone, lambda attempt: attempt.activity.place)
    return count_rivals(alike) >= _FEWEST_TRIED_BY_LINE or any(
        ours.issuperset(loop) and count_rivals(loop) > 1 for loop in loops
    )


def tuned_on_holdout(run: Run, scene: Scene) -> Finding | None:
    one_split = run.candidates > 1 and all(len(each.folds) == 1 for each in run.by_candidate)
    if not one_split or len(run.distinct_fits) > 1 or run.kind not in ("holdout", "by hand"):
        return None
    if run.owner.within or any(not attempt.is_by_hand for attempt in run.attempts):
        return None
    fit, last = run.fits[0], max(attempt.activity.started for attempt in run.attempts)
    if _is_checked_afterwards(run, scene.index.ids(fit.evaluation.test), last, scene):
        return None
    # What a search picked by cross-validation was not tuned on these rows.
    searches = {step.id for step in scene.steps.values() if step.role == "search" and step.has_cv}
    by_hand = [a for a in run.attempts if searches.isdisjoint([a.model.id, a.model.parent])]
    kinds = grouped(by_hand, lambda attempt: _kind(attempt, scene))
    searched = (alike for alike in kinds if _is_tuned_by_hand(alike, by_hand))
    tuned = max(searched, key=count_rivals, default=None)
    rows = counted(len(fit.split.test), "test row")
    if tuned is None:
        level, scored = Level.NOTE, run.attempts[0].activity
        message = (
            f"{run.candidates:,} models were compared on the same {rows}, so the best one's score "
            "is a little too good"
        )
    else:
        level, scored = Level.WARNING, tuned[0].activity
        message = (
            f"{count_rivals(tuned):,} variants of {tuned[0].model.model_kind} were scored on the "
            f"same {rows}{at(scored)} and no other rows afterwards, so the best score is too good"
        )
    fix = _TUNE_BY_FOLDS
    return Finding(
        _CODE, level, message, fix, run, None, fit.split.test, fixes.TUNE_BY_FOLDS, scored.location
    )


def _is_one_test(run: Run) -> bool:
    """Whether the program scored models on one split, and not inside a fold of a larger loop."""
    is_by_hand = run.kind in ("holdout", "by hand") and run.is_scored and not run.owner.within
    return is_by_hand and len(run.distinct_fits) == 1


def _chosen_in_a_loop(fit: Fit, line: str | None, message: str, fix_code: str) -> Finding:
    """The warning for the loop at `line`, which made its choice on the test rows of `fit`."""
    code, rows = FindingCode.CHOSEN_ON_TEST_ROWS, fit.split.test
    return Finding(
        code, Level.WARNING, message, _TUNE_BY_FOLDS, fit.run, None, rows, fix_code, line
    )


def tuned_without_a_metric(run: Run, scene: Scene) -> Finding | None:
    """A loop may score its variants with NumPy alone, which cannot be observed.

    That it chose between them shows when one of them is built again and scored on the same rows.
    """
    if not _is_one_test(run):
        return None
    fit, index = run.fits[-1], scene.index
    winner, test = fit.attempt.model, fit.evaluation.test
    loops = scene.predicting_loops.get((winner.model_kind, test.size), {})
    earlier = [
        step
        for place, steps in loops.items()
        if place != winner.place and len(steps) >= _FEWEST_TRIED_BY_LINE
        for step in steps
        if step.predicted and step.started < winner.started
        if index.key_of_set(Part(step.predicted)) == index.key_of_set(test)
    ]
    for loop in grouped(earlier, lambda step: step.place):
        variants = {step.model_key for step in loop}
        is_choice = len(variants) >= _FEWEST_TRIED_BY_LINE and winner.model_key in variants
        if is_choice and not _is_checked_afterwards(run, index.ids(test), winner.started, scene):
            message = (
                f"{len(variants):,} variants of {winner.model_kind} were tried{at(loop[0])} on the "
                f"{counted(test.size, 'test row')} that one of them is scored on"
                f"{at(fit.attempt.activity)}, so that score is too good"
            )
            return _chosen_in_a_loop(fit, loop[0].location, message, fixes.TUNE_BY_FOLDS)
    return None


def threshold_tuned_on_holdout(run: Run, scene: Scene) -> Finding | None:
    """One line gives one model many scores, by one metric on the same rows of two classes."""
    if not _is_one_test(run):
        return None
    for fit in run.fits:
        test, model = fit.evaluation.test, fit.attempt.model
        scorings = scene.scorings.get(model.id, [])
        if len(scorings) < _FEWEST_THRESHOLDS or len(test.table.class_names or ()) != 2:
            continue
        on_test = [
            each for each in scorings if each.table and plain(each.table) is plain(test.table)
        ]
        for loop in grouped(on_test, lambda scoring: (scoring.place, scoring.metric)):
            if len({scoring.score for scoring in loop}) < _FEWEST_THRESHOLDS:
                continue
            if _is_checked_afterwards(run, scene.index.ids(test), loop[-1].started, scene):
                return None
            message = (
                f"{len(loop):,} thresholds of the {model.model_kind} were scored on the same "
                f"{counted(test.size, 'test row')}{at(loop[0])} and no other rows afterwards, so "
                "the best score is too good"
            )
            return _chosen_in_a_loop(fit, loop[0].location, message, fixes.TUNE_THRESHOLD)
    return None


def stopped_on_test_rows(run: Run, scene: Scene) -> Finding | None:
    stopped = [fit for fit in run.fits if (model := fit.evaluation.model) and model.stopped_early]
    stopped = [fit for fit in stopped if not fit.attempt.is_only_watched]
    for fit in stopped[:1] if not run.owner.within else ():
        model, index = fit.evaluation.model, scene.index
        assert model is not None
        watched = np.concatenate(
            [index.sure_ids(Part(table)) for table in model.watched] or [np.zeros(0, int)]
        )
        rows = fit.split.test[are_among(index.ids(fit.evaluation.test), watched)]
        if len(rows) and not _is_checked_afterwards(
            run, _watched_ids(stopped, scene), model.started, scene
        ):
            message = (
                f"the {model.name}{at(model)} stopped early on {counted(len(rows), 'row')} that it "
                f"is scored on{at(fit.attempt.activity)}, so the score is too good"
            )
            fix, code = "cut the eval_set out of the training rows", fixes.STOP_ON_VALIDATION_ROWS
            scored = fit.attempt.activity.location
            return Finding(_CODE, Level.WARNING, message, fix, run, model, rows, code, scored)
    return None


def _watched_ids(stopped: list[Fit], scene: Scene) -> Array:
    return np.concatenate([scene.index.ids(fit.evaluation.test) for fit in stopped])


def scored_on_training_rows(run: Run) -> Iterator[Finding]:
    """Without labels, as in clustering, that is the usual thing to do."""
    model = run.fits[0].evaluation.model if run.fits else None
    if model is not None and model.supervised and model.role != "search":
        message = (
            f"the {model.name} is scored only on {counted(len(run.fits[0].split.test), 'row')} "
            "that it was trained on, which says little about new rows"
        )
        fix = "score it on rows that it has not seen"
        yield Finding(
            FindingCode.SCORED_ON_TRAINING_ROWS,
            Level.NOTE,
            message,
            fix,
            run,
            fix_code=fixes.CROSS_VALIDATE,
        )
