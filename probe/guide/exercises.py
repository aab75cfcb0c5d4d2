"""Finds an exercise's answers in the source or in a run, so that they fit the reader's release."""

import re
from collections.abc import Iterator

from probe.errors import ProbeError
from probe.guide.blocks import Code, Exercise
from probe.guide.live import Item, Lesson
from probe.guide.replies import Key, make_key

_LAST_LINE = r"(.+)\Z"


def right_answers(lesson: Lesson, exercise: Exercise) -> list[str]:
    """What each of the exercise's `answer` patterns finds, or else the last line of its output."""
    result = lesson.evidence_for(exercise)
    patterns = exercise.evidence[0].answers or [_LAST_LINE]
    answers = [found[1] for p in patterns if (found := re.search(p, result.text.plain))]
    if result.broken or result.skipped or not answers:
        reason = result.broken or result.skipped or "Its code printed nothing"
        raise ProbeError(f"exercise {exercise.label} cannot be checked here. {reason}")
    return answers


def answer_key(lesson: Lesson, exercise: Exercise) -> Key:
    return make_key(right_answers(lesson, exercise), exercise.evidence[0].options)


def worked_solution(lesson: Lesson, exercise: Exercise) -> Iterator[Item]:
    if exercise.evidence[0] in exercise.question:
        yield lesson.evidence_for(exercise)
    for block in exercise.solution:
        if isinstance(block, Code):
            yield from (block, lesson.evidence_for(exercise))
        else:
            yield from lesson.perform([block])
