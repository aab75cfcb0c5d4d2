"""A catalogue answer as Markdown that GitHub and Stack Overflow both render."""

from collections.abc import Sequence

from probe.environments.releases import describe_versions
from probe.output.text import code_span, comment
from probe.questions.answers import Answer
from probe.questions.catalogue import Explanation
from probe.questions.places import DecidingLines
from probe.questions.snippets import snippet
from probe.questions.table import AnswerTable
from probe.questions.views.terminal import comparison_line, ranges_line
from probe.report.outline import environment_line

_LEADS = {"yes": "Yes", "no": "No", "n/a": "Does not apply"}


def _lead(answer: Answer) -> str:
    lead = f"**{_LEADS[answer.word]}** on scikit-learn {answer.release}."
    if answer.explanation:
        return f"{lead} {answer.explanation.answer}"
    reason = f" Reason: {code_span(answer.reason)}." if answer.reason else ""
    return f"{lead} The question: {answer.question.text}{reason}"


def _measured(answer: Answer, others: Sequence[Answer]) -> str:
    releases: dict[str, list[str]] = {}
    for other in others:
        if other.versions:
            releases.setdefault(other.word, []).append(other.release)
    also = ranges_line({word: describe_versions(each) for word, each in releases.items()})
    return f"Measured just now on {environment_line(answer.versions)}" + (
        f". Also just now: {also}." if also else "."
    )


def _on_record(answer: Answer, table: AnswerTable) -> str:
    ranges = ranges_line(table.ranges(answer.question.id))
    return f"The split-probe project's measurement ({table.date}): {ranges}." if ranges else ""


def _warning(answer: Answer) -> str:
    if not answer.contradiction:
        return ""
    return f"**This is unexpected:** {answer.contradiction}, so check this installation."


def _comparison(answer: Answer) -> str:
    line = comparison_line(answer)
    return line and f"Splitters {line}."


def _source(lines: DecidingLines | None) -> str:
    if lines is None:
        return "The deciding lines were not found in this release."
    if lines.url is None:
        return f"See `{lines.name}` (no link: {lines.why_no_link})."
    return f"See [`{lines.name}`]({lines.url})."


def explanation_points(told: Explanation, source: str = "") -> list[str]:
    return [
        f"**Why:** {told.why} {source}".rstrip(),
        f"**When it stops being true:** {told.unless}",
        f"**What to do:** {told.advice}",
    ]


def short_citation(answer: Answer, lines: DecidingLines | None, table: AnswerTable) -> str:
    told = answer.explanation
    return comment(
        [
            _lead(answer),
            _warning(answer),
            _comparison(answer),
            _source(lines) if told else "",
            _on_record(answer, table),
            told.advice if told else "",
        ]
    )


def citation(
    answer: Answer, others: Sequence[Answer], lines: DecidingLines | None, table: AnswerTable
) -> str:
    """`others` are the answers of any further environments."""
    points = [_warning(answer), _measured(answer, others), _comparison(answer)]
    points.append(_on_record(answer, table))
    if told := answer.explanation:
        points += explanation_points(told, _source(lines))
    blocks = [_lead(answer), "\n".join(f"- {point}" for point in points if point)]
    if answer.word != "n/a":
        blocks.append(f"```python\n{snippet(answer)}\n```")
    return "\n\n".join(blocks)
