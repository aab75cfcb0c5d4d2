"""What pytest loads in every project where split-probe is installed: options, marker and fixture.

It stands outside the `probe` package and imports that only when asked to. A test suite that does
not use it then starts as quickly as before, and may even have a `probe` module of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from probe import Recording


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("probe", "split-probe: which rows each model really saw").addoption
    add("--probe", action="store_true", help="record each test, and fail it on an error finding")
    add("--probe-strict", action="store_true", help="the same, and on a warning or no verdict")
    add("--probe-groups", metavar="COLUMN", help="the same, with this column as the groups")
    add("--probe-time", metavar="COLUMN", help="the same, with this column as the time")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "probe_ignore(*codes): --probe does not fail this test for these findings"
    )
    if any(map(config.getoption, ("probe", "probe_strict", "probe_groups", "probe_time"))):
        from probe.integrations.pytest_checks import Checks
        from probe.integrations.pytest_summary import ClosingSection

        config.pluginmanager.register(Checks(config))
        config.pluginmanager.register(ClosingSection(config))


@pytest.fixture
def probe_recording(request: pytest.FixtureRequest) -> Iterator[Recording]:
    """The recording of the current test so far. It does not need --probe."""
    from probe.integrations.pytest_checks import recording_for_fixture

    with recording_for_fixture(request.node) as recording:
        yield recording
