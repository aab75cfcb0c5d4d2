"""The same-splits assertion, and its message."""

from collections.abc import Sequence

from probe.analysis.codes import Verdict
from probe.analysis.phrases import counted, params_text
from probe.analysis.runs import Run
from probe.analysis.verdicts import MEANINGS
from probe.errors import SplitsNotIdentical


def witness_lines(run: Run) -> list[str]:
    witness = run.judgement.witness
    if witness is None:
        return []
    names = [f"candidate {number}" for number in witness[:2]]
    settings = [params_text(run.params[number]) for number in witness[:2]]
    first, second = (f"{n} ({s})" if s else n for n, s in zip(names, settings, strict=True))
    return [f"{first} against {second}", *witness.difference.lines(*names)]


def _explain(run: Run) -> list[str]:
    judgement = run.judgement
    lines = [f"{run.title}: {run.verdict}: {MEANINGS[run.verdict]}"]
    lines += [f"  {line}" for line in witness_lines(run)]
    if run.verdict == Verdict.UNKNOWN:
        lines.append(f"  seen: {len(run.fits):,} of {counted(run.expected_fits, 'fit')}")
    lines.append(f"  cause: {judgement.cause}")
    return [*lines, f"  fix: {judgement.fix}"] if judgement.fix else lines


def assert_runs_identical(runs: Sequence[Run], missed: Sequence[str], *, per_round: bool) -> None:
    __tracebackhide__ = True  # pytest then points at the user's line.
    compared = [run for run in runs if run.verdict != Verdict.SINGLE]
    if not runs:
        raise SplitsNotIdentical(
            "no fits were recorded, so there is no evidence\n"
            "  fix: fit the search inside the `with probe.record()` block"
        )
    if not compared:
        raise SplitsNotIdentical(
            f"{runs[0].title}: single: {MEANINGS[Verdict.SINGLE]}\n"
            "  fix: search over at least two candidates"
        )
    accepted = (Verdict.IDENTICAL, Verdict.PER_ROUND) if per_round else (Verdict.IDENTICAL,)
    failed = [run for run in compared if run.verdict not in accepted]
    if failed:
        lines = _explain(failed[0])
        if len(failed) > 1:
            lines.append(f"{counted(len(failed) - 1, 'more run')} failed too")
        raise SplitsNotIdentical("\n".join(lines))
    if missed:
        raise SplitsNotIdentical(
            f"unknown: some fits or rivals may have been missed\n  not checked: {missed[0]}\n"
            "  fix: end the block before that line, to check what comes before it"
        )
