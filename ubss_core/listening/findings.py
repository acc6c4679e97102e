"""What the Results page shows, for scripts and the command line."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ubss_core.base.errors import InputError
from ubss_core.files.tables import as_text
from ubss_core.listening import analysis, figures, tables
from ubss_core.listening.analysis import AbxScore, MushraResults
from ubss_core.listening.protocol import KINDS, Design
from ubss_core.listening.screening import counted, exclusions
from ubss_core.listening.store import Store

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, repr=False)
class Findings:
    design: Design
    mushra: MushraResults | None = None  # None for ABX, or while no rating counts
    excluded: dict[str, list[str]] = field(default_factory=dict)  # post-screening's reasons, by pseudonym
    together: list[AbxScore] = field(default_factory=list)
    alone: list[AbxScore] = field(default_factory=list)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """MUSHRA has medians, comparisons, against_sdr and excluded; ABX has pairs and listeners."""
        if self.design.kind == "abx":
            return {"pairs": self._abx(self.together), "listeners": self._abx(self.alone)}
        found = self.mushra or MushraResults((), (), (), None)
        medians = [
            [c.name, *c.quartiles, *(c.interval or (None, None)), len(c.scores)] for c in found.conditions
        ]
        return {
            "medians": pd.DataFrame(
                medians, columns=["sound", "q1", "median", "q3", "low", "high", "listeners"]
            ),
            "comparisons": pd.DataFrame(map(asdict, found.comparisons)),
            "against_sdr": pd.DataFrame(map(asdict, found.points)),
            "excluded": pd.DataFrame(
                [[name, " ".join(why)] for name, why in self.excluded.items()], columns=["listener", "reason"]
            ),
        }

    @property
    def figures(self) -> dict[str, "Figure"]:
        """The page's own, as Plotly figures."""
        from plotly.graph_objects import Figure

        drawn: dict[str, Any] = {}
        if self.mushra:
            drawn = {"ratings": figures.boxes(self.mushra), "against_sdr": figures.against_sdr(self.mushra)}
        if self.together:
            names = [tables.pair_name(self.design, score) for score in self.together]
            drawn = {"correct": figures.shares_correct(self.together, names)}
        return {name: Figure(figure) for name, figure in drawn.items()}

    def as_json(self) -> str:
        rows = {name: json.loads(table.to_json(orient="records")) for name, table in self.tables.items()}
        correlation = {"rank_correlation": self.mushra.rank_correlation} if self.mushra else {}
        return json.dumps(
            {"title": self.design.title, "kind": self.design.kind} | rows | correlation, indent=2
        )

    def _abx(self, scores: list[AbxScore]) -> pd.DataFrame:
        names = [excerpt.name for excerpt in self.design.excerpts]
        columns = "listener excerpt first second correct trials low high p corrected_p"
        rows = [
            [s.pseudonym, names[s.pair[0]], *s.pair[1:], s.correct, s.trials, *s.interval, s.p, s.corrected_p]
            for s in scores
        ]
        return pd.DataFrame(rows, columns=columns.split())

    def __repr__(self) -> str:
        sections = [tables.abx(self.design, self.together), tables.abx(self.design, self.alone)]
        if self.mushra:
            sections = [tables.medians(self.mushra), tables.differences(self.mushra)]
        parts = [f"{self.design.title} ({KINDS[self.design.kind]})"]
        if not any(sections):
            parts.append("There are no answers that count yet.")
        for rows in filter(None, [*sections, tables.excluded(self.excluded)]):
            parts.append(as_text([list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]))
        if self.mushra and self.mushra.rank_correlation is not None:
            parts.append(f"Ratings against SDR: Spearman's ρ = {self.mushra.rank_correlation:.2f}")
        return "\n\n".join(parts)


def results(
    code: str, *, excerpt: str | None = None, screening: bool = True, data_dir: Path | str | None = None
) -> Findings:
    """A test's statistics as they stand. `excerpt`, a name, and `screening` are for MUSHRA."""
    store, code = Store(data_dir), code.strip().lower()
    if not store.path.is_file():  # opening it would make an empty one
        raise InputError(f"There are no listening tests in {store.path.parent}. Give the app's data_dir.")
    design, responses = store.test(code).design, store.responses(code)
    if design.kind == "abx":
        if excerpt is not None:
            raise InputError("An ABX test's results are by pair already. Leave the excerpt out.", "excerpt")
        together, alone = analysis.analyse_abx(design, responses)
        return Findings(design, together=together, alone=alone)
    names = [one.name for one in design.excerpts]
    if excerpt is not None and excerpt not in names:
        raise InputError(
            f"There is no excerpt {excerpt!r}. Choose from {', '.join(map(repr, names))}.", "excerpt"
        )
    excluded = exclusions(responses) if screening else {}
    kept = counted(design, responses, None if excerpt is None else names.index(excerpt), excluded)
    return Findings(design, analysis.analyse_mushra(design, kept) if kept else None, excluded)
