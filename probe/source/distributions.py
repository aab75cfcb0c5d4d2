"""What the installer recorded about a file: its package, version and checksum.

This tells whether the file is as released, and so can be linked to. importlib.metadata is not used
because importing it and parsing its list of files would slow every lookup.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from probe.source.modules import Module


class Distribution(NamedTuple):
    folder: Path  # Its `NAME-VERSION.dist-info`.

    @property
    def name(self) -> str:
        return self.folder.stem.partition("-")[0].replace("_", "-").lower()

    @property
    def version(self) -> str:
        return self.folder.stem.partition("-")[2]

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}"

    def _text(self, name: str) -> str:
        try:
            return (self.folder / name).read_text("utf-8", errors="replace")
        except FileNotFoundError:
            return ""

    def recorded_hash(self, path: str) -> str | None:
        """As in `sha256=...`. Empty if the file is listed without one; None if it is not listed."""
        _, listed, rest = f"\n{self._text('RECORD')}".partition(f"\n{path},")
        return rest.partition(",")[0] if listed else None

    def _direct_url(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._text("direct_url.json") or "{}"))
        except (ValueError, TypeError):
            return {}

    @property
    def is_development_build(self) -> bool:
        from_checkout = self._direct_url().keys() & {"vcs_info", "dir_info"}
        # conda builds every release from an unpacked folder, and the record keeps saying so.
        if from_checkout and self._text("INSTALLER").strip() != "conda":
            return True
        return bool(re.search(r"dev|\+", self.version))

    @property
    def editable_folder(self) -> Path | None:
        origin = self._direct_url()
        if not origin.get("dir_info", {}).get("editable"):
            return None
        from urllib.parse import unquote, urlsplit

        return Path(re.sub(r"^/(?=\w:)", "", unquote(urlsplit(origin["url"]).path)))


def distributions_in(folders: Iterable[Path], name: str = "*") -> Iterator[Distribution]:
    for folder in folders:
        yield from map(Distribution, folder.glob(f"{name}-*.dist-info"))


def owner_of(module: Module) -> Distribution | None:
    """The distribution that installed the file."""
    file, path = module.file, module.path
    if not isinstance(file, Path):
        return None
    package = path.partition("/")[0].replace("sklearn", "scikit-learn")
    candidates = distributions_in([file.parents[path.count("/")]])
    likeliest_first = sorted(candidates, key=lambda candidate: candidate.name != package)
    return next((d for d in likeliest_first if d.recorded_hash(path) is not None), None)
