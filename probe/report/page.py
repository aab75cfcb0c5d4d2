"""Draws a recording as HTML: a page that needs no other file, or a fragment for a notebook."""

from collections.abc import Collection, Iterator
from html import escape
from itertools import groupby

from probe.analysis.evidence import Evidence
from probe.analysis.runs import Run
from probe.output.text import printable
from probe.report import details, maps, summary
from probe.report.groups import Group

# Every rule is under one class, so that a notebook's own styles stay as they are.
_STYLE = """
.split-probe { font: 15px/1.45 system-ui, sans-serif; max-width: 58rem; margin: auto;
  overflow-wrap: anywhere }
.split-probe h2 { font-size: 1.1em; margin: 1.6em 0 .4em }
.split-probe section.inner { border-left: 3px solid #8884; padding-left: 1em }
.split-probe dl { display: grid; grid-template-columns: max-content 1fr; gap: .1em 1em; margin: 0 }
.split-probe dd { margin: 0 }
.split-probe dt, .split-probe small { opacity: .7 }
.split-probe .scroll { overflow-x: auto; margin-top: .8em }
.split-probe table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.split-probe td, .split-probe th { padding: .1em .7em; text-align: right; white-space: nowrap }
.split-probe th { border-bottom: 1px solid #8888 }
.split-probe .map { margin-top: .8em; gap: 3px 1em; align-items: center; font-size: .85em }
.split-probe svg { display: block; width: 100%; height: 16px }
.split-probe mark { padding: .05em .5em; border-radius: .3em; color: #fff; background: #666 }
.split-probe mark.identical, .split-probe mark.per-round { background: #00694d }
.split-probe mark.different, .split-probe mark.error { background: #b3261e }
.split-probe mark.unknown, .split-probe mark.reordered, .split-probe mark.warning {
  background: #8a5a00 }
"""
_BINS = 300


def _text(value: str) -> str:
    return escape(printable(value))


def _mark(word: str) -> str:
    return f'<mark class="{word}">{word}</mark>'


def _bars(cells: list[tuple[str, float, float]]) -> str:
    """One rectangle per stretch of equal (colour, top, height) cells."""
    rectangles, left = [], 0
    for (colour, top, height), stretch in groupby(cells):
        width = len(list(stretch))
        if height:
            rectangles.append(
                f'<rect x="{left}" y="{top:.2f}" width="{width}" height="{height:.2f}" '
                f'fill="{colour}"/>'
            )
        left += width
    return "".join(rectangles)


def _picture(label: str, bins: int, shapes: str) -> str:
    return (
        f'<dt>{label}</dt><dd><svg role="img" aria-label="{label}" viewBox="0 0 {bins} 1" '
        f'preserveAspectRatio="none" shape-rendering="crispEdges">{shapes}</svg></dd>'
    )


def _fold_map(run: Run, evidence: Evidence) -> Iterator[str]:
    picture = maps.fold_map(run, evidence, bins=_BINS, most_bands=24)
    yield '<dl class="map">'
    for band in picture.bands:
        train = [(maps.TRAIN_COLOUR, 0.0, share) for share in band.train.tolist()]
        test = [(maps.TEST_COLOUR, 1 - share, share) for share in band.test.tolist()]
        yield _picture(band.label, len(train), _bars(train) + _bars(test))
    for name, codes in picture.strips.items():
        cells = [(maps.strip_colour(code), 0.0, 1.0) for code in codes.tolist()]
        yield _picture(name, len(cells), _bars(cells))
    yield (
        f"</dl><small>Rows 0 to {picture.rows - 1:,}{' of its own data' if run.parent else ''}: "
        f'<b style="color:{maps.TRAIN_COLOUR}">■</b> train, '
        f'<b style="color:{maps.TEST_COLOUR}">■</b> test'
        f"{'; grey in a strip is a mix' if picture.strips else ''}</small>"
    )


def _section(group: Group, evidence: Evidence) -> Iterator[str]:
    run = group.example
    verdict = "" if run.kind == "holdout" else _mark(run.verdict)
    yield '<section class="inner">' if run.parent else "<section>"
    yield f"<h2>{_text(details.heading(group))} {verdict}</h2><dl>"
    for label, text in details.facts(run, preview=evidence.is_preview):
        yield f"<dt>{label}</dt><dd>{_text(text)}</dd>"
    yield "</dl>"
    if folds := details.fold_table(run, evidence):
        yield '<div class="scroll"><table><tr>'
        yield "".join(f"<th>{name}</th>" for name in folds.header) + "</tr>"
        for row in folds.rows:
            yield "<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in row) + "</tr>"
        yield f"</table></div><small>{_text(folds.caption)}</small>"
        yield from _fold_map(run, evidence)
    yield "</section>"


def _body(evidence: Evidence, ignore: Collection[str]) -> Iterator[str]:
    yield f"<p><b>split-probe</b>: {_text(summary.environment_line(evidence.environment))}</p>"
    if evidence.is_preview:
        yield f"<p><b>{summary.PREVIEW_NOTICE}</b></p>"
    said = summary.Summary(evidence, ignore)
    shown, rest = said.groups, said.left_out
    for section in shown:
        yield from _section(section, evidence)
    if rest or not shown:
        yield f"<p>{_text(rest or summary.NOTHING_RECORDED)}</p>"
    yield "<h2>Findings</h2>"
    findings = [finding for finding in evidence.findings if finding.code not in ignore]
    for finding in findings:
        yield (
            f"<p>{_mark(finding.level)} <b>{finding.code}</b><br>{_text(finding.message)}"
            f"<br>Fix: {_text(finding.fix)}</p>"
        )
    if ignored := len(evidence.findings) - len(findings):
        yield f"<p>{ignored:,} hidden by --ignore.</p>"
    elif not findings:
        yield "<p>No findings from the checks that ran.</p>"
    yield "<h2>Not seen or not checked</h2><ul>"
    yield from (f"<li>{_text(gap)}</li>" for gap in summary.gaps(evidence))
    yield "</ul>"


def html_fragment(evidence: Evidence, ignore: Collection[str] = ()) -> str:
    # The second class keeps a notebook from reading dollar signs in parameters as mathematics.
    opening = f'<style>{_STYLE}</style><div class="split-probe tex2jax_ignore mathjax_ignore">'
    return "\n".join([opening, *_body(evidence, ignore), "</div>"])


def html_page(evidence: Evidence, ignore: Collection[str] = ()) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        f"<title>split-probe {'preview' if evidence.is_preview else 'report'}</title></head>\n"
        f'<body style="margin:1rem">{html_fragment(evidence, ignore)}</body></html>\n'
    )
