import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from platforms import HANG_SECONDS, OWN_CONSOLE, WINDOWS

from probe.environments import builds, published
from probe.environments.cache import ensure, unfinished_mark
from probe.environments.installer import NoSolution, uv
from probe.environments.published import answer_file, resolve_spec
from probe.environments.pythons import installed_pythons
from probe.environments.releases import parse_spec
from probe.environments.selection import choose, run_each
from probe.environments.sources import has_source, release_source
from probe.errors import ProbeError

OWN_PYTHON = "{}.{}".format(*sys.version_info)
INSTALLATION = Path(sys.base_prefix)
PYENV_VERSIONS = ".pyenv/pyenv-win/versions" if WINDOWS else ".pyenv/versions"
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


def test_an_extra_cannot_replace_a_release_built_from_source(index, bare, monkeypatch):
    monkeypatch.setattr(builds, "_SOURCE_BUILD_NEEDS", ("numpy", "scipy"))
    index.publish("scikit-learn", "0.18")
    index.publish("sampler", "1.0", needs=["scikit-learn>=0.18"])
    index.publish("sampler", "2.0", needs=["scikit-learn>=1.0"])
    builds._install(bare, "0.18.0", ["sampler"], [], from_source=True)
    installed = {path.stem for path in bare.rglob("*.dist-info")}
    assert {"scikit_learn-0.18", "sampler-1.0"} <= installed
    assert builds._holds_release(bare, "0.18.0")
    with pytest.raises(NoSolution):
        builds._install(bare, "0.18.0", ["sampler==2.0"], [], from_source=True)


def test_releases_newer_than_the_table(index, evaluate, monkeypatch):
    monkeypatch.setattr(published, "_TIME_LIMIT", 600)  # A busy computer is not an offline one.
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


def test_a_release_that_does_not_install_says_why_and_the_rest_still_run(index):
    index.publish("scikit-learn", "1.99.0", requires_python=">=3.90")
    choices = choose([], "1.7.2,1.98.0,1.99.0")
    fine, absent, young = run_each(choices, lambda e: e.label, parallel=True)
    assert (fine.value, fine.error) == ("1.7.2", None)
    assert "no version of scikit-learn==1.98.0" in absent.error
    assert "Install Python 3.90" in young.error
    assert not absent.unbuildable


def test_no_python_is_advised_that_the_release_cannot_run_on(index):
    index.publish("young", "1.0", requires_python=">=3.90")
    with pytest.raises(ProbeError, match=r"This release has no wheel for Python 3\.90 or later\.$"):
        build("1.7.2", "young")


@pytest.mark.parametrize("manager", ["pyenv", "conda"])
def test_pythons_are_found_off_path(index, tmp_path, monkeypatch, manager):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert installed_pythons() == {}
    if manager == "conda":
        (tmp_path / ".conda").mkdir()
        (tmp_path / ".conda/environments.txt").write_text(f"{tmp_path / 'gone'}\n{INSTALLATION}\n")
    elif WINDOWS:
        copy = tmp_path / PYENV_VERSIONS / "any"  # A link would need an administrator.
        unneeded = shutil.ignore_patterns(
            "site-packages", "test", "Library", "__pycache__", "*.pdb"
        )
        shutil.copytree(INSTALLATION, copy, ignore=unneeded, dirs_exist_ok=True)
    else:
        (tmp_path / PYENV_VERSIONS).mkdir(parents=True)
        (tmp_path / PYENV_VERSIONS / "any").symlink_to(INSTALLATION)
    assert OWN_PYTHON in installed_pythons()


def test_offline_a_warm_cache_works_and_a_cold_one_says_why_not(index, cache):
    warm = build()
    index.reachable = False
    assert build() == warm
    assert resolve_spec("latest") == parse_spec("latest")
    with pytest.raises(ProbeError, match="Failed to fetch"):
        build("1.7.2", "pandas")
    assert [path.name for path in cache.glob("environments/*") if path.is_dir()] == ["1.7.2"]


def test_an_environment_that_lost_its_python_is_built_again(index, evaluate):
    settings = build().python.parent.parent / "pyvenv.cfg"
    settings.write_text(settings.read_text().replace("home = ", "home = uninstalled"))
    assert evaluate(build(), VERSIONS) == "1.7.2 1.0 1.0"
    assert "uninstalled" not in settings.read_text()


def test_an_environment_whose_release_was_replaced_is_built_again(index, evaluate, tmp_path):
    index.publish("scikit-learn", "1.8.0")
    python = build().python
    uv("pip", "install", "--python", python, "scikit-learn==1.8.0", folder=tmp_path)
    assert evaluate(build(), VERSIONS) == "1.7.2 1.0 1.0"


def test_simultaneous_builds_make_one_environment(index, evaluate):
    outcomes = run_each(choose([], "1.7.2") * 3, lambda e: evaluate(e, VERSIONS), parallel=True)
    assert [outcome.value for outcome in outcomes] == ["1.7.2 1.0 1.0"] * 3
    assert index.requests.count("scikit-learn") == 1


@pytest.mark.parametrize("gently", [True, False])
def test_an_interrupted_build_leaves_a_usable_cache(index, cache, evaluate, wait_for, gently):
    index.answering.clear()
    # Windows cannot send Ctrl-C to one process, so this one raises it when a file appears.
    driver = """
import os, signal, sys, threading, time
from probe.cli import main
def interrupt():
    while not os.path.exists(sys.argv[1]):
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
sys.exit(main(["--sklearn", "1.7.2", "--python", "missing"]))
"""
    command = [sys.executable, "-c", driver, cache / "now"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **OWN_CONSOLE) as process:
        wait_for(lambda: "scikit-learn" in index.requests)  # It is installing.
        if gently:
            (cache / "now").touch()
        else:
            process.kill()
        errors = process.communicate(timeout=HANG_SECONDS)[1]
    left = [path for path in cache.glob("environments/*") if path.is_dir()]
    if gently:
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
    (history / "packed").touch(0o444)  # Windows refuses to delete it as it is.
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
