"""Says whether folds changed between environments, and blames nothing without a control."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from packaging.requirements import Requirement

from probe.across.trials import Trial
from probe.environments.releases import full_version, is_exact
from probe.environments.selection import Choice

SKLEARN, NUMPY, INSEPARABLE = "scikit-learn", "NumPy", "could not separate"

RunControl = Callable[[Choice], Trial]


@dataclass(frozen=True)
class Change:
    before: Trial
    after: Trial
    titles: list[str]
    """The runs whose folds changed, all for this cause."""
    cause: str | None
    """None if no control showed that the folds repeat, so that they may differ by chance."""
    grounds: str


@dataclass
class Comparison:
    compared: list[Trial]
    unrepeatable: set[str] = field(default_factory=set)
    """The titles of runs that gave other folds the second time in one environment."""
    changes: list[Change] = field(default_factory=list)

    def differing(self, first: Trial, second: Trial) -> list[str]:
        ours, theirs = first.folds(self.unrepeatable), second.folds(self.unrepeatable)
        return [title for title in ours | theirs if ours.get(title) != theirs.get(title)]


def compare(trials: Sequence[Trial], run_control: RunControl | None) -> Comparison:
    """Compare each complete trial with the one before. Controls run only where folds differ."""
    comparison = Comparison([trial for trial in trials if not trial.problem])
    pairs = list(itertools.pairwise(comparison.compared))
    if run_control is None:
        for pair in pairs:
            if titles := comparison.differing(*pair):
                comparison.changes.append(Change(*pair, titles, None, "Controls were turned off."))
        return comparison

    control = functools.cache(run_control)
    for pair in pairs:
        for trial in pair:
            if comparison.differing(*pair) and not control(trial.choice).problem:
                comparison.unrepeatable.update(comparison.differing(trial, control(trial.choice)))
    for before, after in pairs:
        titles_by_reason: dict[tuple[str | None, str], list[str]] = {}
        for title in comparison.differing(before, after):
            titles_by_reason.setdefault(_blame(title, before, after, control), []).append(title)
        for reason, titles in titles_by_reason.items():
            comparison.changes.append(Change(before, after, titles, *reason))
    return comparison


def _blame(title: str, before: Trial, after: Trial, control: RunControl) -> tuple[str | None, str]:
    for trial in (before, after):
        if problem := control(trial.choice).problem:
            return None, f"On a second run in {trial.choice.label}, {problem}."
    numpy = before.versions["numpy"]
    if numpy == after.versions["numpy"]:
        return _with_same_numpy(before, after, f"Both have NumPy {numpy}.")

    failures = []
    for side, other, choice in _crossings(before, after):
        crossed = control(choice)
        if crossed.problem:
            failures.append(f"{choice.label} {'did not install' if crossed.error else 'failed'}")
            continue
        folds = crossed.folds().get(title)
        if folds == other.folds().get(title):
            grounds = f"{choice.label} gives the folds of {other.choice.label}."
            return NUMPY, grounds + _python_caveat(crossed, side)
        if folds == side.folds().get(title):
            grounds = f"{choice.label} still gives the folds of {side.choice.label}."
            return _with_same_numpy(other, crossed, grounds)
        return INSEPARABLE, f"{choice.label} gives the folds of neither, so both may matter."
    reason = ", and ".join(failures) or "neither scikit-learn is a published release"
    return INSEPARABLE, f"NumPy differs too. There is no control: {reason}."


def _with_same_numpy(first: Trial, second: Trial, grounds: str) -> tuple[str, str]:
    sklearn = first.versions["sklearn"]
    if sklearn == second.versions["sklearn"]:
        return INSEPARABLE, f"{grounds} Both have scikit-learn {sklearn}: something else differs."
    return SKLEARN, grounds + _python_caveat(first, second)


def _python_caveat(*trials: Trial) -> str:
    first, second = (".".join(trial.versions["python"].split(".")[:2]) for trial in trials)
    return "" if first == second else f" Python was not held fixed ({first} and {second})."


def _crossings(before: Trial, after: Trial) -> Iterator[tuple[Trial, Trial, Choice]]:
    """Each side's release with the other's NumPy. The newer is likelier to accept it."""
    for side, other in ((after, before), (before, after)):
        release, numpy = full_version(side.versions["sklearn"]), other.versions["numpy"]
        if is_exact(release):
            kept = (p for p in side.choice.extra_packages if Requirement(p).name.lower() != "numpy")
            label = f"{release} with NumPy {numpy}"
            yield side, other, Choice(label, release, (*kept, f"numpy=={numpy}"))
