"""Hypothesis strategies for every splitter in `sklearn.model_selection`, with data that fits it."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st
from sklearn import model_selection

from probe.errors import BadArgument

__all__ = ["SEED_KINDS", "SPLITTERS", "Case", "Dataset", "cases", "datasets", "seeds", "splitters"]

SEED_KINDS = ("none", "integer", "RandomState")

_FOLDS = st.integers(2, 3)
_SHUFFLED = {"n_splits": st.integers(1, 3), "test_size": st.sampled_from([0.35, 0.5])}
_REPEATED = {"n_splits": _FOLDS, "n_repeats": st.integers(1, 2)}
# Each is valid for three groups that all hold a row of every class.
_ARGUMENTS: dict[str, dict[str, st.SearchStrategy[Any]]] = {
    "KFold": {"n_splits": _FOLDS},
    "StratifiedKFold": {"n_splits": _FOLDS},
    "GroupKFold": {"n_splits": _FOLDS},
    "StratifiedGroupKFold": {"n_splits": _FOLDS},
    "RepeatedKFold": _REPEATED,
    "RepeatedStratifiedKFold": _REPEATED,
    "ShuffleSplit": _SHUFFLED,
    "StratifiedShuffleSplit": _SHUFFLED,
    "GroupShuffleSplit": _SHUFFLED,
    "TimeSeriesSplit": {"n_splits": _FOLDS, "gap": st.integers(0, 1)},
    "LeaveOneOut": {},
    "LeavePOut": {"p": st.integers(1, 2)},
    "LeaveOneGroupOut": {},
    "LeavePGroupsOut": {"n_groups": st.integers(1, 2)},
    "PredefinedSplit": {},
}
SPLITTERS = tuple(_ARGUMENTS)


@dataclass(frozen=True)
class Dataset:
    """Column 0 of `X` is the row's number, so an estimator can tell which rows it got."""

    X: Any
    y: Any
    groups: Any


@dataclass(frozen=True)
class Case(Dataset):
    """A splitter with data that it accepts. `groups` is None for a splitter that ignores them."""

    cv: Any


def seeds(kinds: Sequence[str] = SEED_KINDS) -> st.SearchStrategy[Any]:
    """Values for `random_state`."""
    integers = st.integers(0, 2**32 - 1)
    by_kind = dict(
        zip(SEED_KINDS, (st.none(), integers, integers.map(np.random.RandomState)), strict=True)
    )
    _check_names("seed kind", kinds, SEED_KINDS)
    return st.one_of([by_kind[kind] for kind in kinds])


def _check_names(what: str, names: Sequence[str], known: Sequence[str]) -> None:
    if not names or not set(names) <= set(known):
        raise BadArgument(f"expected a list of {what}s among {', '.join(known)}, not {names!r}")


@st.composite
def datasets(draw: st.DrawFn, *, min_groups: int = 2, max_rows: int = 60) -> Dataset:
    """Two or three classes, and every group holds every class. Sizes are uneven."""
    # Drawn first, so that shrinking looks for the fewest rows before anything else.
    rows = draw(st.integers(2 * min_groups, max_rows))
    classes = draw(st.integers(2, min(3, rows // min_groups)))
    groups = draw(st.integers(min_groups, rows // classes))
    cells = np.arange(rows) % (classes * groups)
    if seed := draw(st.integers(0, 1000)):
        random = np.random.RandomState(seed)
        cells[classes * groups :] = random.randint(classes * groups, size=rows - classes * groups)
        random.shuffle(cells)
    group_of, y = np.divmod(cells, classes)
    return Dataset(np.column_stack([range(rows), y + np.sin(range(rows))]), y, group_of)


@st.composite
def cases(
    draw: st.DrawFn,
    *,
    names: Sequence[str] = SPLITTERS,
    seed_kinds: Sequence[str] = SEED_KINDS,
) -> Case:
    """A splitter from `names` with a seed of one of `seed_kinds`, if it takes one, and its data."""
    _check_names("splitter", names, SPLITTERS)
    name = draw(st.sampled_from(list(names)))
    # The number of its splits grows with the square of the rows.
    data = draw(datasets(min_groups=3, max_rows=7 if name == "LeavePOut" else 20))
    splitter = getattr(model_selection, name)
    accepted = inspect.signature(splitter).parameters
    arguments = draw(st.fixed_dictionaries(_ARGUMENTS[name]))
    if "shuffle" in accepted:
        arguments["shuffle"] = draw(st.booleans())
    if "random_state" in accepted and arguments.get("shuffle", True):
        arguments["random_state"] = draw(seeds(seed_kinds))
    if "test_fold" in accepted:
        arguments["test_fold"] = data.groups - draw(st.integers(0, 1))  # -1 is never tested.
    return Case(data.X, data.y, data.groups if "Group" in name else None, splitter(**arguments))


def splitters(
    *, names: Sequence[str] = SPLITTERS, seed_kinds: Sequence[str] = SEED_KINDS
) -> st.SearchStrategy[Any]:
    """The splitters of `cases`, without their data."""
    return cases(names=names, seed_kinds=seed_kinds).map(lambda case: case.cv)
