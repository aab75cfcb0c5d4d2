"""Markdown that GitHub and Stack Overflow both render, and that no text inside can break."""

import re
import sys
from collections.abc import Iterable

from probe.output.text import code_span, printable

_MARKUP = r"(?P<link>@\w[\w/-]*|#\d+|(?:\w+://|www\.)[^\s`]+)|[\\`*\[\]<>#|~&$]|\b_+|_+\b"


def fenced(lines: Iterable[str], language: str = "text") -> str:
    """A block of code whose fence is longer than any run of backticks inside it."""
    code = printable("\n".join(lines), keep_lines=True)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code}\n{fence}"


def as_text(text: str) -> str:
    """A user's sentence, in which nothing renders but what they put between backticks."""
    parts = re.split(r"`([^`]+)`", printable(text))
    return "".join(
        code_span(part) if index % 2 else re.sub(_MARKUP, _neutral, part)
        for index, part in enumerate(parts)
    )


def _neutral(match: re.Match[str]) -> str:
    # GitHub turns a mention, an address or an issue's number into a link even if it is escaped.
    return code_span(match[0]) if match["link"] else "".join(f"\\{c}" for c in match[0])


def bullets(points: Iterable[str]) -> str:
    return "\n".join(f"- {point}" for point in points if point)


def linked(text: str, url: str | None) -> str:
    return f"[{text}]({url})" if url else text


def paragraphs(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))


def print_markdown(markdown: str) -> None:
    """Print with `print`, because rich would wrap long lines and so break links and code."""
    encoding = sys.stdout.encoding or "utf-8"
    print(markdown.encode(encoding, "replace").decode(encoding))
