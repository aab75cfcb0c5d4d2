"""Turns what the experiments saw into answers. Any doubt ends in `unknown`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from probe.environments.releases import full_version, release_table
from probe.environments.selection import Choice, Returned
from probe.questions.catalogue import AnswerText, Question
from probe.questions.crosscheck import disagreement
from probe.questions.observing import ExperimentRun, Fingerprints, Observation, Observations
from probe.questions.shipped_table import AnswerTable, release_before, version_order

Word = Literal["yes", "no", "n/a", "unknown"]

_CONTROLS = {"control_yes": True, "control_no": False}  # What each must return.


@dataclass(frozen=True)
class FingerprintComparison:
    """For a question on what changed: how this release's folds compare with the previous one's."""

    release: str
    before: Fingerprints
    """The fingerprints in `release`, of the splitters that both releases have."""
    changed: list[str]
    live: bool
    """Whether `before` was measured just now, rather than taken from the shipped table."""


@dataclass(frozen=True)
class Answer:
    """The answer to one question in one environment, with its evidence."""

    question: Question
    choice: Choice
    versions: dict[str, str] = field(default_factory=dict)
    """Empty if the environment was unusable."""
    word: Word = "unknown"
    reason: str = ""
    """Why it is `unknown` or `n/a`."""
    trial: ExperimentRun | None = None
    control: ExperimentRun | None = None
    comparison: FingerprintComparison | None = None
    contradiction: str = ""
    """What the shipped table says instead, if it disagrees."""
    on_record: str = ""
    """What the shipped table says, if this computer cannot build the release to measure it."""

    @property
    def release(self) -> str:
        return full_version(self.versions.get("sklearn", self.choice.release or ""))

    @property
    def lacks_control(self) -> bool:
        return self.word in ("yes", "no") and self.control is None

    @property
    def missing_control(self) -> str:
        """The function that would show that the experiment can come out the other way."""
        return "control_no()" if self.word == "yes" else "control_yes()"

    @property
    def explanation(self) -> AnswerText | None:
        return self.question.explanations.get(self.word)


def changes(before: Fingerprints, after: Fingerprints) -> list[str]:
    """The names whose fingerprint differs. One that `after` lacks has not changed."""
    return [name for name in before if after.get(name, before[name]) != before[name]]


def _doubt(question: Question, trials: dict[str, ExperimentRun]) -> str:
    """Why the experiment cannot be trusted. Empty if its controls and the recorder bear it out."""
    for function, trial in trials.items():
        is_control = function in _CONTROLS
        if is_control and trial.value is not _CONTROLS[function]:
            return f"the control ({trial.description}) did not come out the other way"
        if reason := disagreement(trial, question.recorder):
            return f"in the control, {reason}" if is_control else reason
    return ""


def _compared(
    answer: Answer, now: Fingerprints, table: AnswerTable, live: dict[str, Fingerprints]
) -> Answer:
    """Answers a question on what changed, by comparing `now` with the previous release."""
    known = {**table.fingerprints.get(answer.question.id, {}), **live}
    if answer.release == next(iter(release_table())):
        return replace(answer, word="n/a", reason="no earlier release has these splitters")
    previous = release_before(answer.release, {*release_table(), *known})
    before = {name: each for name, each in known.get(previous or "", {}).items() if name in now}
    if previous is None or not before:
        return replace(answer, reason="the previous release has no measurement to compare with")
    comparison = FingerprintComparison(previous, before, changes(before, now), previous in live)
    return replace(answer, word="no" if comparison.changed else "yes", comparison=comparison)


def _concluded(
    answer: Answer, seen: Observation, table: AnswerTable, live: dict[str, Fingerprints]
) -> Answer:
    if seen.lacks:
        return replace(answer, word="n/a", reason=seen.lacks)
    trial = seen.trials.get("experiment")
    answer = replace(
        answer, trial=trial, reason=seen.problem or _doubt(answer.question, seen.trials)
    )
    if trial is None or answer.reason:
        return answer
    if isinstance(trial.value, dict):
        answer = _compared(answer, trial.value, table, live)
    else:
        answer = replace(answer, word="yes" if trial.value else "no")
    control = {"yes": "control_no", "no": "control_yes"}.get(answer.word, "")
    return replace(answer, control=seen.trials.get(control))


def _contradiction(answer: Answer, table: AnswerTable) -> str:
    """What the shipped table says instead of this answer. Empty if they agree."""
    listed = table.answers.get(answer.question.id, {})
    release: str | None = answer.release
    # A release that the table lacks is held to the one before it. That makes no sense for a
    # question on what changed since then.
    if release not in listed and answer.comparison is None:
        release = release_before(answer.release, listed)
    if answer.word == "unknown" or release not in listed or listed[release] == answer.word:
        return ""
    if answer.question.package and "n/a" in (answer.word, listed[release]):
        return ""  # That depends on which version of the package is installed, if any.
    return f"the shipped table has {listed[release]} for {release}"


def _unmeasured(question: Question, outcome: Returned[Observations], table: AnswerTable) -> Answer:
    listed = table.answers.get(question.id, {}) if outcome.unbuildable else {}
    on_record = listed.get(outcome.choice.label, "")
    return Answer(question, outcome.choice, reason=outcome.error or "", on_record=on_record)


def measured_fingerprints(
    outcomes: Sequence[Returned[Observations]], question: Question
) -> dict[str, Fingerprints]:
    """The fingerprints that were measured just now, by release.

    An environment of the user's own is left out: it may be patched, so it cannot stand for a
    release.
    """
    found = {}
    for outcome in outcomes:
        if outcome.value and outcome.choice.release:
            trials = outcome.value.by_question[question.id].trials
            value = trials["experiment"].value if trials else None
            if isinstance(value, dict) and not _doubt(question, trials):
                found[outcome.choice.release] = value
    return found


def conclude(
    outcomes: Sequence[Returned[Observations]], questions: Sequence[Question], table: AnswerTable
) -> list[Answer]:
    """One answer for each environment and question, oldest release first."""
    live = {question: measured_fingerprints(outcomes, question) for question in questions}
    answers = []
    for outcome in outcomes:
        for question in questions:
            if outcome.value is None:
                answers.append(_unmeasured(question, outcome, table))
                continue
            answer = Answer(question, outcome.choice, outcome.value.versions)
            seen = outcome.value.by_question[question.id]
            answer = _concluded(answer, seen, table, live[question])
            answers.append(replace(answer, contradiction=_contradiction(answer, table)))
    return sorted(answers, key=lambda answer: version_order(answer.release))
