"""Read-only access to a git repository. The one place that imports GitPython."""

import contextlib
import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from probe.errors import ProbeError
from probe.source.history.lineage import Lineage
from probe.source.history.python2 import OldModule
from probe.source.modules import Files

try:
    import git
except ImportError as error:  # GitPython runs `git version` when it is imported.
    raise ProbeError("history needs git, and there is no working `git` on PATH") from error

__all__ = ["Commit", "Repository", "git", "git_errors"]

_SOURCE_ROOTS = ("src", "lib", "")
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}


class Commit(NamedTuple):
    sha: str
    date: str
    author: str
    subject: str
    pull_request: int | None
    first_release: str | None


@contextlib.contextmanager
def git_errors() -> Iterator[None]:
    try:
        yield
    except git.CommandError as error:
        said = error.stderr.strip().removeprefix("stderr: '").removesuffix("'")
        raise ProbeError(f"git failed: {said or error.status}") from error


class Repository:
    def __init__(self, path: Path, revision: str = "HEAD") -> None:
        try:
            self.repo = git.Repo(path, expand_vars=False)
        except (git.InvalidGitRepositoryError, git.NoSuchPathError):
            raise ProbeError(f"{path} is not the top folder of a git repository") from None
        self.repo.git.update_environment(**_READ_ONLY, GIT_DIR=os.fspath(self.repo.git_dir))
        self.is_shallow = self.repo.git.rev_parse("--is-shallow-repository") == "true"
        self.head: str = self.repo.git.rev_parse(
            "--verify",
            "--quiet",
            "--end-of-options",
            f"{revision}^{{commit}}",
            with_exceptions=False,
        )
        if not self.head:
            raise ProbeError(f"{path} has no commit {revision}")
        if len(self.head) != 40:
            raise ProbeError(f"{path} uses SHA-256 object names, which GitPython cannot read")
        self.lineage = Lineage(
            self.repo.git.rev_list(
                "--topo-order", "--parents", "--format=%s%x00", "--tags", self.head, "--"
            ),
            self.repo.git.show_ref("--tags", "--dereference", with_exceptions=False),
        )
        self.read = functools.lru_cache(2048)(self._read)
        self.entries = functools.cache(self._entries)

    def close(self) -> None:
        self.repo.git.clear_cache()  # Ends GitPython's `cat-file` processes.

    def _read(self, sha: str) -> bytes:
        try:
            return self.repo.git.get_object_data(sha)[3]
        except ValueError:
            raise ProbeError(
                f"the repository lacks object {sha[:10]}; history needs a clone without --filter"
            ) from None

    def _entries(self, tree: str) -> dict[str, tuple[str, bool]]:
        """For each name, its object and whether that is a folder. Links are left out."""
        listed = git.objects.fun.tree_entries_from_data(self.read(f"{tree}^{{tree}}"))
        kinds = {0o04: True, 0o10: False}
        return {n: (sha.hex(), kinds[mode >> 12]) for sha, mode, n in listed if mode >> 12 in kinds}

    def file(self, commit: str, path: str = "") -> "TreePath":
        return TreePath(self, "", commit, True) / path

    def files(self, commit: str) -> Files:
        return Files([self.file(commit, root) for root in _SOURCE_ROOTS], OldModule)

    def module(self, commit: str, path: str) -> OldModule | None:
        file = self.file(commit, path)
        return OldModule(path, file) if file.is_file() else None

    def file_history(self, commit: str, path: str) -> dict[str, list[str]]:
        """The commits that changed `path`, newest first, each with the ones just before it."""
        listing = self.repo.git.rev_list(
            "--topo-order", "--parents", commit, "--", f":(top,literal){path}"
        )
        return {sha: parents for sha, *parents in map(str.split, listing.splitlines())}

    def altered_paths(self, parent: str, commit: str) -> list[str]:
        """The Python files of `parent` that `commit` changed or deleted."""
        names = self.repo.git.diff_tree(
            *("-r", "-z", "--name-only", "--no-renames", "--diff-filter=DM", parent, commit)
        )
        return [name for name in names.split("\0") if name.endswith(".py")]

    def commits_defining(self, name: str) -> list[str]:
        """The commits that changed how often `name` is defined, newest first."""
        listing: str = self.repo.git.log(
            *("--format=%H", "--no-patch", "--no-textconv", "--no-show-signature", "--no-follow"),
            *("--no-renames", "--pickaxe-regex", f"-S(def|class) {name} ?[(:]"),
            *(self.head, "--", ":(top)*.py"),
        )
        return listing.split()

    def describe(self, sha: str) -> Commit:
        commit = self.repo.commit(sha)
        return Commit(
            sha,
            commit.authored_datetime.date().isoformat(),
            commit.author.name or "",
            self.lineage.subjects[sha],
            self.lineage.pull_request(sha),
            self.lineage.first_release(sha),
        )


class TreePath:
    """A path in one commit, with the methods of `pathlib.Path` that lookup uses."""

    def __init__(self, repository: Repository, path: str, sha: str | None, folder: bool) -> None:
        self._repository = repository
        self._path = path
        self._sha = sha
        self._folder = folder
        self.name = path.rpartition("/")[2]

    def __str__(self) -> str:
        return self._path

    def __truediv__(self, path: str) -> "TreePath":
        if not path:
            return self
        name, _, rest = path.partition("/")
        sha, folder = self._entries().get(name, (None, False))
        return TreePath(self._repository, f"{self._path}/{name}".lstrip("/"), sha, folder) / rest

    def _entries(self) -> dict[str, tuple[str, bool]]:
        return self._repository.entries(self._sha) if self._sha and self._folder else {}

    def is_dir(self) -> bool:
        return self._folder

    def is_file(self) -> bool:
        return self._sha is not None and not self._folder

    def iterdir(self) -> list["TreePath"]:
        return [self / name for name in self._entries()]

    def read_bytes(self) -> bytes:
        assert self._sha
        return self._repository.read(self._sha)
