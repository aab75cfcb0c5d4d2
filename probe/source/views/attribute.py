"""Shows where an attribute is set, in the terminal and as Markdown."""

from collections.abc import Iterator

from rich.text import Text

from probe.output.console import plain
from probe.output.markdown import bullets, fenced, linked, paragraphs
from probe.output.text import code_span
from probe.source.attributes import Attribute, Setter
from probe.source.definitions import Excerpt
from probe.source.links import link_to
from probe.source.views.definition import NEWLINE, code_listing, numbered_lines, whereabouts

_MOST_WITH_CODE = 6  # `coef_` is set in dozens of functions, which are then only listed.


def _span(setter: Setter) -> Excerpt:
    return setter.statements[0]._replace(last=setter.statements[-1].last)


def _count(attribute: Attribute) -> str:
    count = len(attribute.setters)
    return "one function" if count == 1 else f"{count} functions"


def describe_attribute(attribute: Attribute, *, colour: bool) -> Text:
    release = link_to(_span(attribute.setters[0])).release
    about = f"  attribute, set in {_count(attribute)}, {release}".rstrip(", ")
    lines = [Text.assemble(plain(attribute.name, "bold"), plain(about))]
    if len(attribute.setters) > _MOST_WITH_CODE:
        return NEWLINE.join([*lines, Text(), *_listed(attribute)])
    for setter in attribute.setters:
        lines += [Text(), plain(setter.function.qualname, "bold"), *whereabouts(_span(setter))]
        lines += [code_listing(statement, colour=colour) for statement in setter.statements]
    return NEWLINE.join(lines)


def _listed(attribute: Attribute) -> Iterator[Text]:
    width = max(len(setter.function.qualname) for setter in attribute.setters)
    for function, (first, *_) in attribute.setters:
        place = plain(f"  {first.module.path}:{first.first}", "dim")
        yield Text.assemble(plain(f"{function.qualname:{width}}"), place)
    yield Text()
    yield plain(f"To see the code, put your estimator's class first: CLASS.{attribute.name}")


def attribute_markdown(attribute: Attribute) -> str:
    release = link_to(_span(attribute.setters[0])).release
    where = f"In {release}, " if release else ""
    blocks = [f"{where}{code_span(attribute.name)} is set in {_count(attribute)}."]
    names = [
        linked(code_span(setter.function.qualname), link_to(_span(setter)).url)
        for setter in attribute.setters
    ]
    if len(names) > _MOST_WITH_CODE:
        return paragraphs([*blocks, bullets(names)])
    for name, setter in zip(names, attribute.setters, strict=True):
        code = (line for statement in setter.statements for _, line in numbered_lines(statement))
        blocks += [f"In {name}:", fenced(code, "python")]
    return paragraphs(blocks)
