"""What happens around a call that learns from rows: `fit` and its relatives."""

import contextlib
import functools
import inspect
import zlib
from typing import Any, Callable, Dict, Optional, Set, Tuple

import numpy as np

from . import frames, settings
from .as_code import as_code
from .batches import find_groups
from .by_hand import rankings
from .content.containers import read
from .content.sketches import sketch_of
from .following.known import Known, table_of
from .following.labels import Labels
from .following.tracker import Tracker
from .learning import has_base, kind_of_classes, stopped_early, what_it_learned
from .log import Params, Role, Step, Table
from .measuring.keeping import keeper_of
from .predictions import keys_of
from .scope import Scope
from .scoring import note_prediction
from .steps import Fold, Lives, OpenStep, follow, is_internal, opened, role_of
from .tags import tag
from .wrapping import HookedCall


@functools.lru_cache(maxsize=4096)
def _is_library_code(function: Any) -> bool:
    return frames.is_plain_library(str(getattr(inspect.unwrap(function), "__module__", "")))


def given_data(call: HookedCall) -> Any:
    return call.argument(1, "X", "raw_documents", "x", "data")


def note_output(
    scope: Scope, owner: Any, known: Optional[Known], output: Any, method: str = "transform"
) -> None:
    """Follow the rows of `known` into what the transformer `owner` made of them."""
    if known is None:
        return
    life: Optional[Step] = scope.shared[Lives].of(owner)
    if life is not None and life.id not in scope.recorders[-1].known:
        scope.add(life)
    if life is not None and not life.is_examined:
        life.is_examined, life.learns = True, what_it_learned(owner, life.supervised)
        life.as_code = "" if life.learns == "nothing" else as_code(owner)
    cls = type(owner)
    trusted = frames.is_plain_library(cls.__module__) and not any(
        has_base(cls, name) for name in ("FunctionTransformer", "_BaseComposition")
    )
    made = scope.shared[Tracker].rewritten(
        output[0] if type(output) is tuple else output, known, life, trusted
    )
    keeper = keeper_of(scope)
    if keeper:
        keeper.note_output(life, method, known, made, output)


def _chosen_rows(sampler: Any) -> Any:
    return vars(sampler).get("sample_indices_")


def _note_sampling_inside(step: OpenStep, output: Any) -> None:
    """Tell the fit around a sampler which rows came out, so that candidates can be compared."""
    rows = _chosen_rows(step.owner)
    content = sketch_of(read(output)).keys if rows is None else rows
    checksum = zlib.crc32(np.ascontiguousarray(content).data)
    outer = step.outer
    while isinstance(outer, OpenStep):
        outer.resampled = tag((outer.resampled, checksum))
        outer = outer.outer


def _begin_light(call: HookedCall, method: str, outer: OpenStep) -> Callable[[], None]:
    scope, owner, data = call.scope, call.args[0], given_data(call)
    if isinstance(outer, Fold) and outer.data is None:
        outer.data, outer.model = data, owner
    same_rows = data is outer.data or id(data) == outer.last_output
    step = opened(OpenStep, scope, call.frame, owner=owner, data=data, same_rows=same_rows)
    step.light = step.fitting = True
    step.by_library = _is_library_code(call.function)
    if call.kwargs:
        step.labels = Labels(groups=find_groups(call.kwargs))

    def end() -> None:
        failed, lives = call.error is not None, scope.shared[Lives]
        if isinstance(outer, Fold) and outer.model is owner:
            outer.failure = type(call.error).__name__ if failed else None
            if "classes_" in getattr(owner, "__dict__", ()) and not failed:
                outer.classes = (
                    "" if has_base(type(owner), "ClassifierMixin") else kind_of_classes(owner)
                )
        if step.entry is not None:
            _conclude(step, step.entry, failed)
        if method == "fit_transform" and same_rows:
            outer.last_output = id(call.result)
        elif method == "fit_resample" and not failed and owner is not outer.owner:
            with scope.shared[Tracker].reading():
                _note_sampling_inside(step, call.result[0])
            outer.last_output = 0
        if owner is not outer.owner:
            table = step.table_for_parts() if same_rows and not failed else None
            if table is None:
                lives.end(owner)
            else:
                lives.start(owner, _part_life(step, table, call.argument(2, "y") is not None))
        step.release()

    return end


def _part_life(step: OpenStep, table: Table, supervised: bool) -> Callable[[Any], Step]:
    """The life of an estimator inside another. It is rarely asked for, so it is made only then."""
    names = ("within", "trial", "location", "place")
    fields = {name: getattr(step, name) for name in names}

    def describe(owner: Any) -> Step:
        cls = type(owner)
        known = {"role": role_of(cls), "table": table, "supervised": supervised, "problem": None}
        return Step(name=cls.__name__, **known, **fields, **settings.model_fields(owner))

    return describe


def _reported_candidates(fitted: Any) -> int:
    points = fitted.get("cv_results_", {}).get("params", ())
    return len({repr(settings.describe_params(point.items())) for point in points})


