import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from probe.cli import main
from probe.source.installed import codebase_on


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8", newline="\n")


@pytest.fixture(scope="session")
def installed():
    return codebase_on(sys.path)


@pytest.fixture
def write():
    return write_files


@pytest.fixture
def package(tmp_path):
    """A codebase of the given files, which lie inside a package named `sklearn`."""

    def make(files):
        write_files(tmp_path / "site" / "sklearn", {"__init__.py": "", **files})
        return codebase_on([tmp_path / "site"])

    return make


@pytest.fixture
def probe(capfd, monkeypatch):
    """Runs the command in this process, which is quicker: (status, output, errors)."""
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(*words):
        capfd.readouterr()
        return main([str(word) for word in words]), *capfd.readouterr()

    return run


class Clone:
    def __init__(self, folder: Path):
        self.folder = folder
        folder.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *words, author="Ada"):
        identity = {"NAME": author, "EMAIL": "someone@example.org", "DATE": "2020-02-03T12:00Z"}
        variables = {
            f"GIT_{w}_{k}": v for w in ("AUTHOR", "COMMITTER") for k, v in identity.items()
        }
        return subprocess.run(
            ["git", *map(str, words)],
            cwd=self.folder,
            env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, **variables},
            check=True,
            capture_output=True,
            text=True,
        ).stdout.strip()

    def commit(self, subject, files, author="Ada"):
        write_files(self.folder, files)
        self.git("add", "--all")
        self.git("commit", "--message", subject, author=author)
        return self.git("rev-parse", "HEAD")

    def open(self):
        from probe.source.history.repository import open_clone  # It cannot be imported without git.

        return open_clone(self.folder)


@pytest.fixture
def clone(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    return Clone(tmp_path / "clone")
