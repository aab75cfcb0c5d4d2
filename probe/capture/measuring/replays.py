"""Scores each model that a leak reaches twice more: with the leak, and without it."""

import collections
import contextlib
import copy
import io
import math
import sys
import warnings
from typing import Any, Dict, Hashable, Iterator, List, NamedTuple, Optional, Set, Tuple

import numpy as np

from ..log import Activity, Array, Log, Replay, Step
from ..scope import Context, Scope, Shared
from ..scoring import number_in
from .keeping import Data, Fitting, Keeper, KeptBatch, Scored, Scorer
from .recipes import Recipes, Sides, can_be_refitted, new_estimator
from .tables import CannotReplay, RowIds, first_places, take

# Sums that run over several threads differ in their last digits. A report shows far fewer.
_TOLERANCE = 1e-4
_NOT_REPEATED = (
    "a replay with the leak gives another score than the program did, as it does when a model "
    "has no seed of its own"
)


class Side(NamedTuple):
    data: Data
    rows: Array
    y: Any


class ScoredFold(NamedTuple):
    """One model that was trained and scored."""

    candidate: Hashable
    model: Fitting
    settings: Dict[str, Any]
    random_state: Any
    train: Side
    test: Side
    scorer: Optional[Scorer]
    reported: float


def _first_scorer(scorer: Any) -> Any:
    return next(iter(scorer.values())) if isinstance(scorer, dict) else scorer


def _folds_of(evaluation: Any) -> Iterator[ScoredFold]:
    model = evaluation.fitting
    if isinstance(evaluation, Scored):
        train = Side(model.data, np.arange(model.data.table.rows), model.y)
        test = Side(evaluation.data, np.arange(evaluation.data.table.rows), evaluation.y)
        score = evaluation.scoring.score or 0.0
        yield ScoredFold(
            model.step.model_key, model, {}, None, train, test, evaluation.scorer, score
        )
        return
    call, scorer = evaluation.call, _first_scorer(evaluation.scorer)
    for position, (settings, random_state) in evaluation.fits.items():
        fit = call.fits[position]
        if fit is not None and fit.score is not None:
            train, test = (
                Side(model.data, rows.array, take(model.y, rows.array))
                for rows in (fit.train, fit.test)
            )
            candidate = call.candidate_keys[fit.candidate]
            yield ScoredFold(
                candidate, model, settings, random_state, train, test, scorer, fit.score
            )


def _activity_of(evaluation: Any) -> Activity:
    return evaluation.call if isinstance(evaluation, KeptBatch) else evaluation.scoring


def _reported_together(evaluations: List[Any]) -> List[List[Any]]:
    """The batches of one search, or the folds that one line scored with one kind of model."""
    groups: Dict[Hashable, List[Any]] = collections.OrderedDict()
    for each in evaluations:
        if isinstance(each, Scored):
            key: Hashable = (each.scoring.place, each.fitting.step.model_key)
        elif each.call.kind == "search":
            key = each.call.parent or each.call.id
            if each.call.splitter.subsampled:  # A halving search reports its last round.
                groups.pop(key, None)
        elif each.call.kind == "validation":
            key = each.call.id
        else:
            continue
        groups.setdefault(key, []).append(each)
    return list(groups.values())


def _score(fold: ScoredFold, sides: Sides) -> float:
    if fold.scorer is None:
        raise CannotReplay("the program changed the predictions before it scored them")
    model = new_estimator(fold.model, fold.random_state)
    if fold.settings:
        model.set_params(**copy.deepcopy(fold.settings))
    train, test = copy.deepcopy((sides.train, sides.test))  # The next candidate gets them, too.
    model.fit(*([train] if sides.y_train is None else [train, sides.y_train]))
    score = number_in(fold.scorer(model, test, sides.y_test))
    return math.nan if score is None else score


def _best(scores: List[Tuple[Hashable, float]]) -> Tuple[Hashable, float]:
    """The candidate with the highest mean, which is the one that a search reports."""
    by_candidate = collections.defaultdict(list)
    for candidate, score in scores:
        by_candidate[candidate].append(score)
    means = [(key, float(np.mean(each))) for key, each in by_candidate.items()]
    finite = [each for each in means if math.isfinite(each[1])]
    if not finite:
        raise CannotReplay("without the leak, the score is not a number")
    return max(finite, key=lambda each: each[1])


class _Progress:
    """One line on standard error. On a terminal it counts the fits, and is wiped at the end."""

    def __init__(self) -> None:
        self._stream, self._text, self._done, self._total = sys.stderr, "", 0, 0
        self._is_terminal = self._stream.isatty()

    def start(self, location: Optional[str], total: int) -> None:
        self._text = f"probe: measuring the score at {location} without its leak"
        self._done, self._total = -1, total
        if not self._is_terminal:
            print(f"{self._text} ({total:,} fits)", file=self._stream, flush=True)
        self.advance()

    def advance(self) -> None:
        self._done += 1
        self._show(f"{self._text}: {self._done:,} of {self._total:,} fits")

    def wipe(self) -> None:
        self._show("")

    def _show(self, line: str) -> None:
        if self._is_terminal:
            padded = line.ljust(len(self._text) + 32 if self._text else 0)
            print(padded, end="\r", file=self._stream, flush=True)


