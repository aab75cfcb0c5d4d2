"""The questions. Their texts are read from the experiments' docstrings, without importing them."""

import ast
import configparser
import difflib
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from probe.errors import ProbeError

EXPERIMENTS = Path(__file__).parent / "experiments"
MAIN_QUESTION = "same-splits"

_MOST_SUGGESTIONS = 3
_COMMON_WORDS = {"a", "an", "and", "are", "by", "do", "does", "for", "in", "is", "it", "my", "of"}
_COMMON_WORDS |= {"data", "on", "that", "the", "to", "what", "when", "why", "with"}


class Explanation(NamedTuple):
    """What to say when the answer comes out one way. Each text is one line of Markdown."""

    answer: str
    why: str
    unless: str
    advice: str


class Place(NamedTuple):
    symbol: str
    pattern: str


@dataclass(frozen=True, eq=False)
class Question:
    id: str
    text: str
    keywords: str
    needs: str
    """A feature without which the answer is `n/a`, as `module` or `module:name`."""
    recorder: str
    """How the recorder's verdicts answer the question, if they do: see `crosscheck.READINGS`."""
    places: tuple[Place, ...]
    """Where the source decides it. The first that a release has is the one."""
    explanations: dict[str, Explanation]
    code: str

    @property
    def module(self) -> str:
        return self.id.replace("-", "_")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def read_question(path: Path) -> Question:
    source = path.read_text("utf-8")
    tree = ast.parse(source)
    text, _, fields = (ast.get_docstring(tree) or "").partition("\n\n")
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(f"[question]\n{fields}")
    about = parser["question"]
    return Question(
        id=path.stem.replace("_", "-"),
        text=_one_line(text),
        keywords=about.get("keywords", ""),
        needs=about.get("needs", ""),
        recorder=about.get("recorder", ""),
        places=tuple(Place(*line.split(": ", 1)) for line in about["source"].strip().splitlines()),
        explanations={
            word: Explanation(**{name: _one_line(value) for name, value in parser[word].items()})
            for word in ("yes", "no")
            if word in parser
        },
        code="\n".join(source.splitlines()[tree.body[1].lineno - 1 :]),
    )


@functools.cache
def question_files() -> dict[str, Path]:
    """By id, with the main question first."""
    files = {path.stem.replace("_", "-"): path for path in EXPERIMENTS.glob("[a-z]*.py")}
    return dict(sorted(files.items(), key=lambda item: (item[0] != MAIN_QUESTION, item[0])))


def all_questions() -> list[Question]:
    return [read_question(path) for path in question_files().values()]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower())) - _COMMON_WORDS


def nearest(text: str) -> list[Question]:
    """The questions that share most words with `text`, typos allowed. Rare words count more."""
    vocabularies = {q: _words(f"{q.id} {q.text} {q.keywords}") for q in all_questions()}
    scores = dict.fromkeys(vocabularies, 0.0)
    for word in _words(text[:500]):
        having = [
            question
            for question, vocabulary in vocabularies.items()
            if difflib.get_close_matches(word, vocabulary, n=1, cutoff=0.8)
        ]
        for question in having:
            scores[question] += 1 / len(having)
    ranked = sorted(scores, key=lambda question: -scores[question])
    return [question for question in ranked[:_MOST_SUGGESTIONS] if scores[question]]


def suggestions(text: str) -> str:
    lines = [f"  {question.id}\n      {question.text}" for question in nearest(text)]
    heading = ["The nearest:"] if lines else []
    return "\n".join([*heading, *lines, "`probe ask --list` shows every question."])


def find_questions(words: Sequence[str]) -> list[Question]:
    """By id alone: a "yes" to a guess at what was meant could be a wrong answer."""
    files = question_files()
    if strange := " ".join(word for word in words if word not in files):
        raise ProbeError(f"no question has the id {strange[:80]!r}.\n{suggestions(strange)}")
    if "" in words:
        raise ProbeError(f"a question's id cannot be empty.\n{suggestions('')}")
    return [read_question(files[word]) for word in dict.fromkeys(words)]
