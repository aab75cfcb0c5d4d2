"""What a suspect is: something that the program used, and that two releases write differently."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from probe.source.definitions import Definition, Excerpt


class SuspectKind(str, Enum):
    CODE = "code"
    DEFAULT = "default"
    CONSTANT = "constant"
    COMPILED = "compiled"
    ONE_SIDED = "added or removed"


class Hunk(NamedTuple):
    """Lines of the older release, and those that the newer one has in their place."""

    old: Sequence[Excerpt]
    new: Sequence[Excerpt]


@dataclass(eq=False)
class Suspect:
    symbol: str
    kind: SuspectKind
    summary: str
    """What differs, as a sentence of Markdown that holds nothing of the user's."""
    old: Definition | None = None
    new: Definition | None = None
    hunks: Sequence[Hunk] = ()
    parameter: str = ""  # For a default.
    ran_at: tuple[int | None, int | None] = (None, None)
    """When a changed line first ran, in the older and in the newer release."""
    only_checks: bool = False
    """Its changed lines only validate, warn or raise, which cannot alter a number."""
    interface_changed: bool = False
    """Its parameters or decorators are under suspicion, and not only its body."""
    weight: float = field(default=0, repr=False)

    @property
    def excerpts(self) -> tuple[Excerpt | None, Excerpt | None]:
        """On each side, the lines to link to: the changed ones, or else the whole definition."""
        return (
            _span([each for hunk in self.hunks for each in hunk.old], self.old),
            _span([each for hunk in self.hunks for each in hunk.new], self.new),
        )


def _span(excerpts: Sequence[Excerpt], whole: Definition | None) -> Excerpt | None:
    """From the first excerpt to the last, or the whole definition if there are none."""
    if not excerpts:
        return whole.excerpt if whole else None
    first, last = min(each.first for each in excerpts), max(each.last for each in excerpts)
    return Excerpt(excerpts[0].module, first, last)
