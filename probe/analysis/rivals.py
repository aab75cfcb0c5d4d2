"""The one rule for rivals: different candidates that predict one target from one source table.

It is applied to the attempts of one search, or of one place in a loop. The same candidate scored
again is no rival, and neither is one that was scored on a separate part of the data.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

import numpy as np

from probe.analysis.candidates import Candidates
from probe.analysis.evaluations import Attempt
from probe.analysis.grouping import RowSet, RowSets, grouped
from probe.analysis.phrases import at
from probe.analysis.rows import Part, RowIndex, connected, plain, root_of
from probe.capture.log import Array, Table


def count_rivals(attempts: Iterable[Attempt]) -> int:
    return len({attempt.rival for attempt in attempts})


def _compares(attempts: list[Attempt]) -> bool:
    """Also true of one search with several candidates, where whole searches are the rivals."""
    return len({(attempt.rival, attempt.inner_number) for attempt in attempts}) > 1


def _by_target(attempts: list[Attempt]) -> list[list[Attempt]]:
    """Groups attempts by what they predict.

    Targets are numbered within each source table, so those of two sources cannot be compared.
    They may be one target on rows that were lost, so the first of each source share a group.
    """

    def target(attempt: Attempt) -> str:
        source, _, number = (attempt.table.target or "").rpartition("/")
        if attempt.table.target_tag:  # The same values in another order were only shuffled.
            number = shuffled.setdefault(attempt.table.target_tag, number)
        return number if firsts.setdefault(source, number) != number else ""

    firsts: dict[str, str] = {}
    shuffled: dict[str, str] = {}
    return grouped(attempts, target)


def _scored_again(attempts: list[Attempt]) -> list[list[Attempt]]:
    """The attempts that compete, then a group for each line that only scores one of them again.

    A search often tests its winner on other rows. That does not make the winner its own rival.
    """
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


def _indices(attempt: Attempt) -> Hashable:
    """Its test rows, as they were counted in its own data."""
    if attempt.splitting:
        return tuple(fit.test for fit in attempt.splitting.fits if fit)
    return tuple(id(evaluation.test.rows) for evaluation in attempt.evaluations)


def _may_share_a_target(firsts: list[Attempt]) -> bool:
    """Whether two of these predict mostly the same values, although from rows that differ.

    Windows of two lengths over one series do. Unrelated targets may share one mark by chance.
    """
    seen: dict[tuple[str, str], Table] = {}
    for attempt in firsts:
        table = attempt.split_table if attempt.split_table.target else attempt.table
        for marks in combinations(table.target_marks, 2):
            other = seen.setdefault(marks, table)
            same_order = table.target_order_tag and table.target_order_tag == other.target_order_tag
            same_rows = root_of(other) is root_of(table) and other.rows == table.rows
            if other.target != table.target and not (same_order or same_rows):
                return True
    return False


class Rivalry:
    """Groups attempts into rivals. `holdouts` are the training parts of `train_test_split`."""

    def __init__(
        self, index: RowIndex, attempts: Sequence[Attempt], holdouts: Sequence[Part]
    ) -> None:
        self._index = index
        self._attempts, self._holdouts = attempts, holdouts
        self._row_set = RowSets(index).of
        self.candidates = Candidates(index, self._row_set, self._doubt)
        self.doubts: list[str] = []  # Where attempts were kept apart without proof.
        # For each set of rows, the places that train on just those and test on others.
        self._outer: dict[RowSet, set[str]] | None = None

    def _is_outer_training_part(self, group: list[Attempt]) -> bool:
        """Whether these rows are what an evaluation elsewhere trains on, as in nested folds."""
        if self._outer is None:
            self._outer = defaultdict(set)
            for part in self._holdouts:
                self._outer[self._row_set(part)].add("")
            for attempt in self._attempts:
                if attempt.is_by_hand and not attempt.on_training_rows:
                    self._outer[self._row_set(attempt.parts[0])].add(attempt.activity.place)
        places = self._outer.get(self._row_set(*group[0].parts), set())
        return bool(places - {attempt.activity.place for attempt in group})

    def _is_nested(self, attempts: list[Attempt]) -> bool:
        return all(self._is_outer_training_part([attempt]) for attempt in attempts)

    def _ids(self, group: list[Attempt]) -> Array:
        return np.concatenate([self._index.ids(part) for part in group[0].parts])

    def _overlapping(self, groups: list[list[Attempt]]) -> list[list[Attempt]]:
        """Joins the groups that share rows."""
        return [
            [attempt for place in places for attempt in alike[place]]
            for alike in grouped(groups, lambda group: root_of(group[0].table))
            for places in connected(map(self._ids, alike))
        ]

    def _maybe_one_table(self, parts: list[list[Attempt]], in_search: bool) -> list[list[Attempt]]:
        """Joins the groups that may be on one table after all, although they share no known row.

        Rows that were lost look just like other data. Once joined, such groups give `unknown`,
        where apart they would each pass. They stay apart if they are known to be separate pieces
        of one table, or if each repeats the same comparison, as a loop over data sets does.
        """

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
            separate, lambda part: part[0].split_table.target_order_tag or id(part)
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

    def _by_part_of_the_data(self, attempts: list[Attempt], in_search: bool) -> list[list[Attempt]]:
        """Separates attempts on different stores, data sets or outer folds."""
        if len({plain(part.table) for attempt in attempts for part in attempt.parts}) == 1:
            return [attempts]
        wholes = {root_of(part.table) for attempt in attempts for part in attempt.parts}
        sizes = {sum(part.size for part in attempt.parts) for attempt in attempts}
        if len(wholes) == 1 and sizes == {wholes.pop().rows}:
            return [attempts]  # Each has as many rows as the whole, as the folds of one table do.
        groups = grouped(attempts, lambda attempt: self._row_set(*attempt.parts))
        if len(groups) == 1:
            return groups
        nested = [g for g in groups if _compares(g) and self._is_outer_training_part(g)]
        is_nested = set(map(id, nested))
        rest = self._overlapping([g for g in groups if id(g) not in is_nested])
        parts = nested + self._maybe_one_table(rest, in_search)
        return [sorted(part, key=lambda attempt: attempt.activity.started) for part in parts]

    def groups(self, attempts: list[Attempt], *, in_search: bool) -> list[list[Attempt]]:
        """Attempts in one group are rivals, if they are of more than one candidate."""
        if len(attempts) < 2:
            return [attempts] if attempts else []
        self.candidates.identify(attempts)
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
        parts = [part for group in found for part in self._by_part_of_the_data(group, in_search)]
        for part in parts:
            if len({each.split_table.edition for each in part}) > 1 and not self._is_nested(part):
                self.candidates.part_edited_tables(part)
        if _may_share_a_target([part[0] for part in parts]):
            self._doubt("on other rows and targets", attempts)
        return parts
