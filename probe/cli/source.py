"""Show a definition from the source, without importing it. A bare name is looked for in
scikit-learn; for another installed package, start with its name: joblib.Parallel.__call__."""

import argparse
import contextlib

from rich.text import Text

from probe.cli.environment_options import add_environment_options, chosen
from probe.cli.status import Status
from probe.environments.selection import Choice
from probe.errors import ProbeError
from probe.output.console import make_console
from probe.output.text import printable, say
from probe.source.attributes import Attribute, find_attribute
from probe.source.installed import codebase_of
from probe.source.lookup import Codebase, Found
from probe.source.misses import SymbolMissing
from probe.source.statements import check_patterns
from probe.source.symbols import parse_symbol
from probe.source.views.attribute import attribute_markdown, describe_attribute
from probe.source.views.definition import definition_markdown, describe

_ADVICE = "`probe history` tells which releases have it. For another package, start with its name."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "symbol",
        metavar="SYMBOL",
        help="such as GridSearchCV.fit, evaluate_candidates or best_score_",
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
    parser.add_argument("--markdown", action="store_true", help="print Markdown, ready to paste")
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
        if not args.markdown:  # Markdown names each release, and a path is not for pasting.
            console.rule(Text(printable(choice.label)), align="left")
        try:
            console.print(_describe(args, choice, console.is_terminal), soft_wrap=True)
        except ProbeError as error:  # A release that lacks it must not hide those that have it.
            beside = make_console(stderr=True) if args.markdown else console
            beside.print(printable(str(error), keep_lines=True), soft_wrap=True)
            status = Status.UNUSABLE
        console.print()
    return status


def _describe(args: argparse.Namespace, choice: Choice, colour: bool) -> Text:
    codebase = codebase_of(choice, say)
    found = _look_up(codebase, args)
    if isinstance(found, Attribute):
        if args.markdown:
            return Text(attribute_markdown(found))
        return describe_attribute(found, colour=colour)
    options = {"patterns": args.match, "docstrings": args.doc, "whole": args.full}
    if args.markdown:
        return Text(definition_markdown(codebase, found, **options))
    return describe(codebase, found, **options, colour=colour)


def _look_up(codebase: Codebase, args: argparse.Namespace) -> Found | Attribute:
    """A definition, or else the places that set an attribute of that name."""
    name, *rest = parse_symbol(args.symbol)
    # A name such as `coef_` is first looked up as an attribute. Otherwise one class that has it as
    # a property would hide all the classes that set it.
    is_fitted = not rest and name.endswith("_") and not name.startswith("_")
    if is_fitted and not args.match and (attribute := find_attribute(codebase, name)):
        return attribute
    try:
        return codebase.look_up(args.symbol)
    except SymbolMissing as miss:
        with contextlib.suppress(SymbolMissing):
            if attribute := find_attribute(codebase, args.symbol):
                if args.match:
                    raise ProbeError(
                        f"{attribute.name} is an attribute: leave out --match"
                    ) from None
                return attribute
        raise ProbeError(f"{miss}\n{_ADVICE}") from None
