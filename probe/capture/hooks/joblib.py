"""The index hook. scikit-learn hands nearly every fit of its loops to `joblib.Parallel`."""

import contextlib
import functools
from types import GeneratorType, ModuleType
from typing import Any, Callable, Iterator, Optional

from .. import frames
from ..batches import Batch
from ..patches import Patches
from ..steps import OpenStep
from ..tasks import Installer, observed, take_over_reports, unpack
from ..wrapping import HookedCall, Observer


def _close(batch: Batch, completed: bool, results: Any = None) -> None:
    try:
        take_over_reports(batch)
        if completed:
            batch.finish(results)
    except Exception:
        batch.fail()
    batch.release()


def _unpack_lazily(batch: Batch, results: Any) -> Iterator[Any]:
    completed = False
    try:
        with contextlib.closing(results):
            yield from map(unpack, results)
        completed = True
    finally:
        _close(batch, completed)


def _on_parallel(installer: Installer, call: HookedCall) -> Optional[Callable[[], None]]:
    if len(call.args) != 2:
        return None
    iterable = source = call.args[1]
    caller = frames.caller_of(call.frame)
    if frames.module_of(call.caller).startswith("sklearn.utils."):  # Its own `Parallel` is between.
        source = frames.variables_of(call.caller).get("iterable", iterable)
    batch = Batch(call.scope, caller, source)
    jobs: Any = map(functools.partial(observed, batch, installer), iterable)
    # joblib's progress messages give a total only for a list.
    call.args = call.args[0], list(jobs) if isinstance(iterable, (list, tuple)) else jobs

    def end() -> None:
        if call.error is not None:
            _close(batch, completed=False)
        elif isinstance(call.result, GeneratorType):
            batch.caller = None  # The caller may return before the results are used up.
            call.result = _unpack_lazily(batch, call.result)
        else:
            call.result = [unpack(result) for result in call.result]
            _close(batch, True, call.result)

    return end


def _on_direct_fit(installer: Installer, call: HookedCall) -> Optional[Callable[[], None]]:
    """For `RFECV`, which does without joblib when `n_jobs` is 1."""
    step, loop = call.context, call.caller
    if not isinstance(step, OpenStep) or loop.f_code.co_name != "<genexpr>":
        return None
    batch = step.direct_batch = step.direct_batch or Batch(call.scope, loop.f_back or loop)
    call.function = observed(batch, installer, (call.function, call.args, call.kwargs))[0]
    batch.caller = None
    return lambda: batch.finish(None)  # The search's own end tells whether every fold came.


@functools.lru_cache(maxsize=None)
def _observer(function: Any, installer: Installer) -> Observer:
    return functools.partial(function, installer)


def place(patches: Patches, module: ModuleType, installer: Installer) -> None:
    """Workers place the hooks for themselves, by calling `installer`."""
    if hasattr(module, "_rfe_single_fit"):
        patches.function(module, "_rfe_single_fit", _observer(_on_direct_fit, installer))
    else:
        patches.method(vars(module).get("Parallel"), "__call__", _observer(_on_parallel, installer))
