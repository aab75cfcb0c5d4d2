"""Tests suspects by experiment.

One release, the *host*, runs the program with a suspect's code from the other, the *donor*. If the
host then gives the donor's result, that code is enough to cause the change.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from probe.across.controls import Comparison, ResultChange
from probe.across.result_parts import ENDING
from probe.across.trials import FINISHED, Trial
from probe.across.why.changed_code import defaults_of
from probe.across.why.grafts import can_graft, grafted
from probe.across.why.suspects import Suspect
from probe.environments.selection import Choice

RunEdited = Callable[[Choice, Mapping[str, str]], Trial]


class Effect(str, Enum):
    """What an experiment showed, from the most damning to the least.

    A suspect that was not tried ranks with `FAILED`, since neither says anything about it.
    """

    REPRODUCES = "reproduces"  # It gave the result of the release that lent the code.
    MOVES = "moves"  # It gave the result of neither.
    FAILED = "failed"  # The lent code did not run there.
    NONE = "none"  # It still gave the host's own result.


class Experiment(NamedTuple):
    suspects: Sequence[Suspect]
    host: Trial
    donor: Trial
    effect: Effect


def run_experiments(
    change: ResultChange,
    suspects: Sequence[Suspect],
    comparison: Comparison,
    run: RunEdited,
    most: int,
) -> tuple[list[Experiment], bool]:
    """Tries the likeliest suspects in turn, until one reproduces the change or `most` have run.

    Also says whether that limit left something untried.
    """
    done: list[Experiment] = []

    def attempt(tried: Sequence[Suspect], into_newer: bool) -> Effect:
        host, donor = (change.after, change.before) if into_newer else (change.before, change.after)
        trial = run(host.choice, grafted(tried, into_newer=into_newer))
        done.append(Experiment(tried, host, donor, _effect(trial, host, donor, change, comparison)))
        return done[-1].effect

    for suspect in filter(can_graft, suspects):
        for into_newer in _directions(suspect, change):
            if len(done) >= most:
                return done, True
            effect = attempt([suspect], into_newer)
            if effect is Effect.MOVES:
                # Several changes may share the work, as when two defaults changed at once.
                moved = [e for e in done if e.effect is Effect.MOVES and e.host is done[-1].host]
                together = [e.suspects[0] for e in moved if len(e.suspects) == 1]
                if len(together) > 1:
                    if len(done) >= most:
                        return done, True
                    effect = attempt(together, into_newer)
            if effect is Effect.REPRODUCES:
                return done, False
            # Old code in the new release may do nothing unless it also gets an old setting. So the
            # first suspect is tried the other way round too. The rest are not worth a run.
            if effect is Effect.MOVES or (effect is Effect.NONE and suspect is not suspects[0]):
                break
    return done, False


def _directions(suspect: Suspect, change: ResultChange) -> list[bool]:
    """The values of `into_newer` that are worth trying, best first."""
    default = suspect.old and suspect.parameter and defaults_of(suspect.old.node)[suspect.parameter]
    if default and ast.unparse(default) == "'warn'":
        return [False]  # The newer release no longer knows what this placeholder stood for.
    if ENDING in change.parts:
        # Lent code can break a program for any reason, so breaking the side that works would prove
        # nothing. Only mending the side that fails does.
        return [change.after.ending != FINISHED]
    return [True, False]


def _effect(
    trial: Trial, host: Trial, donor: Trial, change: ResultChange, comparison: Comparison
) -> Effect:
    if trial.problem or trial.ending not in (host.ending, donor.ending):
        return Effect.FAILED
    raised_in = {each.failure.raised_in for each in (trial, host) if each.failure}
    if trial.ending == host.ending and len(raised_in) > 1:
        return Effect.FAILED  # It fails at the same line for a new reason.
    if set(trial.unknown_runs) & set(change.titles) or _lost_fits(trial, host, donor):
        return Effect.FAILED
    if set(change.parts).isdisjoint(comparison.differing(trial, donor)):
        return Effect.REPRODUCES
    if set(change.parts).isdisjoint(comparison.differing(trial, host)):
        return Effect.NONE
    return Effect.MOVES


def _lost_fits(trial: Trial, *originals: Trial) -> bool:
    """Whether more fits failed with the lent code than without it.

    A search swallows such errors, so broken code would otherwise pass for code that moves the
    result.
    """

    def lost(each: Trial) -> int:
        fits = (fit for runs in each.runs.values() for run in runs for fit in run.fits)
        return sum(fit.failed or fit.score is None or fit.score != fit.score for fit in fits)

    return lost(trial) > max(map(lost, originals))


def reordered(suspects: Sequence[Suspect], experiments: Sequence[Experiment]) -> list[Suspect]:
    """Sorts the suspects by what the experiments showed. Ties keep the order of the ranking."""
    order = list(Effect)

    def place(suspect: Suspect) -> int:
        effects = [e.effect for e in experiments if suspect in e.suspects]
        shown = [order.index(effect) for effect in effects if effect is not Effect.FAILED]
        return min(shown, default=order.index(Effect.FAILED))

    return sorted(suspects, key=place)
