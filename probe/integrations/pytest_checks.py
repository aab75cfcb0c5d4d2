"""Records each test, and fails those whose recording has an error."""

from __future__ import annotations  # pytest 8.0 has no public `FixtureDef`.

import contextlib
from collections.abc import Generator, Iterator

import pytest

from probe.analysis.evidence import Evidence
from probe.analysis.labels import column_problem, column_problems
from probe.api.no_findings import checked_codes, doubts_in, errors_in
from probe.api.recording import Recording, recording_of
from probe.capture.declared.watching import columns_named
from probe.capture.log import Log
from probe.capture.scope import current
from probe.configuration import Options, project_options
from probe.errors import ProbeError
from probe.integrations.pytest_summary import REPORT_FIELD, Examined
from probe.integrations.shared_work import SharedWork

_RECORDING = pytest.StashKey[Recording]()
_OUTCOME = pytest.StashKey[Examined]()


def _options(config: pytest.Config) -> Options:
    try:
        project = project_options(config.rootpath)
    except ProbeError as error:
        raise pytest.UsageError(str(error)) from None
    return project._replace(
        groups=config.getoption("probe_groups") or project.groups,
        time=config.getoption("probe_time") or project.time,
        strict=config.getoption("probe_strict") or project.strict,
    )


def _recording(options: Options) -> contextlib.AbstractContextManager[Recording]:
    return recording_of(Log(columns=columns_named(options.groups, options.time)))


@contextlib.contextmanager
def recording_for_fixture(item: pytest.Item) -> Iterator[Recording]:
    if _RECORDING in item.stash:
        yield item.stash[_RECORDING]
    else:
        with _recording(_options(item.config)) as recording:
            yield recording


def _marked_codes(item: pytest.Item) -> list[str]:
    codes = []
    for marker in item.iter_markers("probe_ignore"):
        if not marker.args:
            raise ProbeError('probe_ignore takes codes, as in probe_ignore("splits-differ")')
        codes += checked_codes(marker.args, "probe_ignore")
    return codes


class Checks:
    """A recording lasts from a test's setup to its teardown, since fixtures often prepare data."""

    def __init__(self, config: pytest.Config) -> None:
        self._options = _options(config)
        self._open = contextlib.ExitStack()
        self._log = Log()  # Of the test that is running.
        self._shared = SharedWork()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, object, object]:
        if not isinstance(collector, pytest.Module):
            return (yield)
        with _recording(self._options) as recording:
            scope = current()
            assert scope is not None
            with self._shared.importing(collector, recording.log, scope):
                return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, object, object]:
        with self._open:  # After Ctrl-C, no teardown closes the recording.
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        item.stash[_RECORDING] = self._open.enter_context(_recording(self._options))
        self._log, scope = item.stash[_RECORDING].log, current()
        assert scope is not None
        self._shared.recall_data(item, scope)
        yield
        self._shared.recall_work(item, scope)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object]
    ) -> Generator[None, object, object]:
        scope = current()
        if fixturedef.scope == "function" or scope is None:
            return (yield)
        with self._shared.setting_up(fixturedef, self._log, scope):
            return (yield)

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[object]) -> None:
        self._shared.forget(fixturedef)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        yield  # A test that fails by itself is not judged, since its recording is cut short.
        if faults := self._judge(item):
            pytest.fail("\n\n".join(faults), pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        with self._open:
            try:
                return (yield)
            finally:
                del item.stash[_RECORDING]  # pytest keeps every item until the session ends.

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call" and _OUTCOME in item.stash:
            # xdist sends a report's attributes to the process that prints the summary.
            setattr(report, REPORT_FIELD, item.stash[_OUTCOME])
            del item.stash[_OUTCOME]
        return report

    def _judge(self, item: pytest.Item) -> list[str]:
        """The reasons to fail the test. What it is not failed for goes to the summary."""
        try:
            ignore = [*self._options.ignore, *_marked_codes(item)]
        except ProbeError as error:
            return [str(error)]
        evidence = Evidence(item.stash[_RECORDING].log)
        if not evidence.log.activities():
            return []
        faults, doubts = errors_in(evidence, ignore), doubts_in(evidence, ignore)
        if self._options.strict:
            faults, doubts = faults + doubts, []
        problems = tuple(column_problems(evidence.log))  # Not every test has to use the column.
        item.stash[_OUTCOME] = Examined(
            runs=len(evidence.runs),
            failed=bool(faults),
            doubts=doubts,
            unchecked=[gap for gap in evidence.unchecked if not gap.endswith(problems)],
            columns={column.field: column_problem(column) for column in evidence.log.columns},
        )
        return faults
