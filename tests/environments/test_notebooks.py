"""A notebook that finishes in Jupyter finishes here, and its places can be found."""

import json
import os
import subprocess
import sys

import pytest

from probe.environments.interpreter import from_path
from probe.environments.recorded import record_program
from probe.errors import ProbeError
from probe.remote.cells import read_cells
from probe.report.source_lines import SourceLines
from probe.storage.reading import read_log

IMPORTS = """import numpy as np
from sklearn.dummy import DummyRegressor as Model
from sklearn.model_selection import cross_val_score
X = y = np.arange(30.0).reshape(-1, 1)"""


def cell(source, *tags, count=None):
    fields = {"metadata": {"tags": list(tags)}, "outputs": [], "execution_count": count}
    return {"cell_type": "code", "source": source.splitlines(keepends=True), **fields}


def save(folder, *cells, **metadata):
    title = {"cell_type": "markdown", "source": "# Title", "metadata": {}}
    cells = [title, *(cell(each) if isinstance(each, str) else each for each in cells)]
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    (folder / "book.ipynb").write_text(json.dumps(notebook, ensure_ascii=False), "utf-8")
    return str(folder / "book.ipynb")


FINISHED = "open('finished', 'w').close()"
JUPYTER_ACCEPTS = [
    cell("1 / 0", "raises-exception"),
    cell("def broken(:", "raises-exception"),
    cell("if True:\n        1\n    2", "raises-exception"),
    cell("raise SystemExit(4)", "raises-exception"),
    cell("raise RuntimeError('this cell is to be skipped')", "skip-execution"),
    "%autosave 60\n%load_ext autoreload\n%autoreload 2\n%config Completer.use_jedi = False",
    "len?",
    "import asyncio\nasync def answer():\n    return 42\ntask = asyncio.create_task(answer())",
    "assert task.result() == 42",
    "await asyncio.sleep(0)\nassert await answer() == 42",
    "6 * 7",
    "assert _ == 42 and __name__ == '__main__'",
    "assert type(get_ipython()).__name__ == 'ZMQInteractiveShell'",
    "assert get_ipython().kernel.shell is get_ipython()\nget_ipython().kernel.get_parent()",
    "\n%%capture shown\nprint('hidden')",
    "assert shown.stdout == 'hidden\\n'",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])",
    "assert not plt.get_fignums()",
    "%matplotlib notebook\nplt.plot([1, 2])",
    "%%html\n<b>bold</b>",
    "  indented = True\n  also = True",
    "print('done 🎉')",
]


def test_what_jupyter_accepts(cli, tmp_path):
    done = cli(
        "run", save(tmp_path, *JUPYTER_ACCEPTS, FINISHED), env={"PYTHONIOENCODING": "cp1252"}
    )
    assert (tmp_path / "finished").exists(), done.stderr
    assert "done \\U0001f389" in done.stdout


@pytest.mark.slow
def test_jupyter_does_accept_it(tmp_path):
    book = save(tmp_path, *JUPYTER_ACCEPTS, FINISHED)
    execute = "from nbclient.cli import main; main()"
    subprocess.run([sys.executable, "-c", execute, book, "--kernel_name=python3"], check=True)
    assert (tmp_path / "finished").exists()


@pytest.mark.parametrize(
    ("source", "status", "crash"),
    [
        ("raise KeyError('🎉')", 1, "KeyError"),
        ("raise SystemExit(4)", 4, None),
        ("exit()", 0, None),
    ],
)
def test_an_untagged_exception_ends_the_run(tmp_path, monkeypatch, capfd, source, status, crash):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    book = save(tmp_path, cell(source, "some-other-tag"), FINISHED)
    recorded = record_program(from_path(sys.executable), [book])
    assert (recorded.status, recorded.log.crash) == (status, crash)
    assert not (tmp_path / "finished").exists()
    assert crash is None or f"{crash}: '\\U0001f389'" in capfd.readouterr().err


def test_places_have_the_lines_that_the_editor_shows(cli, tmp_path, monkeypatch):
    calls = [f"cross_val_score(Model(), X, y, cv={folds})" for folds in (2, 3, 4, 5)]
    book = save(
        tmp_path,
        IMPORTS,
        f"\n\n{calls[0]}",
        f"%%time\n\n{calls[1]}",
        f"def later():\n    {calls[2]}",
        f"later()\n%time {calls[3]}",
    )
    cli("run", "--json", "out.json", "--save", "saved", book)
    (result,) = json.loads((tmp_path / "out.json").read_text())["results"]
    places = [run["location"] for run in result["runs"]]
    assert places == [f"book.ipynb {at}" for at in ("In[2]:3", "In[3]:3", "In[4]:2", "In[5]:2")]
    monkeypatch.chdir(os.path.dirname(book))
    lines = SourceLines(read_log(tmp_path / "saved"))
    for place, call in zip(places, calls, strict=True):
        assert lines.at(place).endswith(call)


@pytest.mark.parametrize(
    ("counts", "labels"),
    [
        ([None, None], ["In[1]", "In[2]"]),
        ([17, 3], ["In[17]", "In[3]"]),
        ([5, None, 2, 2], ["In[5]", "cell 4", "cell 5", "cell 6"]),
    ],
)
def test_cells_go_by_the_numbers_that_jupyter_shows(tmp_path, counts, labels):
    book = save(tmp_path, "", *(cell("pass", count=count) for count in counts))
    assert [each.name for each in read_cells(book)] == [f"book.ipynb {label}" for label in labels]


def test_a_notebook_of_format_3(tmp_path):
    old = {"cell_type": "code", "input": ["a = 1\r\n", "b = 2"], "prompt_number": 8}
    (tmp_path / "old.ipynb").write_text(json.dumps({"worksheets": [{"cells": [old]}]}))
    assert read_cells(str(tmp_path / "old.ipynb")) == [("old.ipynb In[8]", "a = 1\nb = 2", [])]


@pytest.mark.parametrize(
    ("section", "key"), [("kernelspec", "language"), ("language_info", "name")]
)
def test_another_language_is_named(tmp_path, section, key):
    assert read_cells(save(tmp_path, "x = 1", **{section: {key: "python"}}))
    with pytest.raises(ProbeError, match="a notebook in R, and probe runs only Python"):
        read_cells(save(tmp_path, "x <- 1", **{section: {key: "R"}}))


def test_an_environment_without_ipython_is_told_so(cli, tmp_path, bare):
    done = cli("run", "--python", bare, save(tmp_path, "pass"))
    assert done.returncode == 2
    assert "a notebook needs IPython" in done.stderr
