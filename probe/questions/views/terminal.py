"""Shows the answers of `probe ask` in a terminal."""

from collections.abc import Iterator, Sequence

from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.text import Text

from probe.analysis.runs import Run
from probe.output.console import Trimmed, plain, prose
from probe.output.tables import folded_table, labelled, plain_table
from probe.output.text import code_span
from probe.questions.answers import Answer
from probe.questions.catalogue import Question
from probe.questions.observing import ExperimentRun
from probe.questions.shipped_table import AnswerTable
from probe.report.summary import environment_line
from probe.report.terminal_details import candidate_map, verdict_text

_STYLES = {"yes": "bold green", "no": "bold red", "n/a": "dim", "unknown": "bold yellow"}


def ranges_line(ranges: dict[str, str]) -> str:
    return "; ".join(f"{word} on {releases}" for word, releases in ranges.items())


def comparison_line(answer: Answer) -> str:
    if answer.comparison is None:
        return ""
    found = answer.comparison
    origin = "measured just now" if found.live else "from the shipped table"
    changed = ", ".join(map(code_span, found.changed)) or f"none of {len(found.before)}"
    return f"changed since {found.release} ({origin}): {changed}"


def _notes(answer: Answer) -> str:
    if answer.on_record:
        return f"not measured here: {answer.reason}"
    changed = answer.comparison.changed if answer.comparison else []
    notes = (answer.reason, ", ".join(changed), answer.contradiction)
    return "; ".join(filter(None, (*notes, "no control" * answer.lacks_control)))


def _map(run: Run, title: str) -> RenderableType:
    return Group(plain(title, "bold"), verdict_text(run.verdict), candidate_map(run))


def _evidence(
    question: Question, trial: ExperimentRun, control: ExperimentRun | None
) -> Iterator[RenderableType]:
    # A map compares the candidates of one run, so it says nothing of what happens between runs.
    if question.recorder != "identical" or control is None:
        yield from (plain(line) for line in trial.printed.splitlines())
        return
    maps = [_map(run, run.name) for run in trial.evidence.runs]
    yield Columns([*maps, _map(control.evidence.runs[0], "Control")], padding=(1, 4))
    yield Text("Equal letters are equal splits. Each map has letters of its own.", "dim")


def _facts(answer: Answer, table: AnswerTable) -> Iterator[tuple[str, str]]:
    if answer.trial and answer.question.recorder and answer.trial.evidence.runs:
        run = answer.trial.evidence.runs[0]
        unseeded = " with no seed" if run.splitter.seed == "none" else ""
        yield "splitter", f"{run.splitter.text}{unseeded}, on {run.table.rows:,} rows"
    yield "compared", comparison_line(answer)
    if answer.control:
        other_way = "yes" if answer.control.value else "no"
        yield "control", f"{answer.control.description.removesuffix('.')}: {other_way}"
    if answer.lacks_control:
        doubt = "nothing shows that the experiment can come out the other way"
        yield "control", f"none, so {doubt}. Add {answer.missing_control}."
    if answer.explanation:
        yield "why", answer.explanation.why
        yield "advice", answer.explanation.advice
    yield "on record", ranges_line(table.ranges(answer.question.id))


def _one_answer(answer: Answer, table: AnswerTable) -> Iterator[RenderableType]:
    yield prose(answer.question.text, "bold")
    said = answer.explanation.answer if answer.explanation else answer.reason
    yield Text.assemble((answer.word.upper(), _STYLES[answer.word]), "  ", prose(said))
    if answer.contradiction:
        yield plain(f"This is unexpected: {answer.contradiction}.", "bold yellow")
    yield _where(answer)
    if answer.trial and answer.word in ("yes", "no"):
        yield ""
        yield from _evidence(answer.question, answer.trial, answer.control)
    yield ""
    yield labelled([(label, prose(text)) for label, text in _facts(answer, table) if text])


def _where(answer: Answer) -> Text:
    where = "built by --sklearn" if answer.choice.release else answer.choice.label
    return plain(f"{environment_line(answer.versions)} ({where})")


def _word(answer: Answer) -> Text:
    if answer.on_record:
        return Text(f"{answer.on_record} (on record)", "dim")
    return Text(answer.word, _STYLES[answer.word])


def _one_environment(answers: Sequence[Answer]) -> Iterator[RenderableType]:
    yield _where(answers[0])
    yield ""
    rows = []
    for answer in answers:
        note = [plain(f"({_notes(answer)})", "yellow")] if _notes(answer) else []
        text = Text(" ").join([prose(answer.question.text), *note])
        rows.append((answer.question.id, _word(answer), text))
    yield plain_table(("id", "answer", "question"), rows)


def _one_question(answers: Sequence[Answer]) -> Iterator[RenderableType]:
    question = answers[0].question
    yield Text.assemble(prose(question.text, "bold"), (f" ({question.id})", "dim"))
    with_notes = any(map(_notes, answers))
    with_versions = any(not answer.choice.release for answer in answers)
    rows = []
    for answer in answers:
        cells: list[str | Text] = [_word(answer)]
        if with_versions:
            cells.append("" if answer.choice.release else answer.release)
        rows.append((answer.choice, [*cells, _notes(answer)] if with_notes else cells))
    headings = ["answer"] + ["scikit-learn"] * with_versions + ["note"] * with_notes
    yield folded_table(headings, rows)


def print_answers(console: Console, answers: Sequence[Answer], table: AnswerTable) -> None:
    """The evidence for a lone answer, and tables for more."""
    questions = dict.fromkeys(answer.question for answer in answers)
    is_usable = bool(answers[0].versions)
    if is_usable and len(answers) == 1:
        blocks = [_one_answer(answers[0], table)]
    elif is_usable and len(answers) == len(questions):
        blocks = [_one_environment(answers)]
    else:
        blocks = [_one_question([a for a in answers if a.question is q]) for q in questions]
    for place, block in enumerate(blocks):
        console.print(Trimmed(Group(*[""] * bool(place), *block)))
