"""Finds the object, if any, on whose behalf a batch of fits runs.

Estimators with a `cv` parameter have their `fit` wrapped, so they are noticed even if none of their
fits is. Any other object is found by looking up the stack, which needs no knowledge of its library.
"""

import contextlib
import dis
import re
import sys
import threading
from types import FrameType
from typing import Any, Dict, Iterator, List, Optional, Tuple

from . import frames
from .log import Search, Table
from .scope import Scope
from .wording import describe_params

_FITTING_METHODS = frozenset(["fit", "fit_transform", "fit_predict", "fit_resample", "optimize"])
_SEARCH_NAME = re.compile(r"Search|CV$|Tuner|Study$|FeatureSelector$")


def has_base(cls: type, name: str) -> bool:
    """By name, because the classes have moved between modules and may not be loaded."""
    return any(base.__name__ == name for base in cls.__mro__)


def find_groups(names: Dict[str, Any]) -> Any:
    """Groups as an argument, or as metadata on their way to a splitter or an inner search."""
    for holder in (names, names.get("params"), names.get("fit_params"), names.get("kwargs")):
        if isinstance(holder, dict):
            for key, value in holder.items():
                if value is not None and str(key).rsplit("__", 1)[-1] == "groups":
                    return value
    return None


class OpenSearch:
    """A search that is under way. It enters the log only once there is something to say."""

    def __init__(self, entry: Search, scope: Optional[Scope], owner: Any = None) -> None:
        self.entry = entry
        self.scope = scope  # None in a worker, where the entry belongs to another process.
        self.owner = owner
        self.data: Tuple[Any, Any, Any] = (None, None, None)
        self.frame: Optional[FrameType] = None
        self.splitters: List[Any] = []
        self.direct_batch: Any = None
        self.logged = False
        self.trials_asked: Optional[int] = None
        self._lock = threading.Lock()

    @classmethod
    def start(cls, scope: Scope, owner: Any, names: Dict[str, Any], at: FrameType) -> "OpenSearch":
        """`names` are the arguments after `self`, in order."""
        kind = type(owner)
        entry = Search(
            name=kind.__name__,
            location=frames.user_location(at),
            search=scope.search.entry.id if scope.search else None,
            within=scope.within,
            is_search=has_base(kind, "BaseSearchCV") or bool(_SEARCH_NAME.search(kind.__name__)),
        )
        search = cls(entry, scope, owner)
        first = next(iter(names.values()), None)
        data = names.get("X", first if hasattr(first, "shape") else None)
        search.data = (data, names.get("y"), find_groups(names))
        search.trials_asked = names.get("n_trials")
        return search

    def log(self, **table_options: bool) -> Optional[Table]:
        with self._lock:
            if self.scope is not None and not self.logged:
                from .tables import describe_table

                self.logged = True
                self.scope.add(self.entry)
                with contextlib.suppress(TypeError):  # Its first argument was not the data.
                    self.entry.table = describe_table(self.scope.pool, *self.data, **table_options)
        return self.entry.table

    def splitter_serial(self, cv: Any) -> int:
        """Tells a search that passes another splitter from one that calls the same one again."""
        if not any(cv is known for known in self.splitters):
            self.splitters.append(cv)
        return next(place for place, known in enumerate(self.splitters) if cv is known)

    def finish(self, completed: bool) -> None:
        if completed:
            self.entry.problem = None
            with contextlib.suppress(Exception):
                self._read_results(vars(self.owner))
        self.owner = self.frame = self.direct_batch = None
        self.data, self.splitters = (None, None, None), []

    def _read_results(self, fitted: Dict[str, Any]) -> None:
        if "refit" in fitted and has_base(type(self.owner), "BaseSearchCV"):
            self.entry.refit = bool(fitted["refit"]) and "best_estimator_" in fitted
        if hasattr(type(self.owner), "get_trials"):  # An optuna study.
            trials = self.owner.get_trials(deepcopy=False)[-(self.trials_asked or 0) :]
            self.entry.reported_candidates = sum(t.state.name == "COMPLETE" for t in trials)
            return
        reported = fitted.get("cv_results_", {}).get("params", ())
        distinct = {repr(describe_params(params.items())) for params in reported}
        self.entry.reported_candidates = len(distinct)

    def settle(self) -> None:
        """Finish a search that was found on the stack, by how its frame ended."""
        frame = self.frame
        if frame is not None:
            running = any(frame is other for other in frames.outward(sys._getframe()))
            last_step = dis.opname[frame.f_code.co_code[frame.f_lasti]]
            self.finish(running or "RETURN" in last_step or last_step == "END_FINALLY")


