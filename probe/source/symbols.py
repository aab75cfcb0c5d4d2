"""Reads a symbol as people type or paste it."""

import re
import unicodedata

from probe.errors import ProbeError

LONGEST_SYMBOL = 300  # Far beyond any real name. It keeps a pasted page out of searches and errors.


def parse_symbol(text: str) -> tuple[str, ...]:
    """The names in `KFold.split`, also when written as `KFold.split()` or `module:KFold.split`."""
    if len(text) > LONGEST_SYMBOL:
        raise ProbeError(f"a symbol has at most {LONGEST_SYMBOL} characters")
    # Python compares identifiers in this normal form.
    bare = unicodedata.normalize("NFKC", text).strip().strip("`").removesuffix("()")
    names = tuple(re.split(r"\.<locals>\.|::|[.:]", bare))
    if not all(name.isidentifier() for name in names):
        raise ProbeError(f"{text!r} is not a symbol; write names with dots, as in GridSearchCV.fit")
    return names
