"""Splits a definition into statements, to pick them by pattern and to compare two versions."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from probe.errors import ProbeError
from probe.source.definitions import BLOCKS, Definition, Excerpt, first_line, is_prose, last_line
from probe.source.modules import Module

_STRING_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*""")


class PatternMissed(ProbeError):
    """No statement of a definition holds the pattern."""


@dataclass(eq=False)
class Statement:
    """A simple statement, or one header (`for ...:`, `else:`) of a compound one."""

    node: ast.AST | None
    keyword: str  # What the node does not tell: `elif`, `else` or `finally`.
    depth: int
    header: Excerpt
    whole: Excerpt  # With the block that it governs.

    @cached_property
    def code(self) -> str:
        """The same text for any way of formatting the header."""
        if self.node is None:
            return self.keyword
        header = copy.copy(self.node)
        for field in BLOCKS:
            if hasattr(header, field):
                setattr(header, field, [])
        # The `u` of u"text" is only spelling.
        return self.keyword + ast.dump(header).replace(", kind='u'", "")

    def holds(self, patterns: Sequence[str]) -> bool:
        code = _squeezed(without_comments(self.header.text))
        return any(_squeezed(pattern) in code for pattern in patterns)


def statements_of(definition: Definition) -> list[Statement]:
    """Every statement at any depth, in order. Docstrings are left out."""
    node = definition.node
    body = node.body if isinstance(node, ast.Module) else [node]
    return [s for child in body for s in _flatten(definition.module, child, 0)]


def pick(definition: Definition, *patterns: str) -> list[Excerpt]:
    """The statements that hold any of `patterns`, each with the block that it governs.

    A pattern is a piece of code such as `cv.split(`. Spacing, line breaks and the kind of quote
    do not count, and comments and docstrings never match.
    """
    check_patterns(patterns)
    picked: list[Excerpt] = []
    for statement in statements_of(definition):
        if statement.holds(patterns) and not (picked and statement.whole.last <= picked[-1].last):
            picked.append(statement.whole)
    if not picked:
        raise PatternMissed(
            f"no statement of {definition.full_name} holds {' or '.join(map(repr, patterns))} "
            "(a pattern is plain code, not a regular expression)"
        )
    return picked


def check_patterns(patterns: Sequence[str]) -> None:
    if not all(pattern.strip() for pattern in patterns):
        raise ProbeError("a pattern cannot be empty")


def without_comments(code: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or "", code)


def _squeezed(code: str) -> str:
    """The code without what a formatter may change: spaces, the kind of quote, a closing comma."""
    return "".join(code.split()).replace('"', "'").replace(",)", ")")


def _flatten(module: Module, node: Any, depth: int, keyword: str = "") -> Iterator[Statement]:
    if is_prose(node):
        return
    first = _start(node)
    block = getattr(node, "body", None) or getattr(node, "cases", [])
    last = last_line(node.body[-1] if isinstance(node, ast.match_case) else node)
    header_end = max(first, _code_line_above(module, _start(block[0]))) if block else last
    yield Statement(
        node, keyword, depth, Excerpt(module, first, header_end), Excerpt(module, first, last)
    )
    for child in block:
        yield from _flatten(module, child, depth + 1)
    for handler in getattr(node, "handlers", []):
        yield from _flatten(module, handler, depth)
    for field, word in (("orelse", "else"), ("finalbody", "finally")):
        if clause := getattr(node, field, []):
            yield from _flatten_clause(module, clause, depth, word)


def _flatten_clause(
    module: Module, clause: list[ast.stmt], depth: int, word: str
) -> Iterator[Statement]:
    line = _start(clause[0])
    opening = re.match(r"\s*(elif|else|finally)\b", module.lines[line - 1])
    if opening and opening[1] == "elif":
        yield from _flatten(module, clause[0], depth, "elif")
        return
    if not opening:
        line = _code_line_above(module, line)
    header = Excerpt(module, line, line)
    yield Statement(None, word, depth, header, header._replace(last=last_line(clause[-1])))
    for child in clause:
        yield from _flatten(module, child, depth + 1)


def _start(node: Any) -> int:
    return node.pattern.lineno if isinstance(node, ast.match_case) else first_line(node)


def _code_line_above(module: Module, line: int) -> int:
    line -= 1
    while line > 1 and module.lines[line - 1].lstrip()[:1] in ("", "#"):
        line -= 1
    return line
