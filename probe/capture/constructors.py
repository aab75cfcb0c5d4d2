"""Reads the arguments that an object was made with, without running any of its code."""

import functools
import inspect
from typing import Any, Callable, List, Tuple, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def per_class(function: Function) -> Function:
    """Remembers the answers of a function whose arguments are classes and names.

    The limit is far above the number of estimator classes, and is for programs that make new ones.
    """
    return cast(Function, functools.lru_cache(maxsize=4096)(function))


def is_estimator(value: Any) -> bool:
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
def names_all_arguments(cls: type) -> bool:
    code = getattr(inspect.unwrap(cls.__init__), "__code__", None)  # type: ignore[misc]
    return code is None or not code.co_flags & inspect.CO_VARKEYWORDS


def arguments_of(instance: Any) -> List[Tuple[str, Any]]:
    """The constructor's arguments. `get_params` would run the user's code, and is far slower."""
    fields = getattr(instance, "__dict__", {})
    found = [(name, fields[name]) for name in parameter_names(type(instance)) if name in fields]
    for holder in ("kwargs", "_other_params"):  # Where XGBoost and LightGBM keep further options.
        if type(fields.get(holder)) is dict:
            found += fields[holder].items()
    return found
