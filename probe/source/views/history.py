"""Shows the history of a definition in the terminal and as Markdown."""

import contextlib
from collections.abc import Iterator, Sequence

from rich.text import Text

from probe.output.console import make_console
from probe.output.markdown import as_text, fenced, linked, paragraphs
from probe.output.text import code_span, printable
from probe.source.history.diff import ADDED, DEDENTED, INDENTED, KEPT, REMOVED, Row
from probe.source.history.published import Listener
from probe.source.history.walk import Change, Event, History
from probe.source.links import release_url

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
    """All that `probe history` prints. With `published`, each commit stands for a release."""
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
    if not brief and (legend := _legend(history)):
        lines += [Text(), Text(legend, "dim")]
    return Text("\n").join(lines)


def history_markdown(history: History, *, releases: str | None, shallow: bool, brief: bool) -> str:
    """`releases` is as in "scikit-learn 1.0.0 to 1.2.2", or None for a clone.

    A clone's changes have no links, since its commits may never have been published.
    """
    where = releases or ("a shallow clone" if shallow else "a clone of its repository")
    blocks = [f"How {code_span(history.name)} changed, in {where}:"]
    for change in history.changes:
        commit = change.commit
        what = as_text(_what_happened(change, releases is not None, shallow))
        if releases:
            url = _url(releases.partition(" ")[0], change)
            blocks.append(f"**{linked(as_text(commit.first_release or ''), url)}**: {what}.")
        else:
            release = f", first in {as_text(commit.first_release)}" if commit.first_release else ""
            about = f"{commit.date}{release}, {code_span(commit.subject)}"
            blocks.append(f"**Commit {commit.sha[:10]}** ({about}): {what}.")
        if change.rows and not brief:
            blocks.append(fenced((f"{row.mark} {row.text}" for row in change.rows), "diff"))
    return paragraphs([*blocks, "" if brief else _legend(history)])


def _url(project: str, change: Change) -> str | None:
    if change.event is Event.REMOVED:  # Its file may be gone from that release too.
        return None
    lines = [row.line for row in change.rows if row.mark != REMOVED]
    # The headings of the blocks around a change can be far above it.
    lines = [row.line for row in change.rows if row.mark not in (REMOVED, KEPT)] or lines[-1:]
    release = change.commit.first_release or ""
    return release_url(project, release, change.path, min(lines, default=0), max(lines, default=0))


def _legend(history: History) -> str:
    marks = {row.mark for change in history.changes for row in change.rows}
    legend = f"Here {INDENTED} and {DEDENTED} mark code that only moved into or out of a block."
    return legend if marks & {INDENTED, DEDENTED} else ""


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
    date = f"  {commit.date}" if commit.date else ""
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
