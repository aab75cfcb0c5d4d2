"""The `--json` document, and a recording's entry in it. docs/commands.md describes the keys."""

import json
import math
import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from probe.analysis.evidence import Evidence
    from probe.analysis.runs import Run


def evidence_result(evidence: "Evidence", ignore: Collection[str] = ()) -> dict[str, Any]:
    from probe.analysis.scores import best_candidate
    from probe.report.relation_sentences import sentence_of

    def score_of(run: "Run") -> float | None:
        best = best_candidate(run)
        return best.mean if best and math.isfinite(best.mean) else None  # JSON has no infinity.

    places = {run: place for place, run in enumerate(evidence.runs)}
    return {
        "environment": dict(evidence.environment),
        "preview": evidence.is_preview,
        "crash": evidence.log.crash,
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
                "reason": run.reason,
                "cause": run.judgement.cause,
                "score": score_of(run),
                "pooled": run.pooled_score is not None,
                "test": run.owner.test_name or None,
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
                "other_runs": [places[run] for run in f.other_runs],
                "location": f.location,
                "scored_at": f.scored_at,
                "rows": None if f.rows is None else len(f.rows),
                "fix_code": f.fix_code,
                "measured": f.measured
                and {"reported": f.measured.reported, "without_leak": f.measured.without_leak},
                "not_measured": f.not_measured or None,
                "can_be_measured": f.can_be_measured,
            }
            for f in evidence.findings
            if f.code not in ignore
        ],
        "relations": [
            {
                "kind": relation.kind.value,
                "run": places[relation.run],
                "other": places[relation.other] if relation.other else None,
                "message": sentence_of(relation),
            }
            for relation in evidence.relations
        ],
        "unchecked": evidence.unchecked,
    }


def write_results(destination: str, results: Sequence[dict[str, Any]]) -> None:
    """Write the document to a file, or to standard output if `destination` is `-`."""
    from probe.storage.files import written_whole

    text = json.dumps({"format": 1, "results": list(results)}, indent=2) + "\n"
    if destination == "-":
        sys.stdout.write(text)
        return
    with written_whole(destination) as file:
        file.write(text.encode())
