"""Writes files that are never left half done."""

import contextlib
import os
from typing import IO, Iterator, Union

from ..errors import ProbeError

PathLike = Union[str, "os.PathLike[str]"]


@contextlib.contextmanager
def written_whole(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that replaces `path` only once it is complete."""
    is_device = os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    try:
        # A pipe or a device, such as /dev/stdout or NUL, is written to and never replaced.
        with open(path, "wb") if is_device else _replacing(os.path.realpath(path)) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ProbeError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


@contextlib.contextmanager
def _replacing(target: str) -> Iterator[IO[bytes]]:
    draft = os.path.join(os.path.dirname(target), f".probe-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
        os.replace(draft, target)
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)
