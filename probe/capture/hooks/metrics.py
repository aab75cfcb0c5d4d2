"""Hooks scikit-learn's metrics and scorers."""

import functools
import inspect
import sys
from types import ModuleType
from typing import Callable, Optional

from ..by_hand.rankings import note_scores
from ..patches import Patches
from ..scoring import begin_metric, begin_score, is_part_of_a_step, quietly
from ..steps import follow
from ..wrapping import HookedCall, Observer

_TRUTHS = ("y_true", "labels_true", "y1")
_SCORERS = (
    "_BaseScorer",
    "_MultimetricScorer",
    "_PredictScorer",
    "_ProbaScorer",
    "_ThresholdScorer",
)
# These score a model on data that they have changed on purpose, to explain it.
_INSPECTIONS = ("permutation_importance", "partial_dependence")


@functools.lru_cache(maxsize=None)
def _metric_observer(name: str, truth: str, given: str) -> Observer:
    def observer(call: HookedCall) -> Optional[Callable[[], None]]:
        return begin_metric(call, name, call.argument(0, truth), call.argument(1, given))

    return observer


def _on_scorer(call: HookedCall) -> Optional[Callable[[], None]]:
    model, data = call.argument(1, "estimator", "clf"), call.argument(2, "X")
    return begin_score(call, model, data, call.argument(3, "y_true", "y"))


def _on_inspection(call: HookedCall) -> Callable[[], None]:
    scope, data = call.scope, call.argument(1, "X")
    ranks = call.function.__name__ != "partial_dependence" and not is_part_of_a_step(call)
    known = follow(scope, data, call.frame) if ranks else None
    quietly(call)

    def end() -> None:
        scores = getattr(call.result, "importances_mean", None)
        if known is not None:
            note_scores(scope, call.frame, "permutation_importance", known, data, scores)

    return end


def place(patches: Patches, module: ModuleType) -> None:
    for name, value in list(vars(module).items()):
        code = (
            getattr(inspect.unwrap(value), "__code__", None) if inspect.isfunction(value) else None
        )
        if name in _INSPECTIONS:
            patches.function(module, name, _on_inspection)
        elif code and code.co_argcount >= 2 and code.co_varnames[0] in _TRUTHS:
            patches.function(module, name, _metric_observer(name, *code.co_varnames[:2]))
    scorers = sys.modules.get("sklearn.metrics._scorer") or sys.modules.get(
        "sklearn.metrics.scorer"
    )
    for name in _SCORERS:
        patches.method(getattr(scorers, name, None), "__call__", _on_scorer)
