"""The shipped table of scikit-learn releases, and the ways of naming several at once."""

import csv
import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from packaging.version import Version

from probe.errors import ProbeError

Value = TypeVar("Value")

SPEC_HELP = "1.5.2, 1.5 (its newest patch), a range 1.3..1.10, minors, all, latest, or a comma list"
_MINOR = re.compile(r"[0-9]{1,4}\.[0-9]{1,4}")
_EXACT = re.compile(_MINOR.pattern + r"\.[0-9]{1,4}((rc|\.post)[0-9]{1,4})?")


class Release(NamedTuple):
    version: str
    """Always three numbers, as in 0.18.0, since 0.18 in a spec means that minor's newest patch."""
    published_as: str
    released: str
    pythons: tuple[str, ...]
    """The Pythons that it has Linux x86-64 wheels for, oldest first."""
    dependencies_as_of: str
    """Later NumPy and SciPy releases may install beside it and then fail to import."""


def full_version(version: str) -> str:
    """0.18 as 0.18.0."""
    return f"{version}.0" if _MINOR.fullmatch(version) else version


def is_exact(name: str) -> bool:
    """Whether `name` has the form of one release, such as 1.5.2."""
    return bool(_EXACT.fullmatch(name.strip()))


@functools.cache
def release_table() -> dict[str, Release]:
    """Every release that this package knows, by version, oldest first."""
    _, *rows = csv.reader(Path(__file__).with_suffix(".csv").read_text("utf-8").splitlines())
    releases = (
        Release(full_version(name), name, released, tuple(pythons.split()), as_of)
        for name, released, pythons, as_of in rows
    )
    return {release.version: release for release in releases}


def git_tag(version: str) -> str:
    """The release's tag in scikit-learn's repository, which is the name it was published under."""
    release = release_table().get(full_version(version))
    return release.published_as if release else version


def parse_spec(spec: str, newer: Sequence[str] = ()) -> list[str]:
    """The versions that `spec` names, oldest first. `newer` adds releases that the table lacks."""
    known = sorted({*release_table(), *newer}, key=Version)
    versions = {version for term in spec.split(",") for version in _expand(term.strip(), known)}
    return sorted(versions, key=Version)


def _expand(term: str, known: list[str]) -> list[str]:
    if term == "all":
        return known
    if term == "minors":
        return list({Version(version).release[:2]: version for version in known}.values())
    first, dots, last = (part.strip() for part in term.partition(".."))
    if not dots:
        return _matches(term, known)[-1:]
    low, high = _matches(first, known)[0], _matches(last, known)[-1]
    if Version(low) > Version(high):
        raise ProbeError(f"the range {term} runs backwards; write {last}..{first}")
    inside = [v for v in known if Version(low) < Version(v) <= Version(high)]
    # A minor at the end is only a bound, and may lie past the newest release, as in 1.5..2.0.
    return [low, *inside, high] if is_exact(last) else [low, *inside]


def _matches(name: str, known: list[str]) -> list[str]:
    """The one release of an exact version, or all those of a minor."""
    if name == "latest":
        return known[-1:]
    if not (_MINOR.fullmatch(name) or is_exact(name)):
        raise ProbeError(f"{name[:40]!r} is not a scikit-learn release. Use {SPEC_HELP}.")
    wanted = Version(name)
    same_minor = [v for v in known if Version(v).release[:2] == wanted.release[:2]]
    if same_minor and _MINOR.fullmatch(name):
        return same_minor
    # 1.4.1 was only ever published as 1.4.1.post1.
    for version in same_minor:
        if str(wanted) in (version, Version(version).base_version):
            return [version]
    if wanted > Version(next(reversed(release_table()))):
        return [full_version(str(wanted))]
    if wanted < Version(known[0]):
        raise ProbeError(f"scikit-learn {name} is too old: model_selection began in {known[0]}")
    nearby = f" That minor has {', '.join(same_minor)}." if same_minor else ""
    raise ProbeError(f"scikit-learn has no release {name}.{nearby}")


def describe_versions(versions: Iterable[str]) -> str:
    """As in "0.18.1 to 0.19.2, 1.5.2". A range stands for every release between its ends."""
    following = dict(itertools.pairwise(release_table()))
    stretches: list[list[str]] = []
    for version in versions:
        if stretches and following.get(stretches[-1][-1]) == version:
            stretches[-1].append(version)
        else:
            stretches.append([version])
    return ", ".join(s[0] if len(s) == 1 else f"{s[0]} to {s[-1]}" for s in stretches)


def fold(pairs: Iterable[tuple[str, Value]]) -> list[tuple[str, Value]]:
    """Merge neighbouring (version, value) pairs of equal value into (versions as text, value)."""
    return [
        (describe_versions(version for version, _ in agreeing), value)
        for value, agreeing in itertools.groupby(pairs, key=lambda pair: pair[1])
    ]
