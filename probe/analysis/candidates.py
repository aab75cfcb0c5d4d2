"""Decides which attempts are one and the same candidate.

A candidate is a model's settings and the columns that it gets. But a program may work out either
of them afresh in each fold, and those folds still belong to one candidate. The methods here
rewrite an attempt's `settings` and `columns` so that they are equal just for the same candidate.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator

import numpy as np

from probe.analysis.codes import Problem, Reason
from probe.analysis.evaluations import Attempt
from probe.analysis.grouping import RowSet, grouped
from probe.analysis.rows import Part, RowIndex, root_of
from probe.capture.log import Scalar, Step
from probe.capture.settings import INCIDENTAL, model_key

_UNCLEAR = Problem(
    Reason.CANDIDATES_UNCLEAR,
    "a setting changes from fold to fold, and may belong to the fold or to another candidate",
)


_EDITED = Problem(
    Reason.CANDIDATES_UNCLEAR,
    "one model got other rows and other values each time, so these may be different candidates",
)


def note_samplers(attempt: Attempt, steps: dict[str, Step]) -> None:
    """A sampler is part of a candidate, whether it stands in a pipeline or is called by hand."""
    upstream = (steps.get(name) for name in attempt.table.made_by)
    attempt.samplers = tuple(step for step in upstream if step and step.learns == "resamples")
    if attempt.samplers:
        attempt.columns = (attempt.columns, *(step.model_key for step in attempt.samplers))


def _looks_computed(setting: Scalar) -> bool:
    """People seldom type more than six digits. Weights in a dictionary or array show as a tag."""
    is_long = isinstance(setting, float) and setting != float(f"{setting:.6g}")
    return is_long or str(setting).startswith(("dict #", "ndarray #", "number #"))


def _settings_of_folds(folds: list[list[Attempt]]) -> dict[str, set[Scalar]]:
    """The settings that are the same throughout each fold but not in all, with their values."""
    models = [[attempt.model.model or {} for attempt in fold] for fold in folds]
    found = {}
    for name in models[0][0]:
        values = [{model.get(name) for model in fold} for fold in models]
        if name not in INCIDENTAL and max(map(len, values)) == 1 < len(set().union(*values)):
            found[name] = set().union(*values)
    return found


def _leave_out_settings(fold: list[Attempt], names: Container[str]) -> None:
    def other_settings(attempt: Attempt) -> str:
        model = attempt.model.model or {}
        kept = {name: value for name, value in model.items() if name not in names}
        return model_key(attempt.model.model_name, kept)

    for alike in grouped(fold, other_settings):
        # Some classes have settings that are not shown. Their order tells those candidates apart.
        for number, same in enumerate(grouped(alike, lambda attempt: attempt.settings)):
            for attempt in same:
                attempt.settings = (other_settings(attempt), number)


class Candidates:
    """`note_doubt` is told wherever attempts are taken for one candidate without proof."""

    def __init__(
        self,
        index: RowIndex,
        row_set: Callable[..., RowSet],
        note_doubt: Callable[[str, list[Attempt]], None],
    ) -> None:
        self._index, self._row_set, self._note_doubt = index, row_set, note_doubt

    def identify(self, attempts: list[Attempt]) -> None:
        """For the attempts of one search, or of one place in a loop."""
        self._join_settings_of_folds(attempts)
        self._join_columns_of_folds(attempts)
        self._tell_tables_apart(attempts)
        self._tell_training_parts_apart(attempts)

    def _passes(
        self, attempts: list[Attempt], key: Callable[[Attempt], Hashable]
    ) -> Iterator[list[list[Attempt]]]:
        """The folds of each cross-validation by hand, among the attempts that agree in `key`."""

        def one_pass(attempt: Attempt) -> Hashable:
            splitting = attempt.splitting
            split_by = splitting if splitting and splitting.kind == "splitting" else None
            return attempt.activity.place, key(attempt), split_by

        for alike in grouped((each for each in attempts if each.is_by_hand), one_pass):
            if len({attempt.rival for attempt in alike}) == 1:
                continue
            folds = grouped(alike, lambda attempt: self._row_set(attempt.parts[1]))
            splitting = alike[0].splitting
            by_splitter = splitting and splitting.kind == "splitting"
            if len(folds) > 1 and (by_splitter or self._are_folds(folds)):
                yield folds

    def _are_folds(self, folds: list[list[Attempt]]) -> bool:
        """Whether these test sets are parts of one table, and no row is in two of them."""
        if len({root_of(fold[0].split_table) for fold in folds if fold[0].splitting}) > 1:
            return False
        ids = np.concatenate([self._index.sure_ids(fold[0].parts[1]) for fold in folds])
        return len(np.unique(ids)) == len(ids)

    def _join_settings_of_folds(self, attempts: list[Attempt]) -> None:
        """A setting that each fold works out for itself, such as a class ratio, makes no rival."""
        for folds in self._passes(attempts, lambda attempt: attempt.model.model_name):
            of_folds = _settings_of_folds(folds)
            computed = all(any(map(_looks_computed, values)) for values in of_folds.values())
            compares = len({attempt.rival for attempt in folds[0]}) > 1
            # With one model in each fold and settings that were typed, each is another candidate.
            if not of_folds or not (computed or compares):
                continue
            self._note_doubt("with other settings in each fold", folds[0])
            for fold in folds:
                _leave_out_settings(fold, of_folds)
                fold[0].problem = None if computed else _UNCLEAR

    def _join_columns_of_folds(self, attempts: list[Attempt]) -> None:
        """Columns that are chosen or made afresh in each fold make no rival."""
        for first_fold, *folds in self._passes(attempts, lambda attempt: attempt.settings):
            for fold in folds:
                for attempt, first in zip(fold, first_fold, strict=False):
                    attempt.columns = first.columns

    def _tell_tables_apart(self, attempts: list[Attempt]) -> None:
        """The same rows with other values, such as `X**2` and `X**3`, are other columns."""
        digested = [attempt for attempt in attempts if attempt.split_table.unordered_digest]
        if len({attempt.split_table.unordered_digest for attempt in digested}) < 2:
            return
        for alike in grouped(digested, lambda each: self._row_set(Part(each.split_table))):
            by_values = grouped(alike, lambda attempt: attempt.split_table.unordered_digest)
            for number, same in enumerate(by_values[1:]):
                for attempt in same:
                    attempt.columns = (attempt.columns, "other values", number)

    def _tell_training_parts_apart(self, attempts: list[Attempt]) -> None:
        """Likewise where the program changed values after the split, as by shuffling a column.

        An estimator's output does not count, since its values can change with its seed alone.
        """
        by_hand = [each for each in attempts if each.is_by_hand and not each.table.made_by]
        for alike in grouped(by_hand, lambda each: (each.rival, each.fold, each.table.rows)):
            if len({attempt.table.values_tag for attempt in alike}) < 2:
                continue
            for same_rows in grouped(alike, lambda each: self._index.key_of_order(each.parts[0])):
                by_values = grouped(same_rows, lambda attempt: attempt.table.values_tag)
                for number, same in enumerate(by_values[1:]):
                    for attempt in same:
                        attempt.columns = (attempt.columns, "changed", number)

    def part_edited_tables(self, attempts: list[Attempt]) -> None:
        """One model that is cross-validated on other rows each time may just be scored again.

        But if the program also changed the values, as with a longer rolling mean and `dropna`, it
        may be comparing features. Which of the two it does cannot be told.
        """
        split = [each for each in attempts if each.splitting or not each.is_by_hand]
        for alike in grouped(split, lambda attempt: attempt.rival):
            editions = grouped(alike, lambda attempt: attempt.split_table.edition)
            if len(editions) < 2:
                continue
            if len({self._row_set(Part(first.split_table)) for first, *_ in editions}) > 1:
                for attempt in alike:
                    attempt.columns = (attempt.columns, attempt.split_table.edition)
                    attempt.problem = _EDITED

    def join_tuned_models(self, attempts: list[Attempt], searches: set[str]) -> None:
        """In nested folds, each outer fold scores another winner. Those winners are no rivals.

        A model counts as a winner if a search refitted it, or if several candidates were tried
        on just its training rows. `searches` has the ids of the searches' steps.
        """
        by_hand = [each for each in attempts if each.is_by_hand and not each.on_training_rows]
        for place in grouped(by_hand, lambda attempt: attempt.activity.place):
            if len({attempt.settings for attempt in place}) == 1:
                continue
            sizes = {attempt.parts[0].size for attempt in place}
            tried: dict[RowSet, set[Hashable]] = defaultdict(set)
            for other in attempts:
                elsewhere = other.activity.place != place[0].activity.place
                if elsewhere and sum(part.size for part in other.parts) in sizes:
                    tried[self._row_set(*other.parts)].add(other.rival)
            for attempt, *others in grouped(
                place, lambda each: (self._row_set(each.parts[0]), each.model.model_kind)
            ):
                if others:  # Several models of one kind on one training part have no one winner.
                    continue
                tuned = tried and len(tried.get(self._row_set(attempt.parts[0]), ())) > 1
                if tuned or attempt.model.parent in searches:
                    attempt.settings = ("tuned", attempt.model.model_name)
