"""Fills an archive with the releases that a history needs."""

import json
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from probe.environments.cache import discard, locked
from probe.environments.published import resolve_spec
from probe.environments.releases import describe_versions, release_table
from probe.environments.selection import choose
from probe.environments.sources import has_source, release_source
from probe.errors import ProbeError
from probe.source.distributions import Distribution, distributions_in, owner_of
from probe.source.history.archive import Archive, Releases
from probe.source.installed import codebase_of
from probe.source.modules import Module
from probe.source.symbols import parse_symbol
from probe.storage.files import written_whole

# For a package other than scikit-learn, whose releases may be hundreds, and each a download.
OTHER_RELEASES = 10


class Listener(NamedTuple):
    announce: Callable[[str], None]  # Hears once what will be downloaded.
    working_on: Callable[[str], None]


def published_releases(
    symbol: str, listener: Listener, *, spec: str | None, python: str | None, last: int | None
) -> tuple[Releases, str]:
    """The releases of the package that `symbol` belongs to, and a name for them."""
    installed = _installed(symbol, python) if spec is None else None
    if installed and installed.name != "scikit-learn":
        archive, versions = _other_archive(installed, last or OTHER_RELEASES, listener)
        span = " to ".join(dict.fromkeys([versions[0], versions[-1]]))
        return Releases(archive, dict.fromkeys(versions, "")), f"{installed.name} {span}"
    versions = resolve_spec("all" if spec is None else spec)
    if installed:
        versions = [v for v in versions if Version(v) <= Version(installed.version)] or versions[:1]
    versions = versions[-(last or 0) :]
    table = release_table()
    dates = {version: table[version].released if version in table else "" for version in versions}
    releases = Releases(_sklearn_archive(versions, listener), dates)
    return releases, f"scikit-learn {describe_versions(versions)}"


def _installed(symbol: str, python: str | None) -> Distribution | None:
    """The installed release that a history ends at.

    None for scikit-learn with no `python`, whose history goes on to the newest release.
    """
    files = codebase_of(choose(None if python is None else [python])[0]).files
    package, *rest = parse_symbol(symbol)
    module = files.module(package) if rest and package != "sklearn" else None
    if not isinstance(module, Module):
        if python is None:
            return None
        package, module = "sklearn", files.module("sklearn")
    if isinstance(module, Module) and (owner := owner_of(module)):
        return owner
    raise ProbeError(f"no published release of {package} is installed; give a clone with --repo")


def _sklearn_archive(versions: Sequence[str], listener: Listener) -> Archive:
    archive = Archive("scikit-learn")
    stored = archive.versions()
    missing = [version for version in versions if version not in stored]
    if downloads := [version for version in missing if not has_source(version)]:
        listener.announce(
            f"Downloading scikit-learn {describe_versions(downloads)} to read the source: "
            f"{len(downloads)} of its wheels, of about 5 to 35 MB each. This happens once; "
            "--sklearn SPEC reads fewer."
        )
    for number, version in enumerate(missing, 1):
        listener.working_on(f"scikit-learn {version} ({number} of {len(missing)})")
        # One at a time, or another history could discard the source while this one reads it.
        with locked(archive.folder / "adding"):
            if version not in archive.versions():
                source = release_source(version)
                archive.add(version, source)
                if version in downloads:  # Unpacked, it takes far more room than in the archive.
                    with locked(source):
                        discard(source)
    return archive


def _other_archive(
    installed: Distribution, count: int, listener: Listener
) -> tuple[Archive, list[str]]:
    """The installed release of any distribution and those before it, `count` at most."""
    archive = Archive(installed.name)
    # Which release each bound led to, so that a second look needs no network.
    notes = archive.folder / "bounds.json"
    known: dict[str, str | None] = json.loads(notes.read_text()) if notes.exists() else {}
    versions: list[str] = []
    announced = False
    while len(versions) < count:
        bound = f"<{versions[-1]}" if versions else f"<={installed.version.partition('+')[0]}"
        if bound not in known:
            if not announced:
                listener.announce(
                    f"Downloading up to {count - len(versions)} wheels of {installed.name} to read "
                    "the source. This happens once; --last N reads fewer or more."
                )
                announced = True
            listener.working_on(installed.name + bound)
            known[bound] = _add_newest(archive, installed.name, bound)
            if versions or known[bound]:  # What is unpublished today may be published tomorrow.
                with written_whole(notes) as file:
                    file.write(json.dumps(known).encode())
        if not (version := known[bound]):
            break
        versions.append(version)
    if not versions:
        raise ProbeError(f"found no published wheel of {installed.label}; give a clone with --repo")
    return archive, versions[::-1]


def _add_newest(archive: Archive, name: str, bound: str) -> str | None:
    """Add the newest release within `bound`, such as "<1.4", and give its version if any."""
    from probe.environments.installer import NoSolution, uv

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        try:
            uv(
                *("pip", "install", "--no-deps", "--only-binary=:all:", "--target", folder),
                *("--python", sys.executable, name + bound),
                folder=folder,
            )
        except NoSolution:
            return None
        version = next(distributions_in([folder])).version
        archive.add(version, folder)
        return version
