"""Which findings the program's own `# probe: ignore[CODE]` comments silence."""

from collections.abc import Iterator

from probe.analysis.codes import CODES, unknown_code
from probe.analysis.findings import Finding
from probe.capture.log import Log


def is_silenced(finding: Finding, log: Log) -> bool:
    """The comment may stand on the line to change, or on the line that ran or scored the model."""
    locations = filter(None, (finding.location, finding.run.location, finding.scored_at))
    return any(finding.code in log.ignore_comments.get(location, ()) for location in locations)


def faulty_comments(log: Log) -> Iterator[str]:
    for location, codes in log.ignore_comments.items():
        if not codes:
            yield f"the comment at {location} names no code: write `# probe: ignore[CODE]`"
        for code in codes:
            if code not in CODES:
                yield f"the comment at {location}: {unknown_code(code)}"
