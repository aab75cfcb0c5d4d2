"""Carries work that is done once into the recording of each test that builds on it.

A fixture with a module's scope runs once, while the first of its tests is recorded, and the code at
the top of a test module runs before any test. Without this, a leak in either would fail one test or
none, depending on the order in which the tests run.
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


def _work_since(log: Log, scope: Scope, earlier: set[str], declared: int) -> _Work | None:
    look_for_columns(scope, None, None)
    activities = [each for each in log.activities() if each.id not in earlier]
    declarations = _declarations(scope)[declared:]
    if not activities and not declarations:
        return None
    return _Work(activities, scope.shared[Tracker].remembered(), declarations)


def _add_to_test(work: _Work, scope: Scope) -> None:
    for activity in map(copy.copy, work.activities):
        vars(activity).update(running_test())
        scope.add(activity)  # The test that set a fixture up has it already, and is left so.
    for finder in scope.shared[Watchers].finders(scope) if work.declarations else ():
        finder.recall(work.declarations)


class SharedWork:
    def __init__(self) -> None:
        self._work: dict[pytest.FixtureDef[Any], _Work] = {}
        self._imports: dict[object, _Work] = {}
        # A module that several test modules import runs only once, so the data that it prepares
        # is known to every test. What it scores counts only for the module that imported it first.
        self._from_helpers = _Work([], [], [])
        self._lives = Lives()

    @contextlib.contextmanager
    def setting_up(self, fixture: pytest.FixtureDef[Any], log: Log, scope: Scope) -> Iterator[None]:
        earlier = {activity.id for activity in log.activities()}
        earlier_declarations = len(_declarations(scope))
        yield
        if work := _work_since(log, scope, earlier, earlier_declarations):
            self._work[fixture] = work

    @contextlib.contextmanager
    def importing(self, module: pytest.Module, log: Log, scope: Scope) -> Iterator[None]:
        scope.shared[Tracker].recall(self._from_helpers.tables)
        self._pass_lives_on(scope)
        yield
        work = _work_since(log, scope, set(), 0)
        if work is None:
            return
        self._imports[module] = work
        steps = [each for each in log.steps if each.location in log.files]
        outside = {s.id: s for s in steps if log.files[s.location or ""] != str(module.path)}
        for known in work.tables:
            if known.table.made_by and outside.keys() >= set(known.table.made_by):
                self._from_helpers.tables.append(known)
                self._from_helpers.activities.extend(outside[name] for name in known.table.made_by)

    def _imported_for(self, item: pytest.Item) -> list[_Work]:
        own = [self._imports[node] for node in item.listchain() if node in self._imports]
        return [*own, self._from_helpers]

    def _pass_lives_on(self, scope: Scope) -> None:
        """Fitted models pass through every test, since any of them may fit a shared one again."""
        if self._work or self._imports:
            scope.shared[Lives].recall(self._lives)
        self._lives = scope.shared[Lives]

    def forget(self, fixture: pytest.FixtureDef[Any]) -> None:
        self._work.pop(fixture, None)

    def recall_data(self, item: pytest.Item, scope: Scope) -> None:
        """Before the test's setup, since its own fixtures may work on the shared ones' data."""
        for fixture, work in self._work.items():
            if fixture.argname in getattr(item, "fixturenames", ()):
                scope.shared[Tracker].recall(work.tables)
        for work in self._imported_for(item):
            scope.shared[Tracker].recall(work.tables)
        self._pass_lives_on(scope)

    def recall_work(self, item: pytest.Item, scope: Scope) -> None:
        """After the setup, which may have replaced a fixture by one with another parameter."""
        values = getattr(item, "funcargs", {})
        for fixture, work in self._work.items():
            name, cached = fixture.argname, fixture.cached_result
            if name not in values or cached is None or values[name] is not cached[0]:
                continue  # Another fixture has its name here.
            _add_to_test(work, scope)
        for work in self._imported_for(item):
            _add_to_test(work, scope)
