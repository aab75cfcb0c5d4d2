"""Decides which attempts are one and the same candidate.

A candidate is a model's settings and the columns that it gets. But a program may work out either
of them afresh in each fold, and those folds still belong to one candidate. The methods here
rewrite an attempt's `settings` and `columns` so that they are equal just for the same candidate.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable

import numpy as np

from probe.analysis.evaluations import Attempt
from probe.analysis.grouping import RowSet, grouped
from probe.analysis.rows import Part, RowIndex
from probe.capture.log import Scalar


def _looks_computed(setting: Scalar) -> bool:
    """People seldom type more than six digits. Weights in a dictionary or array show as a tag."""
    is_long = isinstance(setting, float) and setting != float(f"{setting:.6g}")
    return is_long or str(setting).startswith(("dict #", "ndarray #"))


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
        self._tell_values_apart(attempts)

    def _join_settings_of_folds(self, attempts: list[Attempt]) -> None:
        """A setting that each fold works out for itself, such as a class ratio, makes no rival."""
        by_hand = [each for each in attempts if each.is_by_hand and each.splitting]
        for alike in grouped(by_hand, lambda each: (each.splitting, each.model.model_name)):
            one_each = len({attempt.fold for attempt in alike}) == len(alike) > 1
            if not one_each or len({attempt.settings for attempt in alike}) == 1:
                continue
            models = [attempt.model.model or {} for attempt in alike]
            settings = ({model.get(name) for model in models} for name in models[0])
            varying = [values for values in settings if len(values) > 1]
            if varying and all(any(map(_looks_computed, values)) for values in varying):
                self._note_doubt("with other settings in each fold", alike)
                for attempt in alike:
                    attempt.settings = (alike[0].model.model_name, attempt.activity.place)

    def _is_one_pass(self, folds: list[list[Attempt]]) -> bool:
        """Whether these test sets are the folds of one cross-validation: no row is in two."""
        ids = np.concatenate([self._index.sure_ids(fold[0].parts[1]) for fold in folds])
        return len(np.unique(ids)) == len(ids)

    def _join_columns_of_folds(self, attempts: list[Attempt]) -> None:
        """Columns that are chosen or made afresh in each fold make no rival."""
        by_hand = [attempt for attempt in attempts if attempt.is_by_hand]

        def one_pass(attempt: Attempt) -> Hashable:
            splitting = attempt.splitting
            split_by = splitting if splitting and splitting.kind == "splitting" else None
            return attempt.activity.place, attempt.settings, split_by

        for alike in grouped(by_hand, one_pass):
            if len({attempt.columns for attempt in alike}) == 1:
                continue
            folds = grouped(alike, lambda attempt: self._row_set(attempt.parts[1]))
            splitting = alike[0].splitting
            if (splitting and splitting.kind == "splitting") or self._is_one_pass(folds):
                for fold in folds[1:]:
                    for attempt, first in zip(fold, folds[0], strict=False):
                        attempt.columns = first.columns

    def _tell_values_apart(self, attempts: list[Attempt]) -> None:
        """The same rows with other values, such as `X**2` and `X**3`, are other columns."""
        tables = [attempt.split_table for attempt in attempts]
        digests = [table.unordered_digest for table in tables]
        if None in digests or len(set(digests)) == 1:
            return
        if len({self._row_set(Part(table)) for table in tables}) == 1:
            for attempt, digest in zip(attempts, digests, strict=True):
                attempt.columns = (attempt.columns, digest)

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
