"""Runs a program under `remote/call_log.py`, and ties what it noted to the release's source."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from probe.across.trials import Trial, hidden_streams, stop_if_interrupted
from probe.environments.programs import run_under
from probe.errors import ProbeError
from probe.source.definitions import Definition, Excerpt
from probe.source.installed import codebase_on
from probe.source.modules import Module, UnreadableSource


@dataclass(eq=False)
class TracedFunction:
    """A function or method that ran. A closure counts as part of the function around it."""

    definition: Definition
    owners: set[tuple[str, str]] = field(default_factory=set)
    """The module and name of each class whose objects it ran for."""
    constants: dict[str, set[str]] = field(default_factory=dict)
    """For each parameter, digests of the constants that it was given."""
    compiled: set[str] = field(default_factory=set)
    """The compiled modules that it uses."""


@dataclass(eq=False)
class ComparedCall:
    """One call, with digests of what it was given and what it gave."""

    name: str  # As in `SVC.fit`, whichever class defines the method.
    function: TracedFunction | None
    line: int  # Where it is defined, which for a closure is not where `function` starts.
    site: int  # The line of the program that led to it.
    inputs: dict[str, str]
    outputs: dict[str, str]
    raised: str
    start: int  # Time is counted in calls started.
    end: int
    callees: list["ComparedCall"] = field(default_factory=list)


class Trace:
    """The calls that one release made, and when each of its lines first ran."""

    def __init__(self, trial: Trial, fields: dict[str, Any]) -> None:
        self.label = trial.label
        self.scipy: str = fields["scipy"]
        self.codebase = codebase_on([fields["folder"]])
        self._lines: dict[str, dict[str, int]] = fields["lines"]
        self._definitions: dict[str, list[Definition]] = {}
        self._by_definition: dict[Definition, TracedFunction] = {}
        functions = [self._function(row) for row in fields["functions"]]
        self.program = ComparedCall("the program", None, 0, 0, {}, {}, "", -1, len(fields["calls"]))
        calls: list[ComparedCall] = []
        for start, row in enumerate(fields["calls"]):
            parent, position = row.pop("parent"), row.pop("function")
            line = fields["functions"][position]["line"]
            calls.append(ComparedCall(**row, function=functions[position], line=line, start=start))
            (calls[parent] if parent >= 0 else self.program).callees.append(calls[-1])

    @cached_property
    def functions(self) -> list[TracedFunction]:
        return list(self._by_definition.values())

    def first_ran(self, excerpt: Excerpt) -> int | None:
        """When any of these lines first ran, or None if none did."""
        lines = self._lines.get(excerpt.module.name, {})
        times = (lines.get(str(number)) for number in range(excerpt.first, excerpt.last + 1))
        return min((time for time in times if time is not None), default=None)

    def functions_in(self, module_name: str) -> list[Definition]:
        """Its functions and methods, whether they ran or not."""
        if module_name not in self._definitions:
            module = self.codebase.files.module(module_name)
            self._definitions[module_name] = list(_outer_functions(module))
        return self._definitions[module_name]

    def _function(self, row: dict[str, Any]) -> TracedFunction | None:
        for definition in self.functions_in(row["module"]):
            if definition.excerpt.first <= row["line"] <= definition.excerpt.last:
                function = self._by_definition.setdefault(definition, TracedFunction(definition))
                function.compiled.update(row["compiled"])
                if row["name"] == definition.name:
                    function.owners.update(map(tuple, row["owners"]))
                    function.constants = {name: set(d) for name, d in row["constants"].items()}
                return function
        return None


def _outer_functions(module: object) -> Iterator[Definition]:
    try:
        found = Definition.of_module(module).descendants() if isinstance(module, Module) else ()
    except UnreadableSource:
        return
    yield from (definition for definition in found if definition.kind in ("function", "method"))


def trace(trial: Trial, words: Sequence[str], key: str) -> Trace:
    """Run the program again under the tracer.

    Raises `ProbeError` if that run ends differently from `trial`, or if calls were missed.
    """
    environment = trial.choice.prepare()
    with (
        hidden_streams(key) as streams,
        run_under("remote.call_log", environment, words, **streams) as (status, result),
    ):
        stop_if_interrupted(status)
        if result is None or status != trial.status:
            raise ProbeError(f"under the tracer, it ended in another way on {trial.label}")
        fields = json.loads(result.read_bytes())
    if not fields["complete"]:
        raise ProbeError("a debugger or a coverage tool took Python's tracing hook")
    if not fields["folder"]:
        raise ProbeError(f"it does not import scikit-learn on {trial.label}")
    return Trace(trial, fields)
