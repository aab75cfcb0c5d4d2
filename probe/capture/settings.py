"""Short text for the settings of models and splitters, with no data and no secret in it.

Text is shown only if it is an option word of the library, such as "rbf". Any other text, and any
container, becomes a tag: equal tags are equal values, and nothing more can be learned from one.
"""

import contextlib
import functools
import hashlib
import inspect
import itertools
import math
import numbers
import os
import re
from typing import (
    Any,
    Callable,
    Container,
    Dict,
    FrozenSet,
    Iterable,
    List,
    Optional,
    Tuple,
    TypeVar,
    cast,
)

from .frames import is_plain_library
from .log import Params, Scalar, Splitter

# Never stored, so that nobody can test a guess against a tag. Workers get the parent's.
salt = os.urandom(16)

Function = TypeVar("Function", bound=Callable[..., Any])

_LONGEST = 60
# Settings that scoring the same model again may change. These are the libraries' own names.
INCIDENTAL = frozenset(["random_state", "seed", "n_jobs", "nthread", "verbose", "verbosity"])
# These settings of the libraries' take values of the data, such as the highest salary.
_IN_DATA_UNITS = frozenset(["constant", "fill_value", "missing_values", "base_score", "threshold"])
_PLAIN_WORD = re.compile(r"[a-z]{1,12}(?:[_-]?[a-z0-9]{1,10})?\Z")
_QUOTED_WORD = re.compile(r"""['"`]([\w:+-]{1,30})['"`]""")


def per_class(function: Function) -> Function:
    """Remembers the answers of a function whose arguments are classes and names."""
    return cast(Function, functools.lru_cache(maxsize=4096)(function))


def shorten(text: str, longest: int = _LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def tag(content: Any) -> str:
    text = repr(content).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(text, digest_size=4, key=salt).hexdigest()


def _is_estimator(value: Any) -> bool:
    return hasattr(type(value), "get_params")


@per_class
def parameter_names(cls: type) -> Tuple[str, ...]:
    """A class that takes `**options` hands them to its base, so those count too."""
    names: List[str] = []
    for base in cls.__mro__[:-1]:
        code = getattr(inspect.unwrap(vars(base).get("__init__", len)), "__code__", None)
        if code is not None:
            names += code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
            if not code.co_flags & inspect.CO_VARKEYWORDS:
                break
    return tuple(dict.fromkeys(names))


@per_class
def _option_words(cls: type) -> FrozenSet[str]:
    """The words that the library's documentation of a class puts in quotes."""
    pages = (base.__doc__ or "" for base in cls.__mro__ if is_plain_library(base.__module__))
    return frozenset(_QUOTED_WORD.findall(" ".join(pages))) | {"drop", "passthrough"}


def _settings(instance: Any) -> List[Tuple[str, Any]]:
    """The constructor's arguments. `get_params` would run the user's code, and is far slower."""
    fields = getattr(instance, "__dict__", {})
    found = [(name, fields[name]) for name in parameter_names(type(instance)) if name in fields]
    for holder in ("kwargs", "_other_params"):  # Where XGBoost and LightGBM keep further options.
        if type(fields.get(holder)) is dict:
            found += fields[holder].items()
    return found


def _captured(function: Any) -> List[Any]:
    """The plain values that a function takes from outside, such as the `d` of `lambda x: x**d`."""
    values = [function.__globals__.get(name) for name in function.__code__.co_names]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The variable is not set yet.
            values.append(cell.cell_contents)
    values += function.__defaults__ or ()
    return [value for value in values if isinstance(value, (str, numbers.Number))]


def _content(value: Any, depth: int = 0) -> Any:
    """Plain data that differs where two values do, read without running their code."""
    kind = type(value)
    if value is None or isinstance(value, (str, bytes, numbers.Number, type)):
        return value
    if depth > 3:
        return kind.__name__
    if kind.__module__ == "numpy" and hasattr(value, "flat"):
        return value.shape, _content(value.flat[:200].tolist(), depth)
    if kind in (list, tuple, range):
        return len(value), [_content(item, depth + 1) for item in value[:200]]
    if kind in (dict, set, frozenset):
        items = itertools.islice(value.items() if kind is dict else value, 200)
        return sorted(repr(_content(item, depth + 1)) for item in items)
    if inspect.isfunction(value):
        code = value.__code__
        return value.__qualname__, code.co_firstlineno, _content(_captured(value), depth)
    if isinstance(value, functools.partial):
        return _content((value.func, value.args, value.keywords), depth)
    if (
        kind.__module__.startswith("pathlib")
        or kind.__name__ == "ufunc"
        or inspect.isbuiltin(value)
    ):
        return str(value)
    fields = getattr(value, "__dict__", {})  # Such as one of NumPy's functions, which are objects.
    return kind.__name__, fields.get("__name__"), _content(_settings(value), depth + 1)


def describe_value(value: Any, words: Container[str] = ()) -> Scalar:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value) if value in words else f"text #{tag(str(value))}"
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value) if math.isfinite(value) else str(float(value))
    name = type(value).__name__
    if name in ("bool", "bool_"):
        return bool(value)
    if _is_estimator(value):
        return name
    if type(value) is tuple and len(value) <= 6 and all(type(item) is int for item in value):
        return repr(value)  # Such as the sizes of layers.
    if (inspect.isroutine(value) or name == "ufunc") and value.__name__ != "<lambda>":
        is_closure = inspect.isfunction(value) and value.__closure__ and _captured(value)
        return shorten(value.__name__) + (f" #{tag(_content(value))}" if is_closure else "")
    return f"{name} #{tag(_content(value))}"


def _is_particular(value: Scalar) -> bool:
    """Whether a number has more digits than anyone would choose for a setting."""
    return isinstance(value, (int, float)) and value != float(f"{value:.2g}")


