"""Scripts run as under plain Python, and the recording says how they ended."""

import subprocess
import sys

import pytest

from probe.environments.interpreter import from_path
from probe.environments.recorded import record_program


@pytest.fixture
def record(tmp_path):
    def run(code):
        (tmp_path / "script.py").write_text(code)
        return record_program(from_path(sys.executable), [str(tmp_path / "script.py")])

    return run


@pytest.mark.parametrize(
    ("code", "status", "crash"),
    [
        ("{}['a private key']", 1, "KeyError"),
        ("def broken(:", 1, "SyntaxError"),
        ("raise SystemExit('a message')", 1, None),
        ("try:\n    1 / 0\nexcept ArithmeticError:\n    pass", 0, None),
    ],
)
def test_a_crash_is_named_by_its_type_alone(record, code, status, crash):
    recorded = record(code)
    assert (recorded.status, recorded.log.crash) == (status, crash)


def test_main_keeps_its_annotations(record, tmp_path, capfd):
    record(
        "import sys, typing\nrows: int = 1\n"
        "print(typing.get_type_hints(sys.modules[__name__]), list(globals()))"
    )
    plain = subprocess.check_output([sys.executable, tmp_path / "script.py"])
    assert b"{'rows': <class 'int'>}" in plain
    assert capfd.readouterr().out == plain.decode()


@pytest.mark.slow
def test_global_variables_are_finalised_at_exit(record, capfd):
    record(
        "from sklearn.linear_model import Ridge\n"
        "class Journal:\n    def __del__(self):\n        print('closed')\n"
        "class Mine(Ridge):\n    def fit(self, X, y):\n        return super().fit(X, y)\n"
        "journal = Journal()\n"
        "Mine().fit([[1], [2]], [1, 2])"
    )
    assert capfd.readouterr().out.strip() == "closed"
