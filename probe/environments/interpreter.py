"""A Python environment, and how to run our code in it without changing it."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from probe.errors import ProbeError

BOOT = Path(__file__).parent.parent / "remote" / "boot.py"
# Our experiments take seconds. This leaves room for a first import on a slow, busy computer.
TIME_LIMIT = 120.0

_PRINT_SEARCH_PATHS = "import sys; print('\\0'.join(['sys.path'] + sys.path + ['']))"
_LONGEST_CAUSE = 300  # It is shown in a cell of a table.
_COMPILED_STACK = ("sklearn", "numpy", "scipy")
_CONDA_FOLDERS = ("", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts")


@dataclass(frozen=True)
class Environment:
    python: Path
    label: str
    built: bool = False
    """It lives in our cache, so we may write there."""

    @property
    def is_own(self) -> bool:
        """Whether this process runs in it."""
        own = Path(sys.executable)
        # Virtual environments link to a shared binary: only the link's folder tells them apart.
        same_folder = self.python.parent.resolve() == own.parent.resolve()
        return same_folder and self.python.resolve() == own.resolve()

    def command(self, module: str, *args: str) -> list[str]:
        """The command that calls `main(args)` of `probe.<module>` there."""
        return [str(self.python), str(BOOT), module, *args]

    def variables(self) -> dict[str, str]:
        """The process environment for a child that runs there."""
        variables = dict(os.environ)
        if self.is_own:
            return variables
        for name in ("PYTHONHOME", "VIRTUAL_ENV", "__PYVENV_LAUNCHER__"):
            variables.pop(name, None)
        # Jupyter sets this for the commands that it starts, to a module that only it may have.
        if variables.get("MPLBACKEND", "").startswith("module://"):
            variables["MPLBACKEND"] = "agg"
        folder = self.python.parent
        if (folder.parent / "pyvenv.cfg").exists():
            variables["VIRTUAL_ENV"] = str(folder.parent)
        search = [folder, *_conda_folders(self.python), *os.get_exec_path()]
        variables["PATH"] = os.pathsep.join(map(str, search))
        if inherited := variables.pop("PYTHONPATH", ""):
            entries = inherited.split(os.pathsep)
            variables["PYTHONPATH"] = os.pathsep.join(e for e in entries if not self._leaks(e))
        if not self.built:
            variables["PYTHONDONTWRITEBYTECODE"] = "1"  # The user's environment stays as it is.
        return variables

    def _leaks(self, search_path: str) -> bool:
        """Whether a PYTHONPATH entry would bring in our packages, or hide the chosen release."""
        import site

        folder = Path(search_path).resolve()
        if any(folder == Path(ours).resolve() for ours in site.getsitepackages()):
            return True
        return self.built and any((folder / name).is_dir() for name in _COMPILED_STACK)

    def call(self, module: str, *args: str, timeout: float | None = TIME_LIMIT) -> str:
        """Run one of our own experiments there and return what it printed."""
        return self._output(self.command(module, *args), timeout)

    def search_paths(self) -> list[Path]:
        """Its `sys.path`, without the current folder."""
        if self.is_own:
            entries = sys.path
        else:
            printed = self._output([str(self.python), "-c", _PRINT_SEARCH_PATHS], TIME_LIMIT)
            if "sys.path\0" not in printed:
                raise ProbeError(f"{self.python} is not a Python interpreter")
            entries = printed.split("\0")[1:-1]
        return [Path(entry) for entry in entries if entry]

    def _output(self, command: list[str], timeout: float | None) -> str:
        from probe.environments.processes import describe_exit, run_process

        # The experiments are tiny: starting a thread pool would cost more than it saves.
        variables = self.variables() | {"PYTHONIOENCODING": "utf-8", "OPENBLAS_NUM_THREADS": "1"}
        variables.pop("PYTHONWARNINGS", None)  # Old releases warn on import.
        if self.built:
            # Compiling only what gets imported is far quicker than compiling at install time.
            variables.pop("PYTHONDONTWRITEBYTECODE", None)
        done = run_process(command, variables=variables, timeout=timeout)
        if done.returncode:
            raise ProbeError(_cause(done.stderr) or describe_exit(done.returncode))
        return done.stdout


def home_of(python: Path) -> Path:
    """The folder of the real interpreter, for which a virtual environment's only stands in."""
    settings = python.parent.parent / "pyvenv.cfg"
    text = settings.read_text("utf-8", "replace") if settings.is_file() else ""
    named = re.search(r"^home *= *(.+)", text, re.MULTILINE)
    return Path(named[1].strip()) if named else python.parent


def _conda_folders(python: Path) -> list[Path]:
    """What `conda activate` adds to PATH on Windows, where DLLs are found through it."""
    home = home_of(python)
    if not (home / "conda-meta").is_dir():  # On other systems the interpreter is further down.
        return []
    return [home / name for name in _CONDA_FOLDERS]


def _cause(errors: str) -> str:
    """The exception that ends a traceback, or failing that the last line."""
    exceptions = re.findall(r"^[\w.]*(?:Error|Exception)\b.*", errors, re.MULTILINE)
    lines: list[str] = exceptions or errors.strip().splitlines() or [""]
    if "No module named 'sklearn'" in lines[-1]:
        return "scikit-learn is not installed in this environment"
    return lines[-1][:_LONGEST_CAUSE]


def interpreter_in(folder: Path) -> Path | None:
    """The interpreter of a virtual environment, a conda environment or an installation."""
    names = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")
    return next((folder / name for name in names if (folder / name).is_file()), None)


def from_path(path: str | os.PathLike[str]) -> Environment:
    """The environment of an interpreter, of a folder, or of a command on PATH."""
    typed = os.fspath(path)
    if not typed:
        raise ProbeError("--python needs an interpreter or an environment's folder")
    place = os.path.expanduser(typed)
    if os.path.isdir(place):
        python = interpreter_in(Path(place))
        if python is None:
            raise ProbeError(f"{typed} is not a Python environment: it holds no interpreter")
    elif os.path.isfile(place):
        python = Path(place)
    elif sys.platform == "win32" and os.path.isfile(f"{place}.exe"):  # As its shells allow.
        python = Path(f"{place}.exe")
    elif found := shutil.which(place):
        python = Path(found)
    else:
        raise ProbeError(f"no interpreter or environment at {typed}")
    return Environment(python.absolute(), typed)  # Resolving links would leave the environment.


def default_environment() -> Environment:
    """The active virtual or conda environment if it has scikit-learn, else probe's own."""
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        folder = os.environ.get(variable)
        if folder and (python := interpreter_in(Path(folder).absolute())):
            active = Environment(python, f"the active environment ({Path(folder).name})")
            if active.is_own or any(map(_holds_sklearn, active.search_paths())):
                return active
    return Environment(Path(sys.executable), "probe's own environment")


def _holds_sklearn(folder: Path) -> bool:
    # An editable install has the metadata alone.
    return (folder / "sklearn").is_dir() or any(folder.glob("scikit_learn-*.dist-info"))
