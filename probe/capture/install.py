"""Where the hooks go, and for how long. Nothing is imported for them: they wait for modules."""

import contextlib
import functools
import inspect
import os
import sys
import threading
from types import ModuleType
from typing import Any, Iterator, List, Optional

from . import hooks, releases
from .patches import Patches
from .searches import has_base


def _cross_validates(cls: type) -> bool:
    code = getattr(inspect.unwrap(cls.__init__), "__code__", None)  # type: ignore[misc]
    return bool(code and "cv" in code.co_varnames) or has_base(cls, "BaseSearchCV")


def _patch_estimator(patches: Patches, cls: type) -> None:
    module = sys.modules.get(cls.__module__)
    if module is None or cls.__module__ == "__main__" or "<" in cls.__qualname__:
        patches.wrap(cls, "fit", hooks.search_fit, pickled_by_value=True)
    else:
        patches.wrap(cls, "fit", hooks.search_fit)
        patches.wrap(module, "check_cv", hooks.check_cv)
        patches.wrap(module, "_rfe_single_fit", hooks.direct_fit)


def _subclasses(cls: type) -> Iterator[type]:
    subclass: type
    for subclass in type.__subclasses__(cls):
        yield subclass
        yield from _subclasses(subclass)


def _patch_estimators(patches: Patches, module: ModuleType) -> None:
    root = module.BaseEstimator
    for cls in set(_subclasses(root)):
        if _cross_validates(cls):
            _patch_estimator(patches, cls)
    own = vars(root).get("__init_subclass__")

    def on_subclass(cls: type, **options: Any) -> None:
        inherited = super(root, cls).__init_subclass__
        (own.__get__(None, cls) if own else inherited)(**options)
        if _users and _cross_validates(cls):
            _patch_estimator(patches, cls)

    patches.replace(root, "__init_subclass__", classmethod(on_subclass))  # type: ignore[arg-type]


def _patch_splitters(patches: Patches, module: ModuleType) -> None:
    for name in releases.ROW_CUTTERS:
        patches.wrap(module, name, hooks.cut_rows)
    for value in list(vars(module).values()):
        if isinstance(value, type) and value.__module__ == module.__name__:
            patches.wrap(value, "split", hooks.split)


def _install(patches: Patches) -> None:
    def wrap(module: str, owner: Optional[str], name: str, hook: hooks.Function) -> None:
        patches.when_imported(
            module, lambda loaded: patches.wrap(getattr(loaded, owner or "", loaded), name, hook)
        )

    for name in releases.JOBLIB_MODULES:
        wrap(name, "Parallel", "__call__", hooks.parallel_call)
    wrap("threading", "Thread", "start", hooks.thread_start)
    wrap("concurrent.futures.thread", "ThreadPoolExecutor", "submit", hooks.submit)
    wrap("multiprocessing.process", "BaseProcess", "start", hooks.process_work)
    wrap("concurrent.futures.process", "ProcessPoolExecutor", "submit", hooks.submit)
    for name in ("apply_async", "_map_async", "imap", "imap_unordered"):
        wrap("multiprocessing.pool", "Pool", name, hooks.submit)
    wrap("sklearn.model_selection._validation", None, "check_cv", hooks.check_cv)
    patches.when_imported("sklearn.base", functools.partial(_patch_estimators, patches))
    patches.when_imported(
        "sklearn.model_selection._split", functools.partial(_patch_splitters, patches)
    )


_patches = Patches()
_users: List[None] = []
_lock = threading.RLock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()  # Another thread may have held it at the fork.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@contextlib.contextmanager
def hooks_installed() -> Iterator[None]:
    """Shared by all threads and nested blocks: the last one to leave removes the hooks."""
    try:
        with _lock:
            _users.append(None)
            if len(_users) == 1:
                _install(_patches)
        yield
    finally:
        with _lock:
            _users.pop()
            if not _users:
                _patches.undo()
