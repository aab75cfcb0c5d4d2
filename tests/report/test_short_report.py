import ast
import contextlib
import json
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from searches import seeded
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import probe
from probe.analysis.findings import fixes
from probe.cli import main
from probe.report.diagnostics import finding_text, fitted_to_width
from probe.report.source_lines import SourceLines

X, y = make_classification(60, 6, flip_y=0.2, random_state=0)
GRID = {"var_smoothing": [0.001, 1.0]}


def leak():
    chosen = SelectKBest(k=2).fit_transform(X, y)
    return cross_val_score(GaussianNB(), chosen, y, cv=2)


def lines_of(recording, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    recording.show()
    return capsys.readouterr().out.splitlines()


def test_a_finding_has_its_place_its_lines_its_cause_and_its_fix(recorded, shown):
    recording, line = recorded(leak), leak.__code__.co_firstlineno + 1
    (finding,) = recording.findings
    text = finding_text(finding, SourceLines(recording.log))
    assert text.splitlines()[:3] == [
        f"test_short_report.py:{line} in {finding.run.owner.test_name}: error[{finding.code}]",
        f"  {line} | chosen = SelectKBest(k=2).fit_transform(X, y)",
        f"  {line + 1} | return cross_val_score(GaussianNB(), chosen, y, cv=2)",
    ]
    assert finding.fix_code.splitlines()[0] in text
    report = shown(recording)
    assert " ".join(text.split()[:12]) in report
    assert f"mean {leak().mean():.4g} [error]" in report
    assert report.endswith("Found 1 error in 1 run.")


def test_an_ordinary_script_fits_a_screen_and_says_nothing_puzzling(recorded, capsys, monkeypatch):
    def work():
        A, B, a, b = train_test_split(X, y, random_state=0)
        cross_val_score(DummyClassifier(), A, a, cv=2)
        GridSearchCV(GaussianNB(), GRID, cv=2).fit(A, a).score(B, b)

    recording = recorded(work)
    lines = lines_of(recording, capsys, monkeypatch)
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert "Runs 2 and 3 used only the training part of run 1." in lines
    recording.show(full=True)
    full = capsys.readouterr().out
    assert "fold 1" in full
    assert "fold 1" not in "".join(lines)
    assert not re.search(r"single|Not checked|\[error", full)


def test_runs_of_one_line_that_differ_are_kept_apart(recorded, shown):
    def search(seed):
        return GridSearchCV(GaussianNB(), GRID, cv=seeded(2, seed=seed)).fit(X, y).best_score_

    report = shown(recorded(lambda: [search(seed) for seed in (1, 2)]))
    assert all(f"best {search(seed):.4g}" in report for seed in (1, 2))
    assert "Run 2 had the same data as run 1, but different folds." in report
    assert "2 runs, all on the same folds" in shown(recorded(lambda: [search(1) for _ in "ab"]))


def test_a_loop_shows_its_range_and_its_best(recorded, shown):
    def over_seeds():
        return [cross_val_score(GaussianNB(), X, y, cv=seeded(2, seed=n)).mean() for n in range(5)]

    def over_settings():
        return [cross_val_score(KNeighborsClassifier(k), X, y, cv=2).mean() for k in range(1, 6)]

    scores, report = over_seeds(), shown(recorded(over_seeds))
    assert f"mean {min(scores):.4g} to {max(scores):.4g}" in report
    assert (
        f"5 runs, on 5 different sets of folds; the best is number {np.argmax(scores) + 1}"
        in report
    )
    scores, report = over_settings(), shown(recorded(over_settings))
    spread = f"{min(scores):.4g} to {max(scores):.4g}"
    assert (
        f"5 candidates scored {spread}; the best is n_neighbors={np.argmax(scores) + 1}" in report
    )


def test_compared_models_show_only_the_settings_that_differ(recorded, shown):
    def work():
        cross_val_score(KNeighborsClassifier(3, p=1), X, y, cv=2)
        cross_val_score(KNeighborsClassifier(9, p=1), X, y, cv=2)

    report = shown(recorded(work))
    assert re.findall(r"KNeighborsClassifier with (\S+)", report) == [
        "n_neighbors=3",
        "n_neighbors=9",
    ]


def test_a_step_that_one_pipeline_lacks_is_shown_also_once_saved(recorded, shown, tmp_path):
    def work():
        cross_val_score(make_pipeline(StandardScaler(), KNeighborsClassifier(3)), X, y, cv=2)
        cross_val_score(make_pipeline(KNeighborsClassifier(5)), X, y, cv=2)

    recording = recorded(work)
    recording.save(tmp_path / "saved")
    report = shown(recording)
    assert "Pipeline(KNeighborsClassifier) with StandardScaler, n_neighbors=3 Strat" in report
    assert shown(probe.load(tmp_path / "saved")) == report


def test_a_note_has_its_code_only_in_the_full_report(recorded, shown):
    recording = recorded(lambda: cross_val_score(GaussianNB(), X, y, cv=KFold(2, shuffle=True)))
    (note,) = recording.findings
    assert f"note[not-repeatable] {note.detail}" in shown(recording)
    assert note.fix_code not in shown(recording)
    assert note.fix_code in shown(recording, full=True)


def test_every_run_behind_a_leak_is_marked_and_no_other(recorded, shown):
    def work():
        scaled = StandardScaler().fit_transform(X)
        cross_val_score(GaussianNB(), scaled, y, cv=2)
        cross_val_score(GaussianNB(), X, y, cv=2)
        cross_val_score(DummyClassifier(), scaled, y, cv=2)

    table = shown(recorded(work)).partition("Runs 2")[0]
    rows = re.split(r"\d test_short_report", table)[1:]
    assert ["[warning]" in row for row in rows] == [True, False, True]


def test_many_places_fit_two_screens_and_the_error_stays(recorded, capsys, monkeypatch):
    scaled = "cross_val_score(DummyClassifier(), StandardScaler().fit_transform(X), y, cv=2)\n"
    program = compile(scaled * 30 + "leak()", "many.py", "exec")
    lines = lines_of(recorded(lambda: exec(program, globals())), capsys, monkeypatch)
    assert len(lines) <= 50
    report = " ".join(" ".join(lines).split())
    assert "[error]" in report
    assert "29 more of warning[fitted-on-test-rows]" in report
    assert "23 more runs (23 with a finding)" in report


def test_an_unknown_run_shows_its_cause(recorded, shown):
    def work():
        search = GridSearchCV(DummyClassifier(), {"strategy": ["constant"]}, error_score="raise")
        with pytest.raises(ValueError, match="onstant"):
            search.fit(X, y)

    recording = recorded(work)
    assert f"unknown no score - {recording.runs[0].judgement.cause}" in shown(recording)
    assert "No verdict on 1 run." in shown(recording)


def test_candidates_that_stopped_early_are_said_to(recorded, shown):
    def work():
        for k, reach in (1, 3), (3, 1), (5, 3):
            for train, test in list(KFold(3).split(X))[:reach]:
                KNeighborsClassifier(k).fit(X[train], y[train]).score(X[test], y[test])

    assert "1 candidate stopped early" in shown(recorded(work))


@pytest.mark.parametrize(("seed", "outcome"), [(0, "the same"), (None, "different")])
def test_a_sampler_in_a_pipeline(recorded, shown, seed, outcome):
    pipeline = pytest.importorskip("imblearn.pipeline")
    sampling = pytest.importorskip("imblearn.over_sampling")
    model = pipeline.make_pipeline(sampling.RandomOverSampler(random_state=seed), GaussianNB())
    search = GridSearchCV(model, {"gaussiannb__var_smoothing": [0.1, 1]}, cv=2)
    report = shown(recorded(lambda: search.fit(X, np.arange(60) % 4 == 0)))
    assert "the sampler touched training rows only" in report
    assert f"got {outcome} resampled rows" in report


@pytest.mark.parametrize("crashes", [True, False])
def test_a_crash_is_told_in_every_format(tmp_path, monkeypatch, capsys, crashes):
    monkeypatch.chdir(tmp_path)
    with contextlib.suppress(KeyError), probe.record() as recording:
        cross_val_score(DummyClassifier(), X, y, cv=2)
        if crashes:
            raise KeyError("a secret")
    recording.save("saved")
    main(["show", "saved", "--json", "out.json", "--html", "page.html"])
    texts = [capsys.readouterr().out, (tmp_path / "page.html").read_text("utf-8")]
    main(["cite", "saved"])
    texts += [capsys.readouterr().out, recording.plot(Figure().subplots()).get_title("left")]
    assert ["crashed with KeyError" in text for text in texts] == [crashes] * 4
    assert "secret" not in "".join(texts)
    (result,) = json.loads((tmp_path / "out.json").read_text())["results"]
    assert result["crash"] == ("KeyError" if crashes else None)


def test_the_json_has_what_the_report_has_but_no_source(recorded, tmp_path, capsys):
    recording = recorded(lambda: (leak(), cross_val_score(GaussianNB(), X, y, cv=2)))
    recording.save(tmp_path / "saved")
    assert main(["show", str(tmp_path / "saved"), "--json", "-"]) == 1
    text, line = capsys.readouterr().out, leak.__code__.co_firstlineno + 1
    (result,) = json.loads(text)["results"]
    (finding,) = result["findings"]
    assert finding["location"] == f"test_short_report.py:{line}"
    assert finding["scored_at"] == f"test_short_report.py:{line + 1}"
    assert finding["rows"] == 60 and "make_pipeline(SelectKBest(" in finding["fix_code"]
    assert result["runs"][0]["score"] == pytest.approx(leak().mean())
    assert [(r["kind"], r["run"], r["other"]) for r in result["relations"]] == [
        ("same-folds", 1, 0)
    ]
    assert "chosen =" not in text


@pytest.mark.parametrize("width", [36, 60])
def test_a_fix_that_is_wrapped_is_the_same_python(width):
    codes = [code for name, code in vars(fixes).items() if name.isupper() and isinstance(code, str)]
    assert len(codes) > 10
    for code in codes:
        lines = [short for line in code.splitlines() for short in fitted_to_width(line, width)]
        assert ast.dump(ast.parse("\n".join(lines))) == ast.dump(ast.parse(code))
        assert all(len(line) <= width or " " not in line.strip(" \\") for line in lines)
