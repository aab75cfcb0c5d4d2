"""Runs a notebook from top to bottom, as Jupyter's "Run All" would.

The cells run in this process, through IPython, where the recorder or the tracer sees them.
"""

import asyncio
import importlib.util
import io
import os
import sys
from typing import Any, Optional

from ..capture import places
from .cells import read_cells

# About the time between two cells in Jupyter, during which the notebook's own tasks get to run.
_SECONDS_BETWEEN_CELLS = 0.02


def run_notebook(path: str) -> Optional[BaseException]:
    """The exception that stopped the notebook, if one did. It has been shown already."""
    cells = read_cells(path)
    if importlib.util.find_spec("IPython") is None:
        print(
            f"probe: a notebook needs IPython, which {sys.executable} lacks. Install it there, "
            "or add `--with ipython` to --sklearn.",
            file=sys.stderr,
        )
        raise SystemExit(2)
    from .shell import make_shell

    places.source_files.update({cell.name: os.path.abspath(path) for cell in cells})
    _accept_any_character()
    shell = make_shell()
    os.chdir(os.path.dirname(os.path.abspath(path)))  # Where Jupyter starts its kernel.
    sys.path.insert(0, "")
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    for cell in cells:
        if "skip-execution" in cell.tags:
            continue
        # Jupyter runs every cell inside an event loop, which `asyncio.create_task` relies on.
        error: Optional[BaseException] = loop.run_until_complete(shell.run_notebook_cell(cell))
        if isinstance(error, KeyboardInterrupt):
            return error
        if error is not None and "raises-exception" not in cell.tags:
            return error
        if shell.exit_now:
            break
        if _has_unfinished_tasks(loop):
            loop.run_until_complete(asyncio.sleep(_SECONDS_BETWEEN_CELLS))
    return None


def _accept_any_character() -> None:
    """Jupyter's output takes any text, so a cell must not fail on our stream's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper) and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    else:  # Python 3.6.
        sys.stdout = io.TextIOWrapper(
            sys.stdout.buffer, sys.stdout.encoding, "backslashreplace", line_buffering=True
        )


def _has_unfinished_tasks(loop: asyncio.AbstractEventLoop) -> bool:
    owner: Any = asyncio if hasattr(asyncio, "all_tasks") else asyncio.Task  # Moved in Python 3.7.
    return any(not task.done() for task in owner.all_tasks(loop))
