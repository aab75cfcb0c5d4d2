"""The one way to make a rich console."""

import io
import sys

from rich.console import Console


def make_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup in strings: style with `rich.text.Text` instead."""
    if not stderr and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A legacy code page must not end a report.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
