"""Orders the suspects by how near they are to the first calls whose results differ.

Between two releases, dozens of the functions that a program runs have changed, so a change alone
says little. Each function gets a *nearness*: 1 for the call in which the difference seems to start,
and less for each step away from it. A suspect's weight is its function's nearness times a factor
for its kind.

None of the numbers here is a probability, and only their order matters. They were chosen on seven
real changes. benchmarks/why.py checks them on those and on nine more, so run it after changing one.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from probe.across.trials import Failure
from probe.across.why import changed_code
from probe.across.why.changed_constants import changed_constants
from probe.across.why.divergence import CallPair
from probe.across.why.suspects import Suspect, SuspectKind
from probe.across.why.traces import ComparedCall, Trace, TracedFunction
from probe.source.definitions import Definition

Nearness = dict[Definition, float]

# The first difference may be a harmless one, so the next few count too, for less and less.
_SHARES_OF_PARTINGS = (1.0, 0.6, 0.4, 0.3)
_ONE_CALL_AWAY = 0.75  # A helper is a little less suspect than the function that calls it.
_CLEARED = 0.2  # For a call that gave the same result on both sides, or that gave nothing at all.
_FAR = 0.02  # For what merely ran.
_NEAR_ENOUGH = 0.25  # Constants and compiled code are looked for only around functions this near.
# A function that one release lacks ran because its caller changed, and that caller comes first.
_SHARES = {
    SuspectKind.CODE: 1.0,
    SuspectKind.CONSTANT: 0.7,
    SuspectKind.COMPILED: 0.6,
    SuspectKind.ONE_SIDED: 0.4,
}
_PLACEHOLDERS = ("'deprecated'", "'warn'")


def _nearness(partings: Sequence[CallPair], *, failed: bool) -> Nearness:
    nearness: Nearness = defaultdict(lambda: _FAR)
    for share, parting in zip(_SHARES_OF_PARTINGS, partings, strict=False):
        for call, near in _calls_around(parting, failed=failed):
            if call.function:
                definition = call.function.definition
                nearness[definition] = max(nearness[definition], share * near)
    return nearness


def _origin(parting: CallPair) -> CallPair:
    """The innermost call on the way to `parting` that got the same numbers in both releases."""
    return next((pair for pair in parting.path[::-1] if not pair.other_inputs), parting.path[0])


def _calls_around(parting: CallPair, *, failed: bool) -> Iterator[tuple[ComparedCall, float]]:
    """The calls on the way to `parting` and those that they made, each with its nearness.

    The cause most likely lies in the origin, which got equal numbers and passed on different ones.
    Calls further in only received the difference. Calls further out may have chosen other settings.
    """
    path = parting.path
    origin = path.index(_origin(parting))
    cleared = {c for p in path[0].descendants() if p.gives_the_same for c in (p.old, p.new)}
    for depth, pair in enumerate(path):
        # Callers of the origin count for less the further out they are.
        near = 1.0 if depth == origin else 0.5 if depth > origin else 0.6 * 0.8 ** (origin - depth)
        if depth < origin and path[depth + 1].other_constants - pair.other_constants:
            near = 0.9  # It passes on a constant that differs, and did not merely receive it.
        for call, last in ((pair.old, parting.old), (pair.new, parting.new)):
            yield call, near
            yield from _callees(call, near, last.end, cleared, failed=failed)


def _callees(
    call: ComparedCall, near: float, until: int, cleared: set[ComparedCall], *, failed: bool
) -> Iterator[tuple[ComparedCall, float]]:
    for callee in call.callees:
        if callee.start >= until:  # A cause comes before its effect.
            return
        share = _ONE_CALL_AWAY
        if failed and callee.raised:
            share = 1.05  # The nearer to the `raise`, the likelier.
        elif callee in cleared or not (callee.outputs or callee.name.endswith("__init__")):
            share = _CLEARED
        if near * share > _FAR:
            yield callee, near * share
            yield from _callees(callee, near * share, until, cleared, failed=failed)


def _weight_of_default(
    suspect: Suspect, partings: Sequence[CallPair], traces: Sequence[Trace]
) -> float:
    """A changed default starts high, because few change and those nearly always change results.

    It gains if its class is on the way to a parting, or if the program itself made the call.
    """
    pairs = [pair for parting in partings[:2] for pair in parting.path]
    assert suspect.new
    owner = suspect.symbol.partition("(")[0]
    on_path = any(owner in (pair.new.name, pair.new.name.partition(".")[0]) for pair in pairs)
    by_program = any(
        call.function and call.function.definition == suspect.new
        for call in traces[1].program.callees
    )
    weight = 0.4 + 0.5 * on_path + 0.3 * by_program
    if partings and not (_origin(partings[0]).other_settings or partings[0].other_inputs):
        weight *= 0.5  # No other setting was seen to reach the call that differs.
    # A default becomes a placeholder one or two releases before its value really changes.
    default = changed_code.defaults_of(suspect.new.node)[suspect.parameter]
    announces = ast.unparse(default) in _PLACEHOLDERS
    return weight * (0.3 if announces else 1)


def _ran_too_late(suspect: Suspect, parting: CallPair) -> bool:
    """Whether its changed lines first ran after the difference had already appeared."""
    ends = (parting.old.end, parting.new.end)
    times = [(t, end) for t, end in zip(suspect.ran_at, ends, strict=True) if t is not None]
    return bool(times) and all(time > end for time, end in times)


def ranked_suspects(
    traces: tuple[Trace, Trace],
    root: CallPair,
    partings: Sequence[CallPair],
    key: str,
    *,
    failed: bool,
    failure: Failure | None,
) -> list[Suspect]:
    """Every suspect, likeliest first.

    `failed` says that the two runs ended differently. `key` is the secret that the traces' digests
    were made with.
    """
    if failure and (missing := changed_code.missing_name(failure, traces)):
        return [missing]  # The exception names it, so other changes are beside the point.
    nearness = _nearness(partings, failed=failed)
    if failed:
        nearness.update(_unmatched_calls(traces, failure))
    ran: dict[Definition | None, TracedFunction] = {
        f.definition: f for t in traces for f in t.functions
    }
    found: dict[str, Suspect] = {}

    def note(suspect: Suspect | None, weight: float) -> None:
        if suspect and (suspect.symbol not in found or found[suspect.symbol].weight < weight):
            suspect.weight = weight
            found[suspect.symbol] = suspect

    compiled: dict[str, float] = defaultdict(float)
    for old, new in changed_code.counterparts(*traces, root):
        near = max(nearness[definition] for definition in (old, new) if definition)
        if failed and near == _FAR and not (old in ran and new in ran):
            continue  # One side went on where the other had stopped.
        if suspect := changed_code.changed_function(old, new, traces, failed=failed):
            weight = near * _SHARES[suspect.kind]
            if not failed and (suspect.only_checks or suspect.symbol.endswith(".__init__")):
                weight *= _CLEARED
            if partings and _ran_too_late(suspect, partings[0]):
                weight *= 0.5
            note(suspect, weight)
        if old in ran and new in ran:
            for suspect in changed_code.changed_defaults(ran[old], ran[new], key):
                note(suspect, _weight_of_default(suspect, partings, traces))
            if near >= _NEAR_ENOUGH:
                for suspect in changed_constants(ran[old], ran[new], traces):
                    note(suspect, near * (1.1 if failed else _SHARES[SuspectKind.CONSTANT]))
        for name in ran[new].compiled if new in ran and near >= _NEAR_ENOUGH else ():
            compiled[name] = max(compiled[name], near)
    for name, near in sorted(compiled.items()):
        note(changed_code.compiled_code(name, traces), near * _SHARES[SuspectKind.COMPILED])
    return _in_order(found.values())


def _in_order(suspects: Iterable[Suspect]) -> list[Suspect]:
    """Sorts by weight. A changed default that several functions share keeps its weight only once.

    The outermost of them passes its value down, so the defaults of the others were not used.
    """
    ordered = sorted(suspects, key=lambda suspect: -suspect.weight)
    seen = set()
    for suspect in (each for each in ordered if each.kind is SuspectKind.DEFAULT):
        if (suspect.parameter, suspect.summary) in seen:
            suspect.weight *= _CLEARED
        seen.add((suspect.parameter, suspect.summary))
    return sorted(ordered, key=lambda suspect: -suspect.weight)


def _unmatched_calls(traces: tuple[Trace, Trace], failure: Failure | None) -> Nearness:
    """The function that Python refused to call in one release, as for an unknown keyword.

    Such a call is in only one trace, so no pair leads to it. It outranks every other function.
    """
    line = ((failure and failure.location) or "").rpartition(":")[2]
    at_line = [[c for c in trace.program.callees if str(c.site) == line] for trace in traces]
    for calls, others in (at_line, at_line[::-1]):
        unmatched = [call for call in calls if call.name not in {other.name for other in others}]
        if unmatched and unmatched[0].function and not any(other.raised for other in others):
            return {unmatched[0].function.definition: 1.5}
    return {}
