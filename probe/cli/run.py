"""Run a script, a module or a notebook unchanged, then report which rows its models saw."""

import argparse
import contextlib
import importlib
import os
from collections.abc import Iterator
from pathlib import Path

from probe.cli.column_options import add_column_options, columns_declared, require_columns
from probe.cli.environment_options import add_environment_options, chosen
from probe.cli.hints import misplaced_options
from probe.cli.program_options import add_program_arguments, program_words
from probe.cli.reporting import (
    add_report_options,
    apply_project_options,
    check_destinations,
    collector_paused,
    status_of,
    write_files,
)
from probe.cli.status import Status
from probe.environments.interpreter import Environment
from probe.environments.programs import check_program
from probe.environments.recorded import record_program
from probe.output.text import say, say_as_probe
from probe.remote.handover import MEASURE_VARIABLE


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "probe run [OPTIONS] SCRIPT|NOTEBOOK|-m MODULE [ARGS...]"
    parser.add_argument("--save", metavar="FILE", help="keep the recording")
    parser.add_argument(
        "--measure", action="store_true", help="afterwards, score again without each leak"
    )
    parser.set_defaults(parser=parser)
    add_column_options(parser)
    add_report_options(parser)
    add_environment_options(parser)
    several = parser.add_argument_group("with several environments")
    several.add_argument("--parallel", action="store_true", help="run in them at the same time")
    several.add_argument(
        "--no-controls", action="store_true", help="do not run again to find out why folds differ"
    )
    add_program_arguments(parser)


def _load_report_code() -> None:
    """Import the report's modules while the program runs, so that the report follows it at once."""
    for name in ("probe.storage.reading", "probe.output.console", "probe.report.terminal"):
        importlib.import_module(name)


@collector_paused()
def _run_in(environment: Environment, words: list[str], args: argparse.Namespace) -> int:
    recorded = record_program(environment, words, meanwhile=_load_report_code)
    if recorded.log is None:
        say_as_probe(
            f"the program ended (status {recorded.status}) without handing over a "
            "recording, as after a kill or os._exit. There is no verdict."
        )
        return recorded.status or Status.NO_VERDICT
    from probe.analysis.evidence import Evidence
    from probe.output.console import make_console
    from probe.report.terminal import print_report
    from probe.storage.writing import write_log

    evidence = Evidence(recorded.log)
    try:
        if args.save:
            write_log(recorded.log, args.save)
    finally:
        console = make_console(stderr=True)
        print_report(console, evidence, where=environment.label, ignore=args.ignore, full=args.full)
    write_files(evidence, args)
    if not recorded.status:  # After a crash, the program may not have got as far as its data.
        require_columns(recorded.log, args)
    return recorded.status or status_of(evidence, args)


def _run_where_chosen(words: list[str], args: argparse.Namespace) -> int:
    choice, *others = chosen(args)
    if others:
        from probe.cli.run_across import run_across

        return run_across([choice, *others], words, args)
    environment = choice.prepare(say)
    return _run_in(environment, words, args)


@contextlib.contextmanager
def _measuring(wanted: bool) -> Iterator[None]:
    """Tells the programs that are started in the block whether `--measure` was given."""
    os.environ[MEASURE_VARIABLE] = "1" if wanted else ""
    try:
        yield
    finally:
        os.environ.pop(MEASURE_VARIABLE, None)


def run(args: argparse.Namespace) -> int:
    words = program_words(args)
    check_program(words)
    check_destinations([args.save, args.json, args.html, args.plot], words[0])
    project = apply_project_options(args, Path(words[0]))
    hint = misplaced_options(args.parser, words)
    with columns_declared(args, project), _measuring(args.measure):
        status = _run_where_chosen(words, args)
    if hint:
        say_as_probe(hint)
    return status
