"""Runs the experiments of `probe ask` in the probed interpreter: `_runner FOLDER REQUESTS`.

REQUESTS is a JSON list, with the path of each question's file and the feature that it needs. Each
question's results go into FOLDER as soon as they exist, so that a crash loses only the rest.
"""

import contextlib
import gc
import importlib
import importlib.util
import io
import json
import os
import sys
import traceback
import warnings
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any, Dict, List

from ...capture.log import Log
from ...capture.session import capturing, environment
from ...storage.files import written_whole
from ...storage.writing import write_log

VERSIONS = "versions"


class _Seen(List[Any]):
    """Replaces an experiment's `seen` list, and keeps every split even if that is cleared."""

    def __init__(self) -> None:
        self.splits: List[Any] = []

    def append(self, fit: Any) -> None:
        super().append(fit)
        self.splits.append([[int(row) for row in side] for side in fit[-2:]])


def _has_feature(feature: str) -> bool:
    """`feature` is `module` or `module:name.name`. A module that is there but broken raises."""
    module, _, names = feature.partition(":")
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name and (module + ".").startswith(error.name + "."):
            return False
        raise
    for name in filter(None, names.split(".")):
        if not hasattr(found, name):
            return False
        found = getattr(found, name)
    return True


def _is_ours(module: ModuleType) -> bool:
    """Whether the question is from the catalogue, and not a file of the user's."""
    return module.__package__ == __package__


def _load(path: str) -> ModuleType:
    folder, name = os.path.split(os.path.splitext(path)[0])
    if os.path.samefile(folder, os.path.dirname(__file__)):
        return importlib.import_module("." + name, __package__)
    sys.path.insert(0, folder)  # As for a script, so that it can import the files beside it.
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location(name, path, loader=SourceFileLoader(name, path))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)  # Where pickle looks its classes up.
    spec.loader.exec_module(module)
    return module


def _trial(module: ModuleType, function: str, stem: str) -> Dict[str, Any]:
    seen, printed, run = _Seen(), io.StringIO(), getattr(module, function)
    spied = _is_ours(module) and hasattr(module, "seen")  # A user may mean anything by that name.
    if spied:
        vars(module)["seen"] = seen
    with capturing(Log()) as log, contextlib.redirect_stdout(printed):
        value = run()
    if isinstance(value, sys.modules["numpy"].bool_):
        value = bool(value)
    # Anything else is refused, or a forgotten `return` would read as "no".
    if not (isinstance(value, bool) or (isinstance(value, dict) and _is_ours(module))):
        raise TypeError(f"{function}() returned {type(value).__name__}, not True or False")
    for activity in log.activities():
        activity.location = None  # It would be the line of whatever started probe.
    write_log(log, f"{stem}.{function}", portable=False)
    return {
        "value": value,
        "printed": printed.getvalue(),
        "description": " ".join((run.__doc__ or f"{function}()").split()),
        "seen": seen.splits if spied else None,
    }


def _lacking(feature: str) -> str:
    """Why a question does not apply, if it needs a feature that is not there."""
    package = feature.partition(":")[0].partition(".")[0]
    if package in ("", "sklearn"):
        has_it = not feature or _has_feature(feature)
        return "" if has_it else "this release has no " + feature.replace(":", ".")
    try:
        return "" if _has_feature(feature) else f"{feature.replace(':', '.')} is not installed"
    except ImportError:
        return f"{package} cannot be imported beside this release"


def _observe(path: str, feature: str, stem: str) -> Dict[str, Any]:
    lacks = _lacking(feature)
    if lacks:
        return {"lacks": lacks}
    module = _load(path)
    if hasattr(module, "not_applicable") and module.not_applicable():
        return {"lacks": module.not_applicable.__doc__ or "not_applicable() says so"}
    trials = {"experiment": _trial(module, "experiment", stem)}
    # Only the control that must give the opposite answer is run. If the experiment gave
    # fingerprints, the answer is not known yet, so both are.
    for control, same_way in (("control_no", False), ("control_yes", True)):
        if trials["experiment"]["value"] is not same_way and hasattr(module, control):
            trials[control] = _trial(module, control, stem)
    return {"trials": trials}


def _crash(error: BaseException, path: str) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    where = f" at line {lines[-1]}" if lines else ""
    return f"the experiment crashed{where}: {type(error).__name__}: {error}"


def _hand_over(stem: str, result: Dict[str, Any]) -> None:
    with written_whole(stem + ".json") as file:
        file.write(json.dumps(result).encode())


def _import_sklearn() -> None:
    """Import it with the garbage collector off, and exempt its objects from later collections.

    The import takes most of the command's time, and collecting those objects frees nothing.
    """
    gc.disable()
    try:
        importlib.import_module("sklearn.model_selection")
        if hasattr(gc, "freeze"):  # Since Python 3.7.
            gc.freeze()
    finally:
        gc.enable()


def main(words: List[str]) -> None:
    folder, requests = words
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Several experiments do on purpose what earns a warning.
        _import_sklearn()
        _hand_over(os.path.join(folder, VERSIONS), environment())
        for number, (path, feature) in enumerate(json.loads(requests)):
            stem = os.path.join(folder, str(number))
            try:
                result = _observe(path, feature, stem)
            except (Exception, SystemExit) as error:
                result = {"problem": _crash(error, path)}
            _hand_over(stem, result)
