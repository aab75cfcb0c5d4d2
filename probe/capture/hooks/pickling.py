"""Keeps hooks out of pickles. cloudpickle copies a script's classes whole, methods included."""

import operator
from types import ModuleType
from typing import Callable, Optional

from ..patches import Patches
from ..wrapping import HookedCall, is_hook


def _on_function_copied(call: HookedCall) -> Optional[Callable[[], None]]:
    function = call.args[1]
    if not is_hook(function):
        return None

    def use_the_original() -> None:
        call.result = operator.getitem, ((function.__kwdefaults__["_original"],), 0)

    return use_the_original


_on_function_copied.runs_outside_recordings = True  # type: ignore[attr-defined]


def place(patches: Patches, module: ModuleType) -> None:
    patches.method(vars(module).get("Pickler"), "_dynamic_function_reduce", _on_function_copied)
