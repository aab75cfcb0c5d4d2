"""Code and output as HTML that fits any screen: lines wrap, and small tables keep their columns."""

import io
import itertools
import re
from collections.abc import Sequence
from html import escape

from rich.console import Console
from rich.style import Style
from rich.text import Text

# A wider table would be too small to read on a phone, so it wraps like any other text.
_WIDEST_TABLE = 54

_ADDRESS = re.compile(r"(https://github\.com/[\w./#-]*\w)")
# Line numbers and the marks of a diff or a tree are part of the margin that a line wraps under.
_MARGIN = re.compile(r"(?:[ \d+|│├└─-]* (?= )|[-+] )? *")
_GAP_BETWEEN_COLUMNS = re.compile(r"[^\s\d] {2,}\S|\S +\S+ {2,}\d")
_GOOD_PLACE_TO_BREAK = re.compile(r"\(|\.(?![\d .])")
_CONSOLE = Console(file=io.StringIO())


def _linked(text: str) -> str:
    """Escaped text with live addresses, in which a long dotted name may break between its parts."""
    return "".join(
        f'<a href="{part}">{part}</a>'
        if _ADDRESS.fullmatch(part)
        else _GOOD_PLACE_TO_BREAK.sub(r"\g<0><wbr>", escape(part))
        for part in _ADDRESS.split(text)
    )


def _coloured(line: Text) -> str:
    """The line as HTML, with a class for each terminal colour, so both share one highlighter."""
    pieces = []
    for piece, style, _ in line.render(_CONSOLE):
        style = style or Style()
        colour = style.color and style.color.name.removeprefix("bright_")
        classes = [colour, style.bold and "bold", style.dim and "dim"]
        names = " ".join(name for name in classes if name)
        html = _linked(piece)
        pieces.append(f'<span class="{names}">{html}</span>' if names else html)
    return "".join(pieces)


def _line(line: Text) -> str:
    margin = _MARGIN.match(line.plain)
    depth = margin.end() if margin else 0
    return f'<span class="line" style="--margin:{depth}">{_coloured(line)}\n</span>'


def _paragraph(lines: Sequence[Text]) -> str:
    html = "".join(map(_line, lines))
    columns = max(line.cell_len for line in lines)
    if columns <= _WIDEST_TABLE and any(_GAP_BETWEEN_COLUMNS.search(line.plain) for line in lines):
        return f'<span class="table" style="--columns:{columns}">{html}</span>'
    return html


def _listing(kind: str, label: str, html: str) -> str:
    return (
        f'<figure class="listing {kind}"><figcaption>{label}</figcaption>'
        f'<div class="highlight"><pre>{html}</pre></div></figure>'
    )


def code_html(code: Text, label: str) -> str:
    """A block that the reader may copy. `label` is HTML."""
    return _listing("code", label, "".join(map(_line, code.split(allow_blank=True))))


def output_html(output: Text) -> str:
    paragraphs = itertools.groupby(output.split(allow_blank=True), key=bool)
    html = "".join(_paragraph(list(lines)) for _, lines in paragraphs)
    return _listing("output", "Output", html)
