"""Takes the steps that explain one change: trace, compare, rank and experiment."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from probe.across.controls import NUMPY, Comparison, ResultChange
from probe.across.result_parts import ENDING
from probe.across.trials import Trial, run_hidden
from probe.across.why.divergence import CallPair, failing_call, partings
from probe.across.why.experiments import Experiment, reordered, run_experiments
from probe.across.why.ranking import ranked_suspects
from probe.across.why.suspects import Suspect
from probe.across.why.traces import Trace, trace
from probe.environments.selection import Choice
from probe.errors import ProbeError


@dataclass(frozen=True)
class Explanation:
    """All that was found out about one change."""

    change: ResultChange
    parting: CallPair | None = None
    """The first call whose result differs."""
    suspects: Sequence[Suspect] = ()
    experiments: Sequence[Experiment] = ()
    scipy: tuple[str, str] = ("", "")  # Its version on each side, since no control holds it fixed.
    obstacle: str = ""
    """Why the program could not be traced, if so."""
    out_of_experiments: bool = False
    """Whether the limit on experiments left something untried."""


class Explainer:
    """Explains the changes of one program. `announce` gets a message before each run."""

    def __init__(
        self,
        words: Sequence[str],
        comparison: Comparison,
        announce: Callable[[str], None],
        *,
        most_experiments: int,
    ) -> None:
        self._words, self._comparison, self._announce = words, comparison, announce
        self._most_experiments = most_experiments
        self._key = secrets.token_hex(16)
        self._traces: dict[Trial, Trace] = {}

    def explain(self, change: ResultChange) -> Explanation:
        if change.cause is None:
            return Explanation(change, obstacle="the result is not known to repeat")
        try:
            traces = self._trace(change.before), self._trace(change.after)
        except ProbeError as error:
            return Explanation(change, obstacle=str(error))
        root, failed = CallPair(traces[0].program, traces[1].program), ENDING in change.parts
        # The program itself may have raised, over a result that was not what it expected.
        failing = failing_call(root) if failed else None
        found = [failing] if failing else partings(root)
        parting, scipy = next(iter(found), None), (traces[0].scipy, traces[1].scipy)
        if change.cause == NUMPY:  # A control has cleared scikit-learn's code.
            return Explanation(change, parting, scipy=scipy)
        failure = (change.after.failure or change.before.failure) if failed else None
        suspects = ranked_suspects(traces, root, found, self._key, failed=failed, failure=failure)
        experiments, cut_short = run_experiments(
            change, suspects, self._comparison, self._run_edited, self._most_experiments
        )
        ranked = reordered(suspects, experiments)
        return Explanation(
            change, parting, ranked, experiments, scipy, out_of_experiments=cut_short
        )

    def _trace(self, trial: Trial) -> Trace:
        if trial not in self._traces:
            self._announce(f"tracing it in {trial.label}")
            self._traces[trial] = trace(trial, self._words, self._key)
        return self._traces[trial]

    def _run_edited(self, choice: Choice, edits: Mapping[str, str]) -> Trial:
        self._announce(f"trying a suspect in {choice.label}")
        return run_hidden(choice, self._words, self._announce, edits)
