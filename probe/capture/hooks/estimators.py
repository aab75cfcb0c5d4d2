"""Hooks the methods of every estimator class, those that exist and those still to be defined."""

import functools
import sys
from types import ModuleType
from typing import Any, Callable, Dict, Iterator, Optional, Set

from ..by_hand.rankings import note_importances
from ..fitting import begin_fit, given_data, note_output
from ..frames import is_library, is_plain_library
from ..patches import Patches
from ..scope import faults_noted
from ..scoring import begin_predict, begin_score, is_part_of_a_step, quietly
from ..steps import follow
from ..wrapping import HookedCall, Observer, hooked

# A class that derives from any of these is an estimator. Old releases lack some.
_ROOTS = ("BaseEstimator", "ClassifierMixin", "RegressorMixin", "TransformerMixin", "ClusterMixin")
# These encode targets, which are no rows of a table.
_LABEL_ENCODERS = ("sklearn.preprocessing._label", "sklearn.preprocessing.label")


def _on_transform(call: HookedCall) -> Optional[Callable[[], None]]:
    owner = call.args[0]
    if is_part_of_a_step(call, owner):
        return None
    known = follow(call.scope, given_data(call), call.frame)
    quietly(call)

    def end() -> None:
        if call.error is None:
            note_output(call.scope, owner, known, call.result)

    return end


def _on_predict(call: HookedCall) -> Optional[Callable[[], None]]:
    return begin_predict(call, given_data(call))


def _on_score(call: HookedCall) -> Optional[Callable[[], None]]:
    return begin_score(call, call.args[0], given_data(call), call.argument(2, "y"))


def _on_importances(call: HookedCall) -> Optional[Callable[[], None]]:
    if is_library(call.caller.f_code.co_filename):
        return None
    return lambda: note_importances(call.scope, call.args[0], call.result)


_FITTING = ("fit", "partial_fit", "fit_transform", "fit_predict", "fit_resample")
_PREDICTING = ("predict", "predict_proba", "predict_log_proba", "decision_function")
_OBSERVERS: Dict[str, Observer] = {
    **{name: functools.partial(begin_fit, name) for name in _FITTING},
    **dict.fromkeys(_PREDICTING, _on_predict),
    "transform": _on_transform,
    "score": _on_score,
}


def _subclasses(cls: type) -> Iterator[type]:
    subclass: type
    for subclass in type.__subclasses__(cls):
        yield subclass
        yield from _subclasses(subclass)


def _hook_class(patches: Patches, cls: type) -> None:
    """With its bases, since mixins that are no estimators define many of the methods."""
    for base in cls.__mro__[:-1]:
        if base not in patches.seen and base.__module__ not in _LABEL_ENCODERS:
            patches.seen.add(base)
            for name in _OBSERVERS.keys() & vars(base).keys():
                patches.method(base, name, _OBSERVERS[name])
            importances = vars(base).get("feature_importances_")
            if type(importances) is property and is_plain_library(base.__module__):
                getter = hooked(importances.fget, _on_importances)
                patches.replace(base, "feature_importances_", importances.getter(getter))


def _hook_new_subclasses(patches: Patches, root: Any, being_defined: Set[type]) -> None:
    own = vars(root).get("__init_subclass__")

    def on_subclass(cls: type, **options: Any) -> None:
        # `set_output` wraps methods in its `__init_subclass__`. Our hook must go on after that,
        # or it could not be taken off again. So only the outermost of these calls places it.
        outermost = cls not in being_defined
        being_defined.add(cls)
        try:
            (own.__get__(None, cls) if own else super(root, cls).__init_subclass__)(**options)
        finally:
            if outermost:
                being_defined.discard(cls)
        if outermost and patches.seen:  # `seen` is empty once the hooks have been removed.
            with faults_noted():
                _hook_class(patches, cls)

    patches.replace(root, "__init_subclass__", classmethod(on_subclass))  # type: ignore[arg-type]


def place(patches: Patches, module: ModuleType) -> None:
    set_output = getattr(sys.modules.get("sklearn.utils._set_output"), "_SetOutputMixin", None)
    being_defined: Set[type] = set()
    for root in filter(None, [*(vars(module).get(name) for name in _ROOTS), set_output]):
        for cls in {root, *_subclasses(root)}:
            _hook_class(patches, cls)
        _hook_new_subclasses(patches, root, being_defined)
