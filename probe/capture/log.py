"""The plain data that a capture yields. docs/recording-format.md describes every field.

Nothing here holds a value of the user's data, or a digest of a single row.
"""

import itertools
import os
import sys
import time
import zlib
from typing import TYPE_CHECKING, Any, Dict, List, NamedTuple, Optional, Tuple, Union

if TYPE_CHECKING:
    from typing import Literal

    from numpy.typing import NDArray

    Array = NDArray[Any]
    # The fields that hold these words explain them. mypy refuses a comparison with any other word.
    Role = Literal["search", "model", "transformer", "sampler", "statistic", "choice", "other"]
    Learns = Literal["nothing", "features", "labels", "resamples"]
    CallKind = Literal["validation", "search", "curve", "foreign", "holdout", "splitting"]
else:
    Role = Learns = CallKind = str  # Python 3.6 has no `Literal`.

    # NumPy must not load yet: a script may first set variables that NumPy reads on import.
    class Array:
        """Marks the fields that hold a one-dimensional integer array."""


Scalar = Union[None, bool, int, float, str]
Params = Dict[str, Scalar]
FitPosition = Tuple[str, int]  # A call's id, and a place in its list of fits.

_PROCESS = os.urandom(4).hex()
_serial = itertools.count()
_last_moment = 0.0


def new_id() -> str:
    """Unique across worker processes, forked ones included."""
    return f"{_PROCESS}-{os.getpid():x}-{next(_serial):x}"


def _now() -> float:
    """Never the same twice, although some clocks tick only every few milliseconds."""
    global _last_moment
    _last_moment = max(time.time(), _last_moment + 1e-6)
    return _last_moment


def running_test() -> Dict[str, Any]:
    """The fields of an `Activity` that say which of pytest's tests is running, if any is."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    # The name leaves out the path and the parameters, since those can be data.
    name = test.partition("::")[2].partition("[")[0]
    if "_pytest" not in sys.modules:  # This is a program that a test started.
        name = ""
    return {"test": zlib.crc32(os.fsencode(test)), "test_name": name}


class Rows:
    """An unchanging sequence of row numbers.

    Where they come in a few ascending stretches, only the ends of those are stored. Otherwise
    leave-one-out would take memory in the square of the number of rows.
    """

    __slots__ = ("_stored", "length", "stretches")

    def __init__(self, stored: Array, stretches: bool = False) -> None:
        stored.flags.writeable = False
        self._stored = stored
        self.stretches = stretches
        self.length = int(stored[1::2].sum() - stored[::2].sum()) if stretches else len(stored)

    def __len__(self) -> int:
        return self.length

    def __reduce__(self) -> Tuple[Any, ...]:
        return Rows, (self.stored, self.stretches)

    @property
    def stored(self) -> Array:
        """The row numbers, or with `stretches`: start, stop, start, stop and so on."""
        return self._stored

    @property
    def array(self) -> Array:
        if not self.stretches:
            return self.stored
        import numpy as np

        ends = self.stored.reshape(-1, 2).tolist()
        array: Array = np.concatenate([np.arange(*pair, dtype=np.int32) for pair in ends])
        array.flags.writeable = False
        return array


def extremes(numbers: Array) -> Tuple[int, int]:
    """The lowest and the highest. On short arrays this is far quicker than `min` and `max`."""
    return numbers.item(numbers.argmin()), numbers.item(numbers.argmax())


class Entry:
    """A record whose fields and defaults are its class attributes."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)


