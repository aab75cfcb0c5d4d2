"""What each hook does. Outside a recording, each only passes the call on."""

import contextlib
import functools
import inspect
import sys
from types import FrameType, GeneratorType
from typing import Any, Callable, Iterator

from . import frames
from .scope import Scope, current
from .searches import has_base, notice_search, search_behind, searching

Function = Callable[..., Any]


def parallel_call(original: Function) -> Function:
    def hook(self: Any, iterable: Any) -> Any:
        scope = current()
        if scope is None:
            return original(self, iterable)
        from .batches import Batch
        from .tasks import observed, unpack

        caller, source = sys._getframe(1), iterable
        while caller.f_back and (
            frames.is_ours(caller) or frames.module_of(caller).startswith("sklearn.utils.")
        ):
            source, caller = caller.f_locals.get("iterable", source), caller.f_back
        batch = Batch(scope, caller, source)
        jobs: Any = map(functools.partial(observed, batch), iterable)
        try:
            # joblib's progress messages give a total only for a list.
            results = original(self, list(jobs) if isinstance(iterable, (list, tuple)) else jobs)
        except BaseException:
            batch.close(completed=False)
            raise
        if isinstance(results, GeneratorType):
            return _unpack_lazily(batch, results, unpack)
        unpacked = [unpack(result) for result in results]
        batch.close(completed=True)
        return unpacked

    return hook


def _unpack_lazily(batch: Any, results: Any, unpack: Function) -> Iterator[Any]:
    with contextlib.closing(results):
        yield from map(unpack, results)
    batch.close(completed=True)


def direct_fit(original: Function) -> Function:
    """For `RFECV`, which does without joblib when `n_jobs` is 1."""

    def hook(*args: Any, **kwargs: Any) -> Any:
        scope, loop = current(), sys._getframe(1)
        search = (
            search_behind(scope, loop) if scope and loop.f_code.co_name == "<genexpr>" else None
        )
        if scope is None or search is None:
            return original(*args, **kwargs)
        from .batches import Batch
        from .tasks import observed

        batch = search.direct_batch = search.direct_batch or Batch(scope, loop.f_back or loop)
        task, _, _ = observed(batch, (original, args, kwargs))
        batch.close(completed=True)  # The search's own end tells whether every fold came.
        return task(*args, **kwargs)

    return hook


def search_fit(original: Function) -> Function:
    code = getattr(inspect.unwrap(original), "__code__", None)
    positional = code.co_varnames[1 : code.co_argcount] if code else ()

    def hook(self: Any, *args: Any, **kwargs: Any) -> Any:
        scope = current()
        if scope is None:
            return original(self, *args, **kwargs)
        names = dict(zip(("X", "y", *positional[2:]), args), **kwargs)
        with searching(scope, self, names, sys._getframe()):
            return original(self, *args, **kwargs)

    return hook


def check_cv(original: Function) -> Function:
    def hook(*args: Any, **kwargs: Any) -> Any:
        checked, scope = original(*args, **kwargs), current()
        if scope is not None:
            requested = args[0] if args else kwargs.get("cv")
            classifier = bool(args[2] if len(args) > 2 else kwargs.get("classifier"))
            if scope.search and scope.checked_cv and requested is scope.checked_cv[1]:
                requested = scope.checked_cv[0]  # A search checks `cv=5`, then passes it on.
            scope.checked_cv = (requested, checked, classifier)
        return checked

    return hook


def cut_rows(original: Function) -> Function:
    """`train_test_split` may be imported already, but it looks this helper up on each call."""

    def hook(data: Any, selector: Any, *args: Any, **kwargs: Any) -> Any:
        scope = current()
        callers = (f for f in frames.outward(sys._getframe(1)) if not frames.is_ours(f))
        caller = next((f for f in callers if not f.f_code.co_name.startswith("<")), None)
        if scope is not None and caller and caller.f_code.co_name == "train_test_split":
            from .holdouts import record_holdout

            try:
                record_holdout(scope, caller, data, selector)
            except Exception:
                scope.note_unseen("a train_test_split whose data the probe could not read")
        return original(data, selector, *args, **kwargs)

    return hook


def _at(frame: FrameType) -> str:
    location = frames.user_location(frame)
    return f" at {location}" if location else ""


def _is_delegated(caller: FrameType) -> bool:
    """Whether `split` is called by scikit-learn or by another splitter, not by a loop of fits."""
    if frames.in_sklearn(caller) or frames.is_ours(caller) or caller.f_code.co_name == "split":
        return True
    return hasattr(type(caller.f_locals.get("self")), "get_n_splits")


def split(original: Function) -> Function:
    """Notices loops that scikit-learn does not run. It records no rows: no fit has got them yet."""

    def hook(*args: Any, **kwargs: Any) -> Any:
        scope, caller = current(), sys._getframe(1)
        if scope is not None and not _is_delegated(caller):
            search = notice_search(scope, caller)
            if search is not None:
                search.entry.splits_by_hand = True
            scope.note_unseen(f"any fits in a hand-written loop over split(){_at(caller)}")
        return original(*args, **kwargs)

    return hook


def _carry_scope(function: Function, caller: FrameType) -> Function:
    """`function`, to be run in another thread as if it ran here."""
    outer = current()
    search = search_behind(outer, caller) if outer else None

    def carried(*args: Any, **kwargs: Any) -> Any:
        # With nobody recording here, a pool's thread must not fall back on its creator's scope.
        scope = outer.inner(search, outer.within, id(sys._getframe())) if outer else Scope((), {})
        with scope:
            return function(*args, **kwargs)

    return carried


def thread_start(original: Function) -> Function:
    def hook(self: Any) -> Any:
        if current() is not None:
            run = _carry_scope(self.run, sys._getframe(1))

            def run_once() -> None:
                vars(self).pop("run", None)  # It refers back to the thread.
                run()

            self.run = run_once
        return original(self)

    return hook


def _notice_processes(caller: FrameType) -> None:
    scope = current()
    callers = (frames.module_of(f).split(".")[0] for f in frames.outward(caller))
    plumbing = ("multiprocessing", "concurrent", "threading", "probe", "_split_probe")
    starter = next((name for name in callers if name not in plumbing), "joblib")
    if scope is not None and starter not in ("joblib", "sklearn", "distributed"):
        scope.note_unseen(f"processes that joblib did not start{_at(caller)}")
        search = notice_search(scope, caller)
        if search is not None:
            search.entry.started_processes = True


def process_work(original: Function) -> Function:
    def hook(*args: Any, **kwargs: Any) -> Any:
        _notice_processes(sys._getframe(1))
        return original(*args, **kwargs)

    return hook


def submit(original: Function) -> Function:
    """For the methods of pools whose first argument is the function to run."""

    def hook(pool: Any, *args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        if not has_base(type(pool), "ThreadPool") and not has_base(
            type(pool), "ThreadPoolExecutor"
        ):
            _notice_processes(caller)
        elif args and not frames.module_of(caller).startswith("joblib."):  # Its tasks have scopes.
            args = (_carry_scope(args[0], caller), *args[1:])
        return original(pool, *args, **kwargs)

    return hook
