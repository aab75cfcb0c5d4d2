"""The `--json` document."""

import json
import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from probe.analysis.evidence import Evidence


def evidence_result(evidence: "Evidence", ignore: Collection[str] = ()) -> dict[str, Any]:
    places = {run: place for place, run in enumerate(evidence.runs)}
    return {
        "environment": dict(evidence.environment),
        "preview": evidence.is_preview,
        "runs": [
            {
                "name": run.name,
                "depth": run.depth,
                "verdict": run.verdict,
                "candidates": run.candidates,
                "fits": len(run.fits),
                "fingerprint": run.fingerprint,
                "expected_fits": run.expected_fits,
                "parent": places[run.parent] if run.parent else None,
                "location": run.location,
                "splitter": run.splitter.text,
                "seed": run.splitter.seed,
                "cause": run.judgement.cause,
            }
            for run in evidence.runs
        ],
        "findings": [
            {
                "code": f.code,
                "level": f.level,
                "message": f.message,
                "fix": f.fix,
                "run": places[f.run],
            }
            for f in evidence.findings
            if f.code not in ignore
        ],
        "unchecked": evidence.unchecked,
    }


def write_results(destination: str, results: Sequence[dict[str, Any]]) -> None:
    """`-` is standard output."""
    from probe.storage.files import written_whole

    text = json.dumps({"format": 1, "results": list(results)}, indent=2) + "\n"
    if destination == "-":
        sys.stdout.write(text)
        return
    with written_whole(destination) as file:
        file.write(text.encode())
