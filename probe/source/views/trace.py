"""Shows a tree of calls in the terminal and as Markdown."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from rich.text import Text

from probe.output.markdown import as_text, linked, paragraphs
from probe.output.text import code_span, printable
from probe.source.definitions import Excerpt
from probe.source.links import link_to
from probe.source.modules import Module
from probe.source.trace.running import CallCounts, CountedCall
from probe.source.trace.tree import Node, TreeLine, descend, is_named

_WIDEST_NAME_COLUMN = 60  # One very deep call must not push every file's name off the screen.
_ROLE_STYLES = {"fit": "bold", "split": "bold magenta"}


def _down_to(depth: int | None, lines: Sequence[TreeLine]) -> list[TreeLine]:
    return [line for line in lines if depth is None or len(line.lasts) <= depth]


def describe_trace(
    trace: CallCounts,
    root: Node,
    *,
    title: str,
    where: str,
    also: Sequence[str] = (),
    depth: int | None = None,
    most_lines: int | None = None,
) -> Text:
    release = f"scikit-learn {trace.sklearn}" if trace.sklearn else "scikit-learn not imported"
    heading = [
        Text(printable(title), "bold"),
        Text(printable(f"{release}, Python {trace.python}, {where}"), "dim"),
        Text(),
    ]
    every = list(descend(root))
    nodes = [node for _, node in every]
    notes = [Text(note, "yellow") for note in _notes(trace, root, nodes, also)]
    shown = _down_to(depth, every)
    if most_lines:
        room = most_lines - len(heading) - len(notes) - 2  # A gap, and the count of the rest.
        shown = shown[: max(room, 1)]
    if left_out := len(every) - len(shown):
        notes.insert(0, Text(f"{left_out} more lines; --lines 0 and no --depth show all.", "dim"))
    gap = [Text()] if shown and notes else []
    return Text("\n").join([*heading, *_tree_lines(shown), *gap, *notes])


def trace_markdown(
    trace: CallCounts,
    root: Node,
    *,
    title: str,
    also: Sequence[str] = (),
    depth: int | None = None,
    most_lines: int | None = None,
) -> str:
    """The tree as a nested list, since links do not work in a code block. `title` is Markdown."""
    every = list(descend(root))
    shown = _down_to(depth, every)[: most_lines or None]
    items = [
        f"{'    ' * (len(lasts) - 1)}- {linked(code_span(_label(node)), _url(node.call))}: "
        + ("once" if node.times == 1 else f"{node.times:,} times")
        + (", and on to workers" if node.hands_over else "")
        for lasts, node in shown
    ]
    release = f"scikit-learn {trace.sklearn}" if trace.sklearn else f"Python {trace.python}"
    notes = list(_notes(trace, root, [node for _, node in every], also))
    if left_out := len(every) - len(shown):
        notes.append(f"Further calls left out: {left_out:,}.")
    lead = f"{title} makes these calls on {release}:"
    return paragraphs([lead, "\n".join(items), as_text(" ".join(notes))])


def _url(call: CountedCall) -> str | None:
    path, file = _short_path(call), Path(call.file)
    if not file.is_file() or path.count("/") >= len(file.parents):  # Such as a notebook's cell.
        return None
    return link_to(Excerpt(Module(path, file), call.line, call.line)).url


def _notes(
    trace: CallCounts, root: Node, nodes: Sequence[Node], also: Sequence[str]
) -> Iterator[str]:
    if any(node.hands_over for node in (root, *nodes)):
        yield "Some calls went to workers (threads or processes) that were not followed, so they"
        yield "are missing here and from the counts. Run with n_jobs=1 to see them."
    elif trace.complete and not nodes:
        yield "The program fitted no estimator and asked no splitter for folds."
    for symbol in also:
        if not any(is_named(node, symbol) for node in nodes):
            yield f"No call of {symbol} was seen."
    if not trace.complete:
        yield "Another profiler had Python's profiling hook, so calls are missing."


def _tree_lines(shown: Sequence[TreeLine]) -> Iterator[Text]:
    names = [_name(lasts, node) for lasts, node in shown]
    width = min(max(map(len, names), default=0), _WIDEST_NAME_COLUMN)
    digits = max((len(f"{node.times:,}") for _, node in shown), default=0)
    for name, (_, node) in zip(names, shown, strict=True):
        yield Text.assemble(
            f"{node.times:>{digits},}x  ",
            name,
            " " * (max(width - len(name), 0) + 2),
            (printable(f"{_short_path(node.call)}:{node.call.line}"), "dim"),
        )


def _label(node: Node) -> str:
    call = node.call
    if call.owner and not node.children:  # SVC.fit says more than BaseLibSVM.fit.
        return f"{call.owner}.{call.name}"
    # For a closure, the lines above it show where it was defined.
    return call.name if node.name.count(".") > 1 else node.name


def _name(lasts: tuple[bool, ...], node: Node) -> Text:
    branches = ["   " if last else "│  " for last in lasts[1:-1]]
    branches += ["└─ " if lasts[-1] else "├─ "] if len(lasts) > 1 else []
    text = Text.assemble(
        ("".join(branches), "dim"), (printable(_label(node)), _ROLE_STYLES.get(node.call.role, ""))
    )
    return text.append(" -> workers", "yellow") if node.hands_over else text


def _short_path(call: CountedCall) -> str:
    """From the top of the package down, as in sklearn/base.py."""
    path = PurePath(call.file)
    parts = call.module.count(".") + (2 if path.name == "__init__.py" else 1)
    return "/".join(path.parts[-parts:])
