"""Fetches from conda-forge a Python that uv cannot download, such as any before 3.8."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from probe.environments.cache import cache_folder, ensure, is_complete
from probe.environments.installer import INSTALL_TIME_LIMIT, one_line
from probe.environments.processes import describe_exit, run_process
from probe.errors import CannotBuildHere

# conda wants to make its folder itself, so that folder lies inside the cache's entry.
_PREFIX = "installation"
_failures: dict[Path, CannotBuildHere] = {}  # Many releases need one Python; ask for it only once.


def find_conda() -> str | None:
    """micromamba, mamba or conda: whichever is installed, the fastest first."""
    # A shell that was set up for them has a function of that name, and the program in a variable.
    names = (
        os.environ.get("MAMBA_EXE"),
        "micromamba",
        "mamba",
        os.environ.get("CONDA_EXE"),
        "conda",
    )
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def fetched_installations() -> list[Path]:
    return [entry / _PREFIX for entry in cache_folder().glob("pythons/*") if is_complete(entry)]


def fetch_python(conda: str, python: str, announce: Callable[[str], None]) -> Path:
    """The folder of that Python in our cache. The user's own conda environments are untouched."""
    entry = cache_folder() / "pythons" / python

    def create() -> str:
        if entry in _failures:
            raise _failures[entry]
        tool = Path(conda).stem
        announce(f"Fetching Python {python} from conda-forge with {tool}, once.")
        # Not with --quiet, under which micromamba fails without a word.
        command = [conda, "create", "--yes", "--prefix", str(entry / _PREFIX)]
        done = run_process(
            [*command, "--override-channels", "--channel", "conda-forge", f"python={python}"],
            # Keeps it out of `conda env list`.
            variables={**os.environ, "CONDA_REGISTER_ENVS": "false"},
            timeout=INSTALL_TIME_LIMIT,
        )
        if done.returncode:
            why = one_line(done.stderr or done.stdout) or describe_exit(done.returncode)
            _failures[entry] = CannotBuildHere(f"{tool} could not fetch Python {python}: {why}")
            raise _failures[entry]
        return "from conda-forge"

    return ensure(entry, create) / _PREFIX
