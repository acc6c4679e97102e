"""The report: one HTML file that holds everything it needs, and a CSV for each experiment."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from ubss_core.experiments.base import Experiment, Reproduction
from ubss_core.experiments.claims import RULES, Claim
from ubss_core.experiments.full_run import recorded_claims
from ubss_core.plots.page import drawn, whole_page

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
.claims .recorded, .claims .live { width: 30%; }
.claims td:last-child { padding-right: 0; }
.claims b { padding: .1rem .55rem; border-radius: 1rem; font-size: .9em; white-space: nowrap; color: #fff; }
.claims .reproduced { background: #177a53; }
.claims .exceeded { background: #1f66b0; }
.claims .not { background: #b54a08; }
@media (max-width: 640px) {
  .claims th { display: none; }
  .claims td, .claims td:first-child, .claims :is(.own, .full, .recorded, .live) {
    display: block; width: auto;
  }
  .claims td + td { border: 0; padding-top: 0; }
  .claims td:nth-child(2)::before { content: "Ours: "; font-weight: 600; }
  .claims .full::before { content: "In the full run: "; font-weight: 600; }
  .claims td.recorded::before { content: "Recorded: "; }
  .claims .live::before { content: "Live: "; font-weight: 600; }
}
"""
STYLE = """
nav { display: grid; grid-template-columns: auto 1fr; gap: .2rem 1rem; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr)); }
.figures > div { min-width: 0; padding: .5rem; }
"""


def report_files(results: Sequence[Reproduction]) -> dict[str, str]:
    """Each file's name and text."""
    tables = {f"{r.experiment.name}.csv": r.table.to_csv(index=False, lineterminator="\n") for r in results}
    return {"report.html": report_html(results)} | tables


def tally(results: Sequence[Reproduction]) -> str:
    """How many claims got each verdict."""
    own = counted([claim for result in results for claim in result.claims])
    if not any(result.quick for result in results):
        return own
    full = counted([claim for result in results for claim in result.full_claims or result.claims])
    return f"{own} here; {full} in the full run"


def counted(claims: Sequence[Claim]) -> str:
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
    return _table(["".join(f"<th>{head}</th>" for head in heads), *rows])


def record_html(experiment: Experiment, live: Reproduction | None) -> str:
    """The Papers page's table, which needs `CLAIMS_STYLE`: recorded verdicts, then a live run's."""
    heads = [
        "The paper says",
        f"Recorded full run: {experiment.trials} trials",
        f"Live {live.extent.lower()}" if live else "Live",
    ]
    rows = ["".join(f"<th>{head}</th>" for head in heads)]
    for number, recorded in enumerate(recorded_claims()[experiment.name]):
        now = _finding(live.claims[number]) if live else "…"
        rows.append(
            f'<td>{escape(recorded.paper)}</td><td class="recorded">{_finding(recorded)}</td>'
            f'<td class="live">{now}</td>'
        )
    return _table(rows)


def _table(rows: Sequence[str]) -> str:
    return f'<table class="claims"><tr>{"</tr><tr>".join(rows)}</tr></table>'


def _finding(claim: Claim) -> str:
    return f"{_badge(claim)} {escape(claim.ours)}"


def _badge(claim: Claim) -> str:
    return f'<b class="{claim.verdict.split()[0]}">{claim.verdict}</b>'


def report_html(results: Sequence[Reproduction]) -> str:
    contents = "".join(
        f'<a href="#{r.experiment.name}">{r.experiment.name}</a>'
        f"<span>{escape(r.experiment.title)} <small>({tally([r])})</small></span>"
        for r in results
    )
    body = f"""<p>Claims: {tally(results)}.</p><nav>{contents}</nav>
<p class="aside">{escape(PAPERS)} {escape(NO_CURVES)}</p><p class="aside">{escape(RULES)}</p>
{"".join(map(_section, results))}"""
    return whole_page("Kim & Yoo, rerun", STYLE + CLAIMS_STYLE, body)


def _section(result: Reproduction) -> str:
    experiment = result.experiment
    notes = "".join(f"<p><b>{heading}.</b> {escape(text)}</p>" for heading, text in result.notes.items())
    return f"""<section id="{experiment.name}"><h2>{experiment.name}: {escape(experiment.title)}</h2>
<p class="aside">{result.extent}</p>{claims_html(result)}
<div class="figures">{"".join(map(drawn, result.figures))}</div>{notes}</section>"""
