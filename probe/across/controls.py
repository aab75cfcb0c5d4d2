"""Says whether a result changed between environments, and what is to blame.

A difference may be chance, and each release comes with its own NumPy. So nothing is blamed without
a control, which is one more run: of the same environment, to rule out chance, or of one release
with the other's NumPy.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from packaging.requirements import Requirement

from probe.across.result_parts import ENDING, TOLERANCE, PartKind, ResultPart, differing
from probe.across.trials import Trial
from probe.environments.releases import full_version, is_exact
from probe.environments.selection import Choice

SKLEARN, NUMPY, INSEPARABLE = "scikit-learn", "NumPy", "could not separate"

RunControl = Callable[[Choice], Trial]
_Blame = tuple[str | None, str]


@dataclass(frozen=True)
class ResultChange:
    """A difference between two neighbouring trials, and its cause."""

    before: Trial
    after: Trial
    parts: list[ResultPart]
    """The parts that changed. Parts with another cause make a change of their own."""
    cause: str | None
    """None if no control showed that the result repeats, so that it may differ by chance."""
    grounds: str  # A sentence on what the controls showed.

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(part.run for part in self.parts if part.run))


@dataclass
class Comparison:
    """Compares trials, and remembers which parts of the result have failed to repeat."""

    tolerance: float = TOLERANCE
    compared: list[Trial] = field(default_factory=list)
    unrepeatable: dict[ResultPart, str] = field(default_factory=dict)
    """Each with the label of the environment in which a second run gave something else."""
    changes: list[ResultChange] = field(default_factory=list)

    def differing(self, first: Trial, second: Trial) -> list[ResultPart]:
        return [p for p in differing(first, second, self.tolerance) if p not in self.unrepeatable]

    def note_repeat(self, trial: Trial, again: Trial) -> None:
        """Whatever differs between two runs in one environment is left out of later comparisons."""
        for part in () if again.problem else self.differing(trial, again):
            self.unrepeatable.setdefault(part, trial.label)
            if part.kind is PartKind.FOLDS:  # On other folds, scores can agree only by chance.
                self.unrepeatable.setdefault(ResultPart(PartKind.SCORES, part.run), trial.label)


def compare(
    trials: Sequence[Trial], run_control: RunControl | None, comparison: Comparison | None = None
) -> Comparison:
    """Compare each usable trial with the one before. Controls run only where results differ."""
    comparison = comparison or Comparison()
    comparison.compared = [trial for trial in trials if not trial.problem]
    pairs = list(itertools.pairwise(comparison.compared))
    if run_control is None:
        for pair in pairs:
            if parts := comparison.differing(*pair):
                comparison.changes.append(
                    ResultChange(*pair, parts, None, "Controls were turned off.")
                )
        return comparison

    control = functools.cache(run_control)
    for pair in pairs:
        for trial in pair:
            if comparison.differing(*pair):
                comparison.note_repeat(trial, control(trial.choice))
    differ = functools.cache(lambda first, second: set(comparison.differing(first, second)))
    for before, after in pairs:
        parts_by_blame: dict[_Blame, list[ResultPart]] = {}
        for part in comparison.differing(before, after):
            blame = _blame(part, before, after, control, differ)
            parts_by_blame.setdefault(blame, []).append(part)
        for blame, parts in parts_by_blame.items():
            comparison.changes.append(ResultChange(before, after, parts, *blame))
    return comparison


def _blame(
    part: ResultPart,
    before: Trial,
    after: Trial,
    control: RunControl,
    differ: Callable[[Trial, Trial], set[ResultPart]],
) -> _Blame:
    """The cause of one part's change, and the grounds for saying so."""
    for trial in (before, after):
        again = control(trial.choice)
        if _cannot_show(part, again, trial) or again.ending != trial.ending:
            return None, f"On a second run in {trial.label}, {again.gap or 'it finished'}."
    numpy = before.versions.get("numpy")
    if numpy and numpy == after.versions.get("numpy"):
        return _with_same_numpy(before, after, f"Both have NumPy {numpy}.")

    failures = []
    for side, other, choice in _crossings(before, after, control):
        crossed = control(choice)
        if _cannot_show(part, crossed, side) or crossed.ending not in (side.ending, other.ending):
            failures.append(f"{choice.label} {'did not install' if crossed.error else 'failed'}")
        elif part not in differ(crossed, other):
            grounds = f"{choice.label} gives the result of {other.label}."
            return NUMPY, grounds + _python_caveat(crossed, side)
        elif part not in differ(crossed, side):
            grounds = f"{choice.label} still gives the result of {side.label}."
            return _with_same_numpy(other, crossed, grounds)
        else:
            return INSEPARABLE, f"{choice.label} gives the result of neither, so both may matter."
    reason = ", and ".join(failures) or "neither scikit-learn is a published release"
    return INSEPARABLE, f"NumPy differs too. There is no control: {reason}."


def _cannot_show(part: ResultPart, control: Trial, original: Trial) -> bool:
    """Whether the control has no evidence on this part, which must not pass for "unchanged"."""
    if control.problem or part.run in control.unknown_runs:
        return True
    return part != ENDING and control.ending != original.ending


def _with_same_numpy(first: Trial, second: Trial, grounds: str) -> tuple[str, str]:
    """The blame for a difference between two trials that had the same NumPy."""
    sklearn = first.versions.get("sklearn")
    if sklearn == second.versions.get("sklearn"):
        return INSEPARABLE, f"{grounds} Both have scikit-learn {sklearn}: something else differs."
    return SKLEARN, grounds + _python_caveat(first, second)


def _python_caveat(*trials: Trial) -> str:
    first, second = (".".join(trial.versions["python"].split(".")[:2]) for trial in trials)
    return "" if first == second else f" Python was not held fixed ({first} and {second})."


def _crossings(
    before: Trial, after: Trial, control: RunControl
) -> Iterator[tuple[Trial, Trial, Choice]]:
    """The environments that pair one side's release with the other side's NumPy.

    The newer release comes first, since it is likelier to work with the other's NumPy.
    """
    for side, other in ((after, before), (before, after)):
        release = full_version(side.versions.get("sklearn", ""))
        # A program can fail before it imports NumPy, but a control always imports it.
        numpy = control(other.choice).versions["numpy"]
        if is_exact(release):
            kept = (p for p in side.choice.extra_packages if Requirement(p).name.lower() != "numpy")
            label = f"{release} with NumPy {numpy}"
            yield side, other, Choice(label, release, (*kept, f"numpy=={numpy}"))
