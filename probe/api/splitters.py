"""`probe.check_splitter`: tests a custom splitter on generated data."""

import copy
import itertools
import warnings
from dataclasses import dataclass
from typing import Any

import hypothesis
import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV

from probe.analysis.codes import Verdict
from probe.analysis.phrases import a_few, counted
from probe.analysis.splits import Split, ordered_key
from probe.api.preview import global_random_state_kept, preview
from probe.capture.content.containers import count_rows
from probe.capture.pool import row_numbers
from probe.errors import BadArgument, SplitterFault
from probe.strategies import Dataset, datasets

# A splitter that leaves out pairs of rows can have thousands of splits on the largest data.
_MOST_SPLITS_SEARCHED = 200


@dataclass(frozen=True)
class SplitterReport:
    """How many data sets the splitter passed and refused, and whether it repeats itself.

    `repeatable` means that a second call of `split` gave the same folds, on every data set.
    """

    datasets: int
    refused: int
    repeatable: bool


class _Refused(Exception):
    """The splitter does not accept this data. That is no fault, unless it accepts none."""


def _checked_split(fold: int, pair: Any, rows: int) -> Split:
    sides = []
    for name, selector in zip(("train", "test"), pair, strict=True):
        side = row_numbers(selector, rows)
        if side is None:
            raise SplitterFault(f"in fold {fold}, {name} is neither integer indices nor a mask")
        outside = side[(side < 0) | (side >= rows)]
        if len(outside):
            raise SplitterFault(
                f"in fold {fold}, {name} has indices out of range: {a_few(outside)}"
            )
        sides.append(side.astype(np.int32))
    shared = np.intersect1d(sides[0], sides[1])
    if len(shared):
        raise SplitterFault(f"in fold {fold}, train and test overlap in rows {a_few(shared)}")
    return Split(*sides)


def _folds(cv: Any, data: Dataset) -> list[Split]:
    rows, yielded, folds = count_rows(data.X) or 0, [], []
    try:
        promised = cv.get_n_splits(data.X, data.y, groups=data.groups)
        # One more than promised shows a wrong count, and stops a splitter that never ends.
        for pair in itertools.islice(cv.split(data.X, data.y, groups=data.groups), promised + 1):
            yielded.append(tuple(pair))
            folds.append(copy.deepcopy(yielded[-1]))
    except ValueError as error:
        raise _Refused(error) from error
    if len(folds) != promised:
        count = "more" if len(folds) > promised else len(folds)
        raise SplitterFault(f"get_n_splits says {promised}, but split yields {count}")
    if not folds:
        raise _Refused("it yields no split")
    splits = [_checked_split(fold, pair, rows) for fold, pair in enumerate(folds)]
    # A splitter that refills its arrays in place looks right in a loop, which uses each at once.
    if not all(map(np.array_equal, itertools.chain(*yielded), itertools.chain(*folds))):
        raise SplitterFault(
            "a search gets other folds than a loop over split does: yield new arrays each "
            "time, because a search keeps them all before it uses any"
        )
    return splits


def _check_on(cv: Any, data: Dataset) -> bool:
    """Raise `SplitterFault`, or return whether the splitter repeats itself."""
    used = copy.deepcopy(cv)
    first, second = _folds(used, data), _folds(used, data)
    repeatable = ordered_key(first) == ordered_key(second)
    if len(first) <= _MOST_SPLITS_SEARCHED:
        search = GridSearchCV(DummyRegressor(), {"strategy": ["mean", "median"]}, cv=cv)
        run = preview(search, data.X, data.y, groups=data.groups).runs[0]
        if run.verdict != Verdict.IDENTICAL:
            raise SplitterFault(f"in a search, the verdict is {run.verdict}: {run.judgement.cause}")
    return repeatable


class _Trials:
    """Checks each data set once, and remembers the outcome.

    Hypothesis can only shrink an example whose outcome repeats, and that of an unseeded splitter
    may not.
    """

    def __init__(self, cv: Any) -> None:
        self.cv = cv
        self.outcomes: dict[object, bool | Exception] = {}

    def run(self, key: object, data: Dataset) -> bool | Exception:
        if key not in self.outcomes:
            try:
                self.outcomes[key] = _check_on(self.cv, data)
            except Exception as error:
                self.outcomes[key] = error
        return self.outcomes[key]

    def generated(self, data: Dataset) -> bool | Exception:
        return self.run((data.y.tobytes(), data.groups.tobytes()), data)


def _is_fault(outcome: bool | Exception) -> bool:
    return not isinstance(outcome, (bool, _Refused))


def _raise_fault(cv: Any, outcome: bool | Exception, where: str) -> None:
    if isinstance(outcome, SplitterFault):
        raise SplitterFault(f"{type(cv).__name__}: {outcome}\n  {where}") from None
    if isinstance(outcome, Exception) and _is_fault(outcome):
        raise SplitterFault(f"{type(cv).__name__} raised {outcome!r}\n  {where}") from outcome


def _search_for_fault(trials: _Trials, examples: int) -> None:
    settings = hypothesis.settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    try:
        data = hypothesis.find(
            datasets(), lambda d: _is_fault(trials.generated(d)), settings=settings
        )
    except hypothesis.errors.NoSuchExample:
        return
    example = f"{len(data.y)} rows, y={data.y.tolist()}, groups={data.groups.tolist()}"
    _raise_fault(trials.cv, trials.generated(data), f"smallest counter-example: {example}")


def check_splitter(
    cv: Any, X: Any = None, y: Any = None, *, groups: Any = None, examples: int = 100
) -> SplitterReport:
    """Check `cv` on generated data, or on `X` alone if it needs data of its own kind.

    Raises `SplitterFault`, with the smallest data set found that shows the fault.
    """
    if isinstance(cv, type) or not (hasattr(cv, "split") and hasattr(cv, "get_n_splits")):
        raise BadArgument(f"expected a splitter object with split and get_n_splits, not {cv!r}")
    trials = _Trials(cv)
    with global_random_state_kept(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They would be about our data, such as its tiny classes.
        if X is None:
            _search_for_fault(trials, examples)
        else:
            _raise_fault(cv, trials.run(None, Dataset(X, y, groups)), "on the data given")
    passed = [outcome for outcome in trials.outcomes.values() if isinstance(outcome, bool)]
    refusals = [outcome for outcome in trials.outcomes.values() if isinstance(outcome, _Refused)]
    if not passed:
        raise SplitterFault(
            f"{type(cv).__name__} refused {counted(len(refusals), 'data set')} and accepted none, "
            f"so nothing was checked: {refusals[-1]}\n  fix: pass data that it accepts as X and y"
        )
    return SplitterReport(len(passed), len(refusals), all(passed))
