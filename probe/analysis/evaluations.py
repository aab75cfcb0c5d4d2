"""Reads evaluations out of a log: a fitted model, its training rows, and its test rows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from probe.analysis.codes import Problem
from probe.analysis.rows import Part, RowIndex, ancestors, plain, root_of
from probe.analysis.splits import normalised
from probe.capture.log import (
    COMPARISON,
    Activity,
    Call,
    FitEntry,
    FitPosition,
    Log,
    Params,
    Rows,
    Scoring,
    Splitter,
    Step,
    Table,
)


@dataclass(slots=True, eq=False)
class Evaluation:
    """One fitted model, the rows that it was trained on, and the rows that it was scored on."""

    train: Part
    test: Part
    score: float | None = None
    failure: str | None = None
    resampled: str | None = None
    size_step: int = 0  # Which training size of a learning curve.
    position: FitPosition | None = None  # In one of scikit-learn's own loops.
    model: Step | None = None  # Anywhere else.
    ranking_score: float | None = None  # Where a search of several metrics picks by another one.


@dataclass(eq=False)
class Attempt:
    """One candidate's turn: all its folds in one batch, or one evaluation by hand."""

    activity: Call | Scoring
    model: Activity  # What describes the model: the batch, or the step that fitted it.
    evaluations: list[Evaluation]
    settings: Hashable  # Equal for the same class with the same settings.
    columns: Hashable  # Equal for columns that were made in the same way.
    point: Params = field(default_factory=dict)  # What a search set on the model.
    path_length: int = 1  # How many candidates each fit scores, as on a regularisation path.
    splitting: Call | None = None  # The `split()` or `train_test_split` behind its test rows.
    fold: int = 0  # Its place in that splitting.
    follows_splitting: bool = False  # Its training rows are that split's too.
    on_training_rows: bool = False
    is_only_watched: bool = False  # Its test rows are an `eval_set`, and nothing else scored it.
    inner_number: int = 0  # Where searches are the rivals: which candidate of its search.
    samplers: tuple[Step, ...] = ()  # Those that its data went through, earliest first.
    problem: Problem | None = None  # Why no run with this attempt can have a verdict.

    @property
    def rival(self) -> Hashable:
        """Equal for the same candidate: the same settings, and data that was made the same way."""
        return self.settings, self.columns

    @property
    def is_by_hand(self) -> bool:
        return isinstance(self.activity, Scoring)

    @property
    def is_scored(self) -> bool:
        """Not so for `cross_val_predict`, unless a metric got its result."""
        return not isinstance(self.activity, Call) or self.activity.scored

    @property
    def splitter(self) -> Splitter:
        call = self.activity if isinstance(self.activity, Call) else self.splitting
        return call.splitter if call else _BY_HAND

    @property
    def table(self) -> Table:
        """The data that it was given, or by hand, that it was trained on."""
        return self.model.table or Table()

    @property
    def split_table(self) -> Table:
        """The whole data that was split for it, where that is known."""
        return (self.splitting.table if self.splitting else None) or self.table

    @property
    def parts(self) -> list[Part]:
        """All the rows that it had to do with."""
        if self.is_by_hand:
            return [self.evaluations[0].train, self.evaluations[0].test]
        return [Part(self.table)]


_BY_HAND = Splitter(text="rows chosen by the program")


def batch_attempts(call: Call) -> list[Attempt]:
    """One for each candidate. A fit with an index out of range is left out."""
    table, keys = call.table or Table(), call.candidate_keys
    attempts = [
        Attempt(call, call, [], keys[n] if n < len(keys) else call.id, table.features, point)
        for n, point in enumerate(call.params)
    ]
    parts: dict[Rows, Part | None] = {}
    placed = sorted(
        ((fit, position) for position, fit in enumerate(call.fits) if fit),
        key=lambda each: (each[0].step, each[0].fold),
    )
    for fit, position in placed:
        for side in (fit.train, fit.test):
            if side not in parts:
                rows = normalised(side, table.rows)
                parts[side] = None if rows is None else Part(table, rows)
        train, test, attempt = parts[fit.train], parts[fit.test], attempts[fit.candidate]
        if train is not None and test is not None:
            outcome = fit.score, fit.failure, fit.resampled, fit.step, (call.id, position)
            attempt.evaluations.append(Evaluation(train, test, *outcome, None, fit.ranking_score))
            attempt.path_length = max(1, fit.path_length)
    return attempts


