"""Show when a definition appeared and how its code changed. Changes to docstrings, comments and
formatting alone are left out. With no --repo, the published releases are read."""

import argparse
import contextlib
from pathlib import Path

from probe.cli.status import Status
from probe.errors import ProbeError
from probe.output.console import make_console
from probe.output.markdown import print_markdown
from probe.source.statements import PatternMissed, check_patterns
from probe.source.symbols import parse_symbol


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("symbol", metavar="SYMBOL", help="such as BaseSearchCV._run_search")
    parser.add_argument(
        "--match",
        action="append",
        default=[],
        metavar="PATTERN",
        help="only changes to statements that hold this code, such as cv.split (repeatable)",
    )
    parser.add_argument("--brief", action="store_true", help="list the changes without diffs")
    parser.add_argument("--markdown", action="store_true", help="print Markdown, ready to paste")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--repo", metavar="PATH", help="read this clone, which is left unchanged")
    where.add_argument(
        "--sklearn", metavar="SPEC", help="only these releases: 0.18..0.20, minors, a comma list"
    )
    where.add_argument(
        "--python", metavar="PATH", help="end at the release that this environment has installed"
    )
    parser.add_argument("--rev", metavar="REVISION", help="with --repo: end here and not at HEAD")
    parser.add_argument(
        "--last",
        type=int,
        metavar="N",
        help="only the newest N releases (default: all, but ten for another package)",
    )


def run(args: argparse.Namespace) -> int:
    _check(args)
    # Imported late, so that --help is quick.
    from probe.source.history.published import published_releases
    from probe.source.history.walk import history_of
    from probe.source.views.history import describe_history, download_progress, history_markdown

    with contextlib.ExitStack() as stack:
        if args.repo is not None:
            from probe.source.history.repository import open_clone  # Only this needs git.

            clone = open_clone(Path(args.repo).expanduser(), args.rev or "HEAD")
            commits, scope = stack.enter_context(clone), args.repo
        else:
            with download_progress() as listener:
                commits, scope = published_releases(
                    args.symbol, listener, spec=args.sklearn, python=args.python, last=args.last
                )
        label = f"the history of {scope}" + (" (a shallow clone)" if commits.is_shallow else "")
        history = history_of(commits, args.symbol, label=label, patterns=args.match)
    if args.match and not any(change.rows for change in history.changes):
        wanted = " or ".join(map(repr, args.match))
        raise PatternMissed(f"in {label}, no statement of {history.name} holds {wanted}")
    if args.markdown:
        releases, shallow = scope if args.repo is None else None, commits.is_shallow
        print_markdown(
            history_markdown(history, releases=releases, shallow=shallow, brief=args.brief)
        )
        return Status.FINE
    report = describe_history(
        history,
        scope=scope,
        published=args.repo is None,
        shallow=commits.is_shallow,
        brief=args.brief,
    )
    make_console().print(report, soft_wrap=True)
    return Status.FINE


def _check(args: argparse.Namespace) -> None:
    parse_symbol(args.symbol)
    check_patterns(args.match)
    if args.rev is not None and args.repo is None:
        raise ProbeError("--rev needs --repo")
    if args.last is not None and (args.last < 1 or args.repo is not None):
        raise ProbeError("--last counts published releases: it needs 1 or more, and no --repo")
