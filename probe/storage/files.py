"""Writes files that are never left half done."""

import contextlib
import os
from typing import IO, Iterator, Union

from ..capture.log import new_id
from ..errors import ProbeError

PathLike = Union[str, "os.PathLike[str]"]


@contextlib.contextmanager
def written_whole(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that replaces `path` only once it is complete."""
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target) and not os.path.isdir(target):
        with open(target, "wb") as device:  # A pipe or a device must not be replaced.
            yield device
        return
    draft = os.path.join(os.path.dirname(target), f".probe-{new_id()}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
        os.replace(draft, target)
    except OSError as error:
        raise ProbeError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)
