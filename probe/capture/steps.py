"""Calls of estimators that are under way, and the lives that their fits start.

A call that the user's code makes is read in full. A call that one of the plain libraries makes
inside its own `fit` is *light*: its data is read only if something inside it turns out to matter.
That keeps a forest of a thousand trees as cheap as one.
"""

import weakref
from types import FrameType
from typing import Any, Dict, Optional, Tuple, TypeVar

from .constructors import parameter_names
from .content.containers import count_rows
from .declared.watching import look_for_columns
from .following.known import Known, Source
from .following.labels import Labels
from .following.tracker import Tracker
from .frames import is_ours, is_plain_library, module_of
from .learning import has_base
from .log import Role, Rows, Step, Table
from .measuring.keeping import keeper_of
from .scope import Context, Scope
from .settings import model_fields


class Lives:
    """The step that last fitted each estimator. It keeps no estimator alive."""

    def __init__(self) -> None:
        self._by_id: Dict[int, Tuple[Any, Any]] = {}

    def start(self, owner: Any, life: Any) -> None:
        by_id, key = self._by_id, id(owner)
        try:
            by_id[key] = (weakref.ref(owner, lambda _: by_id.pop(key, None)), life)
        except TypeError:
            return

    def recall(self, other: "Lives") -> None:
        """Know the estimators that were fitted in another recording."""
        for reference, life in list(other._by_id.values()):
            owner = reference()
            if owner is not None:
                self.start(owner, life)

    def end(self, owner: Any) -> None:
        self._by_id.pop(id(owner), None)

    def of(self, owner: Any) -> Any:
        entry = self._by_id.get(id(owner))
        if entry is not None and not isinstance(entry[1], Step):  # A function that describes it.
            entry = self._by_id[id(owner)] = entry[0], entry[1](owner)
        return entry and entry[1]


Opened = TypeVar("Opened", bound="OpenStep")


def role_of(cls: type) -> Role:
    if has_base(cls, "BaseSearchCV"):
        return "search"
    if hasattr(cls, "fit_resample") and not has_base(cls, "Pipeline"):
        return "sampler"
    if hasattr(cls, "predict") or (hasattr(cls, "score") and not hasattr(cls, "transform")):
        return "model"
    return "transformer" if hasattr(cls, "transform") else "other"


class OpenStep(Context):
    """One call of an estimator's method, from its start to its end."""

    entry: Optional[Step] = None
    fitting = False
    light = False
    by_library = False  # The method's own code is a plain library's.
    same_rows = False  # It is known to have got the rows of the step around it, row for row.
    compares = False  # It has scored candidates, so a fit that follows is its refit.
    outer: Context
    data: Any = None
    labels = Labels()
    known: Optional[Known] = None
    splitters: Tuple[Any, ...] = ()
    direct_batch: Any = None
    last_output = 0  # The id of what its latest transformer returned, in the same rows.
    resampled: Optional[str] = None  # A tag of what the samplers inside it returned.

    def rows(self, tracker: Tracker) -> Optional[Known]:
        """Reads the data of a light step, and of those around it, once something depends on it."""
        if self.known is None and self.data is not None:
            outer = self.outer
            base = outer.rows(tracker) if isinstance(outer, OpenStep) else None
            if base is None or not self.same_rows:
                self.known = tracker.follow(self.data, None)
            elif isinstance(outer, OpenStep) and self.data is outer.data:
                self.known = base
            else:
                self.known = tracker.rewritten(self.data, base, None)
        return self.known

    def step_id(self, scope: Scope) -> Optional[str]:
        if not self.fitting or self.owner is self.outer.owner:
            return self.outer.step_id(scope)
        if self.entry is None:
            self.entry = self.new_entry(scope, self.outer_fields(scope))
        scope.add(self.entry)
        return self.entry.id

    def outer_fields(self, scope: Scope) -> Dict[str, Any]:
        outer = self.outer
        # Pipelines around it are skipped. An estimator with a `cv` may be a search, and stays.
        while isinstance(outer, OpenStep) and outer.is_mere_container:
            outer = outer.outer
        names = ("within", "trial", "concurrent", "location", "place")
        return {"parent": outer.step_id(scope), **{name: getattr(outer, name) for name in names}}

    @property
    def is_mere_container(self) -> bool:
        return self.light and self.entry is None and "cv" not in parameter_names(type(self.owner))

    def new_entry(self, scope: Scope, whereabouts: Dict[str, Any]) -> Step:
        cls = type(self.owner)
        has_cv = "cv" in parameter_names(cls)
        fields = {**model_fields(self.owner), **whereabouts}
        return Step(name=cls.__name__, role=role_of(cls), has_cv=has_cv, **fields)

    def table_for_parts(self) -> Optional[Table]:
        """The rows of this step, for the inner estimators that were fitted on the same ones."""
        if self.known is not None:
            return (self.entry and self.entry.table) or self.known.table
        outer = self.outer
        return outer.table_for_parts() if self.same_rows and isinstance(outer, OpenStep) else None

    def splitter_serial(self, cv: Any) -> int:
        """Tells a search that passes another splitter from one that calls the same one again."""
        if not any(cv is known for known in self.splitters):
            self.splitters = (*self.splitters, cv)
        return next(place for place, known in enumerate(self.splitters) if cv is known)

    def release(self) -> None:
        """A thread that was started here may hold this context long after the call."""
        if self.direct_batch is not None:
            self.direct_batch.release()
        self.owner = self.data = self.known = self.direct_batch = None
        self.labels, self.splitters = Labels(), ()


