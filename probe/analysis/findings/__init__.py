"""Runs every check over a recording. docs/findings.md says when each one fires."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from probe.analysis.assertion import witness_lines
from probe.analysis.codes import CODES
from probe.analysis.findings import comparisons, holdouts, within_split
from probe.analysis.findings.finding import Finding
from probe.analysis.labels import Labels
from probe.analysis.phrases import counted
from probe.analysis.runs import Run
from probe.capture.log import Table

__all__ = ["Finding", "examine"]

_LEVELS = ("error", "warning", "note")

_USE_A_SEED = "pass an integer as random_state"
_UNREPEATABLE = {
    "none": (
        "it shuffles with no seed: the next run gets other rows, unless NumPy's global seed is set",
        _USE_A_SEED,
    ),
    "RandomState": ("its RandomState moves on, so the next use gets other rows", _USE_A_SEED),
    "subsample": (
        "it draws each round's rows with no integer seed, so the next run gets other rows",
        "pass an integer as the search's random_state",
    ),
    "generator": (
        "cv is a generator, which is used up after one fit",
        "pass the splitter itself, or list(...) of its splits",
    ),
}


def _splits_differ(run: Run) -> Finding | None:
    if run.verdict != "different":
        return None
    message = "; ".join([*witness_lines(run)[:2], run.judgement.cause])
    return Finding("splits-differ", "error", message, run.judgement.fix, run)


def _not_repeatable(run: Run) -> Finding | None:
    for call in run.calls:
        if call.splitter.seed in _UNREPEATABLE:
            return Finding("not-repeatable", "note", *_UNREPEATABLE[call.splitter.seed], run)
    return None


def _check_run(run: Run, labels: Labels) -> Iterator[Finding | None]:
    yield _splits_differ(run)
    yield within_split.train_test_overlap(run)
    if (groups := labels.of(run, "groups")) is not None:
        yield within_split.group_on_both_sides(run, groups)
    if (times := labels.of(run, "times")) is not None:
        yield within_split.trained_on_future(run, times)
    yield within_split.duplicate_rows_across_split(run)
    yield within_split.class_missing_from_fold(run)
    yield _not_repeatable(run)


def _merged(findings: Sequence[Finding]) -> list[Finding]:
    """One finding for all the runs of one line of code, the gravest first."""
    alike = defaultdict(list)
    for finding in findings:
        alike[finding.code, finding.level, finding.run.title, finding.run.depth].append(finding)
    merged = []
    for first, *rest in alike.values():
        inner = "inner " if first.run.parent else ""
        more = f" (and in {counted(len(rest), 'more such run')})" if rest else ""
        merged.append(replace(first, message=f"{inner}{first.run.title}: {first.message}{more}"))
    return sorted(merged, key=lambda each: (_LEVELS.index(each.level), CODES.index(each.code)))


def examine(
    runs: Sequence[Run], labels: Labels, holdout: Table | None
) -> tuple[list[Finding], list[str]]:
    """The findings, and the checks that the data left undecided."""
    roots = [run for run in runs if run.parent is None]
    results: list[Finding | str | None] = [f for run in runs for f in _check_run(run, labels)]
    results += comparisons.compared_on_different_folds(roots)
    fitted = [run for run in roots if run.kind != "holdout"]
    declared = [holdouts.declared_holdout(run, holdout) for run in fitted] if holdout else []
    caught = {result.run for result in declared if isinstance(result, Finding)}
    results += [*declared, *holdouts.inferred_holdouts([run for run in roots if run not in caught])]
    findings = [result for result in results if isinstance(result, Finding)]
    return _merged(findings), [result for result in results if isinstance(result, str)]
