"""Decides which calls are the candidates of a search, and whether any went unseen."""

from collections import defaultdict
from collections.abc import Iterator

from probe.analysis.models import model_key
from probe.capture.log import Call, Log, Search


def is_own_loop(call: Call) -> bool:
    """A batch that the search dispatches itself, rather than through a function like a user's."""
    return call.kind in ("search", "foreign") and call.name != "validation_curve"


def _compete(calls: list[Call]) -> bool:
    """Not so if they repeat one model, or predict different targets from the same features."""
    tables = [call.table for call in calls if call.table]
    features = {table.digest for table in tables}
    if len(features) == 1 and None not in features and len({id(t.targets) for t in tables}) > 1:
        return False
    return len(features) > 1 or len({model_key(call, {}) for call in calls}) > 1


def _candidate_calls(search: Search, calls: list[Call]) -> list[Call]:
    own = [call for call in calls if is_own_loop(call)]
    usable = [call for call in calls if call.kind not in ("curve", "holdout")]
    # Out-of-fold predictions usually feed another model, as in stacking, and rank nothing.
    scored = [call for call in usable if call.name != "cross_val_predict"]
    if own:
        return [c for c in scored if is_own_loop(c) or c.model_name == own[0].model_name]
    if search.is_search:
        return scored or usable
    return scored if len(scored) == 1 or _compete(scored) else []


def _searches_as_candidates(search: Search, inner: list[tuple[Search, list[Call]]]) -> list[Call]:
    """The batches of inner searches that one loop runs on the same rows, to pick among them."""
    calls = [call for _, batches in inner for call in batches]
    one_loop = search.is_search or len({child.location for child, _ in inner}) == 1
    data = {(call.table.rows, id(call.table.targets)) for call in calls if call.table}
    all_seen = all(batches and not child.problem for child, batches in inner)
    return calls if len(inner) > 1 and one_loop and all_seen and len(data) == 1 else []


def searches_with_calls(log: Log) -> Iterator[tuple[Search, list[Call]]]:
    """A search of searches comes before the searches whose calls it shares."""
    searches, calls_of, inner = list(log.searches), defaultdict(list), defaultdict(list)
    for call in list(log.calls):
        calls_of[call.search].append(call)
    chosen = [(search, _candidate_calls(search, calls_of[search.id])) for search in searches]
    for search, calls in chosen:
        if search.is_search:
            inner[search.search].append((search, calls))
    for search, calls in chosen:
        if not calls:
            shared = _searches_as_candidates(search, inner[search.id])
            if shared or search.is_search:
                yield search, shared
    yield from ((search, calls) for search, calls in chosen if calls)


def call_problem(call: Call) -> str | None:
    if call.problem:
        return call.problem
    if None in call.fits or call.expected not in (None, len(call.fits)):
        return "some of its fits were never reported back"
    if call.kind == "foreign":
        folds = [fit.candidate for fit in call.fits if fit]
        if len({folds.count(candidate) for candidate in set(folds)}) > 1:
            return "its fits could not be assigned to candidates"
    return None


def search_problem(search: Search, calls: list[Call], candidates: int) -> str | None:
    """Signs that a search has more candidates than those whose fits were seen."""
    if search.reported_candidates > candidates:
        return (
            f"it reports {search.reported_candidates} candidates, "
            f"and the fits of only {candidates} were seen"
        )
    if candidates < 2 and not search.is_search:
        return None
    if search.started_processes and not any(map(is_own_loop, calls)):
        return "it started processes outside joblib, whose fits are not seen"
    handed_on = any(call.splitter.listed or call.kind == "foreign" for call in calls)
    if search.splits_by_hand and not handed_on:
        return "it also calls split() in a loop of its own, whose fits are not seen"
    return None
