"""A chapter or an exercise in the terminal, at a prompt or without one."""

from collections.abc import Iterable

from rich.text import Text

from probe.guide.blocks import Block, Chapter, Exercise
from probe.guide.exercises import agrees, expected_answer, worked_solution
from probe.guide.live import Item, Lesson, Result
from probe.guide.pager import Pager
from probe.guide.terminal import item_lines, markdown_lines


class Reading:
    def __init__(self, lesson: Lesson, pager: Pager) -> None:
        self.lesson, self.pager, self.console = lesson, pager, pager.console

    def chapter(self, chapter: Chapter) -> None:
        self._say(f"{chapter.number}. {chapter.title.replace('`', '')}", "bold reverse")
        self._say(f"Live from {self.lesson.setting.label}.\n", "dim")
        self._show(self.lesson.perform(chapter.body))
        for exercise in chapter.exercises:
            self.exercise(exercise)

    def exercise(self, exercise: Exercise) -> None:
        self.pager.show(markdown_lines(self.console, f"### Exercise {exercise.label}"))
        self._show(exercise.question, closed=True)
        if self.pager.interactive:
            self._quiz(exercise)
        else:
            command = f"probe guide {exercise.label}"
            self._say(f"{command} --answer TEXT   (or --hint, --solution)\n", "cyan")

    def check(self, exercise: Exercise, answer: str) -> bool:
        right = agrees(answer, expected_answer(self.lesson, exercise))
        self._say(*(("Right.\n", "bold green") if right else ("Not quite.", "bold yellow")))
        return right

    def hint(self, exercise: Exercise) -> None:
        self._say("Hint:", "bold")
        self._show(exercise.hint)

    def solution(self, exercise: Exercise) -> None:
        self._say(f"Solution: {expected_answer(self.lesson, exercise)}\n", "bold")
        self._show(worked_solution(self.lesson, exercise))

    def _quiz(self, exercise: Exercise) -> None:
        """A wrong answer or `?` earns the hint, and the next one the solution."""
        for name, help_ in (("hint", self.hint), ("solution", self.solution)):
            answer = self.pager.ask(Text(f"Answer (?: {name}, Enter: skip, q: quit) > ", "cyan"))
            if not answer:
                self._say("")
                return
            if answer != "?" and self.check(exercise, answer):
                return
            help_(exercise)

    def _say(self, text: str, style: str = "") -> None:
        self.pager.show(Text(line, style) for line in text.split("\n"))

    def _show(self, items: Iterable[Item | Block], *, closed: bool = False) -> None:
        for item in items:
            if isinstance(item, Result) and item.predicted and not item.skipped:
                self.pager.pause("Made your prediction? Enter: see the result")
            self.pager.show(item_lines(self.console, item, closed=closed))
