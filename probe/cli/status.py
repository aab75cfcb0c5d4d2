"""Exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    FINE = 0
    FOUND = 1  # A finding, a difference or a wrong answer.
    UNUSABLE = 2  # A wrong call, or an environment that cannot do the work.
    NO_VERDICT = 3
    # As shells report them: 128 plus the number of SIGINT or SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
