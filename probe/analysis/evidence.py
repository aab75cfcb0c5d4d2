"""Everything that can be concluded from one log."""

from collections.abc import Iterator
from functools import cached_property

from probe.analysis.assembly import assemble
from probe.analysis.assertion import assert_runs_identical
from probe.analysis.findings import Finding, examine
from probe.analysis.labels import Field, Labels
from probe.analysis.phrases import counted
from probe.analysis.runs import Run
from probe.capture.log import Log

ALWAYS_UNSEEN = (
    "preprocessing or feature selection done before the split",
    "rows that a sampler inside a pipeline adds or drops",
)


class _Conclusions:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.runs = assemble(log)
        self.labels = Labels(self.runs, log.declared)

    @cached_property
    def examined(self) -> tuple[list[Finding], list[str]]:
        return examine(self.runs, self.labels, self.log.holdout)


class Evidence:
    """While `live` is true the log may still grow, so nothing is remembered."""

    def __init__(self, log: Log, *, live: bool = False) -> None:
        self.log = log
        self.live = live
        self._settled: _Conclusions | None = None

    def __getstate__(self) -> dict[str, object]:
        return {"log": self.log, "live": False, "_settled": None}

    def _catch_up(self) -> None:
        """Where whoever fills a live log can bring it up to date."""

    @property
    def _conclusions(self) -> _Conclusions:
        if self.live:
            self._catch_up()
            return _Conclusions(self.log)
        self._settled = self._settled or _Conclusions(self.log)
        return self._settled

    @property
    def runs(self) -> list[Run]:
        return self._conclusions.runs

    @property
    def labels(self) -> Labels:
        return self._conclusions.labels

    @property
    def findings(self) -> list[Finding]:
        return self._conclusions.examined[0]

    @property
    def environment(self) -> dict[str, str]:
        """The versions of `python`, `sklearn` and `numpy` that made the recording."""
        return self.log.environment

    @property
    def is_preview(self) -> bool:
        return self.log.preview

    @property
    def unchecked(self) -> list[str]:
        """What this recording cannot speak for."""
        conclusions = self._conclusions
        gaps = [*self.log.unseen, *conclusions.examined[1]]
        for run in conclusions.runs:
            if run.fits and run.table.row_ids is None:
                gaps.append(f"copies and holdout rows in {run.title}, whose data cannot be read")
            if run.fits and run.parent is not None and run.match is None:
                gaps.append(
                    f"which outer rows the inner {run.title} used: its data was resampled or "
                    "rewritten on the way in, so its indices count its own rows"
                )
        gaps += _missing_labels(conclusions, "groups", "groups")
        gaps += _missing_labels(conclusions, "times", "time")
        return list(dict.fromkeys([*gaps, *ALWAYS_UNSEEN]))

    def assert_same_splits(self, *, per_round: bool = False) -> None:
        """Raise `SplitsNotIdentical` unless every run with several candidates is `identical`."""
        __tracebackhide__ = True
        assert_runs_identical(self.runs, per_round=per_round)

    def __repr__(self) -> str:
        runs = self.runs
        verdicts = ", ".join(dict.fromkeys(run.verdict for run in runs))
        label = "Preview" if self.is_preview else "Recording"
        return f"<{label} of {counted(len(runs), 'run')}{': ' if runs else ''}{verdicts}>"


def _missing_labels(conclusions: _Conclusions, field: Field, word: str) -> Iterator[str]:
    labels = conclusions.labels
    without = [run for run in conclusions.runs if labels.of(run, field) is None]
    declared = labels.declared(field)
    if declared is not None:
        for run in without:
            yield (
                f"{word} in {run.title}: its {counted(run.table.rows, 'row')} could not be matched "
                f"with the {declared.rows:,} declared"
            )
    elif without:
        scope = "" if len(without) == len(conclusions.runs) else " in some runs"
        yield f"{word}{scope} (none given)"
