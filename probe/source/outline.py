"""A class at a glance: its bases, its own methods and the ones it inherits."""

from typing import NamedTuple

from probe.source.bindings import names_defined
from probe.source.definitions import Definition, Function, own_statements
from probe.source.resolver import OBJECT, Base, Resolver


class Method(NamedTuple):
    name: str
    line: int  # In the class's body, even if that line is only `name = function`.
    function: Function


class Section(NamedTuple):
    """The methods that one class of the resolution order supplies, and no earlier one overrides."""

    cls: Base
    methods: list[Method]


def outline(resolver: Resolver, cls: Definition) -> list[Section]:
    taken: set[str] = set()
    sections = []
    for base in resolver.method_order(cls):
        methods = []
        if isinstance(base, Definition):
            lines = {n: s.lineno for s in own_statements(base.node) for n in names_defined(s)}
            for name, line in lines.items():
                bound = None if name in taken else resolver.bound_in(base, name)
                if isinstance(bound, Definition) and isinstance(bound.node, Function):
                    written_here = bound.parent == base and bound.name == name
                    methods.append(
                        Method(name, bound.node.lineno if written_here else line, bound.node)
                    )
            taken.update(lines)
        if base != OBJECT:
            sections.append(Section(base, methods))
    return sections
