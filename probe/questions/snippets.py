"""Cuts the reproduction that `probe cite` shows out of the experiment that was run."""

import re

from probe.questions.answers import Answer

# The controls, and all else that only probe needs, come after the experiment.
_END_OF_EXPERIMENT = re.compile(r"^def experiment\(.*?\n(?=\n\n\S)", re.MULTILINE | re.DOTALL)


def _assertion(answer: Answer) -> str:
    found = answer.comparison
    if found is None:
        return "assert experiment()" if answer.word == "yes" else "assert not experiment()"
    return (
        f"before = {found.before!r}  # On scikit-learn {found.release}.\n"
        "now = experiment()\n"
        f"assert [name for name in before if now[name] != before[name]] == {found.changed!r}"
    )


def snippet(answer: Answer) -> str:
    """A script that prints the evidence and asserts a `yes` or a `no`."""
    code = answer.question.code
    experiment = _END_OF_EXPERIMENT.search(code)
    assert experiment, f"{answer.question.id} has no experiment() followed by its controls"
    compact = re.sub(r"\n{3,}", "\n\n", code[: experiment.end()])
    return f"{compact}\n{_assertion(answer)}"
