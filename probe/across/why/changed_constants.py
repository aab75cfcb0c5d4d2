"""Finds the constants that a function read and that two releases define differently."""

import ast
import contextlib
from collections.abc import Iterator

from probe.across.why.changed_code import line_hunks
from probe.across.why.suspects import Suspect, SuspectKind
from probe.across.why.traces import Trace, TracedFunction
from probe.errors import ProbeError
from probe.output.text import code_span
from probe.source.bindings import names_defined
from probe.source.definitions import Definition, Excerpt, own_statements
from probe.source.history.diff import same_code
from probe.source.resolver import Resolver
from probe.source.statements import statements_of


def _assigned_in(scope: Definition, name: str) -> Definition | None:
    """The assignment to `name`. Following imports would mean parsing much of NumPy and SciPy."""
    for node in own_statements(scope.node):
        if isinstance(node, ast.Assign | ast.AnnAssign) and name in names_defined(node):
            return Definition(scope.module, node, name, scope)
    return None


def _of_class(resolver: Resolver, module: str, cls: str, name: str) -> Definition | None:
    source = resolver.files.module(module) if module.startswith("sklearn.") else None
    with contextlib.suppress(ProbeError):
        owner = resolver.attribute(source, cls) if source else None
        if isinstance(owner, Definition) and owner.kind == "class":
            value = resolver.attribute(owner, name)
            return value if isinstance(value, Definition) and value.kind == "value" else None
    return None


def _named_by(
    node: ast.AST, user: Definition, owners: set[tuple[str, str]], resolver: Resolver
) -> Iterator[Definition | None]:
    """What `NAME`, `self.NAME` or `Class.NAME` means in `user`, if that is a constant."""
    match node:
        case ast.Name(name, ast.Load()):
            beside = user.parent if user.kind == "value" else None
            in_class = _assigned_in(beside, name) if beside else None
            yield in_class or _assigned_in(Definition.of_module(user.module), name)
        case ast.Attribute(ast.Name("self"), name):
            yield from (_of_class(resolver, *owner, name) for owner in sorted(owners))
        case ast.Attribute(ast.Name(cls), name) if cls.lstrip("_")[:1].isupper():
            yield _of_class(resolver, user.module.name, cls, name)


def _constants_read(function: TracedFunction, trace: Trace) -> dict[str, Definition]:
    """The constants on those of its lines that ran, and the constants that they are built from."""
    found: dict[str, Definition] = {}
    pending = [function.definition]
    for user in pending:
        for node in ast.walk(user.node):
            line = Excerpt(user.module, getattr(node, "lineno", 0), getattr(node, "lineno", 0))
            if user.kind != "value" and trace.first_ran(line) is None:
                continue
            for value in _named_by(node, user, function.owners, trace.codebase.resolver):
                if value and value.qualname not in found:
                    found[value.qualname] = value
                    pending.append(value)
    return found


def changed_constants(
    old: TracedFunction, new: TracedFunction, traces: tuple[Trace, Trace]
) -> Iterator[Suspect]:
    before, after = _constants_read(old, traces[0]), _constants_read(new, traces[1])
    for name, theirs in after.items():
        ours = before.get(name)
        if ours and not same_code(statements_of(ours), statements_of(theirs)):
            summary = f"Its value has changed, and {code_span(new.definition.qualname)} used it."
            hunks = line_hunks(ours.excerpt, theirs.excerpt)
            yield Suspect(name, SuspectKind.CONSTANT, summary, ours, theirs, hunks)
