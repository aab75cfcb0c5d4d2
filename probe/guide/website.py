"""Writes the chapters as a static site that needs no network and no script."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from rich.console import Console
from rich.style import Style
from rich.text import Text

from probe.errors import ProbeError
from probe.guide.blocks import Block, Chapter, Code, Exercise, Prose
from probe.guide.exercises import expected_answer, worked_solution
from probe.guide.live import Item, Lesson, Result, Setting
from probe.guide.terminal import code_text

_STYLESHEET = Path(__file__).with_name("guide.css")
_GENERATOR = '<meta name="generator" content="split-probe">'
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_NAME = "Reading scikit-learn"


def _prose(markdown: str) -> str:
    html: str = _MARKDOWN.render(re.sub(r"\]\((\d[\w-]*)\.md\)", r"](\1.html)", markdown))
    return html.replace("<table>", '<div class="wide"><table>').replace(
        "</table>", "</table></div>"
    )


def _inline(markdown: str) -> str:
    return str(_MARKDOWN.renderInline(markdown))


def _coloured(text: Text) -> str:
    """The terminal's colours become classes, so both use one highlighter."""
    pieces = []
    for piece, style, _ in text.render(Console(file=io.StringIO())):
        style = style or Style()
        classes = [style.color and style.color.name, style.bold and "bold", style.dim and "dim"]
        names = " ".join(name for name in classes if name)
        html = re.sub(r"https://github\.com/[\w./#-]+", r'<a href="\g<0>">\g<0></a>', escape(piece))
        pieces.append(f'<span class="{names}">{html}</span>' if names else html)
    return "".join(pieces)


def _listing(kind: str, label: str, html: str) -> str:
    return (
        f'<figure class="{kind}"><figcaption>{escape(label)}</figcaption>'
        f'<pre tabindex="0">{html}</pre></figure>'
    )


def _folded(summary: str, html: str) -> str:
    return f"<details><summary>{summary}</summary>\n{html}</details>"


class _Page:
    def __init__(self, chapter: Chapter, lesson: Lesson) -> None:
        self.chapter, self.lesson = chapter, lesson
        self.figures: dict[str, str] = {}

    def content(self) -> str:
        heading = f"<h1>{self.chapter.number}. {_inline(self.chapter.title)}</h1>"
        body = self._items(self.lesson.perform(self.chapter.body))
        return "\n".join([heading, body, *map(self._exercise, self.chapter.exercises)])

    def _items(self, items: Iterable[Item | Block]) -> str:
        return "\n".join(html for item in items for html in self._item(item))

    def _item(self, item: Item | Block) -> Iterator[str]:
        if isinstance(item, Prose):
            yield _prose(item.markdown)
        elif isinstance(item, Code):
            label = item.file or ("command" if item.language == "sh" else "python")
            yield _listing("code", label, _coloured(code_text(item)))
        elif isinstance(item, Result):
            html = "\n".join(self._result(item))
            hidden = item.predicted and not (item.skipped or item.broken)
            yield _folded("Made your prediction? See the result", html) if hidden else html

    def _result(self, result: Result) -> Iterator[str]:
        if result.text:
            html = _coloured(result.text)
            # The site may be passed on, and where its maker keeps packages is of no use there.
            for folder in sorted(map(str, self.lesson.setting.search_paths), key=len, reverse=True):
                html = html.replace(escape(folder + os.sep), "")
            yield _listing("output", "output", html)
        for drawing in result.figures:
            name = f"{self.chapter.name}-{len(self.figures) + 1}.svg"
            self.figures[name] = drawing
            yield f'<a href="{name}"><img src="{name}" alt="The plot drawn by the code above"></a>'
        if result.skipped:
            yield f'<p class="skipped">Not run. {escape(result.skipped)}</p>'
        if result.broken:
            yield f'<p class="broken">Broken at {escape(result.broken)}</p>'

    def _exercise(self, exercise: Exercise) -> str:
        solution = self._items(worked_solution(self.lesson, exercise))
        try:
            answer = f'<p class="answer">{escape(expected_answer(self.lesson, exercise))}</p>'
        except ProbeError:
            answer = ""  # The solution says why, and the lesson has noted the fault.
        return "\n".join(
            [
                f'<section class="exercise"><h3>Exercise {exercise.label}</h3>',
                self._items(exercise.question),
                f"<p>Check it with <code>probe guide {exercise.label} --answer TEXT</code></p>",
                _folded("Hint", self._items(exercise.hint)),
                _folded("Solution", answer + solution),
                "</section>",
            ]
        )


