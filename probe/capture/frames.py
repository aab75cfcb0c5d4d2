"""Reads the call stack."""

import functools
import os
from types import FrameType
from typing import Dict, Iterator, Optional

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_LIBRARY_FOLDERS = (PACKAGE_FOLDER, os.path.dirname(functools.__file__) + os.sep, "<frozen ")
_OUR_PACKAGES = ("probe.capture.", "probe.remote.", "_split_probe.")

# File names that mean little to a user, such as a notebook cell's, and what to call them.
source_names: Dict[str, str] = {}
NAMELESS = "<>"  # Stands for all code that has no file, such as the body of `%%time`.


def outward(frame: Optional[FrameType], stop_at: int = 0) -> Iterator[FrameType]:
    while frame is not None and id(frame) != stop_at:
        yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def in_sklearn(frame: FrameType) -> bool:
    return module_of(frame).startswith("sklearn.")


def is_ours(frame: FrameType) -> bool:
    """Also true of a second copy of this package, which `boot` can put beside the user's."""
    return module_of(frame).startswith(_OUR_PACKAGES)


@functools.lru_cache(maxsize=None)
def is_library(filename: str) -> bool:
    return filename.startswith(_LIBRARY_FOLDERS) or "-packages" + os.sep in filename


def user_location(frame: Optional[FrameType]) -> Optional[str]:
    """The innermost line of the user's own code, with no folders: they can name a person."""
    for candidate in outward(frame):
        filename = candidate.f_code.co_filename
        if not is_library(filename):
            name = source_names.get(filename) or os.path.basename(filename)
            if name.startswith("<"):
                name = source_names.get(NAMELESS, name)
            return f"{name}:{candidate.f_lineno}"
    return None
