"""Asks the package index about releases that are newer than the shipped table."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

from packaging.version import Version

from probe.environments.cache import cache_folder
from probe.environments.releases import full_version, is_exact, parse_spec, release_table
from probe.errors import ProbeError

# Releases are weeks apart, so an answer that is a day old is good enough.
_REMEMBER_SECONDS = 24 * 60 * 60
# The user waits for this before anything runs, and the table is there to fall back on.
_TIME_LIMIT = 10.0


def answer_file() -> Path:
    return cache_folder() / "split-probe-newer-releases.txt"


def resolve_spec(spec: str) -> list[str]:
    """Like `parse_spec`, but `latest`, `all` and the like include what was published since."""
    versions = parse_spec(spec)
    last = next(reversed(release_table()))
    if Version(versions[-1]) < Version(last) or all(map(is_exact, spec.split(","))):
        return versions
    return parse_spec(spec, _newer_than(last))


def _newer_than(last: str) -> list[str]:
    """Today's answer from the index. Offline, the last answer or the table has to do."""
    file = answer_file()
    newer: list[str] = []
    with contextlib.suppress(OSError):
        words = file.read_text("ascii", errors="replace").split()
        newer = [word for word in words if is_exact(word) and Version(word) > Version(last)]
        if time.time() - file.stat().st_mtime < _REMEMBER_SECONDS:
            return newer
    with contextlib.suppress(OSError, ProbeError):
        newer = _ask_index(last)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(newer), "ascii")
    return newer


def _ask_index(last: str) -> list[str]:
    """uv names one version at a time, so step down from the newest."""
    from probe.environments.installer import uv

    newer: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        wanted = Path(folder, "wanted.in")
        while True:
            wanted.write_text(",!=".join([f"scikit-learn>={last}", *newer]), "ascii")
            pin = uv(
                *("pip", "compile", wanted, "--no-deps", "--no-header", "--no-annotate"),
                # No release is passed over because it needs a newer Python than ours.
                *("--python", sys.executable, "--python-version=3.99", "--prerelease=disallow"),
                folder=Path(folder),
                variables={"UV_HTTP_RETRIES": "0"},
                timeout=_TIME_LIMIT,
            )
            version = full_version(pin.partition("==")[2].strip())
            if version == last:
                return sorted(newer, key=Version)
            newer.append(version)
