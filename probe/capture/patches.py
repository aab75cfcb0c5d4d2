"""Replaces attributes for a while, in modules that are loaded now or later, and puts them back."""

import functools
import importlib.util
import operator
import sys
from types import FunctionType, ModuleType
from typing import Any, Callable, Dict, List, Set, Tuple

_ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self._applied: List[Tuple[Any, str, Any, Any]] = []
        self._waiting: Dict[str, Callable[[ModuleType], None]] = {}
        self._finding: Set[str] = set()
        self._wrapped: Set[Tuple[int, str]] = set()

    def replace(self, owner: Any, name: str, value: Any) -> None:
        self._applied.append((owner, name, vars(owner).get(name, _ABSENT), value))
        setattr(owner, name, value)

    def wrap(
        self, owner: Any, name: str, hook: Callable[[Any], Any], *, pickled_by_value: bool = False
    ) -> None:
        """Replace a function that `owner` itself holds with `hook(function)`."""
        original = vars(owner).get(name)
        if isinstance(original, FunctionType) and (id(owner), name) not in self._wrapped:
            self._wrapped.add((id(owner), name))
            home = owner.__name__ if isinstance(owner, ModuleType) else original.__module__
            ours = _dress(hook, original, home)
            self.replace(owner, name, _LeftBehind(ours) if pickled_by_value else ours)

    def when_imported(self, name: str, patch: Callable[[ModuleType], None]) -> None:
        if name in sys.modules:
            patch(sys.modules[name])
            return
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        self._waiting[name] = patch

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
        if module.__name__ in self._waiting:
            self._waiting[module.__name__](module)

    def undo(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        self._waiting.clear()
        self._wrapped.clear()
        while self._applied:
            owner, name, original, ours = self._applied.pop()
            if vars(owner).get(name) is not ours:
                continue  # Someone has patched over ours, which does nothing outside a recording.
            if original is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, original)


@functools.lru_cache(maxsize=256)  # Workers install the same hooks again for every fit.
def _dress(hook: Callable[[Any], Any], original: Any, home: str) -> Any:
    """scikit-learn reads signatures and pickles functions by name, so a hook must keep both."""
    dressed = functools.wraps(original)(hook(original))
    dressed.__module__ = home
    return dressed


class _LeftBehind:
    """A method that is pickled as the one it replaced, so that no saved model depends on us."""

    def __init__(self, hook: Any) -> None:
        self._hook = hook

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self._hook.__get__(instance, owner)

    def __reduce__(self) -> Any:
        return operator.getitem, ((self._hook.__wrapped__,), 0)


class _LoadThenPatch:
    def __init__(self, loader: Any, loaded: Callable[[ModuleType], None]) -> None:
        self._loader = loader
        self._loaded = loaded

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._loaded(module)
