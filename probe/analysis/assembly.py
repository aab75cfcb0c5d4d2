"""Builds the tree of runs from a log's searches and calls."""

from collections import defaultdict
from collections.abc import Iterator

from probe.analysis.grouping import call_problem, is_own_loop, search_problem, searches_with_calls
from probe.analysis.matching import Match, locate, prove_match
from probe.analysis.runs import Fit, Run
from probe.analysis.splits import Split, normalised
from probe.capture.log import Activity, Call, FitEntry, FitPosition, Log, Params, Search, Table

NO_FITS = "none of its fits went through scikit-learn's fit functions, so their rows were not seen"


def _match_call(call: Call, reference: Table, owner: str) -> Match | None:
    table = call.table or reference
    found = Match(None) if table is reference else prove_match(table, reference)
    # Without readable features or targets, only code that is known to keep its rows is trusted.
    keeps_rows = owner == "SequentialFeatureSelector" or (is_own_loop(call) and not table.digest)
    return found or (Match(None) if keeps_rows and table.rows == reference.rows else None)


def _common_table(owner: Activity, calls: list[Call]) -> tuple[Table, list[Match] | None]:
    """The data in whose rows all calls can be counted, and how. None if there is no such data."""
    references = [table for table in (owner.table, calls[0].table if calls else None) if table]
    for reference in references:
        matches = [_match_call(call, reference, owner.name) for call in calls]
        if all(matches):
            return reference, [match for match in matches if match]
    tables = [call.table for call in calls if call.table]
    return max(tables, key=lambda table: table.rows, default=Table()), None


def _varying_settings(calls: list[Call]) -> list[Params]:
    """Where each call is a candidate, its parameters are the settings that the calls differ in."""
    settings = [
        {"model": call.model_name, **call.model, "columns": call.table and call.table.columns}
        for call in calls
    ]
    names = dict.fromkeys(name for each in settings for name in each)
    varying = [name for name in names if len({each.get(name) for each in settings}) > 1]
    return [{name: each[name] for name in varying if name in each} for each in settings]  # type: ignore[misc]


class _Assembler:
    def __init__(self) -> None:
        self.splits: dict[tuple[int, int, int, int], Split | None] = {}
        self.fit_at: dict[FitPosition, Fit] = {}
        self.run_of: dict[str, Run] = {}
        self.owners: dict[Run, Activity] = {}
        self._matches: list[Match] = []  # Keeps alive the mappings whose ids are keys above.

    def _split(self, entry: FitEntry, rows: int, match: Match) -> Split | None:
        key = (id(entry.train), id(entry.test), rows, id(match.mapping))
        if key not in self.splits:
            split = normalised(entry.train, entry.test, rows)
            self.splits[key] = split and split.through(match.mapping)
        return self.splits[key]

    def _add_fits(
        self, run: Run, call: Call, match: Match, offset: int, first_fold: int, turn: int | None
    ) -> None:
        for position, entry in enumerate(call.fits):
            if entry is None or call.table is None:
                continue
            split = self._split(entry, call.table.rows, match)
            if split is None:
                run.problem = run.problem or "its splitter gave an index that is out of range"
                continue
            place = offset + entry.candidate, first_fold + entry.fold
            fit = Fit(
                run, *place, entry.step if turn is None else turn, split, entry.score, entry.failed
            )
            run.fits.append(fit)
            self.fit_at[call.id, position] = fit

    def _add_calls(self, run: Run, matches: list[Match]) -> None:
        trials: dict[int, tuple[int, int]] = {}  # Each one's candidate, and its folds so far.
        for number, (call, extra) in enumerate(
            zip(run.calls, _varying_settings(run.calls), strict=True)
        ):
            offset, first_fold = len(run.params), 0
            if call.trial is not None and call.kind == "validation":
                offset, first_fold = trials.get(call.trial, (offset, 0))
                trials[call.trial] = (offset, first_fold + len(call.fits))
            if offset == len(run.params):
                lengths = {fit.candidate: fit.path_length for fit in call.fits if fit}
                for candidate in range(len(call.params)):
                    run.params.append({**extra, **call.params.get(str(candidate), {})})
                    run.call_of[offset + candidate] = call
                    run.candidates += max(1, lengths.get(candidate, 1))
            turn = number if is_own_loop(call) else None
            self._add_fits(run, call, matches[number], offset, first_fold, turn)
            run.expected_fits += call.expected or len(call.fits)
            run.problem = run.problem or call_problem(call)
        run.fits.sort(key=lambda fit: (fit.candidate, fit.round, fit.fold))

    def add_run(self, owner: Activity, calls: list[Call]) -> None:
        table, matches = _common_table(owner, calls)
        run = Run(owner.name, owner.location, table, calls, problem=owner.problem)
        run.context = (owner.search, owner.test)
        self._matches += matches or []
        self._add_calls(run, matches or [Match(None)] * len(calls))
        if not run.fits:
            run.problem = run.problem or NO_FITS
        elif matches is None:
            run.problem = run.problem or (
                "its candidates were given different data, which could not be matched row by row"
            )
        if isinstance(owner, Search):
            run.refit = owner.refit
            run.problem = run.problem or search_problem(owner, calls, run.candidates)
        self.owners[run] = owner
        self.run_of.update({activity.id: run for activity in (owner, *calls)})

    def link(self, run: Run) -> tuple[int, float]:
        """Set the run's parent, and return its place among its siblings."""
        owner = self.owners[run]
        parent, fit = self.run_of.get(owner.search or ""), None
        if parent is None and owner.within:
            parent, fit = self.run_of.get(owner.within[0]), self.fit_at.get(owner.within)
        ancestor = parent
        while ancestor is not None and ancestor is not run:
            ancestor = ancestor.parent
        if parent is not None and ancestor is None:  # Only a damaged file has a cycle.
            run.parent = parent
            run.location = run.location or parent.location  # A worker's stack has no user code.
            parts = (fit.split.train, fit.split.test) if fit else (None,)
            run.match = locate(run.table, parent.table, parts)
        if parent is None or fit is None:
            return (1 << 62, owner.started)
        # By the parent's fit rather than the clock, so that workers don't change the order.
        return ((fit.candidate << 40) + (fit.round << 24) + fit.fold, owner.started)


def assemble(log: Log) -> list[Run]:
    """Runs in order of starting, each before its children."""
    assembler = _Assembler()
    for search, calls in searches_with_calls(log):
        assembler.add_run(search, calls)
    for call in list(log.calls):
        if call.id not in assembler.run_of:
            assembler.add_run(call, [call])
    places = {run: assembler.link(run) for run in assembler.owners}
    children: dict[Run | None, list[Run]] = defaultdict(list)
    for run in sorted(places, key=places.__getitem__):
        children[run.parent].append(run)

    def descend(parent: Run | None) -> Iterator[Run]:
        for run in children[parent]:
            yield run
            yield from descend(run)

    return list(descend(None))
