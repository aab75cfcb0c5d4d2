"""Builds an environment for one release, with the dependencies of its own time."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from probe.environments.cache import cache_folder, ensure, is_complete
from probe.environments.installer import NoSolution, uv
from probe.environments.interpreter import Environment, interpreter_in
from probe.environments.pythons import how_to_get, installed_pythons
from probe.environments.releases import Release, release_table
from probe.errors import ProbeError

OLDEST_PYTHON = "3.6"
_DEPENDENCIES = ("numpy", "scipy", "joblib", "threadpoolctl")
# For a release whose wheels are all for Pythons that the recorder cannot run on.
_SOURCE_BUILD_NEEDS = ("numpy==1.14.6", "scipy==1.0.1", "setuptools==40.8.0", "wheel==0.33.1")


def release_environment(
    version: str, extra_packages: Sequence[str], announce: Callable[[str], None]
) -> Environment:
    """The cached environment of a release, built first if need be."""
    extras = sorted(set(extra_packages))
    suffix = "-" + hashlib.sha256("\n".join(extras).encode()).hexdigest()[:10] if extras else ""
    entry = cache_folder() / "environments" / f"{version}{suffix}"
    ensure(entry, lambda: _build(entry, version, extras, announce), _is_usable)
    python = interpreter_in(entry)
    if python is None:
        raise ProbeError(f"the environment for {version} was removed while in use")
    return Environment(python, version, built=True)


def _is_usable(entry: Path) -> bool:
    # The interpreter is a link, which breaks when its Python is uninstalled.
    return is_complete(entry) and interpreter_in(entry) is not None


def _build(entry: Path, version: str, extras: list[str], announce: Callable[[str], None]) -> str:
    release = release_table().get(version)
    with_wheels = [p for p in release.pythons if _can_record(p)] if release else []
    from_source = bool(release) and not with_wheels
    candidates = [OLDEST_PYTHON] if from_source else with_wheels
    failures: dict[str, NoSolution] = {}
    for python in _environments(entry, candidates):
        if from_source:
            announce(
                f"scikit-learn {version} has no wheel for Python {python}, so it is built from "
                "source, once. That needs C and C++ compilers and takes a few minutes."
            )
        for options in _date_options(release, extras):
            try:
                _install(entry, version, extras, options, from_source)
            except NoSolution as failure:
                failures[python] = failure
            else:
                return f"Python {python}" + (f", with {' '.join(extras)}" if extras else "")
    reason = str(next(iter(failures.values())))  # From the Python that suited it best.
    if needed := re.search(r"Python>=(3\.\d+)", reason):
        reason += f" It needs Python {needed[1]}. {how_to_get(needed[1])}"
    raise ProbeError(f"cannot be installed on Python {' or '.join(failures)}. {reason}")


def _can_record(python: str) -> bool:
    return Version(python) >= Version(OLDEST_PYTHON)


def _environments(entry: Path, candidates: list[str]) -> Iterator[str]:
    """Make `entry` an empty environment of each candidate Python in turn, and yield its name."""
    installed = dict(installed_pythons())
    # uv does not list virtual environments, but can make one from the Python behind ours.
    installed.setdefault("{}.{}".format(*sys.version_info), Path(sys.executable))
    # A release newer than the table has no candidates: try what there is, newest first.
    present = [p for p in candidates or installed if p in installed and _can_record(p)]
    create = ("venv", "--no-project", "--clear", entry, "--python")
    for python in present:
        uv(*create, installed[python], folder=entry.parent)
        yield python
    if not present:
        # The oldest is the one that we test, but uv offers downloads from 3.8 on.
        downloadable = [p for p in candidates if Version(p) >= Version("3.8")]
        python = (downloadable or candidates)[0]
        try:
            uv(*create, python, "--managed-python", folder=entry.parent)
        except ProbeError as error:
            span = " to ".join(dict.fromkeys([*candidates[:1], *candidates[-1:]]))
            raise ProbeError(
                f"needs Python {span}, which is not installed and "
                f"which uv could not download. {how_to_get(python)}"
            ) from error
        yield python


def _names(requirements: Sequence[str]) -> set[str]:
    return {canonicalize_name(Requirement(requirement).name) for requirement in requirements}


def _date_options(release: Release | None, extras: list[str]) -> Iterator[list[str]]:
    """Ways to choose versions, the most faithful to the release's time first."""
    if release is None:
        yield []
        return
    date = f"{release.dependencies_as_of}T23:59:59Z"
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
        install(*options, *extras)
