"""Finds where an attribute such as `best_score_` is set. It has no definition of its own."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probe.source.definitions import Definition, Excerpt, Function
from probe.source.lookup import Codebase
from probe.source.modules import Module, UnreadableSource
from probe.source.statements import Statement, statements_of
from probe.source.symbols import parse_symbol


class Setter(NamedTuple):
    """A function that sets the attribute, or a property that computes it."""

    function: Definition
    statements: Sequence[Excerpt]


class Attribute(NamedTuple):
    name: str
    setters: list[Setter]


def find_attribute(codebase: Codebase, symbol: str) -> Attribute | None:
    """Where the attribute is set, or None if no statement sets it.

    `best_score_` is looked for in all of the package, and `GridSearchCV.best_score_` in that class
    and its bases.
    """
    *owner, name = parse_symbol(symbol)
    scope = codebase.find(".".join(owner)) if owner else None
    if scope and scope.kind == "class":
        order = codebase.resolver.method_order(scope)
        scopes = [base for base in order if isinstance(base, Definition)]
    elif scope and not (scope.kind == "module" and scope.module.is_package):
        scopes = [scope]
    else:
        package = scope.module.name if scope else codebase.home
        scopes = list(_mentioning(codebase.files.under(package), name))
    setters = [setter for each in scopes for setter in _setters_in(each, name)]
    if not any(setter.statements[0] != setter.function.excerpt for setter in setters):
        return None  # Properties alone are ordinary definitions.
    return Attribute(name, setters)


def _mentioning(modules: Sequence[Module], name: str) -> Iterator[Definition]:
    """The modules whose text suggests that they set it. Parsing all would take seconds."""
    may_set = re.compile(rb"""(?:\.|def |['"])%s\b""" % name.encode())
    for module in modules:
        if may_set.search(module.content):
            try:
                yield Definition.of_module(module)
            except UnreadableSource:
                continue


def _setters_in(scope: Definition, name: str) -> Iterator[Setter]:
    for function in (scope, *scope.descendants()):
        # A closure's statements are listed with the function around it.
        if not isinstance(function.node, Function) or function.kind == "closure":
            continue
        if function.name == name:
            yield Setter(function, [function.excerpt])
        elif name in function.excerpt.text and (
            found := [s.header for s in statements_of(function) if _sets(s, name)]
        ):
            yield Setter(function, found)


def _sets(statement: Statement, name: str) -> bool:
    match statement.node:
        case ast.Expr(ast.Call(ast.Name("setattr"), [_, ast.Constant(value), _])):
            return bool(value == name)
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign(value=ast.expr()):
            return any(
                isinstance(part, ast.Attribute)
                and part.attr == name
                and isinstance(part.ctx, ast.Store)
                for part in ast.walk(statement.node)
            )
    return False
