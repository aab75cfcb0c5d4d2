import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from probe.environments.cache import ensure, unfinished_mark
from probe.environments.published import answer_file, resolve_spec
from probe.environments.pythons import installed_pythons
from probe.environments.releases import parse_spec
from probe.environments.selection import choose, run_each
from probe.environments.sources import has_source, release_source
from probe.errors import ProbeError

PROBE = [sys.executable, "-m", "probe"]
OWN_PYTHON = "{}.{}".format(*sys.version_info)
VERSIONS = "import sklearn, numpy, scipy; print(*(m.__version__ for m in (sklearn, numpy, scipy)))"


def build(spec="1.7.2", *extras):
    (choice,) = choose([], spec, extras)
    return choice.prepare()


def test_dependencies_are_of_the_releases_time_unless_overridden(index, evaluate):
    for project in ("numpy", "scipy", "young"):
        index.publish(project, "2.0", day="2026-06-01")
    assert evaluate(build(), VERSIONS) == "1.7.2 1.0 1.0"
    overridden = build("1.7.2", "numpy==2.0", "young")
    assert evaluate(overridden, f"import young; {VERSIONS}") == "1.7.2 2.0 1.0"
    assert evaluate(build(), VERSIONS) == "1.7.2 1.0 1.0"


def test_releases_newer_than_the_table(index, evaluate):
    (last,) = parse_spec("latest")
    for version in (last, "1.99.0", "1.99.1", "2.0.0rc1"):
        index.publish("scikit-learn", version)
    assert resolve_spec("1.5") + resolve_spec("1.99.0") == ["1.5.2", "1.99.0"]
    assert not index.requests
    assert resolve_spec("all")[-3:] == [last, "1.99.0", "1.99.1"]
    assert evaluate(build("1.99"), VERSIONS) == "1.99.1 1.0 1.0"

    index.publish("scikit-learn", "2.0.0")
    assert resolve_spec("latest") == ["1.99.1"]
    os.utime(answer_file(), (0, 0))
    index.reachable = False
    assert resolve_spec("latest") == ["1.99.1"]
    index.reachable = True
    assert resolve_spec("latest") == ["2.0.0"]


def test_a_missing_python_says_how_to_get_it_and_the_rest_still_run(index):
    index.publish("scikit-learn", "1.99.0", requires_python=">=3.90")
    choices = choose([], "0.20.0,1.7.2,1.98.0,1.99.0")
    old, fine, absent, young = run_each(choices, lambda e: e.label, parallel=True)
    assert "needs Python 3.6 to 3.7" in old.error and "pyenv install 3.6" in old.error
    assert (fine.value, fine.error) == ("1.7.2", None)
    assert "no version of scikit-learn==1.98.0" in absent.error
    assert "pyenv install 3.90" in young.error


@pytest.mark.parametrize("manager", ["pyenv", "conda"])
def test_pythons_are_found_off_path(index, tmp_path, monkeypatch, manager):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    assert installed_pythons() == {}
    folder = tmp_path / (".pyenv/versions/any" if manager == "pyenv" else "any")
    (folder / "bin").mkdir(parents=True)
    (folder / "bin/python").symlink_to(Path(sys.executable).resolve())
    if manager == "conda":
        (tmp_path / ".conda").mkdir()
        (tmp_path / ".conda/environments.txt").write_text(f"{tmp_path / 'gone'}\n{folder}\n")
    assert list(installed_pythons()) == [OWN_PYTHON]


def test_offline_a_warm_cache_works_and_a_cold_one_says_why_not(index, cache):
    warm = build()
    index.reachable = False
    assert build() == warm
    assert resolve_spec("latest") == parse_spec("latest")
    with pytest.raises(ProbeError, match="Failed to fetch"):
        build("1.7.1")
    assert not (cache / "environments/1.7.1").exists()


def test_an_environment_that_lost_its_python_is_built_again(index, evaluate):
    python = build().python
    python.unlink()
    python.symlink_to("uninstalled")
    assert evaluate(build(), VERSIONS) == "1.7.2 1.0 1.0"


def test_simultaneous_builds_make_one_environment(index, evaluate):
    outcomes = run_each(choose([], "1.7.2") * 3, lambda e: evaluate(e, VERSIONS), parallel=True)
    assert [outcome.value for outcome in outcomes] == ["1.7.2 1.0 1.0"] * 3
    assert index.requests.count("scikit-learn") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_leaves_a_usable_cache(index, cache, evaluate, wait_for, number):
    index.answering.clear()
    with subprocess.Popen(
        [*PROBE, "--sklearn", "1.7.1,1.7.2"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_for(lambda: index.requests.count("scikit-learn") == 2)  # Both are installing.
        process.send_signal(number)
        errors = process.communicate(timeout=60)[1]
    left = [path for path in cache.glob("environments/*") if path.is_dir()]
    if number == signal.SIGINT:
        assert (process.returncode, errors, left) == (130, "probe: interrupted\n", [])
    else:
        assert left
    index.answering.set()
    assert evaluate(build(), VERSIONS) == "1.7.2 1.0 1.0"


def test_a_cache_that_cannot_be_written_is_named(index, cache):
    cache.touch()  # Unlike a permission, this stops root too.
    with pytest.raises(ProbeError, match=r"cannot write to the cache .*SPLIT_PROBE_CACHE"):
        build()


def test_source_keeps_the_names_of_compiled_modules(index):
    index.publish("scikit-learn", "0.18", files={"sklearn/fast.cpython-35m.so": "machine code"})
    assert not has_source("0.18.0")
    folder = release_source("0.18.0")
    assert has_source("0.18.0")
    assert "0.18" in (folder / "sklearn/__init__.py").read_text()
    assert (folder / "sklearn/fast.cpython-35m.so").read_text() == ""
    assert (folder / "scikit_learn-0.18.dist-info/RECORD").is_file()
    with pytest.raises(ProbeError, match=r"cannot download scikit-learn 1\.99\.0"):
        release_source("1.99.0")
    assert not has_source("1.99.0")


def test_envs_removes_what_we_built_and_nothing_else(index, cache, cli, bare):
    environment = build().python.parent.parent
    source = release_source("1.7.2")
    unfinished = environment.with_name("1.5.2")
    unfinished.mkdir()
    unfinished_mark(unfinished).touch()
    theirs = [shutil.move(bare, cache / "environments/1.6.1"), cache / "history/mine"]
    history = ensure(cache / "history/joblib", lambda: "commits")
    theirs[1].mkdir()
    (theirs[1] / "notes.txt").touch()
    with pytest.raises(ProbeError, match="probe did not make it"):
        build("1.6.1")

    listed = [line.split()[:3] for line in cli("envs").stdout.splitlines()[2:-2]]
    assert listed == [
        ["environment", "1.5.2", "unfinished"],
        ["environment", "1.7.2", "Python"],
        ["source", "1.7.2", "source"],
        ["history", "joblib", "commits"],
    ]
    assert cli("envs", "--remove", "1.5").stdout.startswith("Removed 1 of 4")
    assert environment.exists() and not unfinished.exists()
    assert cli("envs", "--remove", "all").returncode == 0
    assert not any(path.exists() for path in (environment, source, history))
    assert all(any(folder.iterdir()) for folder in theirs)
