"""Run a small search, or your own program, and show the calls that lead to a splitter's `split`
or an estimator's `fit`, with how often each was made."""

import argparse
import os
import sys

from probe.cli.environment_options import add_environment_options, chosen
from probe.cli.program_options import add_program_arguments, program_words
from probe.cli.status import Status
from probe.environments.programs import check_program
from probe.environments.selection import Choice
from probe.errors import ProbeError
from probe.output.console import make_console
from probe.output.markdown import print_markdown
from probe.output.text import code_span, say
from probe.source.symbols import parse_symbol
from probe.source.trace.running import EXAMPLES, trace_program
from probe.source.trace.tree import call_tree
from probe.source.views.trace import describe_trace, trace_markdown

DEFAULT_LINES = 30  # About one screen.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "probe trace [OPTIONS] [SCRIPT|NOTEBOOK|-m MODULE [ARGS...]]"
    parser.add_argument("--example", choices=EXAMPLES, help="the search to run (default: grid)")
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="NAME",
        help="show the way to this function too, such as check_cv or clone (repeatable)",
    )
    parser.add_argument(
        "--all", action="store_true", help="every call outside the standard library"
    )
    parser.add_argument("--depth", type=int, metavar="N", help="only N levels of the tree")
    parser.add_argument(
        "--lines",
        type=int,
        metavar="N",
        help=f"at most N lines, 0 for any number (default: {DEFAULT_LINES}, or 0 with --all)",
    )
    parser.add_argument("--markdown", action="store_true", help="print Markdown, ready to paste")
    add_environment_options(parser)
    add_program_arguments(parser)


def run(args: argparse.Namespace) -> int:
    args.also = [".".join(parse_symbol(name)) for name in args.also]
    if (args.depth is not None and args.depth < 1) or (args.lines or 0) < 0:
        raise ProbeError("--depth needs 1 or more, and --lines 0 or more")
    if args.lines is None:
        args.lines = 0 if args.all else DEFAULT_LINES
    words, title = _program(args)
    statuses = []
    for index, choice in enumerate(chosen(args)):
        if index:
            print(flush=True)
        try:
            statuses.append(_trace_in(choice, words, title, args))
        except ProbeError as error:  # One unusable environment must not hide the others.
            say(f"probe: {choice.label}: {error}")
            statuses.append(Status.UNUSABLE)
        if statuses[-1] == Status.INTERRUPTED:
            return Status.INTERRUPTED
    return next(filter(None, statuses), Status.FINE)


def _program(args: argparse.Namespace) -> tuple[list[str], str]:
    """What to run, and a title for its trace."""
    words = program_words(args)
    if not words:
        example = EXAMPLES[args.example or "grid"]
        return [str(example)], example.read_text("utf-8").partition("\n")[0].strip('".')
    if args.example:
        raise ProbeError("give a program or --example, not both")
    check_program(words)
    # Folders and arguments can name a person, so what is to be pasted has neither.
    name = " ".join(words[:2]) if words[0] == "-m" else os.path.basename(words[0])
    return words, code_span(name) if args.markdown else " ".join(words)


def _trace_in(choice: Choice, words: list[str], title: str, args: argparse.Namespace) -> int:
    environment = choice.prepare(say)
    streams = {"stdout": sys.stderr} if args.markdown else {}  # What it prints may be its data.
    status, trace = trace_program(environment, words, **streams)
    if trace is None:
        say(
            f"probe: the program ended (status {status}) without handing over its calls, "
            "as after a kill or os._exit."
        )
        return status or Status.NO_VERDICT
    root = call_tree(trace.calls, also=args.also, everything=args.all)
    options = {"title": title, "also": args.also, "depth": args.depth, "most_lines": args.lines}
    if args.markdown:
        print_markdown(trace_markdown(trace, root, **options))
    else:
        where = "in the cache" if choice.release else environment.label
        make_console().print(describe_trace(trace, root, where=where, **options), soft_wrap=True)
    return status or (Status.FINE if root.children and trace.complete else Status.NO_VERDICT)
