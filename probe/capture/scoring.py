"""What happens around a call that uses a fitted model: `predict`, `score`, scorers and metrics."""

import collections
import math
import numbers
import re
import sys
import threading
from types import FrameType
from typing import Any, Callable, Dict, List, Optional

import numpy as np

from . import frames
from .content.containers import count_rows, library_of
from .following.known import Known, table_of
from .following.labels import Labels
from .following.tracker import Tracker
from .log import COMPARISON, Scoring, Step, Table
from .measuring.keeping import keeper_of
from .predictions import Prediction, Predictions, keys_of
from .scope import Scope
from .steps import Fold, Lives, OpenStep, follow, is_internal, opened
from .wrapping import HookedCall

# Up to this size, copying an input and looking at it later is far cheaper than following it now.
_TINY_ROWS, _TINY_CELLS = 4, 256
_RAISED = re.compile(r"^Traceback .*\n(?: .*\n)+(?:[\w<>]+\.)*(\w+)")


def is_part_of_a_step(call: HookedCall, owner: Any = None) -> bool:
    """Whether this call only serves a step that is being observed already."""
    context = call.context
    if not isinstance(context, OpenStep):
        return False
    own = owner is not None and owner is context.owner
    return not context.fitting or own or is_internal(context, call.caller)


def quietly(call: HookedCall) -> None:
    """Keeps the hooked calls inside this one from being recorded as steps of their own."""
    opened(OpenStep, call.scope, call.frame, light=True, by_library=True)


def _tiny_copy(data: Any) -> Any:
    kind = type(data)
    if kind is np.ndarray:
        tiny = data.ndim == 2 and data.size <= _TINY_CELLS and len(data) <= _TINY_ROWS
        return data.copy() if tiny and not data.dtype.hasobject else None
    if kind is list and 0 < len(data) <= _TINY_ROWS:
        if all(type(row) in (list, np.ndarray) and len(row) <= _TINY_CELLS for row in data):
            return [row.copy() for row in data]
        return list(data) if all(type(row) is str for row in data) else None
    if kind.__name__ == "DataFrame" and library_of(data) == "pandas":
        return data.copy() if len(data) <= _TINY_ROWS and data.size <= _TINY_CELLS else None
    return None


def note_prediction(call: HookedCall, known: Optional[Known], copy: Any = None) -> None:
    scope, owner, caller = call.scope, call.args[0], call.caller
    rows = known.table.rows if known else len(copy)
    if count_rows(call.result) != rows:
        return  # Such as one array for each of several targets, which no metric takes whole.
    life = scope.shared[Lives].of(owner)
    site = (threading.get_ident(), caller.f_code, caller.f_lineno)
    prediction = Prediction(life, type(owner).__name__, rows, site)
    prediction.address = id(call.result)
    if life is not None and life.predicted is None:
        life.predicted = known.table if known else Table(rows=rows)
    keeper = keeper_of(scope)
    if keeper:
        keeper.note_prediction(call, known, prediction)
    if copy is not None and type(call.result) is np.ndarray:
        prediction.data, prediction.output = copy, call.result.copy()
        scope.shared[Predictions].add_tiny(prediction)
        return
    with scope.shared[Tracker].reading():
        prediction.known, prediction.data = known, copy
        prediction.table, prediction.keys = table_of(known), keys_of(call.result)
        scope.shared[Predictions].add(prediction)
        if life is not None and known is not None:
            scope.shared[Tracker].predictions.add(life, known, prediction.keys)


def begin_predict(call: HookedCall, data: Any) -> Optional[Callable[[], None]]:
    if is_part_of_a_step(call, call.args[0]):
        return None
    copy = _tiny_copy(data)
    known = follow(call.scope, data, call.frame) if copy is None else None
    quietly(call)

    def end() -> None:
        if call.error is None and (known or copy is not None):
            note_prediction(call, known, copy)

    return end


def number_in(result: Any) -> Optional[float]:
    if type(result) is dict and result:
        result = next(iter(result.values()))
    return float(result) if isinstance(result, numbers.Real) else None


def _add_scoring(
    scope: Scope, frame: FrameType, life: Optional[Step], table: Optional[Table], **fields: Any
) -> Optional[Scoring]:
    if life is None or table is None or life.table is None:
        what = "rows" if life else "fit"
        scope.note_gap(
            "model", f"a score of a {fields['name']} whose {what} the probe did not see", frame
        )
        return None
    score = fields.pop("score")
    is_nan = score is not None and not math.isfinite(score)
    scope.add(life)
    scoring = Scoring(
        fitted=life.id,
        table=table,
        score=None if is_nan else score,
        failure="nan" if is_nan else None,
        function=frames.library_function(frame) or scope.context.function,
        problem=None,
        **fields,
        **scope.whereabouts(frame),
    )
    scope.add(scoring)
    return scoring


def _labels_for(life: Optional[Step], y: Any) -> Labels:
    names = life and life.table and life.table.class_names
    return Labels(y, None, "" if not names else "unnamed" if names[0].startswith("#") else "named")


