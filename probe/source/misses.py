"""Says why a lookup gave no definition, and what to try instead."""

import re
from collections.abc import Callable, Iterable, Sequence

from probe.errors import ProbeError
from probe.source.bindings import names_defined
from probe.source.definitions import Definition, own_statements
from probe.source.modules import Files, Module
from probe.source.resolver import OBJECT, Base, Opaque

MOST_MATCHES_LISTED = 25  # About one screen. `fit` has far more.
_DEFINED_NAME = re.compile(rb"(?:def|class) (\w+)[(:\[]")


class SymbolMissing(ProbeError):
    """Nothing has that name."""

    def __init__(self, message: str, known_names: Callable[[], Iterable[str]], name: str) -> None:
        super().__init__(message)
        self._known_names = known_names
        self._name = name

    def __str__(self) -> str:
        # Worked out late, because history misses in many commits and shows one miss at most.
        from difflib import get_close_matches

        known = {name.lower(): name for name in sorted(self._known_names())}
        close = [known[name] for name in get_close_matches(self._name.lower(), known, cutoff=0.75)]
        return super().__str__() + (f"\nDid you mean {' or '.join(close)}?" if close else "")


class SymbolAmbiguous(ProbeError):
    """Several definitions are equally likely to be meant."""


class NoPythonSource(ProbeError):
    """The name exists, but is compiled or comes from a package that is not here."""


def missing_name(label: str, package: str, modules: Sequence[Module], name: str) -> SymbolMissing:
    def known_names() -> set[str]:
        return {n.decode() for module in modules for n in _DEFINED_NAME.findall(module.content)}

    where = f" in {package}" if "." in package else ""
    return SymbolMissing(f"{label} has no definition named {name}{where}.", known_names, name)


def missing_member(label: str, order: Sequence[Base], name: str) -> SymbolMissing:
    def known_names() -> list[str]:
        scopes = [scope for scope in order if isinstance(scope, Definition)]
        return [n for s in scopes for node in own_statements(s.node) for n in names_defined(node)]

    message = f"{label} has no definition named {name} in {order[0].full_name}."
    if unread := [base.full_name for base in order if isinstance(base, Opaque) and base != OBJECT]:
        message += f" It may come from {' or '.join(unread)}, which has no Python source here."
    return SymbolMissing(message, known_names, name)


def ambiguous(label: str, matches: Sequence[Definition]) -> SymbolAmbiguous:
    qualnames = [match.qualname for match in matches]
    symbols = [m.qualname if qualnames.count(m.qualname) == 1 else m.full_name for m in matches]
    listed = list(zip(symbols, matches, strict=True))[:MOST_MATCHES_LISTED]
    width = max(len(symbol) for symbol, _ in listed)
    lines = [f"{label} has {len(matches)} definitions named {matches[0].name}; choose one:"]
    lines += [f"  {symbol:{width}}  {m.module.path}:{m.excerpt.first}" for symbol, m in listed]
    if len(matches) > len(listed):
        lines.append(f"  and {len(matches) - len(listed)} more; put a class or module in front")
    return SymbolAmbiguous("\n".join(lines))


def no_python_source(files: Files, target: Opaque) -> NoPythonSource:
    if not target.compiled:
        return NoPythonSource(
            f"{target.full_name} is not here to read: it is not installed, or is made at run time"
        )
    message = f"{target.full_name} is compiled, so it has no Python source."
    if cython := files.cython_source(target.module):
        line = 0
        for name in filter(None, target.qualname.split(".")):
            line = cython_line(cython, name, after=line)
        message += f"\nIts Cython source is {cython.file}" + (f":{line}" if line else "")
    return NoPythonSource(message)


def cython_line(module: Module, name: str, after: int = 0) -> int:
    """The line that defines `name` in Cython source, or 0."""
    if name.encode() not in module.content:
        return 0
    defines = re.compile(rf"\s*(?:c?p?def|class)\b[^=(#]*\b{name}\s*[(:]")
    numbered = enumerate(module.lines[after:], after + 1)
    return next((number for number, line in numbered if defines.match(line)), 0)
