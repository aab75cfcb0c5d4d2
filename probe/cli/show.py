"""Report on a saved recording."""

import argparse
from pathlib import Path

from probe.cli.reporting import (
    add_report_options,
    apply_project_options,
    check_destinations,
    collector_paused,
    status_of,
    write_files,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="from `probe run --save` or Recording.save")
    add_report_options(parser)


@collector_paused()
def run(args: argparse.Namespace) -> int:
    from probe.analysis.evidence import Evidence
    from probe.output.console import make_console
    from probe.report.terminal import print_report
    from probe.storage.reading import read_log

    check_destinations([args.json, args.html, args.plot], args.file)
    apply_project_options(args, Path(args.file))
    recording = Evidence(read_log(args.file))
    if args.json != "-":
        print_report(make_console(), recording, where=args.file, ignore=args.ignore, full=args.full)
    write_files(recording, args)
    return status_of(recording, args)
