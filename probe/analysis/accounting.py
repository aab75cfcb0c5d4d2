"""Checks that every fit is accounted for. Without that, no verdict may be `identical`."""

from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from probe.analysis.codes import Problem, Reason
from probe.analysis.contest import Contest
from probe.analysis.evaluations import Attempt
from probe.analysis.grouping import grouped
from probe.analysis.phrases import at, counted
from probe.analysis.rivals import count_rivals
from probe.analysis.rows import Part, RowIndex, are_among, plain
from probe.capture.log import Activity, Call, Gap, Log, Step

NO_FITS = Problem(Reason.FITS_MISSED, "none of its fits was seen")


@dataclass
class Leftovers:
    """What happened inside a step and belongs to no evaluation. It may hide a candidate."""

    fits: list[Step] = field(default_factory=list)  # Of models that nothing was seen to score.
    batches: list[Attempt] = field(default_factory=list)  # Whose predictions nothing scored.
    splittings: list[Call] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    def take_over(self, inner: "Leftovers", *, with_fits: bool) -> None:
        """The fits inside an ensemble are its parts. Those in other objects may be candidates."""
        self.gaps += inner.gaps
        if with_fits:
            self.fits += inner.fits
            self.splittings += inner.splittings


def recorded_problem(activity: Activity) -> Problem | None:
    """The problem that the recorder itself noted, if any."""
    return Problem(Reason.UNFINISHED, activity.problem) if activity.problem else None


def call_problem(call: Call, seen: int) -> Problem | None:
    """`seen` is the number of its fits whose rows could be read."""
    if call.problem:
        return recorded_problem(call)
    if None in call.fits or call.expected not in (None, len(call.fits)):
        return Problem(Reason.FITS_MISSED, "some of its fits were never reported back")
    if seen < len(call.fits):
        return Problem(Reason.ROWS_LOST, "its splitter gave an index that is out of range")
    if call.kind == "foreign":
        fits_of = Counter(fit.candidate for fit in call.fits if fit)
        if len(set(fits_of.values())) > 1:
            return Problem(Reason.FITS_MISSED, "its fits could not be assigned to candidates")
    return None


def _unscored_rivals(batches: list[Attempt], index: RowIndex) -> str | None:
    """Out-of-fold predictions that the program may have ranked by a score of its own."""
    for place in grouped(batches, lambda attempt: (attempt.activity.place, attempt.table.target)):
        if count_rivals(place) > 1:
            folds = {tuple(index.key_of_set(e.test) for e in each.evaluations) for each in place}
            if len(folds) > 1:
                return (
                    f"{place[0].activity.name}{at(place[0].activity)} gave candidates different "
                    "folds, and no score of its predictions was seen"
                )
    return None


def _training_parts(attempts: list[Attempt]) -> list[Part]:
    """Each once, however many candidates were trained on it."""
    parts = (evaluation.train for attempt in attempts for evaluation in attempt.evaluations)
    return list({(plain(part.table), id(part.rows)): part for part in parts}.values())


def _covers(step: Step, attempts: list[Attempt], index: RowIndex) -> bool:
    """Whether a fit got every row that these attempts trained on, as a refit does."""
    if step.table is None or not attempts:
        return False
    if all(not a.is_by_hand and plain(a.table) is plain(step.table) for a in attempts):
        return True
    ids = index.ids(Part(step.table))
    return all(are_among(index.sure_ids(part), ids).all() for part in _training_parts(attempts))


def _unscored_fit(fits: list[Step], attempts: list[Attempt], index: RowIndex) -> Step | None:
    """A fit that may be a candidate whose score was worked out where no hook could see it.

    Searches also fit without scoring for harmless reasons: to refit on all rows, or to keep a
    model of a fold that they have scored already. Such fits do not count.
    """
    folds = {index.key_of_set(part) for part in _training_parts(attempts)}
    whole = {index.key_of_set(*attempt.parts) for attempt in attempts}
    for step in fits:
        known = step.table is not None and index.key_of_set(Part(step.table)) in folds | whole
        if not known and not _covers(step, attempts, index):
            return step
    predicting = [step for step in fits if step.predicted]
    for place in grouped(predicting, lambda step: step.place):
        if _on_unlike_rows(place, index):
            return place[0]
    return None


def _on_unlike_rows(fits: list[Step], index: RowIndex) -> bool:
    """Whether different models were trained and asked to predict on different rows."""

    def rows(step: Step) -> Hashable:
        return tuple(
            table and index.key_of_set(Part(table)) for table in (step.table, step.predicted)
        )

    models = grouped(fits, lambda step: (step.model_key, step.trial))
    return len(models) > 1 and len({tuple(map(rows, each)) for each in models}) > 1


