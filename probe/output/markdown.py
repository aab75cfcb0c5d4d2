"""Markdown that GitHub and Stack Overflow both render, and that no text inside can break."""

import re
import sys
from collections.abc import Iterable

from probe.output.text import printable


def fenced(lines: Iterable[str], language: str = "text") -> str:
    code = printable("\n".join(lines), keep_lines=True)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code}\n{fence}"


def bullets(points: Iterable[str]) -> str:
    return "\n".join(f"- {point}" for point in points if point)


def linked(text: str, url: str | None) -> str:
    return f"[{text}]({url})" if url else text


def paragraphs(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))


def print_markdown(markdown: str) -> None:
    """Not through rich, which would wrap the lines."""
    encoding = sys.stdout.encoding or "utf-8"
    print(markdown.encode(encoding, "replace").decode(encoding))