class MaybeRows:
    """A field that gives an array, and may hold it as `Rows`, which can wait on disk."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, entry: Optional[Entry], owner: type) -> Optional[Array]:
        held = None if entry is None else vars(entry).get(self._name)
        return held.array if isinstance(held, Rows) else held

    def __set__(self, entry: Entry, value: Union[Array, Rows, None]) -> None:
        vars(entry)[self._name] = value


class Table(Entry):
    """A data set that some call received: where its rows came from, never what they hold."""

    rows: int = 0
    columns: Optional[int] = None
    # Row i is row `positions[i]` of the earlier table, unless that is -1. None means row for row.
    # A row that no origin accounts for is new.
    origins: Tuple[Tuple["Table", Optional[Rows]], ...] = ()
    unsure: Optional[Rows] = None  # Rows that could as well be their twins in the origin.
    invented: bool = False  # Its new rows were made up by a sampler.
    readable: bool = True
    lost: str = ""  # Why its new rows could not be traced to earlier data.
    location: Optional[str] = None
    features: str = ""  # Equal where the columns were made in the same way.
    edition: str = ""  # Stays the same until the program itself changes or adds a column.
    made_by: Tuple[str, ...] = ()  # The steps upstream of its values, earliest first.
    target: Optional[str] = None  # "source/number": in one source, other numbers are other targets.
    target_tag: Optional[str] = None  # Equal for the same target values in any order.
    target_order_tag: Optional[str] = None  # Equal for the same ones in the same order.
    # Two targets of many values share most of these if they share most values, as windows do.
    target_marks: Tuple[str, ...] = ()
    values_tag: Optional[str] = None  # Equal where the first rows hold the same values.
    targets: MaybeRows = MaybeRows()  # Every fold of a loop by hand has its own.
    class_names: Optional[List[str]] = None
    sorted_by_target: bool = False  # Said only of a numeric target, since that has no `targets`.
    groups: Optional[Array] = None
    times: Optional[Array] = None
    time_source: str = "declared"  # Or "index", or "column" for a guess.
    time_column: str = ""
    copies: Optional[Array] = None  # Equal rows have equal numbers. None if chance explains them.
    digest: Optional[str] = None
    unordered_digest: Optional[str] = None

    def with_same_rows(self, **fields: Any) -> "Table":
        """A copy that names this table as its origin, row for row, and so has no new rows."""
        same_rows = {"origins": ((self, None),), "unsure": None, "invented": False}
        return Table(**{**vars(self), **same_rows, **fields})


class Splitter(Entry):
    text: str = ""
    reason: str = ""
    seed: str = "unknown"
    subsampled: bool = False
    family: str = ""  # Equal for splitters that differ at most in their seed.


class FitEntry(NamedTuple):
    candidate: int
    fold: int
    step: int
    train: Rows
    test: Rows
    score: Optional[float] = None
    failure: Optional[str] = None  # The type of the exception, or "nan" if only the score is.
    path_length: int = 1
    resampled: Optional[str] = None  # Equal where samplers gave the model the same rows.
    ranking_score: Optional[float] = None  # By its call's `ranking_metric`.


class Activity(Entry):
    """Something that happened at a place in the program."""

    id: str = ""
    name: str = ""
    started: float = 0.0
    location: Optional[str] = None
    place: str = ""  # Equal for calls that the program reached through the same lines.
    parent: Optional[str] = None  # The step around it.
    within: Optional[FitPosition] = None  # The fold around it.
    trial: Optional[int] = None
    test: int = 0  # Equal within one test of pytest's. What two tests do is not one workflow.
    test_name: str = ""
    concurrent: bool = False  # It ran in a thread or a worker, so its order means nothing.
    table: Optional[Table] = None
    problem: Optional[str] = "it did not finish"
    model_name: str = ""
    model_kind: str = ""  # Its class, or that of a pipeline's last step.
    model: Optional[Params] = None
    model_key: str = ""  # Equal for the same class with the same settings.
    classifies: bool = False
    failure: Optional[str] = None  # As for a fit.

    def __init__(self, **fields: Any) -> None:
        super().__init__(**{"id": new_id(), "started": _now(), **running_test(), **fields})


class Step(Activity):
    """One call that learns from rows, such as `fit`, or one optuna study."""

    # "search": it must be reported even if no fit was seen. "model": it can predict or score.
    # "statistic" and "choice": the program itself computed a number, or picked columns by scores.
    role: Role = "other"
    as_code: str = ""  # The call that makes a transformer or sampler like it. It is never saved.
    is_reused: bool = False  # Its predictions became features of another model.
    groups: Optional[Array] = None  # For a statistic of each group: the group of each of its rows.
    has_cv: bool = False
    learns: Learns = "nothing"  # What its output depends on.
    is_examined: bool = False  # `learns` has been worked out, which happens on first use.
    continues: Optional[str] = None  # The earlier `partial_fit` of the same life.
    supervised: bool = False
    predicted: Optional[Table] = None  # The first data that it predicted, scored or not.
    watched: Tuple[Table, ...] = ()  # Its `eval_set`.
    stopped_early: bool = False
    resampled: Optional[str] = None  # As for a fit.
    closed_form: bool = False  # It cross-validates by a formula, with no fits.
    reported_candidates: int = 0
    completed_trials: Optional[List[int]] = None  # Only a study has them.
    # Format 1 has no steps to work these out from: the calls that are its candidates, and refit.
    settled: Optional[List[str]] = None
    refit: Optional[bool] = None


Search = Step  # Pickles from before format 2 name this class. `storage.format1` converts them.


class Call(Activity):
    """Splits of one table: a batch of fits such as one `cross_val_score`, or a `split()`."""

    # With fits: "validation", "search", "curve", or "foreign" for another library's order.
    # Without: "holdout" for a `train_test_split`, and "splitting" for a splitter's `split`.
    kind: CallKind = "validation"
    splitter: Splitter
    splitter_serial: int = 0
    expected: Optional[int] = None
    metric: Optional[str] = None
    ranking_metric: Optional[str] = None  # What a search picks its winner by, if not `metric`.
    scored: bool = True  # Not so for `cross_val_predict`, until a metric gets its result.
    pooled_score: Optional[float] = None
    by_library: bool = False  # One of scikit-learn's own estimators asked for these splits.
    params: List[Params]
    candidate_keys: List[str]
    fits: List[Optional[FitEntry]]


COMPARISON = "comparison"  # The `metric` of a prediction that was compared with `==` or `!=`.


class Scoring(Activity):
    """One fitted model scored on `table`, outside scikit-learn's own loops."""

    fitted: str = ""  # The step that trained it.
    score: Optional[float] = None
    metric: Optional[str] = None
    pooled: bool = False  # The score is of several models' predictions together.
    function: str = ""  # The function of scikit-learn's whose loop this is part of, if any.


