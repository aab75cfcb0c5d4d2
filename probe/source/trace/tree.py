"""Reduces a trace to the calls that matter.

A call matters if it is on the way to a splitter's `split` or an estimator's `fit`. Nothing here
knows the name of a search or of its steps, so the tree is right for any library and release.
"""

import functools
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from probe.source.definitions import Definition
from probe.source.modules import Module, UnreadableSource
from probe.source.trace.running import CountedCall

# These carry calls from one place to another and decide nothing about rows.
_CARRIERS = ("joblib.", "sklearn.externals.", "sklearn.utils.parallel.", "distributed.")
_RUNNERS = ("probe.remote.", "_split_probe.", "IPython.", "traitlets.")


@dataclass
class Node:
    call: CountedCall
    times: int
    children: "dict[tuple[str, int, str], Node]" = field(default_factory=dict)
    hands_over: bool = False  # It gave work to a thread or process, which was not followed.
    keeps_open: bool = False  # It, or a call below it, splits or was asked for by name.

    def adopt(self, nodes: Iterable["Node"]) -> None:
        """Add children. Those that are the same function are merged, and their counts added up."""
        pending = [(self, node) for node in nodes]
        for parent, node in pending:
            key = (node.call.file, node.call.line, node.call.owner)
            twin = parent.children.setdefault(key, node)
            if twin is not node:
                twin.times += node.times
                twin.hands_over |= node.hands_over
                twin.keeps_open |= node.keeps_open
                pending += [(twin, child) for child in node.children.values()]

    @property
    def name(self) -> str:
        """The qualified name, read from the source: code objects have it only from Python 3.11."""
        return _qualnames(self.call.file).get((self.call.line, self.call.name), self.call.name)


def call_tree(
    calls: Sequence[CountedCall], *, also: Collection[str] = (), everything: bool = False
) -> Node:
    """The tree to show, with the program as its root.

    `also` names further functions to show the way to. With `everything`, only comprehensions,
    lambdas, the standard library and whatever started the program are hidden.
    """
    nodes = [Node(call, call.times) for call in calls]
    below: list[list[Node]] = [[] for _ in calls]
    for position in reversed(range(len(calls))):  # Callees come first this way.
        call, node = calls[position], nodes[position]
        node.adopt(reversed(below[position]))
        if call.parent < 0:
            break
        asked_for = any(is_named(node, symbol) for symbol in also)
        node.hands_over |= call.role == "hand-over"
        node.keeps_open |= asked_for or call.role == "split"
        nodes[call.parent].keeps_open |= node.keeps_open
        if not everything:
            _close_details(node, asked_for)
        if _is_hidden(call, everything) and not asked_for:
            below[call.parent] += reversed(node.children.values())
            nodes[call.parent].hands_over |= node.hands_over
        elif everything or asked_for or call.owner or node.children or node.hands_over:
            below[call.parent].append(node)
    return nodes[0]


def is_named(node: Node, symbol: str) -> bool:
    call = node.call
    if symbol.rpartition(".")[2] != call.name:
        return False  # Spares parsing the file for its qualified name.
    return symbol == f"{call.owner}.{call.name}" or f".{call.module}.{node.name}".endswith(
        f".{symbol}"
    )


def _close_details(node: Node, asked_for: bool) -> None:
    """Drop the calls below `node` that would add lines and say nothing about splits."""
    call = node.call
    if call.role == "fit" and not node.keeps_open:  # How a plain model trains is beside the point.
        node.hands_over |= any(below.hands_over for _, below in descend(node))
        node.children = {}
    if asked_for and not call.owner:
        ends = [below for _, below in descend(node) if not below.children]
        if all(end.call.name == call.name for end in ends):  # It only leads back to itself.
            node.children = {}
    for key, child in list(node.children.items()):
        if call.role == child.call.role == "split" and call.owner == child.call.owner:
            del node.children[key]  # `super().split(...)` is the same request for folds.
            node.adopt(child.children.values())


def _is_hidden(call: CountedCall, everything: bool) -> bool:
    module = f"{call.module}."
    if (
        call.name.startswith("<")
        or module.startswith(_RUNNERS)
        or module.partition(".")[0] in sys.stdlib_module_names
    ):
        return True
    # A function that takes *args and **kwargs is nearly always a decorator's wrapper.
    return not (everything or call.owner) and (call.takes_anything or module.startswith(_CARRIERS))


class TreeLine(NamedTuple):
    """A node, with what it takes to draw the branches in front of it."""

    lasts: tuple[bool, ...]  # For each node on the way down to it, whether that is a last child.
    node: Node


def descend(root: Node) -> Iterable[TreeLine]:
    """The nodes below `root`, in the order in which they are printed."""
    pending: list[tuple[tuple[bool, ...], Node]] = [((), root)]
    while pending:
        lasts, node = pending.pop()
        if lasts:
            yield TreeLine(lasts, node)
        backwards = enumerate(reversed(node.children.values()))
        pending += [((*lasts, index == 0), child) for index, child in backwards]


@functools.cache
def _qualnames(file: str) -> dict[tuple[int, str], str]:
    try:
        module = Definition.of_module(Module(Path(file).name, Path(file)))
    except (OSError, UnreadableSource):  # A notebook cell, or code from `exec`.
        return {}
    return {(found.excerpt.first, found.name): found.qualname for found in module.descendants()}
