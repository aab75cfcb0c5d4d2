"""For each exercise, right answers as readers might type them, and then replies to refuse.

They were worked out apart from the chapters, which get theirs from the source or from a run.
"""

ANSWERS = {
    "1.1": (
        ["`ParameterSampler`", "the ParameterSampler class", "it uses a parameter sampler"],
        ["ParameterGrid", "ParameterGrid or ParameterSampler", "Sampler"],
    ),
    "1.2": (
        ["basesearchcv", "GridSearchCV inherits it from BaseSearchCV", "its base class"],
        ["GridSearchCV", "GridSearchCV and BaseSearchCV", "not BaseSearchCV"],
    ),
    "1.3": (
        ["Not Implemented Error", "a TypeError", "NotImplementedError or TypeError"],
        ["AttributeError", "TypeError or ValueError", "an error"],
    ),
    "2.1": (["results", "nonlocal results"], ["all_out", "cv_results_", "all_more_results"]),
    "2.2": (["'GroupKFold'", "it prints GroupKFold, not KFold"], ["KFold", "KFold GroupKFold"]),
    "2.3": (
        ["25", "25 times", "twenty-five", "6*4+1=25", "25 (24 fits plus the refit)"],
        ["24", "24 or 25", "24-25", "at least 25", "125", "twenty"],
    ),
    "3.1": (["once", "it prints 1"], ["5", "10", "1 or 5"]),
    "3.2": ([" 6 ", "six pairs", "6 + 0 = 6"], ["12", "sixty"]),
    "3.3": (["four", "4 sets", "4, one for each model"], ["1", "just one", "4, or maybe 1"]),
    "4.1": (
        ["sklearn.model_selection.KFold", "plain K-fold", "KFold rather than StratifiedKFold"],
        ["StratifiedKFold", "stratified k fold", "RepeatedKFold", "a stratified version of KFold"],
    ),
    "4.2": (["list()", "list(cv)", "self.cv = list(cv)"], ["iter", "list or deque", "tuple(cv)"]),
    "4.3": (["90", "ninety weights", "90 of the 120"], ["120", "30", "90/120"]),
    "5.1": (["none", "0 fits", "no fits at all"], ["6", "no idea"]),
    "5.2": (
        ["Identical.", "they are the same", "not different"],
        ["different", "not identical", "non-identical"],
    ),
    "5.3": (["No", "No, there is nothing to compare"], ["yes", "yes or no", "no idea"]),
    "6.1": (
        ["n", "no, they don't"],
        ["y", "yes, because no one resets it", "yes/no", "not sure, maybe no"],
    ),
    "6.2": (["identical", "the verdict is `identical`"], ["different", "identical or different"]),
    "6.3": (["7", "4 + 3 = 7", "seven sets of folds"], ["2", "4"]),
    "7.1": (
        ["check_random_state", "sklearn.utils.check_random_state(self.random_state)"],
        ["RandomState", "np.random.RandomState"],
    ),
    "7.2": (["0.22.2", "0.22", "v0.22", "the last row"], ["0.20.4", "0.2", "0.20 or 0.22", "22"]),
    "7.3": (["np.argsort", 'numpy.argsort(x, kind="stable")'], ["np.sort", "sort/argsort"]),
    "8.1": (
        [
            "holdout",
            "the holdout score",
            "The hold-out varies more than one fold",
            "the fold varies less",
        ],
        [
            "fold",
            "the score of one fold",
            "the holdout or the fold",
            "holdout varies less",
            "the holdout is more stable",
        ],
    ),
    "8.2": (["YES", "yes, far above"], ["no", "not sure"]),
    "8.3": (
        ["455", "455 rows", "all 455", "all of them"],
        ["364", "364 or 455", "569", "all but one fold"],
    ),
    "9.1": (["65", "5 x 13 = 65", "sixty-five fits"], ["60", "sixty"]),
    "9.2": (["True", "yes, all of them"], ["False", "no"]),
    "9.3": (["20", "the first 20 rows", "20 rows are never tested"], ["25", "twenty-five", "0"]),
    "10.1": (["twice", "2 times"], ["1", "three times"]),
    "10.2": (["StratifiedShuffleSplit"], ["ShuffleSplit", "StratifiedKFold"]),
    "10.3": (["first", "the first", "the first one, not the last"], ["last", "first or last"]),
    "11.1": (["no", "No, it learns nothing"], ["yes"]),
    "11.2": (
        ["4", "four of the five", "in 4 fits", "all but one", "every fit except one"],
        ["5", "1", "none", "all but four"],
    ),
    "11.3": (["80", "80 of the 160 splits", "20 * 4 = 80"], ["60", "20", "160"]),
}
