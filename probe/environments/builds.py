"""Builds an environment for one release, with the dependencies of its own time."""

import contextlib
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from probe.environments.cache import cache_folder, ensure, is_complete
from probe.environments.conda import fetch_python, find_conda
from probe.environments.installer import NoSolution, uv
from probe.environments.interpreter import Environment, home_of, interpreter_in
from probe.environments.platforms import OLDEST_PYTHON, this_platform
from probe.environments.pythons import installed_pythons
from probe.environments.releases import Release, full_version, release_table
from probe.errors import CannotBuildHere, ProbeError

_OLDEST_FROM_UV = "3.8"  # uv downloads no older Python.
# What scikit-learn imports, and so what has to be of the release's own time.
_DEPENDENCIES = ("numpy", "scipy", "joblib", "threadpoolctl")
# What 0.18.0 is compiled against. Its wheels are all for Pythons too old for the recorder.
_SOURCE_BUILD_NEEDS = ("numpy==1.14.6", "scipy==1.0.1", "setuptools==40.8.0", "wheel==0.33.1")


def release_environment(
    version: str, extra_packages: Sequence[str], announce: Callable[[str], None]
) -> Environment:
    """The cached environment of a release, built first if need be."""
    extras = sorted(set(extra_packages))
    suffix = "-" + hashlib.sha256("\n".join(extras).encode()).hexdigest()[:10] if extras else ""
    entry = cache_folder() / "environments" / f"{version}{suffix}"
    ensure(
        entry,
        lambda: _build(entry, version, extras, announce),
        lambda _: _is_usable(entry, version),
    )
    python = interpreter_in(entry)
    if python is None:
        raise ProbeError(f"the environment for {version} was removed while in use")
    return Environment(python, version, built=True)


def _is_usable(entry: Path, version: str) -> bool:
    # An environment breaks when the Python that it was made from is uninstalled.
    python = interpreter_in(entry)
    has_python = python is not None and home_of(python).is_dir()
    return is_complete(entry) and has_python and _holds_release(entry, version)


def _holds_release(entry: Path, version: str) -> bool:
    """Whether its scikit-learn is still that release. Installing another package can replace it."""
    folders = [entry / "Lib/site-packages", *entry.glob("lib/*/site-packages")]
    infos = (info for folder in folders for info in folder.glob("scikit_learn-*.dist-info"))
    return {full_version(info.stem.partition("-")[2]) for info in infos} == {version}


def _build(entry: Path, version: str, extras: list[str], announce: Callable[[str], None]) -> str:
    """Try each Python and each way to choose versions, and describe the first that installs."""
    release = release_table().get(version)
    with_wheels = this_platform().pythons_for(release) if release else []
    from_source = bool(release) and not with_wheels
    if from_source and not (shutil.which("gcc") and shutil.which("g++")):
        raise CannotBuildHere("has to be built from source, and gcc or g++ is not installed")
    candidates = [OLDEST_PYTHON] if from_source else with_wheels
    failures: dict[str, NoSolution] = {}
    for python in _environments(entry, candidates, announce):
        if from_source:
            announce(
                f"scikit-learn {version} has no wheel for Python {python}, so it is built from "
                "source, once. That takes a few minutes."
            )
        for options in _date_options(release, extras):
            try:
                _install(entry, version, extras, options, from_source)
            except NoSolution as failure:
                failures[python] = failure
            else:
                return f"Python {python}" + (f", with {' '.join(extras)}" if extras else "")
    reason = str(next(iter(failures.values())))  # From the Python that suited it best.
    advice = _advice_on_python(reason, candidates, tried=list(failures))
    raise ProbeError(f"cannot be installed on Python {' or '.join(failures)}. {reason}{advice}")


