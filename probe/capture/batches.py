"""Records one batch of fits: what it is for, and the rows that each fit receives."""

import sys
import weakref
from types import FrameType, FunctionType
from typing import Any, Dict, Optional, Tuple

from . import frames, indices, releases
from .log import Array, Call, FitEntry, Log, Table, new_id
from .releases import FitFunction, Layout, Outcome
from .scope import Scope
from .searches import find_groups, has_base, search_behind
from .tables import describe_table
from .wording import describe_model, describe_params, describe_splitter

Rows = Tuple[Any, Any]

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
    module = str(function.__globals__.get("__name__"))
    if module.endswith(".capture.hooks"):
        return sklearn_function(function.__wrapped__)  # type: ignore[attr-defined]
    return function if module.startswith("sklearn.") else None


def _public_name(caller: FrameType) -> str:
    """The function that the user called: `cross_val_score` rather than `cross_validate`."""
    name = caller.f_code.co_name
    for frame in frames.outward(caller):
        module = frames.module_of(frame)
        if module == "sklearn.model_selection._validation":
            name = frame.f_code.co_name
        elif not module.startswith("sklearn.utils"):
            break
    return name


def _trial_number(caller: FrameType, base_frame: int) -> Optional[int]:
    """Which of an optuna study's trials is running. One trial may cross-validate several times."""
    for frame in frames.outward(caller, base_frame):
        if frames.module_of(frame).startswith("optuna.") and "trial" in frame.f_code.co_varnames:
            return getattr(frame.f_locals.get("trial"), "number", None)
    return None


