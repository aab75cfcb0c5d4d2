"""Reads `# probe: ignore[CODE]` from the lines that a program runs.

The codes go into the log, so that a saved recording gives the same result without its source.
"""

import contextlib
import functools
import io
import linecache
import re
import tokenize
from typing import Dict, List, Optional

_IGNORE = re.compile(r"#\s*probe:\s*ignore\b\s*(?:\[([^\]]*)\])?")


@functools.lru_cache(maxsize=16)
def _codes_by_line(source: str) -> Dict[int, List[str]]:
    """A comment covers all lines of its statement, since formatters move it among them."""
    by_line: Dict[int, List[str]] = {}
    first: Optional[int] = None  # The line on which the current statement began.
    comments: List[str] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            line = token.start[0]
            if token.type == tokenize.COMMENT:
                comments += [] if first is None else _IGNORE.findall(token.string)
            elif token.type == tokenize.NEWLINE:
                if first is not None and comments:
                    codes = re.findall(r"[\w-]+", " ".join(comments))
                    by_line.update(dict.fromkeys(range(first, line + 1), codes))
                first, comments = None, []
            elif first is None and token.string.strip():
                first = line
    return by_line


def ignored_at(filename: str, line: int) -> Optional[List[str]]:
    """The codes that a comment names for this line, or None if there is no such comment."""
    linecache.checkcache(filename)
    source = "".join(linecache.getlines(filename))
    return _codes_by_line(source + "\n").get(line) if _IGNORE.search(source) else None
