"""The codes of findings, apart from the checks so that listing them needs no NumPy."""

CODES = (
    "splits-differ",
    "train-test-overlap",
    "group-on-both-sides",
    "trained-on-future",
    "holdout-in-search",
    "compared-on-different-folds",
    "duplicate-rows-across-split",
    "class-missing-from-fold",
    "not-repeatable",
)
