"""Reads a project's options from `[tool.probe]` in its `pyproject.toml`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from probe.analysis.codes import CODES, unknown_code
from probe.errors import ProbeError


class Options(NamedTuple):
    groups: str | None = None
    time: str | None = None
    ignore: Sequence[str] = ()
    strict: bool = False


_EXPECTED = {
    "groups": (str, "the name of a column, in quotes"),
    "time": (str, "the name of a column, in quotes"),
    "ignore": (list, 'a list of codes, such as ["not-repeatable"]'),
    "strict": (bool, "true or false"),
}


def _table_in(file: Path) -> Any:
    """The file's `[tool.probe]`, or None."""
    content = file.read_bytes()
    # A file that never mentions the probe must not stop it by being invalid. Dropping the zero
    # bytes finds the word in UTF-16 too, so that such a file gets the message below.
    if b"probe" not in content.replace(b"\0", b""):
        return None
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        tools = tomllib.loads(content.decode("utf-8-sig")).get("tool")
    except UnicodeDecodeError:
        raise ProbeError(f"{file} is not in UTF-8, which TOML requires") from None
    except tomllib.TOMLDecodeError as error:
        raise ProbeError(f"{file} is not valid TOML: {error}") from None
    return tools.get("probe") if isinstance(tools, dict) else None


def _checked(table: Any, where: str) -> Options:
    if not isinstance(table, dict):
        raise ProbeError(f"{where} must be a table")
    for key, value in table.items():
        if key not in _EXPECTED:
            raise ProbeError(f"{where} has no option {key!r}. It has {', '.join(_EXPECTED)}")
        kind, description = _EXPECTED[key]
        if not isinstance(value, kind):
            raise ProbeError(f"{where}: {key} must be {description}, not {value!r}")
    for code in table.get("ignore", ()):
        if code not in CODES:
            raise ProbeError(f"{where}: in ignore, {unknown_code(code)}")
    return Options(**table)


def project_options(*starts: Path) -> Options:
    """The options of the nearest `pyproject.toml` that has any, in or above each folder in turn."""
    for start in starts:
        for folder in (start.resolve(), *start.resolve().parents):
            file = folder / "pyproject.toml"
            if file.is_file() and (table := _table_in(file)) is not None:
                return _checked(table, f"[tool.probe] in {file}")
    return Options()
