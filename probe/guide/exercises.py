"""Finds an exercise's answer in the source or in a run, and compares a reader's with it."""

import re
import unicodedata
from collections.abc import Iterator

from probe.errors import ProbeError
from probe.guide.blocks import Code, Exercise
from probe.guide.live import Item, Lesson

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_SYNONYMS = (
    {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
    | {"none": "0", "once": "1", "twice": "2"}
    | {"y": "yes", "true": "yes", "n": "no", "false": "no"}
)


def _normal_form(answer: str) -> str:
    text = re.sub(r"[\s`'\"]", "", unicodedata.normalize("NFKC", answer).casefold())
    text = text.rstrip(".!").removesuffix("()")
    return _SYNONYMS.get(text, re.sub(r"^(\d+)\.0$", r"\1", text))


def agrees(given: str, expected: str) -> bool:
    """Case, spaces and backticks don't count, and a name may come with its module or class."""
    given, expected = _normal_form(given), _normal_form(expected)
    *owners, name = given.split(".")
    qualified = name == expected and all(part.isidentifier() for part in (*owners, name))
    return given == expected or qualified


def expected_answer(lesson: Lesson, exercise: Exercise) -> str:
    """The group of the exercise's `answer` pattern, or else the last line that its code prints."""
    result = lesson.evidence_for(exercise)
    found = re.search(exercise.evidence[0].answer or r"(.+)\Z", result.text.plain)
    if result.broken or result.skipped or not found:
        reason = result.broken or result.skipped or "Its code printed nothing"
        raise ProbeError(f"exercise {exercise.label} cannot be checked here. {reason}")
    return found[1]


def worked_solution(lesson: Lesson, exercise: Exercise) -> Iterator[Item]:
    if exercise.evidence[0] in exercise.question:
        yield lesson.evidence_for(exercise)
    for block in exercise.solution:
        if isinstance(block, Code):
            yield from (block, lesson.evidence_for(exercise))
        else:
            yield from lesson.perform([block])
