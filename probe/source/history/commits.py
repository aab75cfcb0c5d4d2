"""What a history is read from: a clone's commits, or published releases with one commit each."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from probe.source.history.python2 import OldModule
from probe.source.modules import Files

# Where projects keep their packages, relative to the top folder.
_SOURCE_ROOTS = ("src", "lib", "")


class Commit(NamedTuple):
    sha: str  # Of a published release, its version.
    date: str  # Empty if it is not known.
    author: str
    subject: str
    pull_request: int | None
    first_release: str | None


class Stored(NamedTuple):
    """A file or folder. Its `key` is what `Commits.read` or `Commits.entries` takes."""

    key: str
    is_folder: bool


class Commits(ABC):
    head: str
    """The commit at which the history ends."""
    is_shallow = False

    @abstractmethod
    def parents(self, commit: str) -> list[str]: ...

    @abstractmethod
    def describe(self, commit: str) -> Commit: ...

    @abstractmethod
    def entries(self, folder: str) -> Mapping[str, Stored]:
        """What a folder holds, by name. The key of a commit's top folder is the commit."""

    @abstractmethod
    def read(self, file: str) -> bytes: ...

    @abstractmethod
    def file_history(self, commit: str, path: str) -> dict[str, list[str]]:
        """The commits that changed `path`, newest first, each with those that last did before."""

    @abstractmethod
    def altered_paths(self, parent: str, commit: str) -> list[str]:
        """The Python files of `parent` that `commit` changed or deleted."""

    @abstractmethod
    def commits_defining(self, name: str) -> list[str]:
        """The commits that changed how often a file defines `name`, newest first."""

    def file(self, commit: str, path: str = "") -> "TreePath":
        return TreePath(self, "", Stored(commit, is_folder=True)) / path

    def files(self, commit: str) -> Files:
        return Files([self.file(commit, root) for root in _SOURCE_ROOTS], OldModule)

    def module(self, commit: str, path: str) -> OldModule | None:
        file = self.file(commit, path)
        return OldModule(path, file) if file.is_file() else None


def defining(name: str) -> str:
    """A regular expression, for Python and git alike, that finds a definition of `name`."""
    return f"(def|class) {name} ?[(:]"


class TreePath:
    """A path in one commit, with the methods of `pathlib.Path` that lookup uses."""

    def __init__(self, commits: Commits, path: str, stored: Stored | None) -> None:
        self._commits = commits
        self._path = path
        self._stored = stored
        self.name = path.rpartition("/")[2]

    def __str__(self) -> str:
        return self._path

    def __truediv__(self, path: str) -> "TreePath":
        if not path:
            return self
        name, _, rest = path.partition("/")
        inner = f"{self._path}/{name}".lstrip("/")
        return TreePath(self._commits, inner, self._entries().get(name)) / rest

    def _entries(self) -> Mapping[str, Stored]:
        return self._commits.entries(self._stored.key) if self._stored and self.is_dir() else {}

    def is_dir(self) -> bool:
        return self._stored is not None and self._stored.is_folder

    def is_file(self) -> bool:
        return self._stored is not None and not self._stored.is_folder

    def iterdir(self) -> list["TreePath"]:
        return [self / name for name in self._entries()]

    def read_bytes(self) -> bytes:
        assert self._stored
        return self._commits.read(self._stored.key)
