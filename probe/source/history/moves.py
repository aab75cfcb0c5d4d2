"""Finds where a definition came from when its file did not have it in the commit before."""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from probe.source.bindings import by_precedence, names_defined
from probe.source.definitions import Definition
from probe.source.history.commits import Commits
from probe.source.modules import Module, UnreadableSource
from probe.source.statements import statements_of, without_comments

# A whole release alters hundreds of files. Then only those that define the name are parsed.
MOST_FILES_PARSED_BLINDLY = 30
# The share of words that two versions must have in common. An equal name is evidence in itself,
# so less will do. Under another name it is half, as git asks of a renamed file.
LIKENESS_UNDER_SAME_NAME = 0.3
LIKENESS_UNDER_OTHER_NAME = 0.5
FEWEST_WORDS_TO_RECOGNISE = 15  # One `return self` looks like any other.


def definition_in(module: Module | None, qualname: str) -> Definition | None:
    """What stands under `qualname` in this very file, with no import or base class followed."""
    if module is None:
        return None
    found = Definition.of_module(module)
    for name in filter(None, qualname.split(".")):
        statements = by_precedence(getattr(found.node, "body", []), hints=True)
        node = next((node for node in statements if name in names_defined(node)), None)
        if node is None:
            return None
        found = Definition(module, node, name, found)
    return found


def predecessor(
    commits: Commits, parent: str, commit: str, definition: Definition
) -> Definition | None:
    """The definition of `parent` that `commit` moved or renamed to `definition`."""
    words = _words(definition)
    best, best_likeness = None, 0.0
    for old, remains in _candidates(commits, parent, commit, definition):
        same_name = old.qualname == definition.qualname
        if not same_name and len(words) < FEWEST_WORDS_TO_RECOGNISE:
            continue
        needed = LIKENESS_UNDER_SAME_NAME if same_name else LIKENESS_UNDER_OTHER_NAME
        likeness = _likeness(_words(old), words, needed)
        # What stays behind may be a deprecated shell. If it is the real thing, this is a copy.
        if likeness > best_likeness and not (
            remains and _likeness(_words(old), _words(remains), likeness)
        ):
            best, best_likeness = old, likeness
    return best


def _candidates(
    commits: Commits, parent: str, commit: str, definition: Definition
) -> Iterator[tuple[Definition, Definition | None]]:
    """Old definitions that could be this one, each with what now stands in its place."""
    paths = commits.altered_paths(parent, commit)
    outermost = definition.qualname.partition(".")[0]
    defines = re.compile(rb"(?:def|class) %s\b" % outermost.encode())
    folder = posixpath.dirname(str(definition.module.file))
    for path in paths:
        before, after = commits.module(parent, path), commits.module(commit, path)
        if before is None or not (
            len(paths) <= MOST_FILES_PARSED_BLINDLY
            or path == str(definition.module.file)
            or (defines.search(before.content) if outermost else posixpath.dirname(path) == folder)
        ):
            continue
        with contextlib.suppress(UnreadableSource):
            namesake = definition_in(before, definition.qualname)
            if namesake:
                yield namesake, definition_in(after, definition.qualname)
            for old in Definition.of_module(before).descendants():
                same_sort = type(old.node) is type(definition.node)
                if same_sort and not definition_in(after, old.qualname):
                    yield old, None


def _words(definition: Definition) -> list[str]:
    code = "\n".join(statement.header.text for statement in statements_of(definition))
    # `self` is so common that it makes any two methods look alike.
    return [word for word in re.findall(r"\w+", without_comments(code)) if word != "self"]


def _likeness(old: list[str], new: list[str], needed: float) -> float:
    """The share of words that the two have in common, or 0 if that is less than `needed`."""
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    likeness = matcher.ratio() if matcher.quick_ratio() >= needed else 0.0
    return likeness if likeness >= needed else 0.0
