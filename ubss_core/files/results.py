"""A separation on disk: source_1.wav and so on, report.json, and for a pan-pot mix matrix.csv."""

import json
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import numpy as np

from ubss_core.files.audio import write_unscaled
from ubss_core.files.matrix import format_matrix
from ubss_core.metrics import decibels
from ubss_core.separation import Separation
from ubss_core.signals.blocks import spans
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.panned import Panned

RESULT_FILES = ("source_[0-9].wav", "stem_[0-9].wav", "residual.wav", "matrix.csv", "report.json")
REPORT_VERSION = 1
AUDIBLE_DB = -40  # a residual below this is masked by the sources


def residual_decibels(separation: Separation) -> float:
    """The residual's level against the sources' together."""
    left, kept = 0.0, 0.0
    mixed = separation.parts.mixed(np.ones(len(separation.parts)))
    for span in spans(mixed.shape[1]):  # in float64, which is too large for the whole
        left += np.sum(np.square(separation.residual[:, span], dtype=float))
        kept += np.sum(np.square(mixed[:, span], dtype=float))
    return -float(decibels(kept, left)) if kept else 0.0


def write_results(
    folder: Path, separation: Separation, sample_rate: int, *, stems: bool = False, **about: Any
) -> dict[str, Any]:
    """Returns the report, which `about`, such as the options, is added to.

    `stems` adds the images, and the residual however faint it is.
    """
    residual_db = residual_decibels(separation)
    names = [f"source_{i + 1}.wav" for i in range(len(separation.parts))]
    for name, source in zip(names, separation.sources, strict=True):
        write_unscaled(folder / name, source, sample_rate)
    if stems:
        for source in range(len(names)):
            write_unscaled(folder / f"stem_{source + 1}.wav", separation.parts.image(source), sample_rate)
    if stems or residual_db > AUDIBLE_DB:
        write_unscaled(folder / "residual.wav", separation.residual, sample_rate)
    report = {
        "version": REPORT_VERSION,
        "warnings": separation.warnings,
        "separated": separation.separated,
        "fit": separation.fit and asdict(separation.fit),
        "model": separation.spatial.kind,
        "method": separation.method,
        "mixing_method": separation.estimate and separation.estimate.method,
        "sample_rate": sample_rate,
        "n_channels": len(separation.residual),
        "n_sources": len(names),
        "n_samples": separation.residual.shape[1],
        "sources": names,
        "expected_sdr": [None if np.isnan(sdr) else round(float(sdr), 1) for sdr in separation.expected_sdr],
        "residual_db": round(residual_db, 1),
        "offsets": separation.offsets,
    }
    if isinstance(separation.spatial, Panned):
        (folder / "matrix.csv").write_text(format_matrix(separation.mixing))
        report["mixing"] = separation.mixing.tolist()
    elif separation.estimate and isinstance(direct := separation.estimate.mixing, Delayed):
        report |= {"gains": direct.gains.tolist(), "delays": direct.delays.tolist()}
    (folder / "report.json").write_text(json.dumps(report | about, indent=2) + "\n")
    return report


def results_zip(separation: Separation, sample_rate: int, **about: Any) -> bytes:
    """The same files as one archive."""
    archive = BytesIO()
    with TemporaryDirectory() as folder, ZipFile(archive, "w") as zipped:
        write_results(Path(folder), separation, sample_rate, **about)
        for path in sorted(Path(folder).iterdir()):
            zipped.write(path, path.name)
    return archive.getvalue()
