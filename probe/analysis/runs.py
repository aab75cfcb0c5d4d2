"""Runs and fits, as users see them."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from probe.analysis.matching import Match
from probe.analysis.splits import Split, digest_of, ordered_key
from probe.analysis.verdicts import Candidate, Judgement, judge
from probe.capture.log import Array, Call, Params, Splitter, Table


@dataclass(slots=True, eq=False, repr=False)
class Fit:
    """One model trained on `train` and scored on `test`. All numbers count from 0."""

    run: "Run"
    candidate: int
    fold: int
    round: int
    split: Split  # In the rows of the run's own data.
    score: float | None
    failed: bool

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
        sizes = f"{len(self.split.train)} train, {len(self.split.test)} test"
        return f"<Fit candidate {self.candidate}, fold {self.fold}, round {self.round}: {sizes}>"


@dataclass(eq=False, repr=False)
class Run:
    """One search, cross-validation or `train_test_split`."""

    name: str
    location: str | None
    table: Table
    calls: list[Call]
    refit: bool | None = None
    fits: list[Fit] = field(default_factory=list)
    params: list[Params] = field(default_factory=list)
    # Counts every point on a regularisation path, although one fit scores them all.
    candidates: int = 0
    expected_fits: int = 0
    problem: str | None = None
    parent: "Run | None" = None
    match: Match | None = None  # Where its rows are in the parent's data, if that is known.
    # The object whose `fit` made it, and the test that was running.
    context: tuple[str | None, int] = (None, 0)
    call_of: dict[int, Call] = field(default_factory=dict)
    _outermost: dict[Split, Split] = field(default_factory=dict)

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    @property
    def kind(self) -> str:
        return self.calls[0].kind if self.calls else "search"

    @property
    def splitter(self) -> Splitter:
        return self.calls[0].splitter if self.calls else Splitter(text="not seen")

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @cached_property
    def by_candidate(self) -> list[Candidate]:
        """Of a learning curve, only the largest training size."""
        fits: dict[int, dict[int, Fit]] = defaultdict(dict)
        for fit in self.fits:
            fits[fit.candidate][fit.fold] = fit
        return [
            Candidate(
                number,
                max(fit.round for fit in folds.values()),
                [folds[fold].split for fold in sorted(folds)],
                self.call_of[number],
            )
            for number, folds in sorted(fits.items())
        ]

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self.by_candidate, self.candidates, self.problem, self.outermost)

    @cached_property
    def distinct_fits(self) -> list[Fit]:
        """The first fit to get each split."""
        first: dict[bytes, Fit] = {}
        for fit in self.fits:
            first.setdefault(fit.split.key, fit)
        return list(first.values())

    @cached_property
    def fold_sets(self) -> list[list[Split]]:
        """Each distinct sequence of folds, in rows of the outermost data, in order of first use."""
        sequences: dict[tuple[int, int], list[Split]] = defaultdict(list)
        for fit in self.fits:
            sequences[fit.candidate, fit.round].append(fit.split)
        distinct = {ordered_key(folds): folds for folds in sequences.values()}
        return [[self.outermost(split) for split in folds] for folds in distinct.values()]

    @cached_property
    def fingerprint(self) -> str | None:
        """The same for the same folds, however many candidates shared them. None with no fits."""
        sets = [digest_of(ordered_key(folds)) for folds in self.fold_sets]
        return digest_of(sets).hex()[:16] if sets else None

    def outermost(self, split: Split) -> Split:
        if self.parent is None or self.match is None:
            return split
        if split not in self._outermost:
            self._outermost[split] = self.parent.outermost(split.through(self.match.mapping))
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
