"""The code of an environment or of a published release, ready for lookups."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from probe.environments.selection import Choice
from probe.source.distributions import distributions_in
from probe.source.lookup import Codebase
from probe.source.modules import Files


def codebase_on(search_paths: Iterable[str | os.PathLike[str]]) -> Codebase:
    """The code that `search_paths` make importable. Bare names mean scikit-learn's."""
    folders = [Path(path) for path in search_paths if os.path.isdir(path)]
    sklearn = next(distributions_in(folders, "scikit_learn"), None)
    # An editable scikit-learn is found by an import hook, so its checkout is on no search path.
    checkout = [sklearn.editable_folder] if sklearn and sklearn.editable_folder else []
    label = sklearn.label if sklearn else "scikit-learn"
    return Codebase(Files([*folders, *checkout]), home="sklearn", label=label)


def codebase_of(choice: Choice, announce: Callable[[str], None] | None = None) -> Codebase:
    """The code of a chosen environment. A release is read from its wheel, and never run."""
    if choice.release is None:
        return codebase_on(choice.prepare().search_paths())
    from probe.environments.sources import has_source, release_source

    if announce and not has_source(choice.release):
        announce(f"Downloading the wheel of scikit-learn {choice.release} to read its source.")
    return codebase_on([release_source(choice.release)])
