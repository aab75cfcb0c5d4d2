"""An IPython shell that accepts what Jupyter's kernel accepts, with no window to show it in."""

import importlib.util
import os
import sys
from typing import Any, Dict, List, Optional

import IPython
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ..capture import places
from .cells import Cell

# The magics that Jupyter's kernel adds to IPython. They only speak to the notebook's window.
_WINDOW_MAGICS = "autosave clear cls connect_info edit less man more qtconsole subshell"
# It comes with IPython 7.23 and later. Like Jupyter, it starts each cell on a new figure.
_DRAWS_INLINE = importlib.util.find_spec("matplotlib_inline") is not None
_INLINE_BACKEND = "module://matplotlib_inline.backend_inline"


class _Kernel:
    """What notebooks and widget libraries ask of `get_ipython().kernel`. No window is listening."""

    def __init__(self, shell: "ZMQInteractiveShell") -> None:
        self.shell = shell
        self.language_info = {"name": "python", "file_extension": ".py"}

    def get_parent(self, channel: Optional[str] = None) -> Dict[str, Any]:
        """The window's message that started this cell."""
        return {}

    def do_shutdown(self, restart: bool = False) -> Dict[str, Any]:
        self.shell.ask_exit()
        return {"status": "ok", "restart": restart}

    @property
    def comm_manager(self) -> Any:
        return importlib.import_module("comm").get_comm_manager()  # It comes with Jupyter.


class ZMQInteractiveShell(InteractiveShell):  # type: ignore[misc]
    """It has the name of Jupyter's shell, since that is how code asks "am I in a notebook?"."""

    cell = Cell("", "", [])
    kernel: _Kernel

    async def run_notebook_cell(self, cell: Cell) -> Optional[BaseException]:
        """The exception that the cell ended with, if any."""
        self.cell = cell
        places.source_names[places.NAMELESS] = cell.name
        # IPython 7.17 began to want the cell as plain Python, and 7.0 brought top-level `await`.
        wants_python = IPython.version_info >= (7, 17)
        plain = {"transformed_cell": self._as_python(cell.source)} if wants_python else {}
        if IPython.version_info >= (7,) and self.should_run_async(cell.source, **plain):
            outcome = await self.run_cell_async(cell.source, store_history=True, **plain)
        else:
            outcome = self.run_cell(cell.source, store_history=True)
        error: Optional[BaseException] = outcome.error_before_exec or outcome.error_in_exec
        return error

    def _as_python(self, source: str) -> str:
        try:
            return self.transform_cell(source)
        except Exception:
            return ""  # `run_cell` meets the same error, and shows it.

    def transform_cell(self, raw_cell: str) -> str:
        """Keep the editor's line numbers. IPython drops blank lines and a `%%time` at the top."""
        start = max(self.cell.source.find(raw_cell.strip()), 0)
        python: str = super().transform_cell(raw_cell)
        return "\n" * self.cell.source.count("\n", 0, start) + python

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """Whatever `%matplotlib` asks for, no figure may open a window or need a browser."""
        return super().enable_matplotlib("inline" if _DRAWS_INLINE else "agg")

    def enable_gui(self, gui: Any = None) -> None:
        """There is no window to serve, but `%matplotlib inline` asks."""

    def ask_exit(self) -> None:
        """What `exit()` calls. As in Jupyter, the rest of that cell still runs."""
        self.exit_now = True

    def _showtraceback(self, kind: Any, error: Any, lines: List[str]) -> None:
        print(self.InteractiveTB.stb2text(lines), file=sys.stderr)


def make_shell() -> ZMQInteractiveShell:
    os.environ["MPLBACKEND"] = _INLINE_BACKEND if _DRAWS_INLINE else "agg"
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.colors = "nocolor"
    config.InteractiveShell.display_page = True  # `name?` must not wait in a pager.
    shell: ZMQInteractiveShell = ZMQInteractiveShell.instance(config=config)
    shell.kernel = _Kernel(shell)
    shell.display_formatter.active_types = ["text/plain"]  # Nobody would see the pictures.
    for name in _WINDOW_MAGICS.split():
        shell.register_magic_function(lambda line: None, "line", name)
    name_code = shell.compile.cache

    def name_and_remember(*args: Any, **kwargs: Any) -> Any:
        filename = name_code(*args, **kwargs)
        places.source_names[filename] = shell.cell.name
        return filename

    shell.compile.cache = name_and_remember
    return shell
