"""On whole programs, the verdict is right or `unknown`, and names have no part in it."""

import programs
import pytest
from hypothesis import given, settings

import probe

# pandas remarks on some of the casts that the programs make.
pytestmark = pytest.mark.filterwarnings("ignore")


def observed(text):
    """The true verdict, the verdicts of the runs that compare, and the recording."""
    with probe.record() as recording:
        truth = programs.run(text)
    return truth, [run.verdict for run in recording.runs if run.verdict != "single"], recording


def check(program):
    truth, verdicts, recording = observed(program.text())
    assert verdicts in ([truth], ["unknown"]), program.text()
    assert not recording.log.gaps, program.text()
    graver = {finding.code for finding in recording.findings if finding.level == "error"}
    assert graver <= {"splits-differ"}, program.text()


@settings(max_examples=60)
@given(programs.programs())
def test_the_verdict_is_never_wrong(program):
    check(program)


@pytest.mark.slow
@settings(max_examples=600)
@given(programs.programs(searches=list(programs.SEARCHES)))
def test_the_verdict_is_never_wrong_on_many_more(program):
    check(program)


@settings(max_examples=10)
@given(programs.programs(searches=("object", "estimator")))
def test_renaming_changes_nothing(program):
    def outcome(names):
        recording = observed(program.text(names))[2]
        runs = [(run.verdict, run.fingerprint, run.candidates) for run in recording.runs]
        return runs, [finding.code for finding in recording.findings]

    first, *others = map(outcome, programs.NAMES)
    assert others == [first, first]
