"""Builds the tree of runs from the contests in a log."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from probe.analysis.accounting import NO_FITS, call_problem, recorded_problem
from probe.analysis.codes import Verdict
from probe.analysis.contest import Contest, is_own_loop
from probe.analysis.contest_walk import Contests
from probe.analysis.counting import Counting
from probe.analysis.evaluations import Attempt
from probe.analysis.rows import Part, RowIndex
from probe.analysis.runs import Fit, Run
from probe.analysis.splits import Split
from probe.analysis.verdicts import Candidate
from probe.capture.log import Activity, Call, FitPosition, Params, Step


def _varying_settings(candidates: list[list[Attempt]]) -> list[Params]:
    """A candidate's parameters: those that a search set, and the settings in which it differs."""
    models = {id(a.model): a for candidate in candidates for a in candidate[:1] + candidate[-1:]}
    classes = Counter(attempt.model.model_name for attempt in models.values())
    values = defaultdict(set)
    for attempt in models.values():
        for name, value in (attempt.model.model or {}).items():
            values[attempt.model.model_name, name].add(value)
    widths = {candidate[0].table.columns for candidate in candidates}
    samplers = {tuple(step.name for step in candidate[0].samplers) for candidate in candidates}
    params = []
    for candidate in candidates:
        own: Params = {}
        # A trial may score several models, such as a baseline beside its own.
        for attempt in {a.model.model_name: a for a in reversed(candidate)}.values():
            model, name = attempt.model.model or {}, attempt.model.model_name
            own |= {k: v for k, v in model.items() if len(values.get((name, k), ())) > 1}
        first = candidate[0]
        named: Params = {"model": first.model.model_name} if len(classes) > 1 else {}
        columns: Params = {"columns": first.table.columns} if len(widths) > 1 else {}
        if len(samplers) > 1:
            named["sampler"] = ", ".join(step.name for step in first.samplers) or None
        params.append(
            {**named, **own, **columns, **first.point} if len(candidates) > 1 else first.point
        )
    return params


def _in_fold_order(
    attempts: list[Attempt], run: Run, counting: Counting, ranks: dict[Split, tuple[int, int]]
) -> list[Attempt]:
    """Threads, workers and a library's scheduler work in any order, not in that of the folds."""

    def is_scheduled(scoring: Activity) -> bool:
        # A score at the search's own place was asked for by a library, not by a user's loop.
        by_library = run.is_search and scoring.place == run.owner.place
        return scoring.trial is None and (scoring.concurrent or by_library)

    if not any(attempt.is_by_hand and is_scheduled(attempt.activity) for attempt in attempts):
        return attempts
    if any(getattr(attempt.activity, "function", "") for attempt in attempts):
        return attempts

    def place(attempt: Attempt) -> tuple[int, int]:
        split = counting.split(attempt.evaluations[0]) if attempt.evaluations else None
        return ranks.setdefault(split, (attempt.fold, len(ranks))) if split else (0, 0)

    return sorted(attempts, key=place)


