"""What the short report says, before it is drawn in a terminal or on a page."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property

from probe.analysis.codes import Verdict
from probe.analysis.evidence import Evidence
from probe.analysis.findings import Finding
from probe.analysis.phrases import counted, listed
from probe.analysis.runs import Run
from probe.report.model_names import only_model, varying_settings
from probe.report.relation_sentences import folds_of_loop, sentences_between
from probe.report.run_groups import RunGroup, group_runs, most_urgent
from probe.report.run_lines import RunLine, run_line

PREVIEW_NOTICE = (
    "Preview: no model was trained. Folds without an integer seed are one possible draw, "
    "and which candidates reach a later round depends on real scores."
)
NOTHING_RECORDED = "No search, split or scored model was recorded."
# The short report should fit two screens. `--json` lists whatever these limits leave out.
MOST_RUNS, MOST_RUNS_IN_FULL = 8, 24
_MOST_GAPS = 12


def environment_line(environment: dict[str, str]) -> str:
    names = {"sklearn": "scikit-learn", "numpy": "NumPy", "python": "Python"}
    return ", ".join(f"{name} {environment.get(key, 'unknown')}" for key, name in names.items())


def crash_notice(evidence: Evidence) -> str:
    crash = evidence.log.crash
    if crash is None:
        return ""
    was_stopped = crash == "KeyboardInterrupt" or crash.startswith("SIG")
    ending = f"was stopped by {crash}" if was_stopped else f"crashed with {crash}"
    return f"The program {ending}. This covers only what ran until then."


def gaps(evidence: Evidence, most: int = _MOST_GAPS) -> list[str]:
    """What was not checked in this program."""
    found = evidence.unchecked
    if len(found) <= most + 1:
        return found
    return [*found[:most], f"{len(found) - most:,} more; --json lists all"]


class Summary:
    """The short report of one recording, without the findings whose codes are in `ignore`."""

    def __init__(
        self, evidence: Evidence, ignore: Collection[str] = (), *, most_runs: int = MOST_RUNS
    ) -> None:
        self.evidence = evidence
        self.findings = [finding for finding in evidence.findings if finding.code not in ignore]
        self.ignored = [finding.code for finding in evidence.findings if finding.code in ignore]
        self.findings_of: dict[Run, list[Finding]] = defaultdict(list)
        for finding in self.findings:
            for run in (finding.run, *finding.other_runs):
                self.findings_of[run].append(finding)
        levels = {run: findings[0].level for run, findings in self.findings_of.items()}
        self._all_groups = group_runs(evidence.runs, levels)
        self.groups = most_urgent(self._all_groups, most_runs)
        self.numbers: dict[RunGroup, int] = {group: n for n, group in enumerate(self.groups, 1)}

    @cached_property
    def lines(self) -> list[RunLine]:
        varying = varying_settings(only_model(run) for group in self.groups for run in group.runs)
        of_run = defaultdict(list)
        for relation in self.evidence.relations:
            of_run[relation.run].append(relation)
        return [run_line(group, varying, folds_of_loop(group, of_run)) for group in self.groups]

    @property
    def relations(self) -> list[str]:
        return sentences_between(self.numbers, self.evidence.relations)

    @property
    def left_out(self) -> str:
        """A sentence about the runs that have no line, if there are any."""
        groups = [group for group in self._all_groups if group not in self.numbers]
        if not groups:
            return ""
        count = sum(len(group.runs) for group in groups)
        faulty = sum(len(group.runs) for group in groups if group.is_faulty)
        verdicts = Counter(run.verdict for group in groups for run in group.runs)
        marks = [f"{faulty:,} with a finding"] if faulty else []
        marks += [f"{verdicts[each]:,} {each}" for each in list(Verdict)[:3] if verdicts[each]]
        among = f" ({', '.join(marks)})" if marks else ""
        return f"{counted(count, 'more run')}{among}; --json lists every run."

    @property
    def closing(self) -> str:
        """The last line, which counts the findings and says what was left out."""
        runs = self.evidence.runs
        if not runs and not self.findings:
            return NOTHING_RECORDED
        levels = Counter(finding.level for finding in self.findings)
        total, silenced = counted(len(runs), "run"), len(self.evidence.silenced)
        if levels:
            found = listed([counted(count, level) for level, count in levels.items()])
            sentences = [f"Found {found} in {total}."]
        else:
            other = "other " if self.ignored or silenced else ""
            sentences = [f"No {other}findings from the checks that ran, on {total}."]
        if self.ignored:
            codes = ", ".join(dict.fromkeys(self.ignored))
            sentences.append(f"{len(self.ignored):,} ignored by code ({codes}).")
        if silenced:
            sentences.append(f"{silenced:,} silenced by a comment.")
        if unknown := sum(run.verdict == Verdict.UNKNOWN for run in runs):
            sentences.append(f"No verdict on {counted(unknown, 'run')}.")
        return " ".join(sentences)
