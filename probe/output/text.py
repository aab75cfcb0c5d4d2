"""Makes text safe to show: in any encoding, and with no effect on a terminal or on Markdown."""

import codecs
import io
import re
import sys
from collections.abc import Iterable

COMMENT_LIMIT = 600  # Stack Overflow's, in characters.

# What reports draw with, and its look-alike in ASCII. Each is as wide, so columns stay aligned.
_LOOK_ALIKES = dict(
    zip("▌─━│┃├└┌┐┘┤┬┴┼╭╮╰╯█▓▒░■□•·→←…", "|--|||`+++|+++++++##+.#.*.><~", strict=True)
)


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_LOOK_ALIKES.get(c) or ascii(c)[1:-1] for c in lacking), error.end


codecs.register_error("split-probe", _in_ascii)


def tolerate_encoding(stream: object) -> None:
    """Have a stream spell in ASCII whatever its encoding lacks, rather than fail.

    On Windows, output that is sent to a file or a pipe has a code page such as cp1252.
    """
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="split-probe")


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Spell out control characters, so that no escape sequence reaches a terminal."""
    if text.isprintable():
        return text
    kept = "\n\t" if keep_lines else ""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    """Print to standard error, so that the message stays out of output that is piped or saved."""
    print(printable(message, keep_lines=True), file=sys.stderr, flush=True)


def say_as_probe(message: str) -> None:
    """The same, marked so that it is not taken for the output of the user's program."""
    say(f"probe: {message}")


def code_span(text: str) -> str:
    """Inline Markdown code that `text` cannot break out of."""
    text = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def comment(sentences: Iterable[str]) -> str:
    """Joins as many of `sentences` as fit a comment on Stack Overflow.

    One that does not fit is left out whole, since cutting it could break its Markdown.
    """
    text = ""
    for sentence in filter(None, sentences):
        longer = f"{text} {sentence}".lstrip()
        if len(longer) < COMMENT_LIMIT:
            text = longer
    return text