def _log_without_fits(search: OpenSearch, scope: Scope) -> Optional[str]:
    """Keep a search that showed no fits from going unmentioned. Returns the reason, if known."""
    owner, entry = search.owner, search.entry
    cv = getattr(owner, "cv", None)
    if isinstance(cv, str):  # "prefit": nothing is cross-validated.
        return None
    reason = None
    if cv is None and has_base(type(owner), "_BaseRidgeCV"):
        reason = "with cv=None it computes leave-one-out in closed form, so it has no fits to see"
        if entry.within or entry.search:
            scope.note_unseen(f"{entry.name}: {reason}")
            return None
    search.log()
    return reason


def _is_same_search(scope: Scope, owner: Any) -> bool:
    outer = scope.search.owner if scope.search else None
    # `RidgeCV` hands its work to a `GridSearchCV`, but to the user they are one search.
    return outer is owner or has_base(type(outer), "_BaseRidgeCV")


@contextlib.contextmanager
def searching(scope: Scope, owner: Any, names: Dict[str, Any], base: FrameType) -> Iterator[None]:
    """Attribute what happens in the block to `owner`."""
    if _is_same_search(scope, owner):
        yield
        return
    search = OpenSearch.start(scope, owner, names, base)
    around = search_behind(scope, base)
    if around is not None and around.owner is not owner:
        search.entry.search = around.entry.id
        if search.entry.is_search:
            around.log()  # It may be choosing among searches.
    completed = False
    try:
        with scope.inner(search, scope.within, id(base)):
            yield
        completed = True
    finally:
        unexplained = search.entry.is_search and not search.logged
        problem = _log_without_fits(search, scope) if unexplained else None
        search.finish(completed)
        search.entry.problem = problem or search.entry.problem


def _fitting_frame(scope: Scope, start: FrameType) -> Optional[Tuple[FrameType, Any]]:
    """The nearest object on the stack that is fitting, and its outermost such frame."""
    found = None
    for frame in frames.outward(start, scope.base_frame):
        code = frame.f_code
        if code.co_name not in _FITTING_METHODS or code.co_varnames[:1] != ("self",):
            continue
        owner = frame.f_locals.get("self")
        # scikit-learn's searches can miss their hook, through a method bound before the recording.
        if frames.in_sklearn(frame) and "cv" not in getattr(owner, "__dict__", ()):
            continue
        if code.co_name == "optimize" and scope.search:
            continue
        if found is None or owner is found[1]:
            found = frame, owner
    return found


def settle_ended(scope: Scope) -> None:
    """Finish the searches whose frames have returned, and let go of their data."""
    running = {id(each) for each in frames.outward(sys._getframe())}
    for ended in [known for known in scope.stack_searches if id(known.frame) not in running]:
        scope.stack_searches.remove(ended)
        ended.settle()


def notice_search(scope: Scope, caller: FrameType) -> Optional[OpenSearch]:
    """A search that splits its data must appear in the log, even if none of its fits does."""
    search = search_behind(scope, caller)
    if search is not None and search.entry.is_search:
        search.log(classify=bool(scope.checked_cv and scope.checked_cv[2]))
    return search


def search_behind(scope: Scope, start: FrameType) -> Optional[OpenSearch]:
    found = _fitting_frame(scope, start)
    if found is None or _is_same_search(scope, found[1]):
        return scope.search
    frame, owner = found
    for known in scope.stack_searches:
        if known.frame is frame:
            return known
    settle_ended(scope)
    code, values = frame.f_code, frame.f_locals
    arguments = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    names = {name: values.get(name) for name in arguments}
    search = OpenSearch.start(scope, owner, names, frame.f_back or frame)
    search.frame = frame
    scope.stack_searches.append(search)
    return search
