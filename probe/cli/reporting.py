"""What `run` and `show` share: the options for a report, and acting on them."""

import argparse
import contextlib
import gc
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from probe.analysis.codes import CODES, FindingCode, Level, Verdict, unknown_code
from probe.cli.status import Status
from probe.configuration import Options, project_options
from probe.errors import ProbeError

if TYPE_CHECKING:
    from probe.analysis.evidence import Evidence


def _finding_code(word: str) -> FindingCode:
    if word not in CODES:
        raise argparse.ArgumentTypeError(unknown_code(word))
    return FindingCode(word)


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--full", action="store_true", help="add the fold tables and maps")
    parser.add_argument("--json", metavar="FILE", help="write the results; - is standard output")
    parser.add_argument("--html", metavar="FILE", help="write the report as one page")
    parser.add_argument("--plot", metavar="FILE", help="draw the fold maps (needs matplotlib)")
    parser.add_argument(
        "--strict", action=argparse.BooleanOptionalAction, help="exit with 1 on warnings too"
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        type=_finding_code,
        metavar="CODE",
        help=f"leave a finding out (repeatable): {', '.join(CODES)}",
    )


def apply_project_options(args: argparse.Namespace, file: Path) -> Options:
    """Add the options of `[tool.probe]` to `args`. Those on the command line win.

    The table is looked for in and above the folder of `file`, and then the current folder.
    """
    project = project_options(file.parent, Path())
    args.ignore = [*args.ignore, *project.ignore]
    args.strict = project.strict if args.strict is None else args.strict
    return project


def check_destinations(destinations: Iterable[str | None], source: str) -> None:
    """Refuse output files that cannot be written, or that clash with each other or with `source`.

    Call it before the work, so that a typo neither wastes a long run nor overwrites the input.
    """
    taken = {os.path.realpath(source)}
    for destination in destinations:
        if destination is None or destination == "-":
            continue
        path = Path(os.path.realpath(destination))
        if str(path) in taken:
            raise ProbeError(f"cannot write {destination}: this command already uses that file")
        taken.add(str(path))
        if path.is_dir():
            raise ProbeError(f"cannot write {destination}: it is a folder")
        if not path.exists() and not os.access(path.parent, os.W_OK):
            raise ProbeError(f"cannot write {destination}: its folder is missing or read-only")


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector: judging a log makes many objects and frees few."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def write_files(evidence: "Evidence", args: argparse.Namespace) -> None:
    if args.json:
        from probe.report.json_results import evidence_result, write_results

        write_results(args.json, [evidence_result(evidence, args.ignore)])
    if args.html:
        from probe.report.html_report import html_page
        from probe.storage.files import written_whole

        with written_whole(args.html) as file:
            file.write(html_page(evidence, args.ignore).encode())
    if args.plot:
        from probe.report.plots import save_plot

        save_plot(evidence, Path(args.plot), args.ignore)


def status_of(evidence: "Evidence", args: argparse.Namespace) -> Status:
    failing = (Level.ERROR, Level.WARNING) if args.strict else (Level.ERROR,)
    if any(f.level in failing and f.code not in args.ignore for f in evidence.findings):
        return Status.FOUND
    if not evidence.runs or any(run.verdict == Verdict.UNKNOWN for run in evidence.runs):
        return Status.NO_VERDICT
    return Status.FINE
