"""Hooks the native interfaces of XGBoost and LightGBM, which cut and hold matrices of their own."""

import functools
import sys
import weakref
from types import ModuleType
from typing import Any, Callable, Dict, List, Optional, Tuple

import numpy as np

from .. import settings
from ..disclosure import Vocabulary
from ..following.known import Known
from ..following.labels import Labels
from ..following.tracker import Tracker
from ..learning import stopped_early
from ..log import Call, FitEntry, Splitter, Step, Table
from ..patches import Patches
from ..scoring import begin_predict, is_part_of_a_step, note_prediction, quietly
from ..splitter_text import describe_splitter
from ..steps import Lives, OpenStep, follow, is_internal, opened
from ..wrapping import HookedCall

End = Optional[Callable[[], None]]


class _Matrices:
    """The rows of each `DMatrix` and `Dataset`, which cannot be read back out of them."""

    def __init__(self) -> None:
        self.rows: Any = weakref.WeakKeyDictionary()

    def of(self, matrix: Any) -> Tuple[Optional[Known], Optional[Table]]:
        found: Tuple[Optional[Known], Optional[Table]] = self.rows.get(matrix, (None, None))
        return found


class _CrossValidation(OpenStep):
    light = by_library = True
    metric: Optional[str]
    cuts: List[Any]  # For each fold, the training rows and then the test rows.
    scores: Dict[int, float]  # By the id of a fold's booster, in the order of the folds.


def _on_matrix(call: HookedCall) -> End:
    data = call.argument(1, "data")
    if data is None or isinstance(data, str) or is_internal(call.context, call.caller):
        return None
    known = follow(call.scope, data, call.frame)
    if known is not None:
        labels = Labels(call.argument(2, "label"))
        table = call.scope.shared[Tracker].table(known, data, labels, gets_split=True)
        call.scope.shared[_Matrices].rows[call.args[0]] = known, table
    quietly(call)
    return lambda: None


def _on_cut(call: HookedCall) -> End:
    """`DMatrix.slice` and `Dataset.subset`."""
    context, rows = call.context, np.asarray(call.argument(1, "rindex", "used_indices"))
    if isinstance(context, _CrossValidation):
        context.cuts.append(rows)
        return None
    known, tracker = call.scope.shared[_Matrices].of(call.args[0])[0], call.scope.shared[Tracker]

    def end() -> None:
        part = known and call.error is None and tracker.cut(None, known, tracker.pool.share(rows))
        if part:
            call.scope.shared[_Matrices].rows[call.result] = part, part.table

    return end


def _on_fold_scored(call: HookedCall) -> End:
    """`CVPack.eval` and `Booster.eval_valid`, once in each round. The last round's score stays."""
    context = call.context
    if not isinstance(context, _CrossValidation):
        return None

    def end() -> None:
        if isinstance(call.result, str):  # Such as "[2]\ttrain-rmse:0.3\ttest-rmse:0.4".
            name, _, value = call.result.split()[-1].rpartition(":")
            context.metric, context.scores[id(call.args[0])] = name.partition("-")[2], float(value)
        elif call.result:
            context.metric, context.scores[id(call.args[0])] = call.result[0][1:3]

    return end


def _model_fields(name: str, call: HookedCall) -> Dict[str, Any]:
    params = dict(call.argument(0, "params") or {})
    params["num_boost_round"] = call.argument(2, "num_boost_round")
    model = settings.describe_params(params.items(), Vocabulary(library_settings=frozenset(params)))
    key = settings.model_key(name, model)
    return {"model_name": name, "model_kind": name, "model": model, "model_key": key}


def _on_cv(library: str, call: HookedCall) -> End:
    matrix = call.argument(1, "dtrain", "train_set")
    table = call.scope.shared[_Matrices].of(matrix)[1]
    folds, fields = call.kwargs.get("folds"), _model_fields(library, call)
    splitter = describe_splitter(folds) if hasattr(folds, "split") else None
    entry = Call(
        name=f"{library}.cv",
        table=table,
        splitter=splitter
        or Splitter(text="a list of splits" if folds else "its own folds", seed="fixed"),
        params=[{}],
        candidate_keys=[fields["model_key"]],
        fits=[],
        **fields,
        **call.scope.whereabouts(call.frame),
    )
    call.scope.add(entry)
    step = opened(_CrossValidation, call.scope, call.frame, cuts=[], scores={}, metric=None)

    def end() -> None:
        share, scores = call.scope.shared[Tracker].pool.share, list(step.scores.values())
        pairs = list(zip(step.cuts[::2], step.cuts[1::2]))
        if entry.table is None and pairs:
            rows = int(max(side.max() for pair in pairs for side in pair)) + 1
            entry.table = Table(
                rows=rows, readable=False, lost="its matrix was not seen being made"
            )
        for fold, (train, test) in enumerate(pairs):
            score = float(scores[fold]) if len(scores) == len(pairs) else None
            entry.fits.append(FitEntry(0, fold, 0, share(train), share(test), score))
        entry.metric = step.metric
        if call.error is None:
            entry.problem = None

    return end


def _on_train(library: str, call: HookedCall) -> End:
    if is_internal(call.context, call.caller):
        return None
    matrices = call.scope.shared[_Matrices]
    watched = call.kwargs.get("evals") or call.argument(3, "valid_sets") or ()
    watched = watched if isinstance(watched, (list, tuple)) else [watched]
    tables = [matrices.of(each[0] if type(each) is tuple else each)[1] for each in watched]
    entry = Step(
        name=f"{library}.train",
        role="model",
        supervised=True,
        table=matrices.of(call.argument(1, "dtrain", "train_set"))[1],
        watched=tuple(filter(None, tables)),
        **_model_fields(library, call),
        **call.scope.whereabouts(call.frame),
    )
    call.scope.add(entry)
    quietly(call)

    def end() -> None:
        if call.error is None:
            entry.problem, entry.stopped_early = None, stopped_early(call.result)
            call.scope.shared[Lives].start(call.result, entry)

    return end


def _on_predict(call: HookedCall) -> End:
    data = call.argument(1, "data")
    if type(data).__name__ not in ("DMatrix", "QuantileDMatrix"):
        return begin_predict(call, data)
    known = None if is_part_of_a_step(call) else call.scope.shared[_Matrices].of(data)[0]
    return known and (lambda: None if call.error else note_prediction(call, known))


_OF_LIBRARY = {
    library: (functools.partial(_on_cv, library), functools.partial(_on_train, library))
    for library in ("xgboost", "lightgbm")
}


def place(patches: Patches, module: ModuleType) -> None:
    library = module.__name__.partition(".")[0]
    patches.function(module, "cv", _OF_LIBRARY[library][0])
    patches.function(module, "train", _OF_LIBRARY[library][1])
    patches.method(module.Booster, "predict", _on_predict)
    if library == "xgboost":
        core = sys.modules["xgboost.core"]
        patches.method(core.DMatrix, "__init__", _on_matrix)
        patches.method(getattr(core, "QuantileDMatrix", None), "__init__", _on_matrix)
        patches.method(core.DMatrix, "slice", _on_cut)
        patches.method(module.CVPack, "eval", _on_fold_scored)
    else:
        patches.method(module.Dataset, "__init__", _on_matrix)
        patches.method(module.Dataset, "subset", _on_cut)
        patches.method(module.Booster, "eval_valid", _on_fold_scored)
