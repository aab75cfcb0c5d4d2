"""One run of a user's program in one of several environments."""

import contextlib
import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import IO, Any, NamedTuple

from packaging.version import Version

from probe.analysis.codes import Verdict
from probe.analysis.evidence import Evidence
from probe.analysis.runs import Run
from probe.environments.interpreter import Environment
from probe.environments.programs import run_under
from probe.environments.selection import Choice, run_each
from probe.environments.signals import STOP_SIGNALS, Interrupted
from probe.remote.trial import EXCEPTION_SUFFIX
from probe.storage.reading import read_log
from probe.storage.writing import write_log

FINISHED = "finished"


class Failure(NamedTuple):
    """The exception that ended a program."""

    type: str
    location: str | None
    message: str  # It can quote the user's data, so only a terminal shows it.
    raised_in: str = ""  # The name of the innermost function.
    missing_module: str | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """What one run of the program in one environment gave."""

    choice: Choice
    status: int = 0
    evidence: Evidence | None = None
    error: str | None = None
    """Why the program could not be started."""
    failure: Failure | None = None
    printed: Sequence[str] | None = None
    """The lines of its standard output, if they are to be compared too."""
    last_words: str = ""
    """The last line of its standard error, if that was hidden."""

    @property
    def label(self) -> str:
        return self.choice.label

    @property
    def versions(self) -> dict[str, str]:
        asked_for = {"sklearn": self.choice.release} if self.choice.release else {}
        found = self.evidence.environment if self.evidence else {}
        return asked_for | {name: v for name, v in found.items() if v[:1].isdigit()}

    @property
    def age(self) -> tuple[bool, Version]:
        """A sort key: the oldest release first, and environments of unknown version last."""
        version = self.versions.get("sklearn")
        return not version, Version(version or "0")

    @cached_property
    def runs(self) -> dict[str, list[Run]]:
        """The recorded runs by title, which holds the place in the program that made them."""
        runs: dict[str, list[Run]] = {}
        for run in self.evidence.runs if self.evidence else ():
            runs.setdefault(run.title, []).append(run)
        return runs

    @property
    def ending(self) -> str:
        """How the program ended, without an exception's message, which releases often reword."""
        if self.failure:
            where = f" at {self.failure.location}" if self.failure.location else ""
            return f"raised {self.failure.type}{where}"
        return f"exited with status {self.status}" if self.status else FINISHED

    @property
    def problem(self) -> str | None:
        """What makes the trial unusable through no fault of scikit-learn's, if anything does."""
        if self.error:
            return self.error
        if self.evidence is None:
            return f"the program ended (status {self.status}) without handing over a recording"
        if self.failure is None:
            return None
        package = (self.failure.missing_module or "sklearn").partition(".")[0]
        if package != "sklearn":
            advice = ": add its package with --with" if self.choice.release else ""
            return f"the program imports {package}, which is not installed there{advice}"
        if self.failure.type in ("SyntaxError", "IndentationError"):
            return f"Python {self.versions['python']} cannot parse the program"
        return None

    @property
    def gap(self) -> str | None:
        """Why its folds and scores are incomplete, and so cannot show that nothing changed."""
        if self.problem:
            return self.problem
        if self.ending != FINISHED:
            return f"the program {self.ending}"
        if not self.runs:
            return "nothing was recorded"
        return next((f"{title}: its verdict is unknown" for title in self.unknown_runs), None)

    @property
    def shows_a_result(self) -> bool:
        """Whether it finished, with a score or some output that another trial could differ in."""
        return self.ending == FINISHED and bool(self.runs or self.printed) and not self.unknown_runs

    @cached_property
    def unknown_runs(self) -> list[str]:
        return [
            title
            for title, runs in self.runs.items()
            if any(run.verdict == Verdict.UNKNOWN for run in runs)
        ]


def stop_if_interrupted(status: int) -> None:
    if status - 128 in STOP_SIGNALS:
        raise Interrupted(status - 128)  # Ctrl-C is meant for all releases, not just this one.


def run_trial(
    environment: Environment,
    choice: Choice,
    words: Sequence[str],
    observer: str = "remote.trial",
    save: str | None = None,
    **streams: Any,
) -> Trial:
    """Run the program once. Its recording is saved first, so that an interrupt cannot lose it."""
    with run_under(observer, environment, words, **streams) as (status, result):
        log = read_log(result) if result else None
        if log and save:
            write_log(log, save)
        stop_if_interrupted(status)
        if result is None or log is None:
            return Trial(choice, status)
        file = result.with_name(result.name + EXCEPTION_SUFFIX)
        failure = Failure(**json.loads(file.read_bytes())) if status and file.exists() else None
        return Trial(choice, status, Evidence(log), failure=failure)


@contextlib.contextmanager
def hidden_streams(request: object) -> Iterator[dict[str, Any]]:
    """Temporary files for a child's three streams.

    Standard input holds only `request`, as JSON. The observer in the child reads that, so the
    user's program finds its input empty.
    """
    with contextlib.ExitStack() as stack:
        names = ("stdin", "stdout", "stderr")
        files = {name: stack.enter_context(tempfile.TemporaryFile()) for name in names}
        if request is not None:
            files["stdin"].write(json.dumps(request).encode())
            files["stdin"].seek(0)
        yield files


def lines_in(file: IO[bytes]) -> list[str]:
    file.seek(0)
    return file.read().decode(errors="replace").splitlines()


def run_hidden(
    choice: Choice,
    words: Sequence[str],
    announce: Callable[[str], None],
    edits: Mapping[str, str] | None = None,
) -> Trial:
    """Run the program with no input, and keep what it prints instead of showing it.

    Controls and experiments pass `edits`, which may be empty. It maps the paths of scikit-learn's
    modules to the source to load in their place. `remote/rerun.py` starts such runs, and seeds the
    global random generators first.
    """
    observer = "remote.trial" if edits is None else "remote.rerun"

    def work(environment: Environment) -> Trial:
        with hidden_streams(edits) as streams:
            trial = run_trial(environment, choice, words, observer, **streams)
            last_words = "".join(lines_in(streams["stderr"])[-1:])[:300]
            return replace(trial, printed=lines_in(streams["stdout"]), last_words=last_words)

    (outcome,) = run_each([choice], work, parallel=False, announce=announce)
    return outcome.value or Trial(choice, error=outcome.error)
