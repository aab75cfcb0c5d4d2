"""`--groups` and `--time`, which name columns of the program's own data."""

import argparse
import contextlib
import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from probe.configuration import Options
from probe.errors import ProbeError
from probe.remote.handover import COLUMNS_VARIABLE

if TYPE_CHECKING:
    from probe.capture.log import Log


def add_column_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--groups",
        metavar="COLUMN",
        help="a column such as a patient's id: check that no split cuts a group in two",
    )
    parser.add_argument(
        "--time",
        metavar="COLUMN",
        help="a column of dates: check that no training row is later than a test row",
    )


@contextlib.contextmanager
def columns_declared(args: argparse.Namespace, project: Options) -> Iterator[None]:
    """Passes the columns' names to every program that is started in the block."""
    os.environ[COLUMNS_VARIABLE] = json.dumps(
        [args.groups or project.groups, args.time or project.time]
    )
    try:
        yield
    finally:
        del os.environ[COLUMNS_VARIABLE]


def require_columns(log: "Log", args: argparse.Namespace) -> None:
    """Raises if a column named on the command line was not found.

    One from `[tool.probe]` may be missing, since not every program of a project has it.
    """
    from probe.analysis.labels import column_problem

    for column in log.columns:
        option = "groups" if column.field == "groups" else "time"
        if getattr(args, option) and (problem := column_problem(column)):
            raise ProbeError(f"--{option}: {problem}")
