"""Packs a long array into as few bits as its range needs.

Shuffled row numbers hardly compress. This makes them smaller than deflate does, in a twentieth of
the time. docs/recording-format.md describes the layout.
"""

from typing import Callable, List, NamedTuple, Optional, Tuple

from ..capture.log import Array, extremes

# A shorter array is deflated in less time than the NumPy calls here take.
SHORTEST_PACKED = 512
MOST_BITS = 31  # So that no step leaves the range of a 32-bit integer.
# If even these first differences need as many bits as the values, the rest are not worked out.
_HEAD = 64


class Packing(NamedTuple):
    length: int
    bits: int
    lowest: int  # Taken off each number before it is packed.
    first: Optional[int]  # If given, the numbers are the differences that follow this value.

    @property
    def numbers(self) -> int:
        return self.length - (self.first is not None)

    @property
    def low_bytes(self) -> int:
        """How many whole bytes each number has. Its higher bits are stored one plane at a time."""
        return min(self.bits // 8, 2)

    @property
    def size(self) -> int:
        planes = self.bits - 8 * self.low_bytes
        return self.numbers * self.low_bytes + planes * ((self.numbers + 7) // 8)


def _range(numbers: Array) -> Tuple[int, int]:
    """The bits that the numbers need, and the lowest of them."""
    lowest, highest = extremes(numbers)
    return (highest - lowest).bit_length(), lowest


def pack(array: Array) -> Optional[Tuple[Packing, List[Array]]]:
    """The layout and the pieces to write. None if the array is short, or too wide to pack."""
    import numpy as np  # Not at the top: a program in an environment without it is saved too.

    if len(array) < SHORTEST_PACKED or array.dtype.itemsize != 4:
        return None
    numbers, packing = array, Packing(len(array), *_range(array), None)
    if packing.bits > MOST_BITS:
        return None
    if _range(np.diff(array[:_HEAD]))[0] < packing.bits:
        steps = np.diff(array)
        by_steps = Packing(len(array), *_range(steps), int(array[0]))
        if by_steps.bits < packing.bits:
            numbers, packing = steps, by_steps
    if packing.lowest:
        numbers = numbers - packing.lowest
    low = packing.low_bytes
    pieces = [numbers.astype(f"<u{low}")] if low else []
    if packing.bits > 8 * low:
        high = (numbers >> 8 * low).astype(_type_of_planes(packing))
        pieces += [np.packbits(high & (1 << bit) != 0) for bit in range(packing.bits - 8 * low)]
    return packing, pieces


def _type_of_planes(packing: Packing) -> str:
    return "u1" if packing.bits <= 24 else "u2"


def unpack(packing: Packing, read: Callable[[int], bytes]) -> Array:
    import numpy as np

    count, low = packing.numbers, packing.low_bytes
    array = np.zeros(packing.length, np.int32)
    numbers = array[packing.length - count :]
    if low:
        numbers[:] = np.frombuffer(read(count * low), f"<u{low}", count)
    if packing.bits > 8 * low:
        high = np.zeros(count, _type_of_planes(packing))
        for bit in range(packing.bits - 8 * low):
            plane = np.unpackbits(np.frombuffer(read((count + 7) // 8), np.uint8))[:count]
            high |= plane.astype(high.dtype, copy=False) * high.dtype.type(1 << bit)
        numbers |= high.astype(np.int32) << 8 * low
    numbers += np.int32(packing.lowest)
    if packing.first is not None:
        array[0] = packing.first
        np.add.accumulate(array, out=array)
    return array
