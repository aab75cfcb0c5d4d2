"""The source of a package's published releases, kept in the cache and read without git.

`releases/VERSION.json` maps each path of a release to the digest of that file's content, and
`contents/DIGEST` holds the content, compressed. So a file that many releases share is stored once.
"""

import functools
import hashlib
import itertools
import json
import re
import zlib
from collections.abc import Mapping
from pathlib import Path

from probe.environments.cache import cache_folder, ensure, is_complete, locked
from probe.errors import ProbeError
from probe.source.history.commits import Commit, Commits, Stored, defining
from probe.source.modules import CYTHON_SUFFIXES, Files
from probe.storage.files import written_whole


class Archive:
    def __init__(self, distribution: str) -> None:
        self.folder = cache_folder() / "history" / distribution
        self._releases = self.folder / "releases"
        self._contents = self.folder / "contents"
        # An archive with no such folder is a git repository from an earlier probe: start afresh.
        ensure(self.folder, self._create, lambda f: is_complete(f) and self._releases.is_dir())

    def _create(self) -> str:
        self._releases.mkdir()
        self._contents.mkdir()
        return "source of published releases"

    def versions(self) -> set[str]:
        return {listing.stem for listing in self._releases.glob("*.json")}

    def add(self, version: str, source: Path) -> None:
        """Store the modules under the folder `source` as the release `version`."""
        digests = {}
        with locked(self.folder):
            for module in Files([source]).under("", (".py", *CYTHON_SUFFIXES)):
                content = module.content.replace(b"\r\n", b"\n")
                digests[module.path] = digest = hashlib.sha256(content).hexdigest()
                _write_once(self._contents / digest, zlib.compress(content))
            # Last, so that an interrupted release is not listed, and gets added again.
            _write_once(self._releases / f"{version}.json", json.dumps(digests).encode())

    def digests(self, version: str) -> dict[str, str]:
        """For each path of a release, the digest by which `content` finds the file."""
        try:
            return dict(json.loads((self._releases / f"{version}.json").read_bytes()))
        except (OSError, ValueError) as error:
            raise self._damaged() from error

    def content(self, digest: str) -> bytes:
        try:
            return zlib.decompress((self._contents / digest).read_bytes())
        except (OSError, zlib.error) as error:
            raise self._damaged() from error

    def _damaged(self) -> ProbeError:
        return ProbeError(
            f"the archive at {self.folder} is damaged. Run `probe envs --remove history`, and it "
            "will be downloaded again."
        )


def _write_once(path: Path, content: bytes) -> None:
    if not path.exists():  # Windows could not replace a file that another history is reading.
        with written_whole(path) as file:
            file.write(content)


class Releases(Commits):
    """Releases of an archive as a line of commits, each named by its version."""

    def __init__(self, archive: Archive, dates: Mapping[str, str]) -> None:
        """`dates` has the versions to read, oldest first, each with its date or else ""."""
        self._archive = archive
        self._dates = dates
        self._versions = list(dates)
        self._digests = functools.cache(archive.digests)
        self._folders = functools.cache(self._list_folders)
        self.head = self._versions[-1]

    def parents(self, commit: str) -> list[str]:
        return self._versions[: self._versions.index(commit)][-1:]

    def describe(self, commit: str) -> Commit:
        return Commit(commit, self._dates[commit], "", commit, None, first_release=commit)

    def entries(self, folder: str) -> Mapping[str, Stored]:
        return self._folders(folder.partition("/")[0]).get(folder, {})

    def _list_folders(self, version: str) -> dict[str, dict[str, Stored]]:
        """The entries of each folder of a release. A folder's key is as in "1.5.2/sklearn/svm"."""
        folders: dict[str, dict[str, Stored]] = {}
        for path, digest in self._digests(version).items():
            key, stored = f"{version}/{path}", Stored(digest, is_folder=False)
            while key != version:
                key, _, name = key.rpartition("/")
                folders.setdefault(key, {})[name] = stored
                stored = Stored(key, is_folder=True)
        return folders

    def read(self, file: str) -> bytes:
        return self._archive.content(file)

    def file_history(self, commit: str, path: str) -> dict[str, list[str]]:
        history: dict[str, list[str]] = {}
        digest_before, last_change = None, list[str]()
        for version in self._versions[: self._versions.index(commit) + 1]:
            if (digest := self._digests(version).get(path)) != digest_before:
                history[version] = last_change
                digest_before, last_change = digest, [version]
        return dict(reversed(history.items()))

    def altered_paths(self, parent: str, commit: str) -> list[str]:
        altered = self._digests(parent).items() - self._digests(commit).items()
        return sorted(path for path, _ in altered if path.endswith(".py"))

    def commits_defining(self, name: str) -> list[str]:
        word, pattern = name.encode(), re.compile(defining(name).encode())

        @functools.cache
        def count(digest: str) -> int:
            content = self.read(digest)
            return len(pattern.findall(content)) if word in content else 0  # `in` is far quicker.

        def counts(version: str) -> dict[str, int]:
            files = self._digests(version).items()
            return {path: count(d) for path, d in files if path.endswith(".py") and count(d)}

        steps = itertools.pairwise([{}, *map(counts, self._versions)])
        changed = [v for v, (old, new) in zip(self._versions, steps, strict=True) if old != new]
        return changed[::-1]
