"""Draws the comparison of two recordings."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from probe.analysis.codes import Agreement
from probe.analysis.phrases import counted
from probe.analysis.scores import best_candidate
from probe.analysis.two_recordings import RunDiff, overall
from probe.output.console import indented, plain
from probe.report.run_lines import metric_name

_STYLES = {Agreement.SAME_ORDER: "bold green", Agreement.DIFFERENT_ROWS: "bold red"}
_CONCLUSIONS = {
    Agreement.SAME_ORDER: (
        "The folds are the same, index for index, so they do not explain a score gap."
    ),
    Agreement.SAME_ROWS: (
        "The rows are the same but their order is not, which alone can move a score."
    ),
    Agreement.UNKNOWN: "A recording is empty or lacks fits, so the folds cannot be compared.",
    Agreement.DIFFERENT_ROWS: "The folds differ, which can explain a score gap.",
}
_OTHER_DATA = "The indices are the same but the data is not, so they may pick other rows."
# Of more runs than this, only those that differ most are listed.
_MOST_RUNS = 20


def _details(diff: RunDiff) -> Iterator[str]:
    yield from diff.details
    if diff.same_data is False:
        yield "the data differs, in its values or in the order of its rows"
    if diff.first is None or diff.second is None:
        return
    first, second = best_candidate(diff.first), best_candidate(diff.second)
    if first and second:
        yield f"mean score: {first.mean:.6g} in A, {second.mean:.6g} in B"
        metrics = [metric_name(run.metric) for run in (diff.first, diff.second)]
        if all(metrics) and metrics[0] != metrics[1]:
            yield "the metrics differ: {} in A, {} in B".format(*metrics)


def print_diff(console: Console, diffs: Sequence[RunDiff]) -> None:
    worst_first = sorted(diffs, key=lambda diff: -list(Agreement).index(diff.outcome))
    for diff in worst_first[:_MOST_RUNS] if len(diffs) > _MOST_RUNS else diffs:
        styled = Text(diff.outcome, _STYLES.get(diff.outcome, "bold yellow"))
        console.print(Text.assemble(plain(diff.title), ": ", styled))
        for line in _details(diff):
            console.print(indented(plain(line)))
    if len(diffs) > _MOST_RUNS:
        console.print(f"... and {counted(len(diffs) - _MOST_RUNS, 'more run')}, none worse")
    outcome = overall(diffs)
    other_data = outcome == Agreement.SAME_ORDER and any(diff.same_data is False for diff in diffs)
    console.print(Text("\n" + (_OTHER_DATA if other_data else _CONCLUSIONS[outcome]), "bold"))
