"""Lets `ast` read the Python 2 in old commits."""

import ast
import re

from probe.source.modules import Module

# The result only has to parse, keep its line numbers and differ when the original differs.
# `print, x` is a tuple, which may go on over several lines exactly as the statement did.
_REWRITES = (
    (r"(^\s*|[:;] *)(print|exec) +(?=[^\s(=>])", r"\1\2, "),
    (r"^(\s*)raise +([\w.]+ *,)", r"\1raise_, \2"),
    (r"^(\s*except\b.*), *(\w+) *:", r"\1 as \2:"),
    (r"(?<![\w.])0([0-7]+)\b(?![.eE])", r"0o\1"),
    (r"\b(\d+|0x[0-9a-fA-F]+)L\b", r"\1"),
    (r"\basync\b", "async_"),
    (r"\bur(?=['\"])", "r"),
    (r" <> ", " != "),
)


class OldModule(Module):
    def parse(self, text: str) -> ast.Module:
        try:
            return super().parse(text)
        except SyntaxError:
            for pattern, replacement in _REWRITES:
                text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
            return super().parse(text.expandtabs())
