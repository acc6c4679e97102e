"""What an evaluation found, as tables."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ubss_core.evaluation import statistics
from ubss_core.files.tables import Cells, as_latex, as_markdown, as_text, for_latex
from ubss_core.image_criteria import CRITERIA
from ubss_core.plots.evaluation import sdr_by_method

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

TESTS = (
    "Two-sided paired t-tests of the cases' mean SDR, on the cases that both finished, with Holm's "
    "correction over all rows. The ± is half a 95 % interval, uncorrected."
)


@dataclass(frozen=True, repr=False)
class Evaluation:
    scores: pd.DataFrame  # case, method, source, sdr, isr, sir, sar
    runs: pd.DataFrame  # case, method, n_found, seconds, audio_seconds, warning, error, resumed
    conditions: str  # what the methods were told
    output: Path | None  # where the report and the outputs are

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By method: `cases`, `sdr`, `sdr_margin` and so on, median `seconds` and `real_time_factor`."""
        return statistics.summarise(self.scores, self.runs)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """One row a pair of methods: better, worse, cases, difference, margin, p, corrected_p."""
        return statistics.compare(self.scores, list(self.summary.index))

    @property
    def figure(self) -> "Figure":
        """The report's plot."""
        from plotly.graph_objects import Figure

        return Figure(sdr_by_method(self.summary, statistics.case_means(self.scores).reset_index()))

    @property
    def problems(self) -> list[str]:
        return problems_in(self.runs)

    @property
    def caption(self) -> str:
        fewer = self.summary["cases"].nunique() > 1
        return (
            "Image criteria in dB: the mean of the cases' means, ± half its 95 % interval. Time is the "
            f"median for a case. {self.conditions} do-nothing splits the mix evenly; an oracle sees the "
            "true sources."
            + "".join(
                f" {name} failed on every case."
                for name in self.runs["method"].unique()
                if name not in self.summary.index
            )
            + (" † Failed on some cases, so its means are not comparable with the others'." if fewer else "")
        )

    def summary_cells(self) -> Cells:
        most = self.summary["cases"].max()
        return [["Method", *map(str.upper, CRITERIA), "Time (s)", "Cases"]] + [
            [
                f"{method} †" if row["cases"] < most else str(method),
                *(_number(row[name], row[f"{name}_margin"]) for name in CRITERIA),
                "–" if pd.isna(row["seconds"]) else f"{row['seconds']:.2f}",
                f"{row['cases']:.0f}",
            ]
            for method, row in self.summary.iterrows()
        ]

    def comparison_cells(self) -> Cells:
        return [["Pair", "SDR difference", "Cases", "p", "Corrected p"]] + [
            [
                f"{pair.better} over {pair.worse}",
                _number(pair.difference, pair.margin),
                str(pair.cases),
                f"{pair.p:.2g}",
                f"{pair.corrected_p:.2g}",
            ]
            for pair in self.comparisons.itertuples()
        ]

    def case_cells(self) -> Cells:
        sdr = statistics.case_means(self.scores)["sdr"].unstack("method")
        sdr = sdr.loc[self.scores["case"].unique(), self.summary.index]
        return [["Case", *sdr.columns]] + [[str(case), *map(_number, row)] for case, row in sdr.iterrows()]

    @property
    def markdown(self) -> str:
        parts = [as_markdown(self.summary_cells()), self.caption.replace("_", r"\_")]
        if len(self.comparisons):
            parts += [as_markdown(self.comparison_cells()), TESTS]
        return "\n\n".join([*parts, as_markdown(self.case_cells()), "Each case's mean SDR in dB."]) + "\n"

    @property
    def latex(self) -> str:
        """The summary as a table, which needs the booktabs package."""
        lines = [r"% needs \usepackage{booktabs}", r"\begin{table}", r"\centering"]
        lines += [rf"\caption{{{for_latex(self.caption)}}}", as_latex(self.summary_cells()), r"\end{table}"]
        return "\n".join(lines) + "\n"

    def __repr__(self) -> str:
        return "\n".join([as_text(self.summary_cells()), *self.problems])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p><b>Not done.</b> {escape(text)}</p>" for text in self.problems)
        return f"{as_html(self.summary_cells())}<p><small>{escape(self.caption)}</small></p>{notes}"


def problems_in(runs: pd.DataFrame) -> list[str]:
    """A line for each case and error, with the methods that met it unless all did."""
    failed, lines = runs[runs["error"] != ""], []
    for (case, error), methods in failed.groupby(["case", "error"], sort=False)["method"]:
        who = "" if len(methods) == runs["method"].nunique() else f", {', '.join(methods)}"
        lines.append(f"{case}{who}: {error}")
    return lines


def as_html(cells: Cells) -> str:
    rows = [
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * (len(cells) - 1), cells, strict=True)
    ]
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _number(value: float, margin: float | None = None) -> str:
    if pd.isna(value):
        return "–"
    return f"{value:z.1f}".replace("-", "−") + ("" if pd.isna(margin) else f" ± {margin:.1f}")