def describe_params(
    params: Iterable[Tuple[Any, Any]], words: Container[str], prefix: str = ""
) -> Params:
    """Flattened as `get_params` does it, so that two models can be told apart."""
    described: Params = {}
    for name, value in params:
        key = prefix + str(name)
        has_steps = type(value) is list and value and type(value[0]) is tuple
        steps = (
            [s for s in value if type(s) is tuple and any(map(_is_estimator, s))]
            if has_steps
            else []
        )
        # A search replaces steps by name, so the list itself says nothing more than its length.
        described[key] = f"list of {len(value)}" if steps else describe_value(value, words)
        if key.rpartition("__")[2] in _IN_DATA_UNITS and _is_particular(described[key]):
            described[key] = f"number #{tag(described[key])}"
        if prefix.count("__") > 8:  # Models can refer to each other in a circle.
            continue
        if _is_estimator(value):
            described.update(describe_model(value, key + "__"))
        for step in value if steps else ():
            columns = [(f"{step[0]} columns", [step[2]])] if len(step) > 2 else []
            described.update(describe_params([step[:2], *columns], words, prefix))
    return described


def describe_model(estimator: Any, prefix: str = "") -> Params:
    return describe_params(_settings(estimator), _option_words(type(estimator)), prefix)


class _GridWords:
    """In a search's own grid, a plain word is shown too: it is what tells the candidates apart."""

    def __init__(self, estimator: Any, column_names: Container[Any]) -> None:
        self._estimator = estimator
        self._column_names = column_names

    def __contains__(self, text: Any) -> bool:
        if text in _option_words(type(self._estimator)):
            return True
        return bool(_PLAIN_WORD.match(text)) and text not in self._column_names


def describe_grid_point(estimator: Any, point: Dict[str, Any], column_names: Any) -> Params:
    return describe_params(point.items(), _GridWords(estimator, column_names))


def model_key(name: str, model: Params, point: Optional[Params] = None) -> str:
    """Equal for the same class with the same settings, once a grid's `point` is set on it."""
    if point:
        replaced = tuple(f"{key}__" for key in point)  # A new step brings its own settings.
        model = {**{k: v for k, v in model.items() if not k.startswith(replaced)}, **point}
    # A grid shows some words that a model's description tags, so both are compared as tags.
    kept = {
        key: f"text #{tag(value)}" if isinstance(value, str) and "#" not in value else value
        for key, value in model.items()
        if key.rpartition("__")[2] not in INCIDENTAL
    }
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
    if is_plain_library(cls.__module__) or (
        _names_all_arguments(cls) and set(names) <= set(fields)
    ):
        return {}
    found = []
    for name, value in fields.items():
        if name not in names and not name.endswith("_") and name not in INCIDENTAL:
            items = value.items() if type(value) is dict else [("", value)]
            found += [(f"{name}__{key}", item) for key, item in itertools.islice(items, 200)]
    return describe_params(found, ())


@per_class
def _names_all_arguments(cls: type) -> bool:
    code = getattr(inspect.unwrap(cls.__init__), "__code__", None)  # type: ignore[misc]
    return code is None or not code.co_flags & inspect.CO_VARKEYWORDS


def seed_kind(random_state: Any, shuffles: Any = True) -> str:
    if not shuffles:
        return "fixed"
    if random_state is None or type(random_state).__name__ == "module":
        return "none"
    return "integer" if isinstance(random_state, numbers.Integral) else "RandomState"


def _seed_of(cv: Any) -> str:
    if hasattr(cv, "random_state"):
        return seed_kind(cv.random_state, getattr(cv, "shuffle", True))
    return "fixed" if type(cv).__module__.startswith("sklearn.") else "unknown"


def _splitter_text(cv: Any, with_seed: bool) -> str:
    arguments = []
    for name, value in [*_settings(cv), *getattr(cv, "cvargs", {}).items()]:
        if name == "random_state" and not with_seed:
            continue
        # Only numbers: a custom splitter's text and containers may name groups.
        if value is not False and isinstance(value, numbers.Real):
            arguments.append(f"{name}={describe_value(value)}")
        elif name == "random_state" and value is not None:
            arguments.append(f"{name}={type(value).__name__}")
    return shorten("{}({})".format(type(cv).__name__, ", ".join(arguments)), 2 * _LONGEST)


def describe_splitter(cv: Any, checked: Optional[Tuple[Any, ...]] = None) -> Splitter:
    """`checked` is what `check_cv` was last asked for, its answer's id, and its classifier flag."""
    if hasattr(cv, "base_cv") and hasattr(cv, "fraction"):  # A halving search's subsampler.
        splitter = describe_splitter(cv.base_cv, checked)
        splitter.subsampled = True
        if seed_kind(cv.random_state) != "integer":
            splitter.seed = "subsample"
        return splitter
    requested, _, classifier = checked[:3] if checked and checked[1] == id(cv) else ("", 0, False)
    if type(cv).__name__ == "_CVIterableWrapper":
        one_shot = requested == "generator"
        text = "{} of {} splits".format("a generator" if one_shot else "a list", len(cv.cv))
        return Splitter(text=text, seed="generator" if one_shot else "fixed")
    if cv is None:
        return Splitter(text="not seen")
    reason = ""
    if not isinstance(requested, str):
        if "Stratified" in type(cv).__name__:
            why = "the estimator is a classifier"
        elif classifier:
            why = "y is neither binary nor multiclass"
        else:
            why = "the estimator isn't a classifier"
        reason = f"cv={requested} became {type(cv).__name__} because {why}"
    text, family = _splitter_text(cv, with_seed=True), _splitter_text(cv, with_seed=False)
    return Splitter(text=text, reason=reason, seed=_seed_of(cv), family=family)
