"""Turns a recording of format 1 into today's log.

Format 1 numbered equal rows alike, where today's tables name their origins. It had no steps, only
the searches that it had noticed. Those keep the calls that they were shown with.
"""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from probe.capture.log import (
    Array,
    Call,
    Entry,
    FitEntry,
    FitPosition,
    Gap,
    Log,
    Params,
    Rows,
    Splitter,
    Step,
    Table,
)
from probe.storage.decoding import require

_UNPROVED = "the recording is of format 1, which does not show that "


class OldTable(Entry):
    rows: int = 0
    columns: int | None = None
    row_ids: Array | None = None
    digest: str | None = None
    unordered_digest: str | None = None
    targets: Array | None = None
    class_names: list[str] | None = None
    groups: Array | None = None
    times: Array | None = None
    telling_copies: bool = False


class OldFit(NamedTuple):
    candidate: int
    fold: int
    step: int
    train: Rows
    test: Rows
    score: float | None
    failed: bool
    path_length: int


class OldActivity(Entry):
    id: str = ""
    name: str = ""
    started: float = 0.0
    location: str | None = None
    search: str | None = None
    within: FitPosition | None = None
    test: int = 0
    table: OldTable | None = None
    problem: str | None = "it did not finish"


class OldSearch(OldActivity):
    is_search: bool = False
    reported_candidates: int = 0
    refit: bool | None = None
    splits_by_hand: bool = False
    started_processes: bool = False


class OldCall(OldActivity):
    kind: str = "validation"
    model_name: str = ""
    model: Params
    splitter: Splitter
    splitter_serial: int = 0
    trial: int | None = None
    expected: int | None = None
    metric: str | None = None
    params: dict[str, Params]
    fits: list[OldFit | None]


class OldLog(Entry):
    environment: dict[str, str]
    preview: bool = False
    declared: list[OldTable]
    holdout: OldTable | None = None
    searches: list[OldSearch]
    calls: list[OldCall]
    unseen: list[str]


def _positions(ours: Array, theirs: Array) -> Array:
    """Pairs the first copy of a row with the first in `theirs`, the second with the second."""
    their_order, our_order = np.argsort(theirs, kind="stable"), np.argsort(ours, kind="stable")
    ours, theirs = ours[our_order], theirs[their_order]
    places = np.searchsorted(theirs, ours) + np.arange(len(ours)) - np.searchsorted(ours, ours)
    found = places < np.searchsorted(theirs, ours, side="right")
    positions = np.empty(len(ours), np.int32)
    positions[our_order] = np.where(found, their_order.take(places, mode="clip"), -1)
    return positions


def _has_targets_of(table: OldTable, outer: OldTable, rows: Array) -> bool:
    if table.targets is None or outer.targets is None:
        return False
    pairs = np.unique(np.stack([table.targets, outer.targets[rows]]), axis=1)
    return bool(pairs.shape[1] == len(set(pairs[0])) == len(set(pairs[1])))


def _link(table: Table, origin: Table, rows: Rows | None) -> None:
    """Unless the origin has been traced to this table already, which would make a circle."""
    above = origin
    while above is not table and above.origins:
        above = above.origins[0][0]
    if above is not table:
        table.origins = ((origin, rows),)


