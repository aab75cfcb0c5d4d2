"""Words the line that sums up a run, and the remarks under it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from probe.analysis.codes import Verdict
from probe.analysis.phrases import a_few, counted, params_text
from probe.analysis.runs import Run
from probe.analysis.scores import Best, candidate_scores, lower_is_better
from probe.capture.log import Activity, Params, Scalar
from probe.report.groups import Group

# With one model there is nothing to compare, so nothing is said.
VERDICT_WORDS = {
    Verdict.IDENTICAL: "identical splits",
    Verdict.DIFFERENT: "different splits",
    Verdict.REORDERED: "reordered splits",
    Verdict.PER_ROUND: "per-round splits",
    Verdict.UNKNOWN: "unknown",
    Verdict.SINGLE: "",
}
_MOST_CANDIDATES_LISTED = 4

Varying = dict[str, set[str]]  # For each class of model, the settings in which its runs differ.


class RunLine(NamedTuple):
    group: Group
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
    return f"{score:,.0f}" if 1e4 <= abs(score) < 1e12 else f"{score:.4g}"


def _only_model(run: Run) -> Activity | None:
    """What describes the run's model, if it has just one."""
    return run.attempts[0].model if run.candidates == 1 and run.attempts else None


def _kind(model: Activity) -> str:
    return model.model_kind or model.model_name


def varying_settings(runs: Iterable[Run]) -> Varying:
    values: dict[tuple[str, str], set[Scalar]] = defaultdict(set)
    for model in filter(None, map(_only_model, runs)):
        for name, value in (model.model or {}).items():
            values[_kind(model), name].add(value)
    varying: Varying = defaultdict(set)
    for (kind, name), seen in values.items():
        if len(seen) > 1:
            varying[kind].add(name)
    return varying


def _settings(run: Run, varying: Varying) -> Params:
    model = _only_model(run)
    if model is None:
        return {}
    return {k: v for k, v in (model.model or {}).items() if k in varying.get(_kind(model), ())}


def _model_name(model: Activity) -> str:
    """A pipeline or a search is known by the model in it."""
    kind = _kind(model)
    return kind if kind == model.model_name else f"{model.model_name}({kind})"


def _model(group: Group, varying: Varying) -> str:
    run = group.example
    names = list(filter(None, dict.fromkeys(_model_name(each.model) for each in run.attempts)))
    text = counted(len(names), "kind") + " of model" if len(names) > 1 else "".join(names)
    own = varying_settings(group.runs) if len(group.runs) > 1 else {}
    shared = {k: v for k, v in _settings(run, varying).items() if k not in _settings(run, own)}
    if shared:
        text += f" with {params_text(shared)}"
    if run.is_search:
        text = f"{run.name}({text})" if text and text != run.name else run.name
    elif run.kind == "holdout" and not run.is_scored:
        text = "no model scored on it"
    elif run.kind not in ("holdout", "by hand", "training rows") or len(run.attempts) == 0:
        plain_score = run.name in ("cross_val_score", "cross_validate") and text
        text = text if plain_score else f"{run.name}({text})" if text else run.name
    return f"inner {text}" if run.parent else text


def _splitter(group: Group) -> str:
    run = group.example
    if run.kind == "training rows":
        return "scored on its training rows"
    if not run.attempts:
        return ""
    splitter = run.splitter
    if len(run.distinct_fits) == 1 and not splitter.family:
        train, test = map(len, run.distinct_fits[0].split.sides)
        return f"{train:,} train, {test:,} test"
    texts = {each.splitter.text for each in group.runs}
    if len({attempt.splitter.text for attempt in run.attempts} | texts) > 1:
        text = splitter.family or splitter.text
    else:
        text = splitter.text
    text = text.replace("(n_splits=", "(").replace("shuffle=True", "shuffled")
    return re.sub(r"\brandom_state=", "seed=", text)


