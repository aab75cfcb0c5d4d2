"""For each exercise, the right answer as a reader might type it, and a tempting wrong one.

They were worked out apart from the chapters, which get theirs from the source or from a run.
"""

ANSWERS = {
    "1.1": ("`ParameterSampler`", "ParameterGrid"),
    "1.2": ("basesearchcv", "GridSearchCV"),
    "1.3": ("Not Implemented Error", "AttributeError"),
    "2.1": ("results", "all_out"),
    "2.2": ("'GroupKFold'", "KFold"),
    "2.3": ("25", "24"),
    "3.1": ("once", "5"),
    "3.2": (" 6 ", "12"),
    "3.3": ("four", "1"),
    "4.1": ("sklearn.model_selection.KFold", "StratifiedKFold"),
    "4.2": ("list()", "iter"),
    "4.3": ("90", "120"),
    "5.1": ("none", "6"),
    "5.2": ("Identical.", "different"),
    "5.3": ("No", "yes"),
    "6.1": ("n", "y"),
    "6.2": ("identical", "different"),
    "6.3": ("7", "2"),
    "7.1": ("check_random_state", "RandomState"),
    "7.2": ("0.22.2", "0.20.4"),
    "7.3": ("np.argsort", "np.sort"),
    "8.1": ("holdout", "fold"),
    "8.2": ("YES", "no"),
    "8.3": ("455", "364"),
    "9.1": ("65", "60"),
    "9.2": ("True", "False"),
    "9.3": ("20", "25"),
    "10.1": ("twice", "1"),
    "10.2": ("StratifiedShuffleSplit", "ShuffleSplit"),
    "10.3": ("first", "last"),
}
