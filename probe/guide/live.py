"""Works a chapter through against the reader's scikit-learn, one block at a time."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from probe.environments.interpreter import Environment
from probe.environments.releases import fold
from probe.environments.selection import choose, run_each
from probe.errors import ProbeError
from probe.guide.blocks import Block, Branch, Code, Exercise, Prose, Spoiler
from probe.guide.workbench import Workbench
from probe.output.text import printable
from probe.source.installed import codebase_on
from probe.source.statements import PatternMissed, pick
from probe.source.views.definition import describe

Busy = Callable[[str], contextlib.AbstractContextManager[object]]

# What a chapter may use although the reader's environment may lack it.
_OPTIONAL = {
    "hypothesis": "Hypothesis: pip install hypothesis",
    "matplotlib": "matplotlib: pip install matplotlib",
    "probe": "split-probe, and so Python 3.10 or later",
    "skopt": "scikit-optimize: pip install scikit-optimize",
}
_NOT_DOWNLOADED = (
    "It fetches old releases. Run it yourself as it stands, or see every such command's output "
    "with: probe guide {chapter} --download"
)
_COMMANDS_WITH_ENVIRONMENTS = ("ask", "cite", "run", "trace")
_COMMANDS_THAT_ONLY_READ = ("history", "source")


@dataclass
class Figure:
    svg: str
    caption: str
    alt: str


@dataclass
class BlockResult:
    """What a block gave. With `skipped` or `broken`, the text around it has no evidence."""

    text: Text
    figures: Sequence[Figure] = ()
    skipped: str | None = None
    broken: str | None = None


Item = Prose | Code | BlockResult | Spoiler


class Setting:
    """The environment that chapters run in.

    `explicit` says that the reader chose it with an option, which the chapter's commands must then
    get too. `download` allows commands that fetch old releases.
    """

    def __init__(self, environment: Environment, *, explicit: bool, download: bool) -> None:
        self.environment, self.explicit, self.download = environment, explicit, download
        self.search_paths = environment.search_paths()
        self.codebase = codebase_on(self.search_paths)
        if self.codebase.files.module("sklearn") is None:
            raise ProbeError(f"scikit-learn is not installed in {environment.label}")
        if self.codebase.label.startswith("scikit-learn 0."):
            raise ProbeError(
                f"the guides need scikit-learn 1.0 or later, and {environment.label} has "
                f"{self.codebase.label}. `probe source` and `probe history` read older ones."
            )

    @property
    def label(self) -> str:
        return printable(f"{self.codebase.label} in {self.environment.label}")

    def side_of(self, branch: Branch) -> list[Block]:
        """The blocks of an `if` that fit this scikit-learn's source."""
        try:
            pick(self.codebase.find(branch.symbol), branch.pattern)
        except PatternMissed:
            return branch.otherwise
        return branch.then

    def fitting(self, blocks: Sequence[Block]) -> Iterator[Block]:
        """The blocks, with each `if` replaced by its side that fits."""
        for block in blocks:
            yield from self.side_of(block) if isinstance(block, Branch) else [block]


