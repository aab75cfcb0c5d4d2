"""The one rule for rivals: different candidates that predict one target from one source table.

It is applied to the attempts of one search, or of one place in a loop. The same candidate scored
again is no rival, and neither is one that was scored on a separate part of the data.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from probe.analysis.evaluations import Attempt
from probe.analysis.phrases import at
from probe.analysis.rows import Part, RowIndex, are_among, plain, root_of
from probe.capture.log import Array, Scalar, Table

Item = TypeVar("Item")
RowSet = tuple[int, int]


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def count_rivals(attempts: Iterable[Attempt]) -> int:
    return len({attempt.rival for attempt in attempts})


def _by_target(attempts: list[Attempt]) -> list[list[Attempt]]:
    """Targets can be told apart only within one source. Where they cannot, they may be one."""

    def target(attempt: Attempt) -> str:
        source, _, number = (attempt.table.target or "").rpartition("/")
        if attempt.table.target_tag:  # The same values in another order were only shuffled.
            number = shuffled.setdefault(attempt.table.target_tag, number)
        return number if firsts.setdefault(source, number) != number else ""

    firsts: dict[str, str] = {}
    shuffled: dict[str, str] = {}
    return grouped(attempts, target)


def _scored_again(attempts: list[Attempt]) -> list[list[Attempt]]:
    """Takes out each place at which a search only scores one of its candidates once more."""
    kept: list[Attempt] = []
    again = []
    for place in grouped(attempts, lambda attempt: attempt.activity.place):
        earlier = {attempt.settings for attempt in kept}
        if count_rivals(place) == 1 and place[0].settings in earlier and count_rivals(kept) > 1:
            again.append(place)
        else:
            kept += place
    return [sorted(kept, key=lambda attempt: attempt.activity.started), *again]


def _outline(attempt: Attempt) -> Hashable:
    """What must agree, at the least, if two attempts had the same data."""
    target = None if attempt.is_by_hand else attempt.table.target_tag
    return sum(part.size for part in attempt.parts), target


def _split_table(attempt: Attempt) -> Table:
    return (attempt.splitting.table if attempt.splitting else None) or attempt.table


def _indices(attempt: Attempt) -> Hashable:
    """Its test rows, as they were counted in its own data."""
    if attempt.splitting:
        return tuple(fit.test for fit in attempt.splitting.fits if fit)
    return tuple(id(evaluation.test.rows) for evaluation in attempt.evaluations)


def _looks_computed(setting: Scalar) -> bool:
    """People type short numbers. A dictionary of weights shows only as a tag."""
    is_long = isinstance(setting, float) and setting != float(f"{setting:.6g}")
    return is_long or str(setting).startswith(("dict #", "ndarray #"))


class Rivalry:
    def __init__(
        self, index: RowIndex, attempts: Sequence[Attempt], holdouts: Sequence[Part]
    ) -> None:
        self._index = index
        self._attempts, self._holdouts = attempts, holdouts
        self._row_sets: dict[object, RowSet] = {}
        self.doubts: list[str] = []  # Where attempts were kept apart without proof.
        self._outer: dict[RowSet, set[str]] | None = None

    def row_set(self, *parts: Part) -> RowSet:
        key = tuple((plain(part.table), id(part.rows)) for part in parts)
        if key not in self._row_sets:
            self._row_sets[key] = self._index.key_of_set(*parts)
        return self._row_sets[key]

    def _is_outer_training_part(self, group: list[Attempt]) -> bool:
        """Whether these rows are what an evaluation elsewhere trains on, as in nested folds."""
        if self._outer is None:
            self._outer = defaultdict(set)
            for part in self._holdouts:
                self._outer[self.row_set(part)].add("")
            for attempt in self._attempts:
                if attempt.is_by_hand and not attempt.on_training_rows:
                    self._outer[self.row_set(attempt.parts[0])].add(attempt.activity.place)
        places = self._outer.get(self.row_set(*group[0].parts), set())
        return bool(places - {attempt.activity.place for attempt in group})

    def _ids(self, group: list[Attempt]) -> Array:
        return np.concatenate([self._index.ids(part) for part in group[0].parts])

    def _overlapping(self, groups: list[list[Attempt]]) -> list[list[Attempt]]:
        """Joins the groups that share rows."""
        joined: dict[object, list[tuple[Array, list[Attempt]]]] = defaultdict(list)
        for group in groups:
            ids, pieces = self._ids(group), joined[root_of(group[0].table)]
            touching = [piece for piece in pieces if are_among(ids, piece[0]).any()]
            pieces[:] = [piece for piece in pieces if not any(piece is each for each in touching)]
            if touching:
                ids = np.unique(np.concatenate([ids, *(piece[0] for piece in touching)]))
            pieces.append((ids, [a for piece in touching for a in piece[1]] + group))
        return [attempts for pieces in joined.values() for _, attempts in pieces]

    def _maybe_one_table(self, parts: list[list[Attempt]], in_search: bool) -> list[list[Attempt]]:
        """Lost rows look like other data. Such parts stay together, and give `unknown`."""

        def settings(part: list[Attempt]) -> frozenset[Hashable]:
            return frozenset(attempt.settings for attempt in part)

        def is_repeated_comparison(part: list[Attempt]) -> bool:
            return repeats[settings(part)] > 1 and (len(settings(part)) > 1 or not in_search)

        repeats = Counter(map(settings, parts))
        roots = Counter(root_of(part[0].table) for part in parts)
        doubtful: list[list[Attempt]] = []
        separate: list[list[Attempt]] = []
        for part in parts:
            is_apart = is_repeated_comparison(part) or roots[root_of(part[0].table)] > 1
            (separate if is_apart else doubtful).append(part)
        sizes = grouped(doubtful, lambda p: in_search or _outline(p[0]))
        if len(sizes) > 1:
            self._doubt("on data that could not be traced to one table", doubtful[0])
        joined = [[attempt for part in alike for attempt in part] for alike in sizes]
        # One model on other data is no comparison. But with the same labels in the same order,
        # it may be other features of the same rows, and then other folds must not go unnoticed.
        for alike in grouped(
            separate, lambda part: _split_table(part[0]).target_order_tag or id(part)
        ):
            lost = len({root_of(part[0].table) for part in alike}) > 1
            if lost and len({_indices(part[0]) for part in alike}) > 1:
                alike = [[attempt for part in alike for attempt in part]]
            joined += alike
        return joined

    def _doubt(self, how: str, attempts: list[Attempt]) -> None:
        self.doubts.append(
            f"whether the models that were scored{at(attempts[0].activity)} {how} are rivals"
        )

    def _join_settings_of_folds(self, attempts: list[Attempt]) -> None:
        """A weight that each fold works out for itself, such as a class ratio, is no candidate."""
        by_hand = [each for each in attempts if each.is_by_hand and each.splitting]
        for alike in grouped(by_hand, lambda each: (each.splitting, each.model.model_name)):
            one_each = len({attempt.fold for attempt in alike}) == len(alike) > 1
            if not one_each or len({attempt.settings for attempt in alike}) == 1:
                continue
            models = [attempt.model.model or {} for attempt in alike]
            columns = ({model.get(name) for model in models} for name in models[0])
            varying = [values for values in columns if len(values) > 1]
            if varying and all(any(map(_looks_computed, values)) for values in varying):
                self._doubt("with other settings in each fold", alike)
                for attempt in alike:
                    attempt.settings = (alike[0].model.model_name, attempt.activity.place)

    def _by_part_of_the_data(self, attempts: list[Attempt], in_search: bool) -> list[list[Attempt]]:
        if len({plain(part.table) for attempt in attempts for part in attempt.parts}) == 1:
            return [attempts]
        wholes = {root_of(part.table) for attempt in attempts for part in attempt.parts}
        sizes = {sum(part.size for part in attempt.parts) for attempt in attempts}
        if len(wholes) == 1 and sizes == {wholes.pop().rows}:
            return [attempts]  # Each has as many rows as the whole, as the folds of one table do.
        groups = grouped(attempts, lambda attempt: self.row_set(*attempt.parts))
        if len(groups) == 1:
            return groups
        nested = [g for g in groups if count_rivals(g) > 1 and self._is_outer_training_part(g)]
        rest = self._overlapping([g for g in groups if not any(g is each for each in nested)])
        parts = nested + self._maybe_one_table(rest, in_search)
        return [sorted(part, key=lambda attempt: attempt.activity.started) for part in parts]

    def _is_one_pass(self, folds: list[list[Attempt]]) -> bool:
        """Whether these test sets are the folds of one cross-validation: no row is in two."""
        ids = np.concatenate([self._index.sure_ids(fold[0].parts[1]) for fold in folds])
        return len(np.unique(ids)) == len(ids)

    def _join_folds(self, attempts: list[Attempt]) -> None:
        """Columns that are chosen or made afresh in each fold do not make another candidate."""
        by_hand = [attempt for attempt in attempts if attempt.is_by_hand]

        def one_pass(attempt: Attempt) -> Hashable:
            splitting = attempt.splitting
            split_by = splitting if splitting and splitting.kind == "splitting" else None
            return attempt.activity.place, attempt.settings, split_by

        for alike in grouped(by_hand, one_pass):
            if len({attempt.columns for attempt in alike}) == 1:
                continue
            folds = grouped(alike, lambda attempt: self.row_set(attempt.parts[1]))
            splitting = alike[0].splitting
            if (splitting and splitting.kind == "splitting") or self._is_one_pass(folds):
                for fold in folds[1:]:
                    for attempt, first in zip(fold, folds[0], strict=False):
                        attempt.columns = first.columns

    def _tell_values_apart(self, attempts: list[Attempt]) -> None:
        """The same rows with other values, such as `X**2` and `X**3`, are other columns."""
        split = list(map(_split_table, attempts))
        digests = [table.unordered_digest for table in split]
        if None in digests or len(set(digests)) == 1:
            return
        if len({self.row_set(Part(table)) for table in split}) == 1:
            for attempt, digest in zip(attempts, digests, strict=True):
                attempt.columns = (attempt.columns, digest)

    def groups(self, attempts: list[Attempt], *, in_search: bool) -> list[list[Attempt]]:
        """Attempts in one group are rivals, if they are of more than one candidate."""
        if len(attempts) < 2:
            return [attempts] if attempts else []
        self._join_settings_of_folds(attempts)
        self._join_folds(attempts)
        self._tell_values_apart(attempts)
        # scikit-learn's `permutation_test_score` changes the target on purpose.
        one_function = all(getattr(attempt.activity, "function", "") for attempt in attempts)
        found = [attempts] if one_function else _by_target(attempts)
        firsts = [group[0] for group in found]
        sizes = {sum(part.size for part in first.parts) for first in firsts}
        models = {frozenset(each.settings for each in group) for group in found}
        # Windows of other lengths over one series look like other targets of the same rows.
        if len(sizes) > 1 and len(models) > 1:
            self._doubt("on other rows and targets", attempts)
        if in_search:
            found = [each for group in found for each in _scored_again(group)]
        return [part for group in found for part in self._by_part_of_the_data(group, in_search)]

    def forget_tuned_settings(self, attempts: list[Attempt], searches: set[str]) -> None:
        """A model that was tuned on its own training rows is one candidate in all folds."""
        by_hand = [each for each in attempts if each.is_by_hand and not each.on_training_rows]
        for place in grouped(by_hand, lambda attempt: attempt.activity.place):
            if len({attempt.settings for attempt in place}) == 1:
                continue
            sizes = {attempt.parts[0].size for attempt in place}
            tried: dict[RowSet, set[Hashable]] = defaultdict(set)
            for other in attempts:
                elsewhere = other.activity.place != place[0].activity.place
                if elsewhere and sum(part.size for part in other.parts) in sizes:
                    tried[self.row_set(*other.parts)].add(other.rival)
            # If several models are scored on one training part, none of them is "the winner".
            for attempt, *others in grouped(
                place, lambda each: (self.row_set(each.parts[0]), each.model.model_kind)
            ):
                if others:
                    continue
                tuned = tried and len(tried.get(self.row_set(attempt.parts[0]), ())) > 1
                if tuned or attempt.model.parent in searches:
                    attempt.settings = ("tuned", attempt.model.model_name)
