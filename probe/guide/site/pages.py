"""Writes the site's pages as MyST. Prose stays Markdown; listings, folds and forms are HTML."""

import json
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from rich.text import Text

from probe.errors import ProbeError
from probe.guide.blocks import Block, Chapter, Code, Exercise, Prose, Spoiler
from probe.guide.exercises import answer_key, right_answers, worked_solution
from probe.guide.library import load_page
from probe.guide.live import BlockResult, Item, Lesson
from probe.guide.parsing import PREDICT
from probe.guide.script import chapter_script
from probe.guide.site.code_html import code_html, output_html
from probe.guide.terminal import code_text

_PREDICTION = re.compile(rf"^{re.escape(PREDICT)} (.*(?:\n>.*)*)", re.MULTILINE)
_HOW_TO_GET_PROBE = '<a href="index.html#get-probe">get probe</a>'


def _raw(html: str) -> str:
    # With no backtick left in it, nothing that a program printed can end the directive.
    return f"```{{raw}} html\n{html.replace('`', '&#96;')}\n```"


def _fold_start(summary: str) -> str:
    return _raw(f"<details><summary>{summary}</summary>")


_FOLD_END = _raw("</details>")


def _prose(markdown: str) -> str:
    def as_box(quotation: re.Match[str]) -> str:
        question = re.sub(r"^> ?", "", quotation[1], flags=re.MULTILINE)
        return f"```{{admonition}} Predict\n:class: hint predict\n\n{question}\n```"

    return _PREDICTION.sub(as_box, markdown)


def first_page(chapters: Sequence[Chapter]) -> str:
    """The guides' README, with each chapter's question, and the menu for Sphinx."""
    # The manual is not a part of the site, so links to it keep only their words.
    page = re.sub(r"\[([^]]+)\]\(\.\./[^)]+\)", r"\1", load_page("README"))
    for chapter in chapters:
        link = f"]({chapter.name}.md)\n"
        page = page.replace(link, f"{link[:-1]}\\\n{textwrap.indent(chapter.question, '    ')}\n")
    menu = ["Start here <self>", *(chapter.name for chapter in chapters), "glossary"]
    return "\n".join([page, "```{toctree}", ":hidden:", "", *menu, "```", ""])


class ChapterPage:
    """One chapter, run in `lesson`. `files` collects the scripts and plots that it links to."""

    def __init__(self, chapter: Chapter, lesson: Lesson) -> None:
        self.chapter, self.lesson = chapter, lesson
        self.files: dict[str, str] = {}
        self._script_link = ""
        self._python_blocks = 0
        self._plots = 0

    def myst(self) -> str:
        parts = [f"# {self.chapter.number}. {self.chapter.title}", self._how_to_follow()]
        parts += self._items(self.lesson.perform(self.chapter.body))
        parts += ["## Exercises"] if self.chapter.exercises else []
        for exercise in self.chapter.exercises:
            parts += self._exercise(exercise)
        return "\n\n".join(parts) + "\n"

    def _offer(self, name: str, content: str) -> str:
        """Add a file to the site, and return its address."""
        address = f"files/{name}"
        self.files[address] = content
        return escape(address)

    def _how_to_follow(self) -> str:
        note = f"To run the commands yourself, {_HOW_TO_GET_PROBE}."
        # A broken `if` is reported where it stands in the chapter, and then there is no script.
        try:
            script = chapter_script(self.chapter, self.lesson.setting)
        except ProbeError:
            script = None
        if script:
            address = self._offer(f"chapter_{self.chapter.number:02}.py", script)
            self._script_link = f'<a href="{address}" download>download the script</a>'
            note += (
                " The Python blocks follow on from each other, like the cells of a notebook: run "
                f"them in order, or {self._script_link}."
            )
        return _raw(f'<p class="how-to-follow">{note}</p>')

    def _items(self, items: Iterable[Item | Block], *, alone: bool = False) -> Iterator[str]:
        for item in items:
            if isinstance(item, Prose):
                yield _prose(item.markdown)
            elif isinstance(item, Code):
                yield _raw(code_html(code_text(item), self._label(item, alone)))
            elif isinstance(item, BlockResult):
                yield from map(_raw, self._result(item))
            elif item is Spoiler.START:
                yield _fold_start("Made your prediction? See the answer")
            elif item is Spoiler.END:
                yield _FOLD_END

    def _label(self, code: Code, alone: bool) -> str:
        """Says how to run the block, since a link can bring a reader into mid-chapter."""
        if code.language == "sh":
            return f"In a terminal ({_HOW_TO_GET_PROBE})"
        if code.file:
            address = self._offer(code.file, f"{code.text}\n")
            return f'Save as <a href="{address}" download>{escape(code.file)}</a>'
        if alone:
            return "Python, which runs on its own"
        self._python_blocks += 1
        if self._python_blocks == 1:
            return "Python"
        return f"Python, following on from the blocks above ({self._script_link})"

    def _result(self, result: BlockResult) -> Iterator[str]:
        if result.text:
            text = result.text
            # The site may be passed on, and where its maker keeps packages is of no use there.
            for folder in sorted(map(str, self.lesson.setting.search_paths), key=len, reverse=True):
                text = Text().join(text.split(folder + os.sep, allow_blank=True))
            yield output_html(text)
        for figure in result.figures:
            self._plots += 1
            address = self._offer(f"{self.chapter.name}-{self._plots}.svg", figure.svg)
            yield (
                f'<figure class="plot"><a href="{address}"><img src="{address}" '
                f'alt="{escape(figure.alt)}"{_size_of(figure.svg)}></a>'
                f"<figcaption>{escape(figure.caption)}</figcaption></figure>"
            )
        if result.skipped:
            yield f'<p class="skipped">Not run for this page. {escape(result.skipped)}</p>'
        if result.broken:
            yield f'<p class="broken">Broken at {escape(result.broken)}</p>'

    def _exercise(self, exercise: Exercise) -> Iterator[str]:
        yield f"### Exercise {exercise.label}"
        yield from self._items(exercise.question, alone=True)
        try:
            answers = " or ".join(right_answers(self.lesson, exercise))
        except ProbeError:
            answers = ""  # The solution says why, and the lesson has noted the fault.
        else:
            yield _raw(self._answer_form(exercise))
        yield _fold_start("Hint")
        yield from self._items(exercise.hint)
        yield _FOLD_END
        yield _fold_start("Solution")
        yield _raw(f'<p class="solution">{escape(answers)}</p>')
        yield from self._items(worked_solution(self.lesson, exercise), alone=True)
        yield _FOLD_END

    def _answer_form(self, exercise: Exercise) -> str:
        key = json.dumps(answer_key(self.lesson, exercise)._asdict())
        return (
            f'<form class="answer" data-exercise="{exercise.label}" data-key="{escape(key)}" '
            f'hidden><input aria-label="Your answer to exercise {exercise.label}" required '
            'placeholder="Your answer" autocomplete="off" autocapitalize="off" spellcheck="false">'
            "<button>Check</button><output></output></form>"
            f"<noscript><p>Check it with <code>probe guide {exercise.label} --answer TEXT</code>"
            "</p></noscript>"
        )


def _size_of(svg: str) -> str:
    """The plot's size as attributes. Without them, a plot that loads late would shift the page."""
    size = re.search(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)
    if not size:
        return ""
    width, height = (round(float(points) * 4 / 3) for points in size.groups())
    return f' width="{width}" height="{height}"'
