"""Hooks the functions that score each column against the target, for the user's own calls."""

import contextlib
import functools
from types import ModuleType
from typing import Callable, Optional

import numpy as np

from .. import frames
from ..by_hand.column_by_column import Loops
from ..by_hand.rankings import note_scores
from ..content.keys import Unreadable
from ..following.tracker import Tracker
from ..patches import Patches
from ..steps import OpenStep, follow
from ..wrapping import HookedCall, Observer

_FUNCTIONS = (
    *("chi2", "f_classif", "f_regression", "r_regression"),
    *("mutual_info_classif", "mutual_info_regression"),
)


@functools.lru_cache(maxsize=None)
def _observer(name: str) -> Observer:
    def observer(call: HookedCall) -> Optional[Callable[[], None]]:
        if isinstance(call.context, OpenStep) or frames.is_library(call.caller.f_code.co_filename):
            return None  # A selector's own call is part of its fit.
        data = call.argument(0, "X")
        known = follow(call.scope, data, call.frame)

        def end() -> None:
            scores = call.result[0] if type(call.result) is tuple else call.result
            if known is not None:
                note_scores(call.scope, call.frame, name, known, data, scores)

        return end

    return observer


def _on_correlation(call: HookedCall) -> Optional[Callable[[], None]]:
    scope, pair = call.scope, [call.argument(0, "x", "a"), call.argument(1, "y", "b")]
    frame = frames.caller_of_numpy(call.frame)
    if isinstance(call.context, OpenStep) or frames.is_library(frame.f_code.co_filename):
        return None
    if not scope.shared[Loops].wants(frame, pair):
        return None

    def end() -> None:
        if call.error is None:
            score = call.result[0, 1] if type(call.result) is np.ndarray else call.result[0]
            with scope.shared[Tracker].reading(), contextlib.suppress(Unreadable):
                scope.shared[Loops].note(scope, frame, pair, score)

    return end


def place(patches: Patches, module: ModuleType) -> None:
    if module.__name__ == "scipy.stats":  # scikit-learn loads it, and NumPy before it.
        patches.function(np.corrcoef, "__wrapped__", _on_correlation)
        for name in ("pearsonr", "spearmanr", "pointbiserialr"):
            patches.function(module, name, _on_correlation)
        return
    for name in _FUNCTIONS:
        patches.function(module, name, _observer(name))
