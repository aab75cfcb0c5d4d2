"""The probed side of `probe ask`: `_runner FOLDER MODULE[=FEATURE]...`.

Each question's results go into FOLDER as soon as they exist, so that a crash loses only the rest.
"""

import contextlib
import gc
import importlib
import io
import json
import os
import warnings
from types import ModuleType
from typing import Any, Dict, List

from ...capture.log import Log
from ...capture.session import capturing, environment
from ...storage.files import written_whole
from ...storage.writing import write_log

VERSIONS = "versions"


class _Seen(List[Any]):
    """Stands in for an experiment's `seen` list, and remembers what the experiment clears."""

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


def _trial(module: ModuleType, function: str, stem: str) -> Dict[str, Any]:
    seen, printed, run = _Seen(), io.StringIO(), getattr(module, function)
    spied = hasattr(module, "seen")
    if spied:
        vars(module)["seen"] = seen
    with capturing(Log()) as log, contextlib.redirect_stdout(printed):
        value = run()
    if not isinstance(value, (bool, dict)):  # Or a forgotten `return` would read as "no".
        raise TypeError(f"{function}() returned {type(value).__name__}, not a bool")
    for activity in (*log.searches, *log.calls):
        activity.location = None  # It would be the line of whatever started probe.
    write_log(log, f"{stem}.{function}", portable=False)
    return {
        "value": value,
        "printed": printed.getvalue(),
        "description": run.__doc__ or "",
        "seen": seen.splits if spied else None,
    }


def _observe(name: str, feature: str, stem: str) -> Dict[str, Any]:
    if feature and not _has_feature(feature):
        return {"lacks": "this release has no " + feature.replace(":", ".")}
    module = importlib.import_module("." + name, __package__)
    if hasattr(module, "not_applicable") and module.not_applicable():
        return {"lacks": module.not_applicable.__doc__}
    trials = {"experiment": _trial(module, "experiment", stem)}
    # Only the control that must come out the other way; both, while the answer is still open.
    for control, same_way in (("control_no", False), ("control_yes", True)):
        if trials["experiment"]["value"] is not same_way:
            trials[control] = _trial(module, control, stem)
    return {"trials": trials}


def _hand_over(stem: str, result: Dict[str, Any]) -> None:
    with written_whole(stem + ".json") as file:
        file.write(json.dumps(result).encode())


def _import_sklearn() -> None:
    """The import is most of the run, and collecting its objects, now or at exit, frees nothing."""
    gc.disable()
    try:
        importlib.import_module("sklearn.model_selection")
        if hasattr(gc, "freeze"):  # Since Python 3.7.
            gc.freeze()
    finally:
        gc.enable()


def main(words: List[str]) -> None:
    folder, *requests = words
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Several experiments do on purpose what earns a warning.
        _import_sklearn()
        _hand_over(os.path.join(folder, VERSIONS), environment())
        for request in requests:
            name, _, feature = request.partition("=")
            stem = os.path.join(folder, name)
            try:
                result = _observe(name, feature, stem)
            except Exception as error:
                result = {"problem": f"the experiment crashed: {type(error).__name__}: {error}"}
            _hand_over(stem, result)
