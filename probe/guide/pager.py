"""Prints a screen at a time. Unlike `less`, it can hold a result back until it is predicted."""

import math
from collections.abc import Iterable

from rich.console import Console
from rich.control import Control
from rich.segment import ControlType
from rich.text import Text


class ReaderLeft(Exception):
    """The reader typed `q` or ended the input."""


class Pager:
    def __init__(self, console: Console, *, interactive: bool) -> None:
        self.console, self.interactive = console, interactive
        self._rows_shown = 0

    def show(self, lines: Iterable[Text]) -> None:
        for line in lines:
            rows = max(1, math.ceil(line.cell_len / max(1, self.console.width)))
            if line and self._rows_shown and self._rows_shown + rows > self.console.height - 2:
                self.pause("Enter: more")
            self.console.print(line, soft_wrap=True)
            self._rows_shown += rows

    def pause(self, invitation: str) -> None:
        if not self.interactive:
            return
        typed = self.ask(Text.assemble((f" {invitation}   q: quit ", "reverse"), " "))
        if not typed:  # A prediction that was typed stays on the screen, above the result.
            self.console.control(Control.move(y=-1), Control((ControlType.ERASE_IN_LINE, 2)))

    def ask(self, prompt: Text) -> str:
        self._rows_shown = 0
        try:
            typed = self.console.input(prompt).strip()
        except EOFError:
            self.console.print()
            raise ReaderLeft from None
        if typed.casefold() in ("q", "quit"):
            raise ReaderLeft
        return typed
