"""How scikit-learn's own loops hand out their fits, and what the fits return.

Releases differ in this. Each difference is detected by feature, not by version.
"""

import functools
import math
import re
from types import CodeType
from typing import Any, Dict, NamedTuple, Optional, Tuple

from .log import CallKind

# The fit functions that score a whole path of candidates, and where the result shows its length.
_PATH_PARTS = {
    "_path_residuals": None,
    "_omp_path_residues": None,
    "_lars_path_residues": 0,
    "graphical_lasso_path": 2,
    "graph_lasso_path": 2,
    "_log_reg_scoring_path": -2,  # The scores: from the front, their place moved in 1.10.
    "_rfe_single_fit": 0,
    "_fit_and_score_over_thresholds": 0,
}
_ROW_ARGUMENTS = (("train", "test"), ("train_idx", "val_idx"))


class FitFunction(NamedTuple):
    name: str
    arguments: Tuple[str, ...]
    # None if the rows are cut out before the call, as `LarsCV` does it.
    row_arguments: Optional[Tuple[str, str]]


@functools.lru_cache(maxsize=256)
def fit_function(code: CodeType) -> Optional[FitFunction]:
    """Given the code of a function of scikit-learn's, say how it receives one split, if it does."""
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    for pair in _ROW_ARGUMENTS:
        if set(pair) <= set(arguments):
            return FitFunction(code.co_name, arguments, pair)
    return FitFunction(code.co_name, arguments, None) if code.co_name in _PATH_PARTS else None


class Layout(NamedTuple):
    """The order in which a loop hands out its fits.

    A grid search takes every fold for one candidate and then the next candidate, so `inner` is 1.
    `validation_curve` takes all its `inner` candidates on one fold and then the next fold.
    """

    kind: CallKind
    folds: Optional[int] = None
    inner: int = 1
    expected: Optional[int] = None

    def place(self, position: int) -> Tuple[int, int, int]:
        """The candidate, fold and training-size step of the fit at `position`."""
        turn, within_fold = divmod(position, self.inner)
        outer, fold = divmod(turn, self.folds) if self.folds else (0, turn)
        if self.kind == "curve":
            return 0, fold, within_fold
        return outer * self.inner + within_fold, fold, 0


def batch_layout(caller: str, function: str, names: Dict[str, Any]) -> Layout:
    """`caller` is the loop that hands out fits of `function`, and `names` are its variables."""
    if caller == "validation_curve":
        return Layout("search", inner=len(names["param_range"]))
    if caller == "learning_curve":
        sizes = len(names["train_sizes_abs"]) if function == "_fit_and_score" else 1
        return Layout("curve", inner=sizes)
    if function == "_fit_and_score" and caller in ("evaluate_candidates", "fit", "_fit"):
        folds = names["n_splits"]
        # 0.18 does not count the candidates before it starts.
        count = names.get("n_candidates") or len(names.get("candidate_params", ()))
        return Layout("search", folds, expected=count * folds or None)
    if function in _PATH_PARTS:
        inner = 1
        if function == "_log_reg_scoring_path":
            inner = len(names.get("l1_ratios_", names.get("l1_ratios", [None])))
        return Layout("search", len(names.get("folds", ())) or None, inner)
    return Layout("validation")


class Outcome(NamedTuple):
    score: Optional[float] = None
    metric: Optional[str] = None
    failure: Optional[str] = None
    path_length: int = 1
    resampled: Optional[str] = None
    classes: str = ""
    by_metric: Optional[Dict[str, float]] = None  # If there are several.


def _name_of_scorer(scorer: Any) -> Optional[str]:
    """Such as "neg_mean_squared_error". None for the model's own `score`."""
    holder = scorer if type(scorer) is dict else getattr(scorer, "_scorers", {})
    fields = getattr(holder.get("score", scorer), "__dict__", {})
    name = getattr(fields.get("_score_func"), "__name__", None)
    if name is None:
        return None
    return "neg_" * (fields.get("_sign") == -1) + re.sub("_score$", "", name)


def read_outcome(function: str, arguments: Dict[str, Any], result: Any) -> Outcome:
    if function in _PATH_PARTS:
        part = _PATH_PARTS[function]
        path = result[part] if part is not None and isinstance(result, tuple) else result
        return Outcome(path_length=len(path))
    if function != "_fit_and_score":
        return Outcome()
    if isinstance(result, dict):  # A list until 0.24, with the training score first if asked for.
        score, failed = result["test_scores"], result.get("fit_error") or result.get("fit_failed")
    else:
        score, failed = result[bool(arguments.get("return_train_score"))], False
    metric, by_metric = _name_of_scorer(arguments.get("scorer")), None
    if isinstance(score, dict):
        finite = (each for each in score.items() if not isinstance(each[1], str))
        by_metric = {name: float(value) for name, value in finite if math.isfinite(value)}
        name, score = next(iter(score.items()))
        metric = metric if name == "score" else str(name)
    # With several metrics, a scorer that fails leaves its traceback where the score belongs.
    number = math.nan if isinstance(score, str) else float(score)
    if math.isfinite(number):
        return Outcome(number, metric, "an error" if failed else None, by_metric=by_metric)
    return Outcome(None, metric, "an error" if failed else "nan")


def untrained_result(arguments: Dict[str, Any], test_rows: int) -> Dict[str, Any]:
    """What `_fit_and_score` returns since 1.0, for a preview that trains nothing."""
    result = {"test_scores": 0.0, "fit_time": 0.0, "score_time": 0.0, "fit_error": None}
    if arguments.get("return_train_score"):
        result["train_scores"] = 0.0
    return {**result, "n_test_samples": test_rows}
