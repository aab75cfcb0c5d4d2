"""Runs experiments in one environment, all in one process, and collects what they saw."""

import json
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from probe.analysis.evidence import Evidence
from probe.environments.interpreter import Environment
from probe.environments.selection import choose
from probe.errors import ProbeError
from probe.questions.catalogue import Question
from probe.questions.experiments import _runner
from probe.storage.reading import read_log

Fingerprints = dict[str, str]


@dataclass(frozen=True)
class ExperimentRun:
    """One run of an experiment or of a control."""

    value: bool | Fingerprints
    """The answer, or else fingerprints that are to be compared with the previous release's."""
    printed: str
    description: str
    seen: list[list[list[int]]] | None
    """The training and test rows of each fit, as the experiment's spy noted them."""
    evidence: Evidence


@dataclass(frozen=True)
class Observation:
    """What one question's experiment and controls gave, by the name of their function."""

    trials: dict[str, ExperimentRun] = field(default_factory=dict)
    lacks: str = ""  # The missing feature that makes the answer `n/a`.
    problem: str = ""  # The crash that makes the answer `unknown`.


@dataclass(frozen=True)
class Observations:
    environment: Environment
    versions: dict[str, str]
    by_question: dict[str, Observation]


def _read(stem: Path, failure: str) -> Observation:
    file = stem.with_suffix(".json")
    if not file.exists():
        return Observation(problem=f"the process ended before this experiment did: {failure}")
    result = json.loads(file.read_bytes())
    trials = {
        function: ExperimentRun(
            **fields, evidence=Evidence(read_log(stem.with_suffix(f".{function}")))
        )
        for function, fields in result.pop("trials", {}).items()
    }
    return Observation(trials, **result)


def observe(environment: Environment, questions: Sequence[Question]) -> Observations:
    """Raises `ProbeError` if the environment cannot even import scikit-learn."""
    found = _observe_there(environment, questions)
    for question in questions:
        if question.package and found.by_question[question.id].lacks:
            found.by_question[question.id] = _with_package(question, found)
    return found


def _with_package(question: Question, without: Observations) -> Observation:
    """Tries again with the package that the question needs.

    Only an environment that `--sklearn` built gets a second one. The user's own are never changed.
    """
    release, lacks = without.environment.label, without.by_question[question.id].lacks
    if not without.environment.built:
        return Observation(lacks=f"{lacks}: install {question.package}, or use --sklearn")
    try:
        (choice,) = choose([], release, [question.package])
        found = _observe_there(choice.prepare(), [question])
    except ProbeError as error:
        return Observation(problem=f"with {question.package}: {error}")
    if found.versions["sklearn"] != without.versions["sklearn"]:
        return Observation(lacks=f"{question.package} needs another release")
    return found.by_question[question.id]


def _observe_there(environment: Environment, questions: Sequence[Question]) -> Observations:
    """Runs the experiments in this process where that is safe, which saves starting another."""
    with tempfile.TemporaryDirectory(prefix="split-probe-") as folder:
        words = [folder, json.dumps([[str(q.path), q.needs] for q in questions])]
        versions, failure = Path(folder, f"{_runner.VERSIONS}.json"), "it gave no reason"
        # The runner redirects standard output, which threads would share.
        alone = threading.current_thread() is threading.main_thread()
        # A user's code could change this process, or end it.
        if environment.is_own and alone and not any(question.is_users for question in questions):
            _runner.main(words)
        else:
            try:
                environment.call("questions.experiments._runner", *words)
            except ProbeError as error:
                if not versions.exists():
                    raise
                failure = str(error)
        if not versions.exists():
            raise ProbeError(f"{environment.python} did not run the experiments: is it a Python?")
        found = {q.id: _read(Path(folder, str(n)), failure) for n, q in enumerate(questions)}
        return Observations(environment, json.loads(versions.read_bytes()), found)
