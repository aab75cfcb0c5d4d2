"""A definition, and the lines of it that a reader is shown."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from probe.source.modules import Module

BLOCKS = ("body", "cases", "handlers", "orelse", "finalbody")
Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Excerpt(NamedTuple):
    """Lines `first` to `last` of a module, counted from 1 and inclusive."""

    module: Module
    first: int
    last: int

    @property
    def lines(self) -> list[str]:
        return self.module.lines[self.first - 1 : self.last]

    @property
    def text(self) -> str:
        """The lines, moved left by the first one's indentation."""
        margin = self.lines[0][: indentation(self.lines[0])]
        return "\n".join(line.removeprefix(margin) for line in self.lines)


class Definition(NamedTuple):
    """A function, class or assignment, or a whole module."""

    module: Module
    node: ast.stmt | ast.Module
    name: str
    parent: "Definition | None" = None

    @classmethod
    def of_module(cls, module: Module) -> "Definition":
        return cls(module, module.tree, "")

    @property
    def qualname(self) -> str:
        """As in `BaseSearchCV.fit.evaluate_candidates`; empty for a module."""
        return f"{self.parent.qualname}.{self.name}".lstrip(".") if self.parent else ""

    @property
    def full_name(self) -> str:
        return f"{self.module.name}.{self.qualname}".rstrip(".")

    @property
    def kind(self) -> Literal["module", "class", "function", "method", "closure", "value"]:
        if self.parent is None:
            return "module"
        if isinstance(self.node, ast.ClassDef):
            return "class"
        if isinstance(self.node, Function):
            if self.parent.kind == "module":
                return "function"
            return "method" if self.parent.kind == "class" else "closure"
        return "value"

    @property
    def excerpt(self) -> Excerpt:
        if isinstance(self.node, ast.Module):
            return Excerpt(self.module, 1, max(1, len(self.module.lines) - 1))
        return Excerpt(self.module, first_line(self.node), last_line(self.node))

    def descendants(self) -> Iterator["Definition"]:
        """Every function and class inside, at any depth, in the order written."""
        for node in own_statements(self.node):
            if isinstance(node, Scope):
                child = Definition(self.module, node, node.name, self)
                yield child
                yield from child.descendants()


def own_statements(scope: ast.AST) -> Iterator[ast.stmt]:
    """The statements that run in `scope` itself: inside its `if` and `with`, not its `def`."""
    for field in BLOCKS:
        for node in getattr(scope, field, ()):
            if isinstance(node, ast.stmt):
                yield node
            if not isinstance(node, Scope):
                yield from own_statements(node)


def is_prose(node: ast.AST) -> bool:
    """A docstring, or any other string that stands as a statement."""
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )


def is_accessor(node: ast.AST) -> bool:
    """A property's setter or deleter, which reuses the name that its getter defined."""
    return isinstance(node, Function) and any(
        isinstance(decorator, ast.Attribute) and decorator.attr in ("setter", "deleter")
        for decorator in node.decorator_list
    )


def first_line(node: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return decorators[0].lineno if decorators else node.lineno


def last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
