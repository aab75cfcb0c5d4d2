"""The parts that a chapter is made of."""

import shlex
from dataclasses import dataclass, field
from enum import Enum, auto


@dataclass
class Prose:
    markdown: str


class Spoiler(Enum):
    """Marks the start and the end of a prediction's answer, which is hidden until asked for.

    They are marks and not a container, so that an `if` can stand between them or around them.
    """

    START = auto()
    END = auto()


@dataclass
class Code:
    """A block of Python or one `probe` command, with what the text claims about its result."""

    language: str
    text: str
    place: str
    chapter: int = 0
    file: str | None = None  # It is saved under this name for later commands, and not run.
    status: int = 0
    prints: list[str] = field(default_factory=list)  # Text that its output must contain.
    holds: list[str] = field(default_factory=list)  # Expressions that must be true afterwards.
    answers: list[str] = field(default_factory=list)  # Each pattern's group finds a right answer.
    options: list[list[str]] = field(default_factory=list)  # Ways to say each likely reply.
    caption: str | None = None  # Of the plot that it draws.
    alt: str | None = None  # What that plot shows, for a reader who cannot see it.
    tagged_link: str | None = None  # Stands in for a live excerpt in the plain Markdown.

    @property
    def arguments(self) -> list[str]:
        """The words after `probe`."""
        return shlex.split(self.text.replace("\\\n", " "))[1:] if self.language == "sh" else []

    @property
    def downloads(self) -> bool:
        """Whether the command fetches old releases, judged by its words and not by a directive."""
        words = self.arguments
        return words[:1] == ["history"] or any(word.startswith("--sklearn") for word in words)

    @property
    def is_excerpt(self) -> bool:
        """Whether it has the form `probe source SYMBOL [--match PATTERN]...`."""
        words = self.arguments
        return words[:1] == ["source"] and words[2::2] == ["--match"] * (len(words) // 2 - 1)

    @property
    def anchor(self) -> tuple[str, list[str]]:
        """An excerpt's symbol and patterns."""
        return self.arguments[1], self.arguments[3::2]


@dataclass
class Branch:
    """Text that depends on whether a statement of `symbol` holds `pattern`."""

    symbol: str
    pattern: str
    place: str
    then: "list[Block]" = field(default_factory=list)
    otherwise: "list[Block]" = field(default_factory=list)


Block = Prose | Code | Branch | Spoiler


@dataclass
class Exercise:
    label: str
    question: list[Block] = field(default_factory=list)
    hint: list[Block] = field(default_factory=list)
    solution: list[Block] = field(default_factory=list)

    @property
    def evidence(self) -> list[Code]:
        """Its code blocks. The parser insists on exactly one, whose output holds the answer."""
        return [block for block in (*self.question, *self.solution) if isinstance(block, Code)]


@dataclass
class Chapter:
    number: int
    name: str  # The file's name, without `.md`.
    title: str
    question: str
    body: list[Block]
    exercises: list[Exercise]

    @property
    def plain_title(self) -> str:
        return self.title.replace("`", "")
