"""The text of a run's line in the report, and of the remarks under it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from probe.analysis.codes import Verdict
from probe.analysis.phrases import a_few, counted
from probe.analysis.runs import Run
from probe.analysis.scores import Best, candidate_scores, has_one_metric, lower_is_better
from probe.capture.log import Activity
from probe.report.model_names import (
    Varying,
    model_name,
    model_names,
    only_model,
    settings_of,
    settings_text,
    varying_settings,
)
from probe.report.run_groups import RunGroup

# With one model there is nothing to compare, so nothing is said.
VERDICT_WORDS = {
    Verdict.IDENTICAL: "identical splits",
    Verdict.DIFFERENT: "different splits",
    Verdict.REORDERED: "reordered splits",
    Verdict.PER_ROUND: "per-round splits",
    Verdict.UNKNOWN: "unknown",
    Verdict.SINGLE: "",
}
_MOST_CANDIDATES_LISTED = 4  # More would not fit on two lines, so they get a range and a best.


class RunLine(NamedTuple):
    group: RunGroup
    place: str
    model: str
    splitter: str
    verdict: str
    score: str
    remarks: list[str]


def place_of(location: str | None, activity: Activity) -> str:
    place = location or "(no line of yours)"
    return f"{place} in {activity.test_name}" if activity.test_name else place


def number(score: float) -> str:
    """A score with four significant digits. Large errors are written out, not as 1.234e+04."""
    return f"{score:,.0f}" if 1e4 <= abs(score) < 1e12 else f"{score:.4g}"


def _varying_in(group: RunGroup) -> Varying:
    return varying_settings(map(only_model, group.runs))


def _caller(run: Run) -> str:
    """The search or function that made the run. Empty for the usual, such as cross_val_score."""
    if run.is_search or not run.attempts:
        return run.name
    if run.kind in ("holdout", "by hand", "training rows"):
        return str(getattr(run.attempts[0].activity, "function", ""))
    return "" if run.name in ("cross_val_score", "cross_validate") else run.name


def _model(group: RunGroup, varying: Varying) -> str:
    """The model's cell, with the settings that tell it apart from the models on other lines."""
    run = group.example
    names, caller = model_names(run), _caller(run)
    text = f"{len(names):,} kinds of model" if len(names) > 1 else "".join(names)
    if shared := settings_text(settings_of(only_model(run), varying - _varying_in(group))):
        text += f" with {shared}"
    if run.kind == "holdout" and not run.is_scored:
        text = "a split with no model scored on it"
    elif caller and text and caller != text:
        text = f"{caller}({text})"
    return ("inner " if run.parent else "") + (text or run.name)


def _short(splitter: str) -> str:
    splitter = splitter.replace("(n_splits=", "(").replace("shuffle=True", "shuffled")
    return splitter.replace("random_state=", "seed=")


def _splitter(group: RunGroup) -> str:
    run = group.example
    if run.kind == "training rows":
        return "scored on its training rows"
    if not run.attempts:
        return ""
    splitter = run.splitter
    if len(run.distinct_fits) == 1 and not splitter.family:
        sides = [each.fits[0].split.sides for each in group.runs if each.fits]
        train, test = (
            _range([len(each[side]) for each in sides], "{:,}".format) for side in (0, 1)
        )
        return f"{train} train, {test} test"
    texts = {each.splitter.text for each in group.runs}
    if len({attempt.splitter.text for attempt in run.attempts} | texts) > 1:
        text = splitter.family or splitter.text
    else:
        text = splitter.text
    return _short(text)


def _range(values: Sequence[float], written: Callable[[float], str] = number) -> str:
    lowest, highest = written(min(values)), written(max(values))
    return lowest if lowest == highest else f"{lowest} to {highest}"


def metric_name(metric: str | None) -> str:
    """Empty for a model's own `score`, since the probe does not know which metric that is."""
    return "" if metric is None or metric == "score" else metric.removesuffix("_score")


def _metric_prefix(metric: str | None) -> str:
    return f"{metric_name(metric)} ".lstrip()


def _score(group: RunGroup) -> str:
    run, bests = group.example, group.bests
    if len(run.params) > 1 and not has_one_metric(run):
        return "mixed metrics"
    if not bests:
        return "no score" if any(fit.evaluation.failure for fit in run.fits) else ""
    means = [best.mean for best in bests.values()]
    if len(run.params) > 1:
        word = "best "
    elif run.pooled_score is not None:
        word = "pooled "
    else:
        word = "mean " if len(next(iter(bests.values())).scores) > 1 else ""
    return f"{word}{_metric_prefix(run.metric)}{_range(means)}"


