"""Notes what splitters and `train_test_split` yield. It is a hint: the fits are the evidence."""

import numbers
from types import GeneratorType, ModuleType
from typing import Any, Callable, Iterator, Optional

import numpy as np

from .. import frames
from ..content.containers import count_rows
from ..following.labels import Labels
from ..following.tracker import Tracker
from ..learning import has_base
from ..log import Call, FitEntry, Splitter
from ..patches import Patches
from ..pool import row_numbers
from ..scope import Scope
from ..splitter_text import describe_splitter, seed_kind
from ..steps import Fold, OpenStep, follow, is_internal, opened
from ..wrapping import HookedCall, drop_own_frame


class _Holdout(OpenStep):
    """A `train_test_split`, which asks a splitter of its own for one pair of indices."""

    pair: Any = None


def _new_call(call: HookedCall, **fields: Any) -> Call:
    whereabouts = call.scope.whereabouts(call.frame)
    return Call(params=[{}], candidate_keys=[], fits=[], problem=None, **fields, **whereabouts)


def _add_split(entry: Call, pair: Any, scope: Scope) -> None:
    tracker: Tracker = scope.shared[Tracker]
    rows = entry.table.rows if entry.table else 0
    train, test = (row_numbers(side, rows) for side in pair)
    if train is not None and test is not None:
        sides = tracker.pool.share(train), tracker.pool.share(test)
        entry.fits.append(FitEntry(0, len(entry.fits), 0, *sides))
        for side in sides:
            tracker.hints.add(rows, side)
        scope.add(entry)


def _watched(pairs: Iterator[Any], note: Callable[[Any], None]) -> Iterator[Any]:
    try:
        for pair in pairs:
            note(pair)
            yield pair
    except BaseException as error:
        drop_own_frame(error)
        raise


def _leads_to_a_batch(call: HookedCall) -> bool:
    """Whether another splitter asks, or one of the loops whose fits the index hook sees."""
    caller = frames.caller_of(call.frame)
    module = frames.module_of(caller)
    own_loop = caller.f_code.co_name == "_permutation_test_score"
    return module.startswith("sklearn.model_selection._") and not own_loop


def _on_split(call: HookedCall) -> Optional[Callable[[], None]]:
    scope, context, cv = call.scope, call.context, call.args[0]
    note: Callable[[Any], None]
    if isinstance(context, _Holdout):
        note = lambda pair: setattr(context, "pair", pair)  # noqa: E731
    else:
        data = call.argument(1, "X")
        known = None if _leads_to_a_batch(call) else follow(scope, data, call.frame)
        if known is None:
            return None
        given = Labels(call.argument(2, "y"), call.argument(3, "groups"))
        dated = has_base(type(cv), "TimeSeriesSplit")
        entry = _new_call(
            call,
            name=type(cv).__name__,
            kind="splitting",
            by_library=is_internal(context, call.caller),
            splitter=describe_splitter(cv, context.checked_cv),
            table=scope.shared[Tracker].table(
                known, data, given, gets_split=True, in_time_order=dated
            ),
        )

        def note(pair: Any) -> None:
            try:
                _add_split(entry, pair, scope)
            except Exception:
                return  # It was only a hint.

    def end() -> None:
        if isinstance(call.result, GeneratorType):
            call.result = _watched(call.result, note)

    return end


def _describe_holdout(options: Any) -> Splitter:
    seed = seed_kind(options.get("random_state"), options.get("shuffle", True))
    text = "the last rows" if seed == "fixed" else "a shuffled split"
    text = text if options.get("stratify") is None else "a stratified split"
    given = (options.get(name) for name in ("train_size", "test_size"))
    sizes = [size if size is None else float(size) for size in given]
    return Splitter(text=text, seed=seed, family=f"{text} {sizes}")


def _on_train_test_split(call: HookedCall) -> Optional[Callable[[], None]]:
    scope, tracker = call.scope, call.scope.shared[Tracker]
    # A model's private split, as for early stopping, is not the user's holdout.
    private = is_internal(call.context, call.caller) or isinstance(call.context, Fold)
    known = None if private or not call.args else follow(scope, call.args[0], call.frame)
    holdout = opened(_Holdout, scope, call.frame)

    def end() -> None:
        if known is None or call.error is not None:
            return
        data, parts = call.args[0], call.result[:2]
        y = call.args[1] if len(call.args) == 2 else None
        entry = _new_call(
            call,
            name="train_test_split",
            kind="holdout",
            splitter=_describe_holdout(call.kwargs),
            # Never as classes, whose names are kept: this may be a column of people.
            table=tracker.table(known, data, Labels(y), gets_split=True),
        )
        first, second = (count_rows(part) or 0 for part in parts)
        _add_split(entry, holdout.pair or (np.arange(first), first + np.arange(second)), scope)
        for fit in filter(None, entry.fits):
            tracker.cut(parts[0], known, fit.train)
            tracker.cut(parts[1], known, fit.test)

    return end


def _on_check_cv(call: HookedCall) -> Callable[[], None]:
    """Lets the report say why `cv=5` became the splitter that it did."""
    context, given = call.context, call.argument(0, "cv")

    def end() -> None:
        if call.error is not None:
            return
        requested: Any = "generator" if hasattr(given, "__next__") else "other"
        if given is None or isinstance(given, numbers.Integral):
            requested = given
        elif (
            context.owner is not None and context.checked_cv and context.checked_cv[1] == id(given)
        ):
            requested = context.checked_cv[0]  # A search checks `cv=5`, then passes it on.
        checked = (requested, id(call.result), bool(call.argument(2, "classifier")))
        context.checked_cv = (*checked, describe_splitter(call.result, checked))

    return end


def place(patches: Patches, module: ModuleType) -> None:
    patches.function(module, "train_test_split", _on_train_test_split)
    patches.function(module, "check_cv", _on_check_cv)
    for value in list(vars(module).values()):
        if isinstance(value, type) and value.__module__ == module.__name__:
            patches.method(value, "split", _on_split)
