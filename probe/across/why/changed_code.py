"""Finds the suspects: code that the program used, and that the two releases write differently."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from probe.across.trials import Failure
from probe.across.why.divergence import CallPair
from probe.across.why.suspects import Hunk, Suspect, SuspectKind
from probe.across.why.traces import Trace, TracedFunction
from probe.errors import ProbeError
from probe.output.text import code_span
from probe.remote.value_digests import CONSTANTS, constant_digest
from probe.source import definitions
from probe.source.bindings import names_defined
from probe.source.definitions import Definition, Excerpt, own_statements
from probe.source.history.diff import differences
from probe.source.modules import Module
from probe.source.statements import Statement, statements_of, without_comments

_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)
_QUOTED_NAME = re.compile(r"[`']([A-Za-z_][\w.]*)[`']")


def counterparts(
    old: Trace, new: Trace, root: CallPair
) -> list[tuple[Definition | None, Definition | None]]:
    """Each function that ran in either release, with what the other release has in its place."""
    partners: dict[Definition, Definition] = {}
    by_name: dict[str, list[Definition]] = defaultdict(list)
    for function in old.functions:
        by_name[function.definition.qualname].append(function.definition)
    for function in new.functions:
        definition = function.definition
        namesakes = [d for d in by_name[definition.qualname] if _home(d)[1] == _home(definition)[1]]
        namesakes.sort(key=lambda namesake: _home(namesake) != _home(definition))
        if partner := next(iter(namesakes), None) or _namesake(definition, old):
            partners[definition] = partner
    # A method that moved to another class is known by the calls that it answers.
    for pair in root.descendants():
        if pair.old.function and pair.new.function:
            partners.setdefault(pair.new.function.definition, pair.old.function.definition)
    taken = set(partners.values())
    return [
        *((partners.get(f.definition), f.definition) for f in new.functions),
        *(
            (f.definition, _namesake(f.definition, new))
            for f in old.functions
            if f.definition not in taken
        ),
    ]


def _home(definition: Definition) -> list[str]:
    """Its module's name in parts, without the underscores that release 0.22 put before most."""
    return [part.strip("_") for part in definition.module.name.split(".")]


def _namesake(definition: Definition, other: Trace) -> Definition | None:
    """The function of the same name and module in the other release, even if it did not run."""
    package, _, stem = definition.module.name.rpartition(".")
    for name in dict.fromkeys([stem, stem.lstrip("_"), f"_{stem}"]):
        for candidate in other.functions_in(f"{package}.{name}"):
            if candidate.qualname == definition.qualname:
                return candidate
    return None


def _only_checks(statement: Statement) -> bool:
    """Whether the statement only imports, validates, warns or raises, and so alters no number."""
    node = statement.node
    if isinstance(node, ast.If):
        inside = [child for child in own_statements(node) if not isinstance(child, ast.If)]
        return any(map(_complains, inside)) and all(_complains(c) or _is_message(c) for c in inside)
    return (
        node is None or isinstance(node, ast.Import | ast.ImportFrom | ast.Pass) or _complains(node)
    )


