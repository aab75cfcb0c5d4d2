"""Recordings: making, saving and loading them."""

import contextlib
import sys
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from probe.analysis.evidence import Evidence
from probe.analysis.labels import column_problems
from probe.analysis.runs import Run
from probe.api.no_findings import assert_no_findings
from probe.capture.content.containers import count_rows, library_of
from probe.capture.declared.watching import columns_named
from probe.capture.following.labels import ranks
from probe.capture.following.tracker import Tracker
from probe.capture.log import Log, Table
from probe.capture.scope import current
from probe.capture.session import capturing
from probe.errors import BadArgument
from probe.storage.files import PathLike
from probe.storage.reading import read_log
from probe.storage.writing import write_log

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Recording(Evidence):
    """The rows that each fit received, and what follows from them."""

    def save(self, path: PathLike) -> None:
        """Write one file that `probe.load`, `probe show` and `probe diff` read."""
        write_log(self.log, path)

    def assert_no_findings(self, *, strict: bool = False, ignore: Collection[str] = ()) -> None:
        """Raise `FindingsFound` on an error, or if nothing was recorded.

        With `strict`, also on a warning or a run with no verdict. `ignore` takes codes.
        """
        __tracebackhide__ = True
        assert_no_findings(self._snapshot(), strict=strict, ignore=ignore)

    def plot(self, ax: "Axes | None" = None, *, run: Run | None = None) -> "Axes":
        """Draw the fold map of `run`, by default the first search or cross-validation."""
        from probe.report.plots import plot_run

        return plot_run(self, run, ax)

    def show(self, *, full: bool = False) -> None:
        """Print the report that `probe show` prints. `full` adds the fold tables and maps."""
        from probe.output.console import make_console
        from probe.report.terminal import print_report

        print_report(make_console(), self._snapshot(), full=full)

    def _repr_html_(self) -> str:
        from probe.report.html_report import html_fragment

        return html_fragment(self._snapshot())

    def _snapshot(self) -> Evidence:
        """The evidence so far. Inside the block, `self` would judge the log anew at each look."""
        return Evidence(self.log) if self.live else self


def _declare(argument: str, field: str, values: Any) -> Table:
    """A table of the ranks of the user's `groups=` or `time=`, so that no value is kept."""
    if np.ndim(values) != 1:
        raise BadArgument(f"{argument}= takes the name of a column, or one value for each row")
    if argument == "time" and isinstance(next(iter(values), None), str):
        raise BadArgument("time= is text, which may not sort by date: parse it into dates first")
    try:
        codes = ranks(values).astype(np.int32)
    except TypeError as error:
        raise BadArgument(f"{argument}= holds values that cannot be sorted: {error}") from None
    return Table(rows=len(codes), **{field: codes})


def _check_holdout(rows: Any) -> None:
    advice = "holdout= takes the held-out rows themselves, such as X_test or X[indices]"
    if not (isinstance(rows, list) or hasattr(rows, "shape")):
        raise BadArgument(advice)
    if (
        len(getattr(rows, "shape", ())) < 2
        and np.ndim(rows[:1]) == 1
        and np.asarray(rows[:1]).dtype.kind in "biu"
    ):
        raise BadArgument(f"{advice}, not indices or a mask")
    if not library_of(rows) or not count_rows(rows):
        raise BadArgument(f"{advice}; this {type(rows).__name__} is empty or cannot be read")


def _follow_holdout(rows: Any) -> Table | None:
    """Have the tracker remember the held-out rows for the whole block."""
    scope = current()
    known = scope and scope.shared[Tracker].follow(rows, sys._getframe())
    if known:
        known.pinned = True
    return known.table if known else None


@contextlib.contextmanager
def recording_of(log: Log, holdout: Any = None) -> Iterator[Recording]:
    """Capture into `log` until the block ends."""
    recording = Recording(log, live=True)
    try:
        with capturing(log):
            if holdout is not None:
                log.holdout, holdout = _follow_holdout(holdout), None
            yield recording
    except Exception as error:
        log.crash = type(error).__name__  # Not its message, which could hold data.
        raise
    finally:
        recording.live = False


@contextlib.contextmanager
def _insisting_on_columns(
    log: Log, block: contextlib.AbstractContextManager[Recording]
) -> Iterator[Recording]:
    """Raises if no frame in the block had a declared column, which is known only at its end."""
    with block as recording:
        yield recording
    if log.activities() and (problems := column_problems(log)):
        raise BadArgument("; ".join(problems))


def record(
    *, groups: Any = None, time: Any = None, holdout: Any = None
) -> contextlib.AbstractContextManager[Recording]:
    """Record which rows each model is fitted and scored on, inside a `with` block.

    `groups` and `time` name a column of a frame that the block uses, or give one value for each
    row of the outermost data. `holdout` gives rows that no search should see. They add checks, and
    are not passed to scikit-learn.
    """
    if holdout is not None:
        _check_holdout(holdout)
    names = (each if isinstance(each, str) else None for each in (groups, time))
    log = Log(columns=columns_named(*names))
    for argument, field, values in (("groups", "groups", groups), ("time", "times", time)):
        if values is not None and not isinstance(values, str):
            log.declared.append(_declare(argument, field, values))
    return _insisting_on_columns(log, recording_of(log, holdout))


def load(path: PathLike) -> Recording:
    """Read a file that `Recording.save` or `probe run --save` wrote."""
    return Recording(read_log(path))
