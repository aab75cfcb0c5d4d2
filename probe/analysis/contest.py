"""A contest: the attempts that will become one run, sorted into candidates."""

from dataclasses import dataclass, field

from probe.analysis.codes import Problem
from probe.analysis.evaluations import Attempt
from probe.analysis.grouping import grouped
from probe.capture.log import Activity, Call, Step


@dataclass(eq=False)
class Contest:
    owner: Activity  # It gives the run its name and its place in the program.
    candidates: list[list[Attempt]]
    name: str = ""
    problem: Problem | None = None
    refit: Step | None = None
    inner: list["Contest"] = field(default_factory=list)  # For a search of searches.

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for candidate in self.candidates for attempt in candidate]

    def count_candidates(self) -> int:
        """Every point on a regularisation path counts, although one fit scores them all."""
        return sum(candidate[0].path_length for candidate in self.candidates)

    @property
    def is_search(self) -> bool:
        return isinstance(self.owner, Step)


def is_own_loop(call: Activity) -> bool:
    """A batch that a search dispatches itself, each of whose entries is a candidate."""
    return isinstance(call, Call) and call.kind in ("search", "foreign")


def by_candidate(attempts: list[Attempt]) -> list[list[Attempt]]:
    return grouped(attempts, lambda attempt: (attempt.rival, attempt.inner_number))
