"""Small pieces of English."""

from collections.abc import Sequence, Sized
from itertools import islice
from typing import Any

from probe.capture.log import Activity, Params


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def a_few(items: Any, most: int = 5) -> str:
    shown = ", ".join(str(item) for item in islice(items, most))
    return f"{shown}, ..." if isinstance(items, Sized) and len(items) > most else shown


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def params_text(params: Params) -> str:
    return a_few([f"{k}={v:.4g}" if type(v) is float else f"{k}={v}" for k, v in params.items()], 4)


def at(activity: Activity) -> str:
    return f" at {activity.location}" if activity.location else ""
