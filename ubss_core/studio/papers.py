"""The papers' experiments for the app. Every visitor gets the same numbers, so one run serves a class."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from ubss_core.base.progress import Progress, no_progress, part_of
from ubss_core.experiments.base import Reproduction
from ubss_core.experiments.papers import EXPERIMENTS, reproduce
from ubss_core.experiments.report import report_files
from ubss_core.studio import stages


def result_of(name: str, full: bool, progress: Progress = no_progress) -> Reproduction:
    def work(progress: Progress) -> Reproduction:
        return reproduce(name, quick=not full, threads=True, progress=progress)[name]

    return stages.in_turn(stages.LONG if full else stages.SLOW, ("paper", name, full), work, progress)


def report_zip(in_full: dict[str, Reproduction], progress: Progress) -> bytes:
    """Of all the experiments: these full runs, and the quick forms of the others."""
    count = len(EXPERIMENTS)
    results = [
        in_full.get(name) or result_of(name, False, part_of(progress, done / count, (done + 1) / count))
        for done, name in enumerate(EXPERIMENTS)
    ]
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as files:
        for file, text in report_files(results).items():
            files.writestr(file, text)
    return buffer.getvalue()
