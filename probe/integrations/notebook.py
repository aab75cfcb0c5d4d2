"""The IPython extension: `%load_ext probe` records across cells, and `%probe` reports."""

import argparse
import contextlib
import re
import shlex
import sys
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.error import UsageError

from probe.analysis.findings import Finding
from probe.analysis.labels import column_problems
from probe.api.no_findings import checked_codes, described
from probe.api.recording import Recording
from probe.capture.declared.watching import columns_named, look_for_columns
from probe.capture.log import Log
from probe.capture.places import NAMELESS, source_names
from probe.capture.scope import current
from probe.capture.session import capturing, environment, finding_columns, note_unfinished
from probe.configuration import project_options
from probe.errors import ProbeError
from probe.integrations.cell_history import CellHistory
from probe.output.console import make_console
from probe.report.terminal import print_report

_USAGE = "%probe [--full] [--groups COLUMN] [--time COLUMN] [--ignore CODE] [--save FILE] [--reset]"


class _Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False)
        for option in ("--full", "--reset"):
            self.add_argument(option, action="store_true")
        for option in ("--groups", "--time", "--save"):
            self.add_argument(option)
        self.add_argument("--ignore", action="append", default=[])

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\nusage: {_USAGE}")


def _words(line: str) -> list[str]:
    """Quotes group words, but a backslash stays, as a path on Windows needs."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.escape = True, ""
    return list(lexer)


def _identity(finding: Finding) -> tuple[str, str]:
    return finding.code, (finding.step or finding.run.owner).id


class Extension:
    def __init__(self, shell: Any) -> None:
        project = project_options(Path())
        self._shell, self._ignore = shell, list(project.ignore)
        self._names = project.groups, project.time
        self._log = Log()
        self._history = CellHistory(self._log)
        self._shown_under: dict[object, str] = {}
        self._running: list[str] = []  # Cells can nest, as under `%%capture`.
        self._recording, self._columns = contextlib.ExitStack(), contextlib.ExitStack()
        self._cell_ends = contextlib.ExitStack()

    def start(self) -> None:
        self._recording.enter_context(capturing(self._log))
        self._recording.enter_context(self._columns)
        self._declare(*self._names)
        self._shell.events.register("pre_run_cell", self._before_cell)
        self._shell.events.register("post_run_cell", self._after_cell)
        self._shell.register_magic_function(self.probe, "line", "probe")

    def stop(self) -> None:
        self._shell.events.unregister("pre_run_cell", self._before_cell)
        self._shell.events.unregister("post_run_cell", self._after_cell)
        del self._shell.magics_manager.magics["line"]["probe"]
        self._cell_ends.close()
        self._recording.close()

    def _declare(self, groups: str | None, time: str | None) -> None:
        self._columns.close()
        self._names = groups, time
        self._log.columns, self._log.declared = columns_named(groups, time), []
        self._columns.enter_context(finding_columns(self._log))

    def _recording_so_far(self) -> Recording:
        self._log.environment = environment()
        return Recording(self._history.current())

    def _name_code_of_magics(self, text: str) -> None:
        """IPython gives the code of every `%%time` one file name, which tells no cell apart."""
        magic = re.search(r"^(?:[^#\n]*=)?\s*(%%?\w+)", text, re.MULTILINE)
        if magic and NAMELESS not in source_names:  # `probe run` has named it already.
            number = len(self._shell.history_manager.input_hist_raw)
            source_names[NAMELESS] = f"In[{number}] {magic[1]}"
            self._cell_ends.callback(source_names.pop, NAMELESS)

    def _before_cell(self, info: Any) -> None:
        if self._running:
            self._running.append(self._running[0])
            return
        # Jupyter tells the kernel which cell this is. A terminal does not, so the text must do.
        text = getattr(info, "raw_cell", "").strip()
        cell = getattr(info, "cell_id", None) or text
        self._name_code_of_magics(text)
        self._running.append(cell)
        self._history.replace(cell)
        # Running the cell has cleared its output, with the findings in it.
        self._shown_under = {key: at for key, at in self._shown_under.items() if at != cell}

    def _after_cell(self, result: Any) -> None:
        if not self._running:  # An empty cell, or the one that loaded the extension.
            self._before_cell(getattr(result, "info", None))
        cell = self._running.pop()
        if self._running:
            return
        self._cell_ends.close()
        if error := getattr(result, "error_in_exec", None):
            note_unfinished(error)
        if self._history.assign_new_work(cell):
            self._show_new_findings(cell)

    def _show_new_findings(self, cell: str) -> None:
        recording = self._recording_so_far()
        new = [
            finding
            for finding in recording.findings
            if finding.code not in self._ignore and _identity(finding) not in self._shown_under
        ]
        self._shown_under.update(dict.fromkeys(map(_identity, new), cell))
        texts = described(new, recording)
        for problem in column_problems(self._log) if recording.runs else ():
            if problem not in self._shown_under:
                self._shown_under[problem] = cell
                texts.append(f"probe: not checked: {problem}")
        if texts:
            print("\n\n".join(texts), file=sys.stderr)

    def probe(self, line: str) -> None:
        """Show the report of the cells so far.

        --full           adds the fold tables and maps
        --groups COLUMN  declares a column as the groups, from now on
        --time COLUMN    declares a column as the time, from now on
        --ignore CODE    leaves a finding out, from now on
        --save FILE      keeps the recording
        --reset          forgets the runs so far
        """
        try:
            self._act(_Parser().parse_args(_words(line)))
        except (ProbeError, OSError, ValueError) as error:
            raise UsageError(str(error)) from None

    def _act(self, args: argparse.Namespace) -> None:
        self._ignore += checked_codes(args.ignore, "--ignore")
        if args.reset:
            self._history.replace_all()
        if args.groups or args.time:
            self._declare(args.groups or self._names[0], args.time or self._names[1])
            if scope := current():  # Earlier runs get the column from frames still in a variable.
                look_for_columns(scope, None, sys._getframe())
        recording = self._recording_so_far()
        if args.save:
            recording.save(args.save)
        only_sets_up = args.reset or args.groups or args.time or args.ignore
        if recording.runs or not only_sets_up:
            print_report(make_console(), recording, ignore=self._ignore, full=args.full)
            cell = self._running[0] if self._running else ""
            self._shown_under = dict.fromkeys(map(_identity, recording.findings), cell) | (
                self._shown_under
            )


_loaded: dict[object, Extension] = {}


def load(shell: Any) -> None:
    try:
        _loaded[shell] = Extension(shell)
    except ProbeError as error:
        raise UsageError(str(error)) from None
    _loaded[shell].start()


def unload(shell: Any) -> None:
    _loaded.pop(shell).stop()
