"""Find the release at which a program's folds, scores, printed output or exception changed, and
the code of scikit-learn that is likeliest to have changed it. The program is run many times."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

from probe.across.result_parts import TOLERANCE
from probe.across.trials import Trial, run_hidden
from probe.across.views.why_json import why_results
from probe.across.views.why_markdown import why_markdown
from probe.across.views.why_terminal import print_why
from probe.across.why.bisection import Survey, survey
from probe.across.why.explanation import Explainer
from probe.cli.environment_options import add_environment_options, chosen
from probe.cli.program_options import add_program_arguments, program_words
from probe.cli.reporting import check_destinations
from probe.cli.status import Status
from probe.environments.programs import check_program
from probe.environments.selection import Choice
from probe.errors import ProbeError
from probe.output.console import make_console
from probe.output.markdown import print_markdown
from probe.output.text import say, say_as_probe
from probe.report.json_results import write_results

# Each is a whole run of the user's program. This many try the first few suspects.
DEFAULT_EXPERIMENTS = 6


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "probe why --sklearn SPEC [OPTIONS] SCRIPT|NOTEBOOK|-m MODULE [ARGS...]"
    parser.add_argument(
        "--every-release",
        action="store_true",
        help="run in all of them, and so find a change that was later undone",
    )
    parser.add_argument(
        "--experiments",
        type=int,
        default=DEFAULT_EXPERIMENTS,
        metavar="N",
        help=f"at most N runs that try a suspect, for each change (default: {DEFAULT_EXPERIMENTS})",
    )
    parser.add_argument(
        "--tolerance",
        type=float,
        default=TOLERANCE,
        metavar="SHARE",
        help=f"numbers that differ by less than this share are equal (default: {TOLERANCE:g})",
    )
    parser.add_argument("--markdown", action="store_true", help="print Markdown, ready to paste")
    parser.add_argument("--json", metavar="FILE", help="write the results; - is standard output")
    add_environment_options(parser)
    add_program_arguments(parser)


def _choices(args: argparse.Namespace) -> list[Choice]:
    choices = chosen(args)
    if len(choices) < 2:
        raise ProbeError(
            "name two or more releases to compare, as in --sklearn 1.3..latest. Options come "
            "before the program."
        )
    if not args.markdown:
        return choices
    # The path of an environment can name a person, so Markdown numbers them instead.
    own = [choice for choice in choices if not choice.release]
    return [choice for choice in choices if choice.release] + [
        replace(choice, label=f"my environment {number}", environment=choice.prepare())
        for number, choice in enumerate(own, 1)
    ]


def _survey(choices: Sequence[Choice], words: list[str], args: argparse.Namespace) -> Survey:
    def run_once(choice: Choice) -> Trial:
        say_as_probe(f"running in {choice.label}")
        return run_hidden(choice, words, say_as_probe)

    def run_control(choice: Choice) -> Trial:
        say_as_probe(f"running in {choice.label} as a control")
        return run_hidden(choice, words, say_as_probe, edits={})

    return survey(
        choices, run_once, run_control, tolerance=args.tolerance, every=args.every_release
    )


def _status(found: Survey) -> Status:
    if found.comparison.changes:
        return Status.FOUND
    if any(trial.problem for trial in found.trials):
        return Status.UNUSABLE
    return Status.FINE if found.outcome == "same" else Status.NO_VERDICT


def run(args: argparse.Namespace) -> int:
    words = program_words(args)
    check_program(words)
    if args.experiments < 0 or not 0 <= args.tolerance < 1:
        raise ProbeError("--experiments needs 0 or more, and --tolerance a share from 0 to below 1")
    if args.markdown and args.json == "-":
        raise ProbeError("--markdown and --json - would both write to standard output")
    check_destinations([args.json], words[0])

    found = _survey(_choices(args), words, args)
    explainer = Explainer(words, found.comparison, say_as_probe, most_experiments=args.experiments)
    explanations = [explainer.explain(change) for change in found.comparison.changes]
    say("")
    if args.markdown:
        print_markdown(why_markdown(found, explanations))
    elif args.json != "-":
        print_why(make_console(), found, explanations)
    if args.json:
        write_results(args.json, why_results(found, explanations))
    return _status(found)
