"""Runs and fits, as users see them."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from probe.analysis.codes import Problem, Reason, Verdict
from probe.analysis.evaluations import Attempt, Evaluation
from probe.analysis.rows import Selection
from probe.analysis.splits import Split, digest_of, ordered_key
from probe.analysis.verdicts import Candidate, Doubt, Judgement, judge
from probe.capture.log import (
    Activity,
    Array,
    Call,
    CallKind,
    Params,
    Scoring,
    Splitter,
    Step,
    Table,
)

_CLOSED_FORM = "with cv=None it works out leave-one-out by a formula, for all its alphas at once"


@dataclass(slots=True, eq=False, repr=False)
class Fit:
    """One model trained on `train` and scored on `test`. All numbers count from 0."""

    run: "Run"
    candidate: int
    fold: int
    round: int
    split: Split  # In the rows of the run's own data.
    evaluation: Evaluation
    attempt: Attempt

    @property
    def score(self) -> float | None:
        return self.evaluation.score

    @property
    def failed(self) -> bool:
        failure = self.evaluation.failure
        return failure is not None and failure != "nan" and not failure.endswith("in scoring")

    @property
    def params(self) -> Params:
        return self.run.params[self.candidate]

    @property
    def train(self) -> Array:
        return self.run.outermost(self.split).train

    @property
    def test(self) -> Array:
        return self.run.outermost(self.split).test

    def __repr__(self) -> str:
        sizes = "{} train, {} test".format(*map(len, self.split.sides))
        return f"<Fit candidate {self.candidate}, fold {self.fold}, round {self.round}: {sizes}>"


@dataclass(eq=False, repr=False)
class Run:
    """The evaluations of one or more candidates: a search, a loop, or a `train_test_split`."""

    name: str
    location: str | None
    table: Table  # The data in whose rows its splits are counted.
    owner: Activity
    attempts: list[Attempt]
    doubt: Doubt
    fits: list[Fit] = field(default_factory=list)
    params: list[Params] = field(default_factory=list)
    by_candidate: list[Candidate] = field(default_factory=list)
    # Counts every point on a regularisation path, although one fit scores them all.
    candidates: int = 0
    expected_fits: int = 0
    problem: Problem | None = None
    refit: Table | None = None  # The data on which it trained a model after its last candidate.
    parent: "Run | None" = None
    is_traced: bool = False  # All its rows were found in the parent's data.
    in_parent: Selection | None = None  # Where they were found. None means row for row.
    _outermost: dict[Split, Split] = field(default_factory=dict)

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    @property
    def is_search(self) -> bool:
        """Whether one call made it, as opposed to a loop or separate lines of the program."""
        return isinstance(self.owner, Step)

    @property
    def kind(self) -> CallKind | Literal["by hand", "training rows"]:
        """How its first candidate was evaluated. "training rows" means on those it learned from."""
        if isinstance(self.owner, Call) and self.owner.kind == "holdout":
            return "holdout"
        if not self.attempts:
            return "search"
        first = self.attempts[0]
        if isinstance(first.activity, Call):
            return first.activity.kind
        return "training rows" if first.on_training_rows else "by hand"

    @property
    def is_scored(self) -> bool:
        """Not so for a split that no model used, or for predictions that nothing scored."""
        activities = (attempt.activity for attempt in self.attempts)
        return any(
            isinstance(each, Scoring) or (each.scored and each.kind not in ("holdout", "splitting"))
            for each in activities
        )

    @property
    def splitter(self) -> Splitter:
        return self.attempts[0].splitter if self.attempts else Splitter(text="not seen")

    @property
    def model_names(self) -> list[str]:
        return list(filter(None, dict.fromkeys(each.model.model_name for each in self.attempts)))

    @property
    def metric(self) -> str | None:
        """The one that its candidates are ranked by."""
        if not self.attempts:
            return None
        first = self.attempts[0].activity
        is_ranked_apart = bool(self.fits) and self.fits[0].evaluation.ranking_score is not None
        return getattr(first, "ranking_metric", None) if is_ranked_apart else first.metric

    @property
    def pooled_score(self) -> float | None:
        """One score of all its folds' predictions together, if that is how it was scored."""
        first = self.attempts[0].activity if self.attempts else None
        if isinstance(first, Scoring):
            return first.score if first.pooled else None
        return first.pooled_score if first else None

    @property
    def same_resampled_rows(self) -> bool | None:
        """Whether the model's samplers gave every candidate the same rows. None: it has none."""
        by_split = defaultdict(set)
        for fit in self.fits:
            if fit.evaluation.resampled:
                by_split[fit.split].add(fit.evaluation.resampled)
        return all(len(tags) == 1 for tags in by_split.values()) if by_split else None

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def reason(self) -> Reason | None:
        """Why its verdict is `unknown`. None for any other verdict."""
        return self.judgement.reason

    @cached_property
    def judgement(self) -> Judgement:
        if isinstance(self.owner, Step) and self.owner.closed_form and not self.problem:
            return Judgement(Verdict.SINGLE, _CLOSED_FORM)
        return judge(self.by_candidate, self.candidates, self.problem, self.outermost, self.doubt)

    @cached_property
    def distinct_fits(self) -> list[Fit]:
        """The first fit to get each split."""
        first: dict[Split, Fit] = {}
        for fit in self.fits:
            first.setdefault(fit.split, fit)
        return list(first.values())

    @cached_property
    def fold_sets(self) -> list[list[Split]]:
        """Each distinct sequence of folds, in rows of the outermost data, in order of first use."""
        sequences: dict[tuple[int, int], list[Split]] = defaultdict(list)
        for fit in self.fits:
            sequences[fit.candidate, fit.round].append(fit.split)
        if self.judgement.stopped_early:
            distinct = [max(sequences.values(), key=len)]
        else:
            unlike = {tuple(folds): folds for folds in sequences.values()}.values()
            distinct = list({ordered_key(folds): folds for folds in unlike}.values())
        return [[self.outermost(split) for split in folds] for folds in distinct]

    @cached_property
    def fingerprint(self) -> str | None:
        """The same for the same folds, however many candidates shared them. None with no fits."""
        sets = [digest_of(ordered_key(folds)) for folds in self.fold_sets]
        return digest_of(sets).hex()[:16] if sets else None

    def outermost(self, split: Split) -> Split:
        """The same split, counted in the data of the outermost run that its rows trace back to."""
        if self.parent is None or not self.is_traced:
            return split
        if split not in self._outermost:
            self._outermost[split] = self.parent.outermost(split.through(self.in_parent))
        return self._outermost[split]

    def as_cv(self, candidate: int = 0) -> list[tuple[Array, Array]]:
        """One candidate's folds, ready for `cv=`."""
        for known in self.by_candidate:
            if known.number == candidate:
                return [(split.train, split.test) for split in map(self.outermost, known.folds)]
        raise IndexError(f"{self.name} has no recorded fits for candidate {candidate}")

    @property
    def title(self) -> str:
        return f"{self.name} at {self.location}" if self.location else self.name

    def __repr__(self) -> str:
        return f"<Run {self.title}: {self.verdict}, {len(self.fits)} fits>"
