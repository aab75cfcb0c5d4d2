"""What we built in the cache, told apart from anything else that is there."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from probe.environments.cache import (
    COMPLETE,
    cache_folder,
    discard,
    is_complete,
    locked,
    unfinished_mark,
)
from probe.environments.releases import is_exact

_KIND_IN_FOLDER = {
    "environments": "environment",
    "sources": "source",
    "history": "history",
    "pythons": "python",
}


class CacheItem(NamedTuple):
    kind: str
    release: str | None
    """None for a history or a Python, which go by the names of their folders."""
    description: str
    path: Path


def cache_entries() -> list[CacheItem]:
    """Environments and sources, oldest first, then histories and Pythons."""
    entries: list[CacheItem] = []
    for folder, kind in _KIND_IN_FOLDER.items():
        found = _entries_in(cache_folder() / folder, kind)
        entries += sorted(found, key=lambda entry: (Version(entry.release or "0"), entry.path))
    return entries


def _entries_in(folder: Path, kind: str) -> Iterator[CacheItem]:
    for path in folder.glob("*"):
        release = path.name.partition("-")[0] if kind in ("environment", "source") else None
        if (
            path.is_symlink()
            or not path.is_dir()
            or (release is not None and not is_exact(release))
        ):
            continue
        if is_complete(path):
            yield CacheItem(kind, release, (path / COMPLETE).read_text("utf-8", "replace"), path)
        elif unfinished_mark(path).exists():
            yield CacheItem(kind, release, "unfinished", path)


def size_of(entry: CacheItem) -> int:
    """In bytes. Files that uv links to its own cache count in full."""
    return sum(
        os.lstat(os.path.join(folder, name)).st_size
        for folder, _, names in os.walk(entry.path)
        for name in names
    )


def remove(entry: CacheItem) -> None:
    """Remove it, after any build of it that is under way."""
    with locked(entry.path):
        discard(entry.path)
