"""Runs a script, module or notebook in this interpreter, as plain `python` would."""

import builtins
import contextlib
import os
import pkgutil
import runpy
import signal
import sys
import types
from importlib.machinery import SourceFileLoader
from typing import Callable, List, Optional

from ..capture import frames


def _without_our_frames(trace: Optional[types.TracebackType]) -> Optional[types.TracebackType]:
    kept = []
    while trace is not None:
        if not frames.is_ours(trace.tb_frame):
            kept.append(trace)
        trace = trace.tb_next
    with contextlib.suppress(AttributeError):  # Read-only on 3.6, where inner frames stay.
        for outer, inner in zip(kept, [*kept[1:], None]):
            outer.tb_next = inner
    return kept[0] if kept else None


def hide_our_frames(error: Optional[BaseException]) -> None:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        error.__traceback__ = _without_our_frames(error.__traceback__)
        error = error.__cause__ or error.__context__


def _search_first(folder: str) -> None:
    if not getattr(sys.flags, "safe_path", False):
        sys.path.insert(0, folder)


def _execute(words: List[str]) -> Optional[BaseException]:
    """Raises what a script raises. A notebook shows its own exception, so that one is returned."""
    # A new module that stays: worker processes and exit handlers look the user's classes up in it.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    if sys.version_info < (3, 14):  # Later Pythons compute annotations, unless this hides them.
        main.__annotations__ = {}
    vars(main)["__builtins__"] = builtins
    run_as_main = runpy._run_module_as_main  # type: ignore[attr-defined]
    sys.argv = list(words)
    if words[0] == "-m":
        del sys.argv[1]
        _search_first(os.getcwd())
        run_as_main(words[1])
        return None
    path = os.path.abspath(words[0]) if sys.version_info[:2] >= (3, 9) else words[0]
    if path.lower().endswith(".ipynb"):
        from .notebook import run_notebook

        return run_notebook(path)
    if pkgutil.get_importer(path) is not None:  # A folder or an archive with a `__main__.py`.
        sys.path.insert(0, path)
        run_as_main("__main__", alter_argv=False)
        return None
    _search_first(os.path.dirname(os.path.realpath(path)))
    vars(main).update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    with open(path, "rb") as script:
        source = script.read()
    exec(compile(source, path, "exec", dont_inherit=True), vars(main))
    return None


_own_main = sys.modules["__main__"]  # Keeps the module that called us alive once it is replaced.


def run_program(words: List[str], on_crash: Callable[[str], None] = lambda name: None) -> int:
    """Run `[PATH, ARGS...]` or `["-m", MODULE, ARGS...]`, print a traceback, return the status.

    If an exception ends the program, `on_crash` gets the name of its type. The message could hold
    the user's data.
    """
    try:
        ending = _execute(words)
    except SystemExit as stop:
        ending = stop
    except BaseException as error:
        hide_our_frames(error)
        sys.excepthook(type(error), error, error.__traceback__)
        ending = error
    if isinstance(ending, SystemExit):
        if ending.code is None or isinstance(ending.code, int):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    if ending is None:
        return 0
    sys.last_value = ending  # As Python itself does, for whatever runs at exit.
    on_crash(type(ending).__name__)
    return 128 + signal.SIGINT if isinstance(ending, KeyboardInterrupt) else 1
