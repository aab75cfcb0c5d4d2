"""Parts from which a test makes a small chapter of its own."""

from probe.guide.parsing import parse_chapter

PREDICT = "> **Predict.** What?\n\n"
ANSWER = "<details><summary>Answer</summary>\n\nThat.\n\n</details>\n"
HELP = "<details><summary>Hint</summary>\nH.\n<details><summary>Solution</summary>\nS.\n"
PLOT = "import matplotlib.pyplot as plt; plt.plot([1, 2])"


def made(body):
    return parse_chapter("01-made", f"# 1. Title\n\n**Question:** Why?\n\n{body}")


def block(language, code, *directives):
    return "\n".join([f"```{language}", code, "```", *(f"<!-- {d} -->" for d in directives), ""])
