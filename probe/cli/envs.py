"""List or remove what --sklearn and the source tools keep in the cache."""

import argparse

from probe.cli.status import Status
from probe.environments.cache import cache_folder
from probe.environments.inventory import CacheItem, cache_entries, remove, size_of
from probe.environments.releases import parse_spec
from probe.output.console import make_console
from probe.output.tables import plain_table
from probe.output.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--remove",
        metavar="SPEC",
        help="remove the environments and sources of these releases (as for --sklearn), "
        "the archives with `history`, fetched Pythons with `python`, or everything with `all`",
    )


def run(args: argparse.Namespace) -> Status:
    entries = cache_entries()
    place = printable(str(cache_folder()))
    if args.remove is not None:
        named = _named(entries, args.remove)
        for entry in named:
            remove(entry)
        print(f"Removed {len(named)} of {len(entries)} entries from {place}.")
    elif entries:
        _show(entries)
        print(f"\nIn {place}. Remove some with `probe envs --remove SPEC`, or `--remove all`.")
    else:
        print(f"Nothing is cached in {place}.")
    return Status.FINE


def _named(entries: list[CacheItem], spec: str) -> list[CacheItem]:
    """The entries that `--remove SPEC` means."""
    if spec == "all":
        return entries
    if spec in ("history", "python"):
        return [entry for entry in entries if entry.kind == spec]
    cached = [entry.release for entry in entries if entry.release]
    versions = parse_spec(spec, newer=cached)
    return [entry for entry in entries if entry.release in versions]


def _show(entries: list[CacheItem]) -> None:
    rows = [
        (e.kind, e.release or e.path.name, e.description, f"{size_of(e) / 1e6:.0f}")
        for e in entries
    ]
    table = plain_table(("kind", "of", "holds", "MB"), rows)
    table.columns[-1].justify = "right"
    make_console().print(table)
