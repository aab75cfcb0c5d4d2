"""Decides whether the candidates of one run got the same splits."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from probe.analysis.differences import Difference, find_difference
from probe.analysis.splits import Split, ordered_key, unordered_key
from probe.capture.log import Call

MEANINGS = {
    "identical": "every candidate got the same rows in the same order, fold by fold",
    "reordered": "the same rows, but rows or folds came in another order",
    "per-round": "identical inside each round; the search asks for other rows per round",
    "different": "the candidates were not scored on the same splits",
    "single": "one candidate, so there is nothing to compare",
    "unknown": "there is not enough evidence for a verdict",
}


class Candidate(NamedTuple):
    number: int
    round: int
    folds: list[Split]
    call: Call


class Witness(NamedTuple):
    first: int
    second: int
    difference: Difference


@dataclass(frozen=True)
class Judgement:
    verdict: str
    cause: str = ""
    fix: str = ""
    witness: Witness | None = None


Pair = tuple[Candidate, Candidate]
Key = Callable[[Sequence[Split]], tuple[bytes, ...]]


def _first_unlike(candidates: Sequence[Candidate], key: Key) -> Pair | None:
    first = candidates[0]
    # Equal arrays are nearly always one object, and then nothing needs digesting.
    others = (candidate for candidate in candidates if candidate.folds != first.folds)
    return next(((first, other) for other in others if key(other.folds) != key(first.folds)), None)


def _first_unlike_within(
    candidates: Sequence[Candidate], group: Callable[[Candidate], object], key: Key
) -> Pair | None:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[group(candidate)].append(candidate)
    return next(filter(None, (_first_unlike(members, key) for members in groups.values())), None)


def _splitter_asked_for(candidate: Candidate) -> int:
    return candidate.call.splitter_serial


def _is_per_round(candidates: Sequence[Candidate]) -> bool:
    """Rounds may differ only where the search passed another splitter, and one must compare."""
    compares = len({candidate.round for candidate in candidates}) < len(candidates)
    return compares and not _first_unlike_within(candidates, _splitter_asked_for, ordered_key)


def _explain(first: Call, second: Call) -> tuple[str, str]:
    splitter = first.splitter
    listed = "split once and pass the list: cv=list(cv.split(X, y, groups))"
    batched = first is not second and first.name == second.name == "evaluate_candidates"
    described_apart = not batched and splitter.text != second.splitter.text
    if first.splitter_serial != second.splitter_serial or described_apart:
        return "the search gave these candidates different splitters", listed
    again = f"split() is called again for each {'batch of candidates' if batched else 'candidate'}"
    unseeded = {"none": "has no seed", "RandomState": "holds a RandomState, which moves on"}
    if splitter.seed in unseeded:
        cause = f"{again}, and {splitter.text} {unseeded[splitter.seed]}"
        return cause, "give the splitter an integer seed, such as random_state=0"
    if first.table and second.table and first.table.digest != second.table.digest:
        cause = "the rows were reordered, sampled or changed between candidates"
        return cause, "prepare the data once, before the first candidate"
    if first is second:
        return "the indices changed between two fits of one batch", listed
    return f"{again}, and {splitter.text} did not repeat itself", listed


def _with_witness(verdict: str, pair: Pair, outermost: Callable[[Split], Split]) -> Judgement:
    first, second = pair
    difference = find_difference(*([outermost(split) for split in c.folds] for c in pair))
    cause, fix = _explain(first.call, second.call)
    if verdict == "per-round":
        cause = "the search passes another splitter for each round, by design"
        fix = "compare scores only inside a round; per_round=True accepts this"
    assert difference is not None
    return Judgement(verdict, cause, fix, Witness(first.number, second.number, difference))


def judge(
    candidates: Sequence[Candidate],
    count: int,
    problem: str | None,
    outermost: Callable[[Split], Split],
) -> Judgement:
    """`count` exceeds `len(candidates)` where one fit scores a whole path of candidates."""
    if problem is not None:
        differ = candidates and _first_unlike(candidates, lambda folds: unordered_key(folds[:1]))
        cause = f"{problem}; the fits that were seen already differ" if differ else problem
        return Judgement("unknown", cause)
    if count < 2:
        return Judgement("single")
    unlike = _first_unlike(candidates, ordered_key)
    if unlike is None:
        path = "each fit scores a whole path of candidates on the one split that it receives"
        return Judgement("identical", path if count > len(candidates) else "")
    if _is_per_round(candidates):
        return _with_witness("per-round", unlike, outermost)
    other_rows = _first_unlike(candidates, unordered_key)
    if other_rows is None:
        return _with_witness("reordered", unlike, outermost)
    # The most telling pair is one that the search meant to treat alike.
    unasked = _first_unlike_within(candidates, _splitter_asked_for, unordered_key)
    return _with_witness("different", unasked or other_rows, outermost)
