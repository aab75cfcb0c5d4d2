"""What `probe why` says, in Markdown. The terminal shows the same without the backticks."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from probe.across.controls import NUMPY, ResultChange
from probe.across.result_parts import ENDING
from probe.across.trials import FINISHED
from probe.across.views.change_sentences import AsCode, ending, unrepeatable_parts
from probe.across.why.bisection import Survey
from probe.across.why.divergence import CallPair
from probe.across.why.experiments import Effect, Experiment
from probe.across.why.explanation import Explanation
from probe.across.why.grafts import can_graft
from probe.across.why.suspects import Suspect, SuspectKind
from probe.analysis.phrases import listed
from probe.environments.releases import describe_versions, full_version, release_table
from probe.output.text import code_span
from probe.source.definitions import Excerpt, indentation
from probe.source.statements import without_comments

MOST_SHOWN = 3  # In benchmarks/why.py, the true cause is nearly always among the first three.
CAVEAT = (
    "These are suspects, not proof: the order is an estimate, and an experiment speaks only for "
    "this program and its data."
)
Line = tuple[int, str]

_MOST_LINES = 16  # Of one suspect's changed lines, so that it fits on a screen with its links.
_EFFECTS = {
    Effect.REPRODUCES: "gives the result of {donor}",
    Effect.MOVES: "gives the result of neither release, so it may be one cause of several",
    Effect.FAILED: "fails in a new way, which shows nothing",
    Effect.NONE: "still gives its own result",
}


def conclusions(survey: Survey, code: AsCode = str) -> Iterator[str]:
    """The closing sentences: what did not repeat, what did not run, and what was skipped."""
    comparison, compared = survey.comparison, survey.comparison.compared
    ran = describe_versions(trial.label for trial in compared)
    if comparison.unrepeatable:
        where = listed(list(dict.fromkeys(comparison.unrepeatable.values())))
        yield (
            f"The program does not repeat itself. A second run in {where} differed in "
            f"{listed(unrepeatable_parts(comparison, code))}, so that was not compared. If "
            "chance is the reason, give each splitter and model an integer random_state."
        )
    elif survey.outcome == "same":
        again = "No second run could be compared."
        if survey.repeated:
            again = f"A second run in {listed([t.label for t in survey.repeated])} agreed."
        yield (
            "No change was seen: the folds, the scores and the printed output were the same in "
            f"{ran}. {again} A program that leaves something unseeded can still agree by chance."
        )
    elif len(compared) < 2:
        yield "No verdict: the program ran in fewer than two environments."
    elif not comparison.changes:
        lacking = next(trial for trial in compared if not trial.shows_a_result)
        if lacking.ending != FINISHED:
            yield f"No verdict: the program {ending(lacking, code)} in each of {ran}."
        elif not lacking.unknown_runs:
            yield "No verdict: the program prints and scores nothing. Print its result."
        else:
            yield f"No verdict: what could be compared is the same in {ran}."
    if unknown := list(dict.fromkeys(title for trial in compared for title in trial.unknown_runs)):
        yield f"Not compared, because fits were missed: {listed([code(t) for t in unknown[:3]])}."
    if survey.skipped:
        yield (
            f"It ran in {len(survey.trials)} of {len(survey.choices)} environments, by bisection. "
            "A change that was undone in between would be missed; --every-release runs all."
        )


def releases_between(change: ResultChange) -> str:
    """A note if the two sides are not neighbours among the published releases."""
    known = list(release_table())
    ends = [full_version(t.versions.get("sklearn", "")) for t in (change.before, change.after)]
    if not all(end in known for end in ends) or known.index(ends[1]) - known.index(ends[0]) < 2:
        return ""
    between = describe_versions(known[known.index(ends[0]) + 1 : known.index(ends[1])])
    return f"Not compared in between: {between}. --sklearn {ends[0]}..{ends[1]} covers those too."


def about_the_parting(explanation: Explanation) -> str:
    """A sentence on the first call whose result differs, or on why none was found."""
    pair = explanation.parting
    if explanation.obstacle:
        return f"There are no suspects, because {explanation.obstacle}."
    if pair is None and ENDING in explanation.change.parts:
        return "It does not fail inside any call that both releases make."
    if pair is None:
        return "No call that both releases make was seen to give another result."
    name = code_span(pair.new.name)
    if pair.old.raised != pair.new.raised:
        return f"The innermost call that both releases make, and that fails in one, is {name}."
    if pair.other_inputs:
        given = f"It was already given other numbers, in {_names(pair.other_inputs)}."
    elif pair.other_settings:
        given = (
            f"It was given the same numbers, and other settings in {_names(pair.other_settings)}."
        )
    else:
        given = "No difference was seen in what it was given."
    return f"The first call whose result differs is {name}. {given}"


def _names(parameters: Sequence[str]) -> str:
    return listed([code_span(name) for name in parameters])


def call_path(pair: CallPair | None) -> list[tuple[str, Excerpt | None]]:
    """Each call, with its definition's first line in the newer release."""
    path = []
    for step in pair.path if pair else ():
        call = step.new
        module = call.function.definition.module if call.function else None
        path.append((call.name, Excerpt(module, call.line, call.line) if module else None))
    return path


