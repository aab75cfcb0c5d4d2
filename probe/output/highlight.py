"""Colours Python code with the terminal's own palette, which suits light and dark alike."""

from collections.abc import Sequence

from rich.text import Text


def highlighted(rows: Sequence[tuple[str, str]]) -> Text:
    """Each row is a gutter, such as a line number, and a line of code."""
    # Imported late, because output that goes to a pipe has no colours and need not load Pygments.
    from rich.syntax import Syntax

    code = "\n".join(line for _, line in rows)
    # The lines are coloured together, since a string can span several of them.
    coloured = Syntax(code, "python", theme="ansi_light", tab_size=0).highlight(code)
    lines = zip(rows, coloured.split("\n", allow_blank=True), strict=False)
    return Text("\n").join(Text.assemble((gutter, "dim"), line) for (gutter, _), line in lines)
