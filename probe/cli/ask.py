"""Answer questions about scikit-learn by experiment. With none, ask whether a search gives every
candidate the same splits."""

import argparse
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from probe.cli.environment_options import add_environment_options, run_chosen
from probe.cli.reporting import check_destinations
from probe.cli.status import Status
from probe.errors import ProbeError
from probe.output.text import printable
from probe.questions.catalogue import MAIN_QUESTION, Question, all_questions
from probe.questions.identifying import find_questions
from probe.questions.starter import DEFAULT_NAME, write_starter

if TYPE_CHECKING:
    from probe.environments.selection import Returned
    from probe.questions.answers import Answer
    from probe.questions.observing import Observations


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "questions",
        nargs="*",
        metavar="QUESTION",
        help="an id, or a .py file of your own; other words find the nearest ids",
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="show the questions and their ids")
    instead.add_argument("--all", action="store_true", help="answer every question")
    instead.add_argument(
        "--new",
        nargs="?",
        const=DEFAULT_NAME,
        metavar="FILE",
        help=f"write a question of your own to start from (default: {DEFAULT_NAME})",
    )
    parser.add_argument("--json", metavar="FILE", help="write the results; - is standard output")
    add_environment_options(parser)


def observe_chosen(
    args: argparse.Namespace, questions: Sequence[Question]
) -> "list[Returned[Observations]]":
    """Run the experiments in each chosen environment.

    If the only one is unusable, that is an error. Among several, it becomes a row of the table.
    """
    # NumPy reads this when it loads. On data this small, threads make each fit many times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from probe.questions.observing import observe

    outcomes = run_chosen(args, lambda environment: observe(environment, questions))
    if len(outcomes) == 1 and (error := outcomes[0].error) and not outcomes[0].unbuildable:
        label = outcomes[0].choice.label
        raise ProbeError(error if label in error else f"{label}: {error}")
    return outcomes


def status_of(answers: "Sequence[Answer]") -> Status:
    """The exit status. Findings do not count, since many experiments go wrong on purpose."""
    if any(answer.contradiction for answer in answers):
        return Status.FOUND
    # A release that this computer cannot build is no failure, but it is no evidence either.
    answers = [answer for answer in answers if not answer.on_record]
    if any(not answer.versions for answer in answers):
        return Status.UNUSABLE
    if not answers or any(answer.word == "unknown" for answer in answers):
        return Status.NO_VERDICT
    return Status.FINE


def _list_questions() -> None:
    from probe.output.console import make_console
    from probe.output.tables import plain_table

    rows = [(question.id, question.text.replace("`", "")) for question in all_questions()]
    table = plain_table(("id", "question"), rows)
    table.columns[0].no_wrap = True
    make_console().print(table)


def run(args: argparse.Namespace) -> int:
    if args.questions and (args.list or args.all):
        raise ProbeError("name questions, or pass --list or --all, but not both")
    if args.new is not None:
        if args.questions or args.json or args.python or args.sklearn:
            raise ProbeError("--new only writes a file, and takes nothing but that file's name")
        write_starter(args.new)
        print(f"Wrote {printable(args.new)}. Edit it, and then run it with `probe ask`.")
        return Status.FINE
    if args.list:
        if args.json:
            raise ProbeError("--list measures nothing, so it has no --json")
        _list_questions()
        return Status.FINE
    questions = all_questions() if args.all else find_questions(args.questions or [MAIN_QUESTION])
    for question in questions:
        check_destinations([args.json], str(question.path))
    outcomes = observe_chosen(args, questions)

    from probe.output.console import make_console
    from probe.questions.answers import conclude
    from probe.questions.shipped_table import shipped_table
    from probe.questions.views.answers_json import answer_result
    from probe.questions.views.terminal import print_answers
    from probe.report.json_results import write_results

    answers = conclude(outcomes, questions, shipped_table())
    if args.json != "-":
        print_answers(make_console(), answers, shipped_table())
    if args.json:
        write_results(args.json, [answer_result(answer) for answer in answers])
    return status_of(answers)
