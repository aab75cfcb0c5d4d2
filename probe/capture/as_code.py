"""Writes an estimator as the call that would make it again, for a finding's fix."""

import inspect
from typing import Any, Dict

from .constructors import per_class
from .frames import is_plain_library
from .settings import describe_model

_DEEPEST = 3  # A selector of a pipeline of a model. Anything deeper is too long to print.


@per_class
def _defaults(cls: type) -> Dict[str, Any]:
    parameters = inspect.signature(cls.__init__).parameters  # type: ignore[misc]
    return {name: each.default for name, each in list(parameters.items())[1:]}


def _is_default(value: Any, default: Any) -> bool:
    is_plain = type(value) is type(default) and type(value) in (int, float, str)
    if type(value) is tuple and all(type(item) in (int, float) for item in value):
        is_plain = type(default) is tuple
    return value is default or (is_plain and repr(value) == repr(default))


def as_code(estimator: Any, depth: int = 0) -> str:
    """Only settings that differ from their defaults. `...` stands for what could hold data."""
    cls, fields = type(estimator), getattr(estimator, "__dict__", {})
    if depth > _DEEPEST:
        return f"{cls.__name__}(...)"
    if cls.__name__ == "Pipeline":
        parts = (part for _, part in fields["steps"] if hasattr(part, "fit"))
        return "make_pipeline({})".format(", ".join(as_code(part, depth + 1) for part in parts))
    described, arguments = describe_model(estimator), []
    for name, default in _defaults(cls).items():
        value = fields.get(name, default)
        if _is_default(value, default):
            continue
        text = described.get(name, "#")
        if hasattr(type(value), "get_params"):
            text = as_code(value, depth + 1)
        elif inspect.isfunction(value) and is_plain_library(value.__module__):
            text = value.__name__
        elif "#" in str(text) or type(value) is list:
            text = "..."
        elif isinstance(value, str):
            text = f'"{text}"'
        arguments.append(f"{name}={text}")
    return "{}({})".format(cls.__name__, ", ".join(arguments))
