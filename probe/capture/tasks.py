"""Stands in for a joblib job's function, in this process or in a worker."""

import contextlib
import sys
from typing import Any, Callable, ContextManager, Dict, Iterator, List, NamedTuple, Optional, Tuple

from . import layouts, places, tags
from .batches import Batch, Selectors, sklearn_function, under_way
from .content.containers import count_rows
from .declared.watching import look_for_columns
from .following.known import Known
from .following.tracker import Tracker
from .layouts import FitFunction, Outcome
from .log import Call, Log, Rows, Table, running_test
from .pool import checksum, row_numbers
from .scope import Context, Recorder, Scope, Shared
from .steps import Fold, OpenStep, Relay
from .wrapping import drop_own_frame

Job = Tuple[Any, Tuple[Any, ...], Dict[str, Any]]
Installer = Callable[[], ContextManager[None]]


def _by_name(function: FitFunction, args: Any, kwargs: Dict[str, Any]) -> Dict[str, Any]:
    return dict(zip(function.arguments, args), **kwargs)


def _outcome(function: FitFunction, arguments: Dict[str, Any], result: Any, fold: Fold) -> Outcome:
    try:
        outcome = layouts.read_outcome(function.name, arguments, result)
    except Exception:
        outcome = Outcome()  # A score is a nicety. The rows are the evidence.
    failure = outcome.failure and (fold.failure or outcome.failure)
    return outcome._replace(failure=failure, resampled=fold.resampled, classes=fold.classes)


def observed(batch: Batch, installer: Installer, job: Job) -> Job:
    """The same job, run under the recorder. Jobs that are not fits may still contain some."""
    function, args, kwargs = job
    task = Task(function, batch, installer)
    try:
        known = sklearn_function(function)
        fit = known and layouts.fit_function(known.__code__)
        if fit:
            arguments = _by_name(fit, args, kwargs)
            # With cv="prefit" there are no training rows, and nothing is trained.
            if not fit.row_arguments or arguments[fit.row_arguments[0]] is not None:
                task.position, task.selectors = batch.admit(fit, arguments)
                task.fit = fit
    except Exception:
        batch.fail()
    return task, args, kwargs


class Task:
    fit: Optional[FitFunction] = None
    position = 0
    selectors: Selectors = (None, None)

    def __init__(self, function: Any, batch: Batch, installer: Installer) -> None:
        self.function = function
        self.batch = batch
        self.installer = installer

    def _fold_fields(self) -> Dict[str, Any]:
        call = self.batch.call
        assert call is not None
        return {"within": (call.id, self.position), "location": call.location}

    def _context(self, rows: Optional[Tuple[Rows, Rows]], frame: int) -> Context:
        batch = self.batch
        if self.fit is not None:
            known = {"base": batch.known, "train": rows[0]} if rows else {}
            return Fold(outer=Context(), base_frame=frame, **known, **self._fold_fields())
        return batch.scope.context if batch.internal else Context(base_frame=frame, **batch.carried)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        batch, fit, rows = self.batch, self.fit, None
        if fit is not None:
            try:
                rows = batch.keep(self.selectors)
            except Exception:
                batch.fail()
            if batch.preview and fit.name == "_fit_and_score":
                if rows:
                    batch.record(self.position, rows, Outcome())
                return layouts.untrained_result(_by_name(fit, args, kwargs), len(self.selectors[1]))
        context = self._context(rows, id(sys._getframe()))
        outcome = Outcome(failure="an error")
        try:
            with Scope(batch.scope.recorders, batch.scope.shared, context):
                result = self.function(*args, **kwargs)
            if fit is not None and isinstance(context, Fold):
                outcome = _outcome(fit, _by_name(fit, args, kwargs), result, context)
            return result
        except BaseException as error:
            outcome = Outcome(failure=type(error).__name__)
            drop_own_frame(error)
            raise
        finally:
            try:
                if rows:
                    batch.record(self.position, rows, outcome)
                if fit is not None and isinstance(context, Fold):
                    context.release()
            except Exception:
                batch.fail()

    def __reduce__(self) -> Tuple[Any, ...]:
        batch = self.batch
        kind, fields = Context, batch.carried
        if self.fit is not None:
            batch.sent_to_worker(self.position, self.selectors)
            kind, fields = Fold, self._fold_fields()
        elif batch.internal:
            context = batch.scope.context
            fields = {name: getattr(context, name) for name in ("within", "trial", "location")}
            kind, fields = Relay, {"parent": context.step_id(batch.scope), **fields}
        cells = places.cells_for_workers(self.function)
        orders = Orders(batch.id, kind, fields, self.fit, tags.salt, cells, self.installer)
        return WorkerTask, (self.function, orders, _LEASE)


