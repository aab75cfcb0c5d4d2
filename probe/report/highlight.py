"""Colours Python code with the terminal's own palette, which suits light and dark alike.

Loading the Pygments lexer behind rich.syntax would add a third to the time of `probe source`.
"""

import builtins
import keyword
import re
from collections.abc import Iterator, Sequence

from rich.text import Text

_TOKEN = re.compile(
    "|".join(
        [
            r"(?P<comment>#.*)",
            r"""(?P<string>[rbfuRBFU]{0,2}(?P<quote>'''|"{3}|'|")(?s:\\.|[^\\])*?(?P=quote))""",
            r"(?P<decorator>^[ \t]*@[\w.]+)",
            r"(?P<defined>(?:(?<=\bdef )|(?<=\bclass ))\w+)",
            r"(?P<number>\d[\w.]*)",
            r"(?P<word>\.?\w+)",  # With its dot, so that `X.sum` is not taken for the built-in.
        ]
    ),
    re.MULTILINE,
)
_KIND_STYLES = {
    "comment": "dim",
    "string": "yellow",
    "decorator": "magenta",
    "defined": "bold green",
    "number": "cyan",
}
_WORD_STYLES = dict.fromkeys([*dir(builtins), "self"], "cyan") | dict.fromkeys(
    keyword.kwlist, "blue"
)


def highlighted(rows: Sequence[tuple[str, str]]) -> Text:
    """Each row is a gutter and a line of code."""
    gutters = (gutter for gutter, _ in rows)
    listing = Text.assemble((next(gutters, ""), "dim"))
    for piece, style in _pieces("\n".join(line for _, line in rows)):
        first, *following = piece.split("\n")
        listing.append(first, style)
        for line in following:
            listing.append("\n").append(next(gutters, ""), "dim").append(line, style)
    return listing


def _pieces(code: str) -> Iterator[tuple[str, str | None]]:
    done = 0
    for token in _TOKEN.finditer(code):
        if style := _KIND_STYLES.get(token.lastgroup or "") or _WORD_STYLES.get(token[0]):
            yield code[done : token.start()], None
            yield token[0], style
            done = token.end()
    yield code[done:], None