class _Replayer:
    def __init__(self, keeper: Keeper, log: Log, progress: _Progress) -> None:
        self._steps = {step.id: step for step in log.steps}
        self._ids, self._progress = RowIds(), progress
        self._recipes = Recipes(keeper.outputs, self._steps, self._ids)

    def leaking_steps(self, fold: ScoredFold) -> List[Step]:
        train, test = (self._ids.of(side.data.table)[side.rows] for side in (fold.train, fold.test))
        unseen = test[first_places(test, train) < 0]
        names = dict.fromkeys([*fold.train.data.table.made_by, *fold.test.data.table.made_by])
        leaking = []
        for step in filter(None, map(self._steps.get, names)):
            if step.table is None or not can_be_refitted(step):
                continue
            # A sampler's copies put a row on both sides, and its made-up rows are in no table.
            is_sampler = step.learns == "resamples"
            learned = first_places(test if is_sampler else unseen, self._ids.of(step.table)) >= 0
            if len(unseen) and learned.any():
                leaking.append(step)
        return leaking

    def _with_leak(self, fold: ScoredFold, needed: Set[str]) -> None:
        train, test = (self._recipes.of(side.data, side.rows) for side in (fold.train, fold.test))
        if needed - train.step_ids() - test.step_ids():
            raise CannotReplay("the program changed the step's output before the model got it")
        made = (self._recipes.with_leak(recipe) for recipe in (train, test))
        score = _score(fold, Sides(next(made), next(made), fold.train.y, fold.test.y))
        if not abs(score - fold.reported) <= _TOLERANCE * max(1, abs(fold.reported)):
            raise CannotReplay(_NOT_REPEATED)

    def scores(self, folds: List[ScoredFold], location: Optional[str]) -> Tuple[float, float]:
        winner, reported = _best([(fold.candidate, fold.reported) for fold in folds])
        checked = [fold for fold in folds if fold.candidate == winner]
        self._progress.start(location, len(checked) + len(folds))
        for fold in checked:
            self._with_leak(fold, {step.id for step in self.leaking_steps(fold)})
            self._progress.advance()
        by_split = collections.defaultdict(list)  # Candidates share the steps of a split.
        for fold in folds:
            by_split[id(fold.model), fold.train.rows.tobytes(), fold.test.rows.tobytes()].append(
                fold
            )
        scores = []
        for alike in by_split.values():
            train, test = alike[0].train, alike[0].test
            recipes = [self._recipes.of(side.data, side.rows) for side in (train, test)]
            sides = self._recipes.without_leak(recipes[0], recipes[1], train.y, test.y)
            for fold in alike:
                scores.append((fold.candidate, _score(fold, sides)))
                self._progress.advance()
        return reported, _best(scores)[1]


def _replays(keeper: Keeper, log: Log, progress: _Progress) -> Iterator[Replay]:
    replayer, interrupted = _Replayer(keeper, log, progress), log.crash == "KeyboardInterrupt"
    done: Set[Any] = set()
    for group in _reported_together(keeper.evaluations):
        folds = [fold for evaluation in group for fold in _folds_of(evaluation)]
        first = [fold for fold in folds if fold.candidate == folds[0].candidate]
        steps = list(dict.fromkeys(step for each in first for step in replayer.leaking_steps(each)))
        # One leak is one finding, which names either the first loop or the first holdout after it.
        leaks = {(step.location, step.learns, type(group[0])) for step in steps}
        if leaks <= done:
            continue
        done |= leaks
        activity = _activity_of(group[0])
        replay = Replay(steps=tuple(step.id for step in steps), activity=activity.id)
        try:
            if interrupted:
                raise KeyboardInterrupt
            replay.reported, replay.without_leak = replayer.scores(folds, activity.location)
        except CannotReplay as reason:
            replay.problem = str(reason)
        except KeyboardInterrupt:
            replay.problem, interrupted = "the measuring was interrupted", True
        except Exception as error:  # Its message could hold the user's data.
            replay.problem = f"a step or the model raised {type(error).__name__} in the replay"
        yield replay


def measure(log: Log, shared: Shared) -> None:
    """Add the replays to `log`. Their fits are not recorded, and what they print is dropped."""
    keeper, progress, random_state = shared[Keeper], _Progress(), np.random.get_state()
    silence = io.StringIO()
    with contextlib.ExitStack() as stack:
        stack.callback(progress.wipe)
        stack.callback(np.random.set_state, random_state)
        stack.enter_context(Scope((), Shared(), Context()))
        stack.enter_context(contextlib.redirect_stdout(silence))
        stack.enter_context(contextlib.redirect_stderr(silence))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        log.replays = tuple(_replays(keeper, log, progress))
