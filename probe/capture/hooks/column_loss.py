"""Hooks the places where a frame loses columns. Only a declared column needs them.

After `df = df.drop(columns="patient")` no variable holds the patients any more, so they must be
read on the way. Assignment is not hooked: pandas counts the references to a frame there, to warn
about chained assignment, and a hook would add one.
"""

from types import ModuleType
from typing import Any, Callable, Optional

from .. import frames
from ..declared.dataframes import is_frame
from ..declared.watching import Watchers
from ..patches import Patches
from ..wrapping import HookedCall, hooked

_CHANGING_IN_PLACE = ("__delitem__", "pop", "drop_in_place")
_RETURNING_LESS = (
    *("__getitem__", "drop", "rename", "to_numpy"),
    # Only pandas has these,
    *("assign", "droplevel", "filter", "get", "groupby", "reindex", "reset_index"),
    *("select_dtypes", "set_axis", "set_index"),
    # and only polars these.
    *("get_column", "group_by", "select", "to_dummies", "with_columns"),
)
# What these do to a frame follows from a call that was seen already.
_LIBRARIES = ("pandas.", "polars.", "sklearn.")


def _watch(call: HookedCall, frame: Any, in_place: bool) -> Optional[Callable[[], None]]:
    caller = call.caller
    by_library = frames.module_of(caller).startswith(_LIBRARIES)
    is_attribute = caller.f_code.co_name == "__getattr__"  # As in `df.patient`.
    if (by_library and not is_attribute) or frames.is_ours(caller):
        return None
    if Watchers not in call.scope.shared or not is_frame(frame):
        return None
    finders = call.scope.shared[Watchers].finders(call.scope)
    if in_place:
        for finder in finders:
            finder.meet(frame)
        return None

    def end() -> None:
        for finder in finders:
            # Anything but a loss counts only once, since a loop may read one cell at a time.
            if not finder.has_met(frame) or (
                is_frame(call.result) and finder.columns_in(call.result) != finder.columns_in(frame)
            ):
                finder.meet(frame)

    return end


def _on_change(call: HookedCall) -> Optional[Callable[[], None]]:
    return _watch(call, call.args[0], in_place=True)


def _on_selection(call: HookedCall) -> Optional[Callable[[], None]]:
    return _watch(call, call.argument(0, "data"), in_place=call.kwargs.get("inplace") is True)


def _on_indexer(call: HookedCall) -> Optional[Callable[[], None]]:
    return _watch(call, call.args[0].obj, in_place=False)


def _hook_method(patches: Patches, cls: type, name: str, observer: Any) -> None:
    """pandas defines some methods in a base class, and which ones depends on its release."""
    owner = next((base for base in cls.__mro__ if name in vars(base)), None)
    if name == "__getitem__":
        # Python 3.13 remembers this method of a class, and after a thousand changes to the class
        # it no longer notices that it was replaced. It does notice a change to the function itself.
        patches.function(owner, name, observer)
    else:
        patches.method(owner, name, observer)


def place(patches: Patches, module: ModuleType) -> None:
    cls = module.DataFrame
    for name in _CHANGING_IN_PLACE:
        _hook_method(patches, cls, name, _on_change)
    for name in _RETURNING_LESS:
        _hook_method(patches, cls, name, _on_selection)
    if module.__name__ == "pandas":
        _hook_method(patches, module.core.indexing._iLocIndexer, "__getitem__", _on_indexer)
        patches.function(module, "get_dummies", _on_selection)
        values = next(vars(base)["values"] for base in cls.__mro__ if "values" in vars(base))
        patches.replace(cls, "values", values.getter(hooked(values.fget, _on_selection)))
