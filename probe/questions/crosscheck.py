"""Checks an experiment against the recorder.

An experiment notes each fit's rows with a *spy*: a scorer that reads row numbers out of the data.
The spy shares no code with the recorder, so a bug in either shows as a disagreement.
"""

from collections.abc import Callable, Sequence

from probe.analysis.codes import Verdict
from probe.analysis.runs import Run
from probe.questions.observing import ExperimentRun

Reading = Callable[[Sequence[Run]], bool | None]


def _identical(runs: Sequence[Run]) -> bool | None:
    verdicts = {run.verdict for run in runs}
    if verdicts & {Verdict.UNKNOWN, Verdict.SINGLE}:
        return None
    return verdicts == {Verdict.IDENTICAL}


def _same_folds(runs: Sequence[Run]) -> bool | None:
    verdicts = {run.verdict for run in runs}
    if Verdict.UNKNOWN in verdicts or sum(run.candidates for run in runs) < 2:
        return None
    each_shares_folds = verdicts <= {Verdict.IDENTICAL, Verdict.SINGLE}
    return each_shares_folds and len({run.fingerprint for run in runs}) == 1


def _other_folds(runs: Sequence[Run]) -> bool | None:
    same = _same_folds(runs)
    return None if same is None else not same


# What "yes" means in a recording. None stands for too little evidence.
READINGS: dict[str, Reading] = {
    "identical": _identical,  # Inside each run.
    "same folds": _same_folds,  # Across all runs.
    "other folds": _other_folds,
}


def disagreement(trial: ExperimentRun, reading: str) -> str:
    """How the spy and the recorder disagree. Empty if they do not."""
    if trial.seen is None and not reading:
        return ""  # The question is not about rows, so it rests on its controls.
    runs = trial.evidence.runs
    recorded = [[fit.train.tolist(), fit.test.tolist()] for run in runs for fit in run.fits]
    if not recorded:
        return "the recorder saw no fits"
    if trial.seen is not None and sorted(trial.seen) != sorted(recorded):
        return (
            f"the spy and the recorder saw different rows, in {len(trial.seen)} "
            f"and {len(recorded)} fits"
        )
    if reading and READINGS[reading](runs) is not trial.value:
        verdicts = ", ".join(dict.fromkeys(run.verdict for run in runs))
        return f"the recorder ({verdicts}) does not bear out what the spy found"
    return ""
