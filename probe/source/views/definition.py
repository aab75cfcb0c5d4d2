"""Shows a definition, in the terminal and as Markdown."""

import ast
import textwrap
from collections.abc import Iterator, Sequence

from rich.text import Text

from probe.output.highlight import highlighted
from probe.output.markdown import as_text, fenced, linked, paragraphs
from probe.output.text import code_span, printable
from probe.source.definitions import (
    Definition,
    Excerpt,
    Scope,
    is_prose,
    last_line,
    own_statements,
)
from probe.source.links import link_to
from probe.source.lookup import Codebase, Found
from probe.source.outline import Method, Section, outline
from probe.source.resolver import Base, Opaque
from probe.source.statements import pick, statements_of

NEWLINE = Text("\n")
# As many other definitions of the name as fit on a line or two.
_MOST_NAMESAKES = 3


def numbered_lines(excerpt: Excerpt, *, docstrings: bool = False) -> list[tuple[int, str]]:
    """The excerpt's lines with their true numbers. A folded docstring keeps its first line."""
    text = printable(excerpt.text, keep_lines=True)
    lines = dict(enumerate(text.split("\n"), excerpt.first))
    for node in () if docstrings else _long_docstrings(excerpt.module.tree, excerpt):
        assert isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        opening = lines[node.lineno]
        summary = str(node.value.value).strip().partition("\n")[0].replace('"""', "'''")
        folded = range(node.lineno + 1, last_line(node) + 1)
        margin = opening.removesuffix(opening.lstrip())
        lines[node.lineno] = f'{margin}"""{printable(summary)} [+{len(folded)} lines]"""'
        for number in folded:
            del lines[number]
    return list(lines.items())


def _long_docstrings(scope: ast.AST, excerpt: Excerpt) -> Iterator[ast.stmt]:
    for node in own_statements(scope):
        if isinstance(node, Scope) and node.lineno <= excerpt.last:
            if last_line(node) >= excerpt.first:
                yield from _long_docstrings(node, excerpt)
        elif is_prose(node) and excerpt.first <= node.lineno < last_line(node) <= excerpt.last:
            # Folding must not hide code that shares a line with the docstring.
            before = excerpt.module.lines[node.lineno - 1][: node.col_offset]
            after = excerpt.module.lines[last_line(node) - 1].encode()[node.end_col_offset :]
            if not before.strip() and not after.lstrip().startswith(b";"):
                yield node


def code_listing(excerpt: Excerpt, *, docstrings: bool = False, colour: bool = True) -> Text:
    """Highlighted code beside its true line numbers."""
    return _listing(numbered_lines(excerpt, docstrings=docstrings), colour)


def _listing(numbered: Sequence[tuple[int, str]], colour: bool) -> Text:
    width = len(str(max(number for number, _ in numbered)))
    rows = [(f"{number:{width}}" + ("  " if line else ""), line) for number, line in numbered]
    return highlighted(rows) if colour else Text("\n".join(map("".join, rows)))


def describe(
    codebase: Codebase,
    found: Found,
    *,
    patterns: Sequence[str] = (),
    docstrings: bool = False,
    whole: bool = False,
    colour: bool = True,
) -> Text:
    """All that `probe source` prints about a definition."""
    definition = found.definition
    excerpts = pick(definition, *patterns) if patterns else [definition.excerpt]
    release = link_to(definition.excerpt).release
    title = Text(printable(definition.full_name), "bold")
    parts = [Text.assemble(title, printable(f"  {definition.kind}, {release}".rstrip(", ")))]
    parts += [Text(printable(note), "yellow") for note in _notes(codebase, found)]
    for excerpt in excerpts:
        parts += [Text(), *whereabouts(excerpt), Text()]
        if definition.kind == "class" and not (patterns or whole):
            parts += _outline(outline(codebase.resolver, definition), docstrings, colour)
        else:
            parts.append(code_listing(excerpt, docstrings=docstrings, colour=colour))
    return NEWLINE.join(parts)


