"""The report: one HTML file that holds everything it needs, and a CSV for each experiment."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from ubss_core.experiments.base import Reproduction
from ubss_core.experiments.claims import RULES, Claim
from ubss_core.plots.figures import Figure, height_of

PAPERS = (
    "S. Kim and C. D. Yoo, “Underdetermined blind source separation based on subspace representation”, IEEE "
    "Trans. Signal Processing 57(7), 2009, and “Underdetermined blind source separation based on generalized "
    "Gaussian distribution”, IEEE MLSP, 2006."
)
NO_CURVES = "We have the papers' text but not their plots, so every curve here is ours."

CLAIMS_STYLE = """
.claims { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.claims th, .claims td { padding: .3rem .8rem .3rem 0; text-align: left; vertical-align: top; }
.claims td { border-top: 1px solid #8884; }
.claims td:first-child { width: 40%; }
.claims .own, .claims .full { width: 9.5rem; }
.claims td:last-child { padding-right: 0; }
.claims b { padding: .1rem .55rem; border-radius: 1rem; font-size: .9em; white-space: nowrap; color: #fff; }
.claims .reproduced { background: #177a53; }
.claims .exceeded { background: #1f66b0; }
.claims .not { background: #b54a08; }
@media (max-width: 640px) {
  .claims th { display: none; }
  .claims td, .claims td:first-child, .claims .own, .claims .full { display: block; width: auto; }
  .claims td + td { border: 0; padding-top: 0; }
  .claims td:nth-child(2)::before { content: "Ours: "; font-weight: 600; }
  .claims .full::before { content: "In the full run: "; font-weight: 600; }
}
"""
STYLE = """
body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; }
h2 { margin: 3rem 0 .25rem; line-height: 1.25; }
small, .aside { color: #566073; }
nav { display: grid; grid-template-columns: auto 1fr; gap: .2rem 1rem; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr)); }
.figures > div { min-width: 0; padding: .5rem; }
"""
# The policy makes the browser refuse any request, whatever Plotly might try.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)
AXIS = {"gridcolor": "#e3e6ec", "zerolinecolor": "#b5bcc9", "automargin": True}
LOOK = {
    "font": {"size": 14},
    "margin": {"l": 10, "r": 10, "t": 44, "b": 10},
    "title": {"x": 0, "xref": "paper", "font": {"size": 15}},
    "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
    "xaxis": AXIS,
    "yaxis": AXIS,
}


def report_files(results: Sequence[Reproduction]) -> dict[str, str]:
    """Each file's name and text."""
    tables = {f"{r.experiment.name}.csv": r.table.to_csv(index=False, lineterminator="\n") for r in results}
    return {"report.html": report_html(results)} | tables


def tally(results: Sequence[Reproduction]) -> str:
    """How many claims got each verdict."""
    own = _counted([claim for result in results for claim in result.claims])
    if not any(result.quick for result in results):
        return own
    full = _counted([claim for result in results for claim in result.full_claims or result.claims])
    return f"{own} here; {full} in the full run"


def _counted(claims: Sequence[Claim]) -> str:
    return ", ".join(
        f"{count} {verdict}" for verdict, count in sorted(Counter(c.verdict for c in claims).items())
    )


def claims_html(result: Reproduction) -> str:
    """A table that needs `CLAIMS_STYLE`. A quick form's verdicts have the full run's beside them."""
    heads = ["The paper says", "We find", "Quick verdict" if result.quick else "Verdict"]
    rows = [
        f'<td>{escape(claim.paper)}</td><td>{escape(claim.ours)}</td><td class="own">{_badge(claim)}</td>'
        for claim in result.claims
    ]
    if result.full_claims:
        heads.append("In the full run")
        for number, full in enumerate(result.full_claims):
            # Its figures are shown where they overturn the quick verdict.
            differs = full.verdict != result.claims[number].verdict
            figures = f"<br><small>{escape(full.ours)}</small>" if differs else ""
            rows[number] += f'<td class="full">{_badge(full)}{figures}</td>'
    rows.insert(0, "".join(f"<th>{head}</th>" for head in heads))
    return f'<table class="claims"><tr>{"</tr><tr>".join(rows)}</tr></table>'


def _badge(claim: Claim) -> str:
    return f'<b class="{claim.verdict.split()[0]}">{claim.verdict}</b>'


def report_html(results: Sequence[Reproduction]) -> str:
    from plotly.offline import get_plotlyjs

    contents = "".join(
        f'<a href="#{r.experiment.name}">{r.experiment.name}</a>'
        f"<span>{escape(r.experiment.title)} <small>({tally([r])})</small></span>"
        for r in results
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}"><link rel="icon" href="data:,">
<title>Kim &amp; Yoo, rerun</title><style>{STYLE}{CLAIMS_STYLE}</style>
<script>{get_plotlyjs()}</script></head>
<body><h1>Kim &amp; Yoo, rerun</h1>
<p>Claims: {tally(results)}.</p><nav>{contents}</nav>
<p class="aside">{escape(PAPERS)} {escape(NO_CURVES)}</p><p class="aside">{escape(RULES)}</p>
{"".join(map(_section, results))}</body></html>"""


def _section(result: Reproduction) -> str:
    experiment = result.experiment
    notes = "".join(f"<p><b>{heading}.</b> {escape(text)}</p>" for heading, text in result.notes.items())
    return f"""<section id="{experiment.name}"><h2>{experiment.name}: {escape(experiment.title)}</h2>
<p class="aside">{result.extent}</p>{claims_html(result)}
<div class="figures">{"".join(map(_drawn, result.figures))}</div>{notes}</section>"""


def _drawn(figure: Figure) -> str:
    from plotly.io import to_html

    styled = figure | {"layout": figure["layout"] | {"template": {"layout": LOOK}}}
    config = {"displayModeBar": False, "showSendToCloud": False}
    height = f"{height_of(figure) + 30}px"
    return to_html(
        styled, config, include_plotlyjs=False, full_html=False, default_height=height, validate=False
    )
