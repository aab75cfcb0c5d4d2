"""The commit graph, loaded once: asking git about each commit takes seconds in a large clone."""

import contextlib
import re
from collections import defaultdict

from packaging.version import InvalidVersion, Version

_SQUASHED = re.compile(r".*\(#([0-9]{1,9})\)")
_MERGED = re.compile(r"Merge (?:pull request|PR) #([0-9]{1,9})")


class Lineage:
    def __init__(self, commits: str, tags: str) -> None:
        """From `rev-list --topo-order --parents --format=%s%x00` and `show-ref --dereference`."""
        self.parents: dict[str, list[str]] = {}
        self.subjects: dict[str, str] = {}
        self._children: dict[str, list[str]] = defaultdict(list)
        for record in commits.split("\0"):
            header, _, subject = record.strip("\n").partition("\n")
            if header:
                _, sha, *parents = header.split()
                self.parents[sha], self.subjects[sha] = parents, subject
                for parent in parents:
                    self._children[parent].append(sha)
        # An annotated tag is listed twice, and the second line has the commit.
        listed = re.findall(r"^(\w+) refs/tags/(.*?)(?:\^\{\})?$", tags, re.MULTILINE)
        self.tags = {tag: sha for sha, tag in listed}
        self._releases: list[tuple[Version, str]] = []
        for tag in self.tags:
            with contextlib.suppress(InvalidVersion):
                self._releases.append((Version(tag), tag))
        self._releases.sort(key=lambda release: (release[0].is_prerelease, release[0]))

    def _containing(self, sha: str) -> set[str]:
        found, pending = {sha}, [sha]
        while pending:
            fresh = [child for child in self._children[pending.pop()] if child not in found]
            found.update(fresh)
            pending += fresh
        return found

    def first_release(self, sha: str) -> str | None:
        """The lowest version tag that contains the commit; a pre-release only if no other does."""
        containing = self._containing(sha)
        return next((tag for _, tag in self._releases if self.tags[tag] in containing), None)

    def pull_request(self, sha: str) -> int | None:
        subject = self.subjects[sha]
        if own := _MERGED.match(subject) or _SQUASHED.match(subject):
            return int(own[1])
        containing = self._containing(sha)
        for merge, parents in reversed(self.parents.items()):
            brought_it = len(parents) > 1 and merge in containing and parents[0] not in containing
            if brought_it and (named := _MERGED.match(self.subjects[merge])):
                return int(named[1])
        return None
