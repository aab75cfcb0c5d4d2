"""An answer as Markdown that GitHub and Stack Overflow both render."""

import re
from collections.abc import Sequence

from probe.environments.releases import describe_versions
from probe.output.markdown import as_text, bullets, fenced, paragraphs
from probe.output.text import code_span, comment
from probe.questions.answers import Answer
from probe.questions.catalogue import AnswerText
from probe.questions.deciding_lines import DecidingLines
from probe.questions.shipped_table import AnswerTable
from probe.questions.snippets import snippet
from probe.questions.views.terminal import comparison_line
from probe.report.summary import environment_line

_LEADS = {"yes": "Yes", "no": "No", "n/a": "Does not apply"}
_VERBS = {"yes": "the answer is yes", "no": "the answer is no", "n/a": "it could not be asked"}


def _lead(answer: Answer) -> str:
    lead = f"**{_LEADS[answer.word]}** on scikit-learn {answer.release}."
    if answer.explanation and answer.explanation.answer:
        return f"{lead} {as_text(answer.explanation.answer)}"
    reason = f" ({as_text(answer.reason)})" if answer.reason else ""
    return f"{as_text(answer.question.text)} {lead.removesuffix('.')}{reason}."


def _by_release(ranges: dict[str, str]) -> str:
    """As in "the answer is yes on 1.7.0, and no on 1.6.1"."""
    clauses: list[str] = []
    for word, releases in ranges.items():
        repeats = word != "n/a" and clauses and clauses[-1].startswith("the answer")
        clauses.append(f"{word if repeats else _VERBS[word]} on {releases}")
    return ("; " if len(clauses) > 2 else ", and ").join(clauses)


def _measured(answer: Answer, others: Sequence[Answer]) -> str:
    releases: dict[str, list[str]] = {word: [] for word in _VERBS}
    for other in others:
        if other.word in releases:
            releases[other.word].append(other.release)
    also = _by_release({word: describe_versions(each) for word, each in releases.items() if each})
    ran = f"I ran the experiment on {environment_line(answer.versions)}."
    return f"{ran} In my other runs, {also}." if also else ran


def _on_record(answer: Answer, table: AnswerTable) -> str:
    ranges = _by_release(table.ranges(answer.question.id))
    return ranges and f"In the split-probe project's measurement of {table.date}, {ranges}."


def _warning(answer: Answer) -> str:
    if answer.contradiction:
        return f"**This is unexpected:** {answer.contradiction}, so check this installation."
    if answer.lacks_control:
        return "The experiment has no control, so nothing shows that it can give the other answer."
    return ""


def _control(answer: Answer) -> str:
    if answer.control is None:
        return ""
    tried, word = as_text(answer.control.description), "yes" if answer.control.value else "no"
    # Only a phrase, such as "a plain KFold(5)", can be the object of "I tried".
    if re.search(r"^[A-Z][a-z]*,? |[.!?]$", answer.control.description):
        return f'A control gave {word}, as it should. It is described as: "{tried}"'
    return f"As a control I tried {tried}, which gave {word}, as it should."


def _comparison(answer: Answer) -> str:
    line = comparison_line(answer)
    return line and f"Splitters {line}."


def _source(answer: Answer, lines: DecidingLines | None) -> str:
    if lines is None:
        return "The deciding lines were not found in this release." * bool(answer.question.places)
    if lines.url is None:
        return f"See {code_span(lines.name)} (no link: {lines.why_no_link})."
    return f"See [{code_span(lines.name)}]({lines.url})."


def explanation_points(told: AnswerText, source: str = "") -> list[str]:
    points = {
        "Why": f"{as_text(told.why)} {source}".strip(),
        "When it stops being true": as_text(told.unless),
        "What to do": as_text(told.advice),
    }
    return [f"**{label}:** {text}" for label, text in points.items() if text]


def _has_reason_to_link(answer: Answer) -> bool:
    """Whether to link to the source. A shipped question's lines explain no surprising answer."""
    return answer.word != "n/a" and bool(answer.explanation or answer.question.is_users)


def short_citation(answer: Answer, lines: DecidingLines | None, table: AnswerTable) -> str:
    return comment(
        [
            _lead(answer),
            _warning(answer),
            _comparison(answer),
            _source(answer, lines) if _has_reason_to_link(answer) else "",
            _on_record(answer, table),
            as_text(answer.explanation.advice) if answer.explanation else "",
        ]
    )


def _reproduction(answer: Answer) -> list[str]:
    if answer.word == "n/a":
        return []
    needs = f" It needs {code_span(answer.question.package)} too." * bool(answer.question.package)
    blocks = [
        f"To check it yourself, save this as `check.py` and run `python check.py`.{needs}",
        fenced([snippet(answer)], "python"),
    ]
    # What a user's own experiment prints may be their data, and a comparison prints only checksums.
    if answer.trial and not (answer.question.is_users or answer.comparison):
        blocks += ["When I ran it, it printed:", fenced(answer.trial.printed.splitlines())]
    return blocks


def citation(
    answer: Answer, others: Sequence[Answer], lines: DecidingLines | None, table: AnswerTable
) -> str:
    """The full Markdown answer. `others` are the answers from any further environments."""
    measured = " ".join(filter(None, [_measured(answer, others), _control(answer)]))
    points = [_warning(answer), measured, _comparison(answer), _on_record(answer, table)]
    if _has_reason_to_link(answer):
        points += explanation_points(answer.explanation or AnswerText(), _source(answer, lines))
    return paragraphs([_lead(answer), bullets(points), *_reproduction(answer)])
