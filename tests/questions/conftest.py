import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from threadpoolctl import threadpool_limits

from probe.cli import main
from probe.environments.interpreter import Environment
from probe.environments.selection import Choice, Returned
from probe.questions.answers import conclude
from probe.questions.catalogue import all_questions
from probe.questions.observing import observe
from probe.questions.shipped_table import shipped_table


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def results(self):
        return json.loads(self.out)["results"]


def one_thread():
    """NumPy is loaded already, so the command's own limit comes too late here."""
    import scipy.linalg  # noqa: F401  # It brings a second BLAS, which must be limited too.

    return threadpool_limits(1)


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """The command in this process: quicker than `cli`, and it meets a patched scikit-learn."""
    monkeypatch.chdir(tmp_path)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def run(*words):
        with one_thread():
            status = main([str(word) for word in words])
        return Done(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def own_outcome():
    """Every experiment, run once on the installed release."""
    own = Environment(Path(sys.executable), "own")
    with one_thread():
        return Returned(Choice("own", environment=own), observe(own, all_questions()))


@pytest.fixture(scope="session")
def answers(own_outcome):
    found = conclude([own_outcome], all_questions(), shipped_table())
    # The test extra does not install imbalanced-learn. The release tests cover its question.
    return {a.question.id: a for a in found if not (a.question.package and a.word == "n/a")}
