"""Lookup reads files and Python runs them: both must arrive at the same lines."""

import functools
import importlib
import inspect
from pathlib import Path

import pytest
from sklearn.experimental import enable_halving_search_cv  # noqa: F401

from probe.source.misses import NoPythonSource

SUBPACKAGES = ["model_selection", "linear_model", "preprocessing", "ensemble", "metrics"]


def public(subpackage, is_wanted):
    module = importlib.import_module(f"sklearn.{subpackage}")
    members = {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    return {symbol: member for symbol, member in members.items() if is_wanted(member)}


def function_behind(member):
    """The function written in the class body, or None for data and compiled code."""
    while True:
        inner = (getattr(member, a, None) for a in ("fget", "fn", "__func__", "__wrapped__"))
        unwrapped = next((found for found in inner if callable(found)), None)
        if unwrapped is None:
            return member if inspect.isfunction(member) else None
        member = unwrapped


@functools.cache
def place_by_inspect(function):
    lines, first = inspect.getsourcelines(function)
    return Path(inspect.getsourcefile(function)), first, "".join(lines)


def assert_same_place(definition, function, symbol):
    file, first, text = place_by_inspect(function)
    assert (definition.module.file, definition.excerpt.first) == (file, first), symbol
    # inspect also takes the comments that trail a body.
    assert text.startswith("\n".join(definition.excerpt.lines)), symbol


@pytest.mark.parametrize("subpackage", SUBPACKAGES)
def test_classes_and_their_resolution_order(installed, subpackage):
    classes = public(subpackage, inspect.isclass)
    assert classes
    for symbol, cls in classes.items():
        if not inspect.getfile(cls).endswith(".py"):
            with pytest.raises(NoPythonSource, match="compiled"):
                installed.find(symbol)
            continue
        order = installed.resolver.method_order(installed.find(symbol))
        expected = [f"{base.__module__}.{base.__qualname__}" for base in inspect.getmro(cls)]
        assert [base.full_name for base in order] == expected


@pytest.mark.parametrize("subpackage", SUBPACKAGES)
def test_every_method(installed, subpackage):
    compared = 0
    for symbol, cls in public(subpackage, inspect.isclass).items():
        for name in dir(cls):
            function = function_behind(inspect.getattr_static(cls, name))
            # What a class gains at run time, such as set_fit_request, has no place in its body.
            # Nor has the function by which Python 3.14 computes a class's annotations.
            if function and "<locals>" not in function.__qualname__ and name != "__annotate_func__":
                assert_same_place(installed.find(f"{symbol}.{name}"), function, f"{symbol}.{name}")
                compared += 1
    assert compared > 10


def test_every_function(installed):
    functions = [item for each in SUBPACKAGES for item in public(each, inspect.isfunction).items()]
    assert len(functions) > 50
    for symbol, function in functions:
        definition = installed.find(symbol)
        assert_same_place(definition, function_behind(function), symbol)
