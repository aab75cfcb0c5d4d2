"""Decides whether the candidates of one run got the same splits."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from probe.analysis.codes import Problem, Reason, Verdict
from probe.analysis.evaluations import Attempt
from probe.analysis.first_difference import Difference, find_difference
from probe.analysis.phrases import counted
from probe.analysis.splits import Split, ordered_key, unordered_key
from probe.capture.log import Call

MEANINGS = {
    Verdict.IDENTICAL: "every candidate got the same rows in the same order, fold by fold",
    Verdict.REORDERED: "the same rows, but rows or folds came in another order",
    Verdict.PER_ROUND: "identical inside each round; the search asks for other rows per round",
    Verdict.DIFFERENT: "the candidates were not scored on the same splits",
    Verdict.SINGLE: "one candidate, so there is nothing to compare",
    Verdict.UNKNOWN: "there is not enough evidence for a verdict",
}


class Fix(Enum):
    """What to do about candidates that got different splits."""

    CHOOSE_ONCE = "choose the rows once, before the first candidate"
    HOLDOUT_ONCE = "split once, before the first candidate"
    PASS_A_LIST = "split once and pass the list: cv=list(cv.split(X, y, groups))"
    SEED = "give the splitter an integer seed, such as random_state=0"
    PREPARE_ONCE = "prepare the data once, before the first candidate"
    SCORE_ALL_FOLDS = "score every candidate on every fold"
    ACCEPT_ROUNDS = "compare scores only inside a round; per_round=True accepts this"


class Candidate(NamedTuple):
    number: int
    round: int
    folds: list[Split]
    attempts: list[Attempt]  # The one that each fold was part of.
    # The numbers of folds after which the program could have dropped it: the ends of its attempts.
    pauses: frozenset[int] = frozenset()


class Witness(NamedTuple):
    """Two candidates, by number, and the first fold in which they differ."""

    first: int
    second: int
    difference: Difference


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    cause: str = ""
    remedy: Fix | None = None
    witness: Witness | None = None
    stopped_early: int = 0  # The number of candidates that did.
    reason: Reason | None = None

    @property
    def fix(self) -> str:
        return self.remedy.value if self.remedy else ""


Pair = tuple[Candidate, Candidate]
Key = Callable[[Sequence[Split]], tuple[bytes, ...]]
# Given two splits that differ, says why the difference may only be rows that were lost.
Doubt = Callable[[Split, Split], str | None]


def _comparable(first: Candidate, second: Candidate) -> tuple[list[Split], list[Split]]:
    """A candidate that stops early is compared as far as it got."""
    shorter, longer = sorted((first, second), key=lambda candidate: len(candidate.folds))
    reach = len(shorter.folds) if len(shorter.folds) in longer.pauses else None
    return first.folds[:reach], second.folds[:reach]


def _unlike_pairs(candidates: Sequence[Candidate], key: Key) -> list[Pair]:
    """Pairs the candidate that has the most folds with each one whose folds differ by `key`."""
    reference = max(candidates, key=lambda candidate: len(candidate.folds))
    pairs, tried = [], {tuple(reference.folds)}
    for other in candidates:
        # Equal arrays are nearly always one object, and then nothing needs digesting.
        if tuple(other.folds) not in tried:
            tried.add(tuple(other.folds))
            ours, theirs = _comparable(reference, other)
            if key(ours) != key(theirs):
                pairs.append(
                    (reference, other) if reference.number < other.number else (other, reference)
                )
    return pairs


def _unlike_with_one_splitter(candidates: Sequence[Candidate], key: Key) -> list[Pair]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[getattr(candidate.attempts[0].activity, "splitter_serial", 0)].append(candidate)
    return [pair for members in groups.values() for pair in _unlike_pairs(members, key)]


def _is_per_round(candidates: Sequence[Candidate]) -> bool:
    """Whether splits change only where the search passes another splitter, as halving does.

    If each round had one candidate, no two candidates ever shared a split, and that is no pass.
    """
    compares = len({candidate.round for candidate in candidates}) < len(candidates)
    return compares and not _unlike_with_one_splitter(candidates, ordered_key)


def _explain(first: Attempt, second: Attempt) -> tuple[str, Fix]:
    """Why two attempts got different splits, and what to do about it."""
    splitter = first.splitter
    calls = [
        each.activity if isinstance(each.activity, Call) else each.splitting
        for each in (first, second)
    ]
    if calls[0] is None or calls[1] is None:
        return ("the program chose other rows for each candidate", Fix.CHOOSE_ONCE)
    if calls[0].kind == "holdout" and calls[0] is not calls[1]:
        return ("train_test_split is called again for each candidate", Fix.HOLDOUT_ONCE)
    batched = calls[0] is not calls[1] and calls[0].name == calls[1].name == "evaluate_candidates"
    described_apart = not batched and splitter.text != second.splitter.text
    if calls[0].splitter_serial != calls[1].splitter_serial or described_apart:
        return "the search gave these candidates different splitters", Fix.PASS_A_LIST
    again = f"split() is called again for each {'batch of candidates' if batched else 'candidate'}"
    unseeded = {"none": "has no seed", "RandomState": "holds a RandomState, which moves on"}
    if splitter.seed in unseeded and calls[0] is not calls[1]:
        cause = f"{again}, and {splitter.text} {unseeded[splitter.seed]}"
        return cause, Fix.SEED
    tables = [call.table and call.table.digest for call in calls if call]
    if tables[0] != tables[1] or (
        first.is_by_hand and not (first.follows_splitting and second.follows_splitting)
    ):
        cause = "the rows were reordered, sampled or changed between candidates"
        return cause, Fix.PREPARE_ONCE
    if calls[0] is calls[1]:
        if first.is_by_hand:
            return ("the candidates got different folds of one split()", Fix.SCORE_ALL_FOLDS)
        return "the indices changed between two fits of one batch", Fix.PASS_A_LIST
    return f"{again}, and {splitter.text} did not repeat itself", Fix.PASS_A_LIST


def _with_witness(verdict: Verdict, pair: Pair, outermost: Callable[[Split], Split]) -> Judgement:
    first, second = pair
    difference = find_difference(*([outermost(s) for s in folds] for folds in _comparable(*pair)))
    fold = difference.fold if difference else 0
    cause, fix = _explain(*(c.attempts[min(fold, len(c.folds) - 1)] for c in pair))
    if verdict == Verdict.PER_ROUND:
        cause = "the search passes another splitter for each round, by design"
        fix = Fix.ACCEPT_ROUNDS
    witness = Witness(first.number, second.number, difference) if difference else None
    return Judgement(verdict, cause, fix, witness)


def _doubt_about(pair: Pair, doubt: Doubt) -> str | None:
    """Why the two may have had the same rows after all. None if some fold surely differs."""
    ours, theirs = _comparable(*pair)
    unlike = [(a, b) for a, b in zip(ours, theirs, strict=False) if a.key != b.key]
    reasons = [doubt(a, b) for a, b in unlike]
    return reasons[0] if len(ours) == len(theirs) and reasons and all(reasons) else None


def _identical(candidates: Sequence[Candidate], count: int) -> Judgement:
    if count > len(candidates):
        cause = "each fit scores a whole path of candidates on the one split that it receives"
        return Judgement(Verdict.IDENTICAL, cause)
    furthest = max(len(candidate.folds) for candidate in candidates)
    stopped = sum(len(candidate.folds) < furthest for candidate in candidates)
    cause = f"{counted(stopped, 'candidate')} stopped early, and got the same folds until then"
    return Judgement(Verdict.IDENTICAL, cause if stopped else "", stopped_early=stopped)


def judge(
    candidates: Sequence[Candidate],
    count: int,
    problem: Problem | None,
    outermost: Callable[[Split], Split],
    doubt: Doubt,
) -> Judgement:
    """`count` exceeds `len(candidates)` where one fit scores a whole path of candidates."""
    if problem is not None:
        firsts = [candidate._replace(folds=candidate.folds[:1]) for candidate in candidates]
        pairs = _unlike_pairs(firsts, unordered_key) if firsts else []
        differ = any(not _doubt_about(pair, doubt) for pair in pairs)
        cause = problem.text + ("; the fits that were seen already differ" if differ else "")
        return Judgement(Verdict.UNKNOWN, cause, reason=problem.reason)
    if count < 2:
        return Judgement(Verdict.SINGLE)
    unlike = _unlike_pairs(candidates, ordered_key)
    if not unlike:
        return _identical(candidates, count)
    if _is_per_round(candidates):
        return _with_witness(Verdict.PER_ROUND, unlike[0], outermost)
    # The most telling pair is one that the search meant to treat alike.
    other_rows = _unlike_with_one_splitter(candidates, unordered_key)
    other_rows += _unlike_pairs(candidates, unordered_key)
    if not other_rows:
        return _with_witness(Verdict.REORDERED, unlike[0], outermost)
    certain = next((pair for pair in other_rows if not _doubt_about(pair, doubt)), None)
    if certain is None:
        cause = _doubt_about(other_rows[0], doubt) or ""
        return Judgement(Verdict.UNKNOWN, cause, reason=Reason.ROWS_LOST)
    return _with_witness(Verdict.DIFFERENT, certain, outermost)
