"""Finds the definition that a symbol means."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from probe.errors import ProbeError
from probe.source import misses
from probe.source.bindings import warns_of_deprecation
from probe.source.definitions import Definition, is_accessor
from probe.source.modules import CYTHON_SUFFIXES, Files, Module, Namespace, UnreadableSource
from probe.source.resolver import Opaque, Resolver, Target
from probe.source.symbols import parse_symbol

# Matches `NAME = ...` or an import of NAME, so that files which only use it need no parsing.
_TOP_LEVEL_BINDING = rb"^(?:(?:from \S+ )?import (?:[^\n(]*|\([^)]*))?(?<![\w.])%s\b"
_VENDORED = re.compile(r"\.(externals|_?vendor(ed)?)\.")


class Found(NamedTuple):
    definition: Definition
    owner: Definition | None = None  # The class or function that the symbol named it through.
    passed_over: tuple[Definition, ...] = ()  # Others of that name, less likely to be meant.


class Codebase:
    """Source to look symbols up in. A bare name is searched for in the package `home`."""

    def __init__(self, files: Files, *, home: str, label: str) -> None:
        self.files = files
        self.resolver = Resolver(files)
        self.home = home
        self.label = label

    def find(self, symbol: str) -> Definition:
        """Raises `SymbolMissing`, `SymbolAmbiguous` or `NoPythonSource`, all `ProbeError`s."""
        return self.look_up(symbol).definition

    def look_up(self, symbol: str) -> Found:
        names = parse_symbol(symbol)
        first_miss: ProbeError | None = None
        for start, rest in self._readings(names):
            try:
                return self._follow(start, rest)
            except misses.SymbolMissing as miss:
                first_miss = first_miss or miss
        assert first_miss
        raise first_miss

    def _readings(self, names: Sequence[str]) -> Iterator[tuple[Target, Sequence[str]]]:
        """Where a symbol may start: at an installed package, or else inside the home package."""
        home = self.files.module(self.home) if self.home else Namespace("")
        top = self.resolver.module(names[0])
        if not (home or top):
            raise ProbeError(
                f"neither {self.label} nor a package named {names[0]} is installed there"
            )
        # A lone `random` or `tree` more likely means scikit-learn's than the top-level one.
        if top and len(names) > 1:
            yield top, names[1:]
            if names[0] == self.home:
                return
        if home:
            yield home, names
        if top and len(names) == 1:
            yield top, ()

    def _follow(self, start: Target, names: Sequence[str]) -> Found:
        """Takes `names` one at a time, as attributes or else by searching inside the last one."""
        target, owner = start, None
        passed_over: list[Definition] = []
        for index, name in enumerate(names):
            owner = target if isinstance(target, Definition) else None
            step = self._step(target, name, names[index + 1 :])
            if step is None:
                matches = self._search(target, name, names[index + 1 :])
                step = matches[0]
                passed_over += [match for match in matches[1:] if isinstance(match, Definition)]
            target = step
        if isinstance(target, Opaque):
            raise misses.no_python_source(self.files, target)
        if isinstance(target, Namespace):
            raise misses.NoPythonSource(f"{target.name} is a folder with no code of its own")
        if isinstance(target, Module):
            target = Definition.of_module(target)
        return Found(target, owner, tuple(passed_over))

    def _step(self, owner: Target, name: str, rest: Sequence[str]) -> Target | None:
        """What `owner.name` means to Python, or None."""
        if isinstance(owner, Module) and owner.is_package and rest:
            # `package.name.more` goes through the submodule even if a function took its name.
            submodule = self.files.module(f"{owner.name}.{name}")
            if isinstance(submodule, Module) and self.resolver.attribute(submodule, rest[0]):
                return submodule
        if isinstance(owner, Namespace) and not owner.name:
            return None
        return self.resolver.attribute(owner, name)

    def _search(self, owner: Target, name: str, rest: Sequence[str]) -> list[Target]:
        """Looks for `name` at any depth inside `owner`. The likeliest match comes first."""
        assert not isinstance(owner, Opaque)
        if isinstance(owner, Definition):
            order = self.resolver.method_order(owner) if owner.kind == "class" else [owner]
            scopes = [scope for scope in order if isinstance(scope, Definition)]
            for scope in scopes:
                if matches := _named([scope], name):
                    return self._ranked(matches)
            raise misses.missing_member(self.label_for(owner.module.name), order, name)

        modules = self.files.under(owner.name)
        if isinstance(owner, Module) and not owner.is_package:
            modules = [owner]
        word = name.encode()
        mentioning = [module for module in modules if word in module.content]
        defines = re.compile(rb"(?:def|class)[ \t]+%s\b" % word)
        defining = [module for module in mentioning if defines.search(module.content)]
        scopes, unreadable = _parsed(defining)
        if matches := _named(scopes, name):
            having_rest = [m for m in matches if rest and self.resolver.attribute(m, rest[0])]
            compiled = rest and not having_rest and self._in_cython(owner.name, name)
            return [compiled] if compiled else self._ranked(having_rest or matches)
        if unreadable:
            raise unreadable[0]
        if other := self._undefined_here(owner.name, mentioning, name):
            return [other]
        raise misses.missing_name(self.label_for(owner.name), owner.name, modules, name)

    def _undefined_here(self, package: str, mentioning: list[Module], name: str) -> Target | None:
        """A name that the package imports, assigns or compiles, or that is one of its modules."""
        binds = re.compile(_TOP_LEVEL_BINDING % name.encode(), re.MULTILINE)
        for module in mentioning:
            if binds.search(module.content):
                for scope in _parsed([module])[0]:
                    if bound := self.resolver.bound_in(scope, name):
                        return bound
        namesakes = (m for m in self.files.under(package) if m.name.endswith(f".{name}"))
        return self._in_cython(package, name) or next(namesakes, None)

    def _in_cython(self, package: str, name: str) -> Opaque | None:
        for module in self.files.under(package, CYTHON_SUFFIXES):
            if misses.cython_line(module, name):
                return Opaque(module.name, name, compiled=True)
        return None

    def _ranked(self, matches: list[Definition]) -> list[Target]:
        """The matches, likeliest first. Raises `SymbolAmbiguous` if two are equally likely."""
        ranks = [_unlikeliness(match) for match in matches]
        best = [match for match, rank in zip(matches, ranks, strict=True) if rank == min(ranks)]
        if len(best) > 1:
            raise misses.ambiguous(self.label_for(best[0].module.name), best)
        return [*best, *(match for match in matches if match not in best)]

    def label_for(self, module_name: str) -> str:
        package = module_name.partition(".")[0]
        return self.label if self.home in ("", package) else package


def _parsed(modules: Iterable[Module]) -> tuple[list[Definition], list[UnreadableSource]]:
    """One file that cannot be parsed must not hide a match in another."""
    scopes, failures = [], []
    for module in modules:
        try:
            scopes.append(Definition.of_module(module))
        except UnreadableSource as failure:
            failures.append(failure)
    return scopes, failures


def _named(scopes: Iterable[Definition], name: str) -> list[Definition]:
    # Of overloads and other repeats of one name, the last is the one that stands.
    latest = {
        found.full_name: found
        for scope in scopes
        for found in scope.descendants()
        if found.name == name and not is_accessor(found.node)
    }
    return list(latest.values())


def _unlikeliness(match: Definition) -> tuple[bool, bool, bool]:
    """A sort key: vendored, deprecated and nested definitions are less likely to be meant."""
    assert match.parent
    return (
        bool(_VENDORED.search(match.full_name)),
        warns_of_deprecation(match.module.tree),
        not isinstance(match.parent.node, ast.Module),
    )
