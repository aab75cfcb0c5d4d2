"""Finds the neighbouring environments between which a program's result changes."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from probe.across.controls import Comparison, RunControl, compare
from probe.across.trials import Trial
from probe.environments.selection import Choice


@dataclass(frozen=True)
class Survey:
    """The environments that were run, and the changes that were found between them."""

    choices: Sequence[Choice]
    trials: list[Trial]
    """Of the environments that were run, oldest first."""
    comparison: Comparison
    repeated: Sequence[Trial] = ()
    """The oldest and the newest, if they agreed and so were run again to rule out chance."""

    @property
    def skipped(self) -> int:
        return len(self.choices) - len(self.trials)

    @property
    def outcome(self) -> Literal["changed", "differs", "not repeatable", "same", "unknown"]:
        """`differs` is a difference that no control confirmed, so it may be chance."""
        changes, compared = self.comparison.changes, self.comparison.compared
        if changes:
            return "changed" if any(change.cause for change in changes) else "differs"
        if self.comparison.unrepeatable:
            return "not repeatable"
        has_evidence = len(compared) > 1 and all(trial.shows_a_result for trial in compared)
        return "same" if has_evidence else "unknown"


def survey(
    choices: Sequence[Choice],
    run: Callable[[Choice], Trial],
    run_control: RunControl,
    *,
    tolerance: float,
    every: bool = False,
) -> Survey:
    """Runs the oldest and the newest, and bisects wherever two results differ.

    Releases between two equal results are skipped, unless `every` is set.
    """
    trials: dict[Choice, Trial] = {}
    control, comparison = functools.cache(run_control), Comparison(tolerance)

    def trial_of(choice: Choice) -> Trial:
        if choice not in trials:
            trials[choice] = run(choice)
        return trials[choice]

    def first_usable(candidates: Sequence[Choice]) -> Choice | None:
        return next((choice for choice in candidates if not trial_of(choice).problem), None)

    def narrow(low: Choice, high: Choice) -> None:
        if comparison.differing(trials[low], trials[high]):
            between = ordered[ordered.index(low) + 1 : ordered.index(high)]
            nearest = sorted(between, key=lambda c: abs(between.index(c) - len(between) // 2))
            if middle := first_usable(nearest):
                # A third result suggests chance. Check that now, or an unseeded program would be
                # run on every release.
                if all(comparison.differing(trials[middle], trials[end]) for end in (low, high)):
                    comparison.note_repeat(trials[middle], control(middle))
                narrow(low, middle)
                narrow(middle, high)

    # Only running an environment of the user's own tells which release it has.
    ordered = sorted(choices, key=lambda c: (Trial(c) if c.release else trial_of(c)).age)
    for choice in ordered if every else ():
        trial_of(choice)
    newest = first_usable(ordered[::-1])
    oldest = first_usable(ordered)
    if oldest and newest:
        narrow(oldest, newest)
    ran = [trials[choice] for choice in ordered if choice in trials]
    compare(ran, control, comparison)
    return Survey(ordered, ran, comparison, _repeat_agreeing_ends(comparison, control))


def _repeat_agreeing_ends(comparison: Comparison, control: RunControl) -> list[Trial]:
    """A program that does not repeat itself can give the same result twice by chance."""
    if comparison.changes or len(comparison.compared) < 2:
        return []
    repeated = []
    for end in (comparison.compared[0], comparison.compared[-1]):
        if comparison.unrepeatable:
            break
        again = control(end.choice)
        comparison.note_repeat(end, again)
        if not again.problem and not again.unknown_runs:
            repeated.append(end)
    return repeated
