"""What we built in the cache, told apart from anything else that is there."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from probe.environments.cache import COMPLETE, cache_folder, discard, lock_file, locked
from probe.environments.releases import is_exact

_PER_RELEASE = {"environments": "environment", "sources": "source"}
_SHARED = {"history": "git repository of the releases' source", "index": "symbol lookup indexes"}


class Entry(NamedTuple):
    kind: str
    release: str | None
    description: str
    path: Path


def cache_entries() -> list[Entry]:
    """Environments, then sources, oldest first; then what the source tools keep."""
    entries: list[Entry] = []
    for folder, kind in _PER_RELEASE.items():
        found = _release_entries(cache_folder() / folder, kind)
        entries += sorted(found, key=lambda entry: (Version(entry.release or ""), entry.path))
    for kind, description in _SHARED.items():
        if _is_folder(path := cache_folder() / kind):
            entries.append(Entry(kind, None, description, path))
    return entries


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _release_entries(folder: Path, kind: str) -> Iterator[Entry]:
    for path in filter(_is_folder, folder.glob("*")):
        release = path.name.partition("-")[0]
        if not is_exact(release):
            continue
        if (path / COMPLETE).is_file():
            yield Entry(kind, release, (path / COMPLETE).read_text("utf-8", "replace"), path)
        elif lock_file(path).exists():
            yield Entry(kind, release, "unfinished", path)


def size_of(entry: Entry) -> int:
    """In bytes. Files that uv links to its own cache count in full."""
    return sum(
        os.lstat(os.path.join(folder, name)).st_size
        for folder, _, names in os.walk(entry.path)
        for name in names
    )


def remove(entry: Entry) -> None:
    """Remove it, after any build of it that is under way."""
    with locked(entry.path):
        discard(entry.path)