def definition_markdown(
    codebase: Codebase,
    found: Found,
    *,
    patterns: Sequence[str] = (),
    docstrings: bool = False,
    whole: bool = False,
) -> str:
    """The definition for pasting. Its links carry the line numbers, and it holds no local path."""
    definition = found.definition
    name = code_span(definition.qualname or definition.full_name)
    blocks = []
    for excerpt in pick(definition, *patterns) if patterns else [definition.excerpt]:
        link = link_to(excerpt)
        where = f" in {link.release}" if link.release else ""
        no_link = "" if link.url else f" (no link: {link.why_not})"
        blocks.append(f"From {linked(name, link.url)}{where}{no_link}:")
        if definition.kind == "class" and not (patterns or whole):
            (cls, methods), *_ = outline(codebase.resolver, definition)
            rows = _own_outline(cls, methods, docstrings)
        else:
            rows = numbered_lines(excerpt, docstrings=docstrings)
        blocks.append(fenced((line for _, line in rows), "python"))
    return paragraphs([*blocks, " ".join(map(as_text, _notes(codebase, found)))])


def _notes(codebase: Codebase, found: Found) -> Iterator[str]:
    """What a reader might get wrong about the definition, such as which class it comes from."""
    definition, owner, parent = found.definition, found.owner, found.definition.parent
    if owner and parent and owner.kind == "class" and parent != owner:
        yield from _inheritance(codebase, owner, parent)
    if (
        parent
        and parent.kind == "class"
        and not codebase.resolver.bound_in(parent, definition.name)
    ):
        yield "This is a stub for type checkers. The real one, if any, is made at run time."
    if parent and definition.kind == "closure":
        yield f"It is not a method: {parent.qualname} defines it each time it runs."
    if others := [other.full_name for other in found.passed_over]:
        more = len(others) - _MOST_NAMESAKES
        listed = ", ".join(others[:_MOST_NAMESAKES]) + (f" and {more} more" if more > 0 else "")
        yield f"Also named {definition.name}: {listed}."


def _inheritance(codebase: Codebase, heir: Definition, supplier: Definition) -> list[str]:
    caveats: list[str] = []
    for base in codebase.resolver.ancestry(heir):
        if base == supplier:
            return [f"{heir.name} inherits it from {supplier.name}.", *caveats]
        if isinstance(base, Opaque) and base.module != "builtins":
            caveats.append(f"{base.full_name} comes first and may override it, but cannot be read.")
    return []


def whereabouts(excerpt: Excerpt) -> list[Text]:
    link = link_to(excerpt)
    return [
        Text(printable(f"{excerpt.module.file}:{excerpt.first}"), "dim"),
        Text(printable(link.url or f"No link: {link.why_not}."), "cyan" if link.url else "dim"),
    ]


def _own_outline(cls: Base, own: Sequence[Method], docstrings: bool) -> list[tuple[int, str]]:
    assert isinstance(cls, Definition) and isinstance(cls.node, ast.ClassDef)
    header = statements_of(cls)[0].header
    if is_prose(cls.node.body[0]):
        header = header._replace(last=last_line(cls.node.body[0]))
    rows = numbered_lines(header, docstrings=docstrings)
    return rows + [(method.line, f"    {_signature(method)}") for method in own]


def _outline(sections: Sequence[Section], docstrings: bool, colour: bool) -> Iterator[Text]:
    (cls, own), *inherited = sections
    yield _listing(_own_outline(cls, own, docstrings), colour)
    for base, methods in inherited:
        yield Text()
        if isinstance(base, Opaque):
            yield Text(printable(f"From {base.full_name}, which has no Python source here"))
            continue
        place = printable(f"  {base.module.path}:{base.excerpt.first}")
        yield Text.assemble("From ", (base.name, "bold"), (place, "dim"))
        names = ", ".join(method.name for method in methods) or "no further methods"
        yield Text(textwrap.fill(names, 80, initial_indent="    ", subsequent_indent="    "))


def _signature(method: Method) -> str:
    """The method's `def` line, shortened to about the width of a terminal."""
    room = 68 - min(len(method.name), 40)
    arguments = textwrap.shorten(ast.unparse(method.function.args), room, placeholder=" ...")
    return printable(f"def {method.name}({arguments})")
