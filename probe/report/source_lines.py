"""Reads the user's line of code at a location, when a report is shown.

Recordings hold no source, because a line can hold a password or data.
"""

import linecache
import os
import re
import tokenize

from probe.capture.log import Log
from probe.capture.places import stamp_of
from probe.errors import ProbeError
from probe.remote.cells import read_cells

_NOTEBOOK_CELL = re.compile(r"(.+\.ipynb) (?:In\[\d+\]|cell \d+)", re.IGNORECASE)
_LIVE_CELL = re.compile(r"In\[\d+\]")


def _read_lines(path: str, name: str) -> list[str]:
    try:
        if _NOTEBOOK_CELL.fullmatch(name):
            return {cell.name: cell.source for cell in read_cells(path)}.get(name, "").split("\n")
        with tokenize.open(path) as file:
            return file.read().split("\n")
    except (OSError, SyntaxError, ValueError, ProbeError):
        return []


class SourceLines:
    """The code behind one log's locations. A file that has changed since it ran gives no lines."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._lines: dict[tuple[str, str], list[str]] = {}

    def file_at(self, location: str | None) -> str | None:
        """The path of the location's file, if that file is still as it was when it ran."""
        if location is None:
            return None
        name = location.rpartition(":")[0]
        cell = _NOTEBOOK_CELL.fullmatch(name)
        # A saved recording knows no folders, but the file may be in the current one.
        path = self._log.files.get(location) or os.path.basename(cell[1] if cell else name)
        stamp = self._log.file_stamps.get(location)
        return path if stamp and stamp == stamp_of(path) else None

    def lines_around(self, location: str | None) -> list[str]:
        """Every line of the location's file or notebook cell. Empty if they cannot be had."""
        if location is None:
            return []
        name = location.rpartition(":")[0]
        if _LIVE_CELL.fullmatch(name):  # IPython keeps its cells where tracebacks find them.
            cached = linecache.getlines(self._log.files.get(location, ""))
            return [line.rstrip("\n") for line in cached]
        path = self.file_at(location)
        if path is None:
            return []
        if (path, name) not in self._lines:
            self._lines[path, name] = _read_lines(path, name)
        return self._lines[path, name]

    def at(self, location: str | None) -> str | None:
        """The line as it stands in the file, with its indentation and its comment."""
        number = (location or "").rpartition(":")[2]
        lines = self.lines_around(location)
        return (
            lines[int(number) - 1] if number.isdecimal() and 0 < int(number) <= len(lines) else None
        )
