"""Finds Python modules under folders, on disk or in a commit, without importing them."""

import ast
import io
import tokenize
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Protocol

from probe.errors import ProbeError

CYTHON_SUFFIXES = (".pyx", ".pyx.tp")
_EXTENSION_SUFFIXES = (".so", ".pyd")
# `src` is a search path in its own right, not a package.
_SKIPPED_FOLDERS = ("test", "tests", "src", "__pycache__")


class File(Protocol):
    """The part of `pathlib.Path` that lookup needs, so that a git tree can stand in for it."""

    @property
    def name(self) -> str: ...
    def is_dir(self) -> bool: ...
    def is_file(self) -> bool: ...
    def iterdir(self) -> Iterable["File"]: ...
    def read_bytes(self) -> bytes: ...
    def __truediv__(self, name: str, /) -> "File": ...


class UnreadableSource(ProbeError):
    """A file is not Python that this interpreter can parse."""


class Module:
    """One source file. `path` is relative to the search path, with forward slashes."""

    def __init__(self, path: str, file: File) -> None:
        self.path = path
        self.file = file
        self.name = path.partition(".")[0].removesuffix("/__init__").replace("/", ".")
        self.is_package = path.endswith("/__init__.py")

    @cached_property
    def content(self) -> bytes:
        return self.file.read_bytes()

    @cached_property
    def lines(self) -> list[str]:
        try:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(self.content).readline)
            text = io.TextIOWrapper(io.BytesIO(self.content), encoding, errors="replace").read()
        except (SyntaxError, LookupError) as error:
            raise UnreadableSource(f"cannot decode {self.path}: {error}") from None
        # Not splitlines(), which also breaks at form feeds and so shifts the line numbers.
        return text.split("\n")

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return self.parse("\n".join(self.lines))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise UnreadableSource(f"this Python cannot parse {self.path}: {error}") from None

    def parse(self, text: str) -> ast.Module:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Old releases are full of invalid escapes.
            return ast.parse(text, self.file.name)


class Namespace:
    """A package that is only a folder."""

    def __init__(self, name: str) -> None:
        self.name = name


class Files:
    """The modules that a list of search paths makes importable."""

    def __init__(self, roots: Sequence[File], module_type: type[Module] = Module) -> None:
        self._roots = roots
        self._module_type = module_type
        self._modules: dict[str, Module] = {}

    def module(self, name: str) -> Module | Namespace | None:
        """The source that `import name` would run."""
        stem = name.replace(".", "/")
        for path, file in self._places(name, f"{stem}/__init__.py", f"{stem}.py"):
            if file.is_file():
                return self._module(path, file)
        if any(folder.is_dir() for _, folder in self._places(name, stem)):
            return Namespace(name)
        return None

    def cython_source(self, name: str) -> Module | None:
        paths = [name.replace(".", "/") + suffix for suffix in CYTHON_SUFFIXES]
        found = (self._module(*place) for place in self._places(name, *paths) if place[1].is_file())
        return next(found, None)

    def is_extension(self, name: str) -> bool:
        package, _, stem = name.rpartition(".")
        return self.cython_source(name) is not None or any(
            file.name.startswith(f"{stem}.") and file.name.endswith(_EXTENSION_SUFFIXES)
            for _, folder in self._places(name, package.replace(".", "/"))
            if folder.is_dir()
            for file in folder.iterdir()
        )

    def under(self, package: str, suffixes: tuple[str, ...] = (".py",)) -> list[Module]:
        """Every module of `package` (of all packages, for ""), tests aside."""
        found: dict[str, Module] = {}
        for path, folder in self._places(package, package.replace(".", "/")):
            if folder.is_dir():
                for module in self._walk(f"{path}/" if path else "", folder, suffixes):
                    found.setdefault(module.path, module)
        return list(found.values())

    def _walk(self, prefix: str, folder: File, suffixes: tuple[str, ...]) -> Iterator[Module]:
        for file in sorted(folder.iterdir(), key=lambda file: file.name):
            name = file.name
            if name.endswith(suffixes):
                if name.partition(".")[0].isidentifier() and file.is_file():
                    yield self._module(prefix + name, file)
            elif name.isidentifier() and name not in _SKIPPED_FOLDERS and file.is_dir():
                yield from self._walk(f"{prefix}{name}/", file, suffixes)

    def _places(self, name: str, *paths: str) -> Iterator[tuple[str, File]]:
        """Each of `paths` under each search path, up to the first that holds the package."""
        top = name.partition(".")[0]
        for root in self._roots:
            for path in paths:
                yield path, root / path
            if top and (root / top / "__init__.py").is_file():
                return  # This copy of the package hides later ones, even modules that it lacks.

    def _module(self, path: str, file: File) -> Module:
        if path not in self._modules:
            self._modules[path] = self._module_type(path, file)
        return self._modules[path]
