"""An evaluation's files: its tables, and one HTML page that holds everything it needs."""

from html import escape
from pathlib import Path

from ubss_core.base.errors import InputError
from ubss_core.evaluation import statistics
from ubss_core.evaluation.cases import read_case
from ubss_core.evaluation.manifest import Manifest
from ubss_core.evaluation.result import TESTS, Evaluation, as_html
from ubss_core.evaluation.runs import run_folder
from ubss_core.files import read_audio
from ubss_core.files.tables import as_csv
from ubss_core.plots.evaluation import sdr_by_method
from ubss_core.plots.page import drawn, whole_page
from ubss_core.plots.players import audio_html, playable

REPORT_FILES = ("scores.csv", "runs.csv", "summary.md", "summary.tex", "report.html")
HEARD_CASES, HEARD_SECONDS, FEWEST_SECONDS = 3, 10, 2
HEARD_VALUES = 1 << 24  # over all players; about 15 MB of the page

STYLE = """
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .8rem; text-align: right; white-space: nowrap; }
th:first-child, td:first-child { padding-left: 0; text-align: left; }
td { border-top: 1px solid #8884; }
.players th, .players td { padding: .3rem .4rem .3rem 0; text-align: left; }
.players audio { margin-right: .25rem; vertical-align: middle; }
"""
ONE_AT_A_TIME = """<script>document.addEventListener("play", ({target}) => {
  for (const other of document.querySelectorAll("audio")) if (other !== target) other.pause();
}, true);</script>"""


def report_files(result: Evaluation, about: Manifest) -> dict[str, str]:
    """Each file's name and text."""
    tables = as_csv(result.scores.round(3)), as_csv(result.runs.drop(columns="resumed").round(3))
    texts = *tables, result.markdown, result.latex, report_html(result, about)
    return dict(zip(REPORT_FILES, texts, strict=True))


def report_html(result: Evaluation, about: Manifest) -> str:
    means = statistics.case_means(result.scores).reset_index()
    doubted = result.runs[result.runs["warning"] != ""]
    sections = {
        "": _table(result.summary_cells(), result.caption) + drawn(sdr_by_method(result.summary, means)),
        "Not done": _list(result.problems),
        "Which differences are real?": _table(result.comparison_cells(), TESTS)
        if len(result.comparisons)
        else "<p>Paired tests need two or more cases.</p>",
        "Listen": _players(result, about),
        "Each case": _table(
            result.case_cells(), "Mean SDR over the sources, in dB. scores.csv has each source."
        ),
        "Warnings": _list([f"{run.case}, {run.method}: {run.warning}" for run in doubted.itertuples()]),
    }
    body = "".join(f"<h2>{title}</h2>" * bool(title) + html for title, html in sections.items() if html)
    return whole_page(f"Evaluation on {about.folder.name}", STYLE, body + ONE_AT_A_TIME)


def _table(cells: list[list[str]], caption: str) -> str:
    return f'<div class="wide">{as_html(cells)}</div><p class="aside">{escape(caption)}</p>'


def _list(lines: list[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>" if lines else ""


def _players(result: Evaluation, about: Manifest) -> str:
    """The cases on which the leading method does worst, typically and best."""
    ranked = list(
        statistics.case_means(result.scores).loc[result.summary.index[0], "sdr"].sort_values().index
    )
    if len(ranked) > HEARD_CASES:
        ranked = [ranked[0], ranked[len(ranked) // 2], ranked[-1]]
    folders = {case.name: case for case in about.cases}
    try:
        cases = "".join(_case_players(result, folders[name], HEARD_VALUES // len(ranked)) for name in ranked)
    except InputError as error:  # a file was moved during the run, which is no reason to lose the tables
        return f"<p>{escape(str(error))}</p>"
    return cases and (
        f'<p class="aside">Cases from the worst to the best for {escape(result.summary.index[0])}. A case\'s '
        f"players share one gain, and each has its SDR beside it. "
        f"Every output is in outputs/.</p>{cases}"
    )


def _case_players(result: Evaluation, folder: Path, budget: int) -> str:
    assert result.output
    outputs = {name: run_folder(result.output, name, folder.name) for name in result.summary.index}
    outputs = {name: path for name, path in outputs.items() if (path / "image_1.wav").is_file()}
    if not outputs:
        return ""
    case = read_case(folder)
    rate, numbers = case.sample_rate, range(1, len(case.images) + 1)
    affordable = budget // (2 * len(numbers) * (len(outputs) + 1))
    length = min(max(affordable, FEWEST_SECONDS * rate), HEARD_SECONDS * rate, case.mixtures.shape[1])
    start = (case.mixtures.shape[1] - length) // 2  # a song's opening may lack some of its sources
    heard = slice(start, start + length)

    sounds = [case.mixtures[:, heard], *case.images[..., heard]]
    for path in outputs.values():
        sounds += [read_audio(path / f"image_{number}.wav")[0][:, heard].copy() for number in numbers]
    players = iter(playable(sounds))
    scores = result.scores[result.scores["case"] == folder.name].set_index(["method", "source"])["sdr"]

    def cell(name: str, number: int) -> str:
        score = f"<small>{scores[name, number]:z.1f} dB</small>" if name in outputs else ""
        return f"<td>{audio_html(next(players), rate, f'{name}, source {number}')}{score}</td>"

    rows = [f"<td>The mix</td><td>{audio_html(next(players), rate, 'The mix')}</td>"]
    rows += ["<th></th>" + "".join(f"<th>Source {number}</th>" for number in numbers)]
    for name in "The truth", *outputs:
        rows.append(f"<td>{escape(name)}</td>" + "".join(cell(name, number) for number in numbers))
    return (
        f"<h3>{escape(folder.name)} <small>{start / rate:.1f} to {heard.stop / rate:.1f} s</small></h3>"
        f'<div class="wide players"><table><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
    )
