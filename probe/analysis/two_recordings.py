"""Compares the folds of two recordings, run by run."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from probe.analysis.codes import Agreement
from probe.analysis.first_difference import find_difference
from probe.analysis.phrases import counted
from probe.analysis.runs import Run
from probe.analysis.splits import unordered_key

_SHUFFLED = "the indices are the same, but the data was shuffled, so they pick other rows"


def _comparable(*digests: str | None) -> bool:
    """Recordings of format 1 made their digests in another way, and they have another length."""
    return all(digests) and len({len(digest or "") for digest in digests}) == 1


@dataclass(frozen=True)
class RunDiff:
    first: Run | None
    second: Run | None
    outcome: Agreement
    details: list[str]

    @property
    def title(self) -> str:
        return " / ".join(dict.fromkeys(run.title for run in (self.first, self.second) if run))

    @property
    def same_data(self) -> bool | None:
        digests = [run.table.digest if run else None for run in (self.first, self.second)]
        return digests[0] == digests[1] if _comparable(*digests) else None


def _compare(first: Run | None, second: Run | None) -> RunDiff:
    if first is None or second is None:
        return RunDiff(
            first, second, Agreement.DIFFERENT_ROWS, [f"only in {'A' if first else 'B'}"]
        )
    gaps = [
        f"in {n}, {run.problem.text}" for n, run in (("A", first), ("B", second)) if run.problem
    ]
    if gaps:
        return RunDiff(first, second, Agreement.UNKNOWN, gaps)
    if first.fingerprint == second.fingerprint:
        ours, theirs = first.table, second.table
        if ours.digest != theirs.digest and ours.unordered_digest == theirs.unordered_digest:
            return RunDiff(first, second, Agreement.DIFFERENT_ROWS, [_SHUFFLED])
        return RunDiff(first, second, Agreement.SAME_ORDER, [])
    folds_a, folds_b = (
        {unordered_key(folds) for folds in run.fold_sets} for run in (first, second)
    )
    pairs = zip(first.fold_sets, second.fold_sets, strict=False)
    differences = list(filter(None, (find_difference(*pair) for pair in pairs)))
    differences.sort(key=lambda difference: difference.same_rows)
    details = differences[0].lines("A", "B") if differences else []
    sizes = len(first.fold_sets), len(second.fold_sets)
    if sizes[0] != sizes[1]:
        details.append(f"A has {counted(sizes[0], 'set')} of folds and B has {sizes[1]:,}")
    return RunDiff(
        first,
        second,
        Agreement.SAME_ROWS if folds_a == folds_b else Agreement.DIFFERENT_ROWS,
        details,
    )


def diff_runs(first: Sequence[Run], second: Sequence[Run]) -> list[RunDiff]:
    """Runs are paired by name and depth where possible, and otherwise by position."""
    shapes = [[(run.name, run.depth) for run in runs] for runs in (first, second)]
    blocks = [("equal", 0, len(first), 0, len(second))]
    if shapes[0] != shapes[1]:
        blocks = list(SequenceMatcher(None, shapes[0], shapes[1]).get_opcodes())
    return [
        _compare(*pair)
        for _, start, end, other_start, other_end in blocks
        for pair in zip_longest(first[start:end], second[other_start:other_end])
    ]


def overall(diffs: Sequence[RunDiff]) -> Agreement:
    """The worst outcome of any run."""
    if not any(diff.first for diff in diffs) or not any(diff.second for diff in diffs):
        return Agreement.UNKNOWN
    return max((diff.outcome for diff in diffs), key=list(Agreement).index)
