"""One run of a user's program in one of several environments."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from probe.analysis.evidence import Evidence
from probe.environments.interpreter import Environment
from probe.environments.recorded import record_program
from probe.environments.selection import Choice
from probe.environments.signals import STOP_SIGNALS, Interrupted

Folds = dict[str, list[str | None]]
"""For each place in the program that splits rows, the fingerprints of its runs."""


@dataclass(frozen=True, eq=False)
class Trial:
    choice: Choice
    status: int = 0
    evidence: Evidence | None = None
    error: str | None = None
    """Why the program could not be started."""

    @property
    def versions(self) -> dict[str, str]:
        if self.evidence:
            return self.evidence.environment
        return {"sklearn": self.choice.release} if self.choice.release else {}

    @property
    def problem(self) -> str | None:
        """Why its folds cannot be compared, if they cannot."""
        if self.error:
            return self.error
        if self.status:
            return f"the program failed with status {self.status}"
        if self.evidence is None:
            return "the program ended without handing over a recording"
        if not self.evidence.runs:
            return "nothing was recorded"
        return next((f"{r.title}: {r.problem}" for r in self.evidence.runs if r.problem), None)

    def folds(self, leaving_out: Collection[str] = ()) -> Folds:
        folds: Folds = {}
        for run in self.evidence.runs if self.evidence else ():
            if run.title not in leaving_out:
                folds.setdefault(run.title, []).append(run.fingerprint)
        return folds


def run_trial(
    environment: Environment, choice: Choice, words: Sequence[str], **streams: Any
) -> Trial:
    recorded = record_program(environment, words, **streams)
    if recorded.status - 128 in STOP_SIGNALS:
        raise Interrupted(recorded.status - 128)  # It means the whole command, not one release.
    return Trial(choice, recorded.status, Evidence(recorded.log) if recorded.log else None)
