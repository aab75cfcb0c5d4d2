"""Finds the interpreters that uv, PATH, pyenv and conda have installed."""

import functools
import json
import os
import threading
from pathlib import Path

from probe.environments.conda import fetched_installations
from probe.environments.installer import uv

_searching = threading.Lock()


def installed_pythons() -> dict[str, Path]:
    """One CPython for each minor version, such as "3.9", newest first."""
    usual_pyenv = Path.home() / (".pyenv/pyenv-win" if os.name == "nt" else ".pyenv")
    pyenv = Path(os.environ.get("PYENV_ROOT") or usual_pyenv)
    installations = [*sorted(pyenv.glob("versions/*")), *_conda_environments()]
    installations += fetched_installations()
    folders = [
        # Shims are slow, and fail for every version but the selected one.
        *(folder for folder in os.get_exec_path() if Path(folder).name != "shims"),
        *(str(path if os.name == "nt" else path / "bin") for path in installations),
    ]
    with _searching:  # Builds that start together share one search.
        return _search(os.pathsep.join(folders))


def _conda_environments() -> list[Path]:
    """conda, mamba and micromamba all list theirs in this file."""
    listing = Path.home() / ".conda" / "environments.txt"
    lines = os.fsdecode(listing.read_bytes()).splitlines() if listing.is_file() else []
    return [Path(line) for line in lines if line]


@functools.cache
def _search(search_path: str) -> dict[str, Path]:
    root = Path(Path.cwd().anchor)  # uv prints paths relative to the folder that it runs in.
    arguments = ("python", "list", "--only-installed", "--output-format=json")
    found: dict[str, Path] = {}
    for python in json.loads(uv(*arguments, folder=root, variables={"PATH": search_path})):
        if (python["implementation"], python["variant"]) == ("cpython", "default"):
            found.setdefault(
                "{major}.{minor}".format(**python["version_parts"]), root / python["path"]
            )
    return found