def _advice_on_python(reason: str, candidates: list[str], tried: list[str]) -> str:
    """Which Python to install, if uv asks for a newer one and the release can run on it."""
    needed = re.search(r"Python>=(3\.\d+)", reason)
    if needed is None or any(Version(python) >= Version(needed[1]) for python in tried):
        return ""
    enough = [p for p in candidates or [needed[1]] if Version(p) >= Version(needed[1])]
    if not enough:
        return f" This release has no wheel for Python {needed[1]} or later."
    return f" Install Python {enough[0]}, and probe will find it."


def _environments(
    entry: Path, candidates: list[str], announce: Callable[[str], None]
) -> Iterator[str]:
    """Make `entry` an empty environment of each candidate Python in turn, and yield its name."""
    installed = dict(installed_pythons())
    # uv does not list virtual environments, but can make one from the Python behind ours.
    installed.setdefault("{}.{}".format(*sys.version_info), Path(sys.executable))
    # A release newer than the table has no candidates: try what there is, newest first.
    for_any_release = [p for p in installed if Version(p) >= Version(OLDEST_PYTHON)]
    present = [p for p in candidates or for_any_release if p in installed]
    for python in present:
        _create(entry, installed[python])
        yield python
    if not present:
        yield _create_from_download(entry, candidates, announce)


def _create(entry: Path, python: str | Path, *options: str) -> None:
    uv("venv", "--no-project", "--clear", entry, "--python", python, *options, folder=entry.parent)


def _create_from_download(
    entry: Path, candidates: list[str], announce: Callable[[str], None]
) -> str:
    """Get one of the Pythons from uv, or else from conda-forge, and say which."""
    from_uv = [p for p in candidates if Version(p) >= Version(_OLDEST_FROM_UV)]
    python = (from_uv or candidates)[0]
    if from_uv:
        with contextlib.suppress(ProbeError):
            _create(entry, python, "--managed-python")
            return python
    if conda := find_conda():
        _create(entry, fetch_python(conda, python, announce))
        return python
    if from_uv:
        raise CannotBuildHere(
            f"needs Python {_span(candidates)}, which is not installed, and uv could not download "
            f"{python}"
        )
    raise CannotBuildHere(
        f"needs a Python before {_OLDEST_FROM_UV}, which probe can fetch only if conda, mamba or "
        "micromamba is installed"
    )


def _span(pythons: list[str]) -> str:
    return " to ".join(dict.fromkeys([pythons[0], pythons[-1]]))


def _names(requirements: Sequence[str]) -> set[str]:
    return {canonicalize_name(Requirement(requirement).name) for requirement in requirements}


def _date_options(release: Release | None, extras: list[str]) -> Iterator[list[str]]:
    """Ways to choose versions, the most faithful to the release's time first."""
    if release is None:
        yield []
        return
    date = f"{this_platform().date_for(release)}T23:59:59Z"
    yield [f"--exclude-newer={date}"]
    if extras:
        # What the user asks for may be younger than the release. Hold back only the rest.
        held = (name for name in _DEPENDENCIES if name not in _names(extras))
        yield [f"--exclude-newer-package={name}={date}" for name in held]


def _install(
    entry: Path, version: str, extras: list[str], options: list[str], from_source: bool
) -> None:
    def install(*args: str, **variables: str) -> None:
        uv("pip", "install", "--python", entry, *args, folder=entry.parent, variables=variables)

    wanted = f"scikit-learn=={version}"
    options = [*options, "--only-binary=numpy", "--only-binary=scipy"]
    if not from_source:
        # Releases before 0.20 do not declare NumPy and SciPy.
        install(*options, "--only-binary=scikit-learn", wanted, "numpy", "scipy", *extras)
        return
    # uv keeps the wheel that it builds, so always build against the same NumPy, before any extras.
    install(*_SOURCE_BUILD_NEEDS)
    install(
        "--no-deps", "--no-build-isolation", wanted, NPY_NUM_BUILD_JOBS=str(os.cpu_count() or 1)
    )
    if extras:
        # Unless the release is named again, uv replaces it for an extra that wants a newer one.
        install(*options, wanted, *extras)
