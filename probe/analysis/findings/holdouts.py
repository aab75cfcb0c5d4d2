"""Did a search see rows that were set aside?"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from probe.analysis.codes import FindingCode, Level
from probe.analysis.findings import fixes
from probe.analysis.findings.finding import Finding, Scene
from probe.analysis.phrases import a_few, at, counted
from probe.analysis.rows import Part, RowIndex, are_among, root_of
from probe.analysis.runs import Run
from probe.capture.log import Array, Call, Step, Table

_FIX = "split first, and give the search the training part alone"


def _rows_used(run: Run, *sides: str) -> Array:
    used = np.zeros(run.table.rows, dtype=bool)
    for fit in run.distinct_fits:
        for side in sides:
            used[getattr(fit.split, side)] = True
    return used


def _rows_among(run: Run, ids: Array, index: RowIndex) -> Array:
    """Which rows of the run's data are these rows for certain."""
    among, unsure = are_among(index.ids(Part(run.table)), ids), index.are_unsure(Part(run.table))
    return among if unsure is None else among & ~unsure


def _rows_seen(run: Run) -> Array:
    return _rows_used(run, "train", "test") | (run.refit is not None or not run.fits)


def _finding(run: Run, level: Level, rows: Array, holdout: str) -> Finding:
    found = np.flatnonzero(rows)
    message = f"it saw {counted(len(found), 'row')} of {holdout} (rows {a_few(found)} of its data)"
    return Finding(
        FindingCode.HOLDOUT_IN_SEARCH,
        level,
        message,
        _FIX,
        run,
        None,
        found,
        fixes.SEARCH_AFTER_SPLIT,
    )


def declared_holdout(run: Run, holdout: Table, scene: Scene) -> Finding | str | None:
    """A finding, or a text that says what could not be checked.

    A single model may be scored on the holdout, since that is what it is for.
    """
    index, ids = scene.index, scene.index.sure_ids(Part(holdout))
    is_final_score = run.kind in ("holdout", "by hand") and run.candidates == 1
    seen = _rows_used(run, "train") if is_final_score else _rows_seen(run)
    if (rows := _rows_among(run, ids, index) & seen).any():
        return _finding(run, Level.ERROR, rows, "the declared holdout")
    for model in {fit.evaluation.model for fit in run.fits}:
        for watched in model.watched if model else ():
            if count := int(are_among(index.sure_ids(Part(watched)), ids).sum()):
                message = f"its eval_set held {counted(count, 'row')} of the declared holdout"
                fix = "cut the eval_set out of the training rows"
                return Finding(
                    FindingCode.HOLDOUT_IN_SEARCH,
                    Level.ERROR,
                    message,
                    fix,
                    run,
                    model,
                    fix_code=fixes.STOP_ON_VALIDATION_ROWS,
                )
    if root_of(run.table) is not root_of(holdout):
        return f"the holdout in {run.title}, whose rows could not be traced to the same data"
    return None


def _tests_what_was_found(split: Call, search: Run, scene: Scene) -> bool:
    """Whether the search itself, or a model of a kind that it tuned, is tested on this split."""
    if isinstance(search.owner, Step) and search.owner.settled is not None:
        return True  # A recording of format 1 does not say which models were tested.
    tuned: set[object] = {attempt.model.model_kind for attempt in search.attempts}
    tuned |= {value for point in search.params for value in point.values()}  # Swapped-in steps.
    attempts = (attempt for run in scene.runs for attempt in run.attempts)
    return any(
        each.splitting is split
        and each.is_by_hand
        and (each.model.model_kind in tuned or each.model.model_kind == search.owner.model_kind)
        for each in attempts
    )


def _seen_holdout(search: Run, splits: list[Call], scene: Scene) -> Finding | None:
    """Names the first of `splits` whose test part the search should not have seen."""
    index = scene.index
    seen, trained = _rows_seen(search), _rows_used(search, "train")
    leaks, cleared = [], np.zeros(search.table.rows, dtype=bool)
    for split in splits:
        fit = split.fits[0]
        assert fit is not None and split.table is not None
        kept, tested = (index.ids(Part(split.table, side)) for side in (fit.train, fit.test))
        held = _rows_among(search, tested[~are_among(tested, kept)], index) & seen
        if (held & trained).any():
            leaks.append((split, held))
        else:
            # Programs split again, and in loops. If the search respects one split, then that
            # split's rows are fair to use. Rows that it only scores on are a validation set.
            cleared |= _rows_among(search, kept, index) | held
            if cleared[seen].all():
                return None
    for split, held in leaks:
        # A split that comes after the search may be the start of another experiment.
        is_earlier = split.started < search.owner.started
        if (held & ~cleared).any() and (is_earlier or _tests_what_was_found(split, search, scene)):
            return _finding(
                search, Level.WARNING, held, f"the test part of {split.name}{at(split)}"
            )
    return None


def inferred_holdouts(searches: list[Run], scene: Scene) -> Iterator[Finding]:
    """Each search is held against the splits of its data in the same `fit`, or the same test."""
    splits = defaultdict(list)
    for call in list(scene.log.calls):
        if call.kind == "holdout" and call.table and call.fits and call.fits[0]:
            splits[call.parent, call.test, root_of(call.table)].append(call)
    tuned_properly = set()
    for run in searches:
        beside = splits.get((run.owner.parent, run.owner.test, root_of(run.table)))
        if not beside or run.candidates < 2:
            continue
        # The split just before it is nearly always the one that it respects.
        nearest = sorted(beside, key=lambda call: (call.started > run.owner.started, -call.started))
        finding = _seen_holdout(run, nearest, scene)
        recipe = (run.name, tuple(run.model_names))
        if finding is None:
            tuned_properly.add(recipe)
        elif recipe not in tuned_properly:  # Otherwise it is the final fit, on all the data.
            yield finding
