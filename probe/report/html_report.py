"""Draws a recording as HTML: a page that needs no other file, or a fragment for a notebook.

Both are saved and passed on, so neither quotes a line of code, which can hold a password or data.
"""

from collections.abc import Collection, Iterator
from html import escape

from probe.analysis.evidence import Evidence
from probe.analysis.findings import Finding
from probe.output.text import printable
from probe.report import details
from probe.report import summary as wording
from probe.report.diagnostics import cause_of
from probe.report.html_maps import fold_map_html
from probe.report.measured_scores import measurement_of
from probe.report.run_groups import RunGroup
from probe.report.run_lines import VERDICT_WORDS, RunLine, place_of
from probe.report.summary import Summary

# Every rule is under one class, so that a notebook's own styles stay as they are. Backgrounds are
# translucent, so they suit a light page and a dark one.
_STYLE = """
.split-probe { font: 15px/1.45 system-ui, sans-serif; max-width: 58rem; margin: auto;
  overflow-wrap: anywhere }
.split-probe h1 { font-size: 1.35em; margin: .3em 0 }
.split-probe h2 { font-size: 1.15em; margin: 1.4em 0 .4em }
.split-probe h3 { font-size: 1em; margin: 1.5em 0 .4em }
.split-probe p { margin: .4em 0 }
.split-probe pre { margin: .4em 0; padding: .4em .6em; background: #8882; font-size: .87em;
  white-space: pre; overflow-x: auto; color: inherit }
.split-probe .card { margin: .6em 0; padding: .2em .8em; border-left: 4px solid #8886 }
.split-probe .card.error { border-color: #d93025; background: #d9302514 }
.split-probe .card.warning { border-color: #c98500; background: #c9850014 }
.split-probe .card.inner { margin-left: 1em }
.split-probe .run, .split-probe .key { display: flex; flex-wrap: wrap; gap: .1em 1em }
.split-probe dl { display: grid; grid-template-columns: max-content 1fr; gap: .1em 1em; margin: 0 }
.split-probe dd { margin: 0; min-width: 0 }
.split-probe dt, .split-probe small, .split-probe .axis-name { opacity: .75 }
.split-probe .scroll { overflow-x: auto; margin-top: .8em }
.split-probe table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.split-probe td, .split-probe th { padding: .1em .7em; text-align: right; white-space: nowrap }
.split-probe th { border-bottom: 1px solid #8888; white-space: normal; overflow-wrap: normal }
@media (max-width: 30rem) {
  .split-probe table { font-size: .8em }
  .split-probe td, .split-probe th { padding: .1em .35em } }
.split-probe .map { margin-top: .8em; gap: 3px 1em; align-items: center; font-size: .85em }
.split-probe svg { display: block; width: 100%; height: 16px }
.split-probe .axis { display: flex; justify-content: space-between; border-top: 1px solid #888 }
.split-probe .axis-name { text-align: center }
.split-probe .key { font-size: .85em }
.split-probe .key i { display: inline-block; width: .8em; height: .8em; margin-right: .3em }
.split-probe mark { padding: .05em .5em; border-radius: .3em; color: #fff; background: #666;
  white-space: nowrap }
.split-probe mark.identical, .split-probe mark.per-round { background: #00694d }
.split-probe mark.different, .split-probe mark.error { background: #b3261e }
.split-probe mark.unknown, .split-probe mark.reordered, .split-probe mark.warning {
  background: #8a5a00 }
"""


def _text(value: str) -> str:
    return escape(printable(value))


def _code(lines: list[str]) -> str:
    return "<pre>" + "\n".join(map(_text, lines)) + "</pre>" if lines else ""


def _finding(finding: Finding) -> Iterator[str]:
    place = _text(place_of(finding.location, finding.run.owner))
    level = finding.level
    yield f'<div class="card {level}"><p><mark class="{level}">{level}</mark>'
    yield f"<b>{finding.code}</b> at {place}</p>"
    yield f"<p>{_text(cause_of(finding))}</p>"
    if measurement := measurement_of(finding):
        yield f"<p>{_text(measurement)}</p>"
    yield f"<p><b>Fix:</b> {_text(finding.fix)}</p>"
    yield _code(finding.fix_code.splitlines()) + "</div>"


