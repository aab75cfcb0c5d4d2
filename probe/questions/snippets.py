"""Cuts the reproduction that `probe cite` shows out of the experiment that was run."""

import ast
import re

from probe.questions.answers import Answer
from probe.source.definitions import is_prose, last_line

_ONLY_FOR_PROBE = ("control_yes", "control_no", "not_applicable")


def _assertion(answer: Answer) -> str:
    found = answer.comparison
    if found is None:
        check = "experiment()" if answer.word == "yes" else "not experiment()"
        return f"assert {check}  # This passes if the answer is {answer.word}, and fails if not."
    return (
        f"before = {found.before!r}  # On scikit-learn {found.release}.\n"
        "now = experiment()\n"
        f"assert [name for name in before if now[name] != before[name]] == {found.changed!r}"
    )


def _is_left_out(node: ast.stmt, names_used: set[str]) -> bool:
    """Whether a reproduction can do without this statement of the question's file."""
    if isinstance(node, ast.FunctionDef):
        return node.name in _ONLY_FOR_PROBE and node.name not in names_used
    # probe imports the file, so it never ran this block.
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def snippet(answer: Answer) -> str:
    """A script that prints the evidence and asserts a `yes` or a `no`."""
    tree, lines = ast.parse(answer.question.code), answer.question.code.split("\n")
    docstring, *statements = tree.body
    assert is_prose(docstring)
    kept = [node for node in statements if not _is_left_out(node, set())]
    used = {n.id for node in kept for n in ast.walk(node) if isinstance(n, ast.Name)}
    shown, done = [], last_line(docstring)
    for node in statements:
        if not _is_left_out(node, used):  # The comments above a statement stay or go with it.
            shown += lines[done : last_line(node)]
        done = last_line(node)
    code = "\n".join(line for line in shown if not line.startswith("# mypy:"))
    return re.sub(r"\n{3,}(?=def |class |@)", "\n\n", code.strip()) + f"\n\n{_assertion(answer)}"
