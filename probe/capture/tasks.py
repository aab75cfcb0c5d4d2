"""Stands in for a joblib job's function, in this process or in a worker."""

import contextlib
import sys
from typing import Any, Dict, Iterator, Optional, Tuple

from . import indices, releases
from .batches import Batch, Rows, sklearn_function, under_way
from .log import FitPosition, Log, Search
from .releases import FitFunction, Outcome
from .scope import Recorder, Scope
from .searches import OpenSearch
from .tables import count_rows

Job = Tuple[Any, Tuple[Any, ...], Dict[str, Any]]


def _by_name(function: FitFunction, args: Any, kwargs: Dict[str, Any]) -> Dict[str, Any]:
    return dict(zip(function.arguments, args), **kwargs)


def _outcome(function: FitFunction, arguments: Dict[str, Any], result: Any) -> Outcome:
    try:
        return releases.read_outcome(function.name, arguments, result)
    except Exception:
        return Outcome()  # A score is a nicety. The rows are the evidence.


def observed(batch: Batch, job: Job) -> Job:
    """The same job, run under the recorder. Jobs that are not fits may still contain some."""
    function, args, kwargs = job
    task = Task(function, batch)
    known = sklearn_function(function)
    if known is not None and known.__name__ == "_permutation_test_score":
        batch.scope.note_unseen("permutation_test_score: it fits in a loop of its own")
    fit = known and releases.fit_function(known.__code__)
    if fit:
        try:
            arguments = _by_name(fit, args, kwargs)
            # With cv="prefit" there are no training rows, and nothing is trained.
            if not fit.row_arguments or arguments[fit.row_arguments[0]] is not None:
                task.position, task.rows = batch.admit(fit, arguments)
                task.fit = fit
        except Exception:
            batch.fail()
    return task, args, kwargs


class Task:
    fit: Optional[FitFunction] = None
    position = 0
    rows: Rows = (None, None)

    def __init__(self, function: Any, batch: Batch) -> None:
        self.function = function
        self.batch = batch

    def _context(self) -> Tuple[Optional[OpenSearch], Optional[FitPosition]]:
        if self.fit is None:
            return self.batch.search, self.batch.scope.within
        return None, (self.batch.id, self.position)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        batch, fit, rows = self.batch, self.fit, None
        if fit is not None:
            try:
                rows = batch.keep(self.rows)
            except Exception:
                batch.fail()
            if batch.preview and fit.name == "_fit_and_score":
                if rows:
                    batch.record(self.position, rows, Outcome())
                return releases.untrained_result(_by_name(fit, args, kwargs), len(self.rows[1]))
        outcome = Outcome(failed=True)
        try:
            with batch.scope.inner(*self._context(), id(sys._getframe())):
                result = self.function(*args, **kwargs)
            if fit is not None:
                outcome = _outcome(fit, _by_name(fit, args, kwargs), result)
            return result
        finally:
            if rows:
                batch.record(self.position, rows, outcome)

    def __reduce__(self) -> Tuple[Any, ...]:
        search, within = self._context()
        if self.fit is not None:
            self.batch.sent_to_worker(self.position, self.rows)
        search_id = search.entry.id if search else None
        return WorkerTask, (self.function, self.batch.id, search_id, within, self.fit, _LEASE)


class HookLease:
    """Keeps the hooks in a worker until the tasks that were pickled together have all run.

    joblib sends short tasks in bundles, and placing the hooks for each would rival the task itself.
    """

    def __init__(self) -> None:
        self.waiting = 0
        self._hooks: Optional[contextlib.ExitStack] = None

    def __reduce__(self) -> Tuple[Any, ...]:
        return HookLease, ()  # Each pickle gets one new lease, however many tasks it holds.

    @contextlib.contextmanager
    def for_one_task(self) -> Iterator[None]:
        from .install import hooks_installed

        with self._hooks or contextlib.ExitStack() as hooks:  # An error ends the whole bundle.
            if self._hooks is None:
                hooks.enter_context(hooks_installed())
            self._hooks = None
            yield
            self.waiting -= 1
            if self.waiting > 0:
                self._hooks = hooks.pop_all()


_LEASE = HookLease()


class WorkerTask:
    """A task after pickling. What it sees goes back with the job's result."""

    def __init__(
        self,
        function: Any,
        batch_id: str,
        search_id: Optional[str],
        within: Optional[FitPosition],
        fit: Optional[FitFunction],
        lease: "HookLease",
    ) -> None:
        lease.waiting += 1
        self.lease = lease
        self.function = function
        self.batch_id = batch_id
        self.search_id = search_id
        self.within = within
        self.fit = fit

    def _checksums(self, arguments: Dict[str, Any]) -> Optional[Tuple[int, ...]]:
        if self.fit is None or self.fit.row_arguments is None:
            return None
        with contextlib.suppress(Exception):
            rows = count_rows(arguments["X"])
            sides = [indices.row_numbers(arguments[name], rows) for name in self.fit.row_arguments]
            return tuple(indices.checksum(side) for side in sides if side is not None)
        return ()

    def __call__(self, *args: Any, **kwargs: Any) -> "Parcel":
        arguments = _by_name(self.fit, args, kwargs) if self.fit else {}
        checksums = self._checksums(arguments)
        search = OpenSearch(Search(id=self.search_id), None) if self.search_id else None
        recorder = Recorder(Log())
        scope = Scope((recorder,), {}, search, self.within, id(sys._getframe()))
        try:
            with self.lease.for_one_task(), scope:
                result = self.function(*args, **kwargs)
        finally:
            recorder.open = False
        receipt = None
        if self.fit and self.within:
            receipt = (self.within[1], checksums, _outcome(self.fit, arguments, result))
        log = recorder.log
        nested = log if log.calls or log.searches or log.unseen else None
        return Parcel(result, self.batch_id, receipt, nested)


class Parcel:
    """A job's result with the worker's records. `unpack` gives the caller the result alone."""

    def __init__(self, result: Any, batch_id: str, receipt: Any, nested: Optional[Log]) -> None:
        self.result = result
        self.batch_id = batch_id
        self.receipt = receipt
        self.nested = nested

    def deliver(self) -> "Parcel":
        batch = under_way.get(self.batch_id)
        if batch is not None:
            receipt, nested, self.receipt, self.nested = self.receipt, self.nested, None, None
            try:
                if nested is not None:
                    batch.absorb(nested)
                if receipt is not None:
                    batch.confirm(*receipt)
            except Exception:
                batch.fail()
        return self

    def __reduce__(self) -> Tuple[Any, ...]:
        # Delivered while being unpickled, so that a later failure does not lose finished fits.
        return _arrive, (self.result, self.batch_id, self.receipt, self.nested)


def _arrive(*contents: Any) -> Parcel:
    return Parcel(*contents).deliver()


def unpack(result: Any) -> Any:
    return result.deliver().result if isinstance(result, Parcel) else result
