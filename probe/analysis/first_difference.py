"""Finds where two sequences of folds part ways."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from probe.analysis.phrases import a_few, counted
from probe.analysis.splits import Split, ordered_key, unordered_key
from probe.capture.log import Array


@dataclass(frozen=True)
class Difference:
    """The first fold that differs. With no rows on either side, only the order does."""

    fold: int
    side: str  # "train" or "test"; "folds" if one sequence ends first.
    only_first: Array | tuple[()] = ()
    only_second: Array | tuple[()] = ()
    same_rows: bool = False  # Over all folds, in some order.

    def lines(self, first: str, second: str) -> list[str]:
        if self.side == "folds":
            return [f"only one of {first} and {second} has a fold {self.fold}"]
        where = f"fold {self.fold}, {self.side}"
        if not len(self.only_first) and not len(self.only_second):
            return [f"{where}: the same rows in another order"]
        lines = [
            f"{where}: {counted(len(rows), 'row')} only in {name} ({a_few(rows)})"
            for name, rows in ((first, self.only_first), (second, self.only_second))
            if len(rows)
        ]
        return [*lines, "the same folds come in another order"] if self.same_rows else lines


def _surplus(first: Array, second: Array) -> tuple[Array, Array]:
    """By count, since a bootstrap sample can differ only in how often it holds a row."""
    rows, codes = np.unique(np.concatenate([first, second]), return_inverse=True)
    balance = np.bincount(codes, np.repeat([1, -1], [len(first), len(second)]))
    return rows[balance > 0], rows[balance < 0]


def find_difference(first: Sequence[Split], second: Sequence[Split]) -> Difference | None:
    if ordered_key(first) == ordered_key(second):
        return None
    same_rows = unordered_key(first) == unordered_key(second)
    for fold, (ours, theirs) in enumerate(zip(first, second, strict=False)):
        if ours.key == theirs.key if same_rows else ours.row_key == theirs.row_key:
            continue
        sides = {"test": (ours.test, theirs.test), "train": (ours.train, theirs.train)}
        for side, pair in sides.items():
            surplus = _surplus(*pair)
            if any(map(len, surplus)):
                return Difference(fold, side, *surplus, same_rows)
        side = "train" if np.array_equal(ours.test, theirs.test) else "test"
        return Difference(fold, side, same_rows=same_rows)
    return Difference(min(len(first), len(second)), "folds")
