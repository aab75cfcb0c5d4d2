"""Makes the source of a module of one release (the host) with code from another (the donor).

The result is only text, which the experiment loads in place of the module. No file is changed.
"""

import ast
import copy
from collections.abc import Iterable, Iterator

from probe.across.why.changed_code import defaults_of
from probe.across.why.suspects import Suspect, SuspectKind
from probe.source.bindings import names_defined
from probe.source.definitions import Definition, Function, own_statements
from probe.source.modules import Module


def can_graft(suspect: Suspect) -> bool:
    return bool(suspect.old and suspect.new)


def grafted(suspects: Iterable[Suspect], *, into_newer: bool) -> dict[str, str]:
    """The source of each module that changes, by the path of its file."""
    trees: dict[Module, ast.Module] = {}
    for suspect in suspects:
        host, donor = (suspect.new, suspect.old) if into_newer else (suspect.old, suspect.new)
        assert host and donor
        if host.module not in trees:
            trees[host.module] = host.module.parse("\n".join(host.module.lines))
        _graft(trees[host.module], host, donor, suspect)
    return {str(module.file): ast.unparse(tree) for module, tree in trees.items()}


def _graft(tree: ast.Module, host: Definition, donor: Definition, suspect: Suspect) -> None:
    """Put the donor's code in the host's place in `tree`, with the helpers that it needs."""
    assert isinstance(host.node, ast.stmt) and isinstance(donor.node, ast.stmt)
    place = (type(host.node), host.node.lineno, host.node.col_offset)
    top, target = next(
        (top, node)
        for top in tree.body
        for node in ast.walk(top)
        if isinstance(node, ast.stmt) and (type(node), node.lineno, node.col_offset) == place
    )
    lent: ast.AST
    if suspect.kind is SuspectKind.DEFAULT:
        lent = defaults_of(donor.node)[suspect.parameter]
        _set_default(target, suspect.parameter, lent)
    else:
        lent = copy.deepcopy(donor.node)
        if isinstance(lent, Function) and isinstance(target, Function):
            _fit_to_host(lent, target, lend_interface=suspect.interface_changed)
        vars(target).update(vars(lent), lineno=target.lineno, col_offset=target.col_offset)
        target.__class__ = lent.__class__
    methods = list(_missing_methods(lent, donor, top))
    if isinstance(top, ast.ClassDef):
        top.body += methods
    position = tree.body.index(top)
    tree.body[position:position] = _missing_globals(
        [lent, *methods], donor.module.tree, _bound(tree)
    )


def _fit_to_host(lent: Function, host: Function, *, lend_interface: bool) -> None:
    """The host's callers must still be able to call it, so it keeps the host's parameters.

    It always keeps the host's defaults, since a changed default is tried as a suspect of its own.
    """
    ours, theirs = (
        {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        for function in (host, lent)
    )
    defaults = defaults_of(lent)
    if lend_interface or theirs - ours - defaults.keys():
        for name in defaults.keys() & defaults_of(host).keys():
            _set_default(lent, name, defaults_of(host)[name])
        return
    for name in theirs - ours:
        lent.body[:0] = ast.parse(f"{name} = {ast.unparse(defaults[name])}").body
    lent.args, lent.decorator_list = host.args, host.decorator_list


def _set_default(function: ast.AST, parameter: str, value: ast.expr) -> None:
    assert isinstance(function, Function)
    current, arguments = defaults_of(function)[parameter], function.args
    arguments.defaults = [value if each is current else each for each in arguments.defaults]
    arguments.kw_defaults = [value if each is current else each for each in arguments.kw_defaults]


def _bound(scope: ast.AST) -> set[str]:
    """The names that a module or class defines or imports."""
    names = set()
    for node in own_statements(scope):
        names.update(names_defined(node))
        if isinstance(node, ast.Import | ast.ImportFrom):
            names.update(map(_imported_as, node.names))
    return names


def _imported_as(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _missing_methods(lent: ast.AST, donor: Definition, cls: ast.AST) -> Iterator[ast.stmt]:
    """The methods of the donor's class that the lent code calls and the host's class lacks."""
    if not (donor.parent and donor.parent.kind == "class" and isinstance(cls, ast.ClassDef)):
        return
    present = _bound(cls)
    spare = {
        node.name: node
        for node in own_statements(donor.parent.node)
        if isinstance(node, Function) and node.name not in present
    }
    pending = [lent]
    for code in pending:
        for node in ast.walk(code):
            if isinstance(node, ast.Attribute) and node.attr in spare:
                pending.append(method := spare.pop(node.attr))
                yield method


def _missing_globals(lent: Iterable[ast.AST], donor: ast.Module, bound: set[str]) -> list[ast.stmt]:
    """The donor's imports and helpers that the lent code needs, each after those that it needs."""
    added: list[ast.stmt] = []
    for name in [node.id for code in lent for node in ast.walk(code) if isinstance(node, ast.Name)]:
        if name in bound:
            continue
        bound.add(name)
        for node in own_statements(donor):
            if name in names_defined(node):
                added += [*_missing_globals([node], donor, bound), node]
                break
            if isinstance(node, ast.Import | ast.ImportFrom):
                single = copy.copy(node)
                single.names = [alias for alias in node.names if _imported_as(alias) == name]
                if single.names:
                    # The host may lack it, which matters only if the lines that use it run.
                    text = f"try:\n {ast.unparse(single)}\nexcept ImportError:\n pass"
                    added += ast.parse(text).body
                    break
    return added
