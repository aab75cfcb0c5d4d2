"""The plain data that a capture yields. docs/recording-format.md describes every field."""

import itertools
import os
import time
import zlib
from typing import TYPE_CHECKING, Any, Dict, List, NamedTuple, Optional, Tuple, Union

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    # NumPy must not load yet: a script may first set variables that NumPy reads on import.
    class Array:
        """Marks the fields that hold a one-dimensional integer array."""


Scalar = Union[None, bool, int, float, str]
Params = Dict[str, Scalar]
FitPosition = Tuple[str, int]  # A call's id, and a place in its list of fits.

_PROCESS = os.urandom(4).hex()
_serial = itertools.count()


def new_id() -> str:
    """Unique across worker processes, forked ones included."""
    return f"{_PROCESS}-{os.getpid():x}-{next(_serial):x}"


class Entry:
    """A record whose fields and defaults are its class attributes."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)


class Table(Entry):
    """What is kept of a data set: which rows are alike, never what they hold."""

    rows: int = 0
    columns: Optional[int] = None
    row_ids: Optional[Array] = None
    digest: Optional[str] = None
    unordered_digest: Optional[str] = None
    landmarks: Optional[List[int]] = None
    targets: Optional[Array] = None
    class_names: Optional[List[str]] = None
    groups: Optional[Array] = None
    times: Optional[Array] = None
    telling_copies: bool = False


class Splitter(Entry):
    text: str = ""
    reason: str = ""
    seed: str = "unknown"
    subsampled: bool = False
    listed: bool = False


class FitEntry(NamedTuple):
    candidate: int
    fold: int
    step: int
    train: Array
    test: Array
    score: Optional[float]
    failed: bool
    path_length: int


class Activity(Entry):
    """What searches and calls share: a name, and a place in the program."""

    id: str = ""
    name: str = ""
    started: float = 0.0
    location: Optional[str] = None
    search: Optional[str] = None
    within: Optional[FitPosition] = None
    test: int = 0
    table: Optional[Table] = None
    problem: Optional[str] = "it did not finish"

    def __init__(self, **fields: Any) -> None:
        # pytest names the running test here. What two tests do is not one workflow.
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        known = {"id": new_id(), "started": time.time(), "test": zlib.crc32(os.fsencode(test))}
        super().__init__(**{**known, **fields})


class Search(Activity):
    """One call of a method, such as `fit`, that may cross-validate many candidates."""

    is_search: bool = False
    reported_candidates: int = 0
    refit: Optional[bool] = None
    splits_by_hand: bool = False
    started_processes: bool = False


class Call(Activity):
    """One batch of fits, such as one `evaluate_candidates` or one `cross_val_score`."""

    kind: str = "validation"
    model_name: str = ""
    model: Params
    splitter: Splitter
    splitter_serial: int = 0
    trial: Optional[int] = None
    expected: Optional[int] = None
    metric: Optional[str] = None
    params: Dict[str, Params]
    fits: List[Optional[FitEntry]]


class Log(Entry):
    environment: Dict[str, str]
    preview: bool = False
    crash: Optional[str] = None
    declared: List[Table]
    holdout: Optional[Table] = None
    searches: List[Search]
    calls: List[Call]
    unseen: List[str]

    def __init__(self, **fields: Any) -> None:
        super().__init__(environment={}, declared=[], searches=[], calls=[], unseen=[])
        self.__dict__.update(fields)
