"""A git repository of a package's published releases: one tagged commit for each."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from probe.environments.cache import cache_folder, ensure, locked
from probe.errors import ProbeError
from probe.source.history.repository import Repository, git
from probe.source.modules import CYTHON_SUFFIXES, Files

_BRANCH = "refs/heads/releases"
# The user's settings (templates, hooks, another hash function) have no say in our repository.
_OWN_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Archive:
    def __init__(self, distribution: str) -> None:
        self.folder = cache_folder() / "history" / distribution
        ensure(self.folder, self._create)

    def _git(self, *words: str, **options: object) -> str:
        settings = {**_OWN_SETTINGS, "GIT_DIR": str(self.folder)}
        return str(git.Git(self.folder).execute(["git", *words], env=settings, **options))  # type: ignore[call-overload]

    def _create(self) -> str:
        self._git("init", "--bare", "--template=")
        self._git("symbolic-ref", "HEAD", _BRANCH)
        return "published releases as commits"

    def versions(self) -> set[str]:
        return set(self._git("tag").split())

    def add(self, version: str, source: Path) -> None:
        """Store the source under the folder `source` as a commit of its own, tagged `version`."""
        stream = [_commit_header(f"refs/tags/{version}", version, None)]
        for module in Files([source]).under("", (".py", *CYTHON_SUFFIXES)):
            content = module.content.replace(b"\r\n", b"\n")
            stream += [f"M 100644 inline {module.path}\n".encode(), _data(content)]
        with locked(self.folder):
            self._import(stream)

    def open(self, dates: dict[str, str | None]) -> Repository:
        """The stored releases that are the keys of `dates`, as a line of commits in that order."""
        with contextlib.suppress(ProbeError):  # There is no line yet.
            repository = Repository(self.folder)
            if _is_line_of(repository, list(dates)):
                return repository
        with locked(self.folder):
            trees = self._git("rev-parse", *(f"refs/tags/{v}^{{tree}}" for v in dates)).split()
            stream = [f"reset {_BRANCH}\n".encode()]
            for (version, date), tree in zip(dates.items(), trees, strict=True):
                stream.append(_commit_header(_BRANCH, version, date))
                stream.append(f'M 040000 {tree} ""\n'.encode())
                stream.append(f"reset refs/tags/{version}\nfrom {_BRANCH}\n".encode())
            self._import(stream)
            return Repository(self.folder)

    def _import(self, stream: Iterable[bytes]) -> None:
        # With --done, a stream that was cut short changes nothing.
        with tempfile.TemporaryFile() as file:
            file.writelines([*stream, b"done\n"])
            file.seek(0)
            self._git("fast-import", "--quiet", "--force", "--done", istream=file)


def _is_line_of(repository: Repository, versions: Sequence[str]) -> bool:
    tagged = [repository.lineage.tags.get(version, "") for version in versions]
    parents = [repository.lineage.parents.get(sha) for sha in tagged]
    return repository.head == tagged[-1] and parents == [[], *([sha] for sha in tagged[:-1])]


def _commit_header(ref: str, version: str, date: str | None) -> bytes:
    seconds = int(datetime.fromisoformat(f"{date}T00:00+00:00").timestamp()) if date else 0
    header = f"commit {ref}\ncommitter split-probe <> {seconds} +0000\n"
    return header.encode() + _data(version.encode())


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
