"""How often the verdict on a generated program is right, unknown or wrong."""

import sys
import warnings
from collections import Counter
from pathlib import Path

import optuna
from hypothesis import HealthCheck, given, seed, settings
from timing import print_row, print_table_head

import probe

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
import programs


def main(examples=2000, first_seed=1):
    """With another seed than the tests use, so that these are programs nothing was tuned to."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    outcomes = Counter()

    @seed(first_seed)
    @settings(
        max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(programs.programs(searches=list(programs.SEARCHES)))
    def count(program):
        with probe.record() as recording:
            truth = programs.run(program.text())
        verdicts = [run.verdict for run in recording.runs if run.verdict != "single"]
        outcome = (
            "right" if verdicts == [truth] else "unknown" if verdicts == ["unknown"] else "wrong"
        )
        outcomes[outcome] += 1
        if outcome != "right":
            print(outcome, verdicts, program, file=sys.stderr)

    count()
    print_table_head("programs", "right", "unknown", "wrong")
    shares = (f"{outcomes[name] / outcomes.total():.1%}" for name in ("right", "unknown", "wrong"))
    print_row(f"{outcomes.total():,}", *shares)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
