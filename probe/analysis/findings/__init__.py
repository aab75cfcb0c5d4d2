"""Runs every check over a recording. docs/findings.md says when each one fires."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from probe.analysis.codes import CODES, FindingCode, Level
from probe.analysis.findings import (
    choosing,
    comparisons,
    failures,
    fixes,
    holdouts,
    leaks,
    within_split,
)
from probe.analysis.findings.finding import Finding, Scene
from probe.analysis.findings.measurements import with_measurement
from probe.analysis.phrases import counted
from probe.analysis.runs import Run

__all__ = ["Finding", "examine"]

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


def _not_repeatable(run: Run) -> Finding | None:
    for seed in dict.fromkeys(attempt.splitter.seed for attempt in run.attempts):
        if seed in _UNREPEATABLE:
            code = fixes.seeded(run.splitter) if seed in ("none", "RandomState") else ""
            return Finding(
                FindingCode.NOT_REPEATABLE, Level.NOTE, *_UNREPEATABLE[seed], run, fix_code=code
            )
    return None


def _is_resampled(run: Run, scene: Scene) -> bool:
    upstream = (scene.steps.get(name) for name in run.table.made_by)
    return any(step and step.learns == "resamples" for step in upstream)


def _check_run(run: Run, scene: Scene) -> Iterator[Finding | None]:
    yield comparisons.rivals_on_different_splits(run, scene.index)
    yield failures.score_is_nan(run)
    if run.kind == "training rows":
        yield from choosing.scored_on_training_rows(run)
        return
    yield (
        choosing.stopped_on_test_rows(run, scene)
        or choosing.tuned_on_holdout(run, scene)
        or choosing.tuned_without_a_metric(run, scene)
    )
    yield choosing.threshold_tuned_on_holdout(run, scene)
    yield within_split.train_test_overlap(run)
    times = scene.labels.find(run, "times")
    if (groups := scene.labels.of(run, "groups")) is not None:
        yield within_split.group_on_both_sides(run, groups, times and times.codes)
    if times is not None:
        yield within_split.trained_on_future(run, times)
    if not _is_resampled(run, scene):  # Those copies are reported at the sampler.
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
        detail = first.message + more
        message, others = f"{inner}{first.run.title}: {detail}", tuple(each.run for each in rest)
        merged.append(replace(first, message=message, detail=detail, other_runs=others))
    return merged


def examine(scene: Scene) -> tuple[list[Finding], list[str]]:
    """The findings, the gravest first, and the checks that the data left undecided."""
    results: list[Finding | str | None] = [f for run in scene.runs for f in _check_run(run, scene)]
    results += comparisons.compared_on_separate_lines(scene)
    roots = [run for run in scene.runs if run.parent is None]
    holdout = scene.log.holdout
    used = [run for run in roots if run.kind != "holdout" or run.is_scored]
    declared = [holdouts.declared_holdout(run, holdout, scene) for run in used] if holdout else []
    caught = {result.run for result in declared if isinstance(result, Finding)}
    searches = [run for run in roots if run.is_search and run not in caught]
    results += [*declared, *holdouts.inferred_holdouts(searches, scene)]
    findings = _merged([result for result in results if isinstance(result, Finding)])
    findings += [
        with_measurement(replace(leak, detail=leak.message), scene) for leak in leaks.leaks(scene)
    ]
    findings.sort(key=lambda each: (list(Level).index(each.level), CODES.index(each.code)))
    return findings, [result for result in results if isinstance(result, str)]
