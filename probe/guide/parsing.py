"""Reads a chapter's Markdown. Directives are comments, which GitHub does not show."""

import re
from collections.abc import Iterator

from probe.errors import ProbeError
from probe.guide.blocks import Block, Branch, Chapter, Code, Exercise, Prose, Spoiler

PREDICT = "> **Predict.**"
_TITLE = re.compile(r"# (\d+)\. (.+)")
_QUESTION = re.compile(r"^\*\*Question:\*\* (.+?)(?:\n\n|\Z)", re.MULTILINE | re.DOTALL)
_DIRECTIVE = re.compile(r"<!-- (\w+)(?:: (.+))? -->")
_FOLD = re.compile(r"<details><summary>(Hint|Solution)</summary>")
_ANSWER = "<details><summary>Answer</summary>"
_TAGGED_LINK = re.compile(r"\[Read it in [^]]+\]\((https://\S+)\)")


class BadChapter(ProbeError):
    """A chapter's file breaks the format."""


class _Parser:
    def __init__(self, name: str, number: int) -> None:
        self.name, self.number = name, number
        self.line = 1
        self.body: list[Block] = []
        self.exercises: list[Exercise] = []
        self.target = self.body
        self.branch: Branch | None = None
        self.awaits_answer = False  # A prediction has been asked for.
        self.in_answer = False

    @property
    def place(self) -> str:
        return f"{self.name}.md:{self.line}"

    def fault(self, message: str) -> BadChapter:
        return BadChapter(f"{self.place}: {message}")

    def read(self, lines: Iterator[tuple[int, str]]) -> None:
        for self.line, text in lines:
            if text.startswith("```"):
                self.target.append(self.fenced(text.removeprefix("```"), lines))
            elif directive := _DIRECTIVE.fullmatch(text):
                self.direct(directive[1], directive[2] or "")
            elif link := _TAGGED_LINK.fullmatch(text):
                self.last_code().tagged_link = link[1]
            elif text == _ANSWER or (text == "</details>" and self.in_answer):
                self.fold_answer(opens=text == _ANSWER)
            elif text.startswith("### Exercise"):
                self.require_answer_closed()
                self.exercises.append(Exercise(f"{self.number}.{len(self.exercises) + 1}"))
                self.target = self.exercises[-1].question
            elif (fold := _FOLD.fullmatch(text)) and self.exercises:
                self.target = getattr(self.exercises[-1], fold[1].lower())
            elif text.startswith(("<!--", "<details")):
                raise self.fault(f"cannot read {text!r}")
            elif text != "</details>":
                self.add_prose(text)
        if self.branch:
            raise self.fault("an `if` has no `end`")
        self.require_answer_closed()

    def fold_answer(self, *, opens: bool) -> None:
        if opens and not self.awaits_answer:
            raise self.fault("an `Answer` belongs after a `> **Predict.**`")
        self.target.append(Spoiler.START if opens else Spoiler.END)
        self.awaits_answer, self.in_answer = False, opens

    def require_answer_closed(self) -> None:
        """An answer that is not folded away would stand in plain sight of its question."""
        if self.awaits_answer or self.in_answer:
            raise self.fault(f"the prediction above needs {_ANSWER} and its </details>")

    def add_prose(self, text: str) -> None:
        if text.startswith(("## ", PREDICT)):
            self.require_answer_closed()
            self.awaits_answer = text.startswith(PREDICT)
        if self.target and isinstance(last := self.target[-1], Prose):
            last.markdown += f"\n{text}"
        elif text:
            self.target.append(Prose(text))

    def fenced(self, language: str, lines: Iterator[tuple[int, str]]) -> Code:
        if language not in ("python", "sh"):
            raise self.fault("a code block is `python` or `sh`, so that it can be run")
        content: list[str] = []
        for _, text in lines:
            if text == "```":
                code = Code(language, "\n".join(content), self.place, self.number)
                if language == "sh" and not re.fullmatch(r"probe\b(.|\\\n)*", code.text):
                    raise self.fault("an `sh` block holds one `probe` command")
                return code
            content.append(text)
        raise self.fault("a code block is never closed")

    def last_code(self) -> Code:
        if self.target and isinstance(last := self.target[-1], Code):
            return last
        raise self.fault("this line belongs directly after a code block")

    def direct(self, name: str, value: str) -> None:
        if name in ("if", "else", "end"):
            self.fork(name, value)
        elif name in ("prints", "holds") and value:
            getattr(self.last_code(), name).append(value)
        elif name == "answer" and value:
            self.last_code().answers.append(value)
        elif name == "options" and value:
            self.last_code().options += [group.split(", ") for group in value.split(" | ")]
        elif name in ("file", "caption", "alt") and value:
            setattr(self.last_code(), name, value)
        elif name == "status" and value.isdecimal():
            self.last_code().status = int(value)
        else:
            raise self.fault(f"cannot read the directive {name!r}")

    def fork(self, name: str, value: str) -> None:
        symbol, _, pattern = value.partition(" has ")
        if name == "if" and pattern and self.target is self.body:
            self.branch = Branch(symbol, pattern, self.place)
            self.body.append(self.branch)
            self.target = self.branch.then
        elif name == "else" and self.branch:
            self.target = self.branch.otherwise
        elif name == "end" and self.branch:
            self.target, self.branch = self.body, None
        else:
            raise self.fault("write `if: SYMBOL has CODE`, perhaps `else`, then `end`, unnested")


def parse_chapter(name: str, markdown: str) -> Chapter:
    first, *rest = markdown.split("\n")
    title, question = _TITLE.fullmatch(first), _QUESTION.search(markdown)
    if not (title and question):
        raise BadChapter(f"{name}.md: a chapter starts with `# N. Title` and `**Question:** ...`")
    parser = _Parser(name, int(title[1]))
    parser.read(enumerate(rest, 2))
    for exercise in parser.exercises:
        if not (exercise.hint and exercise.solution and len(exercise.evidence) == 1):
            raise BadChapter(
                f"{name}.md: exercise {exercise.label} needs a hint, a solution and one code block"
            )
    one_line = " ".join(question[1].split())
    return Chapter(parser.number, name, title[2], one_line, parser.body, parser.exercises)
