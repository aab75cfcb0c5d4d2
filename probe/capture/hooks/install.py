"""Where the hooks go, and for how long. Nothing is imported for them: they wait for modules."""

import contextlib
import functools
import importlib
import os
import sys
import threading
from types import ModuleType
from typing import Iterator, List

from ..patches import Patches

# A module of the program's, and the file whose `place` hooks it.
_HOOKS = (
    ("threading", "threads"),
    ("concurrent.futures.thread", "threads"),
    ("concurrent.futures.process", "threads"),
    ("multiprocessing.process", "threads"),
    ("multiprocessing.pool", "threads"),
    ("cloudpickle.cloudpickle", "pickling"),
    ("joblib.externals.cloudpickle.cloudpickle", "pickling"),
    ("joblib.parallel", "joblib"),
    ("sklearn.externals.joblib.parallel", "joblib"),  # scikit-learn carried a copy until 0.21.
    ("sklearn.feature_selection._rfe", "joblib"),
    ("sklearn.feature_selection.rfe", "joblib"),
    ("sklearn.base", "estimators"),
    ("sklearn.model_selection._split", "splitters"),
    ("sklearn.metrics", "metrics"),
    ("sklearn.inspection", "metrics"),
    ("sklearn.feature_selection", "column_scores"),
    ("scipy.stats", "column_scores"),
    ("pandas", "pandas"),
    ("optuna.study.study", "studies"),
    ("xgboost.training", "boosters"),
    ("lightgbm.engine", "boosters"),
)


def _place(file: str, module: ModuleType) -> None:
    if file == "joblib" and "numpy" not in sys.modules:
        return  # joblib loads NumPy if it is installed, and without it there is no scikit-learn.
    hooks = importlib.import_module("." + file, __package__)
    if file == "joblib":
        hooks.place(_patches, module, hooks_installed)
    else:
        hooks.place(_patches, module)


_patches = Patches()
_users: List[None] = []  # One item for each block that needs the hooks now.
_lock = threading.RLock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()  # Another thread may have held it at the fork.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def add_column_hooks() -> None:
    """Add the hooks that only a declared column needs, since they slow pandas down a little.

    Call it inside `hooks_installed`, which removes them with the others.
    """
    with _lock:
        if "column_loss" not in _patches.seen:
            _patches.seen.add("column_loss")
            for module in ("pandas", "polars"):
                _patches.when_imported(module, functools.partial(_place, "column_loss"))


@contextlib.contextmanager
def hooks_installed() -> Iterator[None]:
    """Shared by all threads and nested blocks: the last one to leave removes the hooks."""
    try:
        with _lock:
            _users.append(None)
            if len(_users) == 1:
                for module, file in _HOOKS:
                    _patches.when_imported(module, functools.partial(_place, file))
        yield
    finally:
        with _lock:
            _users.pop()
            if not _users:
                _patches.undo()