class Lesson(Workbench):
    """One reading of one chapter. `faults` collects whatever did not go as the text says."""

    def __init__(self, setting: Setting, *, width: int, busy: Busy) -> None:
        super().__init__(setting.environment, width=width)
        self.setting, self._busy = setting, busy
        self.faults: list[str] = []
        self.skipped: list[str] = []
        self._lacks_probe = False
        self._exercise_results: dict[str, BlockResult] = {}

    def perform(self, blocks: Sequence[Block]) -> Iterator[Item]:
        """Yields each block and then its result. Code runs only once the reader gets that far."""
        withheld: list[BlockResult] = []
        for block, following in itertools.zip_longest(blocks, blocks[1:]):
            if isinstance(block, Branch):
                yield from self._follow(block)
                continue
            yield block
            if block is Spoiler.START:
                yield from withheld
                withheld = []
            elif isinstance(block, Code) and block.file:
                self.save(block.file, block.text)
            elif isinstance(block, Code):
                result = self._result(block, alone=False)
                # Output just before an answer would give it away. Trouble is never hidden.
                if following is Spoiler.START and not (result.skipped or result.broken):
                    withheld = [result]
                else:
                    yield result

    def evidence_for(self, exercise: Exercise) -> BlockResult:
        if exercise.label not in self._exercise_results:
            self._exercise_results[exercise.label] = self._result(exercise.evidence[0], alone=True)
        return self._exercise_results[exercise.label]

    def _follow(self, branch: Branch) -> Iterator[Item]:
        try:
            blocks = self.setting.side_of(branch)
        except ProbeError as error:
            yield self._noted(BlockResult(Text(), broken=str(error)), branch.place)
        else:
            yield from self.perform(blocks)

    def _result(self, code: Code, *, alone: bool) -> BlockResult:
        try:
            result = self._python(code, alone) if code.language == "python" else self._command(code)
        except ProbeError as error:
            result = BlockResult(Text(), broken=str(error))
        if not (result.skipped or result.broken):
            result.broken = _unmet_claim(code, result)
        return self._noted(result, code.place)

    def _noted(self, result: BlockResult, place: str) -> BlockResult:
        if result.broken:
            result.broken = printable(f"{place}: {result.broken}", keep_lines=True)
            self.faults.append(result.broken)
        if result.skipped:
            self.skipped.append(result.skipped)
        return result

    def _python(self, code: Code, alone: bool) -> BlockResult:
        with self._busy("running the code"):
            reply = self.run_python(code.text, code.holds, alone=alone)
        if reply.missing == "probe":
            self._lacks_probe = True
        # The other extras serve one block each, but later blocks build on those that use probe.
        builds_on_probe = self._lacks_probe and (reply.error or "").startswith("NameError")
        if need := _OPTIONAL.get("probe" if builds_on_probe else reply.missing or ""):
            return BlockResult(Text(), skipped=f"It needs {need}")
        untrue = f"the text relies on `{reply.untrue[0]}`, which is false" if reply.untrue else None
        figures = [Figure(svg, code.caption or "", code.alt or "") for svg in reply.figures]
        return BlockResult(_plain(reply.output), figures, broken=reply.error or untrue)

    def _command(self, code: Code) -> BlockResult:
        if code.is_excerpt:
            # In this process: one for each excerpt would be ten times slower.
            codebase, (symbol, patterns) = self.setting.codebase, code.anchor
            return BlockResult(describe(codebase, codebase.look_up(symbol), patterns=patterns))
        if code.downloads and not self.setting.download:
            return BlockResult(Text(), skipped=_NOT_DOWNLOADED.format(chapter=code.chapter))
        name, *rest = code.arguments or ["ask"]
        if name not in _COMMANDS_THAT_ONLY_READ:
            with self._busy("building releases"):
                if obstacle := _why_not_buildable(rest):
                    return BlockResult(Text(), skipped=obstacle)
        if self.setting.explicit and name in _COMMANDS_WITH_ENVIRONMENTS and not code.downloads:
            rest = ["--python", str(self.environment.python), *rest]
        with self._busy(f"running probe {' '.join(code.arguments[:1])}"):
            status, output = self.run_command([name, *rest])
        wrong_status = f"exit status {status}, not {code.status}" if status != code.status else None
        return BlockResult(_plain(output), broken=wrong_status)


def _why_not_buildable(arguments: Sequence[str]) -> str | None:
    """What keeps this computer from running a release that `--sklearn` names, if anything does."""
    specs = [spec for option, spec in itertools.pairwise(arguments) if option == "--sklearn"]
    outcomes = run_each(choose(spec=specs[0]), lambda _: None, parallel=True) if specs else []
    lacking = fold((o.choice.label, o.error) for o in outcomes if o.unbuildable)
    return " ".join(f"scikit-learn {labels}: {reason}." for labels, reason in lacking) or None


def _plain(output: str) -> Text:
    lines = printable(output, keep_lines=True).rstrip().lstrip("\n").split("\n")
    return Text("\n".join(line.rstrip() for line in lines))


def _unmet_claim(code: Code, result: BlockResult) -> str | None:
    """The first claim of the chapter about this output that does not hold, if there is one."""
    output = result.text.plain
    flowing = " ".join(output.split())  # Reports wrap to the reader's width.
    for expected in code.prints:
        if " ".join(expected.split()) not in flowing:
            return f"the text relies on {expected!r}, which is not in the output"
    for pattern in code.answers:
        if not re.search(pattern, output):
            return f"the answer's pattern {pattern!r} is not in the output"
    if result.figures and not (code.caption and code.alt):
        return "a plot needs the directives `caption` and `alt`"
    return None
