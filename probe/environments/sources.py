"""The source of any release, taken from its wheel. No old interpreter is needed."""

import sys
from pathlib import Path

from probe.environments.cache import cache_folder, ensure, is_complete
from probe.environments.releases import full_version, release_table
from probe.errors import ProbeError


def _entry(version: str) -> Path:
    return cache_folder() / "sources" / full_version(version)


def has_source(version: str) -> bool:
    """Whether `release_source` would answer without a download."""
    return is_complete(_entry(version))


def release_source(version: str) -> Path:
    """A folder that holds the release's `sklearn/` and its dist-info.

    It is for reading, not importing: compiled modules are there as empty `.so` files.
    """
    entry = _entry(version)
    return ensure(entry, lambda: _download(entry, full_version(version)))


def _download(entry: Path, version: str) -> str:
    from probe.environments.installer import uv

    release = release_table().get(version)
    # A release newer than the table most likely supports the newest Python that the table knows.
    python = release.pythons[-1] if release else [*release_table().values()][-1].pythons[-1]
    try:
        uv(
            *("pip", "install", "--no-deps", "--only-binary=:all:", "--target", entry),
            # Copies, so that editing or emptying a file here cannot reach into uv's own cache.
            *("--link-mode=copy", "--python", sys.executable, "--python-version", python),
            *("--python-platform=x86_64-manylinux_2_28", f"scikit-learn=={version}"),
            folder=entry.parent,
        )
    except ProbeError as error:
        raise ProbeError(f"cannot download scikit-learn {version}. {error}") from error
    for binary in (*entry.rglob("*.so"), *entry.rglob("*.so.*")):
        binary.write_bytes(b"")  # Most of the size, and only the name tells a reader anything.
    return "source only"