class _Tables:
    def __init__(self) -> None:
        self.made: dict[OldTable, Table] = {}

    def convert(self, old: OldTable | None) -> Table | None:
        if old is None:
            return None
        for column in (old.row_ids, old.targets):
            require(column is None or len(column) == old.rows, "a table's columns differ in length")
        kept = ("rows", "columns", "digest", "unordered_digest", "class_names", "groups", "times")
        table = Table(
            **{name: getattr(old, name) for name in kept}, readable=old.row_ids is not None
        )
        table.time_source = "index"
        table.targets = None if old.class_names is None else old.targets
        table.target = None if old.targets is None else f"format 1/{id(old.targets)}"
        if old.row_ids is not None and old.rows:
            self._trace(table, old, old.row_ids)
            if old.telling_copies:
                both = [old.row_ids] if old.targets is None else [old.row_ids, old.targets]
                table.copies = np.unique(np.stack(both), axis=1, return_inverse=True)[1].ravel()
        self.made[old] = table
        return table

    def _trace(self, table: Table, old: OldTable, ids: Array) -> None:
        earlier = [(o.row_ids, t) for o, t in self.made.items() if o.row_ids is not None and o.rows]
        for their_ids, theirs in earlier:
            if np.array_equal(ids, their_ids):
                table.origins = ((theirs, None),)
                return
        for their_ids, theirs in earlier:
            if ids[0] in their_ids and (positions := _positions(ids, their_ids)).min() >= 0:
                table.origins = ((theirs, Rows(positions)),)
                return

    def place_inside(
        self, old: OldTable | None, outer: OldTable | None, rows: Array | None
    ) -> None:
        """An inner run was shown in its fold's rows, if their features or their targets agreed."""
        if old is None or outer is None:
            return
        chosen = np.arange(outer.rows) if rows is None else rows % max(1, outer.rows)
        if len(chosen) != old.rows:
            return
        readable = old.row_ids is not None and outer.row_ids is not None
        same = readable and np.array_equal(old.row_ids, outer.row_ids[chosen])  # type: ignore[index, arg-type]
        if same or (not self.made[old].origins and _has_targets_of(old, outer, chosen)):
            _link(self.made[old], self.made[outer], None if rows is None else Rows(chosen))


def _key(call: OldCall, point: Params) -> str:
    settings = {**call.model, **point}
    ignored = ("random_state", "seed", "n_jobs", "verbose")
    return repr(
        (call.model_name, sorted(i for i in settings.items() if not i[0].endswith(ignored)))
    )


def _shown_with(search: OldSearch, calls: list[OldCall]) -> list[OldCall]:
    """The calls that format 1's reader showed as the candidates of a search."""
    usable = [call for call in calls if call.kind not in ("curve", "holdout")]
    scored = [call for call in usable if call.name != "cross_val_predict"]
    own = [c for c in scored if c.kind in ("search", "foreign") and c.name != "validation_curve"]
    if own:
        return [c for c in scored if c in own or c.model_name == own[0].model_name]
    if search.is_search or len(scored) == 1:
        return scored or usable
    tables = [call.table for call in scored if call.table]
    if len({table.digest for table in tables}) > 1:
        return scored
    one_target = len({id(table.targets) for table in tables}) == 1
    return scored if one_target and len({_key(call, {}) for call in scored}) > 1 else []


def _common(old: OldActivity, tables: _Tables) -> dict[str, object]:
    kept = {name: getattr(old, name) for name in ("id", "name", "started", "location", "test")}
    table = old.table and tables.made[old.table]
    return {
        **kept,
        "parent": old.search,
        "within": old.within,
        "problem": old.problem,
        "table": table,
    }


def _call(old: OldCall, tables: _Tables) -> Call:
    params = [old.params.get(str(number), {}) for number in range(len(old.params))]
    old.splitter.family = re.sub(r",? ?random_state=\w+", "", old.splitter.text)
    kept = (
        "kind",
        "model_name",
        "model",
        "splitter",
        "splitter_serial",
        "trial",
        "expected",
        "metric",
    )
    return Call(
        **_common(old, tables),
        **{name: getattr(old, name) for name in kept},
        place=old.id,  # Format 1 did not know loops.
        model_key=_key(old, {}),
        classifies=bool(old.table and old.table.class_names),
        scored=any(fit and fit.score is not None for fit in old.fits) or old.kind == "search",
        params=params,
        candidate_keys=[_key(old, point) for point in params],
        fits=[
            fit and FitEntry(*fit[:6], "an error" if fit.failed else None, fit.path_length)
            for fit in old.fits
        ],
    )


