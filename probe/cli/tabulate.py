"""Measure every question on every release, and write the table and its page. For maintainers."""

import argparse
import datetime
import platform
from pathlib import Path

from probe.cli.ask import observe_chosen
from probe.cli.reporting import check_destinations
from probe.errors import ProbeError
from probe.questions.answers import conclude, measured_fingerprints
from probe.questions.catalogue import all_questions
from probe.questions.shipped_table import AnswerTable
from probe.questions.views.answers_page import answer_page
from probe.storage.files import written_whole


def measure_table(spec: str) -> AnswerTable:
    """Run every experiment on the releases of `spec`. Raises if any answer is `unknown`."""
    questions = all_questions()
    releases = argparse.Namespace(python=[], sklearn=spec, extra_packages=[])
    outcomes = observe_chosen(releases, questions)
    table = AnswerTable(
        date=datetime.date.today().isoformat(),
        platform=f"{platform.system()} {platform.machine()}",
        answers={},
        fingerprints={},
    )
    answers = conclude(outcomes, questions, table)
    if gaps := [a for a in answers if a.word == "unknown"]:
        lines = [f"  {a.choice.label} {a.question.id}: {a.reason}" for a in gaps]
        raise ProbeError(
            "\n".join(["nothing was written, since some answers are unknown:", *lines])
        )
    for answer in answers:
        table.answers.setdefault(answer.question.id, {})[answer.choice.label] = answer.word
    for question in questions:
        if fingerprints := measured_fingerprints(outcomes, question):
            table.fingerprints[question.id] = fingerprints
    return table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m probe.cli.tabulate", description=__doc__)
    parser.add_argument("table", metavar="TABLE", help="probe/questions/answers.json")
    parser.add_argument("page", metavar="PAGE", help="docs/answers.md")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--sklearn", default="all", metavar="SPEC", help="default: all")
    source.add_argument("--page-only", action="store_true", help="read TABLE; measure nothing")
    args = parser.parse_args()
    try:
        check_destinations([args.table, args.page], "")
        if args.page_only:
            table = AnswerTable.read(Path(args.table))
        else:
            table = measure_table(args.sklearn)
        texts = {args.table: table.as_json(), args.page: answer_page(all_questions(), table)}
        for path, text in texts.items():
            with written_whole(path) as file:
                file.write(text.encode())
    except (ProbeError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
