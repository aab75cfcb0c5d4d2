"""Hooks functions for a while, in modules that are loaded now or later, and puts them back."""

import functools
import importlib.util
import sys
from types import FunctionType, ModuleType
from typing import Any, Callable, Dict, List, Set

from .scope import faults_noted
from .wrapping import Observer, hook_in_place, hooked, is_hook

_ABSENT = object()


@functools.lru_cache(maxsize=4096)  # Workers place the same hooks again and again.
def _cached_hook(original: Any, observer: Observer) -> Any:
    return hooked(original, observer)


class Patches:
    """The hooks that are in place. While it waits for a module, it is also an import finder."""

    def __init__(self) -> None:
        self._undo: List[Callable[[], None]] = []
        self._waiting: Dict[str, List[Callable[[ModuleType], None]]] = {}
        self._finding: Set[str] = set()
        self.seen: Set[Any] = set()  # Lets a hook skip what it has dealt with, until `undo`.

    def replace(self, owner: Any, name: str, value: Any) -> None:
        original = vars(owner).get(name, _ABSENT)
        setattr(owner, name, value)

        def undo() -> None:
            if vars(owner).get(name) is not value:
                return  # Someone has patched over ours, which does nothing outside a recording.
            if original is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, original)

        self._undo.append(undo)

    def method(self, cls: Any, name: str, observer: Observer) -> None:
        """Hook a method that `cls` itself defines."""
        holder, original = cls, getattr(cls, "__dict__", {}).get(name)
        if type(original).__name__ in ("_AvailableIfDescriptor", "_IffHasAttrDescriptor"):
            holder, name, original = original, "fn", vars(original)["fn"]
        if isinstance(original, FunctionType) and not is_hook(original, observer):
            self.replace(holder, name, _cached_hook(original, observer))

    def function(self, module: Any, name: str, observer: Observer) -> None:
        """Hook a function itself, since the program may have imported it by name already."""
        function = getattr(module, name, None)
        if isinstance(function, FunctionType) and not is_hook(function, observer):
            self._undo.append(hook_in_place(function, observer))

    def when_imported(self, name: str, patch: Callable[[ModuleType], None]) -> None:
        if name in sys.modules:
            patch(sys.modules[name])
            return
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        self._waiting.setdefault(name, []).append(patch)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """The import system's entry point: find the module as usual, and patch it once loaded."""
        if name not in self._waiting or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.discard(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _LoadThenPatch(spec.loader, self._loaded)  # type: ignore[assignment]
        return spec

    def _loaded(self, module: ModuleType) -> None:
        for patch in self._waiting.get(module.__name__, ()):
            with faults_noted():
                patch(module)

    def undo(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        self._waiting.clear()
        self.seen.clear()
        while self._undo:
            self._undo.pop()()


class _LoadThenPatch:
    """Stands in for a module's loader until the module runs, so that the module never sees it."""

    def __init__(self, loader: Any, loaded: Callable[[ModuleType], None]) -> None:
        self._loader = loader
        self._loaded = loaded

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._loaded(module)