class Orders(NamedTuple):
    """What a worker must know to record a job as its parent would."""

    batch_id: str
    context_kind: Any
    context_fields: Dict[str, Any]
    fit: Optional[FitFunction]
    salt: bytes
    cells: Dict[str, Tuple[str, str]]
    installer: Installer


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
    def for_one_task(self, installer: Installer) -> Iterator[None]:
        with self._hooks or contextlib.ExitStack() as hooks:  # An error ends the whole bundle.
            if self._hooks is None:
                hooks.enter_context(installer())
            self._hooks = None
            yield
            self.waiting -= 1
            if self.waiting > 0:
                self._hooks = hooks.pop_all()


_LEASE = HookLease()


class Report(NamedTuple):
    """What a worker recorded inside one job."""

    log: Log
    roots: List[Known]  # The tables whose rows it could not trace.
    stand_in: Optional[Table]  # The table that stands for the fold's training rows.
    position: Optional[int]


class WorkerTask:
    """A task after pickling. What it sees goes back with the job's result."""

    def __init__(self, function: Any, orders: Orders, lease: HookLease) -> None:
        lease.waiting += 1
        self.function, self.orders, self.lease = function, orders, lease

    def _received(self, arguments: Dict[str, Any]) -> Optional[List[Any]]:
        fit = self.orders.fit
        if fit is None or fit.row_arguments is None:
            return None
        with contextlib.suppress(Exception):
            rows = count_rows(arguments["X"]) or 0
            sides = [row_numbers(arguments[name], rows) for name in fit.row_arguments]
            return [side for side in sides if side is not None]
        return []

    def __call__(self, *args: Any, **kwargs: Any) -> "Parcel":
        orders, fit = self.orders, self.orders.fit
        tags.salt = orders.salt
        places.sent_cells = orders.cells
        arguments = _by_name(fit, args, kwargs) if fit else {}
        sides = self._received(arguments)
        checksums = None if sides is None else tuple(map(checksum, sides))
        context = orders.context_kind(outer=Context(), **orders.context_fields)
        context.base_frame = id(sys._getframe())
        recorder, shared = Recorder(Log()), Shared()
        roots = shared[Tracker].collect_roots()
        try:
            with self.lease.for_one_task(orders.installer), Scope((recorder,), shared, context):
                result = self.function(*args, **kwargs)
        finally:
            recorder.open = False
        receipt = position = stand_in = None
        if fit:
            position, stand_in = context.within[1], context.stand_in
            receipt = (position, checksums, _outcome(fit, arguments, result, context))
        report = Report(recorder.log, roots, stand_in, position)
        return Parcel(result, orders.batch_id, receipt, report if recorder.known else None)


class Parcel:
    """A job's result with the worker's records. `unpack` gives the caller the result alone."""

    def __init__(self, result: Any, batch_id: str, receipt: Any, report: Optional[Report]) -> None:
        self.result = result
        self.batch_id = batch_id
        self.receipt = receipt
        self.report = report

    def deliver(self) -> "Parcel":
        batch = under_way.get(self.batch_id)
        if batch is not None:
            receipt, report, self.receipt, self.report = self.receipt, self.report, None, None
            try:
                if receipt is not None:
                    batch.confirm(*receipt)
                if report is not None:
                    batch.arrivals.append(report)
            except Exception:
                batch.fail()
        return self

    def __reduce__(self) -> Tuple[Any, ...]:
        # Delivered while being unpickled, so that a later failure does not lose finished fits.
        return _arrive, (self.result, self.batch_id, self.receipt, self.report)


def _arrive(*contents: Any) -> Parcel:
    return Parcel(*contents).deliver()


def unpack(result: Any) -> Any:
    return result.deliver().result if isinstance(result, Parcel) else result


def take_over_reports(batch: Batch) -> None:
    """Add what workers recorded to the log, with their rows traced to this process's tables."""
    tracker, context = batch.tracker, batch.scope.context
    while batch.arrivals:
        report: Report = batch.arrivals.pop(0)
        call = batch.call
        if call and call.table and report.stand_in and report.position is not None:
            fit = call.fits[report.position]
            report.stand_in.origins = ((call.table, fit.train),) if fit else ()
        if report.roots and isinstance(context, OpenStep):
            context.rows(tracker)
        if report.roots:
            look_for_columns(batch.scope, None, batch.caller)
        ours = {root.table.features: tracker.adopt(root, batch.caller) for root in report.roots}
        tables = {id(each.table): each.table for each in report.log.activities() if each.table}
        for table in tables.values():
            source, bar, recipe = table.features.partition("|")
            if source in ours:
                table.features = ours[source].features + bar + recipe
                table.made_by = (*ours[source].made_by, *table.made_by)
        places.take_over_files(report.log)
        for activity in report.log.activities():
            vars(activity).update(running_test())  # A worker outlives the test that started it.
            if isinstance(activity, Call) and activity.kind not in ("holdout", "splitting"):
                share = tracker.pool.share
                activity.fits = [
                    fit and fit._replace(train=share(fit.train.array), test=share(fit.test.array))
                    for fit in activity.fits
                ]
            batch.scope.add(activity)
