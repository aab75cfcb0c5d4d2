"""Puts the relations between runs into words, such as that two got the same folds."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from probe.analysis.phrases import counted, listed
from probe.analysis.relations import Kind, Relation
from probe.analysis.runs import Run
from probe.report.run_groups import RunGroup

_SENTENCES = {
    Kind.SAME_FOLDS: "{runs} got the same {folds} as {other}.",
    Kind.OTHER_ORDER: "{runs} got the same rows as {other}, but in another order, which alone can "
    "move a score.",
    Kind.SAME_TEST_ROWS: "{runs} had the same test rows as {other}, but other training rows.",
    Kind.DATA_REORDERED: "{runs} got the data of {other} in another order, so the same splitter "
    "made different {folds}.",
    Kind.OTHER_FOLDS: "{runs} had the same data as {other}, but different {folds_of_two}.",
    Kind.ON_TEST_PART: "{runs} used only the {rows} that {other} set aside as its test part.",
    Kind.ON_TRAINING_PART: "{runs} used only the training part of {other}.",
    Kind.POOLED_AGAINST_MEAN: "{pooled} gives one pooled score of all predictions, and {mean} "
    "a mean of fold scores. These can differ on the same folds.",
    Kind.SORTED_BY_TARGET: "{runs} did not shuffle rows that are sorted by target, so the test "
    "rows have other targets than most training rows.",
}
_IN_A_LOOP = {
    Kind.SAME_FOLDS: ", all on the same {folds}",
    Kind.OTHER_ORDER: ", on the same rows in other orders",
    Kind.SAME_TEST_ROWS: ", with the same test rows but other training rows",
}


def _worded(relation: Relation, template: str, runs: str = "", other: str = "") -> str:
    run = relation.run
    has_folds = len(run.distinct_fits) > 1
    pooled, mean = (other, runs) if run.pooled_score is None else (runs, other)
    return template.format(
        runs=runs,
        other=other,
        pooled=pooled,
        mean=mean,
        folds="folds" if has_folds else "split",
        folds_of_two="folds" if has_folds else "splits",
        rows=counted(run.table.rows, "row"),
    )


def sentence_of(relation: Relation) -> str:
    """The relation as a sentence for JSON, which names runs by title and not by number."""
    other = relation.other.title if relation.other else ""
    return _worded(relation, _SENTENCES[relation.kind], relation.run.title, other)


def folds_of_loop(group: RunGroup, relations: Mapping[Run, Sequence[Relation]]) -> str:
    """A clause on the folds of a group's runs, such as ", all on the same folds", if known."""
    fold_kinds = (*_IN_A_LOOP, Kind.OTHER_FOLDS, Kind.DATA_REORDERED)
    first, *rest = group.runs
    found = [each for run in rest for each in relations.get(run, ()) if each.kind in fold_kinds]
    if not rest or len(found) < len(rest):
        return ""
    # If the first run repeats a run before the loop, the others are related to that earlier run.
    same = {
        each.run: each.other for each in relations.get(first, ()) if each.kind == Kind.SAME_FOLDS
    }
    kinds = {each.kind for each in found}
    is_one_set = len(kinds) == 1 and {each.other for each in found} == {same.get(first, first)}
    if is_one_set and found[0].kind in _IN_A_LOOP:
        return _worded(found[0], _IN_A_LOOP[found[0].kind])
    same.update({each.run: each.other for each in found if each.kind == Kind.SAME_FOLDS})
    distinct = len({same.get(run, run) for run in group.runs})
    noun = "sets of folds" if len(first.distinct_fits) > 1 else "splits"
    return f", on {distinct:,} different {noun}"


def _runs_called(numbers: Sequence[int]) -> str:
    return f"run{'s' * (len(numbers) > 1)} {listed([str(number) for number in numbers])}"


def sentences_between(numbers: Mapping[RunGroup, int], relations: Sequence[Relation]) -> list[str]:
    """The sentences on how the report's numbered lines relate.

    Lines that have the same relation to the same earlier line share a sentence.
    """
    group_of = {run: group for group in numbers for run in group.runs}
    counts: Counter[tuple[Kind, RunGroup, RunGroup | None]] = Counter()
    examples = {}
    for relation in relations:
        group = group_of.get(relation.run)
        other = group_of.get(relation.other) if relation.other else None
        if group is not None and group is not other and (other or not relation.other):
            counts[relation.kind, group, other] += 1
            examples[relation.kind, group, other] = relation
    alike = defaultdict(list)
    for (kind, group, other), count in counts.items():
        # A sentence about a loop must hold for all its runs. The exception is a pooled score, which
        # the analysis notes only for the first run.
        if count == len(group.runs) or kind == Kind.POOLED_AGAINST_MEAN:
            relation = examples[kind, group, other]
            scored = (relation.run.is_scored, relation.other and relation.other.is_scored)
            if kind != Kind.OTHER_FOLDS or any(scored):
                alike[kind, other].append((numbers[group], relation))
    sentences = []
    for (kind, other), members in alike.items():
        runs = _runs_called([number for number, _ in members])
        relation, called = members[0][1], f"run {numbers[other]}" if other else ""
        # A loop has many splits, and a single run can share only one of them.
        if (
            other
            and kind != Kind.OTHER_FOLDS
            and len(other.runs) > len(group_of[relation.run].runs)
        ):
            called = f"one of the runs listed under {numbers[other]}"
        text = _worded(relation, _SENTENCES[kind], runs, called)
        sentences.append(text[0].upper() + text[1:])
    return sentences
