"""Finds the chapters, and the one that a reader means."""

import re
from collections.abc import Sequence
from pathlib import Path

from probe.errors import ProbeError
from probe.guide.blocks import Chapter, Exercise
from probe.guide.parsing import parse_chapter

# A wheel carries `guides/` inside the package. An editable install runs from the checkout.
_PACKAGED = Path(__file__).with_name("chapters")
FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "guides"


def load_chapters() -> list[Chapter]:
    files = sorted(FOLDER.glob("[0-9]*.md"))
    if not files:
        raise ProbeError(f"no chapters in {FOLDER}: install split-probe again")
    return [parse_chapter(file.stem, file.read_text("utf-8")) for file in files]


def load_page(name: str) -> str:
    """The Markdown of a page that is no chapter: `README` or `glossary`."""
    return (FOLDER / f"{name}.md").read_text("utf-8")


def select(chapters: Sequence[Chapter], wanted: str) -> tuple[Chapter, Exercise | None]:
    """`3` is a chapter, `3.2` is one of its exercises, and words are looked for in the titles."""
    numbers = re.fullmatch(r"([0-9]{1,3})(?:\.([0-9]{1,3})?)?", wanted.strip())
    if numbers:
        matches = [chapter for chapter in chapters if chapter.number == int(numbers[1])]
    else:
        words = Path(wanted.strip()).name.casefold().removesuffix(".md")
        matches = [c for c in chapters if words and words in f"{c.name} {c.title}".casefold()]
    if len(matches) > 1:
        listed = ", ".join(str(chapter.number) for chapter in matches)
        raise ProbeError(f"{wanted!r} fits chapters {listed}: give the number")
    if not matches:
        raise ProbeError(
            f"there is no chapter {wanted[:40]!r}. They are numbered 1 to {len(chapters)}; "
            "`probe guide` lists them."
        )
    chapter = matches[0]
    if not (numbers and numbers[2]):
        return chapter, None
    if not 1 <= int(numbers[2]) <= len(chapter.exercises):
        labels = ", ".join(exercise.label for exercise in chapter.exercises)
        raise ProbeError(f"there is no exercise {wanted}. That chapter has {labels}.")
    return chapter, chapter.exercises[int(numbers[2]) - 1]