def _first_cut(table: Table) -> tuple[int, Rows | None]:
    """The size of the table that this one was cut from, and the positions of its rows there.

    A splitter's output has the same two, so they show which split a model was given. A sampler's
    output is skipped, since the split came before it.
    """
    for each in ancestors(table):
        if each.origins and not each.invented:
            return each.origins[0][0].rows, each.origins[0][1]
    return 0, None


def _is_comparison(attempt: Attempt) -> bool:
    return isinstance(attempt.activity, Scoring) and attempt.activity.metric == COMPARISON


_Split = tuple[Call, FitEntry]


class _Splittings:
    """Finds the `split()` or `train_test_split` that gave an evaluation by hand its test rows."""

    def __init__(self, log: Log, index: RowIndex) -> None:
        self._index = index
        # By the cut of the test rows, alone and together with the training rows. Oldest first.
        self._by_cut: dict[Hashable, list[_Split]] = defaultdict(list)
        self._by_size: dict[tuple[Table, int], list[_Split]] = defaultdict(list)
        self._by_rows: dict[tuple[int, int], list[_Split]] = defaultdict(list)
        for call in sorted(log.calls, key=lambda call: call.started):
            if call.kind in ("holdout", "splitting") and call.table:
                root = root_of(call.table)
                for fit in filter(None, list(call.fits)):
                    cut = call.table.rows, fit.test
                    for splits in (self._by_cut[cut], self._by_cut[cut, fit.train]):
                        if not splits or splits[-1][0] is not call:
                            splits.append((call, fit))
                    self._by_size[root, len(fit.test)].append((call, fit))

    def _key(self, call: Call, rows: Rows) -> tuple[int, int] | None:
        table = call.table or Table()
        usable = normalised(rows, table.rows)
        return None if usable is None else self._index.key_of_set(Part(table, usable))

    def _with_test_rows(self, test: Part) -> list[_Split]:
        """For rows that were traced by another way, as through the tables of an earlier fold."""
        for call, fit in self._by_size.pop((root_of(test.table), test.size), ()):
            if key := self._key(call, fit.test):
                self._by_rows[key].append((call, fit))
        return self._by_rows.get(self._index.key_of_set(test), []) if self._by_rows else []

    def _latest(self, cut: Hashable, moment: float) -> list[_Split]:
        """The last such split before `moment`, if any. A loop may have repeated it many times."""
        splits = self._by_cut.get(cut, [])
        earlier = bisect_right(splits, moment, key=lambda split: split[0].started)
        return splits[earlier - 1 : earlier] if earlier else []

    def find_for(self, attempt: Attempt) -> None:
        train, test = attempt.parts
        trained, cut = _first_cut(train.table)[1], _first_cut(test.table)
        moment = attempt.activity.started
        if cut in self._by_cut:
            earlier = self._latest((cut, trained), moment) or self._latest(cut, moment)
        else:
            earlier = [each for each in self._with_test_rows(test) if each[0].started <= moment]
        if not earlier:
            return
        call, fit = max(earlier, key=lambda each: (each[1].train is trained, each[0].started))
        attempt.splitting, attempt.fold = call, fit.fold
        attempt.follows_splitting = len(fit.train) == train.size and (
            fit.train is trained or self._key(call, fit.train) == self._index.key_of_set(train)
        )