def _test_table(scope: Scope, known: Optional[Known], labels: Labels) -> Optional[Table]:
    tracker: Tracker = scope.shared[Tracker]
    return tracker.table(known, None, labels, names_target=False) if known else None


def begin_score(call: HookedCall, model: Any, data: Any, y: Any) -> Optional[Callable[[], None]]:
    """For a model's `score`, and for a scorer that is given the model."""
    scope = call.scope
    if is_part_of_a_step(call, model):
        return _note_failure_in_fold(call)
    known = follow(scope, data, call.frame)
    quietly(call)

    def end() -> None:
        if call.error is None:
            life = scope.shared[Lives].of(model)
            table = _test_table(scope, known, _labels_for(life, y))
            score = number_in(call.result)
            name, keeper = type(model).__name__, keeper_of(scope)
            scoring = _add_scoring(scope, call.frame, life, table, name=name, score=score)
            if keeper:
                keeper.note_score(call, model, known, y, scoring)

    return end


def _note_failure_in_fold(call: HookedCall) -> Optional[Callable[[], None]]:
    """scikit-learn turns an error in scoring into NaN, and keeps no trace of its type."""
    fold = call.context
    if not isinstance(fold, Fold):
        return None

    def end() -> None:
        if call.error is not None:
            fold.failure = f"{type(call.error).__name__} in scoring"
        elif type(call.result) is dict:
            # A scorer of several metrics catches each error, and returns its traceback as text.
            first = next(iter(call.result.values()), None)
            raised = _RAISED.match(first) if type(first) is str else None
            if raised:
                fold.failure = f"{raised.group(1)} in scoring"

    return end


def _joined(pieces: List[Any]) -> Any:
    if library_of(pieces[0]) == "pandas":
        return sys.modules["pandas"].concat(pieces)
    return (
        np.concatenate(pieces) if type(pieces[0]) is np.ndarray else [r for p in pieces for r in p]
    )


def _rows_predicted(parts: List[Prediction], call: HookedCall, labels: Labels) -> Optional[Table]:
    """The rows that one model predicted, in one call or in several."""
    tracker: Tracker = call.scope.shared[Tracker]
    if all(part.data is not None for part in parts):
        known = follow(call.scope, _joined([part.data for part in parts]), call.frame)
    elif len(parts) == 1:
        known = parts[0].known
        if known is None:
            return parts[0].table
    else:
        return tracker.stacked([part.table for part in parts])
    return _test_table(call.scope, known, labels)


def begin_metric(
    call: HookedCall, name: str, truth: Any, given: Any
) -> Optional[Callable[[], None]]:
    if is_part_of_a_step(call):
        return None
    scope = call.scope
    quietly(call)

    def end() -> None:
        if call.error is not None:
            return
        predictions, thread, y = scope.shared[Predictions], threading.get_ident(), truth
        with scope.shared[Tracker].reading():
            scored = predictions.scored_by(given, thread)
            if not scored:  # Many metrics are symmetric, and people swap their arguments.
                scored, y = predictions.scored_by(truth, thread, exactly=True), given
        if not scored and count_rows(given):
            scope.note_gap("metric", f"{name} of values that are no known prediction", call.frame)
        score, by_life = number_in(call.result), collections.defaultdict(list)
        for prediction in scored:
            prediction.scored = True
            if prediction.call is not None:
                _score_batch(prediction, name, score)
            else:
                by_life[prediction.life].append(prediction)
        pooled = len(by_life) > 1
        if pooled and scored[0].rows == count_rows(y):  # A blend. The score is no member's own.
            pooled, score = False, None
        fields: Dict[str, Any] = {"score": score, "metric": name, "pooled": pooled}
        for life, parts in by_life.items():
            table = _rows_predicted(parts, call, _labels_for(life, None if pooled else y))
            scoring = _add_scoring(scope, call.frame, life, table, name=parts[0].name, **fields)
            keeper = keeper_of(scope)
            if keeper and len(parts) == 1:
                keeper.note_metric(call, parts[0], y, scoring)

    return end


def note_comparison(scope: Scope, frame: FrameType, truth: Any, given: Any) -> None:
    """The program compares two columns row by row. If just one is a prediction, it is scored."""
    predictions, thread = scope.shared[Predictions], threading.get_ident()
    for prediction in predictions.scored_by(given, thread, exactly=True):
        life, known = prediction.life, prediction.known
        is_new = prediction.address == id(given) and not prediction.scored
        if is_new and life and known and not predictions.scored_by(truth, thread, exactly=True):
            table = _test_table(scope, known, _labels_for(life, truth))
            name = prediction.name
            _add_scoring(scope, frame, life, table, name=name, score=None, metric=COMPARISON)


def _score_batch(prediction: Prediction, metric: str, score: Optional[float]) -> None:
    entry = prediction.call
    assert entry is not None
    entry.scored = True
    if entry.pooled_score is None and score is not None and math.isfinite(score):
        entry.pooled_score, entry.metric = score, metric
