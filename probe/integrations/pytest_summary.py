"""The section that `pytest --probe` adds to the end of pytest's output."""

from collections import defaultdict
from typing import Any, TypedDict

import pytest

from probe.analysis.phrases import counted

REPORT_FIELD = "split_probe"
_MOST_SHOWN = 10  # Without `-v`.


class Examined(TypedDict):
    """What one test's recording showed, as plain data that xdist can send."""

    runs: int
    failed: bool
    doubts: list[str]
    unchecked: list[str]
    columns: dict[str, str]  # For "groups" and "times", why the declared column was of no use.


class ClosingSection:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._outcomes: dict[str, Examined] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if outcome := getattr(report, REPORT_FIELD, None):
            self._outcomes[report.nodeid] = outcome

    def _unused_columns(self) -> dict[str, str]:
        """By option, the problem of each declared column that served no test at all."""
        problems = defaultdict(list)
        for outcome in self._outcomes.values():
            for field, problem in outcome["columns"].items():
                problems["groups" if field == "groups" else "time"].append(problem)
        # The longest is the one with a suggestion.
        return {option: max(texts, key=len) for option, texts in problems.items() if all(texts)}

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        typed = any(self._config.getoption(f"probe_{name}") for name in self._unused_columns())
        is_worker = hasattr(self._config, "workerinput")  # It has seen only some of the tests.
        if typed and not is_worker and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _remarks(self) -> list[str]:
        """Each once, since a function that many tests call gives them all the same warning."""
        tests_by_text = defaultdict(list)
        for test, outcome in sorted(self._outcomes.items()):
            for text in [*outcome["doubts"], *(f"not checked: {t}" for t in outcome["unchecked"])]:
                tests_by_text[text].append(test)
        return [
            f"{first}{' and ' + counted(len(more), 'more test') if more else ''}\n{text}\n"
            for text, (first, *more) in sorted(
                tests_by_text.items(), key=lambda each: each[0].startswith("not checked")
            )
        ]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("split-probe")
        remarks = self._remarks()
        shown = remarks if self._config.getoption("verbose") > 0 else remarks[:_MOST_SHOWN]
        for remark in shown:
            terminalreporter.line(remark)
        if len(shown) < len(remarks):
            terminalreporter.line(f"and {len(remarks) - len(shown):,} more, which -v shows")
        for option, problem in self._unused_columns().items():
            terminalreporter.line(f"{option} not checked: {problem}", red=True)
        judged = [outcome for outcome in self._outcomes.values() if outcome["runs"]]
        runs, failed = (sum(each[key] for each in judged) for key in ("runs", "failed"))
        terminalreporter.line(
            f"{counted(runs, 'run')} in {counted(len(judged), 'test')}; {failed:,} failed the check"
            if judged
            else "No test that ran to its end split or scored any data, so nothing was checked."
        )
