"""The questions. Their texts are read from the experiments' docstrings, without importing them."""

import ast
import configparser
import functools
import re
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from probe.errors import ProbeError

EXPERIMENTS = Path(__file__).parent / "experiments"
MAIN_QUESTION = "same-splits"

# The values of the field `recorder`. `crosscheck.py` says what each means.
READINGS = ("identical", "same folds", "other folds")

_FIELDS = ("keywords", "needs", "package", "recorder", "source")
# Any other text after the question is the author's own notes.
_FIRST_FIELD = re.compile(rf"^(?:(?:{'|'.join(_FIELDS)}):|\[(?:yes|no)\])", re.MULTILINE)


class AnswerText(NamedTuple):
    """What to say when the answer comes out one way. Each text is one line of Markdown."""

    answer: str = ""
    why: str = ""
    unless: str = ""
    advice: str = ""


class Place(NamedTuple):
    """Lines of scikit-learn, named as for `probe source SYMBOL --match PATTERN`."""

    symbol: str
    pattern: str


@dataclass(frozen=True, eq=False)
class Question:
    id: str
    text: str
    keywords: str
    needs: str
    """A feature without which the answer is `n/a`, as `module` or `module:name`."""
    package: str
    """What to install for `needs`, if that is not part of scikit-learn."""
    recorder: str
    """How the recorder's verdicts answer the question, if they do: one of `READINGS`."""
    places: tuple[Place, ...]
    """Where the source decides the answer. A citation links to the first that the release has."""
    explanations: dict[str, AnswerText]
    path: Path
    code: str

    @property
    def needs_another_package(self) -> bool:
        return bool(self.needs) and not self.needs.startswith("sklearn")

    @property
    def is_users(self) -> bool:
        return self.path.parent != EXPERIMENTS


def _one_line(text: str) -> str:
    return " ".join(text.split())


def read_question(path: Path) -> Question:
    """Raises `ProbeError`, which says what to mend, if the file is not a question."""
    try:
        with tokenize.open(path) as file:
            return _parsed(path, file.read())
    except (SyntaxError, ValueError, configparser.Error) as error:
        reason = _one_line(str(error))
        raise ProbeError(
            f"{path.name} is not a question: {reason}. `probe ask --new` writes one to start from."
        ) from None


def _parsed(path: Path, code: str) -> Question:
    tree = ast.parse(code, path.name)
    docstring = ast.get_docstring(tree) or ""
    start = match.start() if (match := _FIRST_FIELD.search(docstring)) else len(docstring)
    text = _one_line(docstring[:start].partition("\n\n")[0])
    if not text:
        raise ValueError("it does not start with a docstring that holds the question")
    if not any(isinstance(n, ast.FunctionDef) and n.name == "experiment" for n in tree.body):
        raise ValueError("it defines no experiment()")
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(f"[question]\n{docstring[start:]}", "the docstring's fields")
    for section in parser.sections():
        known = _FIELDS if section == "question" else AnswerText._fields
        if strange := [name for name in parser[section] if name not in known]:
            raise ValueError(f"the field {strange[0]} is not one of {', '.join(known)}")
    about = parser["question"]
    if about.get("recorder", READINGS[0]) not in READINGS:
        raise ValueError(f"recorder must be one of {', '.join(READINGS)}")
    lines = filter(None, about.get("source", "").splitlines())
    return Question(
        # With its suffix, the id of a user's file can never be taken for one in the shipped table.
        id=path.stem.replace("_", "-") if path.parent == EXPERIMENTS else path.name,
        text=text,
        keywords=about.get("keywords", ""),
        needs=about.get("needs", ""),
        package=about.get("package", ""),
        recorder=about.get("recorder", ""),
        places=tuple(Place(*line.partition(": ")[::2]) for line in lines),
        explanations={
            word: AnswerText(**{name: _one_line(value) for name, value in parser[word].items()})
            for word in ("yes", "no")
            if word in parser
        },
        path=path,
        code=code,
    )


@functools.cache
def question_files() -> dict[str, Path]:
    """By id, with the main question first."""
    files = {path.stem.replace("_", "-"): path for path in EXPERIMENTS.glob("[a-z]*.py")}
    return dict(sorted(files.items(), key=lambda item: (item[0] != MAIN_QUESTION, item[0])))


def all_questions() -> list[Question]:
    return [read_question(path) for path in question_files().values()]
