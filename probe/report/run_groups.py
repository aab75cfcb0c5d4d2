"""Gathers runs into the lines of the report, so that a loop of a thousand runs takes one line."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from probe.analysis.codes import Level, Verdict
from probe.analysis.runs import Run
from probe.analysis.scores import Best, best_candidate
from probe.report.model_names import model_names

# A function that is called two or three times is usually a comparison, so each of its runs gets a
# line. More runs from one place are a loop, and share one.
_FEW = 3


@dataclass(eq=False)
class RunGroup:
    """One line of the report: a run, or all the runs that one place in the program made."""

    runs: list[Run]
    parent: "RunGroup | None"
    level: Level | None  # Of the gravest finding about any of the runs.
    example: Run  # The run whose folds are drawn: the first that has a finding of that level.

    @cached_property
    def bests(self) -> dict[Run, Best]:
        return {run: best for run in self.runs if (best := best_candidate(run))}

    @property
    def is_faulty(self) -> bool:
        return self.level in (Level.ERROR, Level.WARNING)

    @property
    def urgency(self) -> tuple[int, int]:
        """A sort key that puts errors and unknown verdicts first, and then warnings."""
        level = list(Level).index(self.level) if self.level and self.is_faulty else len(Level)
        unknown = self.example.verdict == Verdict.UNKNOWN
        return 0 if unknown else level, list(Verdict).index(self.example.verdict)


def _origin(run: Run) -> Hashable:
    """Runs that agree in this come from one loop, and their scores can be compared."""
    splitter = run.splitter.family or run.splitter.text
    models = tuple(model_names(run))
    return run.title, run.verdict, models, splitter, run.owner.test_name, run.metric


def _outcome(run: Run) -> Hashable:
    """Runs that agree in this are repeats, which separate lines would not tell apart."""
    best = best_candidate(run)
    return run.fingerprint, run.table.digest, run.owner.model_key, best and best.mean


def group_runs(runs: Sequence[Run], levels: Mapping[Run, Level]) -> list[RunGroup]:
    """The groups in the order of the program, each before the groups of its inner runs."""
    children = defaultdict(list)
    for run in runs:
        children[run.parent].append(run)
    ranks: dict[Level | None, int] = {level: rank for rank, level in enumerate([*Level, None])}

    def groups_in(parent: RunGroup | None) -> Iterator[RunGroup]:
        alike = defaultdict(list)
        for outer in parent.runs if parent else [None]:
            for run in children[outer]:
                alike[_origin(run)].append(run)
        for members in alike.values():
            apart = not parent and len(members) <= _FEW and len(set(map(_outcome, members))) > 1
            for own in [[run] for run in members] if apart else [members]:
                example = min(own, key=lambda run: ranks[levels.get(run)])
                group = RunGroup(own, parent, levels.get(example), example)
                yield group
                yield from groups_in(group)

    return list(groups_in(None))


def most_urgent(groups: Sequence[RunGroup], most: int) -> list[RunGroup]:
    """The `most` groups that most need to be seen, in the order of the program.

    An inner group brings the groups around it along, so there can be a few more.
    """
    chosen: set[RunGroup] = set()
    for each in sorted(groups, key=lambda group: group.urgency):
        group: RunGroup | None = each if len(chosen) < most else None
        while group is not None:
            chosen.add(group)
            group = group.parent
    return [group for group in groups if group in chosen]
