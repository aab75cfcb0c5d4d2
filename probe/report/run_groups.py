"""Puts the runs of one loop together, and picks what to show when there is too much."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from probe.analysis.codes import Level, Verdict
from probe.analysis.runs import Run
from probe.analysis.scores import Best, best_candidate
from probe.report.model_names import model_names

# Up to this many runs from one line get a line each, unless they are the same in every way.
_FEW = 3


@dataclass(eq=False)
class RunGroup:
    """One line of the report: a run, or all the runs that one place in the program made."""

    runs: list[Run]
    parent: "RunGroup | None"
    level: Level | None  # Of the gravest finding about any of the runs.
    example: Run  # The one whose folds are drawn: the first with that finding.

    @cached_property
    def bests(self) -> dict[Run, Best]:
        return {run: best for run in self.runs if (best := best_candidate(run))}

    @property
    def is_faulty(self) -> bool:
        return self.level in (Level.ERROR, Level.WARNING)

    @property
    def urgency(self) -> tuple[int, int]:
        """Lowest for what most needs to be seen."""
        level = list(Level).index(self.level) if self.level and self.is_faulty else len(Level)
        unknown = self.example.verdict == Verdict.UNKNOWN
        return 0 if unknown else level, list(Verdict).index(self.example.verdict)


def _origin(run: Run) -> Hashable:
    splitter = run.splitter.family or run.splitter.text
    models = tuple(model_names(run))
    return run.title, run.verdict, models, splitter, run.owner.test_name, run.metric


def _outcome(run: Run) -> Hashable:
    best = best_candidate(run)
    return run.fingerprint, run.table.digest, run.owner.model_key, best and best.mean


def group_runs(runs: Sequence[Run], levels: Mapping[Run, Level]) -> list[RunGroup]:
    """In the order of the program, each group before those inside it."""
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
    """About `most` groups, in their order. An inner one brings the groups around it."""
    chosen: set[RunGroup] = set()
    for each in sorted(groups, key=lambda group: group.urgency):
        group: RunGroup | None = each if len(chosen) < most else None
        while group is not None:
            chosen.add(group)
            group = group.parent
    return [group for group in groups if group in chosen]
