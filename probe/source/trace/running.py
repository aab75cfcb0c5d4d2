"""Runs a program under the tracer, in any environment."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from probe.environments.interpreter import Environment
from probe.environments.recorded import _signals_passed_to

EXAMPLES = {path.stem: path for path in sorted(Path(__file__).with_name("examples").glob("*.py"))}


class Call(NamedTuple):
    """All the calls of one function along one path, as the tracer counted them."""

    parent: int  # The caller's position among the calls, or -1.
    name: str
    module: str
    file: str
    line: int
    times: int
    role: str  # "fit", "split", "hand-over" (to another thread or process), or "".
    owner: str  # The class of the estimator or splitter.
    takes_anything: bool


class Trace(NamedTuple):
    python: str
    sklearn: str | None
    complete: bool  # False if another profiler had the hook for some or all of the run.
    calls: list[Call]


def trace_program(environment: Environment, words: Sequence[str]) -> tuple[int, Trace | None]:
    """Its exit status, and its trace unless it died before handing that over."""
    first_folder = os.getcwd() if words[0] == "-m" else os.path.dirname(os.path.realpath(words[0]))
    variables = environment.variables() | {"SPLIT_PROBE_USER_FOLDER": first_folder}
    with tempfile.TemporaryDirectory(prefix="split-probe-") as folder:
        result = Path(folder, "trace.json")
        child = subprocess.Popen(
            environment.command("capture.tracer", str(result), *words), env=variables
        )
        with child, _signals_passed_to(child):
            code = child.wait()
        status = code if code >= 0 else 128 - code
        if not result.exists():
            return status, None
        fields = json.loads(result.read_bytes())
    return status, Trace(**fields | {"calls": [Call(**call) for call in fields["calls"]]})
