"""See which rows each scikit-learn model really saw.

Names load on first use, so that the command line starts without NumPy or scikit-learn.

PYTEST_DONT_REWRITE: without this word, pytest warns under `probe run -m pytest` that the package
of one of its plugins was imported before it could rewrite the assertions in it.
"""

import importlib

TYPE_CHECKING = False  # Importing `typing` for this would slow every command down.
if TYPE_CHECKING:
    from probe import strategies
    from probe.analysis.findings import Finding
    from probe.analysis.runs import Fit, Run
    from probe.api.preview import preview
    from probe.api.recording import Recording, load, record
    from probe.api.searches import assert_same_splits, instrument
    from probe.api.splitters import check_splitter
    from probe.errors import (
        BadArgument,
        FindingsFound,
        ProbeError,
        RecordingFileError,
        SplitsNotIdentical,
        SplitterFault,
    )

__version__ = "0.1.0"

__all__ = [
    "BadArgument",
    "Finding",
    "FindingsFound",
    "Fit",
    "ProbeError",
    "Recording",
    "RecordingFileError",
    "Run",
    "SplitsNotIdentical",
    "SplitterFault",
    "assert_same_splits",
    "check_splitter",
    "instrument",
    "load",
    "preview",
    "record",
    "strategies",
]

_HOMES = {
    "analysis.findings": ("Finding",),
    "analysis.runs": ("Fit", "Run"),
    "api.preview": ("preview",),
    "api.recording": ("Recording", "load", "record"),
    "api.searches": ("assert_same_splits", "instrument"),
    "api.splitters": ("check_splitter",),
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'probe' has no attribute {name!r}")
    if name == "strategies":
        return importlib.import_module("probe.strategies")
    home = next((module for module, names in _HOMES.items() if name in names), "errors")
    return getattr(importlib.import_module(f"probe.{home}"), name)


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext probe` calls."""
    importlib.import_module("probe.integrations.notebook").load(shell)


def unload_ipython_extension(shell: object) -> None:
    importlib.import_module("probe.integrations.notebook").unload(shell)


def __dir__() -> "list[str]":
    return [*__all__, "__version__"]
