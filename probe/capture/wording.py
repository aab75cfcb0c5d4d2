"""Short text for parameters, models and splitters, with no data in it."""

import itertools
import math
import numbers
import zlib
from typing import Any, Optional, Tuple

from .log import Params, Scalar, Splitter

_LONGEST = 60


def shorten(text: str, longest: int = _LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _settings(instance: Any) -> Any:
    """Attributes that look like constructor arguments. `get_params` costs 50 times as much."""
    fields = getattr(instance, "__dict__", {})
    return [(name, value) for name, value in fields.items() if "_" not in (name[0], name[-1])]


def _content_tag(container: Any) -> str:
    """Tells containers apart. At 16 bits it is too short to give their content away."""
    items = container.items() if isinstance(container, dict) else container
    texts = [str(describe_value(item)) for item in itertools.islice(items, 200)]
    text = repr(texts if isinstance(container, (list, tuple)) else sorted(texts))
    return f"{zlib.crc32(text.encode()) & 0xFFFF:04x}"


def describe_value(value: Any) -> Scalar:
    """Numbers and short text stay. A container may hold data, so a long one gives only its size."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return shorten(str(value))
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value) if math.isfinite(value) else str(float(value))
    name = type(value).__name__
    if name in ("bool", "bool_"):
        return bool(value)
    if isinstance(value, tuple) and len(value) <= 6:
        return shorten(repr(tuple(describe_value(item) for item in value)))
    if isinstance(value, (list, tuple, dict, set)):
        return f"{name} of {len(value)} #{_content_tag(value)}"
    if isinstance(getattr(value, "shape", None), tuple):
        return f"{name} of shape {tuple(value.shape)}"
    return shorten(str(getattr(value, "__name__", name)))


def describe_params(params: Any, prefix: str = "") -> Params:
    """Flattened as `get_params` does it, so that two models can be told apart."""
    described: Params = {}
    for name, value in params:
        key = prefix + str(name)
        described[key] = describe_value(value)
        if prefix.count("__") > 8:  # Models can refer to each other in a circle.
            continue
        if _is_estimator(value):
            described.update(describe_params(_settings(value), key + "__"))
        elif isinstance(value, list):
            steps = [s for s in value if isinstance(s, tuple) and any(map(_is_estimator, s))]
            if steps:  # A search replaces steps by name, so the list itself says nothing more.
                described[key] = f"list of {len(value)}"
            for step in steps:
                columns = [(f"{step[0]} columns", step[2])] if len(step) > 2 else []
                described.update(describe_params([step[:2], *columns], prefix))
    return described


def describe_model(estimator: Any) -> Params:
    return describe_params(_settings(estimator))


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


def _splitter_text(cv: Any) -> str:
    arguments = []
    settings = _settings(cv) + list(getattr(cv, "cvargs", {}).items())
    for name, value in settings:
        # Only numbers: a custom splitter's text and containers may name groups.
        if value is not False and isinstance(value, numbers.Real):
            arguments.append(f"{name}={describe_value(value)}")
        elif name == "random_state" and value is not None:
            arguments.append(f"{name}={type(value).__name__}")
    return shorten("{}({})".format(type(cv).__name__, ", ".join(arguments)), 2 * _LONGEST)


def describe_splitter(cv: Any, checked: Optional[Tuple[Any, Any, bool]]) -> Splitter:
    """`checked` is what `check_cv` was last asked for, its answer, and its classifier flag."""
    if hasattr(cv, "base_cv") and hasattr(cv, "fraction"):  # A halving search's subsampler.
        splitter = describe_splitter(cv.base_cv, checked)
        splitter.subsampled = True
        if seed_kind(cv.random_state) != "integer":
            splitter.seed = "subsample"
        return splitter
    requested, classifier = (
        (checked[0], checked[2]) if checked and checked[1] is cv else (cv, False)
    )
    if type(cv).__name__ == "_CVIterableWrapper":
        one_shot = hasattr(requested, "__next__")
        text = "{} of {} splits".format("a generator" if one_shot else "a list", len(cv.cv))
        return Splitter(text=text, seed="generator" if one_shot else "fixed", listed=True)
    if cv is None:
        return Splitter(text="not seen")
    reason = ""
    if requested is None or isinstance(requested, numbers.Integral):
        if "Stratified" in type(cv).__name__:
            why = "the estimator is a classifier"
        elif classifier:
            why = "y is neither binary nor multiclass"
        else:
            why = "the estimator isn't a classifier"
        reason = f"cv={requested} became {type(cv).__name__} because {why}"
    return Splitter(text=_splitter_text(cv), reason=reason, seed=_seed_of(cv))
