"""Describes a model by its settings, so that two candidates can be told apart.

`disclosure.py` decides which values are shown. A model's key does not depend on that choice.
"""

import itertools
from typing import Any, Container, Dict, Iterable, List, Optional, Tuple

from .constructors import arguments_of, is_estimator, names_all_arguments, parameter_names
from .disclosure import (
    Vocabulary,
    describe_value,
    grid_vocabulary_of,
    note_draw,
    tagged,
    vocabulary_of,
)
from .frames import is_plain_library
from .log import Params, Scalar
from .tags import MOST_ITEMS, tag

# Settings that scoring the same model again may change. These are the libraries' own names.
INCIDENTAL = frozenset(
    [
        *("random_state", "seed", "n_jobs", "nthread", "verbose", "verbosity"),
        *("bagging_seed", "feature_fraction_seed", "data_random_seed", "drop_seed", "extra_seed"),
        *("objective_seed", "random_seed", "num_threads"),
    ]
)
# Models can refer to each other in a circle. Real ones are not nested this deeply.
_DEEPEST = 8


def _named_steps(value: Any) -> List[Tuple[Any, ...]]:
    """The `(name, model)` or `(name, model, columns)` items, if `value` is a list of steps."""
    if type(value) is not list or not value or type(value[0]) is not tuple:
        return []
    steps = [step for step in value if type(step) is tuple and len(step) > 1]
    return steps if any(is_estimator(part) for step in steps for part in step) else []


def _shown_name(step: Tuple[Any, ...]) -> str:
    """A step that is named after one of its columns would give that column's name away."""
    name = str(step[0])
    columns = step[2] if len(step) > 2 else ()
    if type(columns) not in (list, tuple):
        columns = [columns]
    words = f"_{name}_".lower()
    if any(isinstance(column, str) and f"_{column}_".lower() in words for column in columns):
        return f"step #{tag(name)}"
    return name


def describe_params(
    params: Iterable[Tuple[Any, Any]], vocabulary: Optional[Vocabulary] = None, prefix: str = ""
) -> Params:
    """Flattened as `get_params` does it: a part's settings are named `part__setting`."""
    described: Params = {}
    vocabulary = vocabulary or Vocabulary()
    for name, value in params:
        key, steps = prefix + str(name), _named_steps(value)
        # A search replaces steps by name, so the list itself says nothing more than its length.
        described[key] = (
            f"list of {len(value)}" if steps else describe_value(str(name), value, vocabulary)
        )
        if prefix.count("__") > _DEEPEST:
            continue
        if is_estimator(value):
            described.update(describe_model(value, key + "__"))
        for step in steps:
            shown = _shown_name(step)
            columns = [(f"{shown} columns", [step[2]])] if len(step) > 2 else []
            described.update(describe_params([(shown, step[1]), *columns], vocabulary, prefix))
    return described


def describe_model(estimator: Any, prefix: str = "") -> Params:
    return describe_params(arguments_of(estimator), vocabulary_of(type(estimator)), prefix)


def _part_called(name: str, owner: Any) -> Tuple[str, Any]:
    """The name to show for a step or a setting of `owner`, and its value."""
    for setting, value in arguments_of(owner):
        if setting == name:
            return name, value
        for step in _named_steps(value):
            if step[0] == name:
                return _shown_name(step), step[1]
    return name, None


def describe_grid_point(
    estimator: Any, point: Dict[str, Any], column_names: Container[Any], search: Any
) -> Params:
    """The settings that `search` gives to one candidate, each judged by the part that takes it."""
    fields = getattr(search, "__dict__", {})
    spaces = fields.get("param_distributions", fields.get("search_spaces"))
    described: Params = {}
    for key, value in point.items():
        for space in spaces if type(spaces) is list else [spaces]:
            note_draw(value, space.get(key) if type(space) is dict else None)
        *path, name = str(key).split("__")
        owner, prefix = estimator, ""
        for depth, part in enumerate(path, 1):
            shown, owner = _part_called(part, owner)
            owner = point.get("__".join(path[:depth]), owner)  # The grid may replace the part too.
            prefix += shown + "__"
        is_column = isinstance(value, str) and value in column_names
        vocabulary = (vocabulary_of if is_column else grid_vocabulary_of)(type(owner))
        setting = _part_called(name, owner)[0], value
        described.update(describe_params([setting], vocabulary, prefix))
    return described


def _as_tag(value: Scalar) -> Scalar:
    """One value may be shown in a grid and tagged elsewhere, so keys are made from tags alone."""
    is_tag = isinstance(value, str) and "#" in value
    return value if is_tag or value is None or isinstance(value, bool) else tagged(value)


def model_key(name: str, model: Params, point: Optional[Params] = None) -> str:
    """Equal for the same class with the same settings, once a grid's `point` is set on it."""
    if point:
        replaced = tuple(f"{key}__" for key in point)  # A new step brings its own settings.
        model = {**{k: v for k, v in model.items() if not k.startswith(replaced)}, **point}
    kept = {k: _as_tag(v) for k, v in model.items() if k.rpartition("__")[2] not in INCIDENTAL}
    return tag((name, sorted(kept.items())))


def model_fields(estimator: Any) -> Dict[str, Any]:
    """The fields with which an `Activity` describes its model."""
    name, model = type(estimator).__name__, describe_model(estimator)
    steps = getattr(estimator, "__dict__", {}).get("steps")
    is_pipeline = type(steps) is list and steps and type(steps[-1]) is tuple
    kind = type(steps[-1][-1]).__name__ if steps and is_pipeline else name
    key = model_key(name, model)
    return {"model_name": name, "model_kind": kind, "model": model, "model_key": key}


def other_attributes(estimator: Any) -> Params:
    """Where a class keeps its settings if it does not follow scikit-learn's convention.

    What `fit` leaves on the object may be among these, so they are never shown.
    """
    cls, fields = type(estimator), getattr(estimator, "__dict__", {})
    names = parameter_names(cls)
    if is_plain_library(cls.__module__) or (names_all_arguments(cls) and set(names) <= set(fields)):
        return {}
    found = []
    for name, value in fields.items():
        if name not in names and not name.endswith("_") and name not in INCIDENTAL:
            items = value.items() if type(value) is dict else [("", value)]
            found += [(f"{name}__{key}", item) for key, item in itertools.islice(items, MOST_ITEMS)]
    return describe_params(found)
