"""Decides which attempts make up each run, by walking from the innermost steps outward."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from probe.analysis import accounting
from probe.analysis.candidates import note_samplers
from probe.analysis.contest import Contest, by_candidate, is_own_loop
from probe.analysis.evaluations import Attempt, HandEvaluations, batch_attempts
from probe.analysis.grouping import grouped
from probe.analysis.rival_searches import searches_as_rivals
from probe.analysis.rivals import Rivalry, count_rivals
from probe.analysis.rows import Part, RowIndex
from probe.capture.log import Activity, Call, Log, Step


@dataclass
class _Pending:
    """What happened directly inside one step, or was handed up by the steps inside it."""

    attempts: list[Attempt] = field(default_factory=list)
    searches: list[Contest] = field(default_factory=list)
    leftovers: accounting.Leftovers = field(default_factory=accounting.Leftovers)


def _each_alone(attempts: list[Attempt]) -> list[list[Attempt]]:
    return [[attempt] for attempt in attempts]


def _holdout_of(attempt: Attempt) -> Call | None:
    splitting = attempt.splitting
    return (
        splitting
        if attempt.follows_splitting and splitting and splitting.kind == "holdout"
        else None
    )


class Contests:
    """All the contests of a log, in `found`."""

    def __init__(self, log: Log, index: RowIndex) -> None:
        self.steps = {step.id: step for step in list(log.steps)}
        self.found: list[Contest] = []
        self.missed: list[str] = []  # Why the recording as a whole may lack fits.
        self.merged: dict[str, str] = {}  # Steps that are shown as the one around them.
        self._calls, self._index = list(log.calls), index
        self._hand = HandEvaluations(log, self.steps, index)
        self._pending: dict[str | None, _Pending] = defaultdict(_Pending)
        self._on_holdout: dict[Call, list[Attempt]] = defaultdict(list)
        self.attempts = self._collect(log)
        holdouts = [call for call in self._calls if call.kind == "holdout" and call.table]
        parts = [Part(c.table, fit.train) for c in holdouts for fit in c.fits if fit and c.table]
        self._rivalry = Rivalry(index, self.attempts, parts)
        searches = {step.id for step in self.steps.values() if step.role == "search"}
        self._rivalry.candidates.join_tuned_models(self.attempts, searches)
        for step in sorted(self.steps.values(), key=self._depth, reverse=True):
            if (
                step.id in self._pending
                or step.role == "search"
                or step.closed_form
                or step.reported_candidates > 1
            ):
                self._settle(step, self._pending[step.id])
        self._settle_outside_searches(self._pending[None])
        self._add_holdouts(holdouts)
        self.missed = accounting.missed_anywhere(
            log, self._pending[None].leftovers, self.attempts, index
        )
        self.missed += dict.fromkeys(self._rivalry.doubts)

    def _depth(self, step: Step) -> int:
        seen = {step.id}  # Only a damaged file has a circle.
        while (outer := self.steps.get(step.parent or "")) and outer.id not in seen:
            step = outer
            seen.add(step.id)
        return len(seen)

    def _around(self, activity: Activity) -> _Pending:
        return self._pending[activity.parent if activity.parent in self.steps else None]

    def _collect(self, log: Log) -> list[Attempt]:
        """Files everything that happened under the step around it, and returns the attempts."""
        attempts = list(self._hand.attempts())
        for call in self._calls:
            if call.kind in ("holdout", "splitting"):
                self._around(call).leftovers.splittings.append(call)
            elif call.kind == "curve" or call.name == "validation_curve" or not call.params:
                self.found.append(Contest(call, _each_alone(batch_attempts(call))))
            else:
                attempts += batch_attempts(call)
        for step in self.steps.values():
            if step.role in ("model", "search") and not self._hand.is_scored(step):
                watched = self._hand.watched(step)
                if watched:
                    attempts.append(watched)
                elif not step.failure and step.role == "model":
                    self._around(step).leftovers.fits.append(step)
        for gap in list(log.gaps):
            self._around(gap).leftovers.gaps.append(gap)
        attempts.sort(key=lambda attempt: attempt.activity.started)
        for attempt in attempts:
            note_samplers(attempt, self.steps)
            self._around(attempt.activity).attempts.append(attempt)
        return attempts

    def _settle(self, step: Step, inside: _Pending) -> None:
        """Makes contests of what happened inside a step, and hands the rest to the outer one."""
        inside.attempts.sort(key=lambda attempt: attempt.activity.started)
        inside.searches.sort(key=lambda contest: contest.owner.started)
        declared = step.role == "search" or step.has_cv
        loose: list[Attempt]
        if declared and step.settled is None and not inside.attempts and len(inside.searches) == 1:
            # Such as `RidgeCV` or `OptunaSearchCV`, which hand their work to another search.
            contest = inside.searches[0]
            self.merged[contest.owner.id], contest.owner = step.id, step
            contests, loose = [contest], []
        else:
            candidates, loose = self._candidates_of(step, inside)
            contests = [Contest(step, each) for each in candidates]
            contests += searches_as_rivals(inside.searches, step, self._rivalry)
            self.found += contests
        if not contests:
            contests, loose = self._without_rivals(step, inside, loose)
        for contest in contests:
            accounting.account_for(contest, step, inside.attempts, inside.leftovers, self._index)
        self._hand_up(step, inside, contests, loose)

    def _candidates_of(
        self, step: Step, inside: _Pending
    ) -> tuple[list[list[list[Attempt]]], list[Attempt]]:
        """The candidates of each contest that the step holds, and the attempts that are left."""
        chosen: list[list[list[Attempt]]]
        scored = [each for each in inside.attempts if each.is_scored]
        if step.settled is not None:
            shown = [each for each in inside.attempts if each.activity.id in step.settled]
            chosen = [grouped(shown, lambda a: a if a.activity.trial is None else a.activity.trial)]
        elif own := [each for each in inside.attempts if is_own_loop(each.activity)]:
            tried = {attempt.settings for attempt in own}
            beside = [a for a in scored if not is_own_loop(a.activity) and a.settings not in tried]
            chosen = [_each_alone(own) + by_candidate(beside)]
        elif step.completed_trials is not None:
            in_trials = [each for each in scored if each.activity.trial is not None]
            in_trials.sort(key=lambda attempt: attempt.activity.trial or 0)
            chosen = [grouped(in_trials, lambda attempt: attempt.activity.trial)]
        else:
            groups = self._rivalry.groups(scored, in_search=True)
            chosen = [by_candidate(group) for group in groups if count_rivals(group) > 1]
        taken = {attempt for contest in chosen for each in contest for attempt in each}
        return list(filter(None, chosen)), [a for a in inside.attempts if a not in taken]

    def _without_rivals(
        self, step: Step, inside: _Pending, loose: list[Attempt]
    ) -> tuple[list[Contest], list[Attempt]]:
        """A step that compared nothing is a run only if it is meant to cross-validate."""
        meant = step.role == "search" or step.reported_candidates > 1
        contests = []
        if step.settled is None and (meant or step.has_cv) and loose:
            contests = [Contest(step, [group]) for group in self._single_runs(loose)]
            loose = []
        elif own_folds := [call for call in inside.leftovers.splittings if call.by_library]:
            # Such as `TargetEncoder`, whose folds reach no estimator.
            contests = [Contest(step, _each_alone(batch_attempts(own_folds[-1])))]
        elif meant or (step.closed_form and not step.within and not step.parent):
            contests = [Contest(step, [])]
        self.found += contests
        return contests, loose

    def _hand_up(
        self, step: Step, inside: _Pending, contests: list[Contest], loose: list[Attempt]
    ) -> None:
        """Passes attempts that found no rival in this step to the step around it.

        A home-made search may score each candidate in a `fit` of its own, so the rivals only
        meet one level further out.
        """
        outer, is_scored = self._around(step), self._hand.is_scored(step)
        # Folds inside a transformer, or inside a model that is itself scored, rank no rivals.
        private = step.role in ("transformer", "sampler") or is_scored or step.settled is not None
        if private or contests:
            self._add_loose(loose, loops=False)
        else:
            outer.attempts += loose
            outer.searches += inside.searches
            outer.leftovers.take_over(inside.leftovers, with_fits=step.role == "other")
        if step.role not in ("transformer", "sampler") and not (is_scored and step.parent):
            outer.searches += [each for each in contests if each.count_candidates() != 1]

    def _single_runs(self, attempts: list[Attempt]) -> list[list[Attempt]]:
        """Each batch is a run of its own. Evaluations by hand at one place are the folds of one."""
        runs = _each_alone([attempt for attempt in attempts if not attempt.is_by_hand])
        by_hand = [attempt for attempt in attempts if attempt.is_by_hand]
        for place in grouped(by_hand, _place_of):
            runs += self._rivalry.groups(place, in_search=False)
        return runs

    def _add_loose(self, attempts: list[Attempt], *, loops: bool) -> None:
        """Make runs of attempts that belong to no search."""
        groups, rest = [], attempts
        if loops:
            scored = [each for each in attempts if each.is_scored]
            places = grouped(scored, _place_of)
            found = (g for place in places for g in self._rivalry.groups(place, in_search=False))
            groups = [group for group in found if count_rivals(group) > 1]
            taken = {attempt for group in groups for attempt in group}
            rest = [attempt for attempt in attempts if attempt not in taken]
        for group in groups + self._single_runs(rest):
            candidates = by_candidate(group)
            holdouts = {tuple(map(_holdout_of, candidate)) for candidate in candidates}
            if len(holdouts) == 1 and None not in next(iter(holdouts)):
                for attempt in group:  # Every candidate got each of these splits.
                    self._on_holdout[attempt.splitting].append(attempt)  # type: ignore[index]
            else:
                self.found.append(Contest(group[0].activity, candidates, _name_of(group)))

    def _settle_outside_searches(self, pending: _Pending) -> None:
        pending.attempts.sort(key=lambda attempt: attempt.activity.started)
        pending.searches.sort(key=lambda contest: contest.owner.started)
        # A search that began before the recording did has only its batches to show.
        own = [each for each in pending.attempts if is_own_loop(each.activity)]
        for batch in grouped(own, lambda attempt: attempt.activity):
            self.found.append(Contest(batch[0].activity, _each_alone(batch)))
        self._add_loose([a for a in pending.attempts if not is_own_loop(a.activity)], loops=True)
        self.found += searches_as_rivals(pending.searches, None, self._rivalry)
        pending.leftovers.batches += [each for each in pending.attempts if not each.is_scored]

    def _add_holdouts(self, holdouts: list[Call]) -> None:
        """A `train_test_split` is a run, unless a search or a loop has made it one of its folds."""
        absorbed = {attempt.splitting for contest in self.found for attempt in contest.attempts}
        for call in holdouts:
            if call in self._on_holdout:
                attempts = sorted(self._on_holdout[call], key=lambda each: each.activity.started)
                self.found.append(Contest(call, by_candidate(attempts)))
            elif call not in absorbed and not call.within:
                self.found.append(Contest(call, _each_alone(batch_attempts(call))))


def _place_of(attempt: Attempt) -> Hashable:
    activity = attempt.activity
    return activity.place, activity.within, activity.test, attempt.on_training_rows


def _name_of(group: list[Attempt]) -> str:
    first = group[0]
    if not first.is_by_hand:
        return first.activity.name
    if function := getattr(first.activity, "function", ""):
        return str(function)
    return "hand-written loop" if len(group) > 1 else f"{first.model.model_name} scored by hand"