class _Assembler:
    def __init__(self, index: RowIndex) -> None:
        self.index = index
        self.fit_at: dict[FitPosition, Fit] = {}

    def _add_candidate(
        self, run: Run, number: int, attempts: list[Attempt], counting: Counting, turn: int
    ) -> None:
        """Adds a candidate's fits to the run, each with the number of its fold and of its round.

        A split that the candidate has had before is the same fold in a later round, as when a
        model is trained for one more epoch. `turn` is the round in which the candidate entered.
        """
        folds: list[Split] = []
        first_fit = len(run.fits)
        earlier: dict[Split, int] = {}
        rounds: Counter[object] = Counter()
        pauses = set()
        for attempt in attempts:
            start = len(folds)
            is_permuted = bool(getattr(attempt.activity, "function", ""))
            sizes: Counter[int] = Counter()
            for evaluation in attempt.evaluations:
                split, step = counting.split(evaluation), evaluation.size_step
                if is_permuted:
                    fold, step = attempt.fold, rounds[attempt.fold]
                    rounds[fold] += 1
                    folds += [split] if step == 0 else []
                elif run.kind == "curve":
                    fold = sizes[step]
                    sizes[step] += 1
                    folds[fold : fold + 1] = [split]  # The largest training size stays.
                elif split in earlier:
                    fold = earlier[split]
                    rounds[fold] += 1
                    step = rounds[fold]
                else:
                    fold, step = len(folds), turn
                    folds.append(split)
                fit = Fit(run, number, fold, step, split, evaluation, attempt)
                run.fits.append(fit)
                if evaluation.position:
                    self.fit_at.setdefault(evaluation.position, fit)
            if (
                not (isinstance(run.owner, Step) and run.owner.settled)
                and attempt is not attempts[-1]
            ):
                earlier.update({split: at for at, split in enumerate(folds[start:], start)})
                pauses.add(len(folds))
        if folds:
            owners = {fit.fold: fit.attempt for fit in reversed(run.fits[first_fit:])}
            of_folds = [owners.get(fold, attempts[0]) for fold in range(len(folds))]
            run.by_candidate.append(Candidate(number, turn, folds, of_folds, frozenset(pauses)))

    def run_of(self, contest: Contest) -> Run:
        owner, attempts = contest.owner, contest.attempts
        counting = Counting(self.index, owner, attempts)
        run = Run(
            contest.name or owner.name,
            owner.location,
            counting.table,
            owner,
            attempts,
            counting.doubt,
        )
        run.params = _varying_settings(contest.candidates)
        run.refit = contest.refit.table if contest.refit else None
        if isinstance(owner, Step) and owner.refit:
            run.refit = run.table
        seen: Counter[Call] = Counter()
        for attempt in attempts:
            if isinstance(attempt.activity, Call):
                seen[attempt.activity] += len(attempt.evaluations)
            else:
                run.expected_fits += 1
        turns = {call: turn for turn, call in enumerate(seen) if is_own_loop(call)}
        ranks: dict[Split, tuple[int, int]] = {}
        for number, candidate in enumerate(contest.candidates):
            turn = turns.get(candidate[0].activity, 0)  # type: ignore[arg-type]
            self._add_candidate(
                run, number, _in_fold_order(candidate, run, counting, ranks), counting, turn
            )
        run.candidates = contest.count_candidates()
        run.fits.sort(key=lambda fit: (fit.candidate, fit.round, fit.fold))
        run.expected_fits += sum(call.expected or len(call.fits) for call in seen)
        problems = [contest.problem, recorded_problem(owner)]
        problems += [call_problem(call, fits) for call, fits in seen.items()]
        problems += [attempt.problem for attempt in attempts]
        run.problem = next(filter(None, problems), None)
        if not run.fits and not getattr(owner, "closed_form", False):
            run.problem = run.problem or NO_FITS
        return run


def _link(run: Run, parent: Run | None, index: RowIndex) -> None:
    """Makes `run` an inner run of `parent`, and finds its rows in the parent's data."""
    ancestor = parent
    while ancestor is not None and ancestor is not run:
        ancestor = ancestor.parent
    if parent is None or ancestor is not None:  # Only a damaged file has a circle.
        return
    run.parent = parent
    run.location = run.location or parent.location
    run.is_traced = index.holds(parent.table, Part(run.table))
    run.in_parent = index.find(Part(run.table), parent.table) if run.is_traced else None


def assemble(contests: Contests, index: RowIndex) -> list[Run]:
    """Runs in order of starting, each before its children."""
    assembler = _Assembler(index)
    # A search of searches shares its fits with those inside it. The inner ones own them.
    ordered = sorted(contests.found, key=lambda contest: bool(contest.inner))
    runs = {contest: assembler.run_of(contest) for contest in ordered}
    for contest in [each for each in runs if each.inner and not each.is_search]:
        if runs[contest].verdict == Verdict.IDENTICAL:  # A loop of searches adds nothing to them.
            del runs[contest]
    of_step = {run.owner.id: run for run in reversed(runs.values()) if run.is_search}
    outer_search = {each: run for contest, run in runs.items() for each in contest.inner}
    places: dict[Run, tuple[int, float]] = {}
    for contest, run in runs.items():
        step, seen = contests.steps.get(contest.owner.parent or ""), set()
        while step is not None and step.id not in seen:
            seen.add(step.id)
            if contests.merged.get(step.id, step.id) in of_step:
                break
            step = contests.steps.get(step.parent or "")
        parent = outer_search.get(contest) or (
            step and of_step.get(contests.merged.get(step.id, step.id))
        )
        fit = (
            assembler.fit_at.get(contest.owner.within)
            if contest.owner.within and not parent
            else None
        )
        _link(run, parent or (fit.run if fit else None), index)
        # By the parent's fit rather than the clock, so that workers don't change the order.
        order = (fit.candidate << 40) + (fit.round << 24) + fit.fold if fit else 1 << 62
        started = (
            run.attempts[0].model.started
            if run.kind == "by hand" and not run.is_search
            else run.owner.started
        )
        places[run] = (order, started)
    children: dict[Run | None, list[Run]] = defaultdict(list)
    for run in sorted(places, key=places.__getitem__):
        children[run.parent].append(run)

    def descend(parent: Run | None) -> Iterator[Run]:
        for run in children[parent]:
            yield run
            yield from descend(run)

    return list(descend(None))