def _range(scores: Sequence[float]) -> str:
    lowest, highest = number(min(scores)), number(max(scores))
    return lowest if lowest == highest else f"{lowest} to {highest}"


def _is_ranked(run: Run) -> bool:
    """Scores of different metrics have no best."""
    return len({attempt.activity.metric or "score" for attempt in run.attempts}) == 1


def _score(group: Group) -> str:
    run, bests = group.example, group.bests
    if not bests:
        return "no score" if any(fit.evaluation.failure for fit in run.fits) else ""
    metric = "" if run.metric in (None, "score") else f"{str(run.metric).removesuffix('_score')} "
    means = [best.mean for best in bests.values()]
    if len(run.params) > 1 and not _is_ranked(run):
        return _range([each.mean for own in bests for each in candidate_scores(own)])
    if len(run.params) > 1:
        word = "best "
    elif run.pooled_score is not None:
        word = "pooled "
    else:
        word = "mean " if len(next(iter(bests.values())).scores) > 1 else ""
    return f"{word}{metric}{_range(means)}"


def _candidate_name(run: Run, best: Best) -> str:
    params = dict(run.params[best.candidate])
    model = params.pop("model") if len(run.model_names) > 1 and "model" in params else ""
    settings = params_text(params)
    if model:
        return f"{model}({settings})" if settings else str(model)
    if not settings and not run.is_search:
        # Such as one model on other columns, which only its line tells apart.
        attempts = (each.attempts[0] for each in run.by_candidate if each.number == best.candidate)
        own = next(attempts).activity.location
        if own and len({attempt.activity.location for attempt in run.attempts}) > 1:
            return f"the one at {own}"
    return settings or f"candidate {best.candidate}"


def _candidates(run: Run) -> str:
    scores, count = candidate_scores(run), counted(run.candidates, "candidate")
    if len(run.params) < 2 or not scores:
        names = list(dict.fromkeys(name for params in run.params for name in params))
        return f"{count}, which differ in {a_few(names)}" if names else count
    if len(scores) == run.candidates <= _MOST_CANDIDATES_LISTED:
        listed = (f"{number(each.mean)} for {_candidate_name(run, each)}" for each in scores)
        return f"{count}: {'; '.join(listed)}"
    if not _is_ranked(run):
        return f"{count}, not all scored by one metric"
    best = (min if lower_is_better(run) else max)(scores, key=lambda each: each.mean)
    if len(scores) == 1:
        return f"{count}; the best is {_candidate_name(run, best)}"
    spread = _range([each.mean for each in scores])
    return f"{count} scored {spread}; the best is {_candidate_name(run, best)}"


def _best_of_loop(group: Group) -> str:
    bests, example = group.bests, group.example
    if len({best.mean for best in bests.values()}) < 2 or not _is_ranked(example):
        return ""
    run = (min if lower_is_better(example) else max)(bests, key=lambda each: bests[each].mean)
    settings = _settings(run, varying_settings(group.runs)) | run.params[bests[run].candidate]
    marks = [params_text(settings)] if settings else []
    if len({each.splitter.text for each in group.runs}) > 1:
        marks.append(run.splitter.text)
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


def _remarks(group: Group, folds_of_loop: str) -> Iterator[str]:
    run, count = group.example, len(group.runs)
    if count > 1 and group.parent:
        each = f", each of {counted(run.candidates, 'candidate')}" if run.candidates > 1 else ""
        yield f"{count:,} runs inside the one above{each}"
    elif count > 1:
        yield f"{count:,} runs{folds_of_loop}{_best_of_loop(group)}"
    elif run.candidates > 1:
        yield _candidates(run)
    causes = list(dict.fromkeys(each.judgement.cause for each in group.runs))
    yield from [cause for cause in causes if cause][:2]
    yield sampler_remark(group.runs)


def run_line(group: Group, varying: Varying, folds_of_loop: str) -> RunLine:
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