class Gap(Activity):
    """A place where fits may have gone unrecorded. Its `name` says what happened there."""

    # "processes", "fault" for the probe's own trouble, "model" for a scored model whose fit was
    # not seen, or "metric" for one whose input is no known prediction.
    kind: str = "fault"


class Column(Entry):
    """A column of the program's data that the user named. Its numbers are in `Log.declared`."""

    field: str = "groups"  # Or "times".
    name: str = ""
    # Why it is of no use, or nothing once it has been read. None until a frame with it is seen.
    problem: Optional[str] = None
    similar: str = ""  # The name of another column, which the user may have meant.


class Replay(Entry):
    """A score that `--measure` worked out again, with its leaking steps fitted on training rows."""

    activity: str = ""  # The first of the calls or scorings that the score comes from.
    steps: Tuple[str, ...] = ()
    reported: Optional[float] = None
    without_leak: Optional[float] = None
    problem: str = ""  # Why there are no scores.


class Log(Entry):
    environment: Dict[str, str]
    preview: bool = False
    crash: Optional[str] = None
    declared: List[Table]
    columns: Tuple[Column, ...] = ()
    holdout: Optional[Table] = None
    measures: bool = False  # `--measure` was given.
    replays: Tuple[Replay, ...] = ()
    steps: List[Step]
    calls: List[Call]
    scorings: List[Scoring]
    gaps: List[Gap]
    # For each location, the path of its file, which is never saved, and a stamp of that file.
    files: Dict[str, str] = {}  # noqa: RUF012
    file_stamps: Dict[str, str] = {}  # noqa: RUF012
    # For each location that has a `probe: ignore` comment, the codes in it.
    ignore_comments: Dict[str, List[str]] = {}  # noqa: RUF012

    def __init__(self, **fields: Any) -> None:
        super().__init__(environment={}, declared=[], steps=[], calls=[], scorings=[], gaps=[])
        self.files, self.file_stamps, self.ignore_comments = {}, {}, {}
        self.__dict__.update(fields)

    def activities(self) -> List[Activity]:
        return [*self.steps, *self.calls, *self.scorings, *self.gaps]
