"""Tags stand in for private values. Equal values get equal tags, and a tag tells nothing else."""

import contextlib
import functools
import hashlib
import inspect
import itertools
import numbers
import os
from typing import Any, List

from .constructors import arguments_of

# Never stored, so that nobody can test a guess against a tag. Workers get the parent's.
salt = os.urandom(16)

# A setting can be a whole data set, and it is read at every fit. Two settings that differ nearly
# always do so within this many items, and this many levels of nesting.
MOST_ITEMS = 200
_DEEPEST = 3


def tag(content: Any) -> str:
    text = repr(content).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(text, digest_size=4, key=salt).hexdigest()


def captured_by(function: Any) -> List[Any]:
    """The plain values that a function takes from outside, such as the `d` of `lambda x: x**d`."""
    values = [function.__globals__.get(name) for name in function.__code__.co_names]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The variable is not set yet.
            values.append(cell.cell_contents)
    values += function.__defaults__ or ()
    return [value for value in values if isinstance(value, (str, numbers.Number))]


def content_of(value: Any, depth: int = 0) -> Any:
    """Plain data that differs where two values do, read without running their code."""
    kind = type(value)
    if value is None or isinstance(value, (str, bytes, numbers.Number, type)):
        return value
    if depth > _DEEPEST:
        return kind.__name__
    if kind.__module__ == "numpy" and hasattr(value, "flat"):
        return value.shape, content_of(value.flat[:MOST_ITEMS].tolist(), depth)
    if kind in (list, tuple, range):
        return len(value), [content_of(item, depth + 1) for item in value[:MOST_ITEMS]]
    if kind in (dict, set, frozenset):
        items = itertools.islice(value.items() if kind is dict else value, MOST_ITEMS)
        return sorted(repr(content_of(item, depth + 1)) for item in items)
    if inspect.isfunction(value):
        code = value.__code__
        # Lambdas have no name, and several may stand on one line, so the body tells them apart.
        body = code.co_code, code.co_names, content_of(code.co_consts, depth)
        return value.__qualname__, body, content_of(captured_by(value), depth)
    if isinstance(value, functools.partial):
        return content_of((value.func, value.args, value.keywords), depth)
    if (
        kind.__module__.startswith("pathlib")
        or kind.__name__ == "ufunc"
        or inspect.isbuiltin(value)
    ):
        return str(value)
    fields = getattr(value, "__dict__", {})  # Such as one of NumPy's functions, which are objects.
    return kind.__name__, fields.get("__name__"), content_of(arguments_of(value), depth + 1)