def _conclude(step: OpenStep, entry: Step, failed: bool) -> None:
    fitted = getattr(step.owner, "__dict__", {})
    entry.resampled = step.resampled
    entry.table = entry.table or table_of(step.known)
    if not failed:
        entry.problem = None
        with contextlib.suppress(Exception):
            entry.reported_candidates = _reported_candidates(fitted)
        entry.closed_form = has_base(type(step.owner), "_BaseRidgeCV") and fitted["cv"] is None


def _watched_tables(call: HookedCall) -> Tuple[Table, ...]:
    """The rows of `eval_set`, which a booster scores after each round."""
    tracker, tables = call.scope.shared[Tracker], []
    for name, value in call.kwargs.items():
        parts = []
        if name.rpartition("__")[2] == "eval_set" and type(value) in (list, tuple):
            parts = [pair[0] for pair in value] if type(value) is list else [value[0]]
        elif name in ("eval_X", "X_val") and value is not None:
            parts = list(value) if type(value) is tuple else [value]
        tables += [known.table for known in (tracker.follow(p, call.frame) for p in parts) if known]
    return tuple(tables)


class _SetByFit(Dict[type, Set[str]]):
    """For each class, the attributes that its `fit` has been seen to change."""


def _add_to_key(entry: Step, before: Params, owner: Any, set_by_fit: _SetByFit) -> None:
    """Attributes that no fit changes are settings, and tell candidates apart."""
    after, changed = settings.other_attributes(owner), set_by_fit.setdefault(type(owner), set())
    changed.update(k for k in {*before, *after} if before.get(k, ...) != after.get(k, ...))
    kept = {name: value for name, value in before.items() if name not in changed}
    entry.model_key = settings.model_key(entry.model_key, kept)


def _begin_full(call: HookedCall, method: str, role: Optional[Role]) -> Callable[[], None]:
    scope, owner, data = call.scope, call.args[0], given_data(call)
    tracker, lives = scope.shared[Tracker], scope.shared[Lives]
    y = call.argument(2, "y", "Y")
    known = None if data is None else follow(scope, data, call.frame)
    whereabouts = scope.whereabouts(call.frame, owner)
    watched = _watched_tables(call)
    step = opened(OpenStep, scope, call.frame, owner=owner, data=data, known=known, fitting=True)
    step.by_library = _is_library_code(call.function)
    step.labels = Labels(y, find_groups(call.kwargs))
    step.location, step.place = whereabouts["location"], whereabouts["place"]
    entry = step.entry = step.new_entry(scope, whereabouts)
    entry.table, entry.watched, entry.supervised = table_of(known), watched, y is not None
    entry.role = role or entry.role
    earlier = lives.of(owner) if method == "partial_fit" else None
    attributes = settings.other_attributes(owner)
    scope.add(entry)
    keeper = keeper_of(scope)
    if keeper:
        keeper.note_fit(call, method, entry, known)

    def end() -> None:
        _conclude(step, entry, call.error is not None)
        if attributes:
            _add_to_key(entry, attributes, owner, scope.shared[_SetByFit])
        if call.error is not None:
            entry.failure = type(call.error).__name__
            lives.end(owner)
        else:
            lives.start(owner, entry)
            entry.continues = earlier and earlier.id
            entry.stopped_early = bool(watched) and stopped_early(owner)
            if known is not None:
                follow_results(known)
        step.release()

    def follow_results(known: Known) -> None:
        if entry.role in ("model", "search"):
            classes = kind_of_classes(owner)
            entry.classifies = bool(classes)
            entry.table = tracker.table(known, data, step.labels._replace(classes=classes))
        rankings.note_fit(scope, owner, entry, known, data)
        if method == "fit_transform":
            note_output(scope, owner, known, call.result, method)
        elif method == "fit_predict":
            note_prediction(call, known)
        elif method == "fit" and has_base(type(owner), "ClusterMixin") and "labels_" in vars(owner):
            with tracker.reading():
                tracker.predictions.add(entry, known, keys_of(owner.labels_))
        elif method == "fit_resample":
            entry.learns, entry.is_examined, entry.as_code = "resamples", True, as_code(owner)
            made = tracker.resampled(call.result[0], known, entry, _chosen_rows(owner))
            if keeper:
                keeper.note_output(entry, method, known, made, call.result)

    return end


def begin_fit(
    method: str, call: HookedCall, role: Optional[Role] = None
) -> Optional[Callable[[], None]]:
    """With a `role`, the user has told us what the object is."""
    outer, owner = call.context, call.args[0]
    if isinstance(outer, OpenStep):
        if owner is outer.owner:
            if role and outer.entry is not None:
                outer.entry.role = role
            return _begin_light(call, method, outer)
        is_refit = outer.compares and not outer.light
        if is_internal(outer, call.caller) and not is_refit and not role:
            return _begin_light(call, method, outer)
        if isinstance(outer, Fold) and outer.data is None:
            outer.data = given_data(call)
    return _begin_full(call, method, role)
