"""Compares two versions statement by statement, so that layout and comments do not show."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from probe.source.definitions import indentation
from probe.source.statements import Statement, without_comments

Code = Sequence[Statement]
ADDED, REMOVED, KEPT, INDENTED, DEDENTED = "+", "-", " ", ">", "<"


class Row(NamedTuple):
    mark: str
    line: int  # In the older file for a removed line, and otherwise in the newer.
    text: str


def same_code(old: Code, new: Code) -> bool:
    return len(old) == len(new) and all(
        a.depth == b.depth and (a.header.lines == b.header.lines or a.code == b.code)
        for a, b in zip(old, new, strict=True)
    )


def diff(old: Code, new: Code, patterns: Sequence[str] = ()) -> list[Row]:
    """The statements that differ, under the headers that enclose them.

    With `patterns`, only statements that hold one, and what they became or came from.
    """
    rows: list[Row] = []
    headed: set[int] = set()

    def enclose(position: int, depth: int) -> None:
        """Add the headers of the blocks around `position`, unless they are shown already."""
        headers = []
        for index in reversed(range(position)):
            if new[index].depth < depth:
                depth = new[index].depth
                headers.append(index)
        for index in reversed(headers):
            if index not in headed:
                headed.add(index)
                rows.append(_heading(new, new[index]))

    for position, before, after in differences(old, new):
        stretch_depth = min(statement.depth for statement in (*before, *after))
        if patterns:
            before, after = _touching(before, after, patterns), _touching(after, before, patterns)
        if not (before or after):
            continue
        indices = [new.index(statement, position) for statement in after]
        enclose(*((indices[0], after[0].depth) if after else (position, stretch_depth)))
        headed.update(indices)
        if before and after and before[0].code == after[0].code:
            rows += _lines(INDENTED if after[0].depth > before[0].depth else DEDENTED, new, after)
        else:
            rows += _line_diff(_lines(REMOVED, old, before), _lines(ADDED, new, after))
    return rows


def differences(old: Code, new: Code) -> Iterator[tuple[int, Code, Code]]:
    """(position in `new`, statements before, statements after) for each stretch that differs."""
    matcher = SequenceMatcher(None, [s.code for s in old], [s.code for s in new], autojunk=False)
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        before, after = old[old_start:old_end], new[new_start:new_end]
        if action == "equal":
            # Moving into or out of a loop changes what a statement does, and not its text.
            for position, (a, b) in enumerate(zip(before, after, strict=True), new_start):
                if a.depth != b.depth:
                    yield position, [a], [b]
        elif before:
            yield new_start, before, after
        else:
            for position, added in enumerate(after, new_start):
                yield position, [], [added]


def _touching(statements: Code, others: Code, patterns: Sequence[str]) -> Code:
    """The statements that hold a pattern, or that begin like one on the other side that does."""
    openings = {_opening(other) for other in others if other.holds(patterns)}
    return [s for s in statements if s.holds(patterns) or _opening(s) in openings]


def _opening(statement: Statement) -> str:
    """An assignment's target, or else the statement's first line."""
    return statement.header.text.partition("\n")[0].partition(" = ")[0]


def _lines(mark: str, code: Code, statements: Code) -> list[Row]:
    rows: dict[int, Row] = {}  # By line, which `if x: y` and `a; b` share.
    for statement in statements:
        margin = indentation(code[0].header.lines[0])
        for number, line in enumerate(statement.header.lines, statement.header.first):
            text = without_comments(line).rstrip()
            if text:
                rows[number] = Row(mark, number, text[min(margin, indentation(text)) :])
    return list(rows.values())


def _heading(code: Code, statement: Statement) -> Row:
    line = getattr(statement.node, "lineno", 0)  # Below any decorators.
    return next(row for row in _lines(KEPT, code, [statement]) if row.line >= line)


def _line_diff(removed: list[Row], added: list[Row]) -> Iterator[Row]:
    """Within a long statement, the lines that stayed are context."""
    before, after = (
        [(indentation(row.text) - indentation(rows[0].text), row.text.strip()) for row in rows]
        for rows in (removed, added)
    )
    if before == after:  # The difference lies inside a string that spans lines.
        yield from removed + added
        return
    opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for action, old_start, old_end, new_start, new_end in opcodes:
        if action == "equal":
            yield from (row._replace(mark=KEPT) for row in added[new_start:new_end])
        else:
            yield from removed[old_start:old_end] + added[new_start:new_end]
