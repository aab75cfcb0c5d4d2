"""Finds the lines of scikit-learn that decide an answer."""

import contextlib
from typing import NamedTuple

from probe.errors import ProbeError
from probe.questions.answers import Answer
from probe.source.links import link_to
from probe.source.lookup import Codebase
from probe.source.statements import pick


class DecidingLines(NamedTuple):
    name: str
    url: str | None
    why_no_link: str


def deciding_lines(answer: Answer, codebase: Codebase) -> DecidingLines | None:
    """None if the release has none of the question's places, as after a rewrite."""
    changed = answer.comparison.changed if answer.comparison else []
    # The shortest name is the likeliest to be the class that the others build on.
    splitter = min(changed, key=len, default="").partition("(")[0]
    for place in answer.question.places:
        with contextlib.suppress(ProbeError):
            definition = codebase.find(place.symbol.replace("{changed}", splitter))
            link = link_to(
                pick(definition, place.pattern)[0] if place.pattern else definition.excerpt
            )
            return DecidingLines(definition.qualname, link.url, link.why_not)
    return None
