"""Decides how much of one setting's value may be shown. What may not becomes a tag.

A setting can come from the data: a quantile as a threshold, or the name of a patient. Nothing marks
such a value, so it is shown only if it looks chosen: an option word of its class, a round number,
or a search's draw from between round bounds.
"""

import functools
import inspect
import math
import numbers
import re
import sys
from fractions import Fraction
from typing import Any, FrozenSet, Iterable, NamedTuple, Set

from .constructors import is_estimator, parameter_names, per_class
from .frames import is_plain_library
from .log import Scalar
from .scope import current
from .tags import captured_by, content_of, tag

# The libraries' settings that are values of the data or of the target, not hyperparameters.
_IN_DATA_UNITS = frozenset(
    [
        "constant",
        "fill_value",
        "missing_values",
        "missing",
        "base_score",
        "threshold",
        "scale_pos_weight",
    ]
)
_QUOTED_WORD = re.compile(r"""['"`]([\w:+-]{1,30})['"`]""")
_LONGEST_TEXT = 60  # So that it fits on one line of a report, beside its name.
_MOST_LAYERS = 6  # A longer tuple is more likely data than the sizes of a network's layers.
# Searches try every depth or count up to about here. Most ages and all salaries lie above it.
_LARGEST_SMALL_COUNT = 20
# A library's counts, such as `n_neighbors=37` or `max_bin=255`, have at most three digits.
_LARGEST_LIBRARY_COUNT = 999
# The exponents of `np.logspace(a, b, n)` are fractions over n - 1, and grids have fewer points.
_LONGEST_GRID = 100


def shorten(text: str, longest: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


class Vocabulary(NamedTuple):
    """What a class says about its own settings."""

    words: FrozenSet[str] = frozenset()  # The text that they may take.
    library_settings: FrozenSet[str] = frozenset()  # The names of those that a library declares.


def _compared_words(cls: type) -> Set[str]:
    """The text in a class's methods, such as the "fast" of `if self.mode == "fast"`."""
    functions = (inspect.unwrap(f) for f in vars(cls).values() if inspect.isfunction(f))
    words: Set[str] = set()
    for function in filter(inspect.isfunction, functions):
        for constant in (*function.__code__.co_consts, function.__defaults__):
            items = constant if isinstance(constant, (tuple, frozenset)) else [constant]
            words.update(item for item in items if isinstance(item, str) and item.isidentifier())
    return words


@per_class
def vocabulary_of(cls: type) -> Vocabulary:
    """Option words are those that a library's documentation of the class puts in quotes."""
    bases = [base for base in cls.__mro__ if is_plain_library(base.__module__)]
    quoted = _QUOTED_WORD.findall(" ".join(base.__doc__ or "" for base in bases))
    names = frozenset(name for base in bases for name in parameter_names(base))
    return Vocabulary(frozenset(quoted) | {"drop", "passthrough"}, names)


@per_class
def grid_vocabulary_of(cls: type) -> Vocabulary:
    """In a search's grid, the words that a user's class has in its code are option words too."""
    own = [base for base in cls.__mro__[:-1] if not is_plain_library(base.__module__)]
    vocabulary = vocabulary_of(cls)
    return vocabulary._replace(words=vocabulary.words.union(*map(_compared_words, own)))


def _is_simple_fraction(number: float) -> bool:
    # The tolerance allows for rounding alone. One number in 10**9 passes by chance.
    return abs(number - Fraction(number).limit_denominator(_LONGEST_GRID)) < 1e-13


@functools.lru_cache(maxsize=1024)
def _is_round(number: float, is_hyperparameter: bool) -> bool:
    """Whether a person would choose it. A library's hyperparameter is seldom a value of data."""
    size = abs(number)
    largest_count = _LARGEST_LIBRARY_COUNT if is_hyperparameter else _LARGEST_SMALL_COUNT
    if size.is_integer() and size <= largest_count:
        return True
    # Twelve digits leave out the noise of a grid's arithmetic, as in 0.30000000000000004.
    digits = f"{size:.11e}".partition("e")[0].replace(".", "").rstrip("0")
    if len(digits) <= (3 if is_hyperparameter else 1):
        return True
    if is_hyperparameter and size < _LARGEST_SMALL_COUNT and _is_simple_fraction(size):
        return True  # Such as a point of `np.linspace(0.1, 1, 8)`.
    is_quarter = size < 1 and len(digits) == 2 and digits.endswith("5")  # Such as 0.25 or 0.95.
    return is_quarter or any(_is_simple_fraction(math.log(size, base)) for base in (10, 2))


class _Draws(Set[float]):
    """Numbers that a search drew from between round bounds. They say nothing about the data."""


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's."""
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) else value


def _is_finite(value: Any) -> bool:
    """Unlike `math.isfinite`, it takes any object, and an integer too large for a float."""
    return isinstance(value, (int, float)) and abs(value) <= sys.float_info.max


def note_draw(value: Any, distribution: Any) -> None:
    """`distribution` is where a search got `value`: one of SciPy's, optuna's or skopt's, if any."""
    fields, scope = getattr(distribution, "__dict__", {}), current()
    bounds: Iterable[Any]
    if "low" in fields and "high" in fields:
        bounds = fields["low"], fields["high"]
    elif type(distribution).__module__.startswith("scipy.stats") and "kwds" in fields:
        bounds = *fields["args"], *fields["kwds"].values()
    else:
        return
    are_round = all(_is_finite(end) and _is_round(float(end), True) for end in map(_plain, bounds))
    if scope is not None and are_round and _is_finite(_plain(value)):
        scope.shared[_Draws].add(value)


def _looks_chosen(number: Any, is_hyperparameter: bool) -> bool:
    if _is_finite(number) and _is_round(float(number), is_hyperparameter):
        return True
    scope = current()
    return scope is not None and number in scope.shared[_Draws]


def tagged(value: Scalar) -> Scalar:
    """What `describe_value` gives for a number or a text that it may not show."""
    return f"{'text' if isinstance(value, str) else 'number'} #{tag(value)}"


def describe_value(name: str, value: Any, vocabulary: Vocabulary) -> Scalar:
    """`value` itself if the setting called `name` may show it, and otherwise its type and a tag."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value) if value in vocabulary.words else tagged(str(value))
    is_hyperparameter = name in vocabulary.library_settings and name not in _IN_DATA_UNITS
    if isinstance(value, numbers.Real):
        number = _plain(value)
        if isinstance(number, float) and not math.isfinite(number):
            return str(number)
        is_seed = name in ("random_state", "seed")  # A reader needs it to repeat the run.
        return number if is_seed or _looks_chosen(number, is_hyperparameter) else tagged(number)
    kind = type(value).__name__
    if kind in ("bool", "bool_"):
        return bool(value)
    if is_estimator(value):
        return kind
    is_short = type(value) is tuple and len(value) <= _MOST_LAYERS
    if is_short and all(type(n) is int and _looks_chosen(n, is_hyperparameter) for n in value):
        return repr(value)
    if (inspect.isroutine(value) or kind == "ufunc") and value.__name__ != "<lambda>":
        is_closure = inspect.isfunction(value) and value.__closure__ and captured_by(value)
        return shorten(value.__name__) + (f" #{tag(content_of(value))}" if is_closure else "")
    return f"{kind} #{tag(content_of(value))}"
