"""Pairs the calls of two traces, and finds the first ones whose results differ.

A trace holds digests in place of values. Each is filed under a *place*, such as `X`, `self.coef_`
or `return`, and is either of numbers or of a constant such as a solver's name. A *parting* is a
call at which the two releases part ways.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from probe.across.why.traces import ComparedCall
from probe.remote.value_digests import NUMBERS, UNREAD, same


@dataclass(eq=False)
class CallPair:
    """The same call in the older and in the newer release."""

    old: ComparedCall
    new: ComparedCall
    caller: "CallPair | None" = None

    @cached_property
    def callees(self) -> list["CallPair"]:
        """The n-th call of a name is paired with the other side's n-th call of that name."""
        shared = _names_below(self.old) & _names_below(self.new)
        waiting: dict[tuple[str, int], list[ComparedCall]] = defaultdict(list)
        for call in reversed(list(_shared_callees(self.old, shared))):
            waiting[call.name, call.site].append(call)
        return [
            CallPair(waiting[call.name, call.site].pop(), call, self)
            for call in _shared_callees(self.new, shared)
            if waiting[call.name, call.site]
        ]

    @cached_property
    def other_inputs(self) -> list[str]:
        """The parameters that were given other numbers."""
        places = _other_numbers(self.old.inputs, self.new.inputs)
        return list(dict.fromkeys(place.partition(".")[0] for place in places))

    @cached_property
    def other_settings(self) -> list[str]:
        """The parameters that were given another constant, such as a solver's name."""
        places = _differing(self.old.inputs, self.new.inputs)
        names = dict.fromkeys(place.partition(".")[0] for place in places)
        return [name for name in names if name not in self.other_inputs]

    @property
    def other_constants(self) -> set[str]:
        """Those of `other_settings` that are constants, and not estimators that hold one."""
        return set(_differing(self.old.inputs, self.new.inputs)) & set(self.other_settings)

    @cached_property
    def gives_other_numbers(self) -> bool:
        return bool(_other_numbers(self.old.outputs, self.new.outputs))

    @property
    def computes_other_numbers(self) -> bool:
        """Whether it made numbers that differ, and did not just hand back the ones that it got."""
        return any(
            not self.other_inputs or call.outputs[place] not in call.inputs.values()
            for place in _other_numbers(self.old.outputs, self.new.outputs)
            for call in (self.old, self.new)
            if place in call.outputs
        )

    @cached_property
    def gives_other_constant(self) -> bool:
        places = _differing(self.old.outputs, self.new.outputs)
        return any(place.startswith("return") for place in places)

    @cached_property
    def gives_the_same(self) -> bool:
        """Whether both sides gave something that can be compared, and it is equal."""
        differs = self.gives_other_numbers or self.gives_other_constant
        shared = self.old.outputs.keys() & self.new.outputs.keys()
        return bool(shared) and not differs and self.old.raised == self.new.raised

    @property
    def gives_the_same_numbers(self) -> bool:
        """Whether the equal results hold numbers and were read in full.

        A call that returns only a constant, or a model too deeply nested to read, may still hide a
        difference.
        """
        kinds = {digest[0] for digest in self.new.outputs.values()}
        return self.gives_the_same and NUMBERS in kinds and UNREAD not in kinds

    def descendants(self) -> Iterator["CallPair"]:
        for callee in self.callees:
            yield callee
            yield from callee.descendants()

    @property
    def path(self) -> list["CallPair"]:
        """From the program's own call down to this one."""
        return [*self.caller.path, self] if self.caller else []


def _names_below(call: ComparedCall) -> set[str]:
    return {name for callee in call.callees for name in (callee.name, *_names_below(callee))}


def _shared_callees(call: ComparedCall, shared: Collection[str]) -> Iterator[ComparedCall]:
    """The calls below `call` that both releases make, even through a helper that only one has."""
    for callee in call.callees:
        if callee.name in shared:
            yield callee
        else:
            yield from _shared_callees(callee, shared)


def _differing(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    read = (place for place in ours if UNREAD not in (ours[place], theirs.get(place, UNREAD)))
    return [place for place in read if not same(ours[place], theirs[place])]


def _other_numbers(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    """The places whose numbers differ. Numbers that only moved to another place do not."""
    found = []
    for first, second in ((ours, theirs), (theirs, ours)):
        here, there = _copies(first), _copies(second)
        wholes = {place.partition(".")[0] for place in second}
        for place, digest in first.items():
            whole = place.partition(".")[0]
            if not digest.startswith(NUMBERS) or same(digest, second.get(place, "")):
                continue
            # Releases add parameters and attributes all the time, and most of them change nothing.
            is_addition = whole == "self" or whole not in wholes
            has_moved = any(there[half] >= here[half] for half in digest.split(":"))
            if second.get(place, "").startswith(NUMBERS) or not (is_addition or has_moved):
                found.append(place)
    return found


def _copies(digests: Mapping[str, str]) -> Counter[str]:
    """How many places hold each number. A digest has two parts, and either one identifies it."""
    return Counter(half for digest in digests.values() for half in set(digest.split(":")))


def partings(root: CallPair) -> list[CallPair]:
    """The calls whose results differ although those of their own callees do not, earliest first.

    A call that gives the same result on both sides is not looked into: whatever differs inside it
    has made no difference. Of several calls along one path, only the first is kept.
    """
    found = list(_innermost(root, numbers=True)) or list(_innermost(root, numbers=False))
    first_by_path: dict[tuple[str, ...], CallPair] = {}
    for pair in found:
        first_by_path.setdefault(tuple(step.new.name for step in pair.path), pair)
    return list(first_by_path.values())


def _innermost(pair: CallPair, *, numbers: bool) -> Iterator[CallPair]:
    """The deepest calls that give other numbers or, without `numbers`, another constant."""
    below = [
        found
        for callee in pair.callees
        if not callee.gives_the_same_numbers
        for found in _innermost(callee, numbers=numbers)
    ]
    yield from below
    if not below and (pair.computes_other_numbers if numbers else pair.gives_other_constant):
        yield pair


def failing_call(root: CallPair) -> CallPair | None:
    """The innermost of the program's last calls that raised in one release and not in the other."""
    for callee in reversed(root.callees):
        if callee.old.raised != callee.new.raised:
            return failing_call(callee) or callee
    return None