def _complains(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return bool(re.search("warn|check|validate|raise", ast.unparse(node.value.func)))
    return isinstance(node, ast.Raise | ast.Assert)


def _is_message(node: ast.AST) -> bool:
    return any(re.search("msg|message", name) for name in names_defined(node))  # type: ignore[arg-type]


def _interface(definition: Definition) -> tuple[list[str], list[str], list[str]]:
    """Its parameters' names and its decorators. Its defaults are separate suspects."""
    assert isinstance(definition.node, definitions.Function)
    arguments = definition.node.args
    return (
        [each.arg for each in (*arguments.posonlyargs, *arguments.args)],
        [each.arg for each in arguments.kwonlyargs],
        [ast.dump(decorator) for decorator in definition.node.decorator_list],
    )


def _earliest(trace: Trace, statements: Iterable[Statement]) -> int | None:
    times = (trace.first_ran(statement.header) for statement in statements)
    return min((time for time in times if time is not None), default=None)


def _hunk(
    before: Sequence[Statement], after: Sequence[Statement], traces: tuple[Trace, Trace]
) -> Hunk:
    """The changed statements that ran. If one statement replaced one other, both are kept."""

    def shown(trace: Trace, statement: Statement) -> bool:
        lines = statement.header if statement.node else statement.whole  # `else:` never runs.
        return len(before) == len(after) == 1 or trace.first_ran(lines) is not None

    return Hunk(
        [statement.header for statement in before if shown(traces[0], statement)],
        [statement.header for statement in after if shown(traces[1], statement)],
    )


def _computes_alike(before: Sequence[Statement], after: Sequence[Statement]) -> bool:
    """Whether the two versions differ only in checks, or in writing `xp` for `np`.

    Since 1.2, scikit-learn says `xp` for whichever array library is in use, which is usually NumPy.
    """
    ours, theirs = (
        [(s.depth, s.code.replace("id='xp'", "id='np'")) for s in side if not _only_checks(s)]
        for side in (before, after)
    )
    return ours == theirs


def changed_function(
    old: Definition | None, new: Definition | None, traces: tuple[Trace, Trace], *, failed: bool
) -> Suspect | None:
    """A suspect if a changed line of the function ran, or else None.

    If the program `failed` in one release, a changed signature is enough, since it can refuse a
    call.
    """
    if old is None or new is None:
        return one_sided(old, new, traces)
    (old_header, *old_body), (new_header, *new_body) = statements_of(old), statements_of(new)
    stretches = [
        (before, after)
        for _, before, after in differences(old_body, new_body)
        if _earliest(traces[0], before) is not None or _earliest(traces[1], after) is not None
    ]
    computing = [stretch for stretch in stretches if not _computes_alike(*stretch)]
    shown = stretches if failed else computing or stretches
    hunks = [_hunk(before, after, traces) for before, after in shown]
    summary = "Lines that ran have changed."
    if interface_changed := failed and _interface(old) != _interface(new):
        hunks.insert(0, Hunk([old_header.header], [new_header.header]))
        summary = "Its parameters or decorators have changed."
    if not hunks:
        return None
    suspect = Suspect(new.qualname, SuspectKind.CODE, summary, old, new, hunks)
    suspect.only_checks, suspect.interface_changed = not computing, interface_changed
    suspect.ran_at = (
        _earliest(traces[0], (s for before, _ in shown for s in before)),
        _earliest(traces[1], (s for _, after in shown for s in after)),
    )
    return suspect


def one_sided(
    old: Definition | None, new: Definition | None, traces: tuple[Trace, Trace]
) -> Suspect:
    """The suspect for something that only one of the releases has."""
    present = old or new
    assert present
    header = [statements_of(present)[0].header] if present.kind != "module" else []
    having, lacking = traces if old else traces[::-1]
    summary = f"It is in {having.label}, and was not found in {lacking.label}."
    hunk = Hunk(header, []) if old else Hunk([], header)
    return Suspect(
        present.qualname or present.full_name, SuspectKind.ONE_SIDED, summary, old, new, [hunk]
    )


def defaults_of(node: ast.AST) -> dict[str, ast.expr]:
    assert isinstance(node, definitions.Function)
    arguments = node.args
    positional = [*arguments.posonlyargs, *arguments.args][::-1]
    pairs = [
        *reversed(list(zip(positional, arguments.defaults[::-1], strict=False))),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {argument.arg: default for argument, default in pairs if default}


def _ran_with(function: TracedFunction, parameter: str, default: ast.expr, key: str) -> bool:
    """Whether the function was ever called with this default as the parameter's value."""
    try:
        value = ast.literal_eval(default)
    except ValueError:
        return True  # Its value is not known without running it, so it cannot be ruled out.
    given = function.constants.get(parameter, set())
    return not isinstance(value, CONSTANTS) or constant_digest(value, key.encode()) in given


def changed_defaults(old: TracedFunction, new: TracedFunction, key: str) -> Iterator[Suspect]:
    """A suspect for each default that changed, and that the program left as it was.

    That is known because each side ran with its own default. A value that the program set would be
    the same in both runs.
    """
    before, after = defaults_of(old.definition.node), defaults_of(new.definition.node)
    for name in (name for name in after if name in before):
        if ast.dump(before[name]).replace(", kind='u'", "") == ast.dump(after[name]):
            continue
        if _ran_with(old, name, before[name], key) and _ran_with(new, name, after[name], key):
            texts = ast.unparse(before[name]), ast.unparse(after[name])
            summary = "The default went from {} to {}, and was used.".format(*map(code_span, texts))
            hunk = Hunk([_lines_of(old, before[name])], [_lines_of(new, after[name])])
            symbol = f"{new.definition.qualname.removesuffix('.__init__')}({name}=)"
            yield Suspect(
                symbol, SuspectKind.DEFAULT, summary, old.definition, new.definition, [hunk], name
            )


def _lines_of(function: TracedFunction, node: ast.expr) -> Excerpt:
    return Excerpt(function.definition.module, node.lineno, node.end_lineno or node.lineno)


def _code_lines(excerpt: Excerpt) -> list[tuple[int, str]]:
    text = _DOCSTRING.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(excerpt.lines))
    squeezed = ("".join(without_comments(line).split()) for line in text.split("\n"))
    return [(n, line.replace("'", '"')) for n, line in enumerate(squeezed, excerpt.first) if line]


def line_hunks(old: Excerpt, new: Excerpt) -> list[Hunk]:
    """Compares by lines what cannot be compared by statements: a long constant, or Cython."""
    ours, theirs = _code_lines(old), _code_lines(new)
    matcher = SequenceMatcher(None, [t for _, t in ours], [t for _, t in theirs], autojunk=False)
    hunks = []
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        before, after = ours[start:end], theirs[other_start:other_end]
        texts = ["".join(text for _, text in side).replace(",)", ")") for side in (before, after)]
        if texts[0] != texts[1]:
            hunks.append(
                Hunk(
                    [Excerpt(old.module, number, number) for number, _ in before],
                    [Excerpt(new.module, number, number) for number, _ in after],
                )
            )
    return hunks


def compiled_code(name: str, traces: tuple[Trace, Trace]) -> Suspect | None:
    """The suspect for a compiled module, unless both releases ship the same Cython source."""
    sources = [trace.codebase.files.cython_source(name) for trace in traces]
    if sources[0] is None or sources[1] is None:
        summary = "Compiled code. Its source is not installed, so whether it changed is unknown."
        return Suspect(name, SuspectKind.COMPILED, summary)
    hunks = line_hunks(_whole(sources[0]), _whole(sources[1]))
    summary = "Compiled code whose Cython source has changed. Which of its lines ran is unknown."
    return Suspect(name, SuspectKind.COMPILED, summary, hunks=hunks) if hunks else None


def _whole(module: Module) -> Excerpt:
    return Excerpt(module, 1, len(module.lines))


def missing_name(failure: Failure, traces: tuple[Trace, Trace]) -> Suspect | None:
    """The suspect for an import or attribute that failed because only one release has that name."""
    if not failure.type.endswith(("ImportError", "ModuleNotFoundError", "AttributeError")):
        return None
    names = _QUOTED_NAME.findall(failure.message)[:2]
    # Python names an attribute after its owner, and an imported name before its module.
    for symbol in (".".join(names), ".".join(names[::-1]), *names[:1]):
        old, new = (_public_definition(symbol, trace) for trace in traces)
        if (old is None) != (new is None):
            return one_sided(old, new, traces)
    return None


def _public_definition(symbol: str, trace: Trace) -> Definition | None:
    try:
        return trace.codebase.find(symbol)
    except ProbeError:
        return None
