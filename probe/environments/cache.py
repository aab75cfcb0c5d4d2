"""The cache folder: entries that are either complete or get built again."""

import contextlib
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from probe.errors import ProbeError

COMPLETE = ".split-probe-complete"


def cache_folder() -> Path:
    """Where everything that we build lives. It may not exist yet."""
    if chosen := os.environ.get("SPLIT_PROBE_CACHE"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("split-probe", appauthor=False)


def is_complete(entry: Path) -> bool:
    return os.path.isfile(entry / COMPLETE)


def unfinished_mark(entry: Path) -> Path:
    """Shows that a half-built or half-removed folder is ours to delete."""
    return entry.with_name(f"{entry.name}.split-probe-unfinished")


def locked(entry: Path) -> contextlib.AbstractContextManager[None]:
    """Keep other processes and threads from building or removing `entry`."""
    return _holding(entry.with_name(f"{entry.name}.lock"))


@contextlib.contextmanager
def _holding(lock_file: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    from probe.environments.processes import POLL_SECONDS
    from probe.environments.signals import stop_if_signalled

    lock = FileLock(lock_file)
    while not lock.is_locked:
        stop_if_signalled()
        with contextlib.suppress(Timeout):
            lock.acquire(timeout=POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def ensure(
    entry: Path, fill: Callable[[], str], is_usable: Callable[[Path], bool] = is_complete
) -> Path:
    """Have `fill` build `entry` unless it is there; `fill` returns a line that describes it.

    A usable entry takes no lock and no write, so a read-only cache serves what it has.
    """
    if is_usable(entry):
        return entry
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with locked(entry):
            if not is_usable(entry):
                _build(entry, fill)
    except OSError as error:
        raise ProbeError(
            f"cannot write to the cache at {cache_folder()}: {error.strerror}. "
            "Set SPLIT_PROBE_CACHE to use another folder."
        ) from error
    return entry


def _build(entry: Path, fill: Callable[[], str]) -> None:
    if unfinished_mark(entry).exists() and entry.exists():
        # If probe was killed outright, its uv may still be installing here. Wait for uv's lock.
        with _holding(entry / ".lock"):
            pass
    discard(entry)
    # Virtual environments cannot be moved, so build in place and mark the end.
    try:
        unfinished_mark(entry).touch()
        entry.mkdir()
        description = fill()
        (entry / COMPLETE).write_text(description, "utf-8")
        unfinished_mark(entry).unlink()
    except BaseException:
        discard(entry)
        raise


def discard(entry: Path) -> None:
    """Delete `entry`, but only if one of our marks shows that we made it."""
    # The mark of completion goes first, so that an interrupted removal leaves nothing usable.
    if is_complete(entry):
        (entry / COMPLETE).replace(unfinished_mark(entry))
    if entry.exists():
        if not unfinished_mark(entry).exists():
            raise ProbeError(
                f"{entry} is in the way, and probe did not make it. Move it elsewhere."
            )
        _remove_tree(entry)
    unfinished_mark(entry).unlink(missing_ok=True)


def _remove_tree(folder: Path) -> None:
    if sys.platform == "win32":  # It refuses to delete read-only files.
        for path in folder.rglob("*"):
            if not os.access(path, os.W_OK):
                path.chmod(stat.S_IWRITE)
    shutil.rmtree(folder)
