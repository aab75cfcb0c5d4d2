"""Walks back through the commits that changed one definition."""

import contextlib
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from probe.source.bindings import warns_of_deprecation
from probe.source.definitions import Definition
from probe.source.history.commits import Commit, Commits
from probe.source.history.diff import Row, diff, same_code
from probe.source.history.moves import definition_in, predecessor
from probe.source.lookup import Codebase
from probe.source.misses import SymbolMissing
from probe.source.modules import UnreadableSource
from probe.source.statements import Statement, statements_of
from probe.source.symbols import parse_symbol


class Event(Enum):
    ALREADY_THERE = "already there"  # In a commit with no parent.
    APPEARED = "appeared"
    CHANGED = "changed"
    MOVED = "moved"
    REMOVED = "removed"
    UNREADABLE = "unreadable"  # Its file does not parse, so a change here counts as the next one's.


class Change(NamedTuple):
    commit: Commit
    event: Event
    path: str
    qualname: str
    rows: Sequence[Row] = ()
    came_from: tuple[str, str] | None = None  # The path and qualname before a move.


class History(NamedTuple):
    name: str
    changes: list[Change]  # Oldest first.


class _Version(NamedTuple):
    commit: str
    definition: Definition
    code: list[Statement]

    @classmethod
    def of(cls, commit: str, definition: Definition) -> "_Version":
        return cls(commit, definition, statements_of(definition))

    @property
    def place(self) -> tuple[str, str]:
        return str(self.definition.module.file), self.definition.qualname


def history_of(
    commits: Commits, symbol: str, *, label: str, patterns: Sequence[str] = ()
) -> History:
    """With `patterns`, plain changes are kept only if they touch a statement that holds one."""
    latest, removal = _latest(commits, symbol, label)
    changes = []
    if removal:
        changes.append(Change(commits.describe(removal), Event.REMOVED, *latest.place))
    for event, newer, older in _steps(commits, latest):
        compared = event is not Event.UNREADABLE
        rows = diff(older.code if older else [], newer.code, patterns) if compared else []
        if rows or event is not Event.CHANGED:
            came_from = older.place if older and event is Event.MOVED else None
            commit = commits.describe(newer.commit)
            changes.append(Change(commit, event, *newer.place, rows, came_from))
    return History(latest.definition.full_name, changes[::-1])


def _latest(commits: Commits, symbol: str, label: str) -> tuple[_Version, str | None]:
    """The newest version of the symbol, and the commit that removed it if one did."""

    def find(commit: str) -> _Version:
        home = "sklearn" if commits.file(commit, "sklearn").is_dir() else ""
        codebase = Codebase(commits.files(commit), home=home, label=label)
        return _Version.of(commit, codebase.find(symbol))

    try:
        return find(commits.head), None
    except SymbolMissing:
        deprecated = None
        for commit in commits.commits_defining(parse_symbol(symbol)[-1]):
            for parent in commits.parents(commit):
                with contextlib.suppress(SymbolMissing, UnreadableSource):
                    last = find(parent)
                    # A deprecated copy can outlive the definition that people mean.
                    if not warns_of_deprecation(last.definition.module.tree):
                        return last, commit
                    deprecated = deprecated or (last, commit)
        if deprecated:
            return deprecated
        raise


def _steps(
    commits: Commits, current: _Version
) -> Iterator[tuple[Event, _Version, _Version | None]]:
    """Each event, newest first, with the versions after and before it."""
    graph: dict[str, list[str]] = {}  # The history of the file that the definition is now in.
    while True:
        if not graph:
            graph = commits.file_history(current.commit, current.place[0])
            current = current._replace(commit=next(iter(graph)))
        earlier: list[_Version] = []
        pending = list(graph[current.commit])
        skipped: set[str] = set()
        while pending:
            commit = pending.pop(0)
            path, qualname = current.place
            try:
                if found := definition_in(commits.module(commit, path), qualname):
                    earlier.append(_Version.of(commit, found))
            except UnreadableSource:
                if commit not in skipped:
                    skipped.add(commit)
                    pending += graph[commit]
        # Like blame, follow the side of a merge that already had this code, to find its author.
        older = next((v for v in earlier if same_code(v.code, current.code)), None)
        if older is None:
            event, older = (Event.CHANGED, earlier[0]) if earlier else _origin(commits, current)
            yield event, current, older
            for commit in (commit for commit in graph if commit in skipped):
                yield Event.UNREADABLE, current._replace(commit=commit), None
            if older is None:
                return
            if event is Event.MOVED:
                graph = {}
        current = older


def _origin(commits: Commits, first: _Version) -> tuple[Event, _Version | None]:
    """How the definition came into its file, and what it was before if it moved there."""
    parents = commits.parents(first.commit)
    for parent in parents:
        if moved := predecessor(commits, parent, first.commit, first.definition):
            return Event.MOVED, _Version.of(parent, moved)
    return (Event.APPEARED if parents else Event.ALREADY_THERE), None
