"""Carries what a shared fixture did into the recording of each test that uses it.

A fixture with a module's scope runs once, while the first of its tests is recorded. Without this, a
leak in it would fail that test or none, depending on the order in which the tests run.
"""

from __future__ import annotations  # pytest 8.0 has no public `FixtureDef`.

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

import pytest

from probe.capture.declared.finder import Declaration
from probe.capture.declared.watching import Watchers, look_for_columns
from probe.capture.following.known import Known
from probe.capture.following.tracker import Tracker
from probe.capture.log import Activity, Log, running_test
from probe.capture.scope import Scope
from probe.capture.steps import Lives


class _Work(NamedTuple):
    activities: list[Activity]
    tables: list[Known]
    declarations: list[Declaration]


def _declarations(scope: Scope) -> list[Declaration]:
    finders = scope.shared[Watchers].finders(scope) if Watchers in scope.shared else []
    return [each for finder in finders for each in finder.declarations]


class SharedFixtures:
    def __init__(self) -> None:
        self._work: dict[pytest.FixtureDef[Any], _Work] = {}
        self._lives = Lives()

    @contextlib.contextmanager
    def setting_up(self, fixture: pytest.FixtureDef[Any], log: Log, scope: Scope) -> Iterator[None]:
        earlier = {activity.id for activity in log.activities()}
        earlier_declarations = len(_declarations(scope))
        yield
        look_for_columns(scope, None, None)
        activities = [each for each in log.activities() if each.id not in earlier]
        declarations = _declarations(scope)[earlier_declarations:]
        if activities or declarations:
            tables = scope.shared[Tracker].remembered()
            self._work[fixture] = _Work(activities, tables, declarations)

    def forget(self, fixture: pytest.FixtureDef[Any]) -> None:
        self._work.pop(fixture, None)

    def recall_data(self, item: pytest.Item, scope: Scope) -> None:
        """Before the test's setup, since its own fixtures may work on the shared ones' data."""
        for fixture, work in self._work.items():
            if fixture.argname in getattr(item, "fixturenames", ()):
                scope.shared[Tracker].recall(work.tables)
        if self._work:
            # These pass through every test, since any of them may fit a shared model again.
            scope.shared[Lives].recall(self._lives)
        self._lives = scope.shared[Lives]

    def recall_work(self, item: pytest.Item, scope: Scope) -> None:
        """After the setup, which may have replaced a fixture by one with another parameter."""
        values = getattr(item, "funcargs", {})
        for fixture, work in self._work.items():
            name, cached = fixture.argname, fixture.cached_result
            if name not in values or cached is None or values[name] is not cached[0]:
                continue  # Another fixture has its name here.
            for activity in map(copy.copy, work.activities):
                vars(activity).update(running_test())
                scope.add(activity)  # The test that set it up has it already, and is left so.
            for finder in scope.shared[Watchers].finders(scope) if work.declarations else ():
                finder.recall(work.declarations)
