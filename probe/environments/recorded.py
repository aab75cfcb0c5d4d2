"""Runs a user's program under the recorder."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from probe.capture.log import Log
from probe.environments.interpreter import Environment
from probe.environments.programs import run_under


class Recorded(NamedTuple):
    status: int
    log: Log | None  # None if the process ended before it could hand its log over.


def record_program(environment: Environment, words: Sequence[str], **options: Any) -> Recorded:
    with run_under("remote.runner", environment, words, **options) as (status, result):
        from probe.storage.reading import read_log  # Only now: NumPy would delay the start.

        return Recorded(status, read_log(result, portable=False) if result else None)
