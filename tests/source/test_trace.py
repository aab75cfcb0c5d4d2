import json
import re
import sys
import textwrap

import pytest
from platforms import AWAIT_CTRL_C, OWN_CONSOLE, PRESS_CTRL_C, windows_lacks

from probe.remote.tracer import Tracer
from probe.source.trace.running import CountedCall
from probe.source.trace.tree import call_tree, descend

# Enough of an estimator and a splitter to be recognised, without the time to import scikit-learn.
TOYS = """
class Model:
    def get_params(self): ...
    def fit(self): self.step()
    def step(self): ...

class Folds:
    def get_n_splits(self): ...
    def split(self):
        yield from range(3)
"""


@pytest.fixture
def script(tmp_path):
    def make(body, name="script.py"):
        path = tmp_path / name
        path.write_text(TOYS + textwrap.dedent(body))
        return path

    return make


def tree(output):
    """(count, depth, name) for each line of a printed tree."""
    rows = re.findall(r"^ *(\d+)x  (\W*)(\S+)", output, re.MULTILINE)
    return [(int(count), len(branches) // 3, name) for count, branches, name in rows]


def traced(work):
    """(count, name) for each call that matters, traced in this process."""
    with Tracer() as tracer:
        work()
    root = call_tree([CountedCall(**row) for row in tracer.rows()])
    return [(node.times, node.call.name) for _, node in descend(root)]


def test_the_default_search(cli, installed):
    done = cli("trace")
    assert (done.returncode, done.stderr) == (0, "")
    assert tree(done.stdout) == [
        (1, 0, "BaseSearchCV.fit"),
        (1, 1, "GridSearchCV._run_search"),
        (1, 2, "evaluate_candidates"),
        (1, 3, "KFold.split"),
        (12, 3, "_fit_and_score"),
        (12, 4, "SVC.fit"),
        (1, 1, "SVC.fit"),
    ]
    closure = installed.find("evaluate_candidates")
    assert f" {closure.module.path}:{closure.excerpt.first}\n" in done.stdout
    assert "workers" not in done.stdout


def test_halving_splits_once_a_round():
    from sklearn.datasets import load_iris
    from sklearn.experimental import enable_halving_search_cv  # noqa: F401
    from sklearn.model_selection import HalvingGridSearchCV
    from sklearn.svm import SVC

    search = HalvingGridSearchCV(SVC(), {"C": [1, 2, 3, 4]}, cv=2, factor=2, random_state=0)
    calls = traced(lambda: search.fit(*load_iris(return_X_y=True)))
    assert search.n_iterations_ > 1
    assert (search.n_iterations_, "evaluate_candidates") in calls
    assert {count for count, name in calls if name == "split"} == {search.n_iterations_}
    assert (2 * sum(search.n_candidates_), "_fit_and_score") in calls


@pytest.mark.slow
def test_skopt_splits_once_a_batch(probe, script):
    body = """
        from sklearn.datasets import load_iris
        from sklearn.svm import SVC
        from skopt import BayesSearchCV
        trees = {"base_estimator": "ET"}  # Its default optimiser does not run on 1.10.
        search = BayesSearchCV(SVC(), {"C": (0.1, 9.0)}, n_iter=3, cv=2, optimizer_kwargs=trees)
        search.fit(*load_iris(return_X_y=True))
    """
    counts = {name: count for count, _, name in tree(probe("trace", script(body))[1])}
    assert counts["BayesSearchCV._step"] == counts["StratifiedKFold.split"] == 3
    assert counts["_fit_and_score"] == 6


@pytest.mark.parametrize(
    ("loop", "splits"),
    [
        ("((c, f) for c in 'ab' for f in Folds().split())", 2),
        ("itertools.product('ab', Folds().split())", 1),
    ],
)
def test_resuming_a_generator_is_not_a_call(probe, script, loop, splits):
    body = f"""
        import itertools
        def search():
            for _ in {loop}:
                Model().fit()
            abandoned = Folds().split()
            next(abandoned)
            abandoned.close()
        search()
    """
    assert tree(probe("trace", script(body))[1]) == [
        (1, 0, "search"),
        (splits + 1, 1, "Folds.split"),
        (6, 1, "Model.fit"),
    ]


def test_other_things_named_fit_or_split_do_not_count(probe, script):
    body = """
        class Curve:
            def fit(self): ...
        def split(): ...
        Curve().fit(), split()
    """
    status, output, _ = probe("trace", script(body))
    assert (status, tree(output)) == (3, [])
    assert "fitted no estimator" in output


@pytest.mark.parametrize(
    ("options", "followed"),
    [("1", True), ("2, backend='threading'", False), ("2, backend='loky'", False)],
)
def test_workers_are_named(probe, script, options, followed):
    body = f"""
        from joblib import Parallel, delayed
        def search():
            Parallel({options})(delayed(Model().fit)() for _ in range(4))
        search()
    """
    output = probe("trace", script(body))[1]
    assert tree(output) == [(1, 0, "search"), *[(4, 1, "Model.fit")] * followed]
    assert ("search -> workers" not in output) == ("not followed" not in output) == followed


def test_thirty_lines_unless_widened(probe, script):
    path = script("\n".join(f"def job{n}(): Model().fit()\njob{n}()" for n in range(20)))
    output = probe("trace", path)[1]
    assert len(output.splitlines()) == 30
    assert f"{40 - len(tree(output))} more lines" in output
    assert len(tree(probe("trace", "--lines", 0, path)[1])) == 40
    assert len(tree(probe("trace", "--depth", 1, path)[1])) == 20
    assert (1, 2, "Model.step") in tree(probe("trace", "--all", path)[1])
    output = probe("trace", "--also", "Model.step", "--also", "absent", path)[1]
    assert (1, 2, "Model.step") in tree(output)
    assert re.findall(r"No call of (\S+)", output) == ["absent"]


def test_a_failing_script_keeps_its_status_arguments_and_output(probe, script):
    body = "import os, sys; os.chdir('/'); Model().fit(); print(sys.argv[1:]); sys.exit(7)"
    status, output, _ = probe("trace", script(body), "--all", "x")
    assert (status, tree(output)) == (7, [(1, 0, "Model.fit")])
    assert output.splitlines()[0] == "['--all', 'x']"


def test_a_script_that_dies_gives_no_trace(probe, script):
    status, output, errors = probe("trace", script("Model().fit(); import os; os._exit(0)"))
    assert (status, output) == (3, "")
    assert "without handing over" in errors


@pytest.mark.parametrize(
    ("stop", "status"),
    [
        (PRESS_CTRL_C, 130),
        pytest.param("import os; os.kill(os.getppid(), 15)", 143, marks=windows_lacks("SIGTERM")),
    ],
)
def test_a_stopped_program_shows_the_calls_so_far(cli, script, stop, status):
    path = script(f"Model().fit(); {stop}; {AWAIT_CTRL_C}")
    done = cli("trace", path, env={"PYTHONIOENCODING": "utf-8"}, encoding="utf-8", **OWN_CONSOLE)
    assert (done.returncode, tree(done.stdout)) == (status, [(1, 0, "Model.fit")])


def test_a_debugger_or_coverage_tool_keeps_its_hook(probe, script):
    body = """
        import sys
        seen = []
        sys.settrace(lambda frame, *_: seen.append(frame.f_code.co_name))
        Model().fit()
        assert seen == ["fit", "step"], seen
    """
    status, output, _ = probe("trace", script(body))
    assert (status, tree(output)) == (0, [(1, 0, "Model.fit")])


@pytest.mark.slow
def test_coverage_measures_a_traced_script(probe, script):
    body = """
        import coverage
        measuring = coverage.Coverage(data_file=None, config_file=False)
        measuring.start()
        Model().fit()
        measuring.stop()
        assert {4, 5} <= set(measuring.get_data().lines(__file__))
    """
    status, output, _ = probe("trace", script(body))
    assert (status, tree(output)) == (0, [(1, 0, "Model.fit")])


@pytest.mark.slow
def test_a_notebook_and_a_module(probe, script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = [{"cell_type": "code", "source": code} for code in (TOYS, "Model().fit()")]
    (tmp_path / "book.ipynb").write_text(json.dumps({"cells": cells}))
    output = probe("trace", "book.ipynb")[1]
    assert tree(output) == [(1, 0, "Model.fit")]
    assert "book.ipynb In[1]" in output
    script("Model().fit()")
    assert tree(probe("trace", "-m", "script")[1]) == [(1, 0, "Model.fit")]


def test_a_profiler_that_came_first_is_not_displaced():
    def theirs(frame, event, argument):
        pass

    before = sys.gettrace()
    sys.setprofile(theirs)
    try:
        with Tracer() as tracer:
            during = sys.getprofile(), sys.gettrace()
        after = sys.getprofile()
    finally:
        sys.setprofile(None)
    assert (during, after, tracer.complete) == ((theirs, before), theirs, False)
    with Tracer() as tracer:
        pass
    assert (sys.getprofile(), tracer.complete) == (None, True)


def test_a_profiler_that_takes_over_is_reported(probe, script):
    body = "import sys; Model().fit(); sys.setprofile(lambda *_: None); Model().fit()"
    status, output, _ = probe("trace", script(body))
    assert status == 3
    assert "calls are missing" in output


@windows_lacks("control characters in file names")
def test_escapes_in_a_file_name_stay_text(probe, script):
    output = probe("trace", script("Model().fit()", name="\x1b[2J[bold].py"))[1]
    assert "\x1b" not in output
    assert output.count(r"\x1b[2J[bold].py") == 2


@pytest.mark.parametrize(
    "words", [["absent.py"], ["--depth", "0"], ["--also", "a b"], ["--example", "grid", __file__]]
)
def test_wrong_calls(probe, words):
    status, output, errors = probe("trace", *words)
    assert (status, output) == (2, "")
    assert errors.startswith("probe: ")