class HandEvaluations:
    """Pairs each scoring outside scikit-learn's loops with the fit that it scores."""

    def __init__(self, log: Log, steps: dict[str, Step], index: RowIndex) -> None:
        self._steps, self._index = steps, index
        self._splittings = _Splittings(log, index)
        self._scorings: dict[str, list[Scoring]] = defaultdict(list)
        for scoring in list(log.scorings):
            self._scorings[scoring.fitted].append(scoring)

    def _trained_on(self, step: Step) -> Part:
        """With `partial_fit`, all the rows of the model's life so far."""
        tables, seen = [], set()
        earlier: Step | None = step
        while earlier is not None and earlier.id not in seen:
            seen.add(earlier.id)
            tables += [earlier.table] if earlier.table else []
            earlier = self._steps.get(earlier.continues or "")
        parts = [Part(table) for table in dict.fromkeys(reversed(tables))]
        if len({plain(part.table) for part in parts}) == 1:
            return parts[-1]
        union = self._index.union(parts)
        whole = self._index.common_table(parts, [])
        return Part(union) if whole is None else Part(whole, self._index.find(Part(union), whole))

    def _without_invented_rows(self, train: Part, test: Part) -> Part:
        """Leaves out the rows that a sampler made up from the training part alone.

        Such a sampler is part of the model, as it would be in a pipeline. Its rows do not make
        the model's split differ from that of a rival without it.
        """
        if train.rows is not None or not any(table.invented for table in ancestors(train.table)):
            return train
        invented = self._index.are_invented(self._index.ids(train))
        if not invented.any() or self._index.are_invented(self._index.ids(test)).any():
            return train
        return Part(train.table, np.flatnonzero(~invented))

    def _attempt(self, step: Step, scoring: Scoring, test: Part) -> Attempt:
        whole = self._trained_on(step)
        train = self._without_invented_rows(whole, test)
        evaluation = Evaluation(
            train, test, scoring.score, scoring.failure, step.resampled, model=step
        )
        attempt = Attempt(scoring, step, [evaluation], step.model_key, whole.table.features)
        self._splittings.find_for(attempt)
        return attempt

    def _overlap(self, attempt: Attempt) -> float:
        """The share of its test rows that the model was trained on."""
        if attempt.follows_splitting:
            return 0.0
        train, test = attempt.parts
        if plain(train.table) is plain(test.table):
            return 1.0
        unsure = self._index.are_unsure(test)
        sure = test.size - (0 if unsure is None else int(unsure.sum()))
        return int(self._index.are_in(test, train).sum()) / max(1, sure)

    def _of_one_model(self, step: Step) -> list[Attempt]:
        """An attempt for each set of rows on which the model was tested."""
        by_rows: dict[object, Attempt] = {}
        for scoring in self._scorings[step.id]:
            if scoring.table is None:
                continue
            test = Part(scoring.table)
            key = self._index.key_of_set(test) if len(self._scorings[step.id]) > 1 else None
            known = by_rows.get(key)
            # Several metrics of one prediction are one evaluation. The first number stands for it.
            if known is None or (known.evaluations[0].score is None and scoring.score is not None):
                by_rows[key] = self._attempt(step, scoring, test)
        attempts = list(by_rows.values())
        shares = {attempt: self._overlap(attempt) for attempt in attempts}
        # `predict(X) != y` on rows that include training rows lists mistakes. It is no test.
        attempts = [a for a in attempts if a.splitting or not (shares[a] and _is_comparison(a))]
        # Beside an honest score, a score on training rows or on all rows is only a diagnostic.
        # A split's own test part is always meant as a test, whatever the model was trained on.
        tests = [each for each in attempts if not shares[each] or each.splitting]
        others = tests or [each for each in attempts if shares[each] < 1]
        if not others and attempts:
            attempts[0].on_training_rows = True
        return others or attempts[:1]

    def attempts(self) -> Iterator[Attempt]:
        for step_id in list(self._scorings):
            step = self._steps.get(step_id)
            if step is not None and step.table is not None:
                yield from self._of_one_model(step)

    def is_scored(self, step: Step) -> bool:
        return step.id in self._scorings

    def watched(self, step: Step) -> Attempt | None:
        """A booster scores its `eval_set` itself, and the program may rank models by that."""
        if step.table is None or step.problem:
            return None
        names = ("location", "place", "parent", "within", "trial", "test", "concurrent", "started")
        for table in reversed(step.watched):
            scoring = Scoring(fitted=step.id, table=table, **{n: getattr(step, n) for n in names})
            scoring.problem = None
            attempt = self._attempt(step, scoring, Part(table))
            attempt.is_only_watched = True
            if not self._overlap(attempt):
                return attempt
        return None