def _badges(group: RunGroup) -> str:
    verdict = group.example.verdict
    words = VERDICT_WORDS[verdict]
    if group.is_faulty:  # Identical splits must not make a faulty run look sound.
        badge = f'<mark class="{group.level}">{group.level}</mark>'
        return f"<small>{words}</small> {badge}" if words else badge
    return f'<mark class="{verdict}">{words}</mark>' if words else ""


def _run(number: int, line: RunLine) -> Iterator[str]:
    group = line.group
    kinds = ["card", *[str(group.level)] * group.is_faulty, *["inner"] * bool(group.parent)]
    yield f'<div class="{" ".join(kinds)}"><p class="run"><b>{number}. {_text(line.place)}</b>'
    yield from (f"<span>{_text(cell)}</span>" for cell in (line.model, line.splitter) if cell)
    yield f"<b>{_text(line.score)}</b>{_badges(group)}</p>"
    yield from (f"<p><small>{_text(remark)}</small></p>" for remark in line.remarks)
    yield "</div>"


def _details(group: RunGroup, summary: Summary) -> Iterator[str]:
    run, evidence = group.example, summary.evidence
    heading = f"{summary.numbers[group]}. {_text(details.heading(group))}"
    yield f"<section><h3>{heading} {_badges(group)}</h3><dl>"
    for label, text in details.facts(run, preview=evidence.is_preview):
        yield f"<dt>{label}</dt><dd>{_text(text)}</dd>"
    yield "</dl>"
    if folds := details.fold_table(run, evidence):
        yield '<div class="scroll"><table><tr>'
        yield "".join(f"<th>{name}</th>" for name in folds.header) + "</tr>"
        for row in folds.rows:
            yield "<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in row) + "</tr>"
        yield f"</table></div><small>{_text(folds.caption)}</small>"
        yield from fold_map_html(run, summary)
    yield "</section>"


def _short_report(summary: Summary) -> Iterator[str]:
    evidence = summary.evidence
    yield f"<h1>{_text(summary.closing)}</h1>"
    versions = wording.environment_line(evidence.environment)
    yield f"<p><small>split-probe: {_text(versions)}</small></p>"
    if evidence.is_preview:
        yield f"<p><b>{wording.PREVIEW_NOTICE}</b></p>"
    if crash := wording.crash_notice(evidence):
        yield f'<div class="card error"><p><b>{_text(crash)}</b></p></div>'
    for finding in summary.findings:
        yield from _finding(finding)
    if summary.lines:
        yield "<h2>Runs</h2>"
    for number, line in enumerate(summary.lines, 1):
        yield from _run(number, line)
    sentences = filter(None, [summary.left_out, *summary.relations])
    yield from (f"<p>{_text(sentence)}</p>" for sentence in sentences)
    if gaps := wording.gaps(evidence):
        yield "<h2>Not checked</h2><ul>"
        yield from (f"<li>{_text(gap)}</li>" for gap in gaps)
        yield "</ul>"


def _html(evidence: Evidence, ignore: Collection[str], *, in_notebook: bool) -> str:
    summary = Summary(evidence, ignore, most_runs=wording.MOST_RUNS_IN_FULL)
    # The second class keeps a notebook from reading dollar signs in parameters as mathematics.
    parts = [f'<style>{_STYLE}</style><div class="split-probe tex2jax_ignore mathjax_ignore">']
    parts += _short_report(summary)
    folds = [part for group in summary.groups for part in _details(group, summary)]
    if folds and in_notebook:
        parts += ["<details><summary>Folds and maps</summary>", *folds, "</details>"]
    elif folds:
        parts += ["<h2>Folds and maps</h2>", *folds]
    return "\n".join([*filter(None, parts), "</div>"])


def html_fragment(evidence: Evidence, ignore: Collection[str] = ()) -> str:
    return _html(evidence, ignore, in_notebook=True)


def html_page(evidence: Evidence, ignore: Collection[str] = ()) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        f"<title>split-probe {'preview' if evidence.is_preview else 'report'}</title></head>\n"
        f'<body style="margin:1rem">{_html(evidence, ignore, in_notebook=False)}</body></html>\n'
    )
