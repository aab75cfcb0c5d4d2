"""Finds searches that compete with each other, as in a loop with one `GridSearchCV` for each model.

Each may give its own candidates the same splits, while the searches differ among themselves.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from probe.analysis.codes import Problem, Reason
from probe.analysis.contest import Contest, by_candidate
from probe.analysis.evaluations import Attempt
from probe.analysis.grouping import grouped
from probe.analysis.rivals import Rivalry, count_rivals
from probe.capture.log import Activity, Step


def _as_loop(first: Activity) -> Activity:
    names = ("location", "place", "parent", "within", "test", "started")
    fields = {name: getattr(first, name) for name in names}
    return Activity(name=f"loop over {first.name}", problem=None, **fields)


def _stand_ins(searches: list[Contest], around: Step | None) -> dict[Attempt, Contest]:
    """A copy of each attempt, whose `settings` name its whole search, mapped to that search."""
    origin: dict[Attempt, Contest] = {}
    names: dict[Hashable, Hashable] = {}
    for search in searches:
        # Two searches are the same one again if their settings, or their candidates, are equal.
        tried = frozenset(attempt.rival for attempt in search.attempts)
        settings: Hashable = search.owner.model_key or tried
        # The fits of a regularisation path have no estimator, so their settings say nothing.
        if all(attempt.model.model_name for attempt in search.attempts):
            settings = names.setdefault(tried, settings)
        if around and around.completed_trials is not None:
            settings = search.owner.trial
        for number, candidate in enumerate(search.candidates):
            for attempt in candidate:
                if not attempt.splitter.subsampled:  # Halving picks rows for each round.
                    copy = replace(attempt, settings=settings, columns="", inner_number=number)
                    origin[copy] = search
    return origin


def searches_as_rivals(
    searches: list[Contest], around: Step | None, rivalry: Rivalry
) -> Iterator[Contest]:
    """`around` is the step that ran the searches, or None if the program did so itself."""
    if around is None and any(isinstance(s.owner, Step) and s.owner.settled for s in searches):
        return  # A recording of format 1 does not say which searches were in one loop.
    origin = _stand_ins(searches, around)

    def loop_of(attempt: Attempt) -> Hashable:
        search = origin[attempt].owner
        return around or (search.place, search.within, attempt.activity.test)

    for loop in grouped(origin, loop_of):
        groups = rivalry.groups(loop, in_search=False) if count_rivals(loop) > 1 else []
        for group in (group for group in groups if count_rivals(group) > 1):
            inner = list(dict.fromkeys(origin[attempt] for attempt in group))
            contest = Contest(around or _as_loop(inner[0].owner), by_candidate(group), inner=inner)
            contest.problem = next(filter(None, (each.problem for each in inner)), None)
            if around and any(not search.candidates for search in searches):
                contest.problem = Problem(Reason.FITS_MISSED, "one of its searches showed no fits")
            yield contest
