"""Records a `train_test_split` as a call with one split and no fit."""

from types import FrameType
from typing import Any

from . import frames, indices
from .log import Call, FitEntry, Splitter
from .scope import Scope
from .searches import notice_search
from .tables import describe_table
from .wording import seed_kind


def record_holdout(scope: Scope, frame: FrameType, data: Any, selector: Any) -> None:
    """Called for each cut that `train_test_split` makes. Only the first array's test cut counts."""
    names = frame.f_locals
    if data is not names["arrays"][0] or selector is not names["test"]:
        return
    caller = next(
        f for f in frames.outward(frame.f_back) if "sklearn.utils" not in frames.module_of(f)
    )
    # A model's private split, as for early stopping, is not the user's holdout.
    if scope.within or frames.in_sklearn(caller):
        return
    search = notice_search(scope, caller)
    stratify = names.get("stratify")
    # Never as classes, whose names are kept: this may be a column of people.
    table = describe_table(scope.pool, data, next(iter(names["arrays"][1:]), None))
    train, test = (indices.row_numbers(names[side], table.rows) for side in ("train", "test"))
    if train is None or test is None:
        return
    seed = seed_kind(names.get("random_state"), names.get("shuffle", True))
    text = "the last rows" if seed == "fixed" else "a shuffled split"
    sides = indices.share(scope.pool, train), indices.share(scope.pool, test)
    call = Call(
        name="train_test_split",
        kind="holdout",
        search=search.entry.id if search else None,
        location=frames.user_location(frame),
        table=table,
        splitter=Splitter(text=text if stratify is None else "a stratified split", seed=seed),
        model={},
        params={"0": {}},
        fits=[FitEntry(0, 0, 0, sides[0], sides[1], None, False, 1)],
        problem=None,
    )
    scope.add(call)
