"""Calls uv, with the user's own index settings."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from probe.environments.processes import describe_exit, run_process
from probe.errors import ProbeError

# Only there to end a hang: compiling 0.18.0, or a download on a slow line, takes minutes.
INSTALL_TIME_LIMIT = 1800.0


class NoSolution(ProbeError):
    """The packages asked for do not exist together, for this Python and platform."""


def uv(
    *args: str | Path,
    folder: Path,
    variables: Mapping[str, str] | None = None,
    timeout: float = INSTALL_TIME_LIMIT,
) -> str:
    """Run uv in `folder`, away from the settings of whatever project the user stands in."""
    from uv import find_uv_bin

    inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}
    done = run_process(
        [find_uv_bin(), "--quiet", "--color=never", *map(str, args)],
        variables={**inherited, "UV_NO_WRAP": "1", **(variables or {})},
        timeout=timeout,
        folder=folder,
    )
    if not done.returncode:
        return done.stdout
    kind = NoSolution if "No solution found" in done.stderr else ProbeError
    raise kind(f"uv: {one_line(done.stderr) or describe_exit(done.returncode)}")


def one_line(errors: str, limit: int = 500) -> str:
    """An installer's message without its drawing characters, cut to fit a cell of a table."""
    text = " ".join(re.sub(r"^error:|[\u00d7\u2500-\u25ff]", " ", errors).split())
    # The start says what failed, and the end says why.
    return text if len(text) <= limit else f"{text[: limit // 2]} ... {text[-limit // 2 :]}"
