"""A package index on loopback with tiny wheels, so that real uv builds need no network."""

import io
import json
import os
import subprocess
import threading
import time
import venv
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from platforms import HANG_SECONDS, WINDOWS


def wheel(name, version, files, requires_python, needs=()):
    info = f"{name}-{version}.dist-info"
    metadata = f"Name: {name}\nVersion: {version}\nRequires-Python: {requires_python}\n"
    metadata += "".join(f"Requires-Dist: {need}\n" for need in needs)
    files = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\n{metadata}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return content.getvalue()


class Index(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), IndexPages)
        self.projects, self.wheels, self.requests = {}, {}, []
        self.answering = threading.Event()
        self.answering.set()
        self.reachable = True

    def publish(
        self, project, version, *, day="2015-01-01", files=(), requires_python=">=3", needs=()
    ):
        name = project.replace("-", "_")
        package = "sklearn" if project == "scikit-learn" else name
        files = {f"{package}/__init__.py": f"__version__ = {version!r}\n", **dict(files)}
        filename = f"{name}-{version}-py3-none-any.whl"
        self.wheels[filename] = wheel(name, version, files, requires_python, needs)
        link = {"filename": filename, "url": f"/{filename}", "hashes": {}}
        link |= {"upload-time": f"{day}T00:00:00Z", "requires-python": requires_python}
        self.projects.setdefault(project, []).append(link)

    def handle_error(self, request, client_address):
        pass  # uv hangs up when a test interrupts it.


class IndexPages(BaseHTTPRequestHandler):
    def do_HEAD(self):
        index, name = self.server, self.path.strip("/")
        index.requests.append(name)
        index.answering.wait()
        if not index.reachable:
            return b""
        page = {"meta": {"api-version": "1.1"}, "files": index.projects.get(name, [])}
        body = index.wheels.get(name) or json.dumps(page).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLIT_PROBE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def one_python(cache, tmp_path_factory, monkeypatch):
    """An empty cache, no conda, and no Python to find or download but the one that runs the tests.

    Gives the only folder on PATH.
    """
    home, programs = tmp_path_factory.getbasetemp() / "home", tmp_path_factory.mktemp("programs")
    for name in list(os.environ):
        if name.startswith(("UV_PYTHON", "XDG_", "PYENV_", "CONDA_", "MAMBA_", "VIRTUAL_ENV")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("UV_CACHE_DIR", str(home / "downloads"))
    monkeypatch.setenv("UV_PYTHON_INSTALL_DIR", str(home / "pythons"))
    monkeypatch.setenv("UV_PYTHON_NO_REGISTRY", "1")
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    return programs


@pytest.fixture
def index(one_python, monkeypatch):
    """This index, in place of any that the user has set."""
    for name in list(os.environ):
        if name.startswith("UV_") and not name.startswith(("UV_PYTHON", "UV_CACHE_DIR")):
            monkeypatch.delenv(name)
    with Index() as server:
        settings = {
            "NO_PROXY": "127.0.0.1",
            "UV_DEFAULT_INDEX": f"http://127.0.0.1:{server.server_port}",
            "UV_HTTP_RETRIES": "0",
            "UV_NO_CONFIG": "1",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        for project in ("numpy", "scipy"):
            server.publish(project, "1.0")
        server.publish("scikit-learn", "1.7.2")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()


@pytest.fixture
def bare(tmp_path):
    """A virtual environment with nothing in it."""
    venv.create(tmp_path / "bare", symlinks=not WINDOWS)
    return tmp_path / "bare"


@pytest.fixture
def evaluate():
    """What some code prints in an environment."""

    def run(environment, code):
        command = [environment.python, "-c", code]
        return subprocess.check_output(command, env=environment.variables(), text=True).strip()

    return run


@pytest.fixture
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + HANG_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait
