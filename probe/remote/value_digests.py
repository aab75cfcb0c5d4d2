"""Reduces the values that scikit-learn passes around to digests that two releases can compare.

Every digest is keyed with a secret that lasts for one command, so none can be turned back into a
value by trying candidates.
"""

import hashlib
import math
import sys
from typing import Any, Dict

import numpy as np

NUMBERS, SETTING = "n", "s"  # A digest starts with one: arrays and floats, or any other constant.
UNREAD = "?"  # In place of a digest, for a part that lay too deep.
CONSTANTS = (type(None), bool, int, float, str)

# Numbers count as equal to about seven digits. Rounding differences between builds of NumPy are
# smaller, and a change of one element in ten thousand is larger.
_STEP = 1e-7
_NEAR_ZERO = 1e-6
# These limits keep a traced run to a few times the length of a plain one.
_MOST_ELEMENTS, _MOST_ITEMS, _DEEPEST = 200_000, 12, 4
_WEIGHTS, _OTHER_WEIGHTS = 1 + np.random.RandomState(0).rand(2, _MOST_ELEMENTS)


def _keyed(text: str, key: bytes) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), key=key, digest_size=5).hexdigest()


def constant_digest(value: object, key: bytes) -> str:
    return SETTING + _keyed(repr(value), key)


def same(first: str, second: str) -> bool:
    """Whether two digests stand for equal values."""
    return any(ours == theirs for ours, theirs in zip(first.split(":"), second.split(":")))


def _weighted_sum(numbers: Any, weights: Any) -> float:
    # Not `dot`, whose pool of threads costs many times more than the sum itself.
    return float(np.einsum("i,i", numbers, weights[: len(numbers)]))


def _numbers_digest(array: Any, key: bytes) -> str:
    """The same for any dtype and shape, and for numbers that differ only by rounding."""
    stride = -(-array.size // _MOST_ELEMENTS) or 1
    flat = np.asarray(array.ravel() if stride == 1 else array.flat[::stride], dtype=float)
    size = _weighted_sum(np.abs(flat), _WEIGHTS)
    if not math.isfinite(size):
        with np.errstate(all="ignore"):
            flat = np.where(np.isnan(flat), 0.123, np.clip(flat, -1e30, 1e30))
        size = _weighted_sum(np.abs(flat), _WEIGHTS)
    size += _NEAR_ZERO
    position = (math.log(size) + _weighted_sum(flat, _OTHER_WEIGHTS) / size / 2) / _STEP
    # Two close numbers can fall on either side of one grid's line, but not of both grids' lines.
    cells = (f"{array.size} {math.floor(position + shift)}" for shift in (0, 0.5))
    return ":".join(NUMBERS + _keyed(cell, key) for cell in cells)


def _is_timing(name: str) -> bool:
    return "time" in name.split("_") or "times" in name.split("_")


class Digests(Dict[str, str]):
    """Digests by their place in a value, as in `X` or `return.0`."""

    def __init__(self, key: bytes, *, settings: bool, timings: Any = ()) -> None:
        """`settings` includes estimators' parameters. `timings` are the ids of floats to skip."""
        self._key, self._settings, self._timings = key, settings, timings

    def add(self, place: str, value: Any, depth: int = 0) -> None:
        if isinstance(value, (float, np.floating)):
            if id(value) not in self._timings:
                self[place] = _numbers_digest(np.asarray(value), self._key)
        elif isinstance(value, np.generic):
            self[place] = constant_digest(value.item(), self._key)
        elif isinstance(value, CONSTANTS):
            self[place] = constant_digest(value, self._key)
        elif isinstance(value, np.ndarray):
            self._add_array(place, np.asarray(value))
            if value.dtype.kind == "O" and place not in self:  # It holds arrays or models.
                self.add(place, value.flat[:_MOST_ITEMS].tolist(), depth)
        elif depth < _DEEPEST:
            self._add_parts(place, value, depth + 1)
        else:
            self[place] = UNREAD

    def _add_array(self, place: str, array: Any) -> None:
        if array.dtype.kind in "biuf":
            self[place] = _numbers_digest(array, self._key)
        elif array.dtype.kind in "OUS":
            items = array.flat[:1000].tolist()
            if all(isinstance(item, CONSTANTS) for item in items):
                self[place] = NUMBERS + _keyed(repr(items), self._key)

    def _add_parts(self, place: str, value: Any, depth: int) -> None:
        """Only types that are known to hold their data, so that nothing lazy is ever read."""
        module = str(type(value).__module__)
        if type(value) in (list, tuple) or (isinstance(value, tuple) and module != "builtins"):
            if len(value) > _MOST_ITEMS and all(isinstance(v, (int, float)) for v in value):
                self._add_array(place, np.array(value))
            else:
                for index, item in enumerate(value[:_MOST_ITEMS]):
                    self.add(f"{place}.{index}", item, depth)
        elif isinstance(value, dict):
            self[place] = SETTING  # So that an entry which only one side has shows as that.
            self._add_named(place, dict.items(value), depth)
        elif isinstance(value, np.random.RandomState):
            state: Any = value.get_state()
            self._add_array(place, np.append(state[1][:4], [state[2]]))
        elif module.startswith("scipy.sparse") and sys.modules["scipy.sparse"].issparse(value):
            self._add_array(place, value.dot(np.resize(_WEIGHTS, value.shape[-1])))
        elif type(value).__name__ in ("DataFrame", "Series") and module.startswith("pandas"):
            self._add_array(place, np.asarray(value.iloc[:10_000]))
        elif module.startswith("sklearn."):
            self._add_attributes(place, value, depth)

    def _add_attributes(self, place: str, value: Any, depth: int) -> None:
        if type(value).__name__ == "Tree":  # It is compiled, and has no `__dict__`.
            self._add_named(place, [("threshold", value.threshold), ("value", value.value)], depth)
        attributes = [
            (name, item)
            for name, item in getattr(value, "__dict__", {}).items()
            if self._settings or "_" in (name[0], name[-1]) or not isinstance(item, CONSTANTS)
        ]
        self._add_named(place, attributes, depth)

    def _add_named(self, place: str, items: Any, depth: int) -> None:
        for _, (name, item) in zip(range(5 * _MOST_ITEMS), items):
            if isinstance(name, str) and not _is_timing(name):
                # A dictionary's keys can be the user's words, such as those of a vocabulary.
                self.add(f"{place}.{_keyed(name, self._key)[:6]}", item, depth)

    @staticmethod
    def timings_among(variables: Dict[str, Any]) -> Any:
        """Old releases return their timings in lists, where only a variable's name marks them."""
        return {id(value) for name, value in variables.items() if _is_timing(name)}
