"""Everything that can be concluded from one log."""

import io
from collections.abc import Iterator
from functools import cached_property

from probe.analysis.assembly import assemble
from probe.analysis.assertion import assert_runs_identical
from probe.analysis.contest_walk import Contests
from probe.analysis.findings import Finding, examine
from probe.analysis.findings.finding import Scene
from probe.analysis.labels import Field, LabelIndex, column_problems
from probe.analysis.phrases import counted
from probe.analysis.relations import Relation, relate
from probe.analysis.rows import RowIndex
from probe.analysis.runs import Run
from probe.analysis.silencing import faulty_comments, is_silenced
from probe.capture.log import Log
from probe.storage.format1 import from_pickle
from probe.storage.reading import read_archive
from probe.storage.writing import write_archive


class _Conclusions:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.index = RowIndex()
        contests = Contests(log, self.index)
        self.steps, self.missed = contests.steps, contests.missed
        self.runs = assemble(contests, self.index)

    @cached_property
    def labels(self) -> LabelIndex:
        return LabelIndex(self.log, self.index)

    @cached_property
    def relations(self) -> list[Relation]:
        return relate(self.runs, self.index)

    @cached_property
    def examined(self) -> tuple[list[Finding], list[str]]:
        return examine(Scene(self.log, self.runs, self.steps, self.index, self.labels))


class Evidence:
    """While `live` is true the log may still grow, so nothing is remembered."""

    def __init__(self, log: Log, *, live: bool = False) -> None:
        self.log = log
        self.live = live
        self._settled: _Conclusions | None = None

    def __getstate__(self) -> bytes:
        """A pickle holds a saved recording, and so nothing that a file would not."""
        file = io.BytesIO()
        write_archive(self.log, file)
        return file.getvalue()

    def __setstate__(self, saved: bytes | dict[str, Log]) -> None:
        if isinstance(saved, dict):
            self.log = from_pickle(saved["log"])
        else:
            self.log = read_archive(io.BytesIO(saved), "the pickled recording")
        self.live, self._settled = False, None

    @property
    def _conclusions(self) -> _Conclusions:
        if self.live:
            return _Conclusions(self.log)
        self._settled = self._settled or _Conclusions(self.log)
        return self._settled

    @property
    def runs(self) -> list[Run]:
        return self._conclusions.runs

    @property
    def labels(self) -> LabelIndex:
        return self._conclusions.labels

    @property
    def index(self) -> RowIndex:
        return self._conclusions.index

    @property
    def findings(self) -> list[Finding]:
        return [each for each in self._conclusions.examined[0] if not is_silenced(each, self.log)]

    @property
    def silenced(self) -> list[Finding]:
        """The findings that a `# probe: ignore[CODE]` comment keeps out of `findings`."""
        return [each for each in self._conclusions.examined[0] if is_silenced(each, self.log)]

    @property
    def relations(self) -> list[Relation]:
        return self._conclusions.relations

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
        gaps = [*conclusions.missed, *conclusions.examined[1]]
        for run in conclusions.runs:
            if run.fits and not run.table.readable:
                gaps.append(f"copies and holdout rows in {run.title}, whose data cannot be read")
            if run.fits and run.parent is not None and not run.is_traced:
                gaps.append(
                    f"which outer rows the inner {run.title} used: its data was resampled or "
                    "rewritten on the way in, so its indices count its own rows"
                )
        gaps += faulty_comments(self.log)
        gaps += [f"a declared column: {problem}" for problem in column_problems(self.log)]
        gaps += _unmatched_declarations(conclusions, "groups", "groups")
        gaps += _unmatched_declarations(conclusions, "times", "time")
        return list(dict.fromkeys(gaps))

    def assert_same_splits(self, *, per_round: bool = False) -> None:
        """Raise `SplitsNotIdentical` unless every run with several candidates is `identical`."""
        __tracebackhide__ = True
        conclusions = self._conclusions
        assert_runs_identical(conclusions.runs, conclusions.missed, per_round=per_round)

    def __repr__(self) -> str:
        runs = self.runs
        verdicts = ", ".join(dict.fromkeys(run.verdict for run in runs))
        label = "Preview" if self.is_preview else "Recording"
        return f"<{label} of {counted(len(runs), 'run')}{': ' if runs else ''}{verdicts}>"


def _unmatched_declarations(conclusions: _Conclusions, field: Field, word: str) -> Iterator[str]:
    labels = conclusions.labels
    declared = labels.declared(field)
    for run in conclusions.runs if declared else ():
        if declared and run.fits and (unmatched := labels.unmatched_rows(run, field)):
            some = f"{unmatched:,} of " if unmatched < run.table.rows else ""
            goal = "the declared column" if declared.origins else f"the {declared.rows:,} declared"
            yield (
                f"{word} in {run.title}: {some}its {counted(run.table.rows, 'row')} could not be "
                f"matched with {goal}"
            )
