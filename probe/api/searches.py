"""Probing one search: `instrument` and `assert_same_splits`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from probe.api.recording import Recording, record
from probe.capture.fitting import begin_fit
from probe.capture.wrapping import hooked
from probe.errors import BadArgument

Search = TypeVar("Search")


def _as_search(fit: Callable[..., Any]) -> Any:
    """The user has said that this is a search, so it is reported even if no fit in it is seen."""
    return hooked(fit, functools.partial(begin_fit, "fit", role="search"))


def _new_instrumented(cls: type) -> object:
    """What unpickling calls. Pickles name this function, so it must stay where it is."""
    return object.__new__(instrument(cls))


def _recorded(fit: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(fit)
    def recorded_fit(self: Any, *args: Any, **kwargs: Any) -> Any:
        with record() as recording:
            try:
                return fit(self, *args, **kwargs)
            finally:
                self.recording_ = recording

    return recorded_fit


@functools.cache
def _subclass(cls: Any) -> Any:
    @functools.wraps(cls.fit)
    def fit(self: Any, *args: Any, **kwargs: Any) -> Any:
        return cls.fit(self, *args, **kwargs)  # Not cached: recording swaps it for a hook.

    def reduce(self: Any, protocol: int) -> Any:
        parts = cls.__reduce_ex__(self, max(protocol, 2))
        # No module holds the subclass, so a pickle says how to make it again.
        return (_new_instrumented, (cls,), *parts[2:]) if type(self) is subclass else parts

    namespace = {
        "fit": _recorded(_as_search(fit)),
        "__reduce_ex__": reduce,
        "__doc__": cls.__doc__,
        "__module__": cls.__module__,
        "__qualname__": f"instrument.<locals>.{cls.__name__}",
        "_instrumented": True,
    }
    subclass = type(cls)(cls.__name__, (cls,), namespace)
    return subclass


def instrument(cls: type[Search]) -> type[Search]:
    """A subclass of a search class whose `fit` leaves its evidence in `recording_`."""
    if not isinstance(cls, type):
        name = type(cls).__name__
        raise BadArgument(f"instrument takes a class, not an instance: instrument({name})(...)")
    if not hasattr(cls, "fit"):
        raise BadArgument(f"instrument takes a search class, and {cls.__name__} has no fit method")
    subclass: type[Search] = cls if vars(cls).get("_instrumented") else _subclass(cast(Any, cls))
    return subclass


def fit_search(search: Any, X: Any, y: Any, groups: Any, fit_params: dict[str, Any]) -> None:
    if isinstance(search, type) or not hasattr(search, "fit"):
        raise BadArgument(f"expected a search such as GridSearchCV(model, grid), not {search!r}")
    if groups is not None:
        fit_params = {**fit_params, "groups": groups}
    _as_search(type(search).fit)(search, X, y, **fit_params)


def assert_same_splits(
    search: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    per_round: bool = False,
    **fit_params: Any,
) -> Recording:
    """Fit `search`, and raise `SplitsNotIdentical` unless its candidates got the same splits."""
    __tracebackhide__ = True
    with record() as recording:
        fit_search(search, X, y, groups, fit_params)
    recording.assert_same_splits(per_round=per_round)
    return recording
