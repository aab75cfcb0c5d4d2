"""The probed side of `probe why`'s tracing: `call_log RESULT_FILE PROGRAM...`.

It notes which lines of scikit-learn ran, and digests of what its calls took and gave. Standard
input holds the key for those digests, as a JSON string.
"""

import contextlib
import dis
import inspect
import json
import os
import sys
from types import CodeType, FrameType, ModuleType
from typing import Any, Dict, List, Optional, Set, Tuple

from .handover import Handover
from .program import run_program
from .rerun import keep_work_in_this_thread, seed_global_generators
from .value_digests import CONSTANTS, UNREAD, Digests, constant_digest

# These run thousands of times, handle no numbers, and were rebuilt in release after release. Their
# lines are noted, so they can still be suspects, but their calls are not compared.
_BOOKKEEPING_MODULES = (
    "sklearn._config",
    "sklearn.externals.",
    "sklearn.utils._array_api",
    "sklearn.utils._metadata_requests",
    "sklearn.utils._param_validation",
    "sklearn.utils._tags",
    "sklearn.utils.parallel",
)
_BOOKKEEPING_NAMES = {
    *("get_params", "set_params", "_get_param_names"),
    *("clone", "__sklearn_clone__", "_clone_parametrized"),
    *("_get_tags", "_more_tags", "_safe_tags", "__sklearn_tags__"),
    *("__get__", "__getitem__", "__getattr__", "__setattr__"),
}
_TAKES_ANYTHING = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
# How often a call that is reached along one path is compared. Near the top, that should cover a
# search's fits. Deeper down, a forest's hundredth tree tells little that its first ones did not.
_SHALLOW_DEPTH, _SHALLOW_REPEATS, _DEEP_REPEATS = 5, 200, 12
_MOST_YIELDS = 20  # Of one generator. It covers the folds of any usual splitter.
# Following each line is most of the cost, and a function that has run this often has few new ones.
_CALLS_WITH_LINES = 300


class Function:
    """What is known of one function over all of its calls."""

    def __init__(self, code: CodeType, module: str, position: int) -> None:
        self.code, self.module, self.position = code, module, position
        is_wrapper = code.co_flags & _TAKES_ANYTHING == _TAKES_ANYTHING and code.co_freevars
        self.is_compared = not (
            module.startswith(_BOOKKEEPING_MODULES)
            or code.co_name in _BOOKKEEPING_NAMES
            or code.co_name.startswith("<")
            or (is_wrapper and "self" not in code.co_varnames[:1])
            or code.co_name in ("wrapper", "wrapped")
        )
        count = (
            code.co_argcount
            + code.co_kwonlyargcount
            + bin(code.co_flags & _TAKES_ANYTHING).count("1")
        )
        self.parameters = code.co_varnames[:count]
        self.times_called = 0
        self.owners: Set[Tuple[str, str]] = set()
        self.constants: Dict[str, Set[str]] = {}
        self.compiled: Set[str] = set()

    def row(self) -> Dict[str, Any]:
        return {
            "module": self.module,
            "name": self.code.co_name,
            "line": self.code.co_firstlineno,
            "owners": sorted(self.owners),
            "constants": {name: sorted(each) for name, each in self.constants.items()},
            "compiled": sorted(self.compiled),
        }


class FrameFollower:
    """Follows one running frame. Python keeps it across the pauses of a generator."""

    def __init__(self, log: "CallLog", function: Function) -> None:
        self.log, self.function = log, function
        self.lines = log.lines.setdefault(function.module, {})
        self.row: Optional[Dict[str, Any]] = None
        self.position, self.path, self.depth = -1, 0, 0
        self.skipped = False  # It has been called often enough, and so have the calls inside it.
        self.exception = ""
        self.yields = 0

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "FrameFollower":
        if event == "line":
            if frame.f_lineno not in self.lines:
                self.lines[frame.f_lineno] = len(self.log.calls)
        elif event == "exception":
            if not issubclass(argument[0], (StopIteration, GeneratorExit)):
                self.exception = argument[0].__name__
        elif event == "return" and self.log.stack[-1] is self:
            self.log.stack.pop()
            if self.row is not None:
                # An odd value must cost a digest, and never change how the program runs.
                with contextlib.suppress(Exception):
                    self._note_result(self.row, frame, argument)
        return self

    def _note_result(self, row: Dict[str, Any], frame: FrameType, value: Any) -> None:
        code, variables = frame.f_code, frame.f_locals
        row["end"] = len(self.log.calls)
        instruction = dis.opname[code.co_code[frame.f_lasti]]
        if self.exception and not instruction.startswith(("RETURN", "YIELD", "RESUME")):
            row["raised"] = self.exception
            return
        self.function.compiled.update(_compiled_modules(frame))
        outputs = Digests(self.log.key, settings=False, timings=Digests.timings_among(variables))
        if code.co_flags & inspect.CO_GENERATOR:
            self.yields += 1
            if value is not None and self.yields <= _MOST_YIELDS:
                outputs.add(f"return.{self.yields}", value)
        elif code.co_name != "__init__":  # What it stores are settings, which are inputs.
            if value is not None and value is not variables.get("self"):
                outputs.add("return", value)
            # A method leaves results in its object, and a function may work on an array in place.
            for name in self.function.parameters:
                if name == "self" or (
                    value is None and not isinstance(variables.get(name), CONSTANTS)
                ):
                    outputs.add(name, variables.get(name))
        for place, digest in outputs.items():
            if digest == UNREAD or digest != row["inputs"].get(place):
                row["outputs"][place] = digest


