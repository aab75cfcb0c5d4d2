"""Say whether two saved recordings used the same order, the same rows or different rows."""

import argparse

from probe.analysis.codes import Agreement
from probe.cli.status import Status

_STATUSES = {Agreement.SAME_ORDER: Status.FINE, Agreement.UNKNOWN: Status.NO_VERDICT}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a saved recording")
    parser.add_argument("second", metavar="B", help="another")


def run(args: argparse.Namespace) -> int:
    from probe.analysis.two_recordings import diff_runs, overall
    from probe.api.recording import load
    from probe.output.console import make_console, plain
    from probe.report.diff_terminal import print_diff
    from probe.report.summary import environment_line

    first, second = load(args.first), load(args.second)
    console = make_console()
    for name, path, recording in (("A", args.first, first), ("B", args.second, second)):
        preview = ", a preview" if recording.is_preview else ""
        console.print(plain(f"{name}: {path} ({environment_line(recording.environment)}{preview})"))
    console.print()
    diffs = diff_runs(first.runs, second.runs)
    print_diff(console, diffs)
    return _STATUSES.get(overall(diffs), Status.FOUND)
