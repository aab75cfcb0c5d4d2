"""Writes the file from which a user starts a question of their own."""

from probe.errors import ProbeError
from probe.questions.identifying import is_question_file

DEFAULT_NAME = "my_question.py"

_STARTER = '''\
"""Does `train_test_split` shuffle the rows by default?

Put your own question in the first paragraph, worded so that the answer is yes or no. Then change
the code below. `probe ask` runs it, and `probe cite` writes the answer up for a forum.

Everything from here on is optional. `source` names the lines to link to, as `probe source SYMBOL
--match PATTERN` finds them. A section [yes] or [no] says what to tell readers about that answer.

source: train_test_split: ShuffleSplit

[yes]
answer: By default, `train_test_split` shuffles the rows before it splits them.
advice: Pass `shuffle=False` to keep their order.
"""

from sklearn.model_selection import train_test_split

rows = list(range(100))


def is_shuffled(train, test):
    print("the first test rows:", test[:5])
    return train + test != rows


def experiment():
    """Print the evidence, and return True for yes or False for no."""
    train, test = train_test_split(rows, random_state=0)
    return is_shuffled(train, test)


# The controls are optional too. Each is a case whose answer you already know. They show that your
# check can tell yes from no: one that always said yes would otherwise go unnoticed.


def control_yes():
    """rows that were reversed by hand"""
    return is_shuffled(rows[:24:-1], rows[24::-1])


def control_no():
    """rows that were cut in two by hand"""
    return is_shuffled(rows[:75], rows[75:])
'''


def write_starter(name: str) -> None:
    if not is_question_file(name):
        raise ProbeError(f"--new takes the name of a file that ends in .py, such as {DEFAULT_NAME}")
    try:
        with open(name, "x", encoding="utf-8") as file:
            file.write(_STARTER)
    except FileExistsError:
        raise ProbeError(f"{name} exists already. Choose another name: --new NAME.py") from None
