"""Tells whether an object is one that was seen before, without keeping it alive.

An `id` cannot do that, since the next array often gets the id of the one that was just freed.
"""

import contextlib
import sys
import weakref
from typing import Any, Callable, Iterator, List, Optional

import numpy as np

from ..content.sketches import Sketch

_SEQUENCES = (list, tuple, range)


def _inside(item: Any, depth: int = 3) -> Iterator[Any]:
    """The item and what it holds, such as the image in a pair of an image and its label."""
    yield item
    if depth and type(item) in (list, tuple, dict):
        for member in item.values() if type(item) is dict else item:
            yield from _inside(member, depth - 1)


def goes_by_content(data: Any) -> bool:
    """A list cannot have a weak reference, and NumPy refuses to resize an array that has one."""
    return type(data) in _SEQUENCES or isinstance(data, np.ndarray)


class Identity:
    """The objects that one remembered table stands for. Their content may have changed since."""

    def __init__(self, data: Any = None, sketch: Optional[Sketch] = None) -> None:
        self.by_content = False  # Any array or list with the same content counts.
        self.held: Any = None  # A list of plain values, whose rows are too alike for that.
        self._references: List[Callable[[], Any]] = []
        self._item_ids: Optional[int] = None
        if sketch is not None and goes_by_content(data) and sketch.tells_rows_apart:
            self.by_content = True
        elif type(data) not in _SEQUENCES:
            self.add(data)
        elif sketch is not None:
            self.held = data
        elif 2 * len(set(map(id, data))) > len(data):
            # An unread list is known by its items. Their ids hold for as long as the first lives.
            self._item_ids = hash(tuple(map(id, data)))
            any(map(self.add, _inside(data[0])))

    def add(self, data: Any) -> bool:
        """False if the object cannot be watched."""
        with contextlib.suppress(TypeError):
            self._references.append(weakref.ref(data))
            return True
        return False

    def is_object(self, data: Any) -> bool:
        if self._item_ids is not None:
            is_list = type(data) in _SEQUENCES and bool(self._references) and not self.is_gone
            return is_list and self._item_ids == hash(tuple(map(id, data)))
        found = data is self.held or any(each() is data for each in self._references)
        return found and data is not None

    @property
    def is_gone(self) -> bool:
        """Whether the program is known to have let go of it."""
        references = self._references
        return bool(references) and all(each() is None for each in references)

    def release_if_unused(self) -> None:
        if sys.getrefcount(self.held) <= 2:  # Our own reference, and the argument of this call.
            self.held, self._references = None, [lambda: None]
