"""What a user can say without editing the program: options, `[tool.probe]` and comments."""

import json
import runpy

import pytest

import probe
from probe.cli import main
from probe.configuration import Options, project_options

PRELUDE = """\
import numpy as np
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
X, y = np.random.default_rng(0).normal(size=(40, 6)), np.random.default_rng(1).normal(size=40)
"""
SELECT = "best = SelectKBest(f_regression, k=2).fit_transform(X, y)"
SCORE = "cross_val_score(Ridge(), best, y, cv=2)"
LEAK = "fitted-on-test-labels"
IGNORE = f"  # probe: ignore[{LEAK}]"


def recorded(folder, *lines, encoding="utf-8", newline="\n"):
    script = folder / "train.py"
    script.write_text(PRELUDE + "\n".join(lines), encoding, newline=newline)
    with probe.record() as recording:
        runpy.run_path(str(script))
    return recording


@pytest.mark.parametrize(
    ("lines", "remaining"),
    [
        ([SELECT + IGNORE, SCORE], 0),
        ([SELECT, SCORE + IGNORE], 0),
        ([SELECT, SCORE + f" # why #probe:ignore[not-repeatable, {LEAK}] because"], 0),
        ([SELECT, "cross_val_score(", "    Ridge(), best, y, cv=2", ")" + IGNORE], 0),
        ([SELECT, SCORE + "  # probe: ignore[not-repeatable]"], 1),
        ([SELECT, IGNORE, SCORE], 1),
        ([SELECT, f"{SCORE}; text = {IGNORE!r}"], 1),
        ([SELECT, SCORE + IGNORE, SCORE], 1),
    ],
)
def test_a_comment_silences_its_own_statement_and_code(tmp_path, lines, remaining):
    recording = recorded(tmp_path, *lines)
    assert [finding.code for finding in recording.findings] == [LEAK] * remaining
    assert remaining or [finding.code for finding in recording.silenced] == [LEAK]


def test_a_comment_from_windows_is_saved_with_the_recording(tmp_path):
    recording = recorded(tmp_path, SELECT + IGNORE, SCORE, encoding="utf-8-sig", newline="\r\n")
    recording.save(tmp_path / "saved")
    (tmp_path / "train.py").unlink()
    loaded = probe.load(tmp_path / "saved")
    assert (len(loaded.findings), len(loaded.silenced)) == (0, 1)


def test_a_faulty_comment_is_pointed_out(tmp_path):
    lines = SELECT + "  # probe: ignore", SCORE + "  # probe: ignore[fitted-on-labels]"
    recording = recorded(tmp_path, *lines)
    said = "\n".join(recording.unchecked)
    assert "train.py:7 names no code" in said
    assert f"did you mean {LEAK!r}" in said
    assert len(recording.findings) == 1


def test_the_nearest_table_counts_however_it_was_saved(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/pyproject.toml").write_text("[tool.ruff\n")
    text = '[tool.probe]\ngroups = "Ärztin"\nstrict = true\n'
    (tmp_path / "a/pyproject.toml").write_text(text, "utf-8-sig", newline="\r\n")
    (tmp_path / "pyproject.toml").write_text('[tool.probe]\ntime = "day"')
    assert project_options(tmp_path / "a/b") == Options(groups="Ärztin", strict=True)


@pytest.mark.parametrize(
    ("line", "encoding", "message"),
    [
        ('group = "patient"', "utf-8", "has no option 'group'. It has groups,"),
        ('strict = "yes"', "utf-8", "strict must be true or false"),
        ('ignore = "not-repeatable"', "utf-8", "ignore must be a list"),
        ('ignore = ["not-repeatble"]', "utf-8", "did you mean 'not-repeatable'?"),
        ("groups = patient", "utf-8", "is not valid TOML"),
        ("strict = true", "utf-16", "is not in UTF-8"),
    ],
)
def test_a_wrong_table_is_explained(tmp_path, capsys, line, encoding, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.probe]\n{line}\n", encoding)
    (tmp_path / "train.py").touch()
    assert main(["run", str(tmp_path / "train.py")]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("table", "words", "status"),
    [
        ("", [], 0),
        ("strict = true", [], 1),
        ("strict = true", ["--no-strict"], 0),
        ('ignore = ["fitted-on-test-rows"]', ["--strict"], 0),
    ],
)
def test_the_table_sets_the_status(tmp_path, table, words, status):
    recorded(tmp_path, "best = StandardScaler().fit_transform(X)", SCORE).save(tmp_path / "saved")
    (tmp_path / "pyproject.toml").write_text(f"[tool.probe]\n{table}\n")
    assert main(["show", str(tmp_path / "saved"), *words]) == status


VISITS = f"""\
{PRELUDE}
import pandas as pd
visits = pd.DataFrame(X).add_prefix("x").assign(patient=np.arange(40) % 8, day=range(40))
best = visits.drop(columns=["patient", "day"])
del visits
{SCORE}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "words", "status", "said"),
    [
        ("", [], 0, "No findings"),
        ("", ["--groups", "patient"], 1, "group-on-both-sides"),
        ("", ["--groups", "day"], 0, "No findings"),
        ("", ["--groups", "patent"], 2, "a column 'patent' (did you mean 'patient'?)"),
        ('groups = "patient"', ["--groups", "day"], 0, "No findings"),
        ('groups = "site"', [], 0, "a column 'site'"),
    ],
)
def test_columns_on_the_command_line(cli, tmp_path, table, words, status, said):
    (tmp_path / "pyproject.toml").write_text(f"[tool.probe]\n{table}\n")
    (tmp_path / "train.py").write_text(VISITS)
    done = cli("run", *words, "train.py")
    assert done.returncode == status
    assert said in " ".join(done.stderr.split())


def test_the_table_and_the_command_line_add_up(cli, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.probe]\ngroups = "patient"\n')
    (tmp_path / "train.py").write_text(VISITS)
    done = cli("run", "--time", "day", "--json", "-", "train.py")
    findings = json.loads(done.stdout)["results"][0]["findings"]
    assert [each["code"] for each in findings] == ["group-on-both-sides", "trained-on-future"]


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["pytest", "tests"], "write `-m pytest`, or use `pytest --probe`"),
        (["python3", "train.py"], "Leave `python3` out"),
        (["py", "train.py"], "Leave `py` out"),
        (["missing.py"], "no script or notebook at missing.py\n"),
    ],
)
def test_a_command_in_place_of_a_program_gets_a_hint(capsys, monkeypatch, tmp_path, words, hint):
    monkeypatch.chdir(tmp_path)
    assert main(["run", *words]) == 2
    assert hint in capsys.readouterr().err


@pytest.mark.parametrize(("source", "hinted"), [("pass", True), ("OWN = '--strict'", False)])
def test_an_option_after_the_program_gets_a_hint(capfd, tmp_path, source, hinted):
    (tmp_path / "train.py").write_text(source)
    main(["run", str(tmp_path / "train.py"), "--strict"])
    assert ("--strict went to the program" in capfd.readouterr().err) == hinted
