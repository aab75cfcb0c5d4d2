"""A class at a glance: its bases, its own methods and the ones it inherits."""

from typing import NamedTuple

from probe.source.bindings import names_defined
from probe.source.definitions import Definition, Function, own_statements
from probe.source.resolver import OBJECT, Base, Resolver


class Section(NamedTuple):
    """The methods that one class of the resolution order supplies, and no earlier one overrides."""

    cls: Base
    methods: list[Definition]


def outline(resolver: Resolver, cls: Definition) -> list[Section]:
    taken: set[str] = set()
    sections = []
    for base in resolver.method_order(cls):
        methods = []
        if isinstance(base, Definition):
            names = [name for node in own_statements(base.node) for name in names_defined(node)]
            for name in dict.fromkeys(names):
                bound = None if name in taken else resolver.bound_in(base, name)
                if isinstance(bound, Definition) and isinstance(bound.node, Function):
                    methods.append(bound._replace(name=name))
            taken.update(names)
        if base != OBJECT:
            sections.append(Section(base, methods))
    return sections
