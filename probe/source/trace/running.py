"""Runs a program under the tracer, in any environment."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from probe.environments.interpreter import Environment
from probe.environments.programs import run_under

EXAMPLES = {path.stem: path for path in sorted(Path(__file__).with_name("examples").glob("*.py"))}


class CountedCall(NamedTuple):
    """All the calls of one function along one path, as the tracer counted them."""

    parent: int  # The caller's position among the calls, or -1.
    name: str
    module: str
    file: str
    line: int
    times: int
    role: str  # "fit", "split", "hand-over" (to another thread or process), or "".
    owner: str  # The class of the estimator or splitter.
    takes_anything: bool  # It has `*args` and `**kwargs`, as a decorator's wrapper does.


class CallCounts(NamedTuple):
    """What the tracer handed over."""

    python: str
    sklearn: str | None
    complete: bool  # False if another profiler had the hook for some or all of the run.
    calls: list[CountedCall]


def trace_program(
    environment: Environment, words: Sequence[str], **streams: Any
) -> tuple[int, CallCounts | None]:
    """Its exit status, and its trace unless it died before handing that over."""
    with run_under("remote.tracer", environment, words, **streams) as (status, result):
        if result is None:
            return status, None
        fields = json.loads(result.read_bytes())
    return status, CallCounts(
        **fields | {"calls": [CountedCall(**call) for call in fields["calls"]]}
    )
