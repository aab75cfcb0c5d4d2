"""`%load_ext probe` in a real Jupyter kernel, driven as JupyterLab drives it."""

import re

import pytest

import probe

pytestmark = pytest.mark.slow

SETUP = """
import numpy as np, pandas as pd
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
X, y = np.random.normal(size=(40, 6)), np.random.normal(size=40)
"""
SELECT = "best = SelectKBest(f_regression, k=2).fit_transform(X, y)"
SCORE = "cross_val_score(Ridge(), best, y);"
MENDED = "cross_val_score(make_pipeline(SelectKBest(f_regression, k=2), Ridge()), X, y);"
LEAK = "error[fitted-on-test-labels]"


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    managers = pytest.importorskip("jupyter_client.manager")
    folder = tmp_path_factory.mktemp("notebook")
    manager, client = managers.start_new_kernel(cwd=str(folder))

    def run(code, cell=None):
        """All that appears under the cell."""
        request = client.session.msg("execute_request", {"code": code, "silent": False})
        request["metadata"] = {"cellId": cell} if cell else {}
        client.shell_channel.send(request)
        shown = []
        while True:
            message = client.get_iopub_msg(timeout=120)
            content = message["content"]
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                if content.get("execution_state") == "idle":
                    return re.sub(r"\x1b\[[\d;]*m", "", "".join(shown))
                assert message["msg_type"] != "error", content
                shown += [content.get("text", ""), content.get("data", {}).get("text/plain", "")]

    run.folder = folder
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(kernel):
    assert kernel("%load_ext probe\n" + SETUP) == ""
    yield kernel
    assert kernel("%unload_ext probe") == ""


def saved(run):
    run("%probe --save 'so far.probe'")
    return probe.load(run.folder / "so far.probe")


def test_a_finding_appears_once_under_the_cell_that_completes_it(run):
    assert run(SELECT, "select") == ""
    shown = run(SCORE, "score")
    assert re.search(r"In\[\d+\]:1: " + re.escape(LEAK), shown)
    assert SELECT in shown
    assert run("cross_val_score(Ridge(), X, y);", "other") == ""
    assert LEAK in run("%probe")


def test_running_a_cell_again_replaces_its_runs(run):
    run(SELECT, "select")
    assert [run(SCORE, "score").count(LEAK) for _ in range(2)] == [1, 1]
    assert len(saved(run).runs) == 1
    assert run(MENDED, "score") == ""
    assert (len(saved(run).runs), saved(run).findings) == (1, [])


def test_a_leak_stays_while_a_result_rests_on_it(run):
    run(SELECT, "select")
    run(SCORE, "score")
    assert run("best = X", "select") == ""
    assert LEAK in run("%probe")
    assert run(SCORE, "score") == ""
    assert LEAK not in run("%probe")


def test_a_search_that_another_cell_scored_is_replaced_too(run):
    run("X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)", "split")
    search = "search = GridSearchCV(Ridge(), dict(alpha=[1, 2])).fit({})"
    shown = run(search.format("X, y"), "search") + run("search.score(X_test, y_test);", "score")
    assert "error[" in shown
    assert run(search.format("X_train, y_train"), "search") == ""
    assert [each.name for each in saved(run).runs].count("GridSearchCV") == 1
    assert saved(run).findings == []


def test_without_cell_ids_the_same_text_is_the_same_cell(run):
    for code in (MENDED, MENDED, "cross_val_score(Ridge(), X, y);"):
        run(code)
    assert len(saved(run).runs) == 2
    assert run("%probe --reset") == ""
    assert saved(run).runs == []


def test_a_nested_cell_belongs_to_the_cell_around_it(run):
    for _ in range(2):
        assert LEAK in run(f"%%capture\n{SELECT}\n{SCORE}", "captured")
    assert len(saved(run).runs) == 1


def test_a_timed_cell_is_named_by_its_number(run):
    shown = run(f"%%time\n{SELECT}\n{SCORE}")
    number = int(run("len(In) - 2"))
    assert f"In[{number}] %%time:1: {LEAK}" in shown


def test_a_comment_silences_a_line_of_a_cell(run):
    assert run(f"{SELECT}  # probe: ignore[fitted-on-test-labels]\n{SCORE}") == ""
    assert len(saved(run).silenced) == 1


def test_a_column_can_be_declared_after_the_run(run):
    run("visits = pd.DataFrame(X).assign(patient=np.arange(40) % 8, day=range(40))")
    assert run("cross_val_score(Ridge(), visits[[0, 1]], y);") == ""
    assert "group-on-both-sides" not in run("%probe --groups day")
    assert "did you mean 'patient'?" in " ".join(run("%probe --groups patent").split())
    assert "error[group-on-both-sides]" in run("%probe --groups patient")


def test_a_wrong_option_is_explained(run):
    assert "usage: %probe" in run("%probe --ful1")
    assert "'leak' is not the code of a finding" in run("%probe --ignore leak")


def test_unloading_removes_the_hooks(kernel):
    kernel(SETUP + "fit = Ridge.fit")
    assert kernel("%load_ext probe\nRidge.fit is fit") == "False"
    assert kernel("%unload_ext probe\nRidge.fit is fit") == "True"
