"""What every check is given, and what it yields."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from probe.analysis.codes import FindingCode, Level
from probe.analysis.labels import LabelIndex
from probe.analysis.rows import RowIndex
from probe.analysis.runs import Fit, Run
from probe.capture.log import Array, Log, Scoring, Step


@dataclass(frozen=True)
class Scene:
    log: Log
    runs: Sequence[Run]
    steps: dict[str, Step]
    index: RowIndex
    labels: LabelIndex

    @cached_property
    def scorings(self) -> dict[str, list[Scoring]]:
        """By the step that fitted their model."""
        found = defaultdict(list)
        for scoring in list(self.log.scorings):
            found[scoring.fitted].append(scoring)
        return dict(found)

    @cached_property
    def predicting_loops(self) -> dict[tuple[str, int], dict[str, list[Step]]]:
        """The models that predicted, by their kind and the number of rows, then by their place."""
        found: dict[tuple[str, int], dict[str, list[Step]]] = defaultdict(lambda: defaultdict(list))
        for step in self.steps.values():
            if step.predicted:
                found[step.model_kind, step.predicted.rows][step.place].append(step)
        return dict(found)


@dataclass(frozen=True)
class Measured:
    """A score as the program got it, and with the leaking steps fitted on training rows alone."""

    reported: float
    without_leak: float
    together_with: tuple[str, ...] = ()  # The lines of other leaks that were removed as well.


@dataclass(frozen=True, eq=False)
class Finding:
    code: FindingCode
    level: Level
    message: str
    fix: str
    run: Run
    step: Step | None = None  # The step that learned from the wrong rows, for a leak.
    rows: Array | None = None  # The rows at fault, counted in the run's own data.
    fix_code: str = ""  # The fix as Python, to be adapted to the program's own names.
    scored_at: str | None = None  # For a leak, the line that scored.
    detail: str = ""  # The message without the run's title in front.
    other_runs: tuple[Run, ...] = ()  # Further runs that have the same fault.
    measured: Measured | None = None
    not_measured: str = ""  # With `--measure`, why a leak has no measurement.
    can_be_measured: bool = False

    @property
    def location(self) -> str | None:
        """The line to change."""
        return (self.step.location if self.step else self.scored_at) or self.run.location


def in_fold(fit: Fit) -> str:
    if len(fit.run.distinct_fits) == 1 and fit.run.kind in ("holdout", "by hand"):
        return "in the split"
    return f"in fold {fit.fold}" + (f" of candidate {fit.candidate}" if fit.candidate else "")
