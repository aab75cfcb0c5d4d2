"""Shows what `probe why` found in a terminal, with each suspect's old and new code side by side."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.console import Console, RenderableType
from rich.text import Text

from probe.across.views import why_sentences as sentences
from probe.across.views.change_sentences import details, heading
from probe.across.why.bisection import Survey
from probe.across.why.explanation import Explanation
from probe.across.why.suspects import Suspect
from probe.environments.releases import describe_versions
from probe.output.console import Trimmed, indented, plain, prose
from probe.output.tables import empty_table
from probe.source.links import link_to


class _Unbroken(Text):
    """A line that must not be wrapped, such as an address."""


def _side_by_side(suspect: Suspect, labels: Sequence[str]) -> Iterator[RenderableType]:
    hunks, cut = sentences.changed_lines(suspect)
    table = empty_table(tight=True)
    for label, colour in zip(labels, ("red", "green"), strict=True):
        table.add_column(justify="right", style="dim", no_wrap=True)
        table.add_column(plain(label), style=colour, overflow="fold")
    for hunk in hunks:
        for old, new in zip_longest(*hunk, fillvalue=("", "")):
            table.add_row(*(plain(str(cell)) for cell in (*old, *new)))
    if hunks:
        yield indented(table, 5)
    if cut:
        yield indented(plain(f"... and {cut:,} more changed lines", "dim"), 5)


def _suspect(number: int, suspect: Suspect, labels: Sequence[str]) -> Iterator[RenderableType]:
    yield ""
    yield indented(plain(f"{number}. {suspect.symbol}", "bold"))
    yield indented(prose(suspect.summary), 5)
    yield from _side_by_side(suspect, labels)
    for label, excerpt in zip(labels, suspect.excerpts, strict=True):
        if excerpt:
            link = link_to(excerpt)
            nowhere = f"{label}: {excerpt.module.path}:{excerpt.first} (no link: {link.why_not})"
            yield _Unbroken(plain(f"     {link.url or nowhere}").plain, "cyan")


def _explanation(explanation: Explanation, tolerance: float) -> Iterator[RenderableType]:
    change = explanation.change
    yield plain(heading(change), "bold")
    for line in filter(
        None, [*details(change, tolerance, quote=True), sentences.releases_between(change)]
    ):
        yield indented(plain(line))
    yield ""
    yield Trimmed(prose(sentences.about_the_parting(explanation)))
    for depth, (name, place) in enumerate(sentences.call_path(explanation.parting)):
        where = f"  {place.module.path}:{place.first}" if place else ""
        yield _Unbroken(plain(f"  {' ' * depth}{name}").plain).append(where, "dim")
    if explanation.suspects:
        yield ""
        yield plain("Suspects, likeliest first", "bold")
        for number, suspect in enumerate(sentences.shown_suspects(explanation), 1):
            yield from _suspect(number, suspect, (change.before.label, change.after.label))
        yield ""
        for sentence in filter(None, [sentences.about_the_rest(explanation), sentences.CAVEAT]):
            yield indented(prose(sentence))
    yield ""
    yield plain("What was checked", "bold")
    yield from (indented(prose(sentence)) for sentence in sentences.checks(explanation))
    yield ""


def _unusable(survey: Survey) -> Iterator[str]:
    labels_by_problem: dict[str, list[str]] = {}
    for trial in survey.trials:
        if trial.problem:
            labels_by_problem.setdefault(trial.problem, []).append(trial.label)
    for problem, labels in labels_by_problem.items():
        yield f"Not compared: {describe_versions(labels)}: {problem}"
    if survey.outcome == "unknown":
        endings = (trial.last_words for trial in survey.comparison.compared if trial.status)
        yield from list(filter(None, endings))[-1:]


def print_why(console: Console, survey: Survey, explanations: Sequence[Explanation]) -> None:
    for explanation in explanations:
        for part in _explanation(explanation, survey.comparison.tolerance):
            console.print(part, soft_wrap=isinstance(part, _Unbroken))
    for sentence in (*sentences.conclusions(survey), *_unusable(survey)):
        console.print(Trimmed(plain(sentence)))