def _missed_fits(
    contest: Contest, step: Step, attempts: list[Attempt], left: Leftovers
) -> str | None:
    """Signs that a search had more candidates than were seen."""
    if left.gaps:
        return f"it may have fits that were not seen: {left.gaps[0].name}{at(left.gaps[0])}"
    seen = contest.count_candidates()
    if step.reported_candidates > max(seen, count_rivals(attempts)):
        reported = step.reported_candidates
        return f"it reports {reported} candidates, and the fits of only {seen} were seen"
    seen_trials = {each.activity.trial for candidate in contest.candidates for each in candidate}
    if unseen := set(step.completed_trials or ()) - seen_trials:
        trials = counted(len(unseen), "trial")
        return f"no scored fit was seen in {trials}, such as number {min(unseen)}"
    return None


def _unexplained_work(
    contest: Contest, attempts: list[Attempt], left: Leftovers, index: RowIndex
) -> Problem | None:
    """A fit or a split inside a search that none of its scored candidates accounts for."""
    unscored = [attempt for attempt in attempts if not attempt.is_scored]
    scored = [attempt for attempt in attempts if attempt.is_scored]
    scored = scored or [attempt for candidate in contest.candidates for attempt in candidate]
    others = [fit for fit in left.fits if fit is not contest.refit or fit.predicted]
    if others and (fit := _unscored_fit(others, scored, index)):
        text = f"no score was seen of the {fit.name} that it fitted on other rows{at(fit)}"
        return Problem(Reason.SCORES_MISSED, text)
    last = max(attempt.activity.started for attempt in scored)
    for call in left.splittings:
        if call.started > last and call.kind == "splitting" and not call.by_library:
            text = f"no fit was seen on the folds that it asked {call.name} for{at(call)}"
            return Problem(Reason.FITS_MISSED, text)
    rivals = _unscored_rivals(unscored, index)
    return Problem(Reason.SCORES_MISSED, rivals) if rivals else None


def _search_problem(
    contest: Contest, step: Step, attempts: list[Attempt], left: Leftovers, index: RowIndex
) -> Problem | None:
    if not contest.candidates:
        if step.closed_form:
            return None
        models = counted(len(left.fits), "model")
        unscored = f"{models} were fitted in it, but no score of them was seen"
        return Problem(Reason.SCORES_MISSED, unscored) if len(left.fits) > 1 else NO_FITS
    if missed := _missed_fits(contest, step, attempts, left):
        return Problem(Reason.FITS_MISSED, missed)
    # A recording of format 1 has no steps to check, and one candidate has no rival to hide.
    if step.settled is not None or contest.count_candidates() < 2:
        return None
    return _unexplained_work(contest, attempts, left, index)


def account_for(
    contest: Contest, step: Step, attempts: list[Attempt], left: Leftovers, index: RowIndex
) -> None:
    """Find the refit of a search, and say what stands in the way of a verdict, if anything."""
    own = [attempt for candidate in contest.candidates for attempt in candidate]
    last = max((attempt.activity.started for attempt in own), default=np.inf)
    later = (fit for fit in reversed(left.fits) if fit.started > last)
    contest.refit = contest.refit or next((f for f in later if _covers(f, own, index)), None)
    contest.problem = (
        recorded_problem(step)
        or contest.problem
        or _search_problem(contest, step, attempts, left, index)
    )


def _unused_splits(log: Log, splittings: list[Call], attempts: list[Attempt]) -> Iterator[str]:
    """A loop that keeps splitting anew, with no fit in sight, may fit models that have no hook."""
    used = {attempt.splitting for attempt in attempts}
    tested = {id(evaluation.test.rows) for each in attempts for evaluation in each.evaluations}
    fitting = [step for step in list(log.steps) if step.role in ("model", "search")]
    moments = sorted(each.started for each in [*fitting, *(a.activity for a in attempts)])
    for place in grouped(splittings, lambda call: (call.place, call.test)):
        folds = {tuple(fit.test for fit in call.fits if fit) for call in place}
        if len(folds) < 2 or not used.isdisjoint(place):
            continue
        is_idle = bisect(moments, place[0].started) == bisect(moments, place[-1].started)
        if is_idle and tested.isdisjoint(id(rows) for each in folds for rows in each):
            yield f"any fits on the different splits that {place[0].name} made{at(place[0])}"


def missed_anywhere(
    log: Log, outside: Leftovers, attempts: list[Attempt], index: RowIndex
) -> list[str]:
    """Signs of fits that no run accounts for. The assertion does not pass over them."""
    missed = [f"{gap.name}{at(gap)}" for gap in list(log.gaps)]
    predicting = [step for step in outside.fits if step.predicted]
    for place in grouped(
        predicting, lambda step: (step.place, step.test, step.table and step.table.target)
    ):
        if _on_unlike_rows(place, index):
            missed.append(
                f"models that were fitted on different rows{at(place[0])}, and whose predictions "
                "no metric of scikit-learn's scored"
            )
    missed += filter(None, [_unscored_rivals(outside.batches, index)])
    missed += _unused_splits(log, outside.splittings, attempts)
    return list(dict.fromkeys(missed))
