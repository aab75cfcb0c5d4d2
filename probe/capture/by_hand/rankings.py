"""Notes the scores that scikit-learn's estimators and functions give to the columns of a table."""

import contextlib
import weakref
from types import FrameType
from typing import Any, Iterator, MutableMapping, Optional

import numpy as np

from .. import frames
from ..as_code import as_code
from ..content.keys import Unreadable
from ..following.known import Known
from ..following.tracker import Tracker
from ..learning import has_base, what_it_learned
from ..log import Array, Step
from ..scope import Scope
from .choices import FEWEST_COLUMNS, RankedSample, Ranking
from .sheets import row_finder


def choice_by(name: str, **fields: Any) -> Step:
    fields = {"role": "choice", "is_examined": True, "problem": None, **fields}
    return Step(name=f"a choice of columns by {name}", **fields)


def _scores(values: Any, width: int) -> Optional[Array]:
    """One row of scores. Where each class has its own, people add up their sizes."""
    if type(values) is not np.ndarray or values.dtype.kind not in "fiu":
        return None
    if values.ndim not in (1, 2) or values.shape[-1] != width:
        return None
    rows = values.astype(float).reshape(-1, width)
    return rows if len(rows) == 1 else np.abs(rows).sum(axis=0, keepdims=True)


def _parts(estimator: Any) -> Iterator[Any]:
    """The estimator itself, or what a search or a pipeline holds."""
    fields = getattr(estimator, "__dict__", {})
    if "best_estimator_" in fields:
        yield from _parts(fields["best_estimator_"])
    elif has_base(type(estimator), "Pipeline"):
        for _, part in fields["steps"]:
            yield from _parts(part)
    elif frames.is_plain_library(type(estimator).__module__):
        yield estimator


class _Samples:
    """One sample for each table, however many models are fitted on it."""

    def __init__(self) -> None:
        self.of_table: MutableMapping[Known, RankedSample] = weakref.WeakKeyDictionary()
        # A model's importances are worked out when they are read, which is after its fit.
        self.of_model: MutableMapping[Any, Ranking] = weakref.WeakKeyDictionary()


def _sample(scope: Scope, known: Known, data: Any) -> Optional[RankedSample]:
    samples = scope.shared[_Samples].of_table
    if known not in samples:
        with contextlib.suppress(Unreadable):
            samples[known] = RankedSample(data, known.sketch, row_finder(known))
    return samples.get(known)  # type: ignore[no-any-return]


def note_fit(scope: Scope, owner: Any, life: Step, known: Known, data: Any) -> None:
    """A fitted selector ranks its columns, and so does a model with coefficients."""
    width, tracker = known.table.columns or 0, scope.shared[Tracker]
    if width < FEWEST_COLUMNS or known.sketch is None:
        return
    for part in _parts(owner):
        cls, fields = type(part), vars(part)
        is_selector = has_base(cls, "SelectorMixin")
        scores = _scores(fields.get("scores_" if is_selector else "coef_"), width)
        ranks = _scores(fields.get("ranking_"), width)
        scores = scores if ranks is None else 1 / ranks
        has_importances = hasattr(cls, "feature_importances_")
        if not is_selector and not (life.supervised and (scores is not None or has_importances)):
            continue
        with tracker.reading():
            sample = _sample(scope, known, data)
        if sample is None:
            return
        learns = what_it_learned(part, life.supervised) if is_selector else "labels"
        fields = {"table": life.table, "location": life.location, "learns": learns}
        ranking = Ranking(choice_by(f"the {cls.__name__}", **fields), sample, scores)
        if is_selector and learns == "nothing":
            continue
        if is_selector:
            ranking.step.as_code = as_code(part)
            with contextlib.suppress(Exception):  # Its model may have no scores to select by.
                support = part.get_support()
                if len(support) == width and not support.all():
                    ranking.support = frozenset(np.flatnonzero(support).tolist())
        if has_importances:
            scope.shared[_Samples].of_model[part] = ranking
        else:
            tracker.choices.add(ranking)


def note_importances(scope: Scope, model: Any, importances: Any) -> None:
    ranking = scope.shared[_Samples].of_model.get(model)
    if ranking is not None:
        ranking.scores = _scores(importances, ranking.sample.width)
        scope.shared[Tracker].choices.add(ranking)


def note_scores(
    scope: Scope, frame: FrameType, name: str, known: Known, data: Any, scores: Any
) -> None:
    """For a function such as `mutual_info_classif`."""
    tracker: Tracker = scope.shared[Tracker]
    scores = _scores(scores, known.table.columns or 0)
    if scores is not None and known.sketch:
        with tracker.reading():
            sample = _sample(scope, known, data)
        if sample is not None:
            fields = {"table": known.table, "location": frames.user_location(frame)}
            step = choice_by(name, learns="labels", **fields)
            tracker.choices.add(Ranking(step, sample, scores))
