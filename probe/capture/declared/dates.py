"""Puts the values of a time column on one axis, also where a CSV file left them as text."""

import contextlib
import datetime
import numbers
from typing import Any, List, Optional

import numpy as np

from ..content.keys import Unreadable
from ..log import Array

_INSTANT = "datetime64[us]"
_DAY_FORMATS = [
    *(
        separator.join(order)
        for separator in "-/."
        for order in (
            ("%Y", "%m", "%d"),
            ("%Y", "%m"),
            ("%d", "%m", "%Y"),
            ("%m", "%d", "%Y"),
            ("%m", "%Y"),
            ("%d", "%m", "%y"),
            ("%m", "%d", "%y"),
            ("%y", "%m", "%d"),
        )
    ),
    *(
        layout.replace("MONTH", month)
        for month in ("%b", "%B")
        for layout in ("%d MONTH %Y", "MONTH %d, %Y", "%d-MONTH-%Y", "%d-MONTH-%y", "MONTH %Y")
    ),
]
_CLOCK_FORMATS = [
    "",
    *(
        separator + clock + zone
        for separator in " T"
        for clock in ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p")
        for zone in ("", "%z")
    ),
]


def _instants(moments: List[Any]) -> Array:
    """NumPy takes no time zones, so those become UTC first."""
    plain = [
        each.replace(tzinfo=None) - each.utcoffset() if getattr(each, "tzinfo", None) else each
        for each in moments
    ]
    return np.array(plain, dtype=_INSTANT)


def _read_as(day_format: str, texts: List[str]) -> Optional[Array]:
    """None unless every text has this format. The time of day may be written in several ways."""
    clocks, moments = list(_CLOCK_FORMATS), []
    for text in texts:
        for place, clock in enumerate(clocks):
            with contextlib.suppress(ValueError):
                moments.append(datetime.datetime.strptime(text, day_format + clock))
                clocks.insert(0, clocks.pop(place))  # The next text is probably like this one.
                break
        else:
            return None
    return _instants(moments)


def _from_text(texts: List[str]) -> Array:
    with contextlib.suppress(ValueError):
        return np.array([float(text) for text in texts])
    # The usual case, many times quicker than `strptime`. Python 3.6 lacks the function.
    with contextlib.suppress(ValueError, AttributeError):
        return _instants([datetime.datetime.fromisoformat(text) for text in texts])
    tried = (_read_as(day_format, texts) for day_format in _DAY_FORMATS)
    readings = [reading for reading in tried if reading is not None]
    if not readings:
        raise Unreadable("it holds text that is not dates of one format. Parse it in the program")
    if len({np.argsort(reading, kind="mergesort").tobytes() for reading in readings}) > 1:
        raise Unreadable(
            "its dates are text whose order depends on whether the day, the month or the year "
            "comes first. Parse it in the program"
        )
    return readings[0]


def on_time_axis(values: Array) -> Array:
    """Dates as `datetime64` and numbers as floats, with NaT or NaN for blank text."""
    if values.dtype.kind == "M":
        return values.astype(_INSTANT)
    if values.dtype.kind == "m":
        return np.asarray(values / np.timedelta64(1, "s"))
    items = [] if values.dtype.kind in "biuf" else values.tolist()
    if all(isinstance(item, numbers.Number) for item in items):
        return values.astype(np.float64)
    if all(isinstance(item, datetime.date) for item in items):
        return _instants(items)
    if not all(isinstance(item, str) for item in items):
        raise Unreadable("it holds something other than dates, numbers or dates as text")
    texts = [item.strip() for item in items]
    filled = _from_text([text for text in texts if text])
    axis = np.full(len(texts), "NaT" if filled.dtype.kind == "M" else np.nan, filled.dtype)
    axis[[bool(text) for text in texts]] = filled
    return axis
