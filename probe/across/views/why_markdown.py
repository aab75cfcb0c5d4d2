"""What `probe why` found, as Markdown to paste in public.

It quotes nothing that the program printed or raised, since that may be the user's data.
"""

from collections.abc import Iterator, Sequence

from probe.across.views import why_sentences as sentences
from probe.across.views.change_sentences import details, heading
from probe.across.why.bisection import Survey
from probe.across.why.explanation import Explanation
from probe.across.why.suspects import Suspect
from probe.environments.releases import describe_versions
from probe.output.markdown import bullets, fenced, linked, paragraphs
from probe.output.text import code_span
from probe.source.links import link_to


def _suspect(number: int, suspect: Suspect, labels: Sequence[str]) -> Iterator[str]:
    sides = zip(labels, suspect.excerpts, strict=True)
    urls = [(label, link_to(excerpt).url) for label, excerpt in sides if excerpt]
    links = " and ".join(linked(f"in {label}", url) for label, url in urls if url)
    see = f" See the lines {links}." if links else ""
    yield f"**Suspect {number}: {code_span(suspect.symbol)}.** {suspect.summary}{see}"
    hunks, cut = sentences.changed_lines(suspect)
    lines = [
        f"{mark} {text}"
        for hunk in hunks
        for mark, side in zip("-+", hunk, strict=True)
        for _, text in side
    ]
    if lines:
        yield fenced([*lines, *[f"  ... and {cut:,} more changed lines"] * bool(cut)], "diff")


def _explanation(explanation: Explanation, tolerance: float) -> Iterator[str]:
    change = explanation.change
    yield f"**{heading(change)}**"
    yield bullets([*details(change, tolerance, code=code_span), sentences.releases_between(change)])
    yield sentences.about_the_parting(explanation)
    path = [
        linked(code_span(name), link_to(place).url if place else None)
        for name, place in sentences.call_path(explanation.parting)
    ]
    yield f"The way there: {' > '.join(path)}." if path else ""
    for number, suspect in enumerate(sentences.shown_suspects(explanation), 1):
        yield from _suspect(number, suspect, (change.before.label, change.after.label))
    yield sentences.CAVEAT if explanation.suspects else ""
    yield "What was checked:"
    yield bullets(sentences.checks(explanation))


def why_markdown(survey: Survey, explanations: Sequence[Explanation]) -> str:
    tolerance = survey.comparison.tolerance
    blocks = [block for each in explanations for block in _explanation(each, tolerance)]
    blocks += sentences.conclusions(survey, code_span)
    if unusable := [trial.label for trial in survey.trials if trial.problem]:
        blocks.append(f"The program could not be run in {describe_versions(unusable)}.")
    return paragraphs([*blocks, "Found with split-probe's `probe why`."])
