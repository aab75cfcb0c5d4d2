"""How the runs of one recording relate, which is what explains why their scores differ.

Runs are compared by the ids of their rows, so it does not matter which table each was given. Each
run is looked up by keys among the earlier ones, and so a thousand runs take no million comparisons.
"""

from collections.abc import Hashable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from probe.analysis.codes import Verdict
from probe.analysis.rows import Part, RowIndex, Selection, as_array, plain, scrambled_ids
from probe.analysis.runs import Run
from probe.analysis.scores import best_candidate
from probe.analysis.splits import Split
from probe.capture.log import Array, Table


class Kind(str, Enum):
    SAME_FOLDS = "same-folds"
    OTHER_ORDER = "same-rows-in-another-order"
    SAME_TEST_ROWS = "same-test-rows"
    DATA_REORDERED = "data-in-another-order"
    OTHER_FOLDS = "other-folds"
    ON_TEST_PART = "on-test-part"
    ON_TRAINING_PART = "on-training-part"
    POOLED_AGAINST_MEAN = "pooled-against-mean"
    SORTED_BY_TARGET = "sorted-by-target"


class Relation(NamedTuple):
    kind: Kind
    run: Run
    other: Run | None = None  # An earlier run. None where the fact is about `run` alone.


class _Data:
    """One table's rows, each with a scrambled id. Sums of those tell sets of rows apart."""

    def __init__(self, table: Table, index: RowIndex) -> None:
        bits = scrambled_ids(index.ids(Part(table)))
        self._marks = bits
        self.rows = int(bits.sum())
        self.order = _order_key(bits)
        self.is_certain = index.are_unsure(Part(table)) is None

    def set_key(self, side: Selection) -> int:
        return int(self._marks[as_array(side)].sum())

    def order_key(self, side: Selection) -> int:
        return _order_key(self._marks[as_array(side)])


def _order_key(marks: Array) -> int:
    return int(marks @ np.arange(1, 2 * len(marks), 2, dtype=np.uint64))


class _Folds:
    """Keys of one run's folds, from the loosest to the strictest. Most are never needed."""

    def __init__(self, run: Run, data: _Data) -> None:
        self.run, self.data = run, data
        self.splits: list[Split] = max((each.folds for each in run.by_candidate), key=len)
        self._tests = [data.set_key(split.sides[1]) for split in self.splits]
        self.test_rows = tuple(sorted(self._tests))

    @cached_property
    def rows(self) -> Hashable:
        trains = (self.data.set_key(split.sides[0]) for split in self.splits)
        return tuple(sorted(zip(self._tests, trains, strict=True)))

    @cached_property
    def order(self) -> Hashable:
        return tuple(self.data.order_key(side) for split in self.splits for side in split.sides)

    @property
    def is_certain(self) -> bool:
        """Not so if rows may have been taken for their twins, which can look like a difference."""
        return self.data.is_certain and all(split.unsure is None for split in self.splits)


def _has_one_set_of_folds(run: Run) -> bool:
    shared = run.verdict in (Verdict.SINGLE, Verdict.IDENTICAL)
    return shared and bool(run.by_candidate) and run.kind not in ("training rows", "curve")


