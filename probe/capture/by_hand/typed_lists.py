"""Tells whether the program's source spells out a choice of columns.

People keep the columns that they know to matter, and drop ids and the like. A ranking often agrees
with them, although it had no part in the choice.
"""

import linecache
import re
import sys
from typing import Set

from .. import frames
from ..content.keys import text_key

_LIST = re.compile(r"[\[(]([^\[\]()]*)[\])]")
_ITEM = re.compile(r"""'([^'\n]*)'|"([^"\n]*)"|\b(\d+)\b""")
_REMOVAL = re.compile(r"\b(?:drop|pop|remove|delete)\([^)]*|\bdel .*")


def _items(text: str) -> Set[int]:
    return {text_key("".join(groups)) for groups in _ITEM.findall(text)}


def _source() -> str:
    """The user's files on the stack, and a notebook's earlier cells, which are in the cache."""
    files = {each.f_code.co_filename for each in frames.user_frames(sys._getframe())}
    files.update(name for name in list(linecache.cache) if "ipy" in name or name.startswith("<"))
    return "".join(
        line for name in files if not frames.is_library(name) for line in linecache.getlines(name)
    )


def is_typed_out(kept: Set[int], dropped: Set[int]) -> bool:
    """Columns are given by the keys of their names, or else of their numbers."""
    source = _source()
    listed = [_items(text) & (kept | dropped) for text in _LIST.findall(source)]
    # A choice may be the sum of several lists, such as the numeric columns and the categories.
    for side in (kept, dropped):
        if side == set().union(*(each for each in listed if len(each) > 1 and each <= side)):
            return True
    return dropped <= _items(" ".join(_REMOVAL.findall(source)))
