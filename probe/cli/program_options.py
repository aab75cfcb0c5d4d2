"""The arguments that name a user's program, shared by `run` and `trace`."""

import argparse


def add_program_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # The program's own options must not be read as ours.
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    parser.add_argument("program", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def program_words(args: argparse.Namespace) -> list[str]:
    if args.module is not None:
        return ["-m", *args.module, *args.program]
    return list(args.program[1:] if args.program[:1] == ["--"] else args.program)
