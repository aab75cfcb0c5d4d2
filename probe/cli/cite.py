"""Print a Markdown answer, ready to paste: to a question of `probe ask --list` or of your own,
which is measured now, or about a saved recording."""

import argparse
import os
from dataclasses import replace

from probe.cli import ask, reporting
from probe.cli.environment_options import add_environment_options
from probe.cli.status import Status
from probe.errors import ProbeError
from probe.output.markdown import print_markdown
from probe.output.text import say_as_probe
from probe.questions.catalogue import question_files
from probe.questions.identifying import find_questions, is_question_file, suggestions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "subject",
        nargs="+",
        metavar="QUESTION|FILE",
        help="an id, your own .py file, or a recording",
    )
    parser.add_argument("--short", action="store_true", help="fit a comment of 600 characters")
    add_environment_options(parser)
    parser.set_defaults(strict=False, ignore=())  # A recording's status is that of `probe show`.


def _cite_question(name: str, args: argparse.Namespace) -> Status:
    questions = find_questions([name])
    outcomes = ask.observe_chosen(args, questions)

    from probe.environments.releases import fold
    from probe.questions.answers import conclude
    from probe.questions.deciding_lines import deciding_lines
    from probe.questions.shipped_table import shipped_table
    from probe.questions.views.citation import citation, short_citation
    from probe.source.installed import codebase_on

    table = shipped_table()
    answers = conclude(outcomes, questions, table)
    if questions[0].needs_another_package and not any(a.word in ("yes", "no") for a in answers):
        # That a package is missing here is no fact about scikit-learn, and must not read as one.
        answers = [replace(answer, word="unknown") for answer in answers]
    for labels, reason in fold((a.choice.label, a.reason) for a in answers if a.word == "unknown"):
        say_as_probe(f"no answer to cite from {labels}: {reason}")
    if citable := [answer for answer in answers if answer.word != "unknown"]:
        # The newest release that the question applies to speaks for the rest.
        lead = max(reversed(citable), key=lambda answer: answer.word != "n/a")
        found = next(outcome.value for outcome in outcomes if outcome.choice is lead.choice)
        assert found
        lines = deciding_lines(lead, codebase_on(found.environment.search_paths()))
        others = [answer for answer in answers if answer is not lead]
        if args.short:
            print_markdown(short_citation(lead, lines, table))
        else:
            print_markdown(citation(lead, others, lines, table))
    return ask.status_of(answers)


def _cite_recording(path: str, args: argparse.Namespace) -> Status:
    if args.python or args.sklearn is not None or args.extra_packages:
        raise ProbeError("a recording names its own versions: leave out --python and --sklearn")
    from probe.analysis.evidence import Evidence
    from probe.report.recording_citation import hide_paths, recording_citation
    from probe.storage.reading import read_log

    log = read_log(path)
    hide_paths(log)
    evidence = Evidence(log)
    print_markdown(recording_citation(evidence, short=args.short))
    return reporting.status_of(evidence, args)


def run(args: argparse.Namespace) -> int:
    subject = " ".join(args.subject)
    if subject in question_files() or (is_question_file(subject) and len(args.subject) == 1):
        return _cite_question(subject, args)
    if os.path.exists(subject):
        return _cite_recording(subject, args)
    if all(word in question_files() or is_question_file(word) for word in args.subject):
        raise ProbeError("cite takes one question at a time")
    raise ProbeError(
        f"{subject[:80]!r} is neither a file nor a question's id.\n{suggestions(subject)}"
    )