def _link(chapter: Chapter, attributes: str = "") -> str:
    title = f"{chapter.number}. {_inline(chapter.title)}"
    return f'<a href="{chapter.name}.html"{attributes}>{title}</a>'


def _document(
    chapters: Sequence[Chapter], current: Chapter | None, content: str, setting: Setting
) -> str:
    marks = {current.number: ' aria-current="page"'} if current else {}
    menu = "".join(f"<li>{_link(c, marks.get(c.number, ''))}</li>" for c in chapters)
    steps = {current.number - 1: "prev", current.number + 1: "next"} if current else {1: "next"}
    turns = "".join(_link(c, f' rel="{steps[c.number]}"') for c in chapters if c.number in steps)
    title = f"{current.title.replace('`', '')} - {_NAME}" if current else _NAME
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">{_GENERATOR}\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(title)}</title><link rel="stylesheet" href="{_STYLESHEET.name}"></head>\n'
        f'<body><header><a href="index.html">{_NAME}</a>\n'
        f'<nav aria-label="Chapters"><ul>{menu}</ul></nav></header>\n'
        f'<main>{content}\n<nav class="turns" aria-label="Previous and next">{turns}</nav>\n'
        f"<footer>Excerpts and outputs are from {escape(setting.codebase.label)}. The excerpts "
        "are the work of the scikit-learn and joblib developers, under the BSD 3-Clause licence."
        "</footer></main></body></html>\n"
    )


def _index(chapters: Sequence[Chapter]) -> str:
    entries = "".join(f"<dt>{_link(c)}</dt><dd>{_inline(c.question)}</dd>" for c in chapters)
    return (
        f"<h1>{_NAME}</h1><p>For people who use scikit-learn and have never opened its source. "
        "Each chapter takes 10 to 15 minutes and settles one question. Chapters 8 and 9, on why "
        f"and when to cross-validate, can be read on their own.</p><dl>{entries}</dl>"
    )


def _check_folder(folder: Path, chapters: Sequence[Chapter]) -> None:
    if folder.exists() and not folder.is_dir():
        raise ProbeError(f"{folder} is a file: --html takes a folder")
    for name in ("index", *(chapter.name for chapter in chapters)):
        page = folder / f"{name}.html"
        if page.exists() and _GENERATOR.encode() not in page.read_bytes():
            raise ProbeError(f"{page} is not from `probe guide`: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)


def write_site(
    folder: Path, chapters: Sequence[Chapter], begin: Callable[[Chapter], Lesson]
) -> list[Lesson]:
    """Write every chapter, each in the lesson that `begin` starts, and return those lessons."""
    _check_folder(folder, chapters)
    files = {_STYLESHEET.name: _STYLESHEET.read_text("utf-8")}
    lessons = []
    for chapter in chapters:
        with begin(chapter) as lesson:
            page = _Page(chapter, lesson)
            html = _document(chapters, chapter, page.content(), lesson.setting)
        files |= {f"{chapter.name}.html": html, **page.figures}
        lessons.append(lesson)
    files["index.html"] = _document(chapters, None, _index(chapters), lessons[0].setting)
    for name, text in files.items():  # Last, so that Ctrl-C leaves an earlier site whole.
        (folder / name).write_text(text, "utf-8")
    return lessons