def _doubt(
    search: OldSearch, shown: list[OldCall], calls: list[OldCall], tables: _Tables
) -> str | None:
    """Why an old verdict cannot be kept. Candidates on unlike data are shown index for index."""
    own = [tables.made[call.table] for call in shown if call.table]
    whole = tables.made[search.table] if search.table else own[0] if own else None
    strangers = [table for table in own if table is not whole and not table.origins]
    is_own_loop = all(call.kind == "search" for call in shown)
    if strangers and whole:
        largest = max([whole, *strangers], key=lambda table: table.rows)
        for table in strangers:
            if table is not largest and (table.rows == largest.rows or not search.table):
                same_size = table.rows == largest.rows
                _link(table, largest, None if same_size else Rows(np.arange(table.rows)))
        if len(own) > 1 and not is_own_loop:
            return _UNPROVED + "its candidates got the same data"
    hidden = search.splits_by_hand or search.started_processes or len(calls) > len(shown)
    return _UNPROVED + "all its fits were seen" if hidden and not is_own_loop else None


def migrated(old: OldLog) -> tuple[Log, list[Table]]:
    tables, activities = _Tables(), [*old.searches, *old.calls]
    # Largest first, so that each part finds the whole that it was cut from.
    every = filter(None, [*(each.table for each in activities), old.holdout])
    for table in sorted(every, key=lambda each: -each.rows):
        tables.convert(table)
    by_id = {activity.id: activity for activity in activities}
    for activity in activities:
        outer = by_id.get(activity.search or (activity.within[0] if activity.within else ""))
        if isinstance(outer, OldCall) and activity.within:
            fit = outer.fits[activity.within[1]]
            tables.place_inside(activity.table, fit and outer.table, fit and fit.train.array)
        elif isinstance(outer, OldSearch) and getattr(activity, "kind", "search") == "search":
            tables.place_inside(activity.table, outer.table, None)
    log = Log(environment=old.environment, preview=old.preview)
    log.holdout = tables.made[old.holdout] if old.holdout else None
    log.declared = [Table(rows=t.rows, groups=t.groups, times=t.times) for t in old.declared]
    log.gaps = [Gap(name=text, kind="format 1", problem=None) for text in old.unseen]
    calls = {call.id: _call(call, tables) for call in old.calls}
    log.calls, calls_of = list(calls.values()), defaultdict(list)
    for call in old.calls:
        calls_of[call.search].append(call)
    for search in old.searches:
        shown = _shown_with(search, calls_of[search.id])
        step = Step(**_common(search, tables), refit=search.refit, settled=[c.id for c in shown])
        step.role, step.place = "search" if search.is_search else "other", search.location or ""
        step.reported_candidates = search.reported_candidates
        if len(shown) > 1:
            step.problem = step.problem or _doubt(search, shown, calls_of[search.id], tables)
        log.steps.append(step)
    return log, [*tables.made.values(), *log.declared]


def from_pickle(log: Log) -> Log:
    """An instrumented search used to pickle its log as it was. Those arrive in today's classes."""

    def as_old(kind: Any, entry: Any) -> Any:
        old = kind(**vars(entry))
        if getattr(old, "table", None):
            old.table = tables.setdefault(old.table, OldTable(**vars(old.table)))
        return old

    tables: dict[Table, OldTable] = {}
    old = as_old(OldLog, log)
    old.searches = [as_old(OldSearch, search) for search in old.searches]
    old.calls = [as_old(OldCall, call) for call in old.calls]
    old.declared = [as_old(OldTable, table) for table in old.declared]
    old.holdout = old.holdout and as_old(OldTable, old.holdout)
    for call in old.calls:
        call.fits = [
            f and OldFit._make([*f[:3], Rows(f[3]), Rows(f[4]), *f[5:8]]) for f in call.fits
        ]
    return migrated(old)[0]