def _candidate_name(run: Run, best: Best) -> str:
    firsts = {each.number: each.attempts[0] for each in run.by_candidate}
    own, settings = firsts[best.candidate], dict(run.params[best.candidate])
    if not own.point:  # No search set them, so they are worked out as for separate runs.
        varying = varying_settings(attempt.model for attempt in firsts.values())
        columns = {"columns": settings["columns"]} if "columns" in settings else {}
        settings = settings_of(own.model, varying) | columns
    text = settings_text(settings)
    if len(model_names(run)) > 1:
        return model_name(own.model) + (f" with {text}" if text else "")
    # Candidates with equal settings, such as one model on other columns, are told apart by line.
    if not text and len({attempt.activity.location for attempt in firsts.values()}) > 1:
        return f"the one at {own.activity.location}"
    return text or f"candidate {best.candidate}"


def _candidates(run: Run) -> str:
    scores, count = candidate_scores(run), counted(run.candidates, "candidate")
    if run.verdict == Verdict.PER_ROUND:
        count += f", counted over {len({fit.round for fit in run.fits})} rounds"
    if len(run.params) < 2 or not scores:
        first = run.params[0] if run.params else {}
        names = {k: None for each in run.params for k, v in each.items() if v != first.get(k)}
        return f"{count}, which differ in {a_few(names)}" if names else count
    if len(scores) == run.candidates <= _MOST_CANDIDATES_LISTED:
        metrics = {each.number: each.attempts[0].activity.metric for each in run.by_candidate}
        listed = (
            ("" if has_one_metric(run) else _metric_prefix(metrics[each.candidate]))
            + f"{number(each.mean)} for {_candidate_name(run, each)}"
            for each in scores
        )
        return f"{count}: {'; '.join(listed)}"
    if not has_one_metric(run):
        return f"{count}, not all scored by one metric"
    best = (min if lower_is_better(run) else max)(scores, key=lambda each: each.mean)
    if len(scores) == 1:
        return f"{count}; the best is {_candidate_name(run, best)}"
    spread = _range([each.mean for each in scores])
    return f"{count} scored {spread}; the best is {_candidate_name(run, best)}"


def _best_of_loop(group: RunGroup) -> str:
    """A clause that names the best of a group's runs. Empty if they tie or cannot be ranked."""
    bests, example = group.bests, group.example
    if len({best.mean for best in bests.values()}) < 2 or not has_one_metric(example):
        return ""
    run = (min if lower_is_better(example) else max)(bests, key=lambda each: bests[each].mean)
    settings = settings_of(only_model(run), _varying_in(group)) | run.params[bests[run].candidate]
    marks = list(filter(None, [settings_text(settings)]))
    if len({each.splitter.text for each in group.runs}) > 1:
        marks.append(_short(run.splitter.text))
    which = f"number {group.runs.index(run) + 1:,}" + (f" ({'; '.join(marks)})" if marks else "")
    return f"; the best is {which} with {number(bests[run].mean)}"


def sampler_remark(runs: Sequence[Run]) -> str:
    answers = {run.same_resampled_rows for run in runs} - {None}
    if not answers:
        return ""
    text = "the sampler touched training rows only"
    if runs[0].candidates < 2:
        return text
    if False in answers:
        return f"{text}; the candidates got different resampled rows"
    return f"{text}; every candidate got the same resampled rows"


def _remarks(group: RunGroup, folds_of_loop: str) -> Iterator[str]:
    run, count = group.example, len(group.runs)
    if count > 1 and group.parent:
        each = f", each of {counted(run.candidates, 'candidate')}" if run.candidates > 1 else ""
        yield f"{count:,} inner runs{each}"
    elif count > 1:
        sizes = [each.table.rows for each in group.runs]
        rows = f" on {_range(sizes, '{:,}'.format)} rows" if len(set(sizes)) > 1 else ""
        yield f"{count:,} runs{rows}{folds_of_loop}{_best_of_loop(group)}"
    elif run.candidates > 1:
        yield _candidates(run)
    if not (run.verdict == Verdict.DIFFERENT and group.is_faulty):  # Then its finding says why.
        causes = dict.fromkeys(each.judgement.cause for each in group.runs)
        yield from list(filter(None, causes))[:2]
    yield sampler_remark(group.runs)


def run_line(group: RunGroup, varying: Varying, folds_of_loop: str) -> RunLine:
    """`folds_of_loop` says how the folds of the group's runs relate to each other."""
    run = group.example
    return RunLine(
        group,
        place_of(run.location, run.owner),
        _model(group, varying),
        _splitter(group),
        VERDICT_WORDS[run.verdict],
        _score(group),
        list(filter(None, _remarks(group, folds_of_loop))),
    )
