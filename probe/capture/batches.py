"""Records one batch of scikit-learn's own fits: what it is for, and the rows that each receives."""

import sys
import threading
import weakref
from types import FrameType, FunctionType
from typing import Any, Dict, List, Optional, Tuple

import numpy as np

from . import frames, layouts, settings
from .content.containers import count_rows, library_of
from .following.known import Known
from .following.labels import Labels
from .following.tracker import Tracker
from .layouts import FitFunction, Layout, Outcome
from .learning import estimator_type, has_base
from .log import Call, FitEntry, Rows, Table, new_id
from .measuring.keeping import keeper_of
from .pool import row_numbers
from .predictions import Prediction, Predictions, keys_of
from .scope import Context, Scope
from .splitter_text import describe_splitter
from .steps import OpenStep, follow, is_internal

Selectors = Tuple[Any, Any]  # What the splitter yielded for one fit: indices, masks or slices.

# Lets a result that comes back from a worker process find its batch.
under_way: "weakref.WeakValueDictionary[str, Batch]" = weakref.WeakValueDictionary()


def sklearn_function(function: Any) -> Optional[FunctionType]:
    """The function of scikit-learn's inside a job.

    Judged by its code, not its name: someone else's wrapper could change the rows on their way in.
    """
    while not isinstance(function, FunctionType):
        if type(function).__name__ not in ("_FuncWrapper", "Task"):
            return None
        function = function.function
    if function.__code__.co_filename == frames.HOOK_FILE:
        return sklearn_function(function.__wrapped__)  # type: ignore[attr-defined]
    return function if str(function.__globals__.get("__name__")).startswith("sklearn.") else None


def find_groups(names: Dict[str, Any]) -> Any:
    """Groups as an argument, or as metadata on their way to a splitter or an inner search."""
    for holder in (names, names.get("params"), names.get("fit_params"), names.get("kwargs")):
        if isinstance(holder, dict):
            for key, value in holder.items():
                if value is not None and str(key).rsplit("__", 1)[-1] == "groups":
                    return value
    return None


def _last_checked_cv(context: Context) -> Any:
    while context.checked_cv is None and isinstance(context, OpenStep) and not context.light:
        context = context.outer
    return context.checked_cv


