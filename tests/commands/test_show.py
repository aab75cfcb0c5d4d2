import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.figure import Figure
from platforms import windows_lacks
from searches import Batched, seeded, unseeded
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, KFold, cross_val_score
from spy import Spy, numbered

import probe
from probe.cli import main

X, y = numbered()
HOSTILE = "[red]<script>document.write('x'+'ss')</script>\x1b[2J$\\x$"


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def save(work, name="saved", **declared):
        with probe.record(**declared) as recording:
            work()
        recording.save(name)
        return recording

    return save


def hostile():
    class Anything(Spy):
        def score(self, X, y):
            return 1.0

    Batched(Anything(), [[HOSTILE], ["b"]], cv=unseeded()).fit(X, np.array([HOSTILE, "b"])[y])


def test_the_report_of_a_search(save, capsys):
    search = GridSearchCV(Spy(), {"tag": [1, 2]}, cv=3)
    save(lambda: search.fit(X, y), groups=np.arange(30) // 10)
    assert main(["show", "saved", "--full"]) == 0
    report = " ".join(capsys.readouterr().out.split())
    first = search.cv_results_["split0_test_score"]
    for expected in [
        "cv=3 became StratifiedKFold because the estimator is a classifier",
        "6 seen of 6 expected, for 2 candidates",
        f"{search.best_score_:.4g} ±",
        "then trained on 30 rows",
        f"0 20 10 10/10 5/5 2 | 1 {first.mean():.4g} ± {first.std():.2g}",
        "fold 1 " + "·" * 10 + "█" * 10 + "·" * 10,
        "group " + "0" * 10 + "1" * 10 + "2" * 10,
    ]:
        assert expected in report


def test_halving_is_shown_by_round(save, capsys):
    search = HalvingGridSearchCV(Spy(), {"tag": [1, 2, 3]}, cv=seeded(), factor=2, min_resources=15)
    save(lambda: search.fit(X, y)).show(full=True)
    report = capsys.readouterr().out
    assert (
        re.findall(r"^ +(\d) +\d +(\d+) ", report, re.MULTILINE)
        == [("0", "10")] * 3 + [("1", "20")] * 3
    )


def test_many_runs_and_candidates_are_folded(save, capsys):
    def work():
        for _ in range(100):
            cross_val_score(Spy(), X, y, cv=2)
        Batched(Spy(), [[tag] for tag in range(100)], cv=unseeded(2)).fit(X, y)

    save(work).show(full=True)
    report = capsys.readouterr().out
    assert "100 runs, all on the same folds" in report
    assert "93 more" in report
    assert len(report.splitlines()) < 100


def test_strict_and_ignore(save, capsys):
    save(lambda: cross_val_score(Spy(), X, np.sort(y), cv=KFold(2)))
    assert main(["show", "saved"]) == 0
    assert main(["show", "saved", "--strict"]) == 1
    capsys.readouterr()
    assert (
        main(["show", "saved", "--strict", "--ignore", "class-missing-from-fold", "--json", "-"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["results"][0]["findings"] == []


@pytest.mark.parametrize("options", [["--ignore", "not-repeatable"], []])
def test_the_closing_line_names_the_ignored_code_wherever_it_was_set(
    save, capsys, tmp_path, options
):
    save(lambda: cross_val_score(Spy(), X, y, cv=unseeded()))
    if not options:
        (tmp_path / "pyproject.toml").write_text('[tool.probe]\nignore = ["not-repeatable"]\n')
    assert main(["show", "saved", *options]) == 0
    assert capsys.readouterr().out.endswith(" 1 ignored by code (not-repeatable).\n")


@windows_lacks("control characters in file names")
def test_users_text_stays_text(save, capsys, tmp_path):
    name = "[bold]\x1b[2J"
    save(hostile, name)
    assert main(["show", name, "--full", "--html", "page.html", "--plot", "map.svg"]) == 1
    assert main(["diff", name, name]) == 0
    report, page = capsys.readouterr().out, (tmp_path / "page.html").read_text()
    assert "[red]<script>" in report
    assert "[bold]\\x1b[2J" in report
    assert "\x1b" not in report + page
    assert "<script" not in page


def test_narrow_ascii_terminals(save, cli):
    save(hostile)
    done = cli("show", "saved", env={"COLUMNS": "40", "PYTHONIOENCODING": "ascii"})
    assert done.returncode == 1
    assert max(map(len, done.stdout.splitlines())) <= 40
    assert "?" not in done.stdout


def test_plot_draws_on_the_axes_given(save):
    ax = Figure().subplots()
    assert save(lambda: cross_val_score(Spy(), X, y, cv=KFold(3))).plot(ax=ax) is ax
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        "fold 0",
        "fold 1",
        "fold 2",
        "class",
    ]
    second_test = ax.patches[3].get_data()
    assert np.flatnonzero(second_test.values != second_test.baseline).tolist() == list(
        range(10, 20)
    )


def test_diff_statuses(save, capsys):
    for name, cv in {"a": seeded(), "b": seeded(), "c": seeded(seed=1)}.items():
        save(lambda cv=cv: cross_val_score(Spy(), X, y, cv=cv), name)
    save(lambda: None, "empty")
    assert [main(["diff", "a", other]) for other in ("b", "c", "empty", "missing")] == [0, 1, 3, 2]
    assert "rows only in B" in capsys.readouterr().out


@pytest.mark.slow
def test_the_page_in_a_browser(save, tmp_path):
    save(hostile)
    main(["show", "saved", "--html", "page.html"])
    page = tmp_path / "page.html"
    assert not re.search(r"\b(src|href)=|url\(", page.read_text())
    measure = """<script>
      const bar = document.querySelector("svg").getBoundingClientRect().width;
      document.title = `fits:${document.body.scrollWidth <= innerWidth} drawn:${bar > 100}`;
    </script>"""
    page.write_text(page.read_text() + measure)
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    flags += ["--disable-component-update", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [
        shutil.which("chromium"),
        *flags,
        "--window-size=500,800",
        "--dump-dom",
        page.as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>fits:true drawn:true</title>" in shown
    assert "xss" not in shown