class Fold(OpenStep):
    """One fit of one of scikit-learn's own loops. Its rows are known from the indices."""

    light = by_library = True
    base: Optional[Known] = None  # None in a worker, which only gets the rows cut out.
    train: Optional[Rows] = None
    model: Any = None
    failure: Optional[str] = None
    classes = ""
    stand_in: Optional[Table] = None  # In a worker: the table that the parent links to the fold.

    def rows(self, tracker: Tracker) -> Optional[Known]:
        if self.known is None and self.data is not None:
            base, train = self.base, self.train
            if base is None:
                self.stand_in = Table(rows=count_rows(self.data) or 0)
                base, train = Known(self.stand_in, None, Source(self.stand_in.rows)), None
            self.known = tracker.cut(self.data, base, train)
        return self.known

    def step_id(self, scope: Scope) -> Optional[str]:
        return None

    @property
    def is_mere_container(self) -> bool:
        return False

    def table_for_parts(self) -> Optional[Table]:
        if self.base is None or self.train is None:
            return None
        return Table(rows=len(self.train), origins=((self.base.table, self.train),))

    def release(self) -> None:
        super().release()
        self.model = self.base = None


class Relay(OpenStep):
    """In a worker, stands for the step of a plain library that sent the job."""

    light = by_library = fitting = True

    def step_id(self, scope: Scope) -> Optional[str]:
        return self.parent

    @property
    def is_mere_container(self) -> bool:
        return False


def opened(kind: "type[Opened]", scope: Scope, frame: FrameType, **fields: Any) -> Opened:
    """Make a new step the thread's context. The caller restores `outer` when the call ends."""
    outer = scope.context
    step = scope.context = kind(
        outer=outer,
        within=outer.within,
        trial=outer.trial,
        place=outer.place,
        location=outer.location,
        concurrent=outer.concurrent,
        base_frame=id(frame),
    )
    step.__dict__.update(fields)
    return step


def is_internal(context: Context, caller: FrameType) -> bool:
    """Whether a plain library makes this call as part of a step of its own."""
    if not isinstance(context, OpenStep) or not context.by_library:
        return False
    return is_plain_library(module_of(caller)) or is_ours(caller)


def follow(scope: Scope, data: Any, frame: Optional[FrameType]) -> Optional[Known]:
    """The rows of `data`, which may have been cut from those of the step around the call."""
    tracker: Tracker = scope.shared[Tracker]
    if isinstance(scope.context, OpenStep):
        scope.context.rows(tracker)
    look_for_columns(scope, data, frame)
    known, keeper = tracker.follow(data, frame), keeper_of(scope)
    if keeper:
        keeper.note_data(known, data)
    return known
