"""History with no clone. The wheels are made here, and uv installs them from a folder."""

import sys
import zipfile

import pytest


@pytest.fixture
def publish(tmp_path, monkeypatch):
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    settings = tmp_path / "uv.toml"
    settings.write_text(f"no-index = true\noffline = true\nfind-links = ['{wheels}']")
    monkeypatch.setenv("UV_CONFIG_FILE", str(settings))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("SPLIT_PROBE_CACHE", str(tmp_path / "cache"))

    def make(name, version, files):
        info = f"{name}-{version}.dist-info"
        path = wheels / f"{name}-{version}-py3-none-any.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            for member, text in {
                **files,
                f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
                f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                f"{info}/RECORD": "".join(f"{member},,\n" for member in files),
            }.items():
                wheel.writestr(member, text)
        return path

    return make


def headings(output):
    return [(line.split()[0], line.split("  ")[-1]) for line in output.splitlines()[2:]]


def test_releases_are_downloaded_once_and_read_in_order(publish, probe):
    wheels = [
        publish("scikit_learn", version, {"sklearn/__init__.py": "", path: source})
        for version, path, source in [
            ("1.3.0", "sklearn/a.py", ""),
            ("1.3.1", "sklearn/a.py", "def f(): return 1"),
            ("1.3.2", "sklearn/a.py", "def f(): return 2"),
            ("1.4.0", "sklearn/_a.py", "def f(): return 2"),
        ]
    ]
    status, output, errors = probe("history", "f", "--brief", "--sklearn", "1.3.0,1.3.2")
    assert (status, headings(output)) == (0, [("1.3.2", "appeared in sklearn/a.py")])
    assert "Downloading scikit-learn 1.3.0, 1.3.2" in errors

    _, everything, errors = probe("history", "f", "--brief", "--sklearn", "1.3.0..1.4.0")
    assert headings(everything) == [
        ("1.3.1", "appeared in sklearn/a.py"),
        ("1.3.2", "changed"),
        ("1.4.0", "moved from sklearn/a.py to sklearn/_a.py"),
    ]
    assert "Downloading scikit-learn 1.3.1, 1.4.0" in errors
    status, _, errors = probe("history", "f", "--match", "absent", "--sklearn", "1.3.0..1.4.0")
    assert (status, "no statement" in errors) == (2, True)

    for wheel in wheels:
        wheel.unlink()
    _, output, errors = probe("history", "f", "--brief", "--sklearn", "1.3.0..1.3.2", "--last", 1)
    assert headings(output) == [("1.3.2", "already in sklearn/a.py in the oldest release read")]
    assert errors == ""
    assert probe("history", "f", "--brief", "--sklearn", "1.3.0..1.4.0") == (0, everything, "")


@pytest.mark.parametrize("command", ["history", "source"])
def test_a_failed_download_is_named_and_spoils_nothing(publish, probe, command):
    status, output, errors = probe(command, "f", "--sklearn", "1.3.0")
    assert (status, output) == (2, "")
    assert "cannot download scikit-learn 1.3.0" in errors
    publish("scikit_learn", "1.3.0", {"sklearn/__init__.py": "def f(): pass"})
    assert probe(command, "f", "--sklearn", "1.3.0")[0] == 0


def test_another_package_up_to_its_installed_release(publish, probe, tmp_path, monkeypatch):
    wheels = [
        publish("toy_box", f"0.{n}", {"toy/__init__.py": f"def f(): return {n // 2}"})
        for n in (1, 2, 3, 10, 12)
    ]
    with zipfile.ZipFile(wheels[3]) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "site")])
    _, output, errors = probe("history", "toy.f", "--brief")
    assert [version for version, _ in headings(output)] == ["0.1", "0.2", "0.10"]
    assert "Downloading up to 10 wheels of toy-box" in errors
    assert probe("history", "toy.f", "--brief") == (0, output, "")
