"""Runs a notebook's code cells through IPython, so that magics work."""

import json
import os
import sys
from typing import Any, List, Tuple

from ..capture import frames


def read_cells(path: str) -> List[Tuple[int, str]]:
    """The code cells, numbered among all cells from 1. Raises ValueError for anything else."""
    with open(path, "rb") as file:
        try:
            cells = json.load(file)["cells"]
            return [
                (number, "".join(cell["source"]))
                for number, cell in enumerate(cells, 1)
                if cell["cell_type"] == "code"
            ]
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{path} is not a Jupyter notebook of format 4") from None


def _make_shell() -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):  # type: ignore[misc]
        def enable_gui(self, gui: Any = None) -> None:
            """There is no window to serve, but `%matplotlib inline` asks."""

    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.colors = "nocolor"
    return Shell.instance(config=config)


def run_notebook(path: str) -> int:
    cells = read_cells(path)
    os.environ.setdefault("MPLBACKEND", "agg")  # As in Jupyter, `plt.show()` must not block.
    try:
        shell = _make_shell()
    except ImportError:
        print(f"probe: a notebook needs IPython, which {sys.executable} lacks", file=sys.stderr)
        return 2
    os.chdir(os.path.dirname(os.path.abspath(path)))  # Where Jupyter starts its kernel.
    sys.path.insert(0, "")
    name_code = shell.compile.cache

    def name_and_remember(*args: Any, **kwargs: Any) -> Any:
        filename = name_code(*args, **kwargs)
        frames.source_names[filename] = frames.source_names[frames.NAMELESS]
        return filename

    shell.compile.cache = name_and_remember
    for number, source in cells:
        frames.source_names[frames.NAMELESS] = f"{os.path.basename(path)}, cell {number}"
        outcome = shell.run_cell(source, store_history=True)
        error = outcome.error_before_exec or outcome.error_in_exec
        if isinstance(error, (SystemExit, KeyboardInterrupt)):
            raise error
        if error is not None:
            return 1
    return 0
