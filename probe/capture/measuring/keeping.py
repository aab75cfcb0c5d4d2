"""Copies what a replay needs, before the program can change it. Only `--measure` turns this on."""

import copy
import weakref
from typing import Any, Callable, Dict, List, MutableMapping, NamedTuple, Optional, Tuple

import numpy as np

from ..content.containers import library_of
from ..following.known import Known
from ..log import Call, Scoring, Step, Table
from ..scope import Scope
from ..wrapping import HookedCall

# A loop may prepare its data a thousand times, and only its first rounds are replayed.
_MOST_BYTES = 2 << 30
Scorer = Callable[[Any, Any, Any], Any]  # Is given a model, its test rows and their labels.


class Data(NamedTuple):
    table: Table
    content: Any


class Fitting(NamedTuple):
    step: Step
    estimator: Any  # As it was before the fit.
    data: Data
    y: Any
    random_state: Any  # NumPy's global one, which an estimator without a seed draws from.
    problem: str


class Output(NamedTuple):
    """What a fitted transformer or sampler made of one table."""

    fitting: Fitting
    method: str
    given: Data
    made: Data
    y: Any  # From a sampler.


class Scored(NamedTuple):
    """A model that the program fitted and scored itself."""

    scoring: Scoring
    fitting: Fitting
    data: Data
    y: Any
    scorer: Optional[Scorer]


class KeptBatch(NamedTuple):
    """The fits of one of scikit-learn's loops."""

    call: Call
    fitting: Fitting
    scorer: Any
    fits: Dict[int, Tuple[Dict[str, Any], Any]]  # By position: its settings and random state.


def _bytes_of(data: Any) -> int:
    if library_of(data) == "scipy":
        return 12 * int(data.nnz)
    return 8 * int(np.prod(getattr(data, "shape", len(data))))


_EXTRA_ARGUMENTS = "a fit was given more than features and labels, such as weights"


