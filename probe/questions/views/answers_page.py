"""Writes docs/answers.md from the shipped table."""

from collections.abc import Iterator, Sequence

from probe.output.text import code_span
from probe.questions.answers import changes
from probe.questions.catalogue import Question
from probe.questions.shipped_table import AnswerTable, release_before
from probe.questions.views.citation import explanation_points

_WORDS = ("yes", "no", "n/a")
_HEAD = """\
# Answers by release

<!-- Generated. docs/questions.md has the command. -->

The project measured every question on {count} releases of scikit-learn, on {date}, on
{platform}. Each release ran with the NumPy and SciPy of its own time. A range stands for every
release between its ends, and `n/a` means that the release lacks the feature, or that a
package which the question needs did not work with it at the time. For your own
installation, run [`probe ask`](questions.md).
"""


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(map(_row, [header, ["---"] * len(header), *rows])) + "\n"


def _overview(questions: Sequence[Question], table: AnswerTable) -> str:
    rows = [
        [f"[`{q.id}`](#{q.id})", *(table.ranges(q.id).get(word, "") for word in _WORDS)]
        for q in questions
    ]
    return _table(["Question", *_WORDS], rows)


def _changed_splitters(fingerprints: dict[str, dict[str, str]]) -> str:
    rows = []
    for release, now in fingerprints.items():
        previous = release_before(release, fingerprints)
        if previous and (changed := changes(fingerprints[previous], now)):
            rows.append([release, previous, ", ".join(map(code_span, changed))])
    return _table(["Release", "Compared with", "Splitters whose folds changed"], rows)


def _section(question: Question, table: AnswerTable) -> Iterator[str]:
    yield f"## {question.id}\n\n{question.text}\n"
    ranges = table.ranges(question.id)
    for word, told in question.explanations.items():
        if word in ranges:
            yield f"**{word.capitalize()}** on {ranges[word]}. {told.answer}\n"
            yield "".join(f"- {point}\n" for point in explanation_points(told))
    if question.id in table.fingerprints:
        yield _changed_splitters(table.fingerprints[question.id])


def answer_page(questions: Sequence[Question], table: AnswerTable) -> str:
    count = len({release for answers in table.answers.values() for release in answers})
    blocks = [_HEAD.format(count=count, date=table.date, platform=table.platform)]
    blocks.append(_overview(questions, table))
    blocks += [block for question in questions for block in _section(question, table)]
    return "\n".join(blocks)
