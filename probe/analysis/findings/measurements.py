"""Says what a leak is worth, from the replays that `probe run --measure` recorded."""

from dataclasses import replace

from probe.analysis.findings.finding import Finding, Measured, Scene
from probe.capture.log import COMPARISON, Replay

_NOT_KEPT = (
    "the probe has no copy of its data: it was too large, not a plain table, predicted a few "
    "rows at a time, or used inside another estimator or process"
)


def _obstacle(finding: Finding) -> str:
    """Why the leak cannot be replayed, as far as a recording without copies can show."""
    step, run = finding.step, finding.run
    assert step is not None
    if step.role == "statistic":
        return "the statistic is computed by hand, so there is no estimator to fit again"
    if step.role == "choice":
        return "the program picks the columns itself, so there is no transformer to fit again"
    if step.is_reused:
        return "the program puts the predictions in the table itself"
    if step.role == "other":
        return f"a {step.name} cannot transform rows that it has not seen"
    if step.continues:
        return "the step was fitted piece by piece"
    if run.pooled_score is not None:
        return "the score is of several models' predictions together"
    if not run.is_scored or run.metric == COMPARISON:
        return "the program works out the score itself; a metric of scikit-learn's can be replayed"
    if all(fit.score is None for fit in run.fits):
        return "the metric gives no single number"
    if run.kind in ("curve", "foreign") or any(each.path_length > 1 for each in run.attempts):
        return f"the loop of {run.name} cannot be replayed"
    return ""


def _replay_for(finding: Finding, scene: Scene) -> Replay | None:
    """In a loop each fold has a step of its own, so the line is what they have in common."""
    assert finding.step is not None
    leak = finding.step.location, finding.step.learns
    activities = {attempt.activity.id for attempt in finding.run.attempts}
    for replay in scene.log.replays:
        steps = filter(None, map(scene.steps.get, replay.steps))
        if replay.activity in activities and any((s.location, s.learns) == leak for s in steps):
            return replay
    return None


def with_measurement(finding: Finding, scene: Scene) -> Finding:
    obstacle = _obstacle(finding)
    if not scene.log.measures:
        return replace(finding, can_be_measured=not obstacle)
    replay = _replay_for(finding, scene)
    if replay is None or replay.reported is None or replay.without_leak is None:
        reason = obstacle or (replay and replay.problem) or _NOT_KEPT
        return replace(finding, not_measured=reason)
    lines = (scene.steps[name].location for name in replay.steps if name in scene.steps)
    others = tuple(line for line in dict.fromkeys(lines) if line and line != finding.location)
    measured = Measured(replay.reported, replay.without_leak, others)
    return replace(finding, measured=measured, can_be_measured=True)