def shown_suspects(explanation: Explanation) -> Sequence[Suspect]:
    """Once an experiment has reproduced the change, the runners-up are only named."""
    for experiment in explanation.experiments:
        if experiment.effect is Effect.REPRODUCES:
            return [s for s in explanation.suspects if s in experiment.suspects]
    return explanation.suspects[:MOST_SHOWN]


def about_the_rest(explanation: Explanation) -> str:
    """A sentence that names the suspects whose code is not shown."""
    rest = explanation.suspects[len(shown_suspects(explanation)) :]
    names = [code_span(suspect.symbol) for suspect in rest[:MOST_SHOWN]]
    more = [f"{len(rest) - MOST_SHOWN:,} more, which --json lists"] * (len(rest) > MOST_SHOWN)
    return f"Less likely: {listed(names + more)}." if rest else ""


def _about_one(experiment: Experiment) -> str:
    lent = listed([code_span(suspect.symbol) for suspect in experiment.suspects])
    is_default = all(suspect.kind is SuspectKind.DEFAULT for suspect in experiment.suspects)
    what = "default for" if is_default else "version of"
    host, donor = experiment.host.label, experiment.donor.label
    return f"{host} with {donor}'s {what} {lent} {_EFFECTS[experiment.effect].format(donor=donor)}."


def checks(explanation: Explanation) -> Iterator[str]:
    """What was done to confirm the change and its suspects."""
    change = explanation.change
    if change.cause:
        yield "It is not chance: a second run of each side showed the same difference."
    yield change.grounds
    yield from map(_about_one, explanation.experiments)
    reproduced = any(each.effect is Effect.REPRODUCES for each in explanation.experiments)
    if not explanation.suspects and change.cause != NUMPY:
        yield "No suspect was found, so the cause is unknown."
    if reproduced or not explanation.suspects:
        return
    first = explanation.suspects[0]
    if can_graft(first):
        yield "No experiment reproduced the change, so the cause is unknown."
    else:
        yield f"{code_span(first.symbol)} cannot be tried by experiment, so it is unconfirmed."
    if explanation.out_of_experiments:
        limit = len(explanation.experiments)
        yield f"It stopped at the limit of {limit} on experiments. --experiments N allows more."
    scipy = explanation.scipy
    if all(scipy) and scipy[0] != scipy[1] and first.kind is not SuspectKind.ONE_SIDED:
        yield "SciPy differs too ({} and {}), and was not held fixed.".format(*scipy)


def changed_lines(suspect: Suspect) -> tuple[list[tuple[list[Line], list[Line]]], int]:
    """The old and new lines of each hunk, moved left together, and the number of lines left out."""
    hunks = [part for old, new in suspect.hunks for part in _differing(_lines(old), _lines(new))]
    margin = min((indentation(t) for hunk in hunks for side in hunk for _, t in side), default=0)
    shown, room, cut = [], _MOST_LINES, 0
    for sides in hunks:
        old, new = ([(number, text[margin:]) for number, text in side[:room]] for side in sides)
        cut += sum(map(len, sides)) - len(old) - len(new)
        room -= max(len(old), len(new))
        if old or new:
            shown.append((old, new))
    return shown, cut


def _differing(old: list[Line], new: list[Line]) -> list[tuple[list[Line], list[Line]]]:
    """Of a long statement, such as a signature, only the lines that differ."""
    ours, theirs = ([text.strip() for _, text in side] for side in (old, new))
    opcodes = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    parts = [(old[a:b], new[c:d]) for action, a, b, c, d in opcodes if action != "equal"]
    return parts or [(old, new)]  # Only the indentation differs: it moved into or out of a block.


def _lines(excerpts: Sequence[Excerpt]) -> list[Line]:
    numbered = (item for each in excerpts for item in enumerate(each.lines, each.first))
    bare = {number: without_comments(text).rstrip() for number, text in numbered}
    return [(number, text) for number, text in bare.items() if text]
