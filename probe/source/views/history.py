"""Shows the history of a definition in the terminal."""

import contextlib
from collections.abc import Iterator, Sequence

from rich.text import Text

from probe.output.console import make_console
from probe.output.text import printable
from probe.source.history.diff import ADDED, DEDENTED, INDENTED, KEPT, REMOVED, Row
from probe.source.history.published import Listener
from probe.source.history.walk import Change, Event, History

_STYLES = {ADDED: "green", REMOVED: "red", KEPT: "dim", INDENTED: "cyan", DEDENTED: "cyan"}


@contextlib.contextmanager
def download_progress() -> Iterator[Listener]:
    console = make_console(stderr=True)
    with console.status("Opening the releases") as status:
        yield Listener(
            announce=lambda text: console.print(printable(text), soft_wrap=True),
            working_on=lambda release: status.update(Text(printable(f"Reading {release}"))),
        )


def describe_history(
    history: History, *, scope: str, published: bool, shallow: bool, brief: bool
) -> Text:
    """`published` means that each commit stands for a release, and has no author of its own."""
    lines = [Text.assemble((printable(history.name), "bold"), printable(f"  in {scope}"))]
    if shallow:
        warning = "This is a shallow clone, so older changes are missing: git fetch --unshallow"
        lines.append(Text(warning, "yellow"))
    for index, change in enumerate(history.changes):
        if not (brief and index):
            lines.append(Text())
        what = printable(_what_happened(change, published, shallow))
        lines += _release_heading(change, what) if published else _commit_heading(change, what)
        lines += () if brief else _diff_lines(change.rows)
    marks = {row.mark for change in history.changes for row in change.rows}
    if not brief and marks & {INDENTED, DEDENTED}:
        legend = f"{INDENTED} and {DEDENTED} mark code that only moved into or out of a block."
        lines += [Text(), Text(legend, "dim")]
    return Text("\n").join(lines)


def _what_happened(change: Change, published: bool, shallow: bool) -> str:
    if change.came_from:
        path, qualname = change.came_from
        steps = [f"moved from {path} to {change.path}"] if path != change.path else []
        if qualname != change.qualname:
            steps.append(f"renamed from {qualname} to {change.qualname}")
        return " and ".join(steps)
    if change.event is Event.ALREADY_THERE and (published or shallow):
        oldest = "release read" if published else "commit of this shallow clone"
        return f"already in {change.path} in the oldest {oldest}"
    if change.event in (Event.APPEARED, Event.ALREADY_THERE):
        return f"appeared in {change.path}"
    if change.event is Event.UNREADABLE:
        return f"{change.path} does not parse; the next change may have been made here"
    return str(change.event.value)


def _release_heading(change: Change, what: str) -> list[Text]:
    commit = change.commit
    date = "" if commit.date == "1970-01-01" else f"  {commit.date}"
    return [Text.assemble((commit.first_release or "", "bold yellow"), (date, "dim"), f"  {what}")]


def _commit_heading(change: Change, what: str) -> list[Text]:
    commit = change.commit
    facts = [commit.date, commit.author]
    if commit.pull_request:
        facts.append(f"pull request #{commit.pull_request}")
    facts.append(
        f"first in {commit.first_release}" if commit.first_release else "in no release tag"
    )
    return [
        Text.assemble((commit.sha[:10], "bold yellow"), "  ", printable("  ".join(facts))),
        Text.assemble("    ", (what, "bold"), ": ", printable(commit.subject)),
    ]


def _diff_lines(rows: Sequence[Row]) -> Iterator[Text]:
    width = max((len(str(row.line)) for row in rows), default=0)
    for row in rows:
        code = printable(row.text, keep_lines=True)
        yield Text.assemble(
            (f"  {row.line:{width}} ", "dim"), (f"{row.mark} {code}", _STYLES[row.mark])
        )
