"""Finds the questions that a user means: by id, by file, or by words."""

import difflib
import math
import re
from collections.abc import Sequence
from pathlib import Path

from probe.errors import ProbeError
from probe.questions.catalogue import Question, all_questions, question_files, read_question

_MOST_SUGGESTIONS = 3  # More would be little better than `probe ask --list`.
# A question is offered only if it accounts for this share of what was typed. With less, a match
# tends to share nothing but the name of a class.
_LEAST_SHARE = 0.55
# Words that say nothing about which question is meant.
_FILLER = """
a about across actually after also always am an and any are as at automatically be been before
being but by can could data did do does doing don each even ever every for from get gets give gives
got had happen happens has have how i if in into is isn it its just learn make me model my not of
on or our really s scikit should sklearn so t than that the their them then there they this to use
uses using was way we were what when where whether which while who why will with would you your
"""


def _words(text: str) -> set[str]:
    """The telling words of `text`, without a plural's s, so that `folds` finds `fold`."""
    words = set(re.findall(r"[a-z0-9]+", text.lower())) - set(_FILLER.split())
    return {word.removesuffix("s") if len(word) > 3 else word for word in words}


def nearest(text: str) -> list[Question]:
    """The questions that account for most of `text`, typos allowed. Rare words count more."""
    vocabularies = {q: _words(f"{q.id} {q.text} {q.keywords}") for q in all_questions()}
    scores, total = dict.fromkeys(vocabularies, 0.0), 0.0
    for word in _words(text[:500]):
        having = [
            question
            for question, vocabulary in vocabularies.items()
            # The cutoff lets one letter be missing from a word of four or more.
            if difflib.get_close_matches(word, vocabulary, n=1, cutoff=0.85)
        ]
        # A word that no question has counts most: it is probably what the user is asking about.
        weight = math.log(1 + len(vocabularies) / (len(having) or 0.5))
        total += weight
        for question in having:
            scores[question] += weight
    good = [q for q, score in scores.items() if score and score >= _LEAST_SHARE * total]
    return sorted(good, key=lambda question: -scores[question])[:_MOST_SUGGESTIONS]


def suggestions(text: str) -> str:
    lines = [f"  {question.id}\n      {question.text}" for question in nearest(text)]
    return "\n".join(
        [
            "The nearest:" if lines else "No question in the catalogue matches that well.",
            *lines,
            "`probe ask --list` shows every question, and `probe ask --new` starts your own.",
        ]
    )


def is_question_file(word: str) -> bool:
    return word.lower().endswith(".py")


def find_questions(words: Sequence[str]) -> list[Question]:
    """The questions that `words` name, by id or by file.

    Other words only get suggestions. Answering a guess at the question could mislead.
    """
    files = dict(question_files())
    for word in filter(is_question_file, words):
        if not Path(word).is_file():
            raise ProbeError(
                f"no file at {word}. `probe ask --new {word}` writes one to start from."
            )
        files[word] = Path(word).absolute()
    if strange := " ".join(word for word in words if word not in files):
        raise ProbeError(f"no question has the id {strange[:80]!r}.\n{suggestions(strange)}")
    if "" in words:
        raise ProbeError("a question's id cannot be empty. `probe ask --list` shows them.")
    questions = [read_question(path) for path in dict.fromkeys(files[word] for word in words)]
    if len({question.id for question in questions}) < len(questions):
        raise ProbeError("two of those files have the same name: ask them one at a time")
    return questions