class Keeper:
    def __init__(self) -> None:
        self.outputs: List[Output] = []
        self.evaluations: List[Any] = []  # Each is a `Scored` or a `KeptBatch`.
        self.is_full = False
        self._fittings: Dict[str, Fitting] = {}
        self._batches: Dict[str, KeptBatch] = {}
        self._contents: MutableMapping[Known, Any] = weakref.WeakKeyDictionary()
        self._predictions: Dict[Any, Tuple[Any, Data]] = {}
        self._bytes = 0

    def _copy(self, data: Any) -> Any:
        """Anything but a table could be lazy, or could run the user's code as it is copied."""
        if not library_of(data) or self.is_full:
            return None
        self._bytes += _bytes_of(data)
        self.is_full = self._bytes > _MOST_BYTES
        return None if self.is_full else copy.deepcopy(data)

    def note_data(self, known: Optional[Known], data: Any) -> None:
        if known is not None and known.sketch is not None:  # noqa: SIM102
            # The tracker has just compared every column, so the earlier copy still holds.
            if known not in self._contents or not known.sketch.whole:
                self._contents[known] = self._copy(data)

    def _data(self, known: Optional[Known]) -> Optional[Data]:
        content = None if known is None else self._contents.get(known)
        return None if known is None or content is None else Data(known.table, content)

    def _fitting(self, step: Any, estimator: Any, data: Data, y: Any, problem: str) -> Fitting:
        try:
            estimator = copy.deepcopy(estimator)
        except Exception:
            estimator, problem = None, f"the {type(estimator).__name__} cannot be copied"
        return Fitting(step, estimator, data, self._copy(y), np.random.get_state(), problem)

    def note_fit(self, call: HookedCall, method: str, step: Step, known: Optional[Known]) -> None:
        data, y = self._data(known), call.argument(2, "y", "Y")
        if data is None or method == "partial_fit":
            return
        named = (v for k, v in call.kwargs.items() if k not in ("X", "y", "Y", "raw_documents"))
        is_plain = all(each is None or np.isscalar(each) for each in (*call.args[3:], *named))
        problem = "" if is_plain else _EXTRA_ARGUMENTS
        self._fittings[step.id] = self._fitting(step, call.args[0], data, y, problem)

    def note_output(
        self, step: Any, method: str, given: Known, made: Optional[Known], output: Any
    ) -> None:
        fitting, before = self._fittings.get(step.id if step else ""), self._data(given)
        content, y = output[:2] if type(output) is tuple else (output, None)
        if fitting is not None and before is not None:
            self.note_data(made, content)
            after = self._data(made)
            if after is not None:
                self.outputs.append(Output(fitting, method, before, after, self._copy(y)))

    def _note_scoring(
        self, scoring: Optional[Scoring], data: Optional[Data], y: Any, scorer: Optional[Scorer]
    ) -> None:
        fitting = self._fittings.get(scoring.fitted if scoring else "")
        if scoring and fitting and data and scoring.score is not None and not scoring.pooled:
            self.evaluations.append(Scored(scoring, fitting, data, self._copy(y), scorer))

    def note_score(
        self, call: HookedCall, model: Any, known: Optional[Known], y: Any, scoring: Any
    ) -> None:
        """For a model's `score`, and for a scorer that is given the model."""
        function, own = call.function, () if call.args[0] is model else call.args[:1]
        scorer: Scorer = lambda *given: function(*own, *given)  # noqa: E731
        self._note_scoring(scoring, self._data(known), y, scorer)

    def note_prediction(self, call: HookedCall, known: Optional[Known], prediction: Any) -> None:
        data = self._data(known)
        if data is not None:
            self._predictions[prediction] = (call.function.__name__, self._copy(call.result)), data

    def note_metric(self, call: HookedCall, prediction: Any, y: Any, scoring: Any) -> None:
        if prediction not in self._predictions:
            return
        (method, output), data = self._predictions[prediction]
        places: List[Any] = [*range(len(call.args)), *call.kwargs]
        values = [*call.args, *call.kwargs.values()]
        arguments = {
            place: self._copy(value) if library_of(value) else value
            for place, value in zip(places, values)
        }
        truth = next(place for place, value in zip(places, values) if value is y)
        scorer = _metric_scorer(call.function, arguments, truth, method, output)
        self._note_scoring(scoring, data, y, scorer)

    def note_batch_fit(
        self, call: Call, position: int, known: Optional[Known], arguments: Dict[str, Any]
    ) -> None:
        if call.id not in self._batches:
            self.note_data(known, arguments.get("X"))
            data = self._data(known)
            if data is None or "scorer" not in arguments or not data.table.made_by:
                return
            extras = arguments.get("fit_params") or arguments.get("score_params")
            fitting = self._fitting(
                call,
                arguments["estimator"],
                data,
                arguments["y"],
                _EXTRA_ARGUMENTS if extras else "",
            )
            self._batches[call.id] = KeptBatch(call, fitting, arguments["scorer"], {})
            self.evaluations.append(self._batches[call.id])
        settings = copy.deepcopy(arguments.get("parameters") or {})
        self._batches[call.id].fits[position] = settings, np.random.get_state()


def _metric_scorer(
    metric: Any, arguments: Dict[Any, Any], truth: Any, method: str, output: Any
) -> Optional[Scorer]:
    """None unless the metric was given the model's output as it was, or one column of it."""
    output = np.asarray(output)
    picks: List[Any] = [Ellipsis]
    picks += [(Ellipsis, at) for at in range(output.shape[1] if output.ndim == 2 else 0)]
    for place, value in arguments.items():
        for pick in picks if place != truth and library_of(value) else ():
            if np.array_equal(np.ravel(value), output[pick].ravel()):
                return _scorer_with(metric, arguments, truth, place, method, pick)
    return None


def _scorer_with(
    metric: Any, arguments: Dict[Any, Any], truth: Any, given: Any, method: str, pick: Any
) -> Scorer:
    def scorer(model: Any, data: Any, y: Any) -> Any:
        filled = {**arguments, truth: y, given: np.asarray(getattr(model, method)(data))[pick]}
        named = {name: value for name, value in filled.items() if type(name) is str}
        return metric(*(filled[at] for at in range(len(filled) - len(named))), **named)

    return scorer


def keeper_of(scope: Scope) -> Optional[Keeper]:
    """None without `--measure`, and inside a fold, whose work is replayed as a whole."""
    if not scope.recorders[0].log.measures or scope.context.within is not None:
        return None
    return scope.shared[Keeper]  # type: ignore[no-any-return]
