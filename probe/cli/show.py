"""Report on a saved recording."""

import argparse
from pathlib import Path

from probe.cli.reporting import (
    add_report_options,
    apply_project_options,
    check_destinations,
    status_of,
    write_files,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="from `probe run --save` or Recording.save")
    add_report_options(parser)


def run(args: argparse.Namespace) -> int:
    from probe.api.recording import load
    from probe.output.console import make_console
    from probe.report.terminal import print_report

    check_destinations([args.json, args.html, args.plot], args.file)
    apply_project_options(args, Path(args.file))
    recording = load(args.file)
    if args.json != "-":
        print_report(make_console(), recording, where=args.file, ignore=args.ignore, full=args.full)
    write_files(recording, args)
    return status_of(recording, args)
