"""Colours Python code with the terminal's own palette, which suits light and dark alike."""

from collections.abc import Sequence

from pygments.lexers.python import PythonLexer  # type: ignore[import-untyped]
from pygments.token import Token  # type: ignore[import-untyped]
from rich.text import Text

# rich.syntax would do this too, but importing it takes longer than the lookup that it shows.
_STYLES = (
    (Token.Comment, "dim"),
    (Token.Keyword, "blue"),
    (Token.Operator.Word, "blue"),
    (Token.Name.Function, "bold green"),
    (Token.Name.Class, "bold green"),
    (Token.Name.Decorator, "magenta"),
    (Token.Name.Builtin, "cyan"),
    (Token.Number, "cyan"),
    (Token.String, "yellow"),
)


def highlighted(rows: Sequence[tuple[str, str]]) -> Text:
    """Each row is a gutter and a line of code."""
    gutters = (gutter for gutter, _ in rows)
    listing = Text.assemble((next(gutters), "dim"))
    code = "\n".join(line for _, line in rows)
    for _, kind, token in PythonLexer().get_tokens_unprocessed(code):
        style = next((style for family, style in _STYLES if kind in family), None)
        first, *following = token.split("\n")
        listing.append(first, style)
        for piece in following:
            listing.append("\n").append(next(gutters), "dim").append(piece, style)
    return listing