class Batch:
    """The jobs of one `Parallel` call. It becomes a `Call` if they turn out to be fits."""

    def __init__(self, scope: Scope, caller: FrameType, jobs: Any = None) -> None:
        self.id = new_id()
        self.scope = Scope(scope.recorders, scope.shared, scope.context)  # As it is now.
        self.tracker: Tracker = scope.shared[Tracker]
        self.call: Optional[Call] = None
        self.known: Optional[Known] = None
        self.preview = scope.recorders[0].log.preview
        self.internal = is_internal(scope.context, caller)
        self.carried = {} if self.internal else scope.carried(caller)
        self.arrivals: List[Any] = []  # What workers have sent back, until it is taken over.
        self.caller: Optional[FrameType] = caller
        self._jobs = jobs
        self._layout = Layout("validation")
        self._places: Dict[int, Tuple[int, int, int]] = {}
        self._candidates: Dict[str, Any] = {}
        self._in_workers: Dict[int, Selectors] = {}
        self._fault: Optional[str] = None
        self._data: Any = None
        self._labels = Labels()
        self._dated = self._acts_as_classifier = False
        under_way[self.id] = self

    def admit(self, function: FitFunction, arguments: Dict[str, Any]) -> Tuple[int, Selectors]:
        """Reserve a place for a fit that is about to be dispatched."""
        if function.row_arguments:
            rows = arguments[function.row_arguments[0]], arguments[function.row_arguments[1]]
        else:
            cut_with = frames.variables_of(self._jobs.gi_frame)
            rows = cut_with["train"], cut_with["test"]
        call = self.call or self._open(function, arguments)
        position = len(call.fits)
        call.fits.append(None)
        place = self._places[position] = self._place(position, arguments)
        if place[0] == len(call.params):
            point = arguments.get("parameters") or {}
            if arguments.get("l1_ratio") is not None:
                point = {"l1_ratio": arguments["l1_ratio"]}
            columns = self._data.columns if library_of(self._data) in ("pandas", "polars") else ()
            described = settings.describe_grid_point(
                arguments.get("estimator"), point, columns, self.scope.context.owner
            )
            call.params.append(described)
            # The estimator is an unfitted clone, so whatever else it holds is a setting too.
            model = {**settings.other_attributes(arguments.get("estimator")), **(call.model or {})}
            call.candidate_keys.append(settings.model_key(call.model_name, model, described))
        keeper = keeper_of(self.scope)
        if keeper:
            keeper.note_batch_fit(call, position, self.known, arguments)
        return position, rows

    def _place(self, position: int, arguments: Dict[str, Any]) -> Tuple[int, int, int]:
        if self._layout.kind != "foreign":
            return self._layout.place(position)
        # Another library's loop has no order that we know, so its fits go by their settings.
        point = settings.describe_params((arguments.get("parameters") or {}).items())
        key = repr((point, settings.describe_model(arguments.get("estimator"))))
        counter = self._candidates.setdefault(key, [len(self._candidates), -1])
        counter[1] += 1
        return counter[0], counter[1], 0

    def _open(self, function: FitFunction, arguments: Dict[str, Any]) -> Call:
        caller, context = self.caller, self.scope.context
        assert caller is not None
        call = self.call = Call(
            id=self.id,
            name=frames.library_function(caller) or caller.f_code.co_name,
            params=[],
            candidate_keys=[],
            fits=[],
            splitter=describe_splitter(None),
            scored=function.name not in ("_fit_and_predict", "_fit_classifier_calibrator_pair"),
            **self.scope.whereabouts(caller),
        )
        self.scope.add(call)  # First, so that a failure below leaves a visible gap.
        names = frames.variables_of(caller)
        self._layout = Layout("foreign")
        if frames.module_of(caller).startswith("sklearn."):
            self._layout = layouts.batch_layout(caller.f_code.co_name, function.name, names)
        call.kind, call.expected = self._layout.kind, self._layout.expected
        checked = _last_checked_cv(context)
        cv = names.get("cv")
        call.splitter = describe_splitter(cv, checked)
        if cv is None and checked:
            call.splitter = checked[3]
        if isinstance(context, OpenStep) and call.kind == "search":
            context.compares = True
            if call.name == "evaluate_candidates":
                call.splitter_serial = context.splitter_serial(cv)
                refit = getattr(context.owner, "refit", None)
                call.ranking_metric = refit if isinstance(refit, str) else None
        estimator = arguments.get("estimator")
        if estimator is not None:
            vars(call).update(settings.model_fields(estimator))
        call.classifies = (
            bool(checked and checked[2])
            if estimator is None
            else estimator_type(estimator) == "classifier"
        )
        data = {**names, **arguments} if function.row_arguments else names
        groups = find_groups(names)
        if groups is None and isinstance(context, OpenStep) and context.data is data["X"]:
            groups = context.labels.groups
        self._data = data["X"]
        self._labels = Labels(data.get("y"), groups, "named" if call.classifies else "")
        self._dated = has_base(type(getattr(cv, "base_cv", cv)), "TimeSeriesSplit")
        self.known = self._follow_data()
        call.table = self._table()
        return call

    def _follow_data(self) -> Optional[Known]:
        context = self.scope.context
        # scikit-learn's loops get the data of their estimator, at most converted to an array.
        if self.internal and isinstance(context, OpenStep) and context.data is not self._data:
            base = context.rows(self.tracker)
            if base is not None and base.table.rows == count_rows(self._data):
                return self.tracker.cut(self._data, base, None)
        return follow(self.scope, self._data, self.caller)

    def _table(self) -> Table:
        if self.known is None:
            return Table(rows=len(self._data), readable=False)
        return self.tracker.table(
            self.known, self._data, self._labels, gets_split=True, in_time_order=self._dated
        )

    def keep(self, selectors: Selectors) -> Optional[Tuple[Rows, Rows]]:
        assert self.call is not None and self.call.table is not None
        train, test = (row_numbers(side, self.call.table.rows) for side in selectors)
        if train is None or test is None:
            self.fail("its splitter yields something other than row numbers or a mask")
            return None
        return self.tracker.pool.share(train), self.tracker.pool.share(test)

    def record(self, position: int, rows: Tuple[Rows, Rows], outcome: Outcome) -> None:
        assert self.call is not None
        self.call.metric = outcome.metric or self.call.metric
        self._acts_as_classifier = self._acts_as_classifier or bool(outcome.classes)
        self.call.fits[position] = FitEntry(
            *self._places.pop(position),
            *rows,
            outcome.score,
            outcome.failure,
            outcome.path_length,
            outcome.resampled,
            (outcome.by_metric or {}).get(self.call.ranking_metric or ""),
        )

    def sent_to_worker(self, position: int, selectors: Selectors) -> None:
        self._in_workers[position] = selectors

    def confirm(
        self, position: int, checksums: Optional[Tuple[int, ...]], outcome: Outcome
    ) -> None:
        """Record a fit that ran in a worker, if the worker received the rows that we hold."""
        sent = self._in_workers.pop(position, None)
        rows = sent and self.keep(sent)
        if not rows:
            return
        # None: the rows were cut out here, before the dispatch.
        if checksums in (None, tuple(map(self.tracker.pool.checksum, rows))):
            self.record(position, rows, outcome)
        else:
            self.fail("index arrays were changed in place on their way to a worker")

    def fail(self, reason: Optional[str] = None) -> None:
        """The probe's own trouble must end in `unknown`, never in the user's program."""
        if reason is None:
            self.scope.note_fault(self.caller or sys._getframe())
        self._fault = reason or "the probe could not read one of its fits"
        if self.call is not None:
            self.call.problem = self._fault

    def _offer_predictions(self, call: Call, results: List[Any]) -> None:
        """Lets a metric that gets the result of `cross_val_predict` find this call."""
        tested = np.concatenate([fit.test.array for fit in call.fits if fit])
        parts = [keys_of(result) for result in results]
        if sum(part.shape[1] for part in parts) == len(tested):
            site = (threading.get_ident(), call.id)
            prediction = Prediction(None, call.model_name, len(tested), site)
            prediction.call = call
            prediction.keys = np.concatenate(parts, axis=1)[:, np.argsort(tested)]
            self.scope.shared[Predictions].add(prediction)

    def finish(self, results: Optional[List[Any]]) -> None:
        """The jobs have all run."""
        call = self.call
        if call is None or call.table is None:
            return
        call.problem = self._fault
        if self._acts_as_classifier and not call.classifies:
            call.classifies, self._labels = True, self._labels._replace(classes="unnamed")
            call.table = self._table()
        if self.known is not None and self.tracker.has_moved(self._data, self.known):
            call.problem = "its data was reordered in place while the fits ran"
        if results and call.name == "cross_val_predict":
            with self.tracker.reading():
                self._offer_predictions(call, results)

    def release(self) -> None:
        self.caller = self._jobs = self._data = self.known = None
        self._labels = Labels()
