"""Were different models scored on the same data with different folds?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from probe.analysis.findings.finding import Finding
from probe.analysis.models import model_key
from probe.analysis.runs import Run
from probe.analysis.splits import unordered_key


def _related(first: Run, second: Run) -> bool:
    """One evaluates the other's winner again, or is the nested version of the other's search."""
    if first.name == second.calls[0].model_name or second.name == first.calls[0].model_name:
        return True
    ours, theirs = (
        {model_key(run.calls[0], params) for params in run.params} for run in (first, second)
    )
    return not ours.isdisjoint(theirs)


def _is_scored(run: Run) -> bool:
    one_set_of_folds = run.kind != "curve" and run.verdict in ("single", "identical")
    return one_set_of_folds and any(fit.score is not None for fit in run.fits)


def compared_on_different_folds(roots: Sequence[Run]) -> Iterator[Finding]:
    by_data: dict[object, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in filter(_is_scored, roots):
        if run.table.digest is not None:
            # Equal arrays are one object, in a live recording and in a loaded one.
            data = (run.table.digest, id(run.table.targets), run.context[1])
            by_data[data][model_key(run.calls[0], run.params[0])].append(run)
    for models in by_data.values():
        baseline, *others = models.values()
        if not others:
            continue
        # Models repeated over the same seeds are paired, so one shared set of folds is enough.
        known_folds = {unordered_key(run.fold_sets[0]) for run in baseline}
        for runs in others:
            paired = any(unordered_key(run.fold_sets[0]) in known_folds for run in runs)
            if not paired and not _related(baseline[0], runs[0]):
                ours, theirs = (run.calls[0].model_name for run in (runs[0], baseline[0]))
                yield Finding(
                    "compared-on-different-folds",
                    "warning",
                    f"it scored {ours} on other folds of the same data than {baseline[0].title} "
                    f"used for {theirs}, so part of any gap between them is the folds",
                    "pass one splitter with an integer seed to both",
                    runs[0],
                )
