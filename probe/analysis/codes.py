"""The words that results are stated in. They are apart from the checks, so they need no NumPy."""

from enum import Enum


class _Word(str, Enum):
    """Equal to its text, and printed as it, so that users can compare it with a string."""

    __str__ = str.__str__
    __format__ = str.__format__  # type: ignore[assignment]
    __repr__ = str.__repr__


class Verdict(_Word):
    """From the gravest to the least."""

    DIFFERENT = "different"
    UNKNOWN = "unknown"
    REORDERED = "reordered"
    PER_ROUND = "per-round"
    IDENTICAL = "identical"
    SINGLE = "single"


class Level(_Word):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


CODES = (
    "splits-differ",
    "train-test-overlap",
    "fitted-on-test-labels",
    "resampled-before-split",
    "group-on-both-sides",
    "trained-on-future",
    "holdout-in-search",
    "compared-on-different-folds",
    "fitted-on-test-rows",
    "chosen-on-test-rows",
    "duplicate-rows-across-split",
    "class-missing-from-fold",
    "score-is-nan",
    "scored-on-training-rows",
    "not-repeatable",
)


def unknown_code(word: object) -> str:
    """Says that `word` is not among the codes, and what may have been meant."""
    import difflib

    similar = difflib.get_close_matches(str(word), CODES, n=1)
    advice = f"did you mean {similar[0]!r}?" if similar else f"the codes are {', '.join(CODES)}"
    return f"{word!r} is not the code of a finding; {advice}"
