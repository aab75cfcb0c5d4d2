"""Show a definition from the source, without importing it. A bare name is looked for in
scikit-learn; for another installed package, start with its name: joblib.Parallel.__call__."""

import argparse
import sys

from rich.text import Text

from probe.cli.environment_options import add_environment_options, chosen
from probe.cli.status import Status
from probe.environments.selection import Choice
from probe.errors import ProbeError
from probe.output.console import make_console
from probe.output.text import printable
from probe.source.installed import codebase_of
from probe.source.misses import SymbolMissing
from probe.source.statements import check_patterns
from probe.source.symbols import parse_symbol
from probe.source.views.definition import describe

_ADVICE = "`probe history` tells which releases have it. For another package, start with its name."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "symbol", metavar="SYMBOL", help="such as GridSearchCV.fit or evaluate_candidates"
    )
    parser.add_argument("--doc", action="store_true", help="unfold the docstrings")
    parser.add_argument("--full", action="store_true", help="a class's code, not its outline")
    parser.add_argument(
        "--match",
        action="append",
        default=[],
        metavar="PATTERN",
        help="only the statements that hold this piece of code, such as cv.split (repeatable)",
    )
    add_environment_options(parser)


def run(args: argparse.Namespace) -> int:
    parse_symbol(args.symbol)  # Refuse bad input before any download.
    check_patterns(args.match)
    if args.extra_packages:
        raise ProbeError("--with has no use here: probe source reads scikit-learn's wheel alone")
    console = make_console()
    choices = chosen(args)
    if len(choices) == 1:
        console.print(_describe(args, choices[0], console.is_terminal), soft_wrap=True)
        return Status.FINE
    status = Status.FINE
    for choice in choices:
        console.rule(Text(printable(choice.label)), align="left")
        try:
            console.print(_describe(args, choice, console.is_terminal), soft_wrap=True)
        except ProbeError as error:  # A release that lacks it must not hide those that have it.
            console.print(printable(str(error), keep_lines=True), soft_wrap=True)
            status = Status.UNUSABLE
        console.print()
    return status


def _describe(args: argparse.Namespace, choice: Choice, colour: bool) -> Text:
    codebase = codebase_of(choice, lambda message: print(message, file=sys.stderr))
    try:
        found = codebase.look_up(args.symbol)
    except SymbolMissing as miss:
        raise ProbeError(f"{miss}\n{_ADVICE}") from None
    return describe(
        codebase, found, patterns=args.match, docstrings=args.doc, whole=args.full, colour=colour
    )
