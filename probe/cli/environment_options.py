"""The options that choose environments, shared by the commands that take them."""

import argparse
from collections.abc import Callable
from typing import TypeVar

from probe.environments.interpreter import Environment
from probe.environments.selection import Choice, Returned, choose, run_each

Value = TypeVar("Value")


def add_environment_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "environments",
        "The default is the active virtual or conda environment if it has scikit-learn, "
        "else probe's own.",
    )
    group.add_argument(
        "--python",
        action="append",
        default=[],
        metavar="PATH",
        help="an interpreter or an environment's folder, left unchanged (repeatable)",
    )
    group.add_argument(
        "--sklearn",
        metavar="SPEC",
        help="releases to fetch into the cache: 1.5.2, 1.5 (its newest patch), 1.3..1.10, "
        "minors, all, latest, or a comma list",
    )
    group.add_argument(
        "--with",
        dest="extra_packages",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="add or override a package in the --sklearn environments (repeatable)",
    )


def chosen(args: argparse.Namespace) -> list[Choice]:
    return choose(args.python, args.sklearn, args.extra_packages)


def run_chosen(
    args: argparse.Namespace, work: Callable[[Environment], Value], *, parallel: bool = True
) -> list[Returned[Value]]:
    """Call `work(environment)` in each chosen environment, showing progress on standard error."""
    choices = chosen(args)
    if len(choices) == 1 and not choices[0].release:
        return run_each(choices, work, parallel=False)
    from probe.output.progress import progress_bar

    with progress_bar(len(choices)) as progress:
        return run_each(
            choices,
            work,
            parallel=parallel,
            on_done=lambda _: progress.advance(),
            announce=progress.announce,
        )
