"""Which parts of a program's result differ between two trials."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from probe.across.trials import Trial
from probe.analysis.runs import Run

# Each release comes with its own build of NumPy, which adds numbers up in its own order. That
# moves a result in about the twelfth digit, and an iterative solver can carry it to the eighth.
TOLERANCE = 1e-6
_ROUNDING_AROUND_ZERO = 1e-12  # A relative tolerance is no use where the true value is 0.

_NUMBER = re.compile(r"(-?(?:\d+\.\d*|\.\d+|\d+)(?:[eE][-+]?\d+)?)")
_DURATION_OR_ADDRESS = re.compile(r"[\d.]+ ?(?:[mµ]?s|sec|seconds|min)\b|\b0x[0-9a-fA-F]{6,}")
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|\w+\(([^()]*)\))")  # As NumPy 2 prints them.


class PartKind(str, Enum):
    EXCEPTION = "exception"
    FOLDS = "folds"
    SCORES = "scores"
    OUTPUT = "output"


class ResultPart(NamedTuple):
    """One part of a result. Each is compared, and found to repeat or not, on its own."""

    kind: PartKind
    run: str = ""  # For folds and scores, the title of the runs.
    line: int = 0  # For output, counted from 1.


ENDING = ResultPart(PartKind.EXCEPTION)


def kinds_of(parts: Iterable[ResultPart]) -> list[PartKind]:
    present = {part.kind for part in parts}
    return [kind for kind in PartKind if kind in present]


def differing(first: Trial, second: Trial, tolerance: float = TOLERANCE) -> list[ResultPart]:
    """The parts that differ. If one trial failed and the other went on, only the ending counts."""
    if first.ending != second.ending:
        return [ENDING]
    return [*_differing_runs(first, second, tolerance), *_differing_lines(first, second, tolerance)]


def _differing_runs(first: Trial, second: Trial, tolerance: float) -> Iterator[ResultPart]:
    unknown = {*first.unknown_runs, *second.unknown_runs}
    for title in first.runs | second.runs:
        if title in unknown:
            continue
        ours, theirs = first.runs.get(title, []), second.runs.get(title, [])
        if [run.fingerprint for run in ours] != [run.fingerprint for run in theirs]:
            yield ResultPart(PartKind.FOLDS, title)
        if any(score_changes(*pair, tolerance) for pair in zip(ours, theirs, strict=False)):
            yield ResultPart(PartKind.SCORES, title)


def _scores(run: Run) -> list[float | None]:
    return [math.nan if fit.failed else fit.score for fit in run.fits]


def score_changes(first: Run, second: Run, tolerance: float) -> list[tuple[float, float]]:
    """The pairs of scores that differ. A score that was not recorded is no evidence of a change."""
    return [
        (ours, theirs)
        for ours, theirs in zip(_scores(first), _scores(second), strict=False)
        if ours is not None and theirs is not None and not _close(ours, theirs, tolerance)
    ]


def _close(first: float, second: float, tolerance: float) -> bool:
    if math.isnan(first) and math.isnan(second):
        return True
    return math.isclose(first, second, rel_tol=tolerance, abs_tol=_ROUNDING_AROUND_ZERO)


def _differing_lines(first: Trial, second: Trial, tolerance: float) -> Iterator[ResultPart]:
    if first.printed is None or second.printed is None:
        return
    for number in range(1, max(len(first.printed), len(second.printed)) + 1):
        ours, theirs = printed_line(first, number), printed_line(second, number)
        if ours != theirs and not _same_pieces(
            _pieces(ours, first), _pieces(theirs, second), tolerance
        ):
            yield ResultPart(PartKind.OUTPUT, line=number)


def printed_line(trial: Trial, number: int) -> str:
    return "".join((trial.printed or [])[number - 1 : number])


def _pieces(line: str, trial: Trial) -> list[str]:
    """Cuts a printed line into text and numbers, which alternate.

    Version numbers, durations, addresses and spacing are dropped, since they differ between any two
    environments.
    """
    speaks_of_versions = re.search("version|sklearn|scikit", line, re.IGNORECASE)
    for version in trial.versions.values():
        # Release 1.0.0 calls itself 1.0, which in most lines is just a number.
        for spelling in [version, version.removesuffix(".0")][: 2 if speaks_of_versions else 1]:
            line = re.sub(rf"(?<![\d.]){re.escape(spelling)}(?!\.?\d)", "<version>", line)
    line = _NUMPY_SCALAR.sub(lambda match: match[1] or match[2], _DURATION_OR_ADDRESS.sub("", line))
    return ["".join(piece.split()) for piece in _NUMBER.split(line)]


def _same_pieces(ours: Sequence[str], theirs: Sequence[str], tolerance: float) -> bool:
    if len(ours) != len(theirs) or ours[::2] != theirs[::2]:
        return False
    return all(
        # Whole numbers are counts or labels, which rounding does not move.
        first == second
        if (first + second).replace("-", "").isdigit()
        else _close(float(first), float(second), tolerance)
        for first, second in zip(ours[1::2], theirs[1::2], strict=True)
    )
