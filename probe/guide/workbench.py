"""A scratch folder and an interpreter, in which one chapter's code and commands run."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from probe.environments.interpreter import Environment
from probe.environments.processes import Child, describe_exit, run_process, started
from probe.errors import ProbeError

_KERNEL = Path(__file__).parent.parent / "remote" / "kernel.py"
_PACKAGE = Path(__file__).parents[1]
_SECONDS_TO_FINISH = 2  # An idle kernel ends sooner. A busy one is then stopped.
_PROGRESS = re.compile(r"^probe: .*\n", re.MULTILINE)


class KernelReply(NamedTuple):
    """What `remote/kernel.py` answers for one block."""

    output: str
    figures: Sequence[str] = ()  # As SVG.
    untrue: Sequence[str] = ()  # The block's `holds` claims that were false.
    error: str | None = None
    missing: str | None = None  # The package that could not be imported.


class Workbench(contextlib.ExitStack):
    """The folder and the interpreter are made on first use, and removed when this is closed."""

    def __init__(self, environment: Environment, *, width: int) -> None:
        super().__init__()
        self.environment = environment
        self._width = width
        self._blocks_run = 0

    @cached_property
    def folder(self) -> Path:
        scratch = tempfile.TemporaryDirectory(prefix="probe-guide-", ignore_cleanup_errors=True)
        return Path(self.enter_context(scratch))

    def save(self, name: str, code: str) -> None:
        (self.folder / name).write_text(f"{code}\n", "utf-8")

    def run_command(self, arguments: Sequence[str]) -> tuple[int, str]:
        """The exit status of `probe ARGUMENTS`, and what it printed."""
        command = [sys.executable, "-m", "probe", *arguments]
        variables = self._variables(dict(os.environ))
        done = run_process(command, variables=variables, timeout=None, folder=self.folder)
        # Progress would stand after the result here. When a command fails, those lines say why.
        said = _PROGRESS.sub("", done.stderr) if done.returncode in (0, 1) else done.stderr
        return done.returncode, done.stdout + said

    def run_python(self, code: str, holds: Sequence[str], *, alone: bool) -> KernelReply:
        """Run `code` after the earlier blocks, or `alone`, then evaluate the claims in `holds`."""
        self._blocks_run += 1
        file = f"block_{self._blocks_run}.py"
        self.save(file, code)  # Reports and `inspect` look for the lines there.
        kernel = self._kernel
        assert kernel.stdin and kernel.stdout
        request = {"code": code, "file": file, "holds": holds, "alone": alone}
        with contextlib.suppress(OSError):  # It has ended, which is reported below.
            kernel.stdin.write(f"{json.dumps(request)}\n".encode())
        # A start-up file of the reader's may have printed before the kernel took the pipe over.
        for line in kernel.stdout:
            if line.startswith(b'{"'):
                return KernelReply(**json.loads(line))
        raise ProbeError(f"Python ended while it ran the chapter: {describe_exit(kernel.wait())}")

    def _variables(self, inherited: dict[str, str]) -> dict[str, str]:
        # Output is captured as plain text, and a reader's warning filter must not end a lesson.
        unwanted = ("FORCE_COLOR", "TTY_COMPATIBLE", "PYTHONWARNINGS")
        return {k: v for k, v in inherited.items() if k not in unwanted} | {
            "COLUMNS": str(self._width),
            "PYTHONIOENCODING": "utf-8",
            "MPLBACKEND": "agg",
            # The data is tiny, and on a busy machine threads make it many times slower.
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }

    @cached_property
    def _kernel(self) -> Child:
        command = [str(self.environment.python), str(_KERNEL)]
        if not self.environment.is_own:
            # A copy lends it `import probe` without the packages that are installed beside ours.
            lent = self.folder / "lent"
            shutil.copytree(_PACKAGE, lent / "probe", ignore=shutil.ignore_patterns("__pycache__"))
            command.append(str(lent))
        starting = started(
            command,
            bufsize=0,
            folder=self.folder,
            variables=self._variables(self.environment.variables()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        kernel = self.enter_context(starting)
        self.callback(_finish, kernel)
        return kernel


def _finish(kernel: Child) -> None:
    """Give the kernel time to end by itself, because only then does it stop its joblib workers."""
    assert kernel.stdin
    kernel.stdin.close()
    with contextlib.suppress(subprocess.TimeoutExpired):
        kernel.wait(_SECONDS_TO_FINISH)
