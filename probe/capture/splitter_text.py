"""Describes a splitter: its class, its numbers, and whether its splits can be repeated."""

import numbers
from typing import Any, Optional, Tuple

from .constructors import arguments_of
from .disclosure import describe_value, shorten, vocabulary_of
from .log import Splitter

_LONGEST_TEXT = 120  # Room for any of scikit-learn's splitters with all its arguments.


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
    arguments, vocabulary = [], vocabulary_of(type(cv))
    for name, value in [*arguments_of(cv), *getattr(cv, "cvargs", {}).items()]:
        if name == "random_state" and not with_seed:
            continue
        # Only numbers: a custom splitter's text and containers may name groups.
        if value is not False and isinstance(value, numbers.Real):
            # A library's splitter takes only counts and shares of rows, which its splits show too.
            is_public = name in vocabulary.library_settings or hasattr(cv, "cvargs")
            shown = value if is_public else describe_value(name, value, vocabulary)
            arguments.append(f"{name}={shown}")
        elif name == "random_state" and value is not None:
            arguments.append(f"{name}={type(value).__name__}")
    return shorten("{}({})".format(type(cv).__name__, ", ".join(arguments)), _LONGEST_TEXT)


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
        splits = "1 split" if len(cv.cv) == 1 else f"{len(cv.cv)} splits"
        text = "{} of {}".format("a generator" if one_shot else "a list", splits)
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
