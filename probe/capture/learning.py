"""Tells what kind of estimator an object is, and what its output depends on once it is fitted."""

import inspect
from typing import Any, Dict, Iterator

import numpy as np

from .constructors import parameter_names, per_class
from .content.containers import library_of
from .log import Learns

_ORDER = ("nothing", "features", "labels")
# These hold numbers that were drawn at random or that only count the categories. The names are
# those of scikit-learn's own classes, never a user's.
_LEARN_NOTHING = (
    "OneHotEncoder",
    "OrdinalEncoder",
    "BaseRandomProjection",
    "RBFSampler",
    "SkewedChi2Sampler",
    "AdditiveChi2Sampler",
    "PolynomialCountSketch",
    "FunctionTransformer",
    "MissingIndicator",
)
_LISTS_OF_CATEGORIES = ("categories_", "classes_")


@per_class
def has_base(cls: type, name: str) -> bool:
    """Whether `cls` derives from scikit-learn's class of this name, in whichever module that is."""
    return any(b.__name__ == name and b.__module__.startswith("sklearn.") for b in cls.__mro__)


def _tags(estimator: Any) -> Any:
    try:
        return estimator.__sklearn_tags__()
    except Exception:  # Releases before 1.6 have none, and a user's class may lack its base.
        return None


def estimator_type(estimator: Any) -> Any:
    if has_base(type(estimator), "ClassifierMixin"):
        return "classifier"
    if has_base(type(estimator), "RegressorMixin"):
        return "regressor"
    tags = _tags(estimator)
    return tags.estimator_type if tags else getattr(estimator, "_estimator_type", None)


def kind_of_classes(fitted: Any) -> str:
    """For `Labels.classes`. A model that is not tagged as a classifier may still act as one."""
    kind = estimator_type(fitted)
    if kind == "classifier":
        return "named"
    acts_as_one = kind is None and "classes_" in getattr(fitted, "__dict__", ())
    return "unnamed" if acts_as_one and hasattr(type(fitted), "predict") else ""


def _state(estimator: Any) -> Dict[str, Any]:
    """What `fit` left on the object."""
    left_out = (*parameter_names(type(estimator)), *_LISTS_OF_CATEGORIES)
    return {k: v for k, v in getattr(estimator, "__dict__", {}).items() if k not in left_out}


def _leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    """What nested containers hold. The limits keep a vocabulary or a circle from taking long."""
    if type(value) in (list, tuple, dict) and depth < 3:
        for item in list(value.values() if type(value) is dict else value)[:64]:
            yield from _leaves(item, depth + 1)
    else:
        yield value


def _is_statistic(value: Any) -> bool:
    """Floats are taken to be learned. Integers and texts are more often sizes and names."""
    if library_of(value) in ("numpy", "scipy"):
        return bool(value.dtype.kind == "f")
    if library_of(value) == "pandas" and hasattr(value, "iloc"):
        return any(kind.kind == "f" for kind in np.atleast_1d(value.dtypes))
    return isinstance(value, (float, np.floating))


def _needs_labels(estimator: Any) -> bool:
    if has_base(type(estimator), "SelectorMixin"):
        return not has_base(type(estimator), "VarianceThreshold")
    tags = _tags(estimator)
    if tags is not None and tags.target_tags.required:
        return True
    if estimator_type(estimator) in ("classifier", "regressor"):
        return True
    # A user's `fit(self, X, y)` often takes `y` only because a pipeline passes it.
    if not type(estimator).__module__.startswith("sklearn."):
        return False
    arguments = list(inspect.signature(estimator.fit).parameters.values())[1:2]
    return any(each.name in ("y", "Y") and each.default is each.empty for each in arguments)


def what_it_learned(estimator: Any, got_labels: bool, depth: int = 0) -> Learns:
    """What a fitted transformer took from its rows."""
    cls, fields = type(estimator), getattr(estimator, "__dict__", {})
    if any(has_base(cls, name) for name in _LEARN_NOTHING) or depth > 6:
        return "nothing"
    if has_base(cls, "SimpleImputer"):
        return "nothing" if fields.get("strategy") == "constant" else "features"
    if has_base(cls, "CountVectorizer") and not has_base(cls, "TfidfVectorizer"):
        # A vocabulary is a list of categories, unless words were chosen by how often they occur.
        limits = [fields.get(name) for name in ("max_features", "min_df", "max_df")]
        return "nothing" if limits == [None, 1, 1] else "features"
    if has_base(cls, "_BaseComposition") or has_base(cls, "Pipeline"):
        parts = fields.get("transformers_") or fields.get("steps") or fields.get("transformer_list")
        leaves = list(_leaves(parts))
    elif got_labels and _needs_labels(estimator):
        return "labels"
    else:
        leaves = list(_leaves(list(_state(estimator).values())))
    inner = [leaf for leaf in leaves if hasattr(type(leaf), "fit")]
    learned = [what_it_learned(each, got_labels, depth + 1) for each in inner]
    own: Learns = "features" if any(map(_is_statistic, leaves)) else "nothing"
    return max([own, *learned], key=_ORDER.index)


def stopped_early(model: Any) -> bool:
    """Whether the rows that a booster watched decided how many rounds it has."""
    fields = vars(getattr(model, "steps", [(None, model)])[-1][1])
    booster = fields.get("_Booster", model)
    if hasattr(booster, "attr"):  # XGBoost.
        return booster.attr("best_iteration") is not None
    return bool(getattr(booster, "best_iteration", 0) or fields.get("do_early_stopping_"))
