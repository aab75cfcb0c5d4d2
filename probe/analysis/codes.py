"""The words that results are stated in. They are apart from the checks, so they need no NumPy."""

from enum import Enum
from typing import NamedTuple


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


class Reason(_Word):
    """Why a verdict is `unknown`."""

    UNFINISHED = "unfinished"  # The call stopped early, or the recorder could not read all of it.
    FITS_MISSED = "fits-missed"
    SCORES_MISSED = "scores-missed"  # Models were fitted, and may have been ranked out of sight.
    ROWS_LOST = "rows-lost"
    CANDIDATES_UNCLEAR = "candidates-unclear"  # What changed may or may not make a rival.


class Problem(NamedTuple):
    """What stands in the way of a verdict."""

    reason: Reason
    text: str


class Agreement(_Word):
    """How the folds of two recordings compare, from the best to the worst."""

    SAME_ORDER = "same order"
    SAME_ROWS = "same rows"
    UNKNOWN = "unknown"
    DIFFERENT_ROWS = "different rows"


class Level(_Word):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class FindingCode(_Word):
    """Findings of one level are reported in this order."""

    SPLITS_DIFFER = "splits-differ"
    TRAIN_TEST_OVERLAP = "train-test-overlap"
    FITTED_ON_TEST_LABELS = "fitted-on-test-labels"
    RESAMPLED_BEFORE_SPLIT = "resampled-before-split"
    GROUP_ON_BOTH_SIDES = "group-on-both-sides"
    TRAINED_ON_FUTURE = "trained-on-future"
    HOLDOUT_IN_SEARCH = "holdout-in-search"
    COMPARED_ON_DIFFERENT_FOLDS = "compared-on-different-folds"
    FITTED_ON_TEST_ROWS = "fitted-on-test-rows"
    CHOSEN_ON_TEST_ROWS = "chosen-on-test-rows"
    DUPLICATE_ROWS_ACROSS_SPLIT = "duplicate-rows-across-split"
    CLASS_MISSING_FROM_FOLD = "class-missing-from-fold"
    SCORE_IS_NAN = "score-is-nan"
    SCORED_ON_TRAINING_ROWS = "scored-on-training-rows"
    NOT_REPEATABLE = "not-repeatable"


CODES = tuple(FindingCode)


def unknown_code(word: object) -> str:
    """Says that `word` is not among the codes, and what may have been meant."""
    import difflib

    similar = difflib.get_close_matches(str(word), CODES, n=1)
    advice = f"did you mean {similar[0]!r}?" if similar else f"the codes are {', '.join(CODES)}"
    return f"{word!r} is not the code of a finding; {advice}"
