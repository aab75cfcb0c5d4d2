"""The answers that the project measured on each release, which ship in answers.json.

They are shown beside a live answer and checked against it, but never take its place.
"""

import functools
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from probe.environments.releases import describe_versions
from probe.errors import ProbeError

SHIPPED = Path(__file__).with_name("answers.json")


def version_order(version: str) -> Version:
    """A sort key. Text that is no version comes before every release."""
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0")


def release_before(version: str, releases: Iterable[str]) -> str | None:
    """The newest of `releases` that is older than `version`."""
    limit = version_order(version)
    return max((each for each in releases if Version(each) < limit), key=Version, default=None)


@dataclass(frozen=True)
class AnswerTable:
    date: str
    platform: str
    answers: dict[str, dict[str, str]]
    """By question, then by release, oldest first."""
    fingerprints: dict[str, dict[str, dict[str, str]]]
    """By question and release, for the questions that compare a release with the one before."""

    @classmethod
    def read(cls, path: Path) -> "AnswerTable":
        try:
            return cls(**json.loads(path.read_bytes()))
        except (TypeError, ValueError):
            raise ProbeError(f"{path} is not a table of answers") from None

    def ranges(self, question: str) -> dict[str, str]:
        """For each answer that occurs, the releases that gave it, as text."""
        answers = self.answers.get(question, {})
        return {
            word: describe_versions(release for release in answers if answers[release] == word)
            for word in ("yes", "no", "n/a")
            if word in answers.values()
        }

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


@functools.cache
def shipped_table() -> AnswerTable:
    return AnswerTable.read(SHIPPED)
