"""Exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    FINE = 0
    FOUND = 1
    UNUSABLE = 2
    NO_VERDICT = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141
