"""A chapter or an exercise in the terminal, at a prompt or without one."""

from collections.abc import Iterable

from rich.text import Text

from probe.guide.blocks import Block, Chapter, Exercise, Spoiler
from probe.guide.exercises import answer_key, right_answers, worked_solution
from probe.guide.live import Item, Lesson
from probe.guide.pager import Pager
from probe.guide.replies import Grade, judge
from probe.guide.terminal import item_lines, markdown_lines


class Dialogue:
    def __init__(self, lesson: Lesson, pager: Pager) -> None:
        self.lesson, self.pager, self.console = lesson, pager, pager.console

    def chapter(self, chapter: Chapter) -> None:
        self._say(f"{chapter.number}. {chapter.plain_title}", "bold reverse")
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

    def check(self, exercise: Exercise, answer: str) -> Grade:
        key = answer_key(self.lesson, exercise)
        verdict = judge(answer, key)
        if verdict == "right":
            self._say("Right.\n", "bold green")
        else:
            self._say(key.advice if verdict == "unclear" else "Not quite.", "bold yellow")
        return verdict

    def hint(self, exercise: Exercise) -> None:
        self._say("Hint:", "bold")
        self._show(exercise.hint)

    def solution(self, exercise: Exercise) -> None:
        self._say(f"Solution: {' or '.join(right_answers(self.lesson, exercise))}\n", "bold")
        self._show(worked_solution(self.lesson, exercise))

    def _quiz(self, exercise: Exercise) -> None:
        """A wrong answer or `?` earns the hint, and the next one the solution."""
        for name, help_ in (("hint", self.hint), ("solution", self.solution)):
            prompt = Text(f"Answer (?: {name}, Enter: skip, q: quit) > ", "cyan")
            verdict = "unclear"
            while verdict == "unclear":  # A reply that could not be read costs no turn.
                answer = self.pager.ask(prompt)
                if not answer:
                    self._say("")
                    return
                verdict = "wrong" if answer == "?" else self.check(exercise, answer)
            if verdict == "right":
                return
            help_(exercise)

    def _say(self, text: str, style: str = "") -> None:
        self.pager.show(Text(line, style) for line in text.split("\n"))

    def _show(self, items: Iterable[Item | Block], *, closed: bool = False) -> None:
        for item in items:
            if item is Spoiler.START:
                self.pager.pause("Made your prediction? Enter: see the answer")
            self.pager.show(item_lines(self.console, item, closed=closed))
