"""Links lines of an installed file to the same lines on GitHub, when they are the same."""

import base64
import hashlib
from typing import NamedTuple

from probe.environments.releases import git_tag
from probe.source.definitions import Excerpt
from probe.source.distributions import owner_of

# Metadata tells neither how a project names its tags nor where its package lies in the
# repository, so only projects known to mirror their wheels are linked.
_REPOSITORIES = {"scikit-learn": "scikit-learn/scikit-learn", "joblib": "joblib/joblib"}
_WRITTEN_AT_BUILD_TIME = ("_built_with_meson.py", "_distributor_init.py")
_GENERATED_MARK = b"THIS FILE WAS AUTOMATICALLY GENERATED"


class Link(NamedTuple):
    release: str  # As in "scikit-learn 1.9.1"; empty if no distribution lists the file.
    url: str | None
    why_not: str = ""  # Completes "No link: ...".


def release_url(project: str, version: str, path: str, first: int, last: int) -> str | None:
    """For lines of a file that is known to be as released. With no `first`, for the whole file."""
    if project not in _REPOSITORIES:
        return None
    tag = git_tag(version) if project == "scikit-learn" else version
    lines = f"#L{first}" + (f"-L{last}" if last > first else "") if first else ""
    return f"https://github.com/{_REPOSITORIES[project]}/blob/{tag}/{path}{lines}"


def link_to(excerpt: Excerpt) -> Link:
    module = excerpt.module
    owner = owner_of(module)
    if owner is None:
        return Link("", None, "this file was not installed from a published release")
    digest = base64.urlsafe_b64encode(hashlib.sha256(module.content).digest()).decode()
    recorded = owner.recorded_hash(module.path)
    if owner.is_development_build:
        why_not = "this is a development build, which no tag matches"
    elif not recorded:
        why_not = "the installer left no checksum to show that this file is as released"
    elif recorded != f"sha256={digest.rstrip('=')}":
        why_not = "this file was edited after it was installed"
    elif module.path.endswith(_WRITTEN_AT_BUILD_TIME) or _GENERATED_MARK in module.content[:200]:
        why_not = "this file was generated when the release was built"
    elif owner.name not in _REPOSITORIES:
        why_not = f"probe does not know how {owner.name} tags its releases"
    else:
        url = release_url(owner.name, owner.version, module.path, excerpt.first, excerpt.last)
        return Link(owner.label, url)
    return Link(owner.label, None, why_not)
