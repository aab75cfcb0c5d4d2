"""Which statement gives a name its meaning in a scope, judged without running any."""

import ast
from collections.abc import Iterator, Sequence

from probe.source.definitions import Scope, is_accessor, own_statements


def by_precedence(body: Sequence[ast.stmt], *, hints: bool) -> Iterator[ast.stmt]:
    """The statements of one scope, in the order in which to look for a name's definition.

    A later statement overrides an earlier one, so it comes first. Of an `if` or a `try`, the branch
    that usually runs comes first. `hints` adds the branches that an import never runs, such as
    those for type checkers.
    """
    for node in reversed(body):
        yield node
        if isinstance(node, Scope) or not hasattr(node, "body"):
            continue
        orelse = getattr(node, "orelse", [])
        if isinstance(node, ast.If):
            never_runs = ast.unparse(node.test).endswith(("TYPE_CHECKING", "'__main__'"))
            blocks = [orelse, node.body if hints else []] if never_runs else [node.body, orelse]
        else:
            fallbacks = [handler.body for handler in getattr(node, "handlers", [])]
            blocks = [getattr(node, "finalbody", []), orelse, node.body, *fallbacks]
        for block in blocks:
            yield from by_precedence(block, hints=hints)


def names_defined(node: ast.stmt) -> list[str]:
    """The names that a `def`, `class` or assignment binds."""
    if isinstance(node, Scope):
        return [] if is_accessor(node) else [node.name]
    if isinstance(node, ast.AnnAssign) and node.value:
        targets: Sequence[ast.expr] = [node.target]
    elif isinstance(node, ast.Assign):
        targets = node.targets
    else:
        return []
    return [
        part.id
        for target in targets
        for part in ast.walk(target)
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    ]


def star_exports(module: ast.Module, name: str) -> bool:
    """Whether `from module import *` would carry `name`, if the module has it."""
    values = [
        node.value
        for node in own_statements(module)
        if isinstance(node, ast.Assign | ast.AugAssign)
        and ast.unparse(node.target if isinstance(node, ast.AugAssign) else node.targets[0])
        == "__all__"
    ]
    listed = [value for value in values if isinstance(value, ast.List | ast.Tuple)]
    if any(getattr(item, "value", None) == name for value in listed for item in value.elts):
        return True
    fully_listed = bool(values) and len(listed) == len(values)
    return not fully_listed and not name.startswith("_")


def warns_of_deprecation(module: ast.Module) -> bool:
    return any(
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
        and "DeprecationWarning" in ast.unparse(node)
        and ast.unparse(node.value.func).endswith("warn")
        for node in module.body
    )
