"""The `probe` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import contextlib
import errno
import importlib
import os
import sys
from collections.abc import Sequence

from probe import __version__
from probe.cli.status import Status
from probe.environments.signals import Interrupted, termination_interrupts
from probe.errors import ProbeError
from probe.output.text import say, tolerate_encoding

COMMANDS = {
    "ask": "answer questions about scikit-learn by experiment",
    "run": "run a script, module or notebook and report which rows it used",
    "show": "report on a saved recording",
    "diff": "compare the folds of two saved recordings",
    "why": "find the release and the code that changed a program's result",
    "source": "show a definition from the installed source",
    "trace": "show the calls that a search makes",
    "history": "show how a definition changed between releases",
    "guide": "list or read the chapters",
    "cite": "print a Markdown answer to a question, or about a recording",
    "envs": "list or remove the environments that --sklearn built",
}


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="probe",
        description="See which rows each scikit-learn model really saw. With no command, "
        "answers: does GridSearchCV give every candidate the same splits?",
        epilog="With no command, the options of `probe ask` apply: --json FILE, --python PATH, "
        "--sklearn SPEC. `probe COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"split-probe {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _dispatch(words: list[str]) -> int:
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["ask", *words]
    name, *rest = words
    if name.lower().endswith((".py", ".ipynb")):
        raise ProbeError(f"to check a program, put the command first: probe run {name}")
    if name not in COMMANDS:
        _overview().parse_args([name])  # Prints the help, the version or an error, and exits.
    # Only the chosen command is imported, so that none pays for another's dependencies.
    command = importlib.import_module(f"probe.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"probe {name}", description=command.__doc__)
    command.configure(parser)
    return int(command.run(parser.parse_args(rest)))


def _reader_has_gone(error: Exception) -> bool:
    """Whether the pipe that we print to was closed, as by `| head`."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None  # With a file's name, it means that the name is not allowed.
    return isinstance(error, BrokenPipeError)


def main(argv: Sequence[str] | None = None) -> int:
    tolerate_encoding(sys.stdout)
    try:
        with termination_interrupts():
            status = _dispatch(list(sys.argv[1:] if argv is None else argv))
            sys.stdout.flush()
    except (ProbeError, OSError) as error:
        if _reader_has_gone(error):
            for stream in (sys.stdout, sys.stderr):  # Keeps the interpreter's last flush quiet.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            return Status.PIPE_CLOSED
        say(f"probe: {error}")
        return Status.UNUSABLE
    except KeyboardInterrupt as stop:
        with contextlib.suppress(OSError):  # The terminal may be what has gone.
            say("probe: interrupted")
        return 128 + stop.number if isinstance(stop, Interrupted) else Status.INTERRUPTED
    return status
