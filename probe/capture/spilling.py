"""Keeps row numbers in a temporary file once they take too much memory.

Each shuffled split takes four bytes a row, and a program can make thousands. The system itself
deletes the file when it is closed, so not even a killed process leaves one behind.
"""

import os
import sys
import tempfile
import threading
import weakref
from typing import Callable, Optional

import numpy as np

from .log import Array, Rows

# Enough for five folds of a million rows, so most programs never get a file.
BYTES_IN_MEMORY = 24 << 20


class _File:
    """A file with no name, that threads add to and that forked children can read."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close).atexit = False  # An exit handler writes the log.
        self._status = os.fstat(self._file.fileno())
        self._process = os.getpid()
        self._lock = threading.Lock()
        self._end = 0

    def _descriptor(self) -> int:
        """A program can close every descriptor, and then get this number for a file of its own."""
        if not os.path.samestat(os.fstat(self._file.fileno()), self._status):
            raise OSError("the program closed the temporary file that held row numbers")
        return self._file.fileno()

    def append(self, array: Array) -> int:
        """Where the array now starts."""
        if os.getpid() != self._process:
            raise OSError("a forked child would overwrite what its parent adds")
        with self._lock:
            descriptor, start = self._descriptor(), self._end
            os.lseek(descriptor, start, os.SEEK_SET)
            if os.write(descriptor, array.data) < array.nbytes:
                raise OSError("the disk is full")
            self._end += array.nbytes
        return start

    def read(self, start: int, size: int) -> bytes:
        if sys.platform != "win32":  # This leaves the position alone, which forked processes share.
            return os.pread(self._descriptor(), size, start)
        with self._lock:
            os.lseek(self._descriptor(), start, os.SEEK_SET)
            return os.read(self._descriptor(), size)


class _SpilledRows(Rows):
    __slots__ = ("_file", "_latest", "_start", "_type")

    def __init__(self, array: Array, file: _File) -> None:
        self._file, self._start = file, file.append(array)
        self._type, self.length, self.stretches = array.dtype, len(array), False
        self._latest: Callable[[], Optional[Array]] = lambda: None

    @property
    def stored(self) -> Array:
        """The same array for as long as anyone holds it."""
        array = self._latest()
        if array is None:
            content = self._file.read(self._start, self.length * self._type.itemsize)
            array = np.frombuffer(content, self._type, self.length)
            self._latest = weakref.ref(array)
        return array


class Spill:
    """The row numbers of one recording: the first in memory, and the rest on disk."""

    def __init__(self) -> None:
        self._room = BYTES_IN_MEMORY
        self._file: Optional[_File] = None

    def keep(self, array: Array) -> Rows:
        """`array` must be contiguous, and is not copied."""
        if array.nbytes <= self._room:
            self._room -= array.nbytes
            return Rows(array)
        try:
            self._file = self._file or _File()
            return _SpilledRows(array, self._file)
        except OSError:
            return Rows(array)  # It is better to take memory than to lose evidence.