class Batch:
    """The jobs of one `Parallel` call. It becomes a `Call` if they turn out to be fits."""

    def __init__(self, scope: Scope, caller: FrameType, jobs: Any = None) -> None:
        self.id = new_id()
        self.scope = scope
        self.search = search_behind(scope, caller)
        self.call: Optional[Call] = None
        self.preview = scope.recorders[0].log.preview
        self._caller: Optional[FrameType] = caller
        self._jobs = jobs
        self._layout = Layout("validation")
        self._places: Dict[int, Tuple[int, int, int]] = {}
        self._candidates: Dict[str, Any] = {}
        self._in_workers: Dict[int, Rows] = {}
        self._fault: Optional[str] = None
        under_way[self.id] = self

    def admit(self, function: FitFunction, arguments: Dict[str, Any]) -> Tuple[int, Rows]:
        """Reserve a place for a fit that is about to be dispatched."""
        if function.row_arguments:
            rows = arguments[function.row_arguments[0]], arguments[function.row_arguments[1]]
        else:
            cut_with = self._jobs.gi_frame.f_locals
            rows = cut_with["train"], cut_with["test"]
        call = self.call or self._open(function, arguments)
        position = len(call.fits)
        call.fits.append(None)
        place = self._places[position] = self._place(position, arguments)
        if str(place[0]) not in call.params:
            parameters = arguments.get("parameters") or {}
            if arguments.get("l1_ratio") is not None:
                parameters = {"l1_ratio": arguments["l1_ratio"]}
            call.params[str(place[0])] = describe_params(parameters.items())
        return position, rows

    def _place(self, position: int, arguments: Dict[str, Any]) -> Tuple[int, int, int]:
        if self._layout.kind != "foreign":
            return self._layout.place(position)
        # Another library's loop has no order that we know, so its fits go by their settings.
        settings = describe_params((arguments.get("parameters") or {}).items())
        key = repr((settings, describe_model(arguments.get("estimator"))))
        counter = self._candidates.setdefault(key, [len(self._candidates), -1])
        counter[1] += 1
        return counter[0], counter[1], 0

    def _open(self, function: FitFunction, arguments: Dict[str, Any]) -> Call:
        caller = self._caller
        assert caller is not None
        call = self.call = Call(
            id=self.id,
            name=_public_name(caller),
            location=frames.user_location(caller),
            search=self.search.entry.id if self.search else None,
            within=self.scope.within,
            model={},
            params={},
            fits=[],
            splitter=describe_splitter(None, None),
        )
        self.scope.add(call)  # First, so that a failure below leaves a visible gap.
        names = dict(caller.f_locals)
        self._layout = Layout("foreign")
        if frames.in_sklearn(caller):
            self._layout = releases.batch_layout(caller.f_code.co_name, function.name, names)
        call.kind, call.expected = self._layout.kind, self._layout.expected
        checked = self.scope.checked_cv
        cv = names.get("cv", checked and checked[1])
        call.splitter = describe_splitter(cv, checked)
        if self.search and call.name == "evaluate_candidates":
            call.splitter_serial = self.search.splitter_serial(cv)
        if self.search and call.kind == "validation":
            call.trial = _trial_number(caller, self.scope.base_frame)
        estimator = arguments.get("estimator")
        if estimator is not None:
            call.model_name, call.model = type(estimator).__name__, describe_model(estimator)
        call.table = self._describe_data(
            {**names, **arguments} if function.row_arguments else names,
            find_groups(names),
            classify=bool(checked and checked[2]),
            dated=has_base(type(getattr(cv, "base_cv", cv)), "TimeSeriesSplit"),
        )
        return call

    def _describe_data(self, names: Dict[str, Any], groups: Any, **options: bool) -> Table:
        data, y = names["X"], names.get("y")
        if self.search is not None:
            whole = self.search.log(**options)
            if self.search.logged:  # A block may have opened since the search began.
                self.scope.add(self.search.entry)
            # A search's own loop leaves its data alone. Other code may shuffle it in place.
            own_loop = self._layout.kind == "search"
            if whole and own_loop and data is self.search.data[0] and y is self.search.data[1]:
                return whole
        return describe_table(self.scope.pool, data, y, groups, **options)

    def keep(self, rows: Rows) -> Optional[Tuple[Array, Array]]:
        assert self.call is not None and self.call.table is not None
        train = indices.row_numbers(rows[0], self.call.table.rows)
        test = indices.row_numbers(rows[1], self.call.table.rows)
        if train is None or test is None:
            self.fail("its splitter yields something other than row numbers or a mask")
            return None
        return indices.share(self.scope.pool, train), indices.share(self.scope.pool, test)

    def record(self, position: int, rows: Tuple[Array, Array], outcome: Outcome) -> None:
        assert self.call is not None
        place = self._places.pop(position)
        score, self.call.metric = outcome.score, outcome.metric or self.call.metric
        self.call.fits[position] = FitEntry(
            *place, rows[0], rows[1], score, outcome.failed, outcome.path_length
        )

    def sent_to_worker(self, position: int, rows: Rows) -> None:
        self._in_workers[position] = rows

    def confirm(
        self, position: int, checksums: Optional[Tuple[int, ...]], outcome: Outcome
    ) -> None:
        """Record a fit that ran in a worker, if the worker received the rows that we hold."""
        sent = self._in_workers.pop(position, None)
        rows = sent and self.keep(sent)
        if not rows:
            return
        ours = tuple(indices.shared_checksum(self.scope.pool, side) for side in rows)
        if checksums in (ours, None):  # None: the rows were cut out here, before the dispatch.
            self.record(position, rows, outcome)
        else:
            self.fail("index arrays were changed in place on their way to a worker")

    def absorb(self, nested: Log) -> None:
        """Take over what a worker recorded inside one job."""
        pool = self.scope.pool
        for activity in (*nested.searches, *nested.calls):
            table = activity.table
            for field, value in vars(table).items() if table else ():
                if hasattr(value, "dtype"):
                    setattr(table, field, indices.share(pool, value, value.dtype.type))
            self.scope.add(activity)
        for call in nested.calls:
            call.fits = [
                fit
                and fit._replace(
                    train=indices.share(pool, fit.train), test=indices.share(pool, fit.test)
                )
                for fit in call.fits
            ]
            if self.search and call.search == self.search.entry.id:
                self.search.log(classify=bool(call.table and call.table.class_names))
        for text in nested.unseen:
            self.scope.note_unseen(text)

    def fail(self, reason: Optional[str] = None) -> None:
        """The probe's own trouble must end in `unknown`, never in the user's program."""
        self._fault = reason or f"the probe could not read a fit ({sys.exc_info()[0]!r})"
        if self.call is None:
            self.scope.note_unseen(f"a batch of fits: {self._fault}")
        else:
            self.call.problem = self._fault

    def close(self, completed: bool) -> None:
        self._caller = self._jobs = None
        if self.call is not None and completed:
            self.call.problem = self._fault
