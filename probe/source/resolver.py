"""Follows imports, aliases and base classes the way Python would."""

import ast
import builtins
import sys
from collections.abc import Iterator
from typing import NamedTuple

from probe.errors import ProbeError
from probe.source.bindings import by_precedence, names_defined, star_exports
from probe.source.definitions import Definition, own_statements
from probe.source.modules import Files, Module, Namespace


class Opaque(NamedTuple):
    """Something with no Python source to read here."""

    module: str
    qualname: str
    compiled: bool  # Otherwise it is absent from the search paths, or made at run time.

    @property
    def full_name(self) -> str:
        return f"{self.module}.{self.qualname}".strip(".")


# A Module is left unparsed until one of its names is needed.
Target = Definition | Module | Namespace | Opaque
Base = Definition | Opaque
OBJECT = Opaque("builtins", "object", compiled=True)


class Resolver:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._in_progress: set[tuple[ast.AST, str, int]] = set()
        self._orders: dict[ast.AST, list[Base]] = {}

    def module(self, name: str) -> Target | None:
        found = self.files.module(name)
        if not isinstance(found, Module) and (
            name in sys.builtin_module_names or self.files.is_extension(name)
        ):
            return Opaque(name, "", compiled=True)
        return found

    def attribute(self, owner: Target, name: str) -> Target | None:
        if isinstance(owner, Opaque):
            return owner._replace(qualname=f"{owner.qualname}.{name}".lstrip("."))
        if isinstance(owner, Namespace):
            return self.module(f"{owner.name}.{name}")
        if isinstance(owner, Module):
            bound = self.bound_in(Definition.of_module(owner), name)
            return bound or (self.module(f"{owner.name}.{name}") if owner.is_package else None)
        for scope in self.ancestry(owner) if owner.kind == "class" else [owner]:
            if isinstance(scope, Definition):
                if bound := self.bound_in(scope, name):
                    return bound
            elif scope.module == "builtins" and name in vars(getattr(builtins, scope.qualname)):
                return self.attribute(scope, name)
        return None

    def bound_in(self, scope: Definition, name: str, before: int = sys.maxsize) -> Target | None:
        """What `name` means in `scope` once the lines above `before` have run."""
        question = (scope.node, name, before)
        if question in self._in_progress:
            return None  # Circular imports, or `from . import submodule` in a package.
        self._in_progress.add(question)
        try:
            absent = None
            # A module's hints name what it imports lazily; a class's are only stubs.
            for node in by_precedence(getattr(scope.node, "body", []), hints=not scope.parent):
                bound = self._bound_by(scope, node, name) if node.lineno < before else None
                if isinstance(bound, Opaque) and not bound.compiled:
                    absent = absent or bound  # The import would fail, so a fallback may apply.
                elif bound:
                    return bound
            return absent
        finally:
            self._in_progress.remove(question)

    def bases(self, cls: Definition) -> list[Base]:
        assert isinstance(cls.node, ast.ClassDef) and cls.parent
        bases: list[Base] = []
        for written in cls.node.bases:
            expressions = [written]
            # How code that also ran on Python 2 names its metaclass, before the real bases.
            if isinstance(written, ast.Call) and "with_metaclass" in ast.unparse(written.func):
                expressions = written.args[1:]
            for expression in expressions:
                generic = expression.value if isinstance(expression, ast.Subscript) else expression
                base = self._evaluate(cls.parent, generic, cls.node.lineno)
                if isinstance(base, Opaque) or (
                    isinstance(base, Definition) and base.kind == "class"
                ):
                    bases.append(base)
                else:
                    bases.append(Opaque("", ast.unparse(expression), compiled=False))
        return bases or [OBJECT]

    def method_order(self, cls: Base) -> list[Base]:
        """The class's `__mro__`."""
        if isinstance(cls, Opaque):
            return [cls] if cls == OBJECT else [cls, OBJECT]
        if cls.node not in self._orders:
            self._orders[cls.node] = [cls]  # Ends the recursion if two classes name each other.
            bases = self.bases(cls)
            orders = [self.method_order(base) for base in bases]
            self._orders[cls.node] = [cls, *_merge(cls, [*orders, bases])]
        return self._orders[cls.node]

    def ancestry(self, cls: Base) -> Iterator[Base]:
        """Yields what `method_order` lists, but lazily, so that remote bases are seldom parsed."""
        chain = [cls]
        yield cls
        while isinstance(cls, Definition):
            first, *others = self.bases(cls)
            if others or first in chain:
                break
            chain.append(cls := first)
            yield cls
        yield from self.method_order(cls)[1:]

    def _bound_by(self, scope: Definition, node: ast.stmt, name: str) -> Target | None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                if (alias.asname or alias.name.partition(".")[0]) == name:
                    return self._imported(alias.name if alias.asname else name)
        elif isinstance(node, ast.ImportFrom):
            return self._imported_from(scope.module, node, name)
        elif name in names_defined(node):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                meant = self._evaluate(scope, _undecorated(node.value), node.lineno)
                if meant and not (isinstance(meant, Definition) and meant.kind == "value"):
                    return meant
            return Definition(scope.module, node, name, scope)
        return None

    def _imported(self, name: str) -> Target:
        return self.module(name) or Opaque(name, "", compiled=False)

    def _imported_from(self, importer: Module, node: ast.ImportFrom, name: str) -> Target | None:
        original = next((a.name for a in node.names if (a.asname or a.name) == name), None)
        if original is None and node.names[0].name != "*":
            return None
        source = self._source_of(importer, node)
        if original:
            return self.attribute(source, original) or self._unwritten(source, original)
        if isinstance(source, Module) and star_exports(source.tree, name):
            return self.bound_in(Definition.of_module(source), name)
        return None

    def _source_of(self, importer: Module, node: ast.ImportFrom) -> Target:
        package = importer.path.split("/")[: -node.level] if node.level else []
        return self._imported(".".join([*package, *filter(None, [node.module])]))

    def _unwritten(self, source: Target, name: str) -> Opaque | None:
        """A name that can be imported from `source`, although no statement there binds it."""
        if not isinstance(source, Module):
            return None
        for node in own_statements(source.tree):
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                starred = self._source_of(source, node)
                if isinstance(starred, Opaque):
                    return starred._replace(qualname=name)
        return Opaque(source.name, name, compiled=False)

    def _evaluate(self, scope: Definition, expression: ast.expr, line: int) -> Target | None:
        """What a name or dotted name means at that line of `scope`. Anything else gives None."""
        if isinstance(expression, ast.Attribute):
            owner = self._evaluate(scope, expression.value, line)
            return owner and self.attribute(owner, expression.attr)
        if not isinstance(expression, ast.Name):
            return None
        if bound := self.bound_in(scope, expression.id, before=line):
            return bound
        if scope.parent:
            # A function's body runs later, when the scopes around it are complete.
            return self._evaluate(
                scope.parent, expression, line if scope.kind == "class" else sys.maxsize
            )
        if isinstance(getattr(builtins, expression.id, None), type):
            return Opaque("builtins", expression.id, compiled=True)
        return None


def _undecorated(value: ast.expr) -> ast.expr:
    """`path = staticmethod(enet_path)` means `enet_path`."""
    match value:
        case ast.Call(ast.Name("staticmethod" | "classmethod" | "property"), [function, *_]):
            return function
    return value


def _merge(cls: Definition, orders: list[list[Base]]) -> list[Base]:
    """Python's rule for ordering the bases of a class, the C3 linearization."""
    merged: list[Base] = []
    while orders := [order for order in orders if order]:
        free = (order[0] for order in orders if not any(order[0] in o[1:] for o in orders))
        head = next(free, None)
        if head is None:
            raise ProbeError(f"the bases of {cls.full_name} have no consistent order")
        merged.append(head)
        orders = [[base for base in order if base != head] for order in orders]
    return merged