def _compiled_modules(frame: FrameType) -> Set[str]:
    """Tracing cannot see into compiled code, but it can see which a function names or holds."""
    named = [frame.f_globals.get(name) for name in frame.f_code.co_names]
    found = set()
    for value in (*named, *frame.f_locals.values()):
        if isinstance(value, ModuleType):
            found.add(value.__name__)
        elif isinstance(value, type) or "function" in type(value).__name__:
            found.add(str(getattr(value, "__module__", "")))
        else:
            found.add(str(type(value).__module__))
    files = {m: getattr(sys.modules.get(m), "__file__", "") for m in found if m[:8] == "sklearn."}
    return {module for module, file in files.items() if str(file).endswith((".so", ".pyd"))}


class CallLog:
    def __init__(self, key: bytes) -> None:
        self.key = key
        # By address, because code objects of different modules can compare equal.
        self.functions: Dict[int, Function] = {}
        self.calls: List[Dict[str, Any]] = []
        # For each module and line, how many calls had started when that line first ran.
        self.lines: Dict[str, Dict[int, int]] = {}
        self.stack = [FrameFollower(self, Function(main.__code__, "", -1))]
        self._repeats: Dict[int, int] = {}
        self._importing = False

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if self._importing:
            return None
        module = frame.f_globals.get("__name__")
        if frame.f_code.co_name == "<module>" and str(module).startswith("sklearn"):
            self._importing = True  # What a module does as it loads is the same for every program.
            return self._until_imported
        if not isinstance(module, str) or not module.startswith("sklearn."):
            return None
        follower: Any = frame.f_trace or self._start(frame, module)
        if isinstance(follower, FrameFollower) and follower.function.is_compared:
            self.stack.append(follower)
        return follower

    def _until_imported(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._importing = event != "return"
        return self._until_imported

    def _start(self, frame: FrameType, module: str) -> Optional[FrameFollower]:
        code, caller = frame.f_code, self.stack[-1]
        function = self.functions.get(id(code))
        if function is None:
            function = self.functions[id(code)] = Function(code, module, len(self.functions))
        function.times_called += 1
        if function.times_called > _CALLS_WITH_LINES and (
            caller.skipped or not function.is_compared
        ):
            return None
        follower = FrameFollower(self, function)
        follower.skipped = caller.skipped
        if function.is_compared and not caller.skipped:
            owner = type(frame.f_locals.get("self")) if "self" in function.parameters else None
            # Repeats are counted for each line of the program, so a late line is compared too.
            site = caller.row["site"] if caller.row else _programs_line(frame)
            follower.path = hash((caller.path, site, function.position, owner))
            follower.depth = caller.depth + 1
            repeats = self._repeats[follower.path] = self._repeats.get(follower.path, 0) + 1
            allowed = _SHALLOW_REPEATS if follower.depth <= _SHALLOW_DEPTH else _DEEP_REPEATS
            follower.skipped = repeats > allowed
            if not follower.skipped:
                follower.position = len(self.calls)
                follower.row = self._row(frame, function, owner, caller.position, site)
                self.calls.append(follower.row)
        return follower

    def _row(
        self, frame: FrameType, function: Function, owner: Optional[type], parent: int, site: int
    ) -> Dict[str, Any]:
        inputs, variables = Digests(self.key, settings=True), frame.f_locals
        for name in function.parameters:
            value = variables.get(name)
            with contextlib.suppress(Exception):
                inputs.add(name, value)
            if isinstance(value, CONSTANTS):
                function.constants.setdefault(name, set()).add(constant_digest(value, self.key))
        if owner:
            function.owners.add((str(owner.__module__), owner.__name__))
        return {
            "parent": parent,
            "function": function.position,
            "name": (f"{owner.__name__}." if owner else "") + function.code.co_name,
            "site": site,
            "inputs": inputs,
            "outputs": {},
            "raised": "",
            "end": len(self.calls) + 1,
        }


def _programs_line(frame: Optional[FrameType]) -> int:
    while frame is not None and frame.f_globals.get("__name__") != "__main__":
        frame = frame.f_back
    return frame.f_lineno if frame else 0


def main(words: List[str]) -> None:
    log = CallLog(json.load(sys.stdin).encode())
    complete = False

    def result() -> Dict[str, Any]:
        sys.settrace(None)  # It is still set if a signal ends the program.
        sklearn = getattr(sys.modules.get("sklearn"), "__file__", None) or ""
        return {
            "folder": os.path.dirname(os.path.dirname(sklearn)),
            "scipy": getattr(sys.modules.get("scipy"), "__version__", ""),
            "complete": complete,
            "functions": [function.row() for function in log.functions.values()],
            "calls": log.calls,
            "lines": log.lines,
        }

    Handover(words[0]).json_at_the_end(result)
    keep_work_in_this_thread()
    seed_global_generators()
    sys.settrace(log.on_call)
    status = run_program(words[1:])
    complete = sys.gettrace() == log.on_call
    sys.settrace(None)
    sys.exit(status)
