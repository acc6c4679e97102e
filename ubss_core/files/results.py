"""A separation on disk: source_1.wav and so on, matrix.csv and report.json."""

import json
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from ubss_core.files.audio import write_unscaled
from ubss_core.files.matrix import format_matrix
from ubss_core.separation import Separation

RESULT_FILES = ("source_[0-9].wav", "matrix.csv", "report.json")
REPORT_VERSION = 1


def write_results(folder: Path, separation: Separation, sample_rate: int, **about: Any) -> None:
    """`about`, such as the inputs and the options, goes into the report."""
    names = [f"source_{i + 1}.wav" for i in range(len(separation.sources))]
    for name, source in zip(names, separation.sources, strict=True):
        write_unscaled(folder / name, source, sample_rate)
    (folder / "matrix.csv").write_text(format_matrix(separation.mixing))
    report = {
        "version": REPORT_VERSION,
        "warnings": separation.warnings,
        "fit": separation.fit and asdict(separation.fit),
        "method": separation.method,
        "sample_rate": sample_rate,
        "n_channels": len(separation.mixing),
        "n_sources": len(names),
        "n_samples": separation.sources.shape[1],
        "sources": names,
        "mixing": separation.mixing.tolist(),
    }
    (folder / "report.json").write_text(json.dumps(report | about, indent=2) + "\n")


def results_zip(separation: Separation, sample_rate: int, **about: Any) -> bytes:
    """The same files as one archive."""
    archive = BytesIO()
    with TemporaryDirectory() as folder, ZipFile(archive, "w") as zipped:
        write_results(Path(folder), separation, sample_rate, **about)
        for path in sorted(Path(folder).iterdir()):
            zipped.write(path, path.name)
    return archive.getvalue()