def _is_sorted_by_target(run: Run) -> bool:
    classes = run.table.targets
    if classes is None:
        return run.table.sorted_by_target
    stretches = np.count_nonzero(classes[1:] != classes[:-1]) + 1
    return bool(1 < stretches <= len(classes) // 2 and stretches == len(np.unique(classes)))


def _cuts_sorted_rows(folds: _Folds) -> bool:
    """Whether each fold tests one stretch of rows that are in the order of their targets."""
    run = folds.run
    if run.splitter.seed != "fixed" or "TimeSeriesSplit" in run.splitter.text:
        return False
    tests = (split.test for split in folds.splits)
    stretches = (len(test) > 1 and np.ptp(test) == len(test) - 1 for test in tests)
    return all(stretches) and _is_sorted_by_target(run)


class _Earlier:
    """The runs of one test, or of the whole program, that have been seen so far."""

    def __init__(self) -> None:
        self._by_test_rows: dict[Hashable, _Folds] = {}
        self._by_rows: dict[Hashable, _Folds] = {}
        self._by_order: dict[Hashable, _Folds] = {}
        self._by_data: dict[Hashable, _Folds] = {}
        self._by_scoring: dict[tuple[Run, bool], Run] = {}
        self._parts: dict[int, tuple[Kind, Run]] = {}

    def _by_folds(self, folds: _Folds) -> Relation | None:
        run = folds.run
        same_data = self._by_data.setdefault((folds.data.rows, len(folds.splits)), folds)
        same_tests = self._by_test_rows.setdefault(folds.test_rows, folds)
        if same_tests is not folds:
            self._by_rows.setdefault(same_tests.rows, same_tests)
            self._by_order.setdefault(same_tests.order, same_tests)
            same_rows = self._by_rows.setdefault(folds.rows, folds)
            if (same := self._by_order.setdefault(folds.order, folds)) is not folds:
                return Relation(Kind.SAME_FOLDS, run, same.run)
            kind, other = Kind.OTHER_ORDER, same_rows
            if same_rows is folds:
                kind, other = Kind.SAME_TEST_ROWS, same_tests
        elif same_data is not folds:
            kind, other = Kind.OTHER_FOLDS, same_data
            reordered = other.data.order != folds.data.order
            if reordered and other.run.fingerprint == run.fingerprint:  # The indices are equal.
                kind = Kind.DATA_REORDERED
        else:
            return None
        return Relation(kind, run, other.run) if folds.is_certain and other.is_certain else None

    def _by_way_of_scoring(self, run: Run, first: Run) -> Iterator[Relation]:
        """`first` is the first run that had these folds."""
        for each in (first, run):
            if best_candidate(each) is not None:
                self._by_scoring.setdefault((first, each.pooled_score is None), each)
        other = self._by_scoring.get((first, run.pooled_score is not None))
        names = {
            each.metric.removesuffix("_score") for each in (run, other) if each and each.metric
        }
        # With two metrics, it is not the pooling that sets the scores apart.
        if (
            other
            and len(names) < 2
            and self._by_scoring.get((first, run.pooled_score is None)) is run
        ):
            yield Relation(Kind.POOLED_AGAINST_MEAN, run, other)

    def add(self, folds: _Folds) -> Iterator[Relation]:
        run = folds.run
        if part := self._parts.get(folds.data.rows):
            yield Relation(part[0], run, part[1])
        if len(folds.splits) == 1:
            train, test = map(folds.data.set_key, folds.splits[0].sides)
            self._parts[test] = Kind.ON_TEST_PART, run
            self._parts[train] = Kind.ON_TRAINING_PART, run
        if relation := self._by_folds(folds):
            yield relation
            same = relation.kind in (Kind.SAME_FOLDS, Kind.OTHER_ORDER)
            if same and relation.other and len(folds.splits) > 1:
                yield from self._by_way_of_scoring(run, relation.other)
        if _cuts_sorted_rows(folds):
            yield Relation(Kind.SORTED_BY_TARGET, run)


def relate(runs: Sequence[Run], index: RowIndex) -> list[Relation]:
    """What can be said of each outermost run, next to the closest of the runs before it."""
    by_test: dict[int, _Earlier] = {}
    relations: list[Relation] = []
    table, data = None, None
    for run in runs:
        if run.parent is None and _has_one_set_of_folds(run):
            if data is None or table is not plain(run.table):
                table = plain(run.table)
                data = _Data(table, index)
            if run.owner.test not in by_test:
                by_test[run.owner.test] = _Earlier()
            relations += by_test[run.owner.test].add(_Folds(run, data))
    return relations
