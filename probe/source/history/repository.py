"""Read-only access to a clone. The one place that imports GitPython, and so needs git."""

import contextlib
import functools
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from probe.errors import ProbeError
from probe.source.history.commits import Commit, Commits, Stored, defining
from probe.source.history.lineage import Lineage

try:
    import git
except ImportError as error:  # GitPython runs `git version` when it is imported.
    raise ProbeError(
        "--repo needs git, and there is no working `git` on PATH. Without --repo, history reads "
        "the published releases, which needs no git."
    ) from error

_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
_SHA1_DIGITS = 40
# Room for every file and folder of scikit-learn at one commit, which a search for a name reads.
_OBJECTS_KEPT = 2048
# By the type bits of an entry's mode. Links and submodules have other types, and are left out.
_IS_FOLDER = {0o04: True, 0o10: False}


@contextlib.contextmanager
def open_clone(path: Path, revision: str = "HEAD") -> Iterator[Commits]:
    """The clone's commits up to `revision`. Inside the block, git's failures are `ProbeError`s."""
    try:
        with contextlib.closing(Repository(path, revision)) as repository:
            yield repository
    except git.CommandError as error:
        said = error.stderr.strip().removeprefix("stderr: '").removesuffix("'")
        raise ProbeError(f"git failed: {said or error.status}") from error


class Repository(Commits):
    def __init__(self, path: Path, revision: str) -> None:
        try:
            self._repo = git.Repo(path, expand_vars=False)
        except (git.InvalidGitRepositoryError, git.NoSuchPathError):
            raise ProbeError(f"{path} is not the top folder of a git repository") from None
        self._git = self._repo.git
        self._git.update_environment(**_READ_ONLY, GIT_DIR=os.fspath(self._repo.git_dir))
        self.is_shallow = self._git.rev_parse("--is-shallow-repository") == "true"
        self.head = self._git.rev_parse(
            "--verify",
            "--quiet",
            "--end-of-options",
            f"{revision}^{{commit}}",
            with_exceptions=False,
        )
        if not self.head:
            raise ProbeError(f"{path} has no commit {revision}")
        if len(self.head) != _SHA1_DIGITS:
            raise ProbeError(f"{path} uses SHA-256 object names, which GitPython cannot read")
        self._lineage = Lineage(
            self._git.rev_list(
                "--topo-order", "--parents", "--format=%s%x00", "--tags", self.head, "--"
            ),
            self._git.show_ref("--tags", "--dereference", with_exceptions=False),
        )
        self._objects = functools.lru_cache(_OBJECTS_KEPT)(self._read_object)
        self._trees = functools.cache(self._read_tree)

    def close(self) -> None:
        self._git.clear_cache()  # Ends GitPython's `cat-file` processes.

    def parents(self, commit: str) -> list[str]:
        return self._lineage.parents[commit]

    def describe(self, commit: str) -> Commit:
        details = self._repo.commit(commit)
        return Commit(
            commit,
            details.authored_datetime.date().isoformat(),
            details.author.name or "",
            self._lineage.subjects[commit],
            self._lineage.pull_request(commit),
            self._lineage.first_release(commit),
        )

    def entries(self, folder: str) -> Mapping[str, Stored]:
        return self._trees(folder)

    def read(self, file: str) -> bytes:
        return self._objects(file)

    def _read_object(self, sha: str) -> bytes:
        try:
            return self._git.get_object_data(sha)[3]
        except ValueError:
            raise ProbeError(
                f"the repository lacks object {sha[:10]}; history needs a clone without --filter"
            ) from None

    def _read_tree(self, tree: str) -> dict[str, Stored]:
        listed = git.objects.fun.tree_entries_from_data(self._objects(f"{tree}^{{tree}}"))
        return {
            name: Stored(sha.hex(), _IS_FOLDER[mode >> 12])
            for sha, mode, name in listed
            if mode >> 12 in _IS_FOLDER
        }

    def file_history(self, commit: str, path: str) -> dict[str, list[str]]:
        listing = self._git.rev_list(
            "--topo-order", "--parents", commit, "--", f":(top,literal){path}"
        )
        return {sha: parents for sha, *parents in map(str.split, listing.splitlines())}

    def altered_paths(self, parent: str, commit: str) -> list[str]:
        names = self._git.diff_tree(
            *("-r", "-z", "--name-only", "--no-renames", "--diff-filter=DM", parent, commit)
        )
        return [name for name in names.split("\0") if name.endswith(".py")]

    def commits_defining(self, name: str) -> list[str]:
        listing: str = self._git.log(
            *("--format=%H", "--no-patch", "--no-textconv", "--no-show-signature", "--no-follow"),
            *("--no-renames", "--pickaxe-regex", f"-S{defining(name)}"),
            *(self.head, "--", ":(top)*.py"),
        )
        return listing.split()
